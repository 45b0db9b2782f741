package opencl

import (
	"errors"
	"runtime"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/ambi/ambi/internal/driver"
)

// An ending is told the status with which an event's command ended. It must not block, nor call OpenCL.
type ending func(status int32)

var endings table[ending]

// trampoline is the process's one C function for events, as purego never frees one.
var trampoline = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_, status, key uintptr) uintptr {
		if f := endings.remove(key); f != nil {
			(*f)(int32(status))
		}
		return 0
	})
})

func (c *clContext) whenEnded(event uintptr, f ending) error {
	key := endings.add(&f)
	err := hot(&c.setCallback, event, complete, trampoline(), key)
	if err != nil {
		endings.remove(key)
	}
	return err
}

func (d *device) Callback(s driver.Stream, key uintptr) error {
	q, err := d.queue(s)
	if err != nil {
		return err
	} else if g := q.graph.Load(); g != nil {
		return g.add(func(q *queue) error { return q.callback(key) })
	}
	return q.submit(q.callback(key))
}

func (q *queue) callback(key uintptr) error {
	return q.hold(func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		driver.RunCallback(key)
	})
}

// hold keeps later commands back, with a user event, until the earlier ones and then f have run. f runs
// on a goroutine, because the threads on which a platform calls back may be those that run its kernels.
func (q *queue) hold(f func()) error {
	c := q.context
	before, err := q.mark()
	if err != nil {
		return err
	}
	gate, err := create(&c.createUserEvent, c.handle)
	if err != nil {
		return errors.Join(err, c.release(before))
	}
	open := func(status int32) error {
		return errors.Join(hot(&c.setUserEvent, gate, uintptr(status)), c.release(gate), c.release(before))
	}
	if err := q.await(gate); err != nil {
		return errors.Join(err, open(complete))
	}
	err = c.whenEnded(before, func(status int32) {
		go func() {
			if status == complete {
				c.deliver()
				f()
			}
			_ = open(status) // it fails only for a bad handle
		}()
	})
	if err != nil {
		return errors.Join(err, open(complete))
	}
	return nil
}
