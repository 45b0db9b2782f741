package pool

import "slices"

// This file grows a pool by mapping pages.

// placeLocked finds the unmapped addresses at which a request needs the fewest new pages.
func (a *Arena) placeLocked(size int) (best *region, at span) {
	p := a.pool
	group := p.groupOf(size)
	a.lock()
	defer a.mu.Unlock()
	for _, r := range p.regions {
		if r.group != group {
			continue
		}
		try := func(from, to uintptr) {
			if from == to {
				return
			}
			need := roundUp(max(size-a.heaps[group].idleBefore(r, from), 1), p.page)
			if need <= int(to-from) && (best == nil || need < at.size) {
				best, at = r, span{from, need}
			}
		}
		from := r.addr
		for _, e := range r.extents {
			try(from, e.addr)
			from = e.end()
		}
		try(from, r.end())
	}
	return best, at
}

// reserveRange adds addresses, with room to map around holes.
func (p *Pool) reserveRange(size int) error {
	group := p.groupOf(size)
	bytes := 2 * min(p.ceiling, 1<<38)
	if group == small {
		bytes /= 16
	}
	bytes = roundUp(max(bytes, size), p.page)
	p.mu.Lock()
	_, err := p.beginLocked(0)
	p.mu.Unlock()
	if err != nil {
		return err
	}
	p.sourceCalls.Add(1)
	addr, err := p.mapper.ReserveRange(bytes)
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.landLocked()
	if err == nil {
		p.regions = append(p.regions, &region{span: span{addr, bytes}, group: group})
	}
	return err
}

func (a *Arena) growMapped(bytes int, exhausted bool) (g growth, err error) {
	p := a.pool
	size := roundUp(bytes, alignment)
	p.mu.Lock()
	r, at := a.placeLocked(size)
	if r == nil {
		p.mu.Unlock()
		if err = p.reserveRange(size); err != nil {
			g.short, err = p.refused(size, err)
		}
		return g, err
	}
	g.at = at.addr
	if g.short, err = p.beginLocked(at.size); err != nil || g.short != (shortfall{}) {
		p.mu.Unlock()
		return g, err
	}
	var extents []span
	for done := 0; done < at.size; done += p.extent {
		extents = append(extents, span{at.addr + uintptr(done), min(p.extent, at.size-done)})
	}
	r.extents = slices.Insert(r.extents, r.extentAt(at.addr), extents...)
	p.mu.Unlock()

	mapped, err := p.mapAll(extents, at.size, exhausted)
	g.at += uintptr(mapped)
	if err != nil {
		g.short, err = p.refused(at.size-mapped, err)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.landLocked()
	r.forget(span{at.addr + uintptr(mapped), at.size - mapped})
	p.refundLocked(at.size - mapped)
	p.peak = max(p.peak, p.reserved)
	if mapped == 0 {
		return g, err
	}
	a.lock()
	defer a.mu.Unlock()
	h := &a.heaps[r.group]
	b := h.attach(r, at.addr, mapped, 0)
	if b.end() == r.extents[len(r.extents)-1].end() {
		h.setTop(b.end())
	}
	if b = h.put(b); b.size >= size && err == nil {
		g.block = a.handOutLocked(h.carve(b, b.addr, size), bytes)
	}
	return g, err
}

// mapAll returns how many bytes it mapped before any failure.
func (p *Pool) mapAll(extents []span, bytes int, exhausted bool) (mapped int, err error) {
	// Finding out by mapping would be slow, and leave the pool holding the whole device.
	if exhausted || len(extents) > 4 {
		if free := p.deviceFree(); free >= 0 && free < bytes {
			return 0, ErrOutOfMemory
		}
	}
	for _, e := range extents {
		p.sourceCalls.Add(1)
		if err := p.mapper.Map(e.addr, e.size); err != nil {
			return mapped, err
		}
		mapped += e.size
	}
	return mapped, nil
}

// extentAt returns the index of the first extent that starts at or after addr.
func (r *region) extentAt(addr uintptr) int {
	i, _ := slices.BinarySearchFunc(r.extents, addr, func(e span, addr uintptr) int { return int(e.addr - addr) })
	return i
}

func (r *region) forget(s span) {
	r.extents = slices.Delete(r.extents, r.extentAt(s.addr), r.extentAt(s.end()))
}
