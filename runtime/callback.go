package runtime

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/sys"
)

const (
	// maxBacklog bounds each form of callback on a stream.
	maxBacklog = 1024
	// chainLength bounds the callbacks in a row with no event between them. A vendor may keep each
	// alive from the next, and then release them all by recursion.
	chainLength = 256
)

// Callback has f called when the stream reaches this point, and holds later work until f returns.
// It blocks while the stream has 1,024 such calls pending.
//
// f is called exactly once, with the stream's Base. Its err is nil, or [ErrDeviceLost] if the work
// before it was dropped. A panic is recovered and goes to [OnError]. In a graph, f is called on each
// replay, with the stream that made the capture, and not at all on a lost device.
//
// f runs on a thread of the vendor's, which serves every stream: keep it short, and never let it
// wait for a goroutine that uses the device. Calls from it give [ErrInCallback], except Free.
// [Stream.AfterFunc] has none of these limits.
func (s *Stream) Callback(f func(s *Stream, err error)) error { return wrap("callback", s.callback(f)) }

func (s *Stream) callback(f func(*Stream, error)) error {
	if err := s.enter(); err != nil {
		return err
	}
	q, d := s.q, s.q.dev
	defer d.leave()
	if f == nil {
		return errNil("function")
	}
	if q.capture != nil {
		return q.capture.callback(q, f)
	}
	slots := q.callbacks.slots.get()
	select {
	case slots <- struct{}{}:
	case <-d.alive.Done():
		return d.check()
	}
	c := &callback{stream: s.base, f: f}
	c.key = driver.AddCallback(c.reached)
	_, err := q.enqueue(nil, func() error {
		if q.callbacks.queued++; q.callbacks.queued%chainLength == 0 {
			if err := q.markLocked(); err != nil {
				return err
			}
		}
		c.seq = q.issued.Load() + 1
		q.callbacks.add(q, c)
		err := d.drv.Callback(q.handle, c.key)
		if err == nil {
			q.callbacks.last.Store(c.seq)
		}
		return err
	})
	if err == nil || c.taken.Swap(true) { // if the device was lost meanwhile, f hears of it instead
		return nil
	}
	c.forget()
	return err
}

// A backlog is a semaphore that costs nothing on the streams that never use it.
type backlog struct {
	once  sync.Once
	slots chan struct{}
}

func (b *backlog) get() chan struct{} {
	b.once.Do(func() { b.slots = make(chan struct{}, maxBacklog) })
	return b.slots
}

// callbacks are those of a queue that have not returned.
type callbacks struct {
	slots  backlog
	count  atomic.Int32
	last   atomic.Uint64 // the number of the newest
	queued int           // under the queue's lock

	mu      sync.Mutex // never held during a vendor's call, since the vendor's thread takes it
	pending []*callback
	watched bool
}

type callback struct {
	stream *Stream
	f      func(*Stream, error)
	key    uintptr
	seq    uint64
	taken  atomic.Bool
}

func (cs *callbacks) add(q *queue, c *callback) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.pending = append(cs.pending, c)
	cs.count.Add(1)
	if !cs.watched {
		cs.watched = true
		q.dev.rt.background.Add(1)
		go cs.watch(q)
	}
}

// limit lowers seq to before the first callback that has not returned.
func (cs *callbacks) limit(seq uint64) uint64 {
	if cs.count.Load() == 0 {
		return seq
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if len(cs.pending) == 0 {
		return seq
	}
	return min(seq, cs.pending[0].seq-1)
}

// reached is called by the vendor.
func (c *callback) reached() {
	if c.taken.Swap(true) {
		return
	}
	q := c.stream.q
	q.dev.rt.runHolding(c.f, c.stream)
	c.forget()
	q.reach(c.seq)
	q.dev.waiter.nudge()
}

func (c *callback) forget() {
	driver.RemoveCallback(c.key)
	cs := &c.stream.q.callbacks
	cs.mu.Lock()
	if i := slices.Index(cs.pending, c); i >= 0 {
		cs.pending = slices.Delete(cs.pending, i, i+1)
		cs.count.Add(-1)
	}
	cs.mu.Unlock()
	<-cs.slots.get()
}

// watch looks for a fault while callbacks are pending, since the vendor then never calls them, and
// nobody else may be waiting.
func (cs *callbacks) watch(q *queue) {
	d := q.dev
	defer d.rt.background.Add(-1)
	for {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-d.healthy.Done():
		case <-d.rt.drained:
		}
		cs.mu.Lock()
		pending := slices.Clone(cs.pending)
		cs.watched = len(pending) > 0
		cs.mu.Unlock()
		if len(pending) == 0 {
			return
		}
		if d.lost() == nil && q.poll(pending[0].seq) == nil {
			continue
		}
		for _, c := range pending {
			if !c.taken.Swap(true) {
				d.rt.runAside(c.f, c.stream, d.lost())
				c.forget()
			}
		}
		time.Sleep(time.Millisecond) // one that the vendor is running may remain
	}
}

// holders are the threads that are inside a holding callback.
var holders struct {
	count   atomic.Int32
	mu      sync.RWMutex
	threads []int
}

func inHoldingCallback() bool { return holders.count.Load() > 0 && onHoldingThread() }

func onHoldingThread() bool {
	thread := sys.ThreadID()
	holders.mu.RLock()
	defer holders.mu.RUnlock()
	return slices.Contains(holders.threads, thread)
}

func setHolding(thread int, holds bool) {
	holders.mu.Lock()
	defer holders.mu.Unlock()
	if holders.threads = slices.DeleteFunc(holders.threads, func(t int) bool { return t == thread }); holds {
		holders.threads = append(holders.threads, thread)
	}
	holders.count.Store(int32(len(holders.threads)))
}

// runHolding runs on a goroutine that is locked to the vendor's thread.
func (rt *Runtime) runHolding(f func(*Stream, error), s *Stream) {
	thread := sys.ThreadID()
	setHolding(thread, true)
	defer setHolding(thread, false)
	defer rt.recoverCallback()
	f(s, nil)
}

// runAside calls f on a goroutine of its own, which f may end, and waits for it.
func (rt *Runtime) runAside(f func(*Stream, error), s *Stream, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer rt.recoverCallback()
		_ = rt.callUser(func() error { f(s, wrap("callback", err)); return nil })
	}()
	<-done
}

func (rt *Runtime) recoverCallback() {
	if r := recover(); r != nil {
		rt.report("callback", fmt.Errorf("panic: %v\n%s", r, debug.Stack()))
	}
}
