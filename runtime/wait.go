package runtime

import (
	"cmp"
	"context"
	goruntime "runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ambi/ambi/internal/sys"
)

// A wait spins for spinTime and then parks. The device's waiter then sleeps, between polls, for a
// share of the time waited so far, which bounds both the delay and the number of polls.
const (
	spinTime   = 120 * time.Microsecond
	sleepShare = 10
	leastSleep = 10 * time.Microsecond
	mostSleep  = 8 * time.Millisecond
)

// spinners counts the process's spinning waits. Each holds a thread.
var spinners atomic.Int32

var maxSpinners = int32(max(1, goruntime.GOMAXPROCS(0)/2))

// await is a user's wait: it ends with ctx, with the device, and when the runtime closes.
func await(ctx context.Context, fences ...fence) error {
	if err := checkContext(ctx); err != nil {
		return err
	}
	for _, f := range fences {
		if passed(f) {
			continue
		}
		q := queueOf(f)
		if q.capture != nil {
			return errorf(ErrCapturing, "recorded work has not run, so it cannot be waited for")
		}
		q.want(f.Seq)
		start := time.Now()
		if err := q.spin(f.Seq, start); err != nil {
			return err
		}
		if err := q.park(ctx, q.dev.alive, f.Seq, start); err != nil {
			return err
		}
	}
	return nil
}

// settle is a wait of the runtime's own, which is in no hurry and ends only with the device.
func settle(fences ...fence) error {
	for _, f := range fences {
		if q, _ := f.Timeline.(*queue); !passed(f) && q.capture == nil {
			q.want(f.Seq)
			if err := q.park(context.Background(), q.dev.healthy, f.Seq, time.Now().Add(-time.Millisecond)); err != nil {
				return err
			}
		}
	}
	return nil
}

func notify(fences []fence, err error) <-chan error {
	result := make(chan error, 1)
	if err != nil || !slices.ContainsFunc(fences, func(f fence) bool { return !passed(f) }) {
		result <- wrap("sync", err)
		return result
	}
	for _, f := range fences {
		if !passed(f) {
			queueOf(f).want(f.Seq)
		}
	}
	go func() { result <- wrap("sync", await(context.Background(), fences...)) }()
	return result
}

func (q *queue) spin(seq uint64, start time.Time) error {
	defer spinners.Add(-1)
	if spinners.Add(1) > maxSpinners {
		return nil
	}
	for !q.Passed(seq) && time.Since(start) < spinTime {
		// A callback tells of its own end, and a query would only get in the vendor's way.
		if q.callbacks.last.Load() != seq {
			if err := q.poll(seq); err != nil {
				return err
			}
		}
		// A vendor's thread needs a processor to enter Go on, and the CPU device one to run on.
		if q.dev.info.GoKernels || maxSpinners == 1 && q.callbacks.count.Load() > 0 {
			goruntime.Gosched()
		}
	}
	return nil
}

// A waiter polls a device's queues for all who are parked on them. Its goroutine runs only while
// there are some.
type waiter struct {
	sleeper sys.Sleeper
	running atomic.Bool

	mu      sync.Mutex
	watches map[*queue][]*watch // by rising seq
	since   time.Time           // when the youngest wait began
}

type watch struct {
	seq     uint64
	waiting int
	passed  chan struct{}
}

func (q *queue) park(ctx, device context.Context, seq uint64, since time.Time) error {
	if q.Passed(seq) {
		return nil
	}
	w := &q.dev.waiter
	watch := w.add(q, seq, since)
	select {
	case <-watch.passed:
		return nil
	case <-ctx.Done():
		w.remove(q, watch)
		return ctx.Err()
	case <-device.Done():
		w.remove(q, watch)
		return context.Cause(device)
	}
}

func findWatch(list []*watch, seq uint64) (int, bool) {
	return slices.BinarySearchFunc(list, seq, func(w *watch, seq uint64) int { return cmp.Compare(w.seq, seq) })
}

func (w *waiter) add(q *queue, seq uint64, since time.Time) *watch {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watches == nil {
		w.watches = map[*queue][]*watch{}
	}
	i, found := findWatch(w.watches[q], seq)
	if !found {
		w.watches[q] = slices.Insert(w.watches[q], i, &watch{seq: seq, passed: make(chan struct{})})
	}
	watch := w.watches[q][i]
	watch.waiting++
	if since.After(w.since) {
		w.since = since
	}
	if w.running.Swap(true) {
		w.sleeper.Wake()
	} else {
		go w.run()
	}
	return watch
}

func (w *waiter) remove(q *queue, watch *watch) {
	w.mu.Lock()
	defer w.mu.Unlock()
	watch.waiting--
	if i, found := findWatch(w.watches[q], watch.seq); found && w.watches[q][i] == watch && watch.waiting == 0 {
		w.setLocked(q, slices.Delete(w.watches[q], i, i+1))
	}
}

func (w *waiter) setLocked(q *queue, list []*watch) {
	if w.watches[q] = list; len(list) == 0 {
		delete(w.watches, q)
	}
}

// nudge has it look again, as some work is known to have finished.
func (w *waiter) nudge() {
	if w.running.Load() {
		w.sleeper.Wake()
	}
}

func (w *waiter) run() {
	var targets []fence
	for first := true; ; first = false {
		start := time.Now()
		for _, f := range targets {
			_ = queueOf(f).poll(f.Seq) // a failure loses the device, which ends its waits
		}
		var woke bool
		var since time.Time
		if targets, woke, since = w.wake(targets[:0]); len(targets) == 0 {
			return
		}
		if woke {
			goruntime.Gosched() // they are queued on this processor, which the sleep would hold
		}
		if !first {
			w.sleeper.Sleep(min(max(time.Since(since)/sleepShare, time.Since(start), leastSleep), mostSleep))
		}
	}
}

// wake ends the waits that are over, and returns the furthest fence wanted of each other queue.
func (w *waiter) wake(targets []fence) (_ []fence, woke bool, since time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for q, list := range w.watches {
		over, _ := findWatch(list, q.done.Load()+1)
		for _, watch := range list[:over] {
			close(watch.passed)
			woke = true
		}
		if over < len(list) {
			targets = append(targets, fence{Timeline: q, Seq: list[len(list)-1].seq})
		}
		w.setLocked(q, slices.Delete(list, 0, over))
	}
	w.running.Store(len(targets) > 0)
	return targets, woke, w.since
}
