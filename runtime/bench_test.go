package runtime_test

import (
	"sync"
	"testing"

	"github.com/ambi/ambi/internal/testenv"
	gpu "github.com/ambi/ambi/runtime"
)

// open leaves out gputest's profile, which would be most of the cost.
func open(tb testing.TB, options ...gpu.Option) (*gpu.Device, *gpu.Stream) {
	rt := must(gpu.Open(append([]gpu.Option{testenv.Anywhere}, options...)...))
	tb.Cleanup(func() { check(rt.Close()) })
	dev := rt.Devices()[0]
	return dev, must(dev.NewStream())
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T { check(err); return v }

var oneWarp = gpu.Grid{Blocks: gpu.Dim{X: 1}, Threads: gpu.Dim{X: 32}}

// launcher returns a launch with four arguments, none of them a constant that Go could box for free.
func launcher(tb testing.TB, s *gpu.Stream) func() {
	mod := must(s.Device().Compile(tb.Context(), `extern "C" __global__ void nop(float* a, float* b, float c, int n) {}`,
		gpu.GoKernel("nop", func(gpu.Grid, []float32, []float32, float32, int32) {})))
	nop, a, n := must(mod.Kernel("nop")), must(gpu.Alloc[float32](s, 1)), int32(1000)
	tb.Cleanup(func() { check(a.Free()) })
	return func() { n++; check(s.Launch(nop, oneWarp, a, a, float32(n), n)) }
}

func BenchmarkAllocFree(b *testing.B) {
	_, s := open(b)
	b.ReportAllocs()
	check(must(gpu.Alloc[byte](s, 1<<20)).Free())
	for b.Loop() {
		check(must(gpu.Alloc[byte](s, 1<<20)).Free())
	}
}

func BenchmarkAllocFreeEightStreams(b *testing.B) {
	dev, _ := open(b)
	var wg sync.WaitGroup
	start := make(chan struct{})
	for range 8 {
		s := must(dev.NewStream())
		defer must(gpu.Alloc[byte](s, 1<<20)).Free() // so that each has memory of its own
		wg.Go(func() {
			<-start
			for range b.N / 8 {
				check(must(gpu.Alloc[byte](s, 1<<20)).Free())
			}
		})
	}
	b.ResetTimer()
	close(start)
	wg.Wait()
}

func BenchmarkLaunch(b *testing.B) {
	_, s := open(b)
	launch := launcher(b, s)
	b.ReportAllocs()
	launch()
	for b.Loop() {
		launch()
	}
}

func BenchmarkLaunchSync(b *testing.B) {
	_, s := open(b)
	launch := launcher(b, s)
	b.ReportAllocs()
	for b.Loop() {
		launch()
		check(s.Sync(b.Context()))
	}
}

func BenchmarkCallbackSync(b *testing.B) {
	_, s := open(b)
	for b.Loop() {
		check(s.Callback(func(*gpu.Stream, error) {}))
		check(s.Sync(b.Context()))
	}
}
