package timeline

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/ambi/ambi/internal/ctxlock"
	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/lifetime"
	"github.com/ambi/ambi/pool"
)

// ErrClosed is the error of an operation on a closed timeline.
var ErrClosed = fmt.Errorf("the stream is %w", driver.ErrClosed)

// A Timeline is a vendor's stream with numbered operations. It is a [pool.Timeline].
type Timeline struct {
	dev  *Device
	life *lifetime.Device

	mu      ctxlock.Mutex
	closed  atomic.Bool
	listed  bool   // among the device's active timelines
	covered uint64 // each number up to this one has passed, or has a checkpoint

	issued atomic.Uint64 // raised under mu, after the vendor has the operation
	done   atomic.Uint64
	wanted atomic.Uint64

	work     atomic.Pointer[driver.Calls]
	observer atomic.Pointer[Observer]

	stream    driver.Stream
	shared    bool
	borrowed  bool
	recording *Recording
	object    *lifetime.Object
	refs      atomic.Int64 // its user, its events and its exports

	pollMu        sync.Mutex
	checkpoints   []*checkpoint // by rising number
	spareEvents   []driver.Event
	detached      bool // under both locks: the vendor's stream is no longer ours to use
	destroyed     bool
	checkpointing atomic.Bool // a goroutine is about to record one

	watches   watches
	alarm     alarm
	lastWait  atomic.Int64 // how long the last wait took, of those that outlasted the spin
	seenBusy  atomic.Int64 // when a poll last found a wait's work unfinished
	callbacks callbacks
}

// A Config describes a vendor's stream.
type Config struct {
	Stream driver.Stream
	// Shared says that other code queues work on it too.
	Shared bool
	// Borrowed says that its owner may destroy it as soon as Close has returned.
	Borrowed bool
	// Recording is set if the stream is being captured, so that nothing on it runs.
	Recording *Recording
	// Release, if set, is called once, after the last work and the last use of the stream.
	Release func() error
}

// New returns a timeline, which its caller must close.
func (d *Device) New(c Config) *Timeline {
	t := &Timeline{dev: d, life: d.Life, stream: c.Stream, shared: c.Shared, borrowed: c.Borrowed, recording: c.Recording}
	t.refs.Store(1)
	t.Observe(nil)
	t.object = d.Life.Own(lifetime.Stream, func() error { return t.destroy(c.Release) })
	if t.listed = c.Shared || c.Recording != nil; c.Shared { // a recording has nothing to wait for
		d.setActive(t, true)
	}
	return t
}

// Device returns the timeline's device.
func (t *Timeline) Device() *Device { return t.dev }

// Stream returns the vendor's stream.
func (t *Timeline) Stream() driver.Stream { return t.stream }

// A Fence is a point on a Timeline. The zero Fence has always passed.
type Fence = pool.Fence

// Of returns the timeline of a fence that is not zero.
func Of(f Fence) *Timeline { return f.Timeline.(*Timeline) }

// Passed reports whether the fence is known to have passed.
func Passed(f Fence) bool { return f.Seq == 0 || Of(f).Passed(f.Seq) }

// Passed reports whether the number is known to have passed.
func (t *Timeline) Passed(seq uint64) bool { return t.done.Load() >= seq }

// At returns the fence of a number.
func (t *Timeline) At(seq uint64) Fence { return Fence{Timeline: t, Seq: seq} }

// Want keeps work that is queued from now on out of a wait for seq.
func (t *Timeline) Want(seq uint64) { raise(&t.wanted, seq) }

func raise(n *atomic.Uint64, to uint64) {
	for old := n.Load(); old < to && !n.CompareAndSwap(old, to); {
		old = n.Load()
	}
}

// Begin takes the timeline for one operation. If it succeeds, End must follow.
func (t *Timeline) Begin(ctx context.Context) error {
	if !t.mu.TryLock() { // which is inlined, unlike LockContext
		if err := t.mu.LockContext(ctx); err != nil {
			return err
		}
	}
	if t.listed && t.wanted.Load() <= t.covered && !t.closed.Load() && t.life.Err() == nil {
		return nil
	}
	err := t.prepareLocked(ctx)
	if err != nil {
		t.mu.Unlock()
	}
	return err
}

func (t *Timeline) prepareLocked(ctx context.Context) error {
	t.listLocked() // first, so that a Close that this does not see, sees the timeline
	if err := t.refusal(); err != nil {
		return err
	}
	if err := t.coverLocked(ctx, t.wanted.Load()); err != nil {
		return err
	}
	// The checkpoint may stand for the last fence of a Close that came meanwhile, and nothing may follow that.
	return t.refusal()
}

func (t *Timeline) refusal() error {
	if t.closed.Load() {
		return ErrClosed
	}
	return t.life.Err()
}

func (t *Timeline) listLocked() {
	if !t.listed {
		t.listed = true
		t.dev.setActive(t, true)
	}
}

// Next returns, after Begin, the fence that Count will give.
func (t *Timeline) Next() Fence { return t.At(t.issued.Load() + 1) }

// Count numbers the operation. Even one that failed may have queued a part, and is counted.
func (t *Timeline) Count() uint64 { return t.issued.Add(1) }

// End lets the next operation begin.
func (t *Timeline) End() { t.mu.Unlock() }

// Enqueue is a whole operation, for work that uses no tracked memory.
func (t *Timeline) Enqueue(ctx context.Context, call func() error) (Fence, error) {
	if err := t.Begin(ctx); err != nil {
		return Fence{}, err
	}
	defer t.End()
	err := t.life.Observe(call())
	return t.At(t.Count()), err
}

// Skip is an operation that queues nothing. It records any checkpoint that is due, and gives a
// number to wait for.
func (t *Timeline) Skip() (Fence, error) {
	return t.Enqueue(context.Background(), func() error { return nil })
}

// CountForeign numbers work that other code has queued, even if the timeline was closed meanwhile.
// It calls note with the number, before any later one is given out.
func (t *Timeline) CountForeign(note func(seq uint64)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.listLocked()
	seq := t.Count()
	note(seq)
	if t.closed.Load() && t.shared && t.life.Err() == nil {
		return t.checkpointLocked(context.Background())
	}
	return nil
}

// future returns a number that passes only after all that the vendor's stream has at this moment.
// An operation that is being queued takes the next number, and may be ahead of some of that work, so
// this is the one after. Whoever next holds the lock skips ahead to it: see catchUpLocked.
func (t *Timeline) future() Fence {
	seq := t.issued.Load() + 2
	t.Want(seq)
	return t.At(seq)
}

// catchUpLocked gives out the numbers that future has promised, and returns the last.
func (t *Timeline) catchUpLocked() uint64 {
	raise(&t.issued, t.wanted.Load())
	return t.issued.Load()
}

// Tail returns a fence after the operations that have been queued and, on a shared stream, after
// other code's work too. It never blocks.
func (t *Timeline) Tail() Fence {
	if t.shared && !t.closed.Load() {
		return t.future()
	}
	return t.At(t.issued.Load())
}

// Last returns a fence after the operations that have been queued, and after one whose Begin has
// returned. It never blocks.
func (t *Timeline) Last() Fence {
	if !t.mu.TryLock() {
		return t.future()
	}
	defer t.mu.Unlock()
	return t.At(t.issued.Load())
}

// Idle reports whether all that has been queued is known to have finished, but for an alarm.
func (t *Timeline) Idle() bool {
	last := t.issued.Load()
	return t.Passed(last) || last == t.alarm.callbackSeq.Load() && t.Passed(last-1)
}
