package runtime

import (
	"context"
	"errors"
	goruntime "runtime"
	"strings"
	"sync/atomic"
	"time"
)

// lifecycle is what Close waits for, in the order of the fields.
type lifecycle struct {
	closed     atomic.Bool
	calls      atomic.Int64  // in progress, apart from those that hold a queue's lock
	drained    chan struct{} // closed when no queue has work
	background atomic.Int64  // goroutines that run callbacks or check guards
	releasing  atomic.Bool   // memory is going back to the vendor
	finished   atomic.Bool   // the vendor is not to be called again
	done       chan struct{}

	inUser      atomic.Int64 // users' functions that Close would wait for
	quarantined atomic.Int64 // freed buffers whose guards have not been checked
	result      atomic.Pointer[error]
}

// Close makes new calls and current waits return [ErrClosed], waits for queued work and callbacks,
// and releases everything that was made on the runtime. Buffers that were not freed are reported as
// [ErrLeak]; of those, pinned and managed ones stay mapped, since Go may still hold slices of them.
//
// Closing twice is harmless. A Close from inside a function that the runtime is running, which it
// cannot wait for, returns at once. A program may also exit without Close.
func (rt *Runtime) Close() error { return rt.Shutdown(context.Background()) }

// Shutdown is Close with a bound. If ctx ends first, it returns the context's error, and nothing is
// released until the work has finished.
func (rt *Runtime) Shutdown(ctx context.Context) error {
	if rt == nil || rt.done == nil {
		return wrap("close", errNil("runtime"))
	}
	if ctx == nil {
		return wrap("close", checkContext(ctx))
	}
	if inHoldingCallback() {
		return wrap("close", ErrInCallback)
	}
	if !rt.closed.Swap(true) {
		for _, d := range rt.devices {
			d.down.Store(&errRuntimeClosed)
			d.end(errRuntimeClosed)
		}
		go rt.tearDown()
	}
	if rt.insideUser() {
		return nil
	}
	select {
	case <-rt.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := rt.result.Swap(nil); err != nil {
		return wrap("close", *err)
	}
	return nil
}

func (rt *Runtime) tearDown() {
	until(func() bool { return rt.calls.Load() == 0 })
	for _, d := range rt.devices {
		for _, q := range d.allQueues() {
			q.drain()
		}
	}
	close(rt.drained)
	until(func() bool { return rt.background.Load() == 0 })

	var errs []error
	for _, d := range rt.devices {
		errs = append(errs, d.dropHoldings())
	}
	rt.staging.close()
	until(func() bool { return rt.background.Load() == 0 }) // graphs have let go of buffers
	rt.releasing.Store(true)
	until(func() bool { return rt.background.Load() == 0 })
	reachable, err := rt.pools.destroy()
	rt.finished.Store(true)
	for _, d := range rt.devices {
		// Destroying a context would unmap the host memory that was pinned in it.
		errs = append(errs, d.drv.Close(rt.owned && !reachable))
	}
	err = errors.Join(append(errs, err)...)
	rt.result.Store(&err)
	close(rt.done)
}

// until polls, for the rare waits that have no event of their own.
func until(done func() bool) {
	for pause := 10 * time.Microsecond; !done(); pause = min(2*pause, 4*time.Millisecond) {
		time.Sleep(pause)
	}
}

// callUser runs a function of the user's that Close waits for.
//
//go:noinline
func (rt *Runtime) callUser(f func() error) error {
	rt.inUser.Add(1)
	defer rt.inUser.Add(-1)
	return f()
}

// insideUser reports whether callUser is among the callers. Go has no other way to know the
// goroutine, and this is asked only before a wait that would otherwise never end.
func (rt *Runtime) insideUser() bool {
	if rt.inUser.Load() == 0 {
		return false
	}
	pcs := make([]uintptr, 1024)
	for _, pc := range pcs[:goruntime.Callers(1, pcs)] {
		if strings.HasSuffix(goruntime.FuncForPC(pc-1).Name(), "/runtime.(*Runtime).callUser") {
			return true
		}
	}
	return false
}

func (rt *Runtime) report(op string, err error) {
	if err != nil {
		rt.onError(wrap(op, err))
	}
}
