package pool

import (
	"fmt"
	"sync"

	"github.com/ambi/ambi/internal/driver"
)

const (
	alignment = 256
	// Requests up to smallBytes have memory of their own, so that they pin no large block.
	smallBytes  = 256 << 10
	recentBytes = 1 << 20 // the largest block that is kept whole for the next request
	maxBytes    = 1 << 56
)

// The size groups.
const (
	large = iota
	small
)

// Footprint returns the bytes that allocations of the given sizes take together, each being
// rounded up to 256. It is the figure to pass to Reserve.
func Footprint(bytes ...int) int {
	total := 0
	for _, n := range bytes {
		total = min(total+roundUp(min(n, maxBytes), alignment), 2*maxBytes)
	}
	return total
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// An Arena is the part of a pool that serves one timeline. Goroutines may share it.
type Arena struct {
	pool     *Pool
	timeline Timeline

	growing sync.Mutex // goroutines that miss together must not each grow

	mu        sync.Mutex
	closed    bool
	tended    bool // a Free wakes the pool's janitor
	destroyed bool
	counts    counts
	recent    *Block // a small one that was just freed: a request for the same size saves a merge and a split
	waiting   []*Block
	heaps     [2]heap
	_         [64]byte // keeps the next arena off this one's cache lines
}

type counts struct{ live, asked, blocks, allocs int }

type state uint8

const (
	unused state = iota
	border
	idle
	waiting
	live
)

// A Block is one allocation. The pool reuses the record, so it must not be touched after Free.
type Block struct {
	addr       uintptr
	size       int
	asked      int
	seq        uint64 // the last work on the arena's timeline that may use the memory
	state      state
	heap       *heap
	region     *region
	prev, next *Block  // by address
	up, down   *Block  // in a class
	fences     []Fence // of other timelines, while it waits
	stack      *stack
	_          [8]byte // to two cache lines
}

// Addr returns the block's address.
func (b *Block) Addr() uintptr { return b.addr }

// After returns the unfinished work, on the arena's timeline, of the memory's earlier owners.
// Work on any other timeline must wait for it before using the block.
func (b *Block) After() Fence { return Fence{b.heap.arena.timeline, b.seq} }

func (b *Block) end() uintptr { return b.addr + uintptr(b.size) }

// NewArena returns an arena whose blocks are safe for later work on t. With a nil t they are safe
// for anyone at once, as memory that the CPU touches must be.
func (p *Pool) NewArena(t Timeline) *Arena {
	a := &Arena{pool: p, timeline: t}
	for i := range a.heaps {
		a.heaps[i].arena = a
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	a.closed, a.tended = p.closed, p.closed || p.uncached
	p.pruneLocked()
	p.arenas = append(p.arenas, a)
	return a
}

// lock is for all but a hit, which looks at the recent block first.
func (a *Arena) lock() {
	a.mu.Lock()
	a.mergeRecentLocked()
}

func (a *Arena) mergeRecentLocked() {
	if b := a.recent; b != nil {
		a.recent = nil
		b.heap.put(b)
	}
}

// Close ends allocation from the arena. Its live blocks stay valid, and its memory goes to the
// other arenas as they need it.
func (a *Arena) Close() {
	a.lock()
	defer a.mu.Unlock()
	a.closed = true
}

// Alloc returns a block of at least the given bytes, which must be positive. It waits for
// unfinished work only when memory is exhausted.
func (a *Arena) Alloc(bytes int) (*Block, error) {
	b := a.hit(bytes)
	if b == nil {
		var err error
		if b, err = a.miss(bytes, true); err != nil {
			return nil, err
		}
	}
	if a.pool.watched {
		a.pool.noteAlloc(b)
	}
	return b, nil
}

func (a *Arena) hit(bytes int) *Block {
	if bytes <= 0 || bytes > maxBytes {
		return nil
	}
	size := roundUp(bytes, alignment)
	a.mu.Lock()
	if b := a.recent; b != nil && b.size == size && !a.closed {
		a.recent, b.state = nil, live
		a.handOutLocked(b, bytes)
		a.mu.Unlock()
		return b
	}
	a.mergeRecentLocked()
	h := a.heapFor(size)
	b := h.find(size)
	if b == nil || a.closed || a.tended || size < b.region.least || loose(b, size) {
		a.mu.Unlock()
		return nil
	}
	b = a.handOutLocked(h.carve(b, b.addr, size), bytes)
	a.mu.Unlock()
	return b
}

func (p *Pool) groupOf(size int) int {
	if size <= p.smallBytes {
		return small
	}
	return large
}

func (a *Arena) heapFor(size int) *heap { return &a.heaps[a.pool.groupOf(size)] }

func (a *Arena) handOutLocked(b *Block, asked int) *Block {
	b.asked = asked
	a.counts.live += b.size
	a.counts.asked += asked
	a.counts.blocks++
	a.counts.allocs++
	return b
}

// Free returns the block to its pool, which lets no other timeline have it until the fences have
// passed. It never waits, and never calls the source.
func (b *Block) Free(fences ...Fence) error {
	if p := b.heap.arena.pool; p.watched {
		p.noteFree(b)
	}
	return b.free(fences)
}

func (b *Block) free(fences []Fence) error {
	a := b.heap.arena
	p := a.pool
	a.lock()
	if b.state != live {
		a.mu.Unlock()
		return fmt.Errorf("pool: %w", driver.ErrFreed)
	}
	a.counts.live -= b.size
	a.counts.asked -= b.asked
	a.counts.blocks--
	for _, f := range fences {
		if f.Timeline == a.timeline {
			b.seq = max(b.seq, f.Seq)
		} else if !f.passed() {
			b.fences = append(b.fences, f)
		}
	}
	switch {
	case len(b.fences) > 0:
		b.state = waiting
		a.waiting = append(a.waiting, b)
	case b.size <= recentBytes && !a.tended:
		a.recent, b.state = b, waiting
	default:
		b.heap.put(b)
	}
	tend := a.tended && !a.destroyed
	a.mu.Unlock()
	if tend {
		p.wakeJanitor()
	}
	if p.group.waiters.Load() > 0 {
		p.group.signal()
	}
	return nil
}

// finished reports whether the arena's own timeline is done with b.
func (a *Arena) finished(b *Block) bool { return Fence{a.timeline, b.seq}.passed() }

// cached yields the idle and the waiting blocks. The arena is locked.
func (a *Arena) cached(yield func(*Block) bool) {
	for i := range a.heaps {
		for b := range a.heaps[i].idle {
			if !yield(b) {
				return
			}
		}
	}
	for _, b := range a.waiting {
		if !yield(b) {
			return
		}
	}
}
