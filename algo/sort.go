package algo

import (
	"github.com/ambi/ambi/internal/late"
	gpu "github.com/ambi/ambi/runtime"
)

// Sort queues a stable sort of keys, in place. It takes [Descending] and [Rows].
//
// Rows of up to 1,536 elements need no scratch memory. Longer ones need a copy of the data, and up to 4 KiB
// for each byte of a key and each row, and 2 KiB for each 1,536 elements.
func Sort[K Number](s *gpu.Stream, keys gpu.Memory[K], options ...Option) error {
	c := begin("Sort", s)
	k := bufferOf(&c, keys)
	radixSort(&c, c.table(k.Len(), ascending, options), k, gpu.Buffer[none]{})
	return c.end()
}

// SortPairs is [Sort], and moves each value with its key. Values of more than 16 bytes are moved once, at the
// end, which always needs scratch memory for a copy of them, and 16 bytes more for each.
func SortPairs[K Number, V any](s *gpu.Stream, keys gpu.Memory[K], values gpu.Memory[V], options ...Option) error {
	c := begin("SortPairs", s)
	k, v := bufferOf(&c, keys), bufferOf(&c, values)
	c.sameLength("keys", k.Len(), "values", v.Len())
	c.apart("keys and values", k, v)
	sortPairs(&c, c.table(k.Len(), ascending, options), k, v)
	return c.end()
}

// SortFunc is [SortPairs] with data as the values, and scratch memory for key(data[i]) as the keys. To sort by
// several fields, sort by each in turn, the most important last, or pack them into one integer.
func SortFunc[T any, K Number](s *gpu.Stream, data gpu.Memory[T], key func(T) K, options ...Option) error {
	c := begin("SortFunc", s)
	c.note(late.Check(key))
	values := bufferOf(&c, data)
	t, keys := c.table(values.Len(), ascending, options), scratch[K](&c, values.Len())
	mapping[K, T, none, none]{plan: plan{step: stepFunc}, x: values, f: key}.queue(&c, keys)
	sortPairs(&c, t, keys, values)
	return c.end()
}

// ArgSort queues into dst the indexes that would sort keys, which it leaves alone. It is [SortPairs] on a
// copy of them, in scratch memory, and takes the same options.
func ArgSort[I Index, K Number](s *gpu.Stream, dst gpu.Memory[I], keys gpu.Memory[K], options ...Option) error {
	c := begin("ArgSort", s)
	indexes, k := bufferOf(&c, dst), bufferOf(&c, keys)
	c.sameLength("dst", indexes.Len(), "keys", k.Len())
	c.apart("dst and keys", indexes, k)
	t := c.table(k.Len(), ascending, options)
	holds[I](&c, "dst", t.cols-1)
	argSort(&c, t, indexes, k)
	return c.end()
}

// argSort returns the sorted copy of the keys.
func argSort[I Index, K Number](c *call, t table, indexes gpu.Buffer[I], keys gpu.Buffer[K]) gpu.Buffer[K] {
	sorted := scratch[K](c, keys.Len())
	copyTo(c, sorted, keys)
	number(c, indexes, t.cols)
	radixSort(c, t, sorted, indexes)
	return sorted
}

// maxValue is the most bytes that are worth moving in every pass.
const maxValue = 16

func sortPairs[K Number, V any](c *call, t table, keys gpu.Buffer[K], values gpu.Buffer[V]) {
	if sizeOf[V]() <= maxValue {
		radixSort(c, t, keys, values)
		return
	}
	origins, before := scratch[int](c, values.Len()), scratch[V](c, values.Len())
	number(c, origins, 0)
	copyTo(c, before, values)
	radixSort(c, t, keys, origins)
	queueMove(c, stepCopy, values, before, origins)
}

// radixSort sorts keys alone if values is empty.
func radixSort[K Number, V any](c *call, t table, keys gpu.Buffer[K], values gpu.Buffer[V]) {
	if !c.proceeds(keys.Len()) {
		return
	}
	p := plan{key: kindOf[K](), pairs: values.Len() > 0}
	job := sortJob{rows: t.rows, cols: t.cols, flip: t.flip(p.key), last: p.key.largest()}
	if t.direction == descending {
		job.last = p.key.smallest()
	}
	if t.cols <= threads {
		c.err = launchSortShort(c.s, gridOf(ceil(t.rows, threads/t.cols)), p, job, keys, values)
		return
	}

	// A tile has up to 36 KiB, which with its counters is what every card gives a block.
	size := sizeOf[K]()
	if p.pairs {
		size += sizeOf[V]()
	}
	p.share(144, size, 0)
	for _, items := range [...]int{16, 4} { // so that a short row is not mostly filling
		if items < int(p.items) && t.cols <= items*threads {
			p.share(items, 1, 0)
		}
	}
	if p.bins = 1; p.pairs {
		p.bins = p.tile
	}
	if t.cols <= int(p.tile) {
		c.err = launchSortTile(c.s, gridOf(t.rows), p, job, keys, values)
		return
	}
	// A tile's keys with one digit are written side by side, and short runs waste the memory's time. So where
	// values fit in the keys' place, a tile is as long as one of keys alone. That takes twice the registers.
	if p.Resident = 4; p.pairs && sizeOf[V]() <= sizeOf[K]() {
		p.pairs, p.follow, p.bins, p.Resident = false, true, 1, 2
		p.share(144, sizeOf[K](), 0)
	}
	onesweep(c, p, job, keys, values)
}

func onesweep[K, V any](c *call, p plan, job sortJob, keys gpu.Buffer[K], values gpu.Buffer[V]) {
	passes, tiles := p.key.bytes(), job.rows*p.tiles(job.cols)
	otherKeys, otherValues := scratch[K](c, keys.Len()), scratch[V](c, values.Len())
	countsEnd := ticketPad + job.rows*passes*digits
	state := zeroed(c, countsEnd+tiles*digits)
	part := func(from, to int) gpu.Buffer[uint64] {
		b, err := state.Slice(from, to)
		c.note(err)
		return b
	}
	counts, status := part(ticketPad, countsEnd), part(countsEnd, state.Len())

	counting := plan{key: p.key, bins: int32(passes * digits)}
	counting.share(64, passes, passes)
	if blocks := max(min(counting.tiles(job.cols), maxParts/2/job.rows), job.cols>>31+1); c.ok() {
		c.err = launchCountDigits(c.s, gridOf(job.rows*blocks), counting, job, counts, keys, blocks)
	}
	for pass := range passes {
		if counter := part(pass, pass+1); c.ok() {
			c.err = launchSweep(c.s, gridOf(tiles), p, job, int32(pass), otherKeys, otherValues, keys, values, counter, counts, status)
		}
		keys, values, otherKeys, otherValues = otherKeys, otherValues, keys, values
	}
	if passes%2 == 1 {
		copyTo(c, otherKeys, keys)
		copyTo(c, otherValues, values)
	}
}
