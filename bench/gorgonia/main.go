// Gorgonia measures gorgonia.org/cu as ../peers/floor.cu measures C. It is a module of its own, so
// that ambi's users inherit neither it nor cgo.
package main

import (
	"fmt"
	"log"
	"runtime"
	"slices"
	"testing"
	"time"
	"unsafe"

	"gorgonia.org/cu"
)

const ptx = `.version 7.0
.target sm_75
.address_size 64
.visible .entry nop(.param .u64 a, .param .u64 b, .param .f32 c, .param .u32 n) { ret; }`

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T { check(err); return v }

func row(name string, runs, n int, f func()) {
	var times []float64
	f()
	for range runs {
		check(cu.Synchronize())
		start := time.Now()
		for range n {
			f()
		}
		times = append(times, float64(time.Since(start))/float64(n))
	}
	check(cu.Synchronize())
	slices.Sort(times)
	fmt.Println(name, times[runs/2])
}

func main() {
	// This is the package's fastest way. Its Ctx, which any goroutine may use, adds a channel to each call.
	runtime.LockOSThread()
	must(cu.Device(0).MakeContext(cu.SchedAuto))
	const size = 256 << 20
	s, a := must(cu.MakeStream(cu.NonBlocking)), must(cu.MemAlloc(size))
	nop := must(must(cu.LoadData(ptx)).Function("nop"))
	launch := func() {
		var c, n uint64 // it reads eight bytes of every argument
		check(nop.Launch(1, 1, 1, 32, 1, 1, 0, s, []unsafe.Pointer{unsafe.Pointer(&a), unsafe.Pointer(&a), unsafe.Pointer(&c), unsafe.Pointer(&n)}))
	}
	row("alloc", 9, 100, func() { check(cu.MemFree(must(cu.MemAlloc(1 << 20)))) }) // it has no pool
	for range 50_000 {                                                             // a warm-up
		launch()
	}
	row("launch", 201, 500, launch)
	fmt.Println("launch-garbage", testing.AllocsPerRun(1000, launch))
	row("launch+sync", 9, 500, func() { launch(); check(s.Synchronize()) })
	host := unsafe.Pointer(&slices.Repeat([]byte{1}, size)[0])
	row(fmt.Sprint("upload/", size), 9, 1, func() { check(cu.MemcpyHtoD(a, host, size)) })
	row(fmt.Sprint("download/", size), 9, 1, func() { check(cu.MemcpyDtoH(host, a, size)) })
}
