package main

import (
	"encoding/binary"
	"io"
	"math"
)

// madeUp returns value i of the vectors that the service holds. Each is a
// multiple of 1/32 from -1 to 1, so distances between them are exact in any order of addition.
func madeUp(i int) float32 {
	x := uint64(i+1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>31) * 0xbf58476d1ce4e5b9
	return float32(int(x>>58)-32) / 32
}

// madeUpVectors reads as a file of them would, without end.
type madeUpVectors struct{ next int }

func (v *madeUpVectors) Read(p []byte) (n int, err error) {
	if len(p) < 4 {
		return 0, io.ErrShortBuffer
	}
	for ; n+4 <= len(p); n, v.next = n+4, v.next+1 {
		binary.LittleEndian.PutUint32(p[n:], math.Float32bits(madeUp(v.next)))
	}
	return n, nil
}
