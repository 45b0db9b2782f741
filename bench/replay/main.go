// Replay runs traces of allocations twice through the real pool, and prints how much memory it held.
//
//	go run ./bench/replay [-source mapped|segments] [-limit RATIO] TRACE...
//
// A trace is lines of op,id,bytes, gzipped or plain, as pool.Record writes them. The ratio is peak
// reserved bytes over peak live bytes. With no AMBI_BACKEND the source only counts, and has 4 TiB;
// with one, what the driver reported as used goes to stderr.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/ambi/ambi/bench/internal/trace"
	"github.com/ambi/ambi/hip"
	"github.com/ambi/ambi/pool"
	gpu "github.com/ambi/ambi/runtime"
)

func main() {
	source := flag.String("source", "mapped", "how the pool grows: mapped or segments")
	limit := flag.Float64("limit", 0, "cap the pool at this `ratio` to the trace's peak live bytes")
	flag.Parse()
	if err := run(os.Stdout, os.Stderr, *source, *limit, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

func run(stdout, stderr io.Writer, source string, limit float64, paths []string) error {
	source = strings.ToLower(strings.TrimSpace(source))
	switch {
	case source != "mapped" && source != "segments":
		return fmt.Errorf("-source is %q, and must be mapped or segments", source)
	case !(limit >= 0 && limit <= 100):
		return fmt.Errorf("-limit is %v, and must be above 0 and at most 100", limit)
	case len(paths) == 0:
		return errors.New("usage: replay [-source mapped|segments] [-limit RATIO] TRACE [TRACE ...]")
	}
	replay := (*trace.Trace).Count
	if strings.TrimSpace(os.Getenv("AMBI_BACKEND")) != "" {
		rt, err := gpu.Open(gpu.HIPConfig(hip.Config{MapPages: true}))
		if err != nil {
			return err
		}
		defer rt.Close()
		dev := rt.Devices()[0]
		if source == "mapped" && !dev.Properties().Capabilities.PageMapping {
			return fmt.Errorf("%v cannot map pages: use -source segments", dev)
		}
		replay = func(t *trace.Trace, options ...pool.Option) (trace.Result, error) {
			r, err := t.Run(dev, options...)
			if err == nil {
				fmt.Fprintf(stderr, "%s driver_ratio=%.3f\n", t.Name, r.DriverRatio)
			}
			return r, err
		}
	}
	var errs []error
	for _, path := range paths {
		t, err := read(path)
		var r trace.Result
		if err == nil {
			r, err = replay(t, optionsFor(t, source, limit)...)
		}
		if errs = append(errs, err); err == nil {
			fmt.Fprintf(stdout, "%s ratio=%.3f second_pass_calls=%d\n", t.Name, r.Ratio, r.SecondPassCalls)
		}
	}
	return errors.Join(errs...)
}

func read(path string) (*trace.Trace, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return trace.Parse(path, data)
}

func optionsFor(t *trace.Trace, source string, limit float64) (options []pool.Option) {
	if source == "segments" {
		options = append(options, pool.Segments())
	}
	if limit > 0 {
		options = append(options, pool.Limit(max(1, int(limit*float64(t.PeakLive)))))
	}
	return options
}
