package timeline

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/ambi/ambi/internal/lifetime"
	"github.com/ambi/ambi/internal/sys"
)

// Wait waits for the fences. It ends early with ctx, when a device is lost, and when the runtime
// begins to close.
func Wait(ctx context.Context, fences ...Fence) error {
	for _, f := range fences {
		if Passed(f) {
			continue
		}
		var err error
		t := Of(f)
		if o := t.observer.Load(); o == nil {
			err = t.wait(ctx, f.Seq)
		} else {
			err = t.waitObserved(ctx, o, f.Seq)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Timeline) wait(ctx context.Context, seq uint64) error {
	t.Want(seq)
	start, expected := now(), time.Duration(t.lastWait.Load())
	took, err := t.spin(seq, start, spinLimit(expected))
	if err == nil && !t.Passed(seq) {
		if err = t.doze(ctx, seq, pace{start, expected}); err == nil && !t.Passed(seq) {
			err = t.park(ctx, &watch{seq: seq, since: start, expected: expected, until: t.life.Alive()})
		}
		took = forecast(now()-start, max(took, time.Duration(t.seenBusy.Load())-start))
	}
	if err == nil && took > spinTime {
		t.lastWait.Store(int64(took))
	}
	return err
}

// These count the process's waits that spin, and that doze. Each holds a thread.
var spinners, dozers atomic.Int32

var maxSpinners = int32(max(1, runtime.GOMAXPROCS(0)/2))

func (t *Timeline) spin(seq uint64, start, limit time.Duration) (took time.Duration, err error) {
	defer spinners.Add(-1)
	if spinners.Add(1) > maxSpinners {
		return 0, nil
	}
	for ; took < limit; took = now() - start {
		// A callback tells of its own end, and a query would only get in the vendor's way.
		if t.callbacks.newest.Load() != seq {
			err = t.tryPoll(seq)
		}
		if err != nil || t.Passed(seq) {
			break
		}
		// A vendor's thread needs a processor to enter Go on, and the CPU device one to run on.
		if t.dev.Info.GoKernels || maxSpinners == 1 && t.callbacks.count.Load() > 0 {
			runtime.Gosched()
		}
	}
	return took, err
}

// doze polls and sleeps on the caller's own thread, through a wait that is expected to be short. After
// parking it would go on on another core, where a library's next call can take 0.1 ms to warm the caches.
func (t *Timeline) doze(ctx context.Context, seq uint64, p pace) (err error) {
	defer dozers.Add(-1)
	if dozers.Add(1) > maxSpinners || t.dev.Info.GoKernels {
		return nil
	}
	var sleeper sys.Sleeper
	for at := now(); err == nil && !t.Passed(seq) && p.dozes(at) && ctx.Err() == nil && t.life.Alive().Err() == nil; at = now() {
		t.seenBusy.Store(int64(at))
		if pause := p.pause(at, 0); pause > 0 {
			sleeper.Sleep(pause)
		}
		err = t.TryPoll(seq)
	}
	return err
}

func (t *Timeline) park(ctx context.Context, w *watch) error {
	result := make(chan error, 1)
	w.fire = func(err error) { result <- err }
	t.watch(w)
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		t.dev.waiter.cancel(t, w)
		return ctx.Err()
	}
}

// Settle is a wait of the runtime's own, which goes on while it closes, and ends early only if the
// device is lost.
func Settle(f Fence) error {
	if Passed(f) {
		return nil
	}
	t := Of(f)
	return t.park(context.Background(), &watch{seq: f.Seq, since: now(), until: t.life.Healthy()})
}

// Notify calls f with what Wait would return, and needs no goroutine meanwhile. f must not block:
// see the package's comment on locks.
func Notify(f func(error), fences ...Fence) {
	watchAll(f, fences, func(t *Timeline) watch { return watch{until: t.life.Alive()} })
}

// Then is Notify for the runtime's own housekeeping. It is in no hurry, goes on while the runtime
// closes, and leaves out what has only been recorded. f's error is that of a lost device.
func Then(f func(error), fences ...Fence) {
	watchAll(f, fences, func(t *Timeline) watch { return watch{until: t.life.Healthy(), unhurried: true} })
}

// ReleaseAfter releases an object after the fences. On a lost device that is left to Close.
func ReleaseAfter(o *lifetime.Object, fences ...Fence) {
	o.MarkClosed()
	Then(func(err error) {
		if err == nil {
			o.ReleaseLater()
		}
	}, fences...)
}

// watchAll calls f once: with the first error, or when all the fences have passed.
func watchAll(f func(error), fences []Fence, kind func(*Timeline) watch) {
	var left atomic.Int64
	var called atomic.Bool
	fire := func(err error) {
		if (left.Add(-1) == 0 || err != nil) && !called.Swap(true) {
			f(err)
		}
	}
	left.Store(1)
	for _, fence := range fences {
		if Passed(fence) {
			continue
		}
		t := Of(fence)
		w := kind(t)
		w.seq, w.since, w.fire = fence.Seq, now(), fire
		if t.recording == nil {
			left.Add(1)
			t.watch(&w)
		} else if !w.unhurried {
			fire(ErrRecorded)
		}
	}
	fire(nil)
}
