package pool

import (
	"fmt"
	"time"

	"github.com/ambi/ambi/internal/driver"
)

var errClosed = fmt.Errorf("pool is %w", ErrClosed)

// miss is steps 2 to 8 of the package comment. Unless patient, it stops after 6, with a bare
// ErrOutOfMemory.
func (a *Arena) miss(bytes int, patient bool) (*Block, error) {
	p := a.pool
	if bytes <= 0 {
		return nil, fmt.Errorf("pool: %w: a request for %d bytes", driver.ErrInvalid, bytes)
	}
	if bytes > p.ceiling {
		return nil, p.outOfMemory(bytes)
	}
	if b := a.consolidate(bytes); b != nil {
		return b, nil
	}
	for exhausted, lastTry := false, false; ; {
		g, err := a.reuseOrGrow(bytes, exhausted)
		switch {
		case g.block != nil || err != nil:
			return g.block, err
		case g.short == shortfall{}: // it grew, but another goroutine took the neighbouring block
			continue
		case a.makeRoom(g) || !exhausted:
			exhausted, lastTry = true, false
			continue
		case !patient:
			return nil, ErrOutOfMemory
		}

		if b, err := a.follow(bytes); b != nil || err != nil {
			return b, err
		}
		waited, err := p.await(g.short)
		if err != nil {
			return nil, err
		}
		// Work may have finished between the search and the wait, so refuse only the second time.
		if !waited && lastTry {
			return nil, p.outOfMemory(bytes)
		}
		lastTry = !waited
	}
}

func (a *Arena) reuseOrGrow(bytes int, exhausted bool) (growth, error) {
	a.growing.Lock()
	defer a.growing.Unlock()
	b, err := a.reuse(bytes, exhausted)
	if b == nil && err == nil {
		// A timeline that fails keeps its blocks, which need not stop this request.
		if asked, _, _ := a.pool.poll(); asked {
			b, err = a.reuse(bytes, exhausted)
		}
	}
	if b != nil || err != nil {
		return growth{block: b}, err
	}
	return a.grow(bytes, exhausted)
}

// makeRoom releases cached memory toward a shortfall, and reports whether it released any.
func (a *Arena) makeRoom(g growth) bool {
	p := a.pool
	// A source that cannot release leaves the pool as it was, and the request to fail.
	released, _ := a.release(g.short.bytes(), func(b *Block) bool { return b.end() != g.at })
	for _, q := range p.family()[1:] {
		if released >= g.short.shared {
			break
		}
		n, _ := q.trim(g.short.shared - released)
		released += n
	}
	return released > 0
}

// await pauses if that may bring memory: if another goroutine is in the source, or if enough is
// cached behind unfinished work.
func (p *Pool) await(short shortfall) (waited bool, err error) {
	family := p.family()
	if short.shared == 0 {
		family = family[:1]
	}
	cached, unfinished := 0, false
	for _, q := range family {
		q.mu.Lock()
		if q.inFlight > 0 {
			q.settled.Wait()
			waited = true
		}
		q.mu.Unlock()
		_, behind, err := q.poll()
		if err != nil {
			return false, err
		}
		cached += q.Stats().Cached
		unfinished = unfinished || behind
	}
	if !waited && unfinished && cached >= short.bytes() {
		time.Sleep(time.Millisecond)
		waited = true
	}
	return waited, nil
}
