// Reduce sums a million numbers with shuffles and shared memory, at a warp size of 32 or 64.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"

	gpu "github.com/ambi/ambi/runtime"
)

//go:embed reduce.hip
var source string

func sumGo(_ gpu.Grid, total []int64, values []int32, n int64) {
	for _, v := range values[:n] {
		total[0] += int64(v)
	}
}

func main() {
	rt, err := gpu.Open(gpu.Backends(gpu.HIP, gpu.CUDA, gpu.CPU))
	if err != nil {
		log.Fatal(err)
	}
	values := make([]int32, 1_000_003)
	for i := range values {
		values[i] = int32(i + 1)
	}
	dev := rt.Devices()[0]
	total, err := sum(context.Background(), dev.NullStream(), values)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v, with warps of %d: 1 + … + %d = %d\n", dev, dev.Properties().WarpSize, len(values), total)
	if err := rt.Close(); err != nil {
		log.Fatal(err)
	}
}

func sum(ctx context.Context, s *gpu.Stream, values []int32) (int64, error) {
	mod, err := s.Device().Compile(ctx, source, gpu.GoKernel("sum", sumGo))
	if err != nil {
		return 0, err
	}
	defer mod.Close()
	kernel, err := mod.Kernel("sum")
	if err != nil {
		return 0, err
	}
	grid, err := kernel.Grid((len(values)+15)/16, 0) // each thread adds up 16 first
	if err != nil {
		return 0, err
	}
	in, err := gpu.Upload(ctx, s, values)
	if err != nil {
		return 0, err
	}
	defer in.Free()
	result := []int64{0}
	total, err := gpu.Upload(ctx, s, result)
	if err != nil {
		return 0, err
	}
	defer total.Free()
	if err := s.Launch(kernel, grid, total, in, int64(len(values))); err != nil {
		return 0, err
	}
	err = gpu.Download(ctx, s, result, total)
	return result[0], err
}
