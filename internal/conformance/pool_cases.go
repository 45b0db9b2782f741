package conformance

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/ambi/ambi/hip"
	"github.com/ambi/ambi/pool"
	gpu "github.com/ambi/ambi/runtime"
)

const mib = 1 << 20

// eachGrowth runs f with a pool that grows by segments and, where the device can, one that maps.
func (t *t) eachGrowth(f func(p *gpu.Pool, s *gpu.Stream), options ...pool.Option) {
	t.reopen(gpu.HIPConfig(hip.Config{MapPages: true}))
	for _, more := range [][]pool.Option{{pool.Segments()}, nil} {
		p := closing(t, must(t.dev.NewPool(gpu.DeviceMemory, append(more, options...)...)))
		equal(p.Stats().Mapped, more == nil && t.can().PageMapping)
		f(p, t.s.WithPool(p))
	}
}

// countingSource is a user's source, which wraps the vendor's.
type countingSource struct {
	pool.Source
	held atomic.Int64
}

func (c *countingSource) Alloc(bytes int) (uintptr, error) {
	addr, err := c.Source.Alloc(bytes)
	if err == nil {
		c.held.Add(int64(bytes))
	}
	return addr, err
}

func (c *countingSource) Free(addr uintptr, bytes int) error {
	c.held.Add(-int64(bytes))
	return c.Source.Free(addr, bytes)
}

// overwritten frees a buffer that a stalled stream has yet to read, reallocates and overwrites, and
// reports whether the reader saw that. An untracked read is the same with the fence taken out.
func (t *t) overwritten(tracked bool) bool {
	reader := t.stream(t.dev)
	defer func() { check(reader.Close()) }()
	b, out := upload(t, t.s, ramp(64, 1)), upload(t, t.s, []int32{0})
	table := upload(t, t.s, []uint64{uint64(address(t.s, b))})
	k, uses := t.kernel(t.dev, "indirect"), gpu.Uses{}
	if tracked {
		uses = gpu.Uses{b}
	}
	resume := t.stall(reader)
	check(reader.Launch(k, one, table, out, uses))
	check(b.Free())
	upload(t, t.s, ramp(64, 500))
	resume()
	return download(t, reader, out)[0] != 1
}

var poolCases = []Case{
	{"pool/no reuse while another stream reads", func(t *t) {
		that(t.overwritten(false), "with the fence taken out, the test still saw no corruption")
		that(!t.overwritten(true), "the reader saw the next owner's data")
	}},
	{"pool/a reused block carries its fence", func(t *t) {
		other, src := t.stream(t.dev), upload(t, t.s, ramp(64, 1))
		old := upload(t, t.s, ramp(64, 0))
		at := address(t.s, old)
		resume := t.stall(t.s)
		check(t.add(t.s, old, src, 100))
		check(old.Free())
		fresh := alloc[int32](t, t.s, 64)
		check(t.add(other, fresh, src, 0))
		is(other.Sync(t.soon()), context.DeadlineExceeded)
		resume()
		t.sync(t.s, other)
		equal(address(t.s, fresh), at)
		same(download(t, other, fresh), ramp(64, 1))
	}},
	{"pool/a stalled stream delays no other", func(t *t) {
		t.eachGrowth(func(p *gpu.Pool, s *gpu.Stream) {
			stalled := t.stream(t.dev)
			b := upload(t, stalled.WithPool(p), ramp(2*mib, 0))
			at, head := address(stalled, b), must(b.Slice(0, 8))
			resume := t.stall(stalled)
			check(t.add(stalled, head, head, 1))
			check(errors.Join(b.Free(), stalled.Close()))
			for _, n := range []int{2 * mib, 6 * mib} {
				fresh := upload(t, s, ramp(n, 0))
				that(address(s, fresh) != at, "the block was handed out early")
				check(fresh.Free())
			}
			resume()
		})
	}},
	{"pool/at the limit it follows unfinished work", func(t *t) {
		t.eachGrowth(func(p *gpu.Pool, s *gpu.Stream) {
			first := t.stream(t.dev)
			b, out := alloc[int32](t, first.WithPool(p), 10*mib), alloc[int32](t, first, 8)
			head := must(b.Slice(0, 8))
			check(gpu.UploadTo(t.ctx, first, head, ramp(8, 1)))
			resume := t.stall(first)
			check(t.add(first, out, head, 0))
			check(b.Free())
			fresh := alloc[int32](t, s, 10*mib)
			check(gpu.UploadTo(t.ctx, s, must(fresh.Slice(0, 8)), ramp(8, 50)))
			is(s.Sync(t.soon()), context.DeadlineExceeded)
			resume()
			t.sync(s)
			same(download(t, first, out), ramp(8, 1))
			check(first.Close())
		}, pool.Limit(64*mib))
	}},
	{"pool/short-lived streams do not grow it", func(t *t) {
		var reserved int
		for i := range 1000 {
			s := must(t.dev.NewStream())
			b := must(gpu.Alloc[int32](s, mib))
			check(errors.Join(gpu.UploadTo(t.ctx, s, must(b.Slice(0, 1)), []int32{1}), b.Free(), s.Sync(t.ctx), s.Close()))
			if i == 0 {
				reserved = t.dev.Pool().Stats().Reserved
			}
		}
		equal(t.dev.Pool().Stats().PeakReserved, reserved)
	}},
	{"pool/limits", func(t *t) {
		t.eachGrowth(func(_ *gpu.Pool, s *gpu.Stream) {
			check(alloc[byte](t, s, 64*mib).Free())
			b := alloc[byte](t, s, 96*mib)
			var e *pool.OutOfMemoryError
			that(errors.As(errOf(gpu.Alloc[byte](s, 48*mib)), &e), "the limit was passed")
			equal([3]int{e.Asked, e.Live, e.Limit}, [3]int{48 * mib, 96 * mib, 128 * mib})
			that(e.DeviceFree > 0, "%v", e)
			check(b.Free())
			alloc[byte](t, s, 128*mib)
		}, pool.Limit(128*mib))
	}},
	{"pool/small buffers do not pin a huge block", func(t *t) {
		t.eachGrowth(func(_ *gpu.Pool, s *gpu.Stream) {
			for range 3 {
				check(alloc[byte](t, s, 260*mib).Free())
				alloc[byte](t, s, 4096)
				alloc[byte](t, s, mib+1)
			}
		}, pool.Limit(300*mib))
	}},
	{"pool/across mapped pages", func(t *t) {
		t.need(t.can().PageMapping, "the capability PageMapping")
		t.reopen(gpu.HIPConfig(hip.Config{MapPages: true}), gpu.PoolOptions(pool.Limit(256*mib)))
		const seam = 2 * mib / 4
		b := upload(t, t.s, ramp(3*seam, 0))
		equal(t.dev.Pool().Stats().Mapped, true)
		first, second := must(b.Slice(seam-8, seam+8)), must(b.Slice(2*seam-5, 2*seam+11))
		check(errors.Join(gpu.Fill(t.s, first, 7), t.add(t.s, first, first, 1), gpu.Copy(t.s, second, first)))
		check(gpu.Copy2D(t.s, must(b.Slice(seam-6, b.Len())), b, gpu.Rect{Rows: 3, Cols: 3, DstStride: 4}))
		want := ramp(3*seam, 0)
		copy(want[seam-8:], []int32{8, 8, 0, 1, 2, 8, 3, 4, 5, 8, 6, 7, 8, 8, 8, 8})
		copy(want[2*seam-5:], slices.Repeat([]int32{8}, 16))
		same(download(t, t.s, b), want)
	}},
	{"pool/trim gives memory back", func(t *t) {
		t.eachGrowth(func(p *gpu.Pool, s *gpu.Stream) {
			calls, kept := t.watch(t.dev), upload(t, s, ramp(8, 0))
			check(alloc[byte](t, s, 64*mib).Free())
			equal(calls.count("Free", "Unmap"), 0)
			check(p.Trim(0))
			equal(p.Stats().Reserved, 2*mib)
			that(calls.count("Free", "Unmap") > 0, "the vendor was not called")
			same(download(t, s, kept), ramp(8, 0))
		})
	}},
	{"pool/reservations", func(t *t) {
		t.eachGrowth(func(p *gpu.Pool, s *gpu.Stream) {
			is(errOf(p.Reserve(t.ctx, 65*mib)), gpu.ErrOutOfMemory)
			r := closing(t, must(p.Reserve(t.ctx, pool.Footprint(40*mib, 12))))
			is(errOf(gpu.Alloc[byte](s, 30*mib)), gpu.ErrOutOfMemory)
			is(errOf(p.Reserve(t.soon(), 30*mib)), context.DeadlineExceeded)
			large, small := alloc[byte](t, s.WithPool(r), 40*mib), upload(t, s.WithPool(r), ramp(3, 0))
			is(errOf(gpu.Alloc[byte](s.WithPool(r), 1)), gpu.ErrOutOfMemory)

			resume := t.stall(s)
			check(t.add(s, small, small, 1))
			check(errors.Join(large.Free(), small.Free(), r.Close()))
			is(errOf(p.Reserve(t.soon(), 64*mib)), context.DeadlineExceeded)
			resume()
			check(must(p.Reserve(t.ctx, 64*mib)).Close())
		}, pool.Limit(64*mib))
	}},
	{"pool/defaults can be read and replaced", func(t *t) {
		old, oldPinned := t.dev.Pool(), t.rt.PinnedPool()
		p, pp := closing(t, must(t.dev.NewPool(gpu.DeviceMemory))), closing(t, must(t.dev.NewPool(gpu.PinnedMemory)))
		for _, replace := range []bool{false, true} {
			if replace {
				check(errors.Join(t.dev.SetPool(p), t.rt.SetPinnedPool(pp)))
			}
			alloc[byte](t, t.s, 1)
			pinned[byte](t, t.s, 1)
		}
		for _, each := range []*gpu.Pool{old, oldPinned, p, pp} {
			equal(each.Stats().Blocks, 1)
		}
		is(t.dev.SetPool(pp), gpu.ErrInvalid)
		is(t.rt.SetPinnedPool(p), gpu.ErrInvalid)
	}},
	{"pool/uncached, over a user's source", func(t *t) {
		source := &countingSource{Source: t.dev.Source(gpu.DeviceMemory)}
		s := t.s.WithPool(closing(t, must(t.dev.NewPoolOver(source, gpu.DeviceMemory, pool.Uncached()))))
		b := upload(t, s, ramp(256, 0))
		equal(source.held.Load(), 1024)
		same(download(t, s, b), ramp(256, 0))
		check(b.Free())
		t.eventually("the source had it back", func() bool { return source.held.Load() == 0 })
	}},
	{"pool/pinned sizes are not rounded to a power of two", func(t *t) {
		const asked = 129*mib + mib/2
		pinned[byte](t, t.s, asked)
		stats := t.rt.PinnedPool().Stats()
		equal([2]int{stats.Asked, stats.Reserved}, [2]int{asked, 130 * mib})
	}},
}
