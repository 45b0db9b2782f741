package pool

import (
	"errors"
	"math"
	"slices"
	"sync"
	"time"
)

// Trim returns cached memory to the source until the pool holds at most target bytes, or all that
// is left is live, shares a page or segment with what is, or is used by unfinished work. The
// source may wait for the device, so keep Trim off a request's path.
func (p *Pool) Trim(target int) error {
	_, err := p.trim(p.Stats().Reserved - max(target, 0))
	return err
}

func (p *Pool) trim(bytes int) (released int, err error) {
	if bytes <= 0 {
		return 0, nil
	}
	_, _, pollErr := p.poll()
	released, err = p.depot.release(bytes, anyBlock)
	return released, errors.Join(pollErr, err)
}

func anyBlock(*Block) bool { return true }

// A piece is a segment or an extent on its way back to the source.
type piece struct {
	span
	region *region
}

// release gathers the pool's finished memory in a, and returns at least the given bytes of it to
// the source if it can. It takes only from blocks that may allows.
func (a *Arena) release(bytes int, may func(*Block) bool) (released int, err error) {
	p := a.pool
	pieces := a.pick(bytes, may)
	if len(pieces) == 0 {
		return 0, nil
	}
	done := 0
	for ; done < len(pieces); done++ {
		if err = p.giveBack(pieces[done].span); err != nil {
			break
		}
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.landLocked()
	for _, c := range pieces[:done] {
		released += c.size
		if p.mapper != nil {
			c.region.forget(c.span)
		} else {
			p.regions = slices.DeleteFunc(p.regions, func(r *region) bool { return r == c.region })
		}
	}
	p.refundLocked(released)
	a.lock()
	defer a.mu.Unlock()
	for _, c := range pieces[done:] {
		h := &a.heaps[c.region.group]
		h.put(h.attach(c.region, c.addr, c.size, 0))
	}
	return released, err
}

func (p *Pool) giveBack(s span) error {
	p.sourceCalls.Add(1)
	if p.mapper != nil {
		return p.mapper.Unmap(s.addr, s.size)
	}
	return p.source.Free(s.addr, s.size)
}

// pick takes pieces out of the heaps, from the smallest holes first. If there are any, they count
// as in flight.
func (a *Arena) pick(bytes int, may func(*Block) bool) (pieces []piece) {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	a.lock()
	defer a.mu.Unlock()
	if p.fixed && !p.closed || a.destroyed || a.closed && !p.closed {
		return nil
	}
	a.settleLocked()
	for _, group := range []int{large, small} {
		a.gatherLocked(group)
		h := &a.heaps[group]
		for _, b := range slices.Collect(h.idle) {
			if bytes <= 0 || !may(b) || !a.finished(b) {
				continue
			}
			r := b.region
			spans := p.releasable(b, bytes)
			if len(spans) == 0 {
				continue
			}
			size := int(spans[len(spans)-1].end() - spans[0].addr)
			h.detach(h.carve(b, spans[0].addr, size))
			bytes -= size
			for _, s := range spans {
				pieces = append(pieces, piece{s, r})
			}
		}
	}
	if len(pieces) > 0 {
		p.inFlight++
	}
	return pieces
}

// releasable returns b's segment if b is all of it, or else b's last whole extents, up to bytes.
func (p *Pool) releasable(b *Block, bytes int) []span {
	r := b.region
	if p.mapper == nil {
		if b.size == r.size {
			return []span{r.span}
		}
		return nil
	}
	first, end := r.extentAt(b.addr), r.extentAt(b.end())
	if end > first && r.extents[end-1].end() > b.end() {
		end--
	}
	start := end
	for ; start > first && bytes > 0; start-- {
		bytes -= r.extents[start-1].size
	}
	return r.extents[start:end]
}

// discard returns whole regions to the source.
func (p *Pool) discard(regions []*region) error {
	var errs []error
	for _, r := range regions {
		if p.mapper == nil {
			errs = append(errs, p.giveBack(r.span))
			continue
		}
		for _, e := range r.extents {
			errs = append(errs, p.giveBack(e))
		}
		p.sourceCalls.Add(1)
		errs = append(errs, p.mapper.ReleaseRange(r.addr, r.size))
	}
	return errors.Join(errs...)
}

// drain releases all that it can of a closed or uncached pool, and reports whether only a Free
// can bring more.
func (p *Pool) drain() (done bool) {
	_, unfinished, pollErr := p.poll()
	_, err := p.depot.release(math.MaxInt, anyBlock)
	p.mu.Lock()
	p.awaitSourceLocked()
	var ranges []*region
	empty := p.closed && p.reserved == 0
	if empty {
		ranges, p.regions = p.regions, nil
	}
	p.inFlight++
	p.mu.Unlock()
	_ = p.discard(ranges) // they are only addresses
	p.mu.Lock()
	p.landLocked()
	p.mu.Unlock()
	if empty {
		p.group.leave(p)
		p.nudgeJanitor()
	}
	return pollErr != nil || !unfinished && err == nil
}

// The janitor is a goroutine that calls the source for Free, which must not, and for ReleaseIdle.
// It runs only while it has something to wait for.
type janitor struct {
	mu      sync.Mutex
	running bool
	wake    chan struct{}
}

func (p *Pool) wakeJanitor() {
	j := &p.janitor
	j.mu.Lock()
	defer j.mu.Unlock()
	p.nudgeJanitor()
	if !j.running {
		j.running = true
		go p.tend()
	}
}

func (p *Pool) nudgeJanitor() {
	select {
	case p.janitor.wake <- struct{}{}:
	default:
	}
}

func (p *Pool) tend() {
	j := &p.janitor
	allocs := -1
	for pause := time.Millisecond; ; {
		p.mu.Lock()
		draining := p.closed || p.uncached
		p.mu.Unlock()
		if !draining {
			now := p.Stats().Allocs
			if now == allocs && !p.busy() {
				_ = p.Trim(0) // the next round tries again
			}
			allocs, pause = now, p.idle
			select {
			case <-j.wake:
				allocs, pause = -1, time.Millisecond
			case <-time.After(pause):
			}
			continue
		}
		select {
		case <-j.wake:
		default:
		}
		if p.drain() {
			j.mu.Lock()
			j.running = len(j.wake) > 0 && p.Stats().Reserved > 0
			again := j.running
			j.mu.Unlock()
			if !again {
				return
			}
			continue
		}
		select {
		case <-j.wake:
		case <-time.After(pause):
			pause = min(2*pause, 16*time.Millisecond)
		}
	}
}
