package algo

import (
	"math/bits"

	"github.com/ambi/ambi/internal/late"
	"github.com/ambi/ambi/kernel"
	gpu "github.com/ambi/ambi/runtime"
)

// The kernels are late ones, which package late describes: each is translated once, and is compiled for its
// types, its plan and the user's functions when it is first launched. A block works on a tile of elements.

const (
	threads  = 256          // in every block
	maxWarps = threads / 32 // and there are half as many where a warp has 64
	maxItems = 32           // elements that a thread has at once
)

// A plan is the constants of a kernel. Each combination is compiled apart, so what varies often is not here.
type plan struct {
	late.Constants
	vector int32 // elements that a thread moves in one access
	rows   int32 // vectors that it has at once
	items  int32 // vector × rows
	tile   int32 // items × threads
	words  int32 // of 32 bits, in what a tile tells later ones
	bins   int32 // the length of some other shared memory: counters, or the values of a sort

	in, acc, out kind // of the source, of what is added up and of the destination, if they are numbers
	key          kind // of keys that go with the source
	step         step
	op           operator
	wide         bool // a whole block reduces each part
	exclusive    bool // a scan leaves out each element's own value
	pairs        bool // a sort has values, which go through shared memory beside the keys
	follow       bool // it has values that go through the keys' shared memory, after them
}

// A step is what a kernel does with an element first.
type step uint8

const (
	stepCopy step = iota
	stepConvert
	stepFunc  // the user's, of one operand
	stepFunc2 // and of two
	stepFunc3
	stepTest // the user's predicate
	stepIndex
	stepOne
	stepProduct
	stepEqual
	stepExtreme  // its rank and its place, of which the result is the element
	stepPlace    // the same, with the place as the result
	stepKey      // its order
	stepMask     // look at another buffer
	stepDistinct // look at the element before
	stepSplit    // the user's predicate, where both parts are kept
	stepScatter
)

// An operator joins two results.
type operator uint8

const (
	opAdd operator = iota
	opMax
	opBest
	opFunc // the user's, which alone may not be commutative
)

// share gives each thread about the given bytes of elements of a size. It moves them in vectors that suit the
// widest that are in memory, or one by one if that is 0.
func (p *plan) share(bytes, size, widest int) {
	items := min(max(bytes/size, 1), maxItems)
	p.vector = 1
	if widest > 0 {
		p.vector = 1 << (bits.Len(uint(min(max(16/widest, 1), items))) - 1)
	}
	p.rows = int32(items) / p.vector
	p.items = p.rows * p.vector
	p.tile = p.items * threads
}

func (p *plan) tiles(n int) int { return ceil(n, int(p.tile)) }

func ceil(n, unit int) int { return (n + unit - 1) / unit }

// gridOf returns at least the given blocks, and exactly those unless there are millions. HIP takes fewer than
// 2³² threads on an axis.
func gridOf(blocks int) gpu.Grid {
	y := ceil(blocks, 1<<23)
	return gpu.Grid{Blocks: gpu.Dim{X: ceil(blocks, y), Y: y}, Threads: gpu.Dim{X: threads}}
}

func blockOf(t kernel.Thread) int { return t.Block().Y*t.Blocks().X + t.Block().X }

// A seat is a thread's place in its block, in the 32 bits with which a card is quickest.
type seat struct{ id, lane, warp, lanes int32 }

func seatOf(t kernel.Thread) seat {
	id, lanes := uint32(t.Local().X)%threads, uint32(t.WarpSize())
	return seat{int32(id), int32(id % lanes), int32(id / lanes), int32(lanes)}
}

// raw returns the bits of a number.
func raw[T any](x T) uint64 { return late.As[uint64](x) }

// A stripe is the elements that a thread has: a vector at first, and the next ones stride apart. Those that
// are left or more past first are beyond the end of the data.
type stripe struct {
	first        int
	stride, left int32
	whole        bool // none is beyond the end, for any thread that shares the same stretch
}

// distance returns to - from, but at least 0 and at most what any tile is within.
func distance(from, to int) int32 { return int32(max(min(to-from, 1<<30), 0)) }

// teamStripe shares the stretch at start among some threads, so that they move neighbouring vectors at once.
func teamStripe(p plan, member, members int32, start, end int) stripe {
	left := distance(start, end)
	return stripe{start + int(member*p.vector), members * p.vector, left - member*p.vector, left >= members*p.items}
}

// blockStripe shares a tile with the block as one team.
func blockStripe(p plan, at seat, start, end int) stripe {
	return teamStripe(p, at.id, threads, start, end)
}

// warpStripe shares it so that each warp has a part that is all in one piece.
func warpStripe(p plan, at seat, start, end int) stripe {
	s := teamStripe(p, at.lane, at.lanes, start+int(at.warp*at.lanes*p.items), end)
	s.whole = end-start >= int(p.tile) // a compiler can see that the block agrees on this, and not that a warp would
	return s
}

func (s stripe) offset(p plan, item int32) int32 { return item/p.vector*s.stride + item%p.vector }
func (s stripe) index(p plan, item int32) int    { return s.first + int(s.offset(p, item)) }
func (s stripe) has(p plan, item int32) bool     { return s.offset(p, item) < s.left }

// visit calls body for each item. In a whole stripe no branch then lies between them, so a card overlaps their work.
func (s stripe) visit(p plan, body func(item int32, present bool)) {
	if s.whole {
		for i := range p.items {
			body(i, true)
		}
		return
	}
	for i := range p.items {
		body(i, s.has(p, i))
	}
}

// fetch loads a stripe. No load waits for another, since nothing is done with them here.
func fetch[T any](p plan, own *[maxItems]T, x []T, s stripe) {
	if s.whole && late.Aligned(x, s.first, p.vector) {
		for row := range p.rows {
			late.Load(own[row*p.vector:], x, s.first+int(row*s.stride), p.vector)
		}
		return
	}
	for i := range p.items {
		if s.has(p, i) {
			own[i] = x[s.index(p, i)]
		}
	}
}

// put is the reverse of fetch.
func put[T any](p plan, own *[maxItems]T, x []T, s stripe) {
	if s.whole && late.Aligned(x, s.first, p.vector) {
		for row := range p.rows {
			late.Store(own[row*p.vector:], x, s.first+int(row*s.stride), p.vector)
		}
		return
	}
	for i := range p.items {
		if s.has(p, i) {
			x[s.index(p, i)] = own[i]
		}
	}
}
