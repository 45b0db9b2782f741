package conformance

import (
	"context"
	"errors"
	"sync"

	gpu "github.com/ambi/ambi/runtime"
)

var scopeCases = []Case{
	{"scopes/pools nest", func(t *t) {
		a, b := closing(t, must(t.dev.NewPool(gpu.DeviceMemory))), closing(t, must(t.dev.NewPool(gpu.DeviceMemory)))
		host := closing(t, must(t.dev.NewPool(gpu.PinnedMemory)))
		outer := gpu.WithPool(t.ctx, a)
		inner := gpu.WithPool(gpu.WithPool(outer, b), host)
		equal(t.dev.Current(inner).Pool(), b)
		equal(t.dev.Current(outer).Pool(), a)
		equal(t.dev.Current(t.ctx).Pool(), t.dev.Pool())
		check(t.dev.Do(inner, func(s *gpu.Stream) error { alloc[byte](t, s, 1); pinned[byte](t, s, 1); return nil }))
		equal([3]int{a.Stats().Blocks, b.Stats().Blocks, host.Stats().Blocks}, [3]int{0, 1, 1})
	}},
	{"scopes/goroutines count their own bytes", func(t *t) {
		own := closing(t, must(t.dev.NewPool(gpu.DeviceMemory)))
		var barrier sync.WaitGroup
		barrier.Add(2)
		t.together(2, func(i int) {
			ctx := []context.Context{gpu.WithPool(t.ctx, own), t.ctx}[i]
			barrier.Done()
			barrier.Wait()
			alloc[int64](t, t.dev.Current(ctx), 128<<i)
		})
		equal([2]int{own.Stats().Live, t.dev.Pool().Stats().Live}, [2]int{1024, 2048})
	}},
	{"scopes/streams nest, and can be reassigned", func(t *t) {
		second, third := t.stream(t.dev), t.stream(t.dev)
		outer := gpu.WithStream(t.ctx, t.s)
		ctx := gpu.WithStream(outer, second)
		equal(t.dev.Current(ctx), second)
		ctx = gpu.WithStream(ctx, third)
		equal(t.dev.Current(ctx), third)
		equal(t.dev.Current(outer), t.s)
		equal(t.dev.Current(t.ctx), t.dev.NullStream())
		equal(t.dev.Current(gpu.WithPool(outer, t.dev.ManagedPool())), t.s.WithPool(t.dev.ManagedPool()))
	}},
	{"scopes/each device has its own", func(t *t) {
		other := t.second()
		ctx := gpu.WithPool(gpu.WithStream(t.ctx, t.s), t.dev.ManagedPool())
		equal(other.Current(ctx), other.NullStream())
		equal(t.dev.Current(gpu.WithStream(ctx, t.stream(other))).Base(), t.s)
	}},
	{"scopes/device of values", func(t *t) {
		b, p := alloc[byte](t, t.s, 1), pinned[byte](t, t.s, 1)
		equal(gpu.DeviceOf([]byte{1}, 2.0, gpu.Buffer[byte]{}, p, b), t.dev)
		equal(gpu.DeviceOf(t.s), t.dev)
		none := gpu.DeviceOf([]byte{1}, nil, p)
		equal(none, gpu.DeviceOf())
		outer := gpu.WithDevice(t.ctx, t.dev)
		equal(gpu.DeviceFrom(gpu.WithDevice(outer, none)), none)
		equal(gpu.DeviceFrom(outer), t.dev)
		is(errOf(gpu.Alloc[byte](none.Current(outer), 1)), gpu.ErrInvalid)
	}},
}

var peerCases = []Case{
	{"peers/the wrong device is an error", func(t *t) {
		s := t.stream(t.second())
		mine, theirs := upload(t, t.s, ramp(8, 0)), upload(t, s, ramp(8, 0))
		copied := alloc[int32](t, t.s, 8) // its first use is on the other device
		check(gpu.Copy(s, copied, theirs))
		for _, err := range []error{
			t.add(s, copied, copied, 1), t.add(s, mine, mine, 1), gpu.Fill(s, mine, 1), gpu.Download(t.ctx, s, ramp(8, 0), mine),
			s.Launch(t.kernel(t.dev, "add"), one, theirs, theirs, int32(1), int32(1)),
			errOf(gpu.Alloc[byte](s.WithPool(t.dev.Pool()), 1)), s.Device().SetPool(t.dev.Pool()),
		} {
			is(err, gpu.ErrWrongDevice)
		}
	}},
	{"peers/copies, with no hidden order", func(t *t) {
		s := t.stream(t.second())
		mine, theirs := upload(t, t.s, ramp(8, 0)), alloc[int32](t, s, 8)
		resume := t.stall(t.s)
		check(t.add(t.s, mine, mine, 1))
		e := closing(t, must(t.s.Record()))
		check(errors.Join(t.s.Close(), gpu.Copy(s, theirs, mine)))
		same(download(t, s, theirs), ramp(8, 0))
		check(s.Wait(e))
		is(s.Sync(t.soon()), context.DeadlineExceeded)
		resume()
		check(gpu.Copy(s, theirs, mine))
		same(download(t, s, theirs), ramp(8, 1))
		check(gpu.Copy2D(s, mine, theirs, gpu.Rect{Rows: 2, Cols: 1, DstStride: 7, SrcStride: 2}))
		t.sync(s)
		same(download(t, t.dev.NullStream(), mine), []int32{1, 2, 3, 4, 5, 6, 7, 3})
	}},
	{"peers/access to old and new memory", func(t *t) {
		t.eachGrowth(func(_ *gpu.Pool, mine *gpu.Stream) {
			s := t.stream(t.second())
			old := upload(t, mine, ramp(8, 0))
			err := s.Device().EnablePeer(t.dev)
			t.need(!errors.Is(err, errors.ErrUnsupported), "access to its peer")
			check(err)
			fresh := must(upload(t, mine, ramp(mib, 0)).Slice(mib-8, mib))
			check(t.add(s, fresh, old, 5))
			same(download(t, s, fresh), ramp(8, 5))
			is(gpu.Fill(mine, alloc[int32](t, s, 1), 0), gpu.ErrWrongDevice) // it goes one way
		})
	}},
}
