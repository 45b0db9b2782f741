package runtime

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/pool"
)

// A queue is a vendor's stream with numbered operations. It is the pool's Timeline.
//
// Progress is read from the stream itself while it can go idle. An event is recorded only when
// someone wants a number and more work is about to hide it.
type queue struct {
	queueConfig
	dev     *Device
	handle  driver.Stream
	holding *holding
	refs    atomic.Int64 // its stream, events and exports: the last one destroys the handle

	// mu is held while an operation is queued, which blocks if the vendor's queue is full.
	mu     sync.Mutex
	closed atomic.Bool
	marked uint64 // the number of the last mark

	issued atomic.Uint64 // raised after the vendor has the operation
	done   atomic.Uint64
	wanted atomic.Uint64

	pollMu    sync.Mutex // taken after mu
	marks     []*mark
	events    []driver.Event // spare
	detached  bool           // the handle is no longer ours to use
	destroyed bool

	lanes     lanes
	callbacks callbacks
	after     afterFuncs
}

type queueConfig struct {
	owned   bool     // the handle is ours to destroy
	shared  bool     // other code queues work on it too
	capture *capture // it records, and nothing on it runs
}

// A fence is a point on a queue. The zero fence has always passed.
type fence = pool.Fence

func queueOf(f fence) *queue { return f.Timeline.(*queue) }

func passed(f fence) bool { return f.Seq == 0 || queueOf(f).Passed(f.Seq) }

func (d *Device) newQueue(handle driver.Stream, c queueConfig) *queue {
	q := &queue{queueConfig: c, dev: d, handle: handle}
	q.refs.Store(1)
	q.holding = d.hold(heldStream, q.destroy)
	if c.capture == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.queues[q] = true
	}
	return q
}

func (d *Device) createQueue(priority int, c *capture) (*queue, error) {
	handle, err := d.drv.NewStream(priority)
	if err != nil {
		return nil, d.seen(err)
	}
	d.claim(heldStream, uintptr(handle))
	return d.newQueue(handle, queueConfig{owned: true, capture: c}), nil
}

// enqueue numbers what call queues, and notes the number on the memory that it uses.
func (q *queue) enqueue(uses []ref, call func() error) (fence, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.readyLocked(); err != nil {
		return fence{}, err
	}
	err := q.dev.seen(call())
	// A call that fails may have queued a part.
	return q.countLocked(uses), err
}

// readyLocked comes before each operation, and records any mark that is due.
func (q *queue) readyLocked() error {
	if q.closed.Load() {
		return errStreamClosed
	}
	if err := q.dev.down.Load(); err != nil {
		return *err
	}
	if want := q.wanted.Load(); want > q.marked && !q.Passed(want) {
		return q.markLocked()
	}
	return nil
}

func (q *queue) countLocked(uses []ref) fence {
	seq := q.issued.Add(1)
	for i := range uses {
		if r := uses[i].res; r != nil {
			r.note(q, seq)
		}
	}
	return fence{Timeline: q, Seq: seq}
}

// countForeign numbers work that other code has queued, even if the stream was closed meanwhile.
func (q *queue) countForeign(uses []ref) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.countLocked(uses)
	if q.closed.Load() && q.shared && q.dev.down.Load() == nil {
		return q.markLocked()
	}
	return nil
}

// tail returns a fence after all the work on the queue.
func (q *queue) tail() (fence, error) {
	if q.shared && q.dev.active.Load() {
		f, err := q.enqueue(nil, func() error { return nil })
		if !errors.Is(err, errStreamClosed) {
			return f, err
		}
	}
	return fence{Timeline: q, Seq: q.issued.Load()}, nil
}

func raise(n *atomic.Uint64, to uint64) {
	for old := n.Load(); old < to && !n.CompareAndSwap(old, to); {
		old = n.Load()
	}
}

// want keeps work that is queued from now on out of a wait for seq.
func (q *queue) want(seq uint64) { raise(&q.wanted, seq) }

func (q *queue) Passed(seq uint64) bool { return q.done.Load() >= seq }

var errGraphHolds = errorf(ErrOutOfMemory, "the rest is held for a graph")

func (q *queue) Poll(seq uint64) error {
	if q.capture != nil {
		return errGraphHolds
	}
	if err := q.dev.down.Load(); err != nil {
		return *err
	}
	q.want(seq)
	return q.poll(seq)
}

// poll raises done, as far as seq if the work has got there.
func (q *queue) poll(seq uint64) error {
	if q.Passed(seq) {
		return nil
	}
	// Other code may keep the stream busy for ever, and records no marks for us.
	if q.shared && q.mu.TryLock() {
		var err error
		if q.marked < seq && !q.Passed(seq) {
			err = q.markLocked()
		}
		if q.mu.Unlock(); err != nil {
			return q.queryFailed(err)
		}
	}
	q.pollMu.Lock()
	defer q.pollMu.Unlock()
	if err := q.pollMarksLocked(seq); err != nil || len(q.marks) > 0 || q.Passed(seq) {
		return err
	}
	// A vendor may block this query behind a call that waits for room in the queue.
	last := q.issued.Load()
	if q.detached || !q.mu.TryLock() {
		return nil
	}
	q.mu.Unlock()
	idle, err := q.dev.drv.QueryStream(q.handle)
	if idle {
		q.reach(last)
	}
	return q.queryFailed(err)
}

// queryFailed takes the device for lost, since nothing on it can be waited for any more.
func (q *queue) queryFailed(err error) error {
	switch {
	case err == nil, errors.Is(err, ErrCapturing): // its owner is capturing, for now
		return nil
	case !errors.Is(err, ErrDeviceLost):
		err = fmt.Errorf("%w: %w", ErrDeviceLost, err)
	}
	return q.dev.seen(err)
}

// reach records that the vendor has finished up to seq.
func (q *queue) reach(seq uint64) { raise(&q.done, q.callbacks.limit(seq)) }

// Follow makes later work wait for f.
func (q *queue) Follow(f fence) (seq uint64, err error) {
	from := queueOf(f)
	if from.capture != q.capture {
		return 0, errorf(ErrCapturing, "a capture can wait only for its own streams, and only they for it")
	}
	if from == q {
		return f.Seq, nil
	}
	m, err := from.markAt(f.Seq)
	if m == nil {
		return q.issued.Load(), err
	}
	defer m.release()
	wait, err := q.enqueue(nil, func() error { return q.dev.drv.WaitEvent(q.handle, m.event) })
	return wait.Seq, err
}

func (q *queue) shut() {
	q.closed.Store(true)
	q.holding.open.Store(false)
	q.lanes.close()
}

// close refuses more work, and has the handle destroyed once nothing needs it.
func (q *queue) close() (err error) {
	q.shut()
	if q.shared && !q.owned && q.dev.enter() == nil {
		defer q.dev.leave()
		// Its owner may destroy it once we return, so from here on a last mark stands for it.
		q.mu.Lock()
		defer q.mu.Unlock()
		if last := q.issued.Load(); q.marked < last && !q.Passed(last) {
			err = q.markLocked()
		}
		q.pollMu.Lock()
		defer q.pollMu.Unlock()
		q.detached = err == nil
	}
	q.release()
	return err
}

// retain reports whether the queue was still there to keep.
func (q *queue) retain() bool {
	for n := q.refs.Load(); n > 0; n = q.refs.Load() {
		if q.refs.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (q *queue) release() {
	if q.refs.Add(-1) > 0 {
		return
	}
	q.holding.open.Store(false)
	go func() {
		if q.capture != nil || settle(q.last()) == nil {
			q.holding.dropQuietly()
		}
	}()
}

// last waits for an operation that is being queued, and returns the fence after it.
func (q *queue) last() fence {
	q.mu.Lock()
	defer q.mu.Unlock()
	return fence{Timeline: q, Seq: q.issued.Load()}
}

// drain is Close's wait. It asks the vendor even if the device counts as lost, since only a real
// fault ends the work.
func (q *queue) drain() {
	f := q.last()
	if settle(f) != nil {
		until(func() bool { return q.poll(f.Seq) != nil || passed(f) })
	}
}

func (q *queue) destroy() error {
	d := q.dev
	d.mu.Lock()
	delete(d.queues, q)
	d.mu.Unlock()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.pollMu.Lock()
	defer q.pollMu.Unlock()
	q.closed.Store(true)
	q.detached = true
	if q.capture == nil {
		raise(&q.done, q.issued.Load())
	}
	err := q.destroyEventsLocked() // HIP's events point to their stream
	if q.owned {
		d.unclaim(heldStream, uintptr(q.handle))
		err = errors.Join(err, d.drv.DestroyStream(q.handle))
	}
	return err
}
