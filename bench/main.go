//go:build unix

// Bench measures ambi beside C, CUB, CuPy, PyTorch and gorgonia.org/cu in one run, and prints the ratios.
// bench/run builds and runs it. The peers need an NVIDIA card, nvcc, g++, and python3 with CuPy and
// PyTorch; one that cannot run is named, and its figures are left out.
package main

import (
	"bytes"
	"context"
	"embed"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/ambi/ambi/bench/allreduce"
	"github.com/ambi/ambi/bench/gokernels"
	"github.com/ambi/ambi/bench/internal/trace"
	"github.com/ambi/ambi/bench/libraries"
	"github.com/ambi/ambi/pool"
	gpu "github.com/ambi/ambi/runtime"
)

//go:embed peers traces/*.csv.gz
var files embed.FS

func main() {
	gorgonia := flag.String("gorgonia", "", "the `program` that bench/gorgonia builds")
	rounds := flag.Int("rounds", 5, "how often ambi, C and gorgonia take turns")
	held := flag.Bool("held", true, "replay the traces too")
	onlyLibraries := flag.Bool("libraries", false, "measure only the algorithms and the vendors' libraries")
	onlyOpenCL := flag.Bool("opencl", false, "measure only the OpenCL backend")
	only := flag.String("only", "", "print only ambi's raw figures: speed, go-kernels, asked, rank, opencl, alloc, held, compile or compile-cached")
	flag.Parse()
	log.SetFlags(0)
	switch *only {
	case "":
		if *onlyOpenCL {
			check(compareOpenCL(os.Stdout, *rounds))
			return
		}
		if err := compare(os.Stdout, *gorgonia, *rounds, *held, *onlyLibraries); err != nil {
			log.Fatal(err)
		}
	case "speed":
		newMeter(os.Stdout).speed()
	case "go-kernels":
		m := newMeter(os.Stdout)
		check(gokernels.Measure(m.ctx, m.w, m.s))
	case "asked":
		m := newMeter(os.Stdout)
		check(libraries.Serve(m.ctx, m.w, os.Stdin, m.s))
	case "rank":
		check(allreduce.Rank(context.Background(), os.Stdout, os.Stdin))
	case "opencl":
		newMeter(os.Stdout).openCL()
	case "alloc":
		newMeter(os.Stdout).cachedAlloc()
	case "held":
		newMeter(os.Stdout).held()
	case "compile", "compile-cached":
		newMeter(os.Stdout).compileTime(*only)
	default:
		log.Fatalf("-only is %q, and must be speed, go-kernels, asked, rank, opencl, alloc, held, compile or compile-cached", *only)
	}
}

func (m *meter) held() {
	for _, entry := range must(files.ReadDir("traces")) {
		t := must(trace.Parse(entry.Name(), must(files.ReadFile("traces/"+entry.Name()))))
		mapped, segments := must(t.Run(m.dev)), must(t.Run(m.dev, pool.Segments()))
		m.print("held/"+t.Name, mapped.Ratio)
		m.print("held-driver/"+t.Name, mapped.DriverRatio)
		m.print("held-calls/"+t.Name, float64(mapped.SecondPassCalls))
		m.print("held-segments/"+t.Name, segments.Ratio)
		m.print("held-segments-calls/"+t.Name, float64(segments.SecondPassCalls))
		if tight, err := t.Run(m.dev, pool.Limit(t.PeakLive+t.PeakLive/50)); err == nil {
			m.print("held-limited/"+t.Name, tight.Ratio)
		}
	}
}

// A contest runs each program in turn, and gathers the lines of "row value" that it prints.
type contest struct {
	dir     string
	results results
	notes   []string
}

func (c *contest) run(who, script string, env ...string) {
	cmd := exec.CommandContext(context.Background(), "sh", "-c", script)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = c.dir, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		c.notes = append(c.notes, fmt.Sprintf("%s did not run: %v", who, err))
		log.Printf("%s: %s", who, &stderr)
	}
	best := map[string]float64{}
	for line := range strings.Lines(string(out)) {
		row, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if value, err := strconv.ParseFloat(text, 64); row == "version" {
			c.notes = append(c.notes, who+" "+text)
		} else if old, twice := best[row]; err == nil && (!twice || value < old) {
			best[row] = value
		}
	}
	for row, value := range best {
		c.results[key{who, row}] = append(c.results[key{who, row}], value)
	}
}

const buildTorchPool = `torch=$(python3 -c 'import importlib.util as u; print(u.find_spec("torch").submodule_search_locations[0])') &&
g++ -O2 -std=c++17 -pthread peers/torch_pool.cpp -I"$torch/include" -I"${CUDA_HOME:-/usr/local/cuda}/include" \
  -L"$torch/lib" -Wl,-rpath,"$torch/lib" -Wl,--no-as-needed -lc10 -lc10_cuda -ltorch_cuda -ltorch_cpu -o torch_pool`

func compare(w io.Writer, gorgonia string, rounds int, held, onlyLibraries bool) error {
	found, err := gpu.Open()
	if err != nil {
		return err
	}
	defer found.Close()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "ambi-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	probed := must(gpu.Probe(gpu.Backends(found.Backend())))[0]
	c := &contest{dir: dir, results: results{}, notes: []string{
		fmt.Sprintf("%v, library %s, %d cores, %s", found.Devices()[0], probed.Version, runtime.NumCPU(), runtime.Version()),
	}}
	if onlyLibraries {
		fmt.Fprintln(w, c.notes[0])
		return c.compareLibraries(w, self)
	}
	ambi := func(only string, env ...string) { c.run(us, `"$SELF" -only `+only, append(env, "SELF="+self)...) }

	c.run("C", "nvcc -O2 -arch=native -cudart shared peers/floor.cu -o floor")
	for round := range rounds {
		ambi("speed")
		c.run("C", "[ ! -e floor ] || ./floor")
		if gorgonia != "" {
			c.run("gorgonia", `"$PROGRAM"`, "PROGRAM="+must(filepath.Abs(gorgonia)))
		}
		// CUDA keeps a cache of its own, which would flatter the first compile.
		cache := []string{"AMBI_CACHE_DIR=" + filepath.Join(dir, fmt.Sprint("cache", round)), "CUDA_CACHE_DISABLE=1"}
		ambi("compile", cache...)
		ambi("compile-cached", cache...)
	}
	ambi("go-kernels")
	c.run("CuPy", "python3 peers/peers.py cupy")
	c.run("PyTorch", "python3 peers/peers.py torch")
	c.run("PyTorch", buildTorchPool+" && ./torch_pool")
	if held {
		ambi("held")
		for who, peer := range map[string]string{"CuPy": "cupy", "PyTorch": "torch", "expandable": "expandable", "mallocAsync": "async"} {
			c.run(who, "python3 peers/replay.py "+peer+" traces/*.csv.gz")
		}
	}
	c.results.report(w, c.notes)
	err = c.compareLibraries(w, self)
	if err := compareOpenCL(w, rounds); err != nil {
		fmt.Fprintln(w, "\nOpenCL did not run:", err)
	}
	return err
}
