package trace

import (
	"errors"
	"fmt"

	"github.com/ambi/ambi/pool"
	gpu "github.com/ambi/ambi/runtime"
)

// A Result is the cost of two passes over a trace.
type Result struct {
	Ratio           float64 // peak reserved bytes over peak live bytes
	SecondPassCalls int
	DriverRatio     float64 // on a device, the same by what its driver reports as used
}

// Count replays the trace over a source that only counts, with pages of 2 MiB.
func (t *Trace) Count(options ...pool.Option) (Result, error) {
	p, err := pool.New(&counter{next: 1 << 21}, options...)
	if err != nil {
		return Result{}, err
	}
	arena := p.NewArena(nil)
	r, err := t.replay(p.Stats, func(bytes int) (func() error, error) {
		b, err := arena.Alloc(bytes)
		return func() error { return b.Free() }, err
	})
	return r, errors.Join(err, p.Close())
}

// Run replays the trace in a new pool of a device.
func (t *Trace) Run(dev *gpu.Device, options ...pool.Option) (Result, error) {
	p, err := dev.NewPool(gpu.DeviceMemory, options...)
	if err != nil {
		return Result{}, err
	}
	defer p.Close()
	before, _, err := dev.Memory()
	if err != nil {
		return Result{}, err
	}
	s, least, peak := dev.NullStream().WithPool(p), before, 0
	r, err := t.replay(p.Stats, func(bytes int) (func() error, error) {
		b, err := gpu.Alloc[byte](s, bytes)
		if now := p.Stats().Reserved; err == nil && now > peak {
			var free int
			free, _, err = dev.Memory()
			peak, least = now, min(least, free)
		}
		return b.Free, err
	})
	r.DriverRatio = float64(before-least) / float64(t.PeakLive)
	return r, err
}

func (t *Trace) replay(stats func() pool.Stats, alloc func(int) (free func() error, err error)) (Result, error) {
	var calls int
	for range 2 {
		calls = stats().SourceCalls
		if err := t.pass(alloc); err != nil {
			return Result{}, err
		}
	}
	s := stats()
	return Result{Ratio: float64(s.PeakReserved) / float64(t.PeakLive), SecondPassCalls: s.SourceCalls - calls}, nil
}

// pass ends by freeing what the trace leaves live.
func (t *Trace) pass(alloc func(int) (func() error, error)) (err error) {
	frees := make([]func() error, t.blocks)
	defer func() {
		for _, free := range frees {
			if free != nil {
				err = errors.Join(err, free())
			}
		}
	}()
	for _, o := range t.ops {
		var free func() error
		switch {
		case o.bytes == 0:
		case o.free:
			err = frees[o.block]()
		default:
			free, err = alloc(o.bytes)
		}
		if err != nil {
			return fmt.Errorf("%s: line %d: %w", t.Name, o.line, err)
		}
		frees[o.block] = free
	}
	return nil
}

// A counter hands out addresses with nothing behind them. One goroutine uses it.
type counter struct{ next uintptr }

// counterBytes is more than any card has, and few enough pages to keep track of.
const counterBytes = 1 << 42

func (c *counter) Alloc(bytes int) (uintptr, error) {
	addr := c.next
	c.next += uintptr(bytes>>21+1) << 21
	return addr, nil
}

func (c *counter) ReserveRange(bytes int) (uintptr, error) { return c.Alloc(bytes) }
func (c *counter) Capacity() (free, total int, err error)  { return -1, counterBytes, nil }
func (c *counter) Busy() bool                              { return false }
func (c *counter) PageSize() int                           { return 2 << 20 }
func (c *counter) Free(uintptr, int) error                 { return nil }
func (c *counter) ReleaseRange(uintptr, int) error         { return nil }
func (c *counter) Map(uintptr, int) error                  { return nil }
func (c *counter) Unmap(uintptr, int) error                { return nil }
