package pool

import (
	"errors"
)

// A region is a segment, or a reserved range with the extents that are mapped in it.
type region struct {
	span
	group   int
	least   int    // a smaller request would pin the segment, and takes it only as a last resort
	extents []span // by address; includes those being mapped or unmapped
}

type span struct {
	addr uintptr
	size int
}

func (s span) end() uintptr { return s.addr + uintptr(s.size) }

// A growth is the outcome of an attempt to grow.
type growth struct {
	block *Block
	short shortfall
	at    uintptr // where it meant to map: the idle block that ends there is worth keeping
}

func (a *Arena) grow(bytes int, exhausted bool) (growth, error) {
	switch p := a.pool; {
	case p.fixed:
		return growth{short: shortfall{own: 1}}, nil
	case p.mapper != nil:
		return a.growMapped(bytes, exhausted)
	default:
		return a.growSegment(bytes, exhausted)
	}
}

// beginLocked charges for a growth, and counts it as in flight unless there is a shortfall.
func (p *Pool) beginLocked(bytes int) (shortfall, error) {
	if p.closed {
		return shortfall{}, errClosed
	}
	short := p.chargeLocked(bytes)
	if short == (shortfall{}) {
		p.inFlight++
	}
	return short, nil
}

// refused turns the source's lack of memory into a shortfall.
func (p *Pool) refused(bytes int, err error) (shortfall, error) {
	if !errors.Is(err, ErrOutOfMemory) {
		return shortfall{}, err
	}
	if free := p.deviceFree(); free >= 0 && free < bytes {
		bytes -= free
	}
	return shortfall{shared: bytes}, nil
}
