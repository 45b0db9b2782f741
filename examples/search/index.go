package main

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"math"

	"github.com/ambi/ambi/pool"
	gpu "github.com/ambi/ambi/runtime"
)

//go:embed search.hip
var source string

const (
	dims     = 384
	maxK     = 100
	maxWarps = 1024 // that each keep their own nearest, before one merges them
)

// An index is vectors on a device. Goroutines may share it.
type index struct {
	dev            *gpu.Device
	rows           int
	vectors        gpu.Buffer[float32]
	measure, least *gpu.Kernel
}

// newIndex reads rows × dims little-endian floats.
func newIndex(ctx context.Context, dev *gpu.Device, rows int, r io.Reader) (*index, error) {
	x := &index{dev: dev, rows: rows}
	mod, err := dev.Compile(ctx, source, gpu.GoKernel("measure", measure), gpu.GoKernel("least", least))
	if err != nil {
		return nil, err
	}
	if x.measure, err = mod.Kernel("measure"); err != nil {
		return nil, err
	}
	if x.least, err = mod.Kernel("least"); err != nil {
		return nil, err
	}
	err = dev.Do(ctx, func(s *gpu.Stream) (err error) {
		if x.vectors, err = gpu.Alloc[float32](s, rows*dims); err != nil {
			return err
		}
		return gpu.CopyFrom(ctx, s, x.vectors, r)
	})
	if err != nil {
		return nil, errors.Join(err, x.vectors.Free())
	}
	return x, nil
}

// A neighbour is a row, and its squared distance from the query.
type neighbour struct {
	Row      uint32  `json:"row"`
	Distance float32 `json:"distance"`
}

func (x *index) warps() int { return min(x.rows/1024+1, maxWarps) }

// workingSet is the bytes that one search needs.
func (x *index) workingSet(k int) int { return pool.Footprint(4*dims, 8*x.rows, 8*x.warps()*k, 8*k) }

// search waits its turn for memory, so that any number of them can be asked for at once.
func (x *index) search(ctx context.Context, query []float32, k int) (found []neighbour, err error) {
	memory, err := x.dev.Pool().Reserve(ctx, x.workingSet(k))
	if err != nil {
		return nil, err
	}
	defer memory.Close()
	keys := make([]uint64, k)
	err = x.dev.Do(gpu.WithPool(ctx, memory), func(s *gpu.Stream) error { return x.nearest(ctx, s, keys, query) })
	if err != nil {
		return nil, err
	}
	for _, key := range keys[:min(k, x.rows)] {
		found = append(found, neighbour{uint32(key), math.Float32frombits(uint32(key >> 32))})
	}
	return found, nil
}

func (x *index) nearest(ctx context.Context, s *gpu.Stream, result []uint64, query []float32) error {
	k, warp := len(result), x.dev.Properties().WarpSize
	q, err := gpu.Upload(ctx, s, query)
	if err != nil {
		return err
	}
	defer q.Free()
	keys, err := gpu.Alloc[uint64](s, x.rows)
	if err != nil {
		return err
	}
	defer func() { keys.Free() }()
	if err := s.Launch(x.measure, gpu.Over(min(x.rows, 1<<16)*warp), keys, x.vectors, q, int32(x.rows)); err != nil {
		return err
	}
	for _, warps := range []int{x.warps(), 1} {
		fewer, err := gpu.Alloc[uint64](s, warps*k)
		if err != nil {
			return err
		}
		err = s.Launch(x.least, gpu.Grid{Blocks: gpu.Dim{X: warps}, Threads: gpu.Dim{X: warp}}, fewer, keys, int32(keys.Len()), int32(k))
		err = errors.Join(err, keys.Free())
		if keys = fewer; err != nil {
			return err
		}
	}
	return gpu.Download(ctx, s, result, keys)
}
