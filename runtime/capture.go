package runtime

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/ambi/ambi/internal/driver"
)

// Capture calls f, and returns what f queued on c as a graph, without running any of it. The caller
// must close the graph. c draws on the pools of s, and is closed when f returns; s itself, like
// every other stream, stays ordinary. An error or a panic in f discards the recording.
//
// Inside, launches, copies between buffers, fills, Callback, Native, Alloc and Free work, and Fork,
// Join, Record and Wait make branches; any that are left open are joined at the end. What waits or
// uses a Go slice gives [ErrCapturing]. A buffer that f allocates has a value only after a replay.
func (s *Stream) Capture(f func(c *Stream) error) (*Graph, error) {
	c, err := s.beginCapture(f)
	if err != nil {
		return nil, wrap("capture", err)
	}
	d := s.q.dev
	defer d.leave()
	ended := false
	defer func() {
		if !ended {
			d.rt.report("capture", c.discard())
		}
	}()
	if err := d.rt.callUser(func() error { return f(c.streams[0]) }); err != nil {
		return nil, err
	}
	ended = true
	g, err := c.graph()
	return g, wrap("capture", err)
}

// A capture is a recording, and then all that its graph keeps alive.
type capture struct {
	origin *Stream

	mu        sync.Mutex
	ended     bool
	streams   []*Stream // the first is lent to the user; the others only hold the forks' queues
	kept      map[*resource]ref
	inner     []ref
	pools     map[*Pool]*Pool
	callbacks []uintptr
}

func (s *Stream) beginCapture(f func(*Stream) error) (*capture, error) {
	if err := s.enter(); err != nil {
		return nil, err
	}
	d := s.q.dev
	c := &capture{origin: s.base, kept: map[*resource]ref{}, pools: map[*Pool]*Pool{}}
	var q *queue
	var err error
	switch {
	case f == nil:
		err = errNil("function")
	case !d.info.Graphs:
		err = errorf(errors.ErrUnsupported, "this version of the library lacks the capability Graphs")
	case s.q.capture != nil:
		err = errorf(ErrCapturing, "captures do not nest")
	default:
		q, err = d.createQueue(0, c)
	}
	if err == nil {
		if err = d.seen(d.drv.BeginCapture(q.handle)); err != nil {
			q.release()
		}
	}
	if err != nil {
		d.leave()
		return nil, err
	}
	root := newStream(q, captureStream)
	root.pool, root.pinned = s.pool, s.pinned
	c.streams = []*Stream{root}
	return c, nil
}

// fork returns a queue that has joined the capture by waiting for from.
func (c *capture) fork(from *queue) (*queue, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return nil, errStreamClosed
	}
	if !from.dev.info.GraphBranches { // the order of recording satisfies every wait
		return from, nil
	}
	q, err := from.dev.createQueue(0, c)
	if err != nil {
		return nil, err
	}
	f, err := from.enqueue(nil, func() error { return nil }) // so that there is a number to wait for
	if err == nil {
		_, err = q.Follow(f)
	}
	if err != nil {
		q.release()
		return nil, err
	}
	c.streams = append(c.streams, newStream(q, captureStream))
	return q, nil
}

// keep holds, for the graph, something from outside that the caller is using.
func (c *capture) keep(m ref) error {
	if r := m.res; r.debug.on {
		if err := r.poisonOn(c.origin.q.dev.null.q); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return errStreamClosed
	}
	c.keepLocked(m)
	return nil
}

func (c *capture) keepLocked(m ref) {
	if _, ok := c.kept[m.res]; !ok {
		m.res.hold()
		c.kept[m.res] = m
	}
}

func (c *capture) allocated(m ref) {
	m.res.capture = c
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inner = append(c.inner, m)
}

// poolFor returns the capture's own part of p, which gives nothing back until the graph is gone.
func (c *capture) poolFor(p *Pool) *Pool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pools[p] == nil {
		c.pools[p] = p.over(p.inner.Child())
	}
	return c.pools[p]
}

func (c *capture) callback(q *queue, f func(*Stream, error)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return errStreamClosed
	}
	key := driver.AddCallback(func() { q.dev.rt.runHolding(f, c.origin) })
	c.callbacks = append(c.callbacks, key)
	_, err := q.enqueue(nil, func() error { return q.dev.drv.Callback(q.handle, key) })
	return err
}

// end always ends the vendor's capture. The handle is 0 if that failed.
func (c *capture) end() (handle driver.Graph, err error) {
	c.mu.Lock()
	c.ended = true
	c.mu.Unlock()
	root := c.streams[0].q
	drv := root.dev.drv
	for _, s := range c.streams {
		s.q.shut()
		s.q.last()
		defer s.q.release()
	}
	// These calls go to the vendor directly, since the queues are closed, and the runtime may be.
	var errs []error
	for _, s := range c.streams[1:] {
		q := s.q
		q.mu.Lock()
		err := q.markLocked()
		q.mu.Unlock()
		if m, _ := q.findMark(q.issued.Load()); err == nil {
			err = drv.WaitEvent(root.handle, m.event)
			m.release()
		}
		errs = append(errs, err)
	}
	handle, err = drv.EndCapture(root.handle)
	return handle, root.dev.seen(errors.Join(append(errs, err)...))
}

func (c *capture) discard() error {
	handle, _ := c.end() // the caller has a better error
	return c.release(handle)
}

func (c *capture) graph() (*Graph, error) {
	d := c.origin.q.dev
	handle, err := c.end()
	if err == nil {
		err = d.check()
	}
	if err != nil {
		if errors.Is(err, ErrCapturing) {
			err = fmt.Errorf("a call broke the recording: %w", err)
		}
		return nil, errors.Join(err, c.release(handle))
	}
	for _, m := range c.inner {
		if m.acquire(0) == nil { // it outlives the capture
			c.keepLocked(m)
			m.res.release()
		}
	}
	held := d.hold(heldGraph, func() error { return c.release(handle) })
	g := &Graph{dev: d, handle: handle, self: ref{res: &resource{retire: held.dropAfter}}}
	g.uses = []ref{g.self}
	for _, m := range c.kept {
		g.uses = append(g.uses, m)
	}
	return g, nil
}

// release is called when no replay is running, or ever will.
func (c *capture) release(handle driver.Graph) (err error) {
	d := c.origin.q.dev
	for _, s := range c.streams {
		s.q.done.Store(math.MaxUint64)
	}
	for r := range c.kept {
		r.unhold()
	}
	for _, p := range c.pools {
		p.closed.Store(true)
		_ = p.inner.Close() // the buffers that outlived the capture are still their user's to free
	}
	for _, key := range c.callbacks {
		driver.RemoveCallback(key)
	}
	if handle != 0 {
		err = d.drv.DestroyGraph(handle)
	}
	if errors.Is(err, driver.ErrNotNow) { // the caller may be inside the capture that is in the way
		d.hold(heldModule, func() error { return d.slowly(func() error { return d.drv.DestroyGraph(handle) }) }).dropAfter(nil)
		return nil
	}
	return err
}
