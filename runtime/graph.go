package runtime

import (
	"fmt"
	"sync"

	"github.com/ambi/ambi/internal/driver"
)

// A Graph is work that [Stream.Capture] recorded, which can be replayed for far less than it costs
// to queue. It keeps alive every buffer, module and callback that it uses, even if they are freed
// or closed. Goroutines may share it.
type Graph struct {
	dev    *Device
	handle driver.Graph
	self   ref
	uses   []ref // itself first

	mu   sync.Mutex
	last fence
}

var errGraphClosed = fmt.Errorf("the graph is %w", ErrClosed)

// Device returns the graph's device.
func (g *Graph) Device() *Device {
	if g == nil {
		return nil
	}
	return g.dev
}

// Replay queues the work of g. Replays of one graph never overlap, on any streams, as they share
// their memory.
func (s *Stream) Replay(g *Graph) error { return wrap("replay", s.replay(g)) }

func (s *Stream) replay(g *Graph) error {
	if err := s.enter(); err != nil {
		return err
	}
	q, d := s.q, s.q.dev
	defer d.leave()
	switch {
	case g.Device() == nil:
		return errNil("graph")
	case g.dev != d:
		return errorf(ErrWrongDevice, "the stream is on %v, and the graph on %v", d, g.dev)
	case q.capture != nil:
		return errorf(ErrCapturing, "a graph cannot be replayed inside another")
	case g.self.acquire(0) != nil:
		return errGraphClosed
	}
	acquired := 1
	defer func() { releaseAll(g.uses[:acquired]) }()
	for _, m := range g.uses[1:] {
		if err := m.res.acquireHeld(); err != nil {
			return err
		}
		acquired++
		if err := q.inherit(m.res); err != nil {
			return err
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !passed(g.last) && queueOf(g.last) != q {
		if _, err := q.Follow(g.last); err != nil {
			return err
		}
	}
	f, err := q.enqueue(g.uses, func() error { return d.drv.LaunchGraph(g.handle, q.handle) })
	if f.Seq != 0 {
		g.last = f
	}
	return err
}

// Close releases the graph and what it keeps alive once its replays have finished, and does not
// wait. Closing twice is harmless.
func (g *Graph) Close() error {
	if g.Device() == nil {
		return wrap("close graph", errNil("graph"))
	}
	_ = g.self.free() // it fails only the second time
	return nil
}
