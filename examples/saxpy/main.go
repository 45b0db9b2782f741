package main

import (
	"context"
	"fmt"
	"log"

	gpu "github.com/ambi/ambi/runtime"
)

const source = `
extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}`

// saxpyGo is the same kernel for the CPU device, which needs no card.
func saxpyGo(_ gpu.Grid, a float32, x, y []float32, n int32) {
	for i := range n {
		y[i] += a * x[i]
	}
}

func main() {
	ctx := context.Background()
	xs, ys := []float32{1, 2, 3}, []float32{10, 20, 30}

	rt := must(gpu.Open(gpu.Backends(gpu.HIP, gpu.CUDA, gpu.CPU)))
	defer rt.Close()
	dev := rt.Devices()[0]
	s := must(dev.NewStream())
	defer s.Close()
	mod := must(dev.Compile(ctx, source, gpu.GoKernel("saxpy", saxpyGo)))
	saxpy := must(mod.Kernel("saxpy"))

	x := must(gpu.Upload(ctx, s, xs))
	defer x.Free()
	y := must(gpu.Upload(ctx, s, ys))
	defer y.Free()
	check(s.Launch(saxpy, gpu.Over(len(xs)), float32(2), x, y, int32(len(xs))))
	check(gpu.Download(ctx, s, ys, y))
	fmt.Println(ys) // [12 24 36]
}

func must[T any](v T, err error) T { check(err); return v }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
