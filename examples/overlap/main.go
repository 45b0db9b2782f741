// Overlap sends batches through upload, compute and download, first on one stream and then on
// three, and prints what the overlap gained.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	gpu "github.com/ambi/ambi/runtime"
)

//go:embed work.hip
var source string

func churn(_ gpu.Grid, x []uint32, n, steps int32) {
	for i := range n {
		for range steps {
			x[i] = (x[i]^x[i]>>15)*1664525 + 1013904223
		}
	}
}

const batches = 16

func main() {
	size := flag.Int("size", 0, "values in a batch (default 4194304 on a card, and 16384 on the CPU device)")
	steps := flag.Int("steps", 500, "work for each value")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, *size, *steps); err != nil {
		log.Fatal(err)
	}
}

type pipeline struct {
	kernel      *gpu.Kernel
	data        gpu.Pinned[uint32] // only copies of pinned memory are asynchronous
	size, steps int
}

func run(ctx context.Context, w io.Writer, size, steps int) error {
	if size < 0 || size > 1<<26 || steps < 0 || steps > 1<<20 {
		return errors.New("the size must be from 1 to 67108864, and the steps from 0 to 1048576")
	}
	rt, err := gpu.Open(gpu.Backends(gpu.HIP, gpu.CUDA, gpu.CPU))
	if err != nil {
		return err
	}
	defer rt.Close() // which also releases the streams and the module
	dev := rt.Devices()[0]
	p := pipeline{size: size, steps: steps}
	if size == 0 && dev.Properties().Capabilities.GoKernels {
		p.size = 1 << 14
	} else if size == 0 {
		p.size = 1 << 22
	}
	mod, err := dev.Compile(ctx, source, gpu.GoKernel("churn", churn))
	if err != nil {
		return err
	}
	if p.kernel, err = mod.Kernel("churn"); err != nil {
		return err
	}
	var streams [3]*gpu.Stream
	for i := range streams {
		if streams[i], err = dev.NewStream(); err != nil {
			return err
		}
	}
	if p.data, err = gpu.AllocPinned[uint32](streams[0], batches*p.size); err != nil {
		return err
	}
	defer p.data.Free()

	var took [3]time.Duration
	for i, on := range [][3]*gpu.Stream{streams, {streams[0], streams[0], streams[0]}, streams} { // the first warms the pool
		if took[i], err = p.time(ctx, on[0], on[1], on[2]); err != nil {
			return err
		}
	}
	fmt.Fprintf(w, "%v\none stream     %v\nthree streams  %v\noverlap gained %.2f×\n", dev, took[1], took[2], float64(took[1])/float64(took[2]))
	return nil
}

func (p pipeline) time(ctx context.Context, up, compute, down *gpu.Stream) (time.Duration, error) {
	values := p.data.Data()
	for i := range values {
		values[i] = uint32(i)
	}
	start := time.Now()
	for i := range batches {
		if err := p.queue(i, up, compute, down); err != nil {
			return 0, err
		}
	}
	if err := down.Sync(ctx); err != nil {
		return 0, err
	}
	took := time.Since(start)
	for i := 0; i < len(values); i += 1009 {
		want := []uint32{uint32(i)}
		if churn(gpu.Grid{}, want, 1, int32(p.steps)); values[i] != want[0] {
			return 0, fmt.Errorf("value %d is %d, and should be %d", i, values[i], want[0])
		}
	}
	return took, nil
}

func (p pipeline) queue(batch int, up, compute, down *gpu.Stream) error {
	host, err := p.data.Slice(batch*p.size, (batch+1)*p.size)
	if err != nil {
		return err
	}
	x, err := gpu.Alloc[uint32](up, p.size)
	if err != nil {
		return err
	}
	defer x.Free() // the pool waits for all three streams before it reuses this
	return errors.Join(
		gpu.Copy(up, x, host),
		compute.Join(up),
		compute.Launch(p.kernel, gpu.Over(p.size), x, int32(p.size), int32(p.steps)),
		down.Join(compute),
		gpu.Copy(down, host, x),
	)
}
