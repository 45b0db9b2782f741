package runtime

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/pool"
)

// A Device is one card. Goroutines may share it, and need not lock their threads. A nil *Device is
// "no device": it is valid in a scope, and its methods that do work return [ErrInvalid].
type Device struct {
	rt    *Runtime
	drv   driver.Device
	info  driver.Info
	null  *Stream
	group *pool.Group

	pool        atomic.Pointer[Pool]
	managedPool *Pool
	active      atomic.Bool // the program uses it, so it may have a context
	peers       sync.Map    // the devices whose memory it reaches

	down    atomic.Pointer[error] // why calls fail: it is lost, or the runtime is closed
	alive   context.Context       // ends with that cause
	end     context.CancelCauseFunc
	healthy context.Context // ends only when it is lost
	lose    context.CancelCauseFunc

	failAllocs atomic.Int64 // gputest's: how many more allocations fail

	waiter   waiter
	slowCall sync.Mutex // keeps releases that wait for the device to one thread

	mu       sync.Mutex
	queues   map[*queue]bool
	holdings map[*holding]bool
	spare    []*queue // for Do
}

func newDevice(rt *Runtime, drv driver.Device) *Device {
	d := &Device{rt: rt, drv: drv, info: drv.Info(), queues: map[*queue]bool{}, holdings: map[*holding]bool{}}
	d.group = pool.NewGroup(rt.limit.of(d.info.Bytes))
	d.healthy, d.lose = context.WithCancelCause(context.Background())
	d.alive, d.end = context.WithCancelCause(d.healthy)
	d.null = newStream(d.newQueue(0, queueConfig{shared: true}), nullStream)
	return d
}

// Runtime returns the runtime that opened the device.
func (d *Device) Runtime() *Runtime {
	if d == nil {
		return nil
	}
	return d.rt
}

// String returns the backend, the ordinal, the name and the target.
func (d *Device) String() string {
	if d == nil || d.rt == nil {
		return "no device"
	}
	return fmt.Sprintf("%s device %d (%s, %s)", d.rt.backend, d.info.Ordinal, d.info.Name, d.info.Target)
}

// check is the first step of every call that may reach the vendor.
func (d *Device) check() error {
	if d == nil || d.rt == nil {
		return errNil("device")
	}
	if err := d.down.Load(); err != nil {
		return *err
	}
	if inHoldingCallback() {
		return ErrInCallback
	}
	return nil
}

// enter is check for a call that Close must wait for. If it succeeds, leave must follow.
func (d *Device) enter() error {
	if err := d.check(); err != nil {
		return err
	}
	if d.rt.calls.Add(1); d.rt.closed.Load() {
		d.leave()
		return errRuntimeClosed
	}
	d.use()
	return nil
}

func (d *Device) leave() { d.rt.calls.Add(-1) }

// use notes that the program has chosen to work on the device.
func (d *Device) use() {
	if !d.active.Load() {
		d.active.Store(true)
	}
	if via := d.rt.pinnedVia.Load(); via == nil || via.lost() != nil {
		d.rt.pinnedVia.Store(d)
	}
}

func (d *Device) lost() error { return context.Cause(d.healthy) }

// whileAlive runs a wait that must also end when the device is lost or the runtime closes.
func (d *Device) whileAlive(ctx context.Context, wait func(context.Context) error) error {
	both, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(d.alive, cancel)()
	err := wait(both)
	if err != nil && ctx.Err() == nil && both.Err() != nil {
		return context.Cause(d.alive)
	}
	return err
}

// seen is given the result of every vendor call, and returns it.
func (d *Device) seen(err error) error {
	if err == nil || !errors.Is(err, ErrDeviceLost) {
		return err
	}
	for _, other := range d.rt.devices {
		if other == d || d.info.SharedFaults {
			cause := err
			other.down.CompareAndSwap(nil, &cause)
			other.lose(cause)
		}
	}
	return err
}

// Memory returns the bytes that the vendor reports as free, and the device's total. What pools
// cache is not free.
func (d *Device) Memory() (free, total int, err error) {
	if err = d.enter(); err == nil {
		defer d.leave()
		free, total, err = d.drv.MemInfo()
		err = d.seen(err)
	}
	return free, total, wrap("memory", err)
}

func (d *Device) allQueues() []*queue {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Keys(d.queues))
}

// busy reports whether work that ambi queued is unfinished.
func (d *Device) busy() bool {
	return slices.ContainsFunc(d.allQueues(), func(q *queue) bool {
		last := q.issued.Load()
		return q.poll(last) != nil || !q.Passed(last)
	})
}

// tails returns a fence after the work on each stream.
func (d *Device) tails() (fences []fence, err error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	for _, q := range d.allQueues() {
		f, err := q.tail()
		if err != nil {
			return nil, err
		}
		fences = append(fences, f)
	}
	return fences, nil
}

// Sync waits for the work that has been queued on the device's streams, closed ones included.
// Streams of other runtimes and libraries are left out. Cancelling ends the wait, not the work.
func (d *Device) Sync(ctx context.Context) error {
	fences, err := d.tails()
	if err == nil {
		err = await(ctx, fences...)
	}
	return wrap("sync", err)
}

// Done returns a channel that receives what Sync, called now, would return.
func (d *Device) Done() <-chan error { return notify(d.tails()) }

// EnablePeer lets work on d use buffers of owner directly: those that exist, and later ones. It
// gives [errors.ErrUnsupported] if the two cannot reach each other. [Copy] works without it.
func (d *Device) EnablePeer(owner *Device) error { return wrap("enable peer", d.enablePeer(owner)) }

func (d *Device) enablePeer(owner *Device) error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	if err := owner.check(); err != nil || owner == d {
		return err
	}
	if owner.rt != d.rt {
		return errorf(ErrWrongDevice, "the devices belong to different runtimes")
	}
	can, err := d.drv.CanAccess(owner.drv)
	if err == nil && !can {
		return errorf(errors.ErrUnsupported, "%v cannot reach the memory of %v", d, owner)
	}
	if err == nil {
		// A peer's mapped pages are opened to d in the peer's own context, so it too is in use.
		owner.use()
		err = d.drv.EnablePeer(owner.drv)
	}
	if err == nil {
		d.peers.Store(owner, true)
	}
	return d.seen(err)
}
