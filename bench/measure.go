//go:build unix

package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ambi/ambi/managed"
	gpu "github.com/ambi/ambi/runtime"
)

//go:embed bench.hip
var source string

// A meter measures ambi as peers/floor.cu measures C. It runs in a process of its own, like each
// peer, and a failure ends that process.
type meter struct {
	ctx context.Context
	w   io.Writer
	dev *gpu.Device
	s   *gpu.Stream
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T { check(err); return v }

func newMeter(w io.Writer) *meter {
	dev := must(gpu.Open()).Devices()[0]
	return &meter{context.Background(), w, dev, must(dev.NewStream())}
}

func (m *meter) print(row string, value float64) { fmt.Fprintln(m.w, row, value) }

func (m *meter) sync() { check(m.s.Sync(m.ctx)) }

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (m *meter) time(runs, n int, f func()) float64 {
	var times []float64
	f()
	for range runs {
		m.sync()
		start := time.Now()
		for range n {
			f()
		}
		times = append(times, float64(time.Since(start))/float64(n))
	}
	m.sync()
	return median(times)
}

func (m *meter) compile() *gpu.Module {
	return must(m.dev.Compile(m.ctx, source,
		gpu.GoKernel("nop", func(gpu.Grid, []float32, []float32, float32, int32) {}),
		gpu.GoKernel("spin", func(_ gpu.Grid, ns int64) { time.Sleep(time.Duration(ns)) })))
}

func (m *meter) allocations() {
	pair := func(s *gpu.Stream, bytes int) func() {
		return func() { check(must(gpu.Alloc[byte](s, bytes)).Free()) }
	}
	m.print("alloc", m.time(9, 300_000, pair(m.s, 1<<20)))
	m.print("alloc-garbage", testing.AllocsPerRun(1000, pair(m.s, 1<<20)))
	m.print("alloc-managed", m.time(9, 300_000, func() { check(must(managed.Alloc[byte](m.s, 1<<20)).Free()) }))

	const each = 1_000_000
	var pairs []func()
	for range 8 {
		pairs = append(pairs, pair(must(m.dev.NewStream()), 1<<20))
	}
	m.print("alloc-8", m.time(9, 1, func() {
		var wg sync.WaitGroup
		for _, f := range pairs {
			wg.Go(func() {
				for range each {
					f()
				}
			})
		}
		wg.Wait()
	})/(8*each))

	// As many holes as live blocks, so that both the heap and its free lists are large.
	for _, live := range []int{1000, 1_000_000} {
		p := must(m.dev.NewPool(gpu.DeviceMemory))
		s, blocks := m.s.WithPool(p), make([]gpu.Buffer[byte], 2*live)
		for i := range blocks {
			blocks[i] = must(gpu.Alloc[byte](s, 256))
		}
		free := func(first int) {
			for i := first; i < len(blocks); i += 2 {
				check(blocks[i].Free())
			}
		}
		free(0)
		runtime.GC()
		m.print(fmt.Sprint("alloc-among/", live), m.time(9, 300_000, pair(s, 256)))
		free(1)
		check(p.Close())
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// warmUp is how many batches of launches come before the measured ones, here and in the peers, so
// that the card and the core have left their idle clocks.
const warmUp = 100

func (m *meter) launches() {
	mod, a := m.compile(), must(gpu.Alloc[float32](m.s, 1))
	nop, spin := must(mod.Kernel("nop")), must(mod.Kernel("spin"))
	grid := func(threads int) gpu.Grid { return gpu.Grid{Blocks: gpu.Dim{X: 1}, Threads: gpu.Dim{X: threads}} }
	launch := func(s *gpu.Stream) { check(s.Launch(nop, grid(32), a, a, float32(1), int32(1))) }
	m.time(warmUp, 500, func() { launch(m.s) })
	m.print("launch", m.time(201, 500, func() { launch(m.s) }))
	m.print("launch-garbage", testing.AllocsPerRun(1000, func() { launch(m.s) }))
	m.print("launch+sync", m.time(9, 500, func() { launch(m.s); m.sync() }))
	m.print("callback+sync", m.time(9, 200, func() { check(m.s.Callback(func(*gpu.Stream, error) {})); m.sync() }))

	g := must(m.s.Capture(func(c *gpu.Stream) error {
		for range 100 {
			launch(c)
		}
		return nil
	}))
	m.print("graph", m.time(9, 50, func() { check(m.s.Replay(g)); m.sync() }))

	for _, us := range []int{200, 1000, 5000} {
		m.print(fmt.Sprint("kernel/", us), m.time(9, 10_000/us, func() { check(m.s.Launch(spin, grid(1), int64(us)*1000)); m.sync() }))
	}
	// Each long wait follows a short one, so that the stream's last wait says nothing of its length.
	var busy, took []float64
	for range 5 {
		check(m.s.Launch(spin, grid(1), int64(200*time.Microsecond)))
		m.sync()
		start := time.Now()
		check(m.s.Launch(spin, grid(1), int64(200*time.Millisecond)))
		before := cpuTime()
		m.sync()
		took, busy = append(took, float64(time.Since(start))), append(busy, float64(cpuTime()-before))
	}
	m.print("waiting", median(busy))
	m.print("kernel/200000", median(took))

	b, c := must(gpu.Alloc[float32](m.s, 1)), must(gpu.Alloc[float32](m.s, 1))
	m.print("native-garbage", testing.AllocsPerRun(1000, func() {
		check(m.s.Native(func(gpu.StreamHandle, []uintptr) error { return nil }, a, b, c))
	}))

	trace := must(m.dev.Runtime().StartTrace(io.Discard))
	m.print("launch-traced", m.time(41, 500, func() { launch(m.s) }))
	check(trace.Stop(m.ctx))
}

// requests times a request that leaves a buffer behind, among the first few and after thousands.
func (m *meter) requests() {
	const total, sample = 4000, 200
	var times []float64
	var kept []gpu.Buffer[byte]
	for range total {
		start := time.Now()
		s := must(m.dev.NewStream())
		kept = append(kept, must(gpu.Alloc[byte](s, 1024)))
		check(s.Close())
		times = append(times, float64(time.Since(start)))
	}
	m.print("request-first", median(times[:sample]))
	m.print("request", median(times[total-sample:]))
	for _, b := range kept {
		check(b.Free())
	}
}

func (m *meter) transfers(most int) {
	host, whole := slices.Repeat([]byte{1}, most), must(gpu.Alloc[byte](m.s, most))
	for n := 4; n <= most; n *= 2 {
		b, runs, each := must(whole.Slice(0, n)), 9, min(200, 16<<20/n+1)
		if n > 256<<20 {
			runs = 3
		}
		m.print(fmt.Sprint("upload/", n), m.time(runs, each, func() { check(gpu.UploadTo(m.ctx, m.s, b, host[:n])); m.sync() }))
		m.print(fmt.Sprint("download/", n), m.time(runs, each, func() { check(gpu.Download(m.ctx, m.s, host[:n], b)) }))
	}
}

func (m *meter) speed() {
	m.launches()
	m.transfers(min(1<<30, m.dev.Properties().Bytes/4))
	m.allocations()
	m.requests()
}

// compileTime is from source to a kernel that is ready to launch.
func (m *meter) compileTime(row string) {
	start := time.Now()
	must(m.compile().Kernel("nop"))
	m.print(row, float64(time.Since(start)))
}
