package pool

import "slices"

// This file holds the reuse rule: which arena may have a freed block, and when.

// settleLocked makes idle the waiting blocks that other timelines have passed. The arena is locked.
func (a *Arena) settleLocked() {
	a.waiting = slices.DeleteFunc(a.waiting, func(b *Block) bool {
		if b.fences = slices.DeleteFunc(b.fences, Fence.passed); len(b.fences) > 0 {
			return false
		}
		b.heap.put(b)
		return true
	})
}

// eachOtherLocked calls f with each other arena locked and settled. The pool and a are locked.
func (a *Arena) eachOtherLocked(f func(*Arena)) {
	for _, other := range a.pool.arenas {
		if other != a {
			other.lock()
			other.settleLocked()
			f(other)
			other.mu.Unlock()
		}
	}
}

// claimLocked takes from other the waiting blocks that only a's timeline still uses.
func (a *Arena) claimLocked(other *Arena) {
	other.waiting = slices.DeleteFunc(other.waiting, func(b *Block) bool {
		var seq uint64
		for _, f := range b.fences {
			if f.Timeline != a.timeline {
				return false
			}
			seq = max(seq, f.Seq)
		}
		if !other.finished(b) {
			return false
		}
		b.fences = slices.Delete(b.fences, 0, len(b.fences))
		to := &a.heaps[b.region.group]
		to.put(b.heap.give(b, to, seq))
		return true
	})
}

// gatherLocked moves to a every finished idle block of one size group.
func (a *Arena) gatherLocked(group int) {
	to := &a.heaps[group]
	a.eachOtherLocked(func(other *Arena) {
		from := &other.heaps[group]
		for b := range from.idle {
			if other.finished(b) {
				from.unfile(b)
				to.put(from.give(b, to, 0))
			}
		}
	})
}

// A fit is a search for the smallest block that can serve a size.
type fit struct {
	size int
	// anywhere lets a small request into a segment that was made for a much larger one.
	anywhere bool
}

func (f fit) accepts(b *Block) bool {
	return b.size >= f.size && (f.anywhere || f.size >= b.region.least)
}

func (f fit) best(h *heap, usable func(*Block) bool) (best *Block) {
	for b := range h.idle {
		if f.accepts(b) && (best == nil || b.size < best.size) && usable(b) {
			best = b
		}
	}
	return best
}

// reuse serves a request from memory that the pool has and that needs no waiting, or returns nil.
func (a *Arena) reuse(bytes int, anywhere bool) (*Block, error) {
	p := a.pool
	f := fit{roundUp(bytes, alignment), anywhere}
	p.mu.Lock()
	defer p.mu.Unlock()
	a.lock()
	defer a.mu.Unlock()
	if a.closed {
		return nil, errClosed
	}
	if p.uncached {
		return nil, nil
	}
	a.settleLocked()
	a.eachOtherLocked(a.claimLocked)
	if b := a.takeLocked(f, bytes); b != nil {
		return b, nil
	}
	if !a.borrowLocked(f) {
		a.gatherLocked(p.groupOf(f.size))
	}
	return a.takeLocked(f, bytes), nil
}

func (a *Arena) takeLocked(f fit, bytes int) *Block {
	h := a.heapFor(f.size)
	b := h.find(f.size)
	if b == nil || !f.accepts(b) {
		b = f.best(h, anyBlock)
	}
	if b == nil {
		return nil
	}
	return a.handOutLocked(h.carve(b, b.addr, f.size), bytes)
}

// borrowLocked moves to a enough of one finished block of another arena.
func (a *Arena) borrowLocked(f fit) (found bool) {
	to := a.heapFor(f.size)
	a.eachOtherLocked(func(other *Arena) {
		if found {
			return
		}
		from := other.heapFor(f.size)
		b := f.best(from, other.finished)
		if found = b != nil; !found {
			return
		}
		size := b.size
		if !other.closed {
			// Two busy arenas that took all would pass one block back and forth for ever.
			size = max(f.size, roundUp(b.size/2, alignment))
		}
		to.put(from.give(from.carve(b, b.addr, size), to, 0))
	})
	return found
}

// follow serves a request with a block that other timelines still use, and makes the arena's
// timeline wait for them. It returns nil if there is none.
func (a *Arena) follow(bytes int) (*Block, error) {
	b, fences := a.seize(bytes)
	for _, f := range fences {
		seq, err := a.timeline.Follow(f)
		if err != nil {
			_ = b.free(fences) // it is live, so this cannot fail
			return nil, err
		}
		a.lock()
		b.seq = max(b.seq, seq)
		a.mu.Unlock()
	}
	return b, nil
}

func (a *Arena) seize(bytes int) (taken *Block, fences []Fence) {
	p := a.pool
	f := fit{roundUp(bytes, alignment), true}
	to := a.heapFor(f.size)
	p.mu.Lock()
	defer p.mu.Unlock()
	a.lock()
	defer a.mu.Unlock()
	if a.closed || a.timeline == nil || p.uncached {
		return nil, nil
	}
	search := func(from *Arena) {
		if taken != nil {
			return
		}
		h := from.heapFor(f.size)
		var b *Block
		if i := slices.IndexFunc(from.waiting, func(b *Block) bool { return b.heap == h && f.accepts(b) }); i >= 0 {
			b = from.waiting[i]
			fences, b.fences = b.fences, nil
			if b.size > f.size {
				rest := h.split(b, f.size)
				rest.state, rest.fences, from.waiting[i] = waiting, slices.Clone(fences), rest
			} else {
				from.waiting = slices.Delete(from.waiting, i, i+1)
			}
		} else if b = f.best(h, anyBlock); b != nil {
			b = h.carve(b, b.addr, f.size)
		} else {
			return
		}
		fences = append(fences, b.After())
		var seq uint64
		fences = slices.DeleteFunc(fences, func(f Fence) bool {
			if f.Timeline == a.timeline {
				seq = max(seq, f.Seq)
				return true
			}
			return f.passed()
		})
		taken = a.handOutLocked(h.give(b, to, seq), bytes)
	}
	search(a)
	a.eachOtherLocked(search)
	return taken, fences
}

// poll asks each timeline that holds cached memory back how far it is. It reports whether there
// were any, and whether any remain.
func (p *Pool) poll() (asked, unfinished bool, err error) {
	var latest map[Timeline]uint64
	note := func(f Fence) {
		if !f.passed() {
			if latest == nil {
				latest = map[Timeline]uint64{}
			}
			latest[f.Timeline] = max(latest[f.Timeline], f.Seq)
		}
	}
	p.eachArena(func(a *Arena) {
		for b := range a.cached {
			note(b.After())
			for _, f := range b.fences {
				note(f)
			}
		}
	})
	for t, seq := range latest {
		if e := t.Poll(seq); e != nil {
			err = e
		}
		unfinished = unfinished || !t.Passed(seq)
	}
	return len(latest) > 0, unfinished, err
}
