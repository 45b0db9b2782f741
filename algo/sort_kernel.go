package algo

import (
	"github.com/ambi/ambi/internal/late"
	"github.com/ambi/ambi/kernel"
)

// The sorts are by digits of a byte, from the lowest. Long rows follow Adinets and Merrill's Onesweep: one
// kernel counts the digits of every pass, and then each pass reads and writes the data once. A thread of
// a block stands for one value of the digit.

const digits = threads

// A sortJob is the rows to sort, and their order.
type sortJob struct {
	rows, cols int
	flip       uint64 // for kind.order
	last       uint64 // a key that nothing comes after, with which tiles are filled up
}

func digitOf[K any](p plan, job sortJob, key K, pass int32) uint8 {
	order := p.key.order(raw(key), job.flip)
	if p.key.bytes() <= 4 {
		return uint8(uint32(order) >> (8 * pass & 31))
	}
	return uint8(order >> (8 * pass & 63))
}

// countDigits adds to counts, by row, pass and digit. Each row has the given number of blocks.
//
//ambi:kernel
//ambi:unchecked
//ambi:threads 256
func countDigits[K any](t kernel.Thread, p plan, job sortJob, counts []uint64, keys []K, blocks int) {
	seen := kernel.Shared[uint32](t, int(p.bins))
	at, row, passes := seatOf(t), blockOf(t)/blocks, int32(p.key.bytes())
	if row >= job.rows {
		return
	}
	end := (row + 1) * job.cols
	for start := row*job.cols + blockOf(t)%blocks*int(p.tile); start < end; start += blocks * int(p.tile) {
		var ks [maxItems]K
		own := blockStripe(p, at, start, end)
		fetch(p, &ks, keys, own)
		own.visit(p, func(i int32, present bool) {
			for pass := range passes {
				if present {
					kernel.AtomicAdd(&seen[pass*digits:][digitOf(p, job, ks[i], pass)], 1)
				}
			}
		})
	}
	t.Sync()
	for pass := range passes {
		if n := seen[pass*digits+at.id]; n > 0 {
			kernel.AtomicAdd(&counts[row*int(p.bins)+int(pass*digits+at.id)], uint64(n))
		}
	}
}

// A sorter is a block's tile: a thread's share in its registers, and the whole in shared memory.
type sorter[K, V any] struct {
	keys   [maxItems]K
	values [maxItems]V
	digits [maxItems / 4]uint32 // of the keys, four to a word, which saves registers
	went   [maxItems / 2]uint32 // the keys' places in the tile, two to a word, for values that follow

	sharedKeys   []K
	sharedValues []V
	places       []int32 // by warp and digit: first a count, and then where the next such key goes
	totals       []int32
}

func (s *sorter[K, V]) load(p plan, job sortJob, keys []K, values []V, own stripe) {
	for i := range p.items {
		s.keys[i] = late.As[K](job.last) // being last in the tile too, these stay behind every real key
	}
	if fetch(p, &s.keys, keys, own); p.pairs {
		fetch(p, &s.values, values, own)
	}
}

// reset needs a barrier before count.
func (s *sorter[K, V]) reset(at seat) {
	for warp := range threads / at.lanes {
		s.places[warp*digits+at.id] = 0
	}
}

// keepDigit is called for the items in order.
func (s *sorter[K, V]) keepDigit(item int32, digit uint8) {
	if item%4 == 0 {
		s.digits[item/4] = 0
	}
	s.digits[item/4] = late.Hide(s.digits[item/4] | uint32(digit)<<(item%4*8&31))
}

func (s *sorter[K, V]) digit(item int32) uint8 { return uint8(s.digits[item/4] >> (item % 4 * 8 & 31)) }

// count returns how many of the tile's keys have the thread's digit.
func (s *sorter[K, V]) count(t kernel.Thread, p plan, job sortJob, pass int32) (n int32) {
	at := seatOf(t)
	for i := range p.items {
		digit := digitOf(p, job, s.keys[i], pass)
		kernel.AtomicAdd(&s.places[at.warp*digits+int32(digit)], 1)
		s.keepDigit(i, digit)
	}
	t.Sync()
	for warp := range threads / at.lanes {
		n += s.places[warp*digits+at.id]
	}
	return n
}

// arrange puts the tile in shared memory, in the order of its digits, and returns where the thread's starts.
// n is from count. The tile is there after the next barrier.
func (s *sorter[K, V]) arrange(t kernel.Thread, p plan, n int32) (start int32) {
	at := seatOf(t)
	start = countBefore(t, n, s.totals)
	next := start
	for warp := range threads / at.lanes {
		place := &s.places[warp*digits+at.id]
		*place, next = next, next+*place
	}
	t.Sync()
	for i := range p.items {
		digit := s.digit(i)
		before, last := late.Match(t, digit)
		counter := &s.places[at.warp*digits+int32(digit)]
		place := *counter + before
		if t.SyncWarp(); last {
			*counter = place + 1
		}
		t.SyncWarp()
		if s.sharedKeys[place] = s.keys[i]; p.pairs {
			s.sharedValues[place] = s.values[i]
		} else if p.follow {
			s.went[i/2] = late.Hide(s.went[i/2] | uint32(place)<<(i%2*16&31))
		}
	}
	return start
}

// What a tile publishes for a digit is one word: a count, and above it a tag. That of a later pass is greater,
// so the words need no clearing between passes.
const (
	tagShift = 56
	lookBack = 8 // tiles that a thread reads at once
)

// sweep is one pass over rows of several tiles.
//
//ambi:kernel
//ambi:unchecked
//ambi:threads 256
func sweep[K, V any](t kernel.Thread, p plan, job sortJob, pass int32, dstKeys []K, dstValues []V, keys []K, values []V, counter, counts, status []uint64) {
	s := sorter[K, V]{
		sharedKeys: kernel.Scratch[K](t, int(p.tile)), sharedValues: kernel.Scratch[V](t, int(p.bins)),
		places: kernel.Scratch[int32](t, maxWarps*digits), totals: kernel.Scratch[int32](t, maxWarps),
	}
	shifts, rowTotals := kernel.Scratch[int](t, digits), kernel.Scratch[uint64](t, maxWarps)
	at := seatOf(t)
	s.reset(at)
	tile, tiles := takeTile(t, counter), ceil(job.cols, int(p.tile))
	row := 0
	if job.rows > 1 {
		row = tile / tiles
	}
	if tile >= job.rows*tiles {
		return
	}
	start, end := row*job.cols+(tile-row*tiles)*int(p.tile), (row+1)*job.cols
	own := warpStripe(p, at, start, end)
	s.load(p, job, keys, values, own)

	// A tile publishes first its own count, and then where the next tile's keys with that digit go.
	ownTag, finalTag := uint64(2*pass+1)<<tagShift, uint64(2*pass+2)<<tagShift
	n, first := s.count(t, p, job, pass), tile == row*tiles
	before := uint64(0)
	if first {
		before = uint64(start) + countBefore(t, counts[(row*p.key.bytes()+int(pass))*digits+int(at.id)], rowTotals)
		kernel.AtomicStore(&status[tile*digits+int(at.id)], finalTag|(before+uint64(n)))
	} else {
		kernel.AtomicStore(&status[tile*digits+int(at.id)], ownTag|uint64(n))
	}
	local := s.arrange(t, p, n)
	if !first {
		before = countEarlier(status, tile, at.id, ownTag, finalTag)
		kernel.AtomicStore(&status[tile*digits+int(at.id)], finalTag|(before+uint64(n)))
	}
	shifts[at.id] = int(before) - int(local)
	t.Sync()

	arranged := blockStripe(p, at, start, end)
	if p.follow {
		fetch(p, &s.values, values, own)
	}
	arranged.visit(p, func(i int32, present bool) {
		if place := int(at.id) + int(i)*threads; present {
			key := s.sharedKeys[place]
			digit := digitOf(p, job, key, pass)
			if dstKeys[shifts[digit]+place] = key; p.pairs {
				dstValues[shifts[digit]+place] = s.sharedValues[place]
			} else if p.follow {
				s.keepDigit(i, digit)
			}
		}
	})
	if !p.follow {
		return
	}

	t.Sync()
	for i := range p.items {
		s.sharedKeys[uint16(s.went[i/2]>>(i%2*16&31))] = late.As[K](s.values[i])
	}
	t.Sync()
	arranged.visit(p, func(i int32, present bool) {
		if place := int(at.id) + int(i)*threads; present {
			dstValues[shifts[s.digit(i)]+place] = late.As[V](s.sharedKeys[place])
		}
	})
}

// countEarlier adds up the counts of a digit, back to a tile that has a final one. A row's first tile has no other.
func countEarlier(status []uint64, tile int, digit int32, ownTag, finalTag uint64) (sum uint64) {
	for {
		var words [lookBack]uint64
		for i := range lookBack {
			words[i] = kernel.AtomicLoad(&status[max(tile-1-i, 0)*digits+int(digit)])
		}
		for i := range lookBack {
			if words[i] < ownTag {
				late.Pause()
				break
			}
			sum += words[i] & (1<<tagShift - 1)
			if tile--; words[i] >= finalTag {
				return sum
			}
		}
	}
}

// sortTile sorts a row of one tile in each block, in all its passes.
//
//ambi:kernel
//ambi:unchecked
//ambi:threads 256
func sortTile[K, V any](t kernel.Thread, p plan, job sortJob, keys []K, values []V) {
	s := sorter[K, V]{
		sharedKeys: kernel.Scratch[K](t, int(p.tile)), sharedValues: kernel.Scratch[V](t, int(p.bins)),
		places: kernel.Scratch[int32](t, maxWarps*digits), totals: kernel.Scratch[int32](t, maxWarps),
	}
	at, row := seatOf(t), blockOf(t)
	if row >= job.rows {
		return
	}
	own, inTile := warpStripe(p, at, row*job.cols, (row+1)*job.cols), warpStripe(p, at, 0, int(p.tile))
	s.load(p, job, keys, values, own)
	for pass, passes := int32(0), int32(late.Hide(uint32(p.key.bytes()))); pass < passes; pass++ { // hidden, so not unrolled
		s.reset(at)
		t.Sync()
		s.arrange(t, p, s.count(t, p, job, pass))
		t.Sync()
		for i := range p.items {
			if s.keys[i] = s.sharedKeys[inTile.index(p, i)]; p.pairs {
				s.values[i] = s.sharedValues[inTile.index(p, i)]
			}
		}
	}
	if put(p, &s.keys, keys, own); p.pairs {
		put(p, &s.values, values, own)
	}
}

// sortShort sorts as many rows as fit in a block. A thread has one key, and counts those that come before it.
//
//ambi:kernel
//ambi:unchecked
//ambi:threads 256
func sortShort[K, V any](t kernel.Thread, p plan, job sortJob, keys []K, values []V) {
	orders := kernel.Scratch[uint64](t, threads)
	id, cols := seatOf(t).id, int32(job.cols)
	first, used := id/cols*cols, threads/cols*cols
	start := blockOf(t) * int(used)
	present := id < used && start+int(id) < len(keys)
	var key K
	var value V
	if present {
		if key = keys[start+int(id)]; p.pairs {
			value = values[start+int(id)]
		}
	}
	own := p.key.order(raw(key), job.flip)
	orders[id] = own
	if t.Sync(); !present {
		return
	}
	place := first
	for other := first; other < first+cols; other++ {
		if order := orders[other]; order < own || order == own && other < id {
			place++
		}
	}
	if keys[start+int(place)] = key; p.pairs {
		values[start+int(place)] = value
	}
}
