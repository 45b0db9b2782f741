package opencl

import (
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/ambi/ambi/internal/dl"
	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/sys"
)

// A queue is an in-order cl_command_queue, whose handle is also the stream's.
type queue struct {
	context *clContext
	seat    *seat
	handle  uintptr
	graph   atomic.Pointer[graph] // set while its commands are only recorded

	pace  atomic.Int32 // see flush.go
	timer *time.Timer

	mu      sync.Mutex // held while a command that concerns the records is queued
	records []record
}

// queue returns what the backend keeps of a stream, which may be other code's.
func (d *device) queue(s driver.Stream) (*queue, error) {
	c, err := d.context()
	if err != nil {
		return nil, err
	}
	seat := c.seatOf(d.id)
	if s == 0 {
		return c.seatQueue(seat, &seat.null)
	}
	c.queuesMu.RLock()
	q := c.queues[uintptr(s)]
	c.queuesMu.RUnlock()
	if q == nil || q.seat != seat { // or its owner has released it, and the handle is another's now
		q = c.addQueue(seat, uintptr(s))
	}
	return q, nil
}

func (c *clContext) addQueue(s *seat, handle uintptr) *queue {
	c.queuesMu.Lock()
	defer c.queuesMu.Unlock()
	q := c.queues[handle]
	if q == nil || q.seat != s {
		q = &queue{context: c, seat: s, handle: handle}
		q.timer = time.AfterFunc(time.Hour, q.flushLate)
		q.timer.Stop()
		c.queues[handle] = q
	}
	return q
}

// seatQueue returns one of the queues that a seat makes on first use.
func (c *clContext) seatQueue(s *seat, which *atomic.Pointer[queue]) (*queue, error) {
	if q := which.Load(); q != nil {
		return q, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if which.Load() == nil {
		handle, err := c.newQueue(s.card, 0)
		if err != nil {
			return nil, err
		}
		which.Store(c.addQueue(s, handle))
	}
	return which.Load(), nil
}

// newQueue asks for profiling, without which events have no times.
func (c *clContext) newQueue(on *card, priority int) (uintptr, error) {
	if s := c.seatOf(on.id); !s.started.Load() { // AMD's platform compiles its own kernels for the first
		defer s.started.Store(true)
		defer sys.KeepSignals()()
	}
	properties := [5]uint64{queueProperties, queueProfiling}
	if priority != 0 && on.info.Priorities {
		properties[2], properties[3] = queuePriority, priorityLow
		if priority < 0 {
			properties[3] = priorityHigh
		}
	}
	return create(&c.createQueue, c.handle, on.id, uintptr(unsafe.Pointer(&properties)))
}

func (d *device) NewStream(priority int) (driver.Stream, error) {
	c, err := d.context()
	if err != nil {
		return 0, err
	}
	handle, err := c.newQueue(d.card, priority)
	return driver.Stream(handle), err
}

func (d *device) DestroyStream(s driver.Stream) error {
	c, err := d.context()
	if err != nil {
		return err
	} else if null := c.seatOf(d.id).null.Load(); null != nil && null.handle == uintptr(s) {
		return nil // it was adopted as if it were other code's
	}
	return c.destroyQueue(uintptr(s))
}

func (c *clContext) destroyQueue(handle uintptr) error {
	c.queuesMu.Lock()
	delete(c.queues, handle)
	c.queuesMu.Unlock()
	return hot(&c.releaseQueue, handle)
}

func (d *device) ForeignStream(s driver.Stream) (uintptr, error) {
	q, err := d.queue(s)
	if err != nil {
		return 0, err
	} else if q.graph.Load() != nil {
		return 0, driver.Errorf(driver.ErrCapturing, "on OpenCL a graph is a list of ambi's own commands, so other code's cannot be recorded")
	}
	return q.handle, nil
}

// QueryStream can only see whether a new marker is reached soon. Waits do not use it.
func (d *device) QueryStream(s driver.Stream) (idle bool, err error) {
	q, err := d.queue(s)
	if err != nil {
		return false, err
	}
	marker, err := q.mark()
	if err != nil {
		return false, err
	}
	const soon = 20 * time.Millisecond
	for start := time.Now(); !idle && err == nil && time.Since(start) < soon; time.Sleep(time.Since(start) / 4) {
		idle, err = q.context.passed(marker)
	}
	_ = hot(&q.context.releaseEvent, marker) // it fails only for a bad handle
	return idle, err
}

func (d *device) Copy(s driver.Stream, dst, src uintptr, bytes int) error {
	q, err := d.queue(s)
	if err != nil {
		return err
	} else if g := q.graph.Load(); g != nil {
		return g.add(func(q *queue) error { return q.copy(dst, src, bytes) })
	}
	return q.submit(q.copy(dst, src, bytes))
}

func (d *device) Set(s driver.Stream, addr uintptr, value uint32, width, count int) error {
	q, err := d.queue(s)
	if err != nil {
		return err
	} else if g := q.graph.Load(); g != nil {
		return g.add(func(q *queue) error { return q.set(addr, value, width, count) })
	}
	return q.submit(q.set(addr, value, width, count))
}

func (q *queue) copy(dst, src uintptr, bytes int) error {
	// NVIDIA's platform reads memory that it has not pinned as soon as it can, ahead of the queue.
	if c := q.context; c.sharing == coarse {
		if b := c.memory.mirroredAt(src); b != nil && b.registered {
			if err := q.hold(func() {}); err != nil {
				return err
			}
		}
	}
	return hot(&q.context.pointers.copy, q.handle, nonBlocking, dst, src, uintptr(bytes), 0, 0, 0)
}

func (q *queue) fill(addr uintptr, value uint32, width, count int) (err error) {
	f, frame := &q.context.pointers.fill, dl.NewFrame()
	defer frame.Release()
	pattern := frame.Result()
	frame.Out = uintptr(value)
	const most = 1 << 30 // NVIDIA's platform counts the elements in 32 bits
	for ; count > 0 && err == nil; addr, count = addr+most*uintptr(width), count-most {
		err = check(f, frame.Call(f, q.handle, addr, pattern, uintptr(width), uintptr(width*min(count, most)), 0, 0, 0))
	}
	return err
}
