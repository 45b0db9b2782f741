package runtime_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ambi/ambi/pool"
	gpu "github.com/ambi/ambi/runtime"
)

// The examples run on a card if there is one. Their must and check panic on an error.

const scaleSource = `
extern "C" __global__ void scale(float* x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= a;
}`

func scaleGo(_ gpu.Grid, x []float32, a float32, n int32) {
	for i := range n {
		x[i] *= a
	}
}

// start returns a stream and a kernel. Closing the runtime closes both.
func start(options ...gpu.Option) (context.Context, *gpu.Runtime, *gpu.Stream, *gpu.Kernel) {
	ctx := context.Background()
	rt := must(gpu.Open(append(options, gpu.Backends(gpu.HIP, gpu.CUDA, gpu.CPU))...))
	dev := rt.Devices()[0]
	mod := must(dev.Compile(ctx, scaleSource, gpu.GoKernel("scale", scaleGo)))
	return ctx, rt, must(dev.NewStream()), must(mod.Kernel("scale"))
}

func show[T any](ctx context.Context, s *gpu.Stream, m gpu.Memory[T]) {
	values := make([]T, m.Len())
	check(gpu.Download(ctx, s, values, m))
	fmt.Println(values)
}

func Example() {
	ctx := context.Background()
	rt := must(gpu.Open(gpu.Backends(gpu.HIP, gpu.CUDA, gpu.CPU)))
	defer rt.Close()
	dev := rt.Devices()[0]
	s := must(dev.NewStream())
	defer s.Close()
	mod := must(dev.Compile(ctx, scaleSource, gpu.GoKernel("scale", scaleGo)))
	scale := must(mod.Kernel("scale"))

	values := []float32{1, 2, 3}
	x := must(gpu.Upload(ctx, s, values))
	defer x.Free()
	check(s.Launch(scale, gpu.Over(x.Len()), x, float32(2), int32(x.Len())))
	check(gpu.Download(ctx, s, values, x))
	fmt.Println(values)
	// Output: [2 4 6]
}

func ExampleStream_Launch() {
	ctx, rt, s, scale := start()
	defer rt.Close()
	x := must(gpu.Upload(ctx, s, []float32{1}))
	defer x.Free()
	fmt.Println(s.Launch(scale, gpu.Over(1), x, 2.0, int32(1)))
	// Output: ambi: launch scale: argument 2: invalid argument: it is a float64 of 8 bytes, and the kernel takes 4 bytes
}

func ExampleBuffer_Slice() {
	ctx, rt, s, _ := start()
	defer rt.Close()
	b := must(gpu.Alloc[int16](s, 5))
	check(gpu.Fill(s, b, 1))
	middle := must(b.Slice(1, 4))
	check(gpu.Fill(s, middle, 7))
	show(ctx, s, b)

	check(b.Free())
	fmt.Println(errors.Is(gpu.Fill(s, middle, 0), gpu.ErrFreed))
	// Output:
	// [1 7 7 7 1]
	// true
}

func ExamplePinned() {
	ctx, rt, s, _ := start()
	defer rt.Close()
	b := must(gpu.Upload(ctx, s, []int32{1, 2, 3}))
	defer b.Free()
	p := must(gpu.AllocPinned[int32](s, 3))
	defer p.Free()
	check(gpu.Copy(s, p, b)) // returns at once
	check(p.Host(ctx, func(values []int32) error { fmt.Println(values); return nil }))
	// Output: [1 2 3]
}

func ExampleCopy2D() {
	ctx, rt, s, _ := start()
	defer rt.Close()
	matrix := must(gpu.Upload(ctx, s, []int32{1, 2, 3, 4, 5, 6, 7, 8, 9}))
	defer matrix.Free()
	corner := must(gpu.Alloc[int32](s, 4))
	defer corner.Free()
	check(gpu.Copy2D(s, corner, must(matrix.Slice(4, 9)), gpu.Rect{Rows: 2, Cols: 2, SrcStride: 3}))
	show(ctx, s, corner)
	// Output: [5 6 8 9]
}

func ExampleCopyFrom() {
	ctx, rt, s, _ := start()
	defer rt.Close()
	b := must(gpu.Alloc[byte](s, 5))
	defer b.Free()
	check(gpu.CopyFrom(ctx, s, b, strings.NewReader("hello, world")))
	var back bytes.Buffer
	check(gpu.CopyTo(ctx, s, &back, b))
	fmt.Println(back.String())
	// Output: hello
}

func ExampleStream_Wait() {
	ctx, rt, s, scale := start()
	defer rt.Close()
	other := must(s.Device().NewStream())
	defer other.Close()
	x := must(gpu.Upload(ctx, s, []float32{1, 2}))
	defer x.Free()

	uploaded := must(s.Record())
	defer uploaded.Close()
	check(other.Wait(uploaded))
	check(other.Launch(scale, gpu.Over(2), x, float32(3), int32(2)))
	show(ctx, other, x)
	// Output: [3 6]
}

func ExampleStream_AfterFunc() {
	ctx, rt, s, _ := start()
	defer rt.Close()
	b, done := must(gpu.Upload(ctx, s, []int32{42})), make(chan error)
	check(s.AfterFunc(func(s *gpu.Stream, err error) {
		show(ctx, s, b)
		done <- errors.Join(err, b.Free())
	}))
	check(<-done)
	// Output: [42]
}

func ExampleStream_Callback() {
	_, rt, s, _ := start()
	defer rt.Close()
	check(s.Callback(func(_ *gpu.Stream, err error) { fmt.Println("reached:", err) }))
	fmt.Println("done:", <-s.Done())
	// Output:
	// reached: <nil>
	// done: <nil>
}

func ExampleStream_Capture() {
	ctx, rt, s, scale := start()
	defer rt.Close()
	x := must(gpu.Upload(ctx, s, []float32{1}))
	defer x.Free()
	step := func(s *gpu.Stream) error { return s.Launch(scale, gpu.Over(1), x, float32(2), int32(1)) }
	if s.Device().Properties().Capabilities.Graphs {
		g := must(s.Capture(step))
		defer g.Close()
		step = func(s *gpu.Stream) error { return s.Replay(g) }
	}
	for range 10 {
		check(step(s))
	}
	show(ctx, s, x)
	// Output: [1024]
}

func ExampleStream_Export() {
	ctx, rt, s, _ := start()
	defer rt.Close()
	b := must(gpu.Upload(ctx, s, []int32{1, 2}))
	defer b.Free()
	descriptor, release, err := s.Export(b)
	check(err)
	defer release()

	// Other code would take the descriptor, as Adopt does here.
	other := must(s.Device().NewStream())
	defer other.Close()
	borrowed := must(gpu.Adopt[int32](other, descriptor, gpu.Borrowed))
	defer borrowed.Free()
	show(ctx, other, borrowed)
	// Output: [1 2]
}

func ExampleStream_Native() {
	_, rt, s, _ := start()
	defer rt.Close()
	b := must(gpu.Alloc[float32](s, 100))
	defer b.Free()
	check(s.Native(func(_ gpu.StreamHandle, addrs []uintptr) error {
		// A vendor's library would be given the stream and the address here.
		where, err := s.Device().Locate(addrs[0])
		fmt.Println(where.Kind, where.Pool == s.Pool())
		return err
	}, b))
	// Output: device true
}

func ExamplePool_Reserve() {
	ctx, rt, s, _ := start(gpu.PoolOptions(pool.Limit(64 << 20)))
	defer rt.Close()
	dev := s.Device()
	mine := must(dev.Pool().Reserve(ctx, pool.Footprint(4000, 4000))) // waits its turn
	defer mine.Close()
	check(dev.Do(gpu.WithPool(ctx, mine), func(s *gpu.Stream) error {
		in, out := must(gpu.Alloc[float32](s, 1000)), must(gpu.Alloc[float32](s, 1000))
		defer in.Free()
		defer out.Free()
		fmt.Println(mine.Stats().Live, "of", mine.Stats().Limit)
		return nil
	}))
	// Output: 8192 of 8192
}

func ExampleDevice_Current() {
	ctx, rt, s, _ := start()
	defer rt.Close()
	dev := s.Device()
	inner := gpu.WithStream(ctx, s)
	fmt.Println(dev.Current(inner) == s, dev.Current(ctx) == dev.NullStream())
	// Output: true true
}
