// Managed has Go and a kernel work on one slice, with no copies. It prints the same result on every
// backend, and says on stderr what kind of memory it got.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/ambi/ambi/managed"
	gpu "github.com/ambi/ambi/runtime"
)

//go:embed collatz.hip
var source string

func collatz(_ gpu.Grid, x []uint32, n int32) {
	for i := range n {
		v := uint64(x[i])
		for x[i] = 0; v > 1; x[i]++ {
			if v%2 == 1 {
				v = 3*v + 1
			} else {
				v /= 2
			}
		}
	}
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	const n = 10_000
	rt, err := gpu.Open(gpu.Backends(gpu.HIP, gpu.CUDA, gpu.CPU))
	if err != nil {
		return err
	}
	defer rt.Close()
	dev := rt.Devices()[0]
	s := dev.NullStream()
	mod, err := dev.Compile(ctx, source, gpu.GoKernel("collatz", collatz))
	if err != nil {
		return err
	}
	kernel, err := mod.Kernel("collatz")
	if err != nil {
		return err
	}

	numbers, err := managed.Alloc[uint32](s, n)
	if err != nil {
		return err
	}
	defer numbers.Free()
	fmt.Fprintf(os.Stderr, "%v: the mode is %v\n", dev, numbers.Mode())
	err = numbers.Host(ctx, func(x []uint32) error {
		for i := range x {
			x[i] = uint32(i)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := numbers.Prefetch(s); err != nil {
		return err
	}
	if err := s.Launch(kernel, gpu.Over(n), numbers, int32(n)); err != nil {
		return err
	}
	return numbers.Host(ctx, func(steps []uint32) error { // waits for the kernel
		most := slices.Max(steps)
		fmt.Printf("below %d, %d takes the most steps: %d\n", n, slices.Index(steps, most), most)
		return nil
	})
}
