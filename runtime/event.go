package runtime

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/ambi/ambi/internal/driver"
)

// An Event is one point in a stream. Goroutines may share it. It outlives its stream's Close.
type Event struct {
	mark    *mark
	holding *holding
	closed  atomic.Bool
}

var errEventClosed = fmt.Errorf("the event is %w", ErrClosed)

// Record returns an event after the work that has been queued. The caller must close it.
func (s *Stream) Record() (*Event, error) {
	e, err := s.record()
	return e, wrap("record", err)
}

func (s *Stream) record() (*Event, error) {
	if err := s.enter(); err != nil {
		return nil, err
	}
	q, d := s.q, s.q.dev
	defer d.leave()
	if !q.retain() {
		return nil, errStreamClosed
	}
	handle, err := d.drv.NewEvent(true)
	if err != nil {
		q.release()
		return nil, d.seen(err)
	}
	d.claim(heldEvent, uintptr(handle))
	e := q.newEvent(handle, Owned)
	_, err = q.enqueue(nil, func() error {
		err := d.drv.Record(handle, q.handle)
		if err == nil {
			e.listLocked()
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// newEvent takes over one of the queue's references.
func (q *queue) newEvent(handle driver.Event, own Ownership) *Event {
	e := &Event{mark: &mark{q: q, event: handle, refs: 1}}
	e.holding = q.dev.hold(heldEvent, func() error {
		defer q.release()
		if own == Borrowed {
			return nil
		}
		q.dev.unclaim(heldEvent, uintptr(handle))
		return q.dev.drv.DestroyEvent(handle)
	})
	e.mark.done = func() { e.holding.dropAfter(nil) }
	return e
}

// listLocked makes the event the mark of the operation that is being queued.
func (e *Event) listLocked() {
	m := e.mark
	m.seq = m.q.issued.Load() + 1
	m.refs++
	m.q.addMarkLocked(m)
}

func (e *Event) fence() (fence, error) {
	if e == nil || e.mark == nil {
		return fence{}, errNil("event")
	}
	if err := e.mark.q.dev.check(); err != nil {
		return fence{}, err
	}
	if e.closed.Load() {
		return fence{}, errEventClosed
	}
	return fence{Timeline: e.mark.q, Seq: e.mark.seq}, nil
}

// Device returns the event's device.
func (e *Event) Device() *Device {
	if e == nil || e.mark == nil {
		return nil
	}
	return e.mark.q.dev
}

// Sync waits until the stream has reached the event. Cancelling ends the wait, not the work.
func (e *Event) Sync(ctx context.Context) error {
	f, err := e.fence()
	if err == nil {
		err = await(ctx, f)
	}
	return wrap("sync", err)
}

// Done returns a channel that receives what Sync, called now, would return.
func (e *Event) Done() <-chan error {
	f, err := e.fence()
	return notify([]fence{f}, err)
}

// Wait makes later work on s wait for the event, which may be of another device. It does not wait
// itself.
func (s *Stream) Wait(e *Event) error { return wrap("wait", s.wait(e)) }

func (s *Stream) wait(e *Event) error {
	if err := s.enter(); err != nil {
		return err
	}
	defer s.q.dev.leave()
	f, err := e.fence()
	if err != nil {
		return err
	}
	if e.Device().rt != s.q.dev.rt {
		return errorf(ErrWrongDevice, "the event belongs to another runtime")
	}
	_, err = s.q.Follow(f)
	return err
}

// Elapsed waits for two events of one device, and returns the device's time from start to end.
func Elapsed(ctx context.Context, start, end *Event) (time.Duration, error) {
	t, err := elapsed(ctx, start, end)
	return t, wrap("elapsed", err)
}

func elapsed(ctx context.Context, start, end *Event) (time.Duration, error) {
	for _, e := range []*Event{start, end} {
		f, err := e.fence()
		if err != nil {
			return 0, err
		}
		if e.Device() != start.Device() {
			return 0, errorf(ErrWrongDevice, "the events are on %v and %v", start.Device(), e.Device())
		}
		if err := await(ctx, f); err != nil {
			return 0, err
		}
		if !e.retain() {
			return 0, errEventClosed
		}
		defer e.mark.release()
	}
	d := start.Device()
	if err := d.enter(); err != nil {
		return 0, err
	}
	defer d.leave()
	t, err := d.drv.Elapsed(start.mark.event, end.mark.event)
	return t, d.seen(err)
}

func (e *Event) retain() bool {
	m := e.mark
	m.q.pollMu.Lock()
	defer m.q.pollMu.Unlock()
	if m.refs == 0 {
		return false
	}
	m.refs++
	return true
}

// Handle returns the vendor's event, for other code to wait for. It is valid until Close, and is 0
// after that.
func (e *Event) Handle() EventHandle {
	if _, err := e.fence(); err != nil {
		return 0
	}
	return EventHandle(e.mark.event)
}

// Close releases the event, without waiting. Streams that wait for it still do. Closing twice is
// harmless.
func (e *Event) Close() error {
	if e == nil || e.mark == nil {
		return wrap("close event", errNil("event"))
	}
	if e.closed.Swap(true) {
		return nil
	}
	e.holding.open.Store(false)
	go func() {
		m := e.mark
		_ = settle(fence{Timeline: m.q, Seq: m.seq}) // on a lost device, the runtime's Close releases it
		m.q.pollMu.Lock()
		defer m.q.pollMu.Unlock()
		m.releaseLocked()
		_ = m.q.pollMarksLocked(0) // this only takes passed marks off the list
	}()
	return nil
}
