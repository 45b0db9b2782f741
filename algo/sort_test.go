package algo

import (
	"cmp"
	"slices"
	"testing"

	"github.com/ambi/ambi/algo/internal/sample"
)

// orderOf returns the indexes, within each row, of a stable sort.
func orderOf[T Number](data []T, rows int, o Option) (order []int32) {
	for _, row := range rowsOf(data, rows) {
		indexes := make([]int32, len(row))
		for i := range indexes {
			indexes[i] = int32(i)
		}
		by := func(a, b int32) int { return cmp.Compare(row[a], row[b]) }
		if values := mapped(row, valueOf); isFloat[T]() {
			by = func(a, b int32) int { return cmp.Compare(values[a], values[b]) }
		}
		slices.SortFunc(indexes, func(a, b int32) int {
			if o == Descending() {
				return cmp.Or(by(b, a), cmp.Compare(a, b))
			}
			return cmp.Or(by(a, b), cmp.Compare(a, b))
		})
		order = append(order, indexes...)
	}
	return order
}

// picked applies such indexes, of which each row has the same number.
func picked[T any](data []T, rows int, order []int32) (all []T) {
	for i, row := range rowsOf(data, rows) {
		all = append(all, mapped(rowsOf(order, rows)[i], func(at int32) T { return row[at] })...)
	}
	return all
}

// sorts calls f around the lengths at which a sort of keys and values of some sizes changes its method, and with rows.
func (r *rig) sorts(keySize, valueSize int, f func(c trial, rows int, o Option)) {
	turn := 0
	next := func() Option { turn++; return []Option{Ascending(), Descending()}[turn%3%2] }
	tile := tileOf(144, keySize+valueSize, 0)
	edges := []int{threads, tile}
	if ofKeys := tileOf(144, keySize, 0); valueSize <= keySize && ofKeys != tile && !r.standIn {
		edges = append(edges, ofKeys)
	}
	shapes := [][2]int{{1, 3*tile - 7}, {40, 7}, {3, 200}, {2, 300}, {2, tile + 5}, {0, 0}}
	switch {
	case r.brief && testing.Short():
		shapes = [][2]int{{1, tile + 1}}
	case r.brief:
		shapes = nil
	case r.card:
		edges, shapes = append(edges, 4*threads, 16*threads), append(shapes, [2]int{9, 9 * tile})
	}
	r.trials(func(c trial) { f(c, 1, next()) }, edges...)
	for i, shape := range shapes {
		r.try(trial{shape[0] * shape[1], patterns[i%2], i % 2}, func(c trial) { f(c, shape[0], next()) })
	}
}

func checkSort[T Number](r *rig) {
	r.sorts(sizeOf[T](), 0, func(c trial, rows int, o Option) {
		xs := anyNumbers[T](r, c)
		x := upload(r, c, xs)
		r.must(Sort(r.s, x, Rows(rows), o))
		x.holds(r, picked(xs, rows, orderOf(xs, rows, o)), "keys")
	})
}

func checkArgSort[T Number](r *rig) {
	r.sorts(sizeOf[T](), 4, func(c trial, rows int, o Option) {
		xs := anyNumbers[T](r, c)
		x, dst := upload(r, c, xs), blank[int32](r, c, c.n)
		r.must(ArgSort(r.s, dst, x, Rows(rows), o))
		dst.holds(r, orderOf(xs, rows, o), "indexes")
		x.holds(r, xs, "keys")
	})
}

func TestStructsAreSortedByAKey(t *testing.T) {
	r := newRig(t)
	c := trial{n: tileOf(144, 4+sizeOf[sample.Sale](), 0) + 1, pattern: "random"}
	if r.brief {
		c.n = 100
	}
	xs := sales(r, c)
	x := upload(r, c, xs)
	r.must(SortFunc(r.s, x, sample.Revenue, Descending()))
	x.holds(r, picked(xs, 1, orderOf(mapped(xs, sample.Revenue), 1, Descending())), "sales")
}

func checkPairs[V any](r *rig, c trial, rows int, value func() V) {
	ks, vs := anyNumbers[float32](r, c), shaped(r, trial{n: c.n}, value, nil)
	keys, values, order := upload(r, c, ks), upload(r, c, vs), orderOf(ks, rows, Ascending())
	r.must(SortPairs(r.s, keys, values, Rows(rows)))
	keys.holds(r, picked(ks, rows, order), "keys")
	values.holds(r, picked(vs, rows, order), "values")
}

func TestLargeValuesFollowTheirKeys(t *testing.T) {
	r := newRig(t)
	c := trial{n: 3 * 90, pattern: "skewed", offset: 1}
	checkPairs(r, c, 3, func() [50]uint32 { return [50]uint32{0: r.random.Uint32(), 49: r.random.Uint32()} })
}

func TestNarrowValuesFollowTheirKeys(t *testing.T) {
	r := newRig(t)
	if r.brief || r.standIn {
		t.Skip("skipped: it is too long for -short and for the stand-in")
	}
	c := trial{n: 2*tileOf(144, 4, 0) + 5, pattern: "random", offset: 1}
	checkPairs(r, c, 1, func() [3]uint8 { return [3]uint8{0: uint8(r.random.Uint32()), 2: uint8(r.random.Uint32())} })
}

func checkTopK[T Number](r *rig) {
	shapes := [][3]int{ // rows, their length and k
		{2, 300, 9}, {3, 20, 4}, {1, 0, 0}, {1, 1, 1}, {1, threads + 1, 1}, {1, fewKeys, 100}, {1, fewKeys + 1, 100}, {2, 2*fewKeys + 5, 7},
	}
	if !r.standIn { // for which each would compile another sort
		shapes = append(shapes, [3]int{1, 300, 300}, [3]int{1, 5*fewKeys + 1, fewKeys/8 + 1})
	}
	if r.card {
		shapes = append(shapes, [3]int{1, 100_000, maxChosen}, [3]int{2, 50_000, maxChosen + 1}, [3]int{1, 300_001, 3000})
	} else if r.brief {
		shapes = shapes[:2]
	}
	for i, shape := range shapes {
		for j := range map[bool]int{false: 1, true: len(patterns)}[r.card] {
			rows, k, o := shape[0], shape[2], []Option{Descending(), Ascending()}[(i+j)%2]
			r.try(trial{rows * shape[1], patterns[(i+j)%len(patterns)], i % 2}, func(c trial) { checkTop(r, c, anyNumbers[T](r, c), rows, k, o) })
		}
	}
}

func checkTop[T Number](r *rig, c trial, xs []T, rows, k int, o Option) {
	want := slices.Concat(mapped(rowsOf(orderOf(xs, rows, o), rows), func(row []int32) []int32 { return row[:k] })...)
	values, indexes := blank[T](r, c, rows*k), blank[int32](r, c, rows*k)
	r.must(TopK(r.s, values, indexes, upload(r, c, xs), Rows(rows), o))
	indexes.holds(r, want, "indexes")
	values.holds(r, picked(xs, rows, want), "values")
}

// A large k leaves each stage so few cuts that there must be three.
func TestTopKNarrowsDownInStages(t *testing.T) {
	r := newRig(t)
	if r.brief || r.standIn {
		t.Skip("skipped: it is too long for -short and for the stand-in")
	}
	c := trial{n: 8*fewKeys + 77, pattern: "random"}
	checkTop(r, c, anyNumbers[float32](r, c), 1, fewKeys/8, Descending())
}
