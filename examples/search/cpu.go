package main

import (
	"math"
	"slices"

	gpu "github.com/ambi/ambi/runtime"
)

// These are the kernels of search.hip for the CPU device.

func measure(_ gpu.Grid, keys []uint64, vectors, query []float32, rows int32) {
	for row := range int(rows) {
		var sum float32
		for i, x := range vectors[row*dims:][:dims] {
			sum += (x - query[i]) * (x - query[i])
		}
		keys[row] = uint64(math.Float32bits(sum))<<32 | uint64(row)
	}
}

func least(_ gpu.Grid, out, keys []uint64, n, k int32) {
	for i := range out {
		out[i] = math.MaxUint64
	}
	copy(out[:k], slices.Sorted(slices.Values(keys[:n])))
}
