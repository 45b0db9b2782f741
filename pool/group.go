package pool

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A Group is a set of pools that draw on the same memory. When one is exhausted, it has the
// others release what they cache. Goroutines may share it.
type Group struct {
	limit   int
	waiters atomic.Int32 // calls that want to hear of a Free

	mu       sync.Mutex // taken after a pool's
	pools    []*Pool
	reserved int
	changed  chan struct{}
}

// NewGroup returns a group whose pools together hold at most limit bytes. A limit that is not
// positive is none.
func NewGroup(limit int) *Group { return &Group{limit: max(limit, 0)} }

func (g *Group) join(p *Pool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pools = append(g.pools, p)
}

func (g *Group) leave(p *Pool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pools = slices.DeleteFunc(g.pools, func(q *Pool) bool { return q == p })
}

// family returns p, and then the other members of its group.
func (p *Pool) family() []*Pool {
	p.group.mu.Lock()
	defer p.group.mu.Unlock()
	pools := []*Pool{p}
	for _, q := range p.group.pools {
		if q != p {
			pools = append(pools, q)
		}
	}
	return pools
}

// chargeLocked counts bytes against the limits, or returns by how much they would be passed.
func (p *Pool) chargeLocked(bytes int) (s shortfall) {
	g := p.group
	g.mu.Lock()
	defer g.mu.Unlock()
	s.own = max(0, p.reserved+bytes-p.ceiling)
	if g.limit > 0 {
		s.shared = max(0, g.reserved+bytes-g.limit)
	}
	if s == (shortfall{}) {
		p.reserved += bytes
		g.reserved += bytes
	}
	return s
}

func (p *Pool) refundLocked(bytes int) {
	p.reserved -= bytes
	p.group.mu.Lock()
	defer p.group.mu.Unlock()
	p.group.reserved -= bytes
}

// A shortfall is the bytes to release before a growth can succeed: of the pool itself, and of any
// pool in its group.
type shortfall struct{ own, shared int }

func (s shortfall) bytes() int { return max(s.own, s.shared) }

// next returns a channel that the next signal closes.
func (g *Group) next() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.changed == nil {
		g.changed = make(chan struct{})
	}
	return g.changed
}

func (g *Group) signal() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.changed != nil {
		close(g.changed)
		g.changed = nil
	}
}
