package pool

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/ambi/ambi/internal/driver"
)

// Profile notes the Go call stack of each allocation, for WriteProfile, Live and leak reports.
// That costs about a microsecond an allocation.
func Profile() Option {
	return func(c *config) error { c.profile = true; return nil }
}

type stack [32]uintptr

func (s *stack) callers() []uintptr {
	if s == nil {
		return nil
	}
	if n := slices.Index(s[:], 0); n >= 0 {
		return slices.Clone(s[:n])
	}
	return slices.Clone(s[:])
}

// userFrames drops the innermost frames that belong to this library.
func userFrames(pcs []uintptr) (frames []runtime.Frame) {
	const module = "github.com/ambi/ambi/"
	ours := func(f runtime.Frame) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(f.Function, module), ".")
		return strings.HasPrefix(f.Function, module) && (name == "pool" || name == "runtime" || name == "managed")
	}
	next := runtime.CallersFrames(pcs)
	for more := len(pcs) > 0; more; {
		var f runtime.Frame
		if f, more = next.Next(); len(frames) > 0 || !ours(f) {
			frames = append(frames, f)
		}
	}
	return frames
}

// WriteProfile writes the live blocks by call stack, for go tool pprof. The pool must have the
// [Profile] option.
func (p *Pool) WriteProfile(w io.Writer) error {
	if !p.profile {
		return fmt.Errorf("pool: %w: a profile needs the option pool.Profile", driver.ErrInvalid)
	}
	type totals struct{ blocks, bytes int }
	byStack := map[stack]totals{}
	for _, b := range p.Live() {
		var s stack
		copy(s[:], b.Stack)
		byStack[s] = totals{byStack[s].blocks + 1, byStack[s].bytes + b.Bytes}
	}

	// The numbers are the fields of pprof's profile.proto.
	var out message
	texts := map[string]int{}
	text := func(s string) int {
		if _, ok := texts[s]; !ok {
			texts[s] = len(texts)
			out = out.bytes(6, message(s))
		}
		return texts[s]
	}
	text("")
	for _, kind := range [][2]string{{"inuse_objects", "count"}, {"inuse_space", "bytes"}} {
		valueType := message{}.int(1, text(kind[0])).int(2, text(kind[1]))
		out = out.bytes(1, valueType)
	}
	id := 0
	for s, t := range byStack {
		var sample message
		for _, f := range userFrames(s.callers()) {
			id++ // of a function and of a location; pprof merges the repeats
			function := message{}.int(1, id).int(2, text(f.Function)).int(4, text(f.File))
			line := message{}.int(1, id).int(2, f.Line)
			out = out.bytes(5, function).bytes(4, message{}.int(1, id).bytes(4, line))
			sample = sample.int(1, id)
		}
		out = out.bytes(2, sample.int(2, t.blocks).int(2, t.bytes))
	}
	z := gzip.NewWriter(w)
	_, err := z.Write(out)
	return errors.Join(err, z.Close())
}

// A message is a protocol buffer.
type message []byte

func (m message) int(field byte, n int) message {
	return binary.AppendUvarint(append(m, field<<3), uint64(n))
}

func (m message) bytes(field byte, b message) message {
	return append(binary.AppendUvarint(append(m, field<<3|2), uint64(len(b))), b...)
}
