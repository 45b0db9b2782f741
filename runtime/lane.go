package runtime

import (
	"maps"
	"sync"

	"github.com/ambi/ambi/pool"
)

// WithPool returns a view of s that allocates from p, and is the same stream in all else. A pool of
// pinned memory serves [AllocPinned], and any other serves [Alloc]. There is one view for each
// stream and pool. A nil p gives s.
func (s *Stream) WithPool(p *Pool) *Stream {
	if !s.valid() || p == nil {
		return s
	}
	key := [2]*Pool{p, s.pinned}
	if p.kind == PinnedMemory {
		key = [2]*Pool{s.pool, p}
	}
	base := s.base
	base.mu.Lock()
	defer base.mu.Unlock()
	if view := base.views[key]; view != nil {
		return view
	}
	if base.views == nil {
		base.views = map[[2]*Pool]*Stream{}
	}
	gone := func(p *Pool) bool { return p != nil && p.closed.Load() }
	maps.DeleteFunc(base.views, func(key [2]*Pool, _ *Stream) bool { return gone(key[0]) || gone(key[1]) })
	base.views[key] = &Stream{q: s.q, base: base, role: viewStream, pool: key[0], pinned: key[1]}
	return base.views[key]
}

// Pool returns the pool that [Alloc] draws on.
func (s *Stream) Pool() *Pool {
	if !s.valid() {
		return nil
	}
	if s.pool != nil {
		return s.pool
	}
	return s.q.dev.pool.Load()
}

func (s *Stream) pinnedPool() *Pool {
	if s.pinned != nil {
		return s.pinned
	}
	return s.q.dev.rt.pinned.Load()
}

// managedView returns s if it draws on managed memory, or else a view that does.
func (s *Stream) managedView() *Stream {
	if !s.valid() || s.Pool().kind == ManagedMemory {
		return s
	}
	view := s.managed.Load()
	if view == nil {
		view = s.WithPool(s.q.dev.managedPool)
		s.managed.Store(view)
	}
	return view
}

// A lane is where one queue allocates from one pool.
type lane struct {
	pool  *Pool
	arena *pool.Arena
	// poison and guard say what debug.go does to its buffers.
	poison, guard bool
}

type lanes struct {
	mu     sync.Mutex
	closed bool
	byPool map[*Pool]*lane
}

func (q *queue) laneOf(p *Pool) (*lane, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	d := q.dev
	if p.rt != d.rt {
		return nil, errorf(ErrWrongDevice, "the pool belongs to another runtime")
	}
	if p.dev != nil && p.dev != d {
		return nil, errorf(ErrWrongDevice, "the stream is on %v, and the pool on %v", d, p.dev)
	}
	ls := &q.lanes
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.closed {
		return nil, errStreamClosed
	}
	if l := ls.byPool[p]; l != nil {
		return l, nil
	}
	l := &lane{pool: p, arena: p.shared}
	if q.capture != nil {
		own := q.capture.poolFor(p)
		if l.arena = own.shared; l.arena == nil {
			l.arena = own.inner.NewArena(q)
		}
	} else {
		l.poison, l.guard = d.rt.debug || d.info.HostMemory, d.rt.debug && !p.exact
		if l.arena == nil {
			l.arena = p.inner.NewArena(q)
		}
	}
	if ls.byPool == nil {
		ls.byPool = map[*Pool]*lane{}
	}
	maps.DeleteFunc(ls.byPool, func(p *Pool, _ *lane) bool { return p.closed.Load() })
	ls.byPool[p] = l
	return l, nil
}

func (ls *lanes) close() {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for _, l := range ls.byPool {
		if l.pool.shared == nil {
			l.arena.Close()
		}
	}
	ls.closed, ls.byPool = true, nil
}
