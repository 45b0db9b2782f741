//go:build linux

// Blas multiplies two matrices with cuBLAS or hipBLAS, on an ambi stream and in pooled memory, and
// checks the product in Go. The hipBLAS branch has never been run.
package main

import (
	"context"
	"fmt"
	"log"

	gpu "github.com/ambi/ambi/runtime"
)

func main() {
	rt, err := gpu.Open()
	if err != nil {
		log.Fatal(err)
	}
	ctx, dev := context.Background(), rt.Devices()[0]
	if err := dev.Do(ctx, func(s *gpu.Stream) error { return run(ctx, s) }); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v: the product agrees with Go\n", dev)
	if err := rt.Close(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, s *gpu.Stream) error {
	const m, n, k = 300, 200, 100
	lib, err := openBLAS(s.Device().Runtime().Backend())
	if err != nil {
		return err
	}
	// A handle belongs to the device that is current when it is made, so that too is inside Native.
	var handle uintptr
	if err := s.Native(func(gpu.StreamHandle, []uintptr) error { return status("Create", lib.create(&handle)) }); err != nil {
		return err
	}
	defer s.Native(func(gpu.StreamHandle, []uintptr) error { return status("Destroy", lib.destroy(handle)) }) //nolint:errcheck // the result is known by then

	as, bs, cs := smallNumbers(m*k), smallNumbers(k*n), make([]float32, m*n)
	var matrices [3]gpu.Buffer[float32]
	for i, values := range [][]float32{cs, as, bs} {
		if matrices[i], err = gpu.Upload(ctx, s, values); err != nil {
			return err
		}
		defer matrices[i].Free()
	}
	if err := lib.multiply(s, handle, matrices[0], matrices[1], matrices[2], m, n, k); err != nil {
		return err
	}
	if err := gpu.Download(ctx, s, cs, matrices[0]); err != nil {
		return err
	}
	for i, got := range cs {
		var want float32
		for j := range k {
			want += as[i/n*k+j] * bs[j*n+i%n]
		}
		if got != want {
			return fmt.Errorf("element %d is %v, and should be %v", i, got, want)
		}
	}
	return nil
}

// smallNumbers are whole, so that their products are exact in any order.
func smallNumbers(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(i*i%17 - 8)
	}
	return values
}
