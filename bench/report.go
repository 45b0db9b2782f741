//go:build unix

package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/ambi/ambi/bench/gokernels"
)

const us = "ambi"

type key struct{ who, row string }

// results has a figure for each round. Times are in nanoseconds.
type results map[key][]float64

// of returns NaN for what was not measured, which then spreads to its ratios.
func (r results) of(who, row string) float64 {
	if len(r[key{who, row}]) == 0 {
		return math.NaN()
	}
	return median(r[key{who, row}])
}

var peers = []string{"C", "CuPy", "PyTorch", "gorgonia"}

func (r results) best(row string) float64 {
	best := math.NaN()
	for _, who := range peers {
		if t := r.of(who, row); t < best || math.IsNaN(best) {
			best = t
		}
	}
	return best
}

func figure(format string, x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	return fmt.Sprintf(format, x)
}

func duration(ns float64) string {
	switch {
	case ns >= 1e6:
		return figure("%.2f ms", ns/1e6)
	case ns >= 1e3:
		return figure("%.2f µs", ns/1e3)
	}
	return figure("%.0f ns", ns)
}

// A target bounds a ratio from above or, if atLeast, from below.
type target struct {
	ratio, bound float64
	of           string
	atLeast      bool
}

func (t target) cells() string {
	sign, met := "≤", t.ratio <= t.bound
	if t.atLeast {
		sign, met = "≥", t.ratio >= t.bound
	}
	return fmt.Sprintf("%s\t%s\t%s", figure("%.2f"+t.of, t.ratio), figure(sign+" %.4g", t.bound), verdict(met, t.ratio))
}

func verdict(met bool, from ...float64) string {
	switch {
	case slices.ContainsFunc(from, math.IsNaN):
		return "not measured"
	case met:
		return "met"
	}
	return "MISSED"
}

func (r results) report(w io.Writer, notes []string) {
	fmt.Fprintln(w, strings.Join(notes, "\n"))
	printTables(w, r.speed, r.goKernels, r.held, r.sweep)
}

// printTables puts cells at least two spaces apart, which is how the docs read them.
func printTables(w io.Writer, tables ...func(io.Writer)) {
	for _, table := range tables {
		fmt.Fprintln(w)
		columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		table(columns)
		check(columns.Flush())
	}
}

func (r results) speed(w io.Writer) {
	fmt.Fprintf(w, "Operation\t%s\t%s\tRatio\tMust reach\tResult\n", us, strings.Join(peers, "\t"))
	line := func(name, row string, format func(float64) string, t target) {
		fmt.Fprint(w, name)
		for _, who := range append([]string{us}, peers...) {
			fmt.Fprint(w, "\t", format(r.of(who, row)))
		}
		fmt.Fprintf(w, "\t%s\n", t.cells())
	}
	over := func(row, who, other, of string, bound float64) target {
		return target{r.of(us, row) / r.of(who, other), bound, " × " + of, false}
	}
	toC := func(name, row string, bound float64) { line(name, row, duration, over(row, "C", row, "C", bound)) }
	garbage := func(name, row string) {
		line(name, row, func(n float64) string { return figure("%.0f", n) }, target{ratio: r.of(us, row)})
	}

	line("Allocate + free 1 MiB", "alloc", duration, over("alloc", "PyTorch", "alloc", "PyTorch", 0.2))
	garbage("Its Go allocations", "alloc-garbage")
	line("The same on 8 streams", "alloc-8", func(ns float64) string { return figure("%.2f M/s", 1e3/ns) },
		target{r.of(us, "alloc") / r.of(us, "alloc-8"), 5, " × one stream", true})
	line("The same, managed", "alloc-managed", duration, over("alloc-managed", us, "alloc", "device", 2))
	line("A hit among a million blocks", "alloc-among/1000000", duration, over("alloc-among/1000000", us, "alloc-among/1000", "a thousand", 2))
	toC("Launch, 4 arguments", "launch", 1.1)
	garbage("Its Go allocations", "launch-garbage")
	line("Launch, in a trace", "launch-traced", duration, target{(r.of(us, "launch-traced") - r.of(us, "launch")) / 1e3, 3, " µs more", false})
	toC("Launch + sync", "launch+sync", 1.3)
	toC("Callback + sync", "callback+sync", 2)
	toC("Graph of 100 launches + sync", "graph", 1.1)
	for _, kernel := range []struct{ micros, bound float64 }{{200, 1.08}, {1000, 1.06}, {5000, 1.045}} {
		toC(fmt.Sprintf("Launch + sync of %g ms", kernel.micros/1000), fmt.Sprint("kernel/", kernel.micros), kernel.bound)
	}
	line("Launch + sync of 200 ms", "kernel/200000", duration,
		target{(r.of(us, "kernel/200000") - r.of("C", "kernel/200000")) / 1e6, 0.6, " ms late", false})
	line("CPU time while waiting for it", "waiting", duration, target{r.of(us, "waiting") / 1e6, 1.5, " ms", false})
	garbage("Go allocations of Native, 3 buffers", "native-garbage")
	line("The 4,000th request that keeps a buffer", "request", duration, over("request", us, "request-first", "the first", 1.5))
	for i, way := range []string{"Upload", "Download"} {
		const size = 256 << 20
		row, pinned := fmt.Sprint(strings.ToLower(way), "/", size), r.of("C", strings.ToLower(way)+"-pinned")
		line(way+" 256 MiB", row, func(ns float64) string { return figure("%.1f GB/s", size/ns) },
			target{r.best(row) / r.of(us, row), []float64{4, 2.5}[i], " × best peer", true})
		line("The same, beside pinned memory's "+figure("%.1f GB/s", size/pinned), "", duration,
			target{pinned / r.of(us, row), []float64{0.75, 0.7}[i], " × pinned", true})
	}
	line("Compile, in a second process", "compile-cached", duration,
		target{r.of(us, "compile") / r.of(us, "compile-cached"), 20, " × as fast as the first", true})
}

func (r results) goKernels(w io.Writer) {
	gokernels.Report(w, func(row string) float64 { return r.of(us, row) }, r.of("C", "launch"))
}

func (r results) held(w io.Writer) {
	fmt.Fprintln(w, "Memory held\tMapped\tBy the driver\tCalls\tUnder 1.02\tSegments\tCalls\tCuPy\tPyTorch\tPyTorch expandable\tcudaMallocAsync\tResult")
	for _, k := range slices.SortedFunc(maps.Keys(r), func(a, b key) int { return strings.Compare(a.row, b.row) }) {
		name, ok := strings.CutPrefix(k.row, "held/")
		if !ok || k.who != us {
			continue
		}
		our := func(what string) float64 { return r.of(us, "held"+what+"/"+name) }
		fmt.Fprintf(w, "%s\t%.3f\t%.3f\t%.0f\t%s\t%.3f\t%.0f", name, our(""), our("-driver"), our("-calls"),
			figure("%.3f", our("-limited")), our("-segments"), our("-segments-calls"))
		for _, who := range []string{"CuPy", "PyTorch", "expandable", "mallocAsync"} {
			fmt.Fprint(w, "\t", figure("%.3f", r.of(who, k.row)))
		}
		fmt.Fprintf(w, "\t%s\n", verdict(our("") <= 1.09 && our("-calls") == 0 && our("-limited") <= 1.02 && our("-segments") <= 1.3 && our("-segments-calls") <= 50))
	}
}

func (r results) sweep(w io.Writer) {
	fmt.Fprintln(w, "Bytes\tUpload\tC\tRatio\tDownload\tC\tRatio\tAt most 1.2")
	for n := 4; !math.IsNaN(r.of(us, fmt.Sprint("upload/", n))); n *= 2 {
		fmt.Fprint(w, n)
		var ratios []float64
		for _, row := range []string{fmt.Sprint("upload/", n), fmt.Sprint("download/", n)} {
			ratios = append(ratios, r.of(us, row)/r.of("C", row))
			fmt.Fprintf(w, "\t%s\t%s\t%s", duration(r.of(us, row)), duration(r.of("C", row)), figure("%.2f", ratios[len(ratios)-1]))
		}
		fmt.Fprintf(w, "\t%s\n", verdict(slices.Max(ratios) <= 1.2, ratios...))
	}
}
