//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	gpu "github.com/ambi/ambi/runtime"
)

func (m *meter) cachedAlloc() {
	m.print("alloc", m.time(9, 300_000, func() { check(must(gpu.Alloc[byte](m.s, 1<<20)).Free()) }))
}

// openCL measures what peers/opencl.c does.
func (m *meter) openCL() {
	mod := must(m.dev.Compile(m.ctx, "kernel void nop(global float* a, global float* b, float c, int n) {}"))
	nop, a, count := must(mod.Kernel("nop")), must(gpu.Alloc[float32](m.s, 1)), int32(0)
	launch := func() {
		count++
		check(m.s.Launch(nop, gpu.Grid{Blocks: gpu.Dim{X: 1}, Threads: gpu.Dim{X: 32}}, a, a, float32(1), count))
	}
	m.time(20, 500, launch) // a warm-up
	m.print("launch", m.time(51, 500, launch))
	m.print("launch+sync", m.time(9, 500, func() { launch(); m.sync() }))
	m.cachedAlloc()
}

// compareOpenCL prints ambi on OpenCL's default device beside C on the same, and beside ambi on CUDA.
func compareOpenCL(w io.Writer, rounds int) error {
	check(os.Setenv("AMBI_BACKEND", string(gpu.OpenCL)))
	found := must(gpu.Probe())[0]
	if found.Err != nil {
		return found.Err
	}
	dir := must(os.MkdirTemp("", "ambi-bench"))
	defer os.RemoveAll(dir)
	check(os.CopyFS(dir, files))
	dev, c := found.Devices[0], &contest{dir: dir, results: results{}}
	env := []string{"SELF=" + must(os.Executable()), "PLATFORM=" + dev.Platform, "DEVICE=" + dev.Name}
	c.run("C", `gcc -O2 -I"${CUDA_HOME:-/usr/local/cuda}/include" peers/opencl.c -o opencl "$LOADER"`, "LOADER="+found.Library)
	for range rounds {
		c.run(us, `"$SELF" -only opencl`, env...)
		c.run("C", `[ ! -e opencl ] || ./opencl "$PLATFORM" "$DEVICE"`, env...)
		c.run("CUDA", `AMBI_BACKEND=cuda "$SELF" -only alloc`, env...)
	}

	fmt.Fprintln(w, strings.Join(append([]string{fmt.Sprintf("\n%s, with OpenCL %s", dev.Name, found.Version)}, c.notes...), "\n"))
	printTables(w, c.results.openCL)
	return nil
}

func (r results) openCL(w io.Writer) {
	fmt.Fprintf(w, "On OpenCL\t%s\tPeer\tRatio\tMust reach\tResult\n", us)
	for _, l := range []struct {
		title, row, who, theirs, of string
		bound                       float64
	}{
		{"Launch, 4 arguments", "launch", "C", "launch", "C", 1.2},
		{"The same, beside a queue with profiling, as ambi's are", "launch", "C", "launch-timed", "C", 0},
		{"Launch + sync", "launch+sync", "C", "launch+sync", "C", 0},
		{"Allocate + free 1 MiB", "alloc", "CUDA", "alloc", "ambi on CUDA", 1.05}, // it is the same code, so this allows for noise
	} {
		ours, theirs := r.of(us, l.row), r.of(l.who, l.theirs)
		cells := target{ratio: ours / theirs, bound: l.bound, of: " × " + l.of}.cells()
		if l.bound == 0 {
			cells = figure("%.2f × "+l.of, ours/theirs) + "\t-\t-"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", l.title, duration(ours), duration(theirs), cells)
	}
}
