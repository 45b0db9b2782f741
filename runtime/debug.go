package runtime

import (
	"bytes"
	"errors"
	goruntime "runtime"
	"sync"
	"sync/atomic"

	"github.com/ambi/ambi/internal/sys"
	"github.com/ambi/ambi/pool"
)

// This file poisons buffers, on the CPU device and with DebugMemory, and checks their guards.
// Poison goes on before the first use, so a buffer that is never used costs nothing.

const (
	poison     = 0xcd
	guardBytes = 256
)

type debugState struct {
	on       bool
	poisoned atomic.Bool
	mu       sync.Mutex // held while poisoning
	dev      *Device
	direct   bool // the CPU can write the memory
	bytes    int
	guard    int
}

// allocGuarded waits for the blocks whose guards are being checked, rather than fail without them.
func (d *Device) allocGuarded(a *pool.Arena, bytes int) (b *pool.Block, err error) {
	until(func() bool {
		pending := d.rt.quarantined.Load() > 0
		b, err = a.Alloc(max(bytes, bytes+2*guardBytes))
		return !pending || !errors.Is(err, ErrOutOfMemory) || d.down.Load() != nil
	})
	return b, err
}

// startDebug returns where the buffer starts in its block.
func (r *resource) startDebug(d *Device, kind Kind, bytes int, guard bool) uintptr {
	b := &r.debug
	b.on, b.dev, b.bytes, b.guard = true, d, bytes, 0
	b.direct = d.info.HostMemory || kind != DeviceMemory
	if guard {
		b.guard = guardBytes
	}
	return uintptr(b.guard)
}

func (r *resource) extent() (addr uintptr, bytes int) {
	return r.block.Addr(), r.debug.bytes + 2*r.debug.guard
}

func (r *resource) writePoison() {
	b := sys.Bytes(r.extent())
	b[0] = poison
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}

// poisonFromHost is for pinned and managed memory, which has no unfinished earlier owner.
func (r *resource) poisonFromHost() {
	b := &r.debug
	if !b.on || b.poisoned.Load() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.poisoned.Load() {
		r.writePoison()
		b.poisoned.Store(true)
	}
}

func (r *resource) poisonOn(q *queue) error {
	b := &r.debug
	if b.poisoned.Load() {
		return nil
	}
	if err := q.dev.enter(); err != nil { // Close would take the memory away
		return err
	}
	defer q.dev.leave()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.poisoned.Load() {
		return nil
	}
	if b.direct && len(r.lastUses()) == 0 {
		r.writePoison()
	} else if err := r.queuePoison(q); err != nil {
		return err
	}
	b.poisoned.Store(true)
	return nil
}

// queuePoison makes the poison the memory's earlier owner, so that other streams wait for it.
func (r *resource) queuePoison(q *queue) error {
	if q.dev != r.debug.dev { // a copy between devices, which cannot fill the other's memory
		q = r.debug.dev.null.q
	}
	if err := q.inherit(r); err != nil {
		return err
	}
	addr, bytes := r.extent()
	f, err := q.enqueue([]ref{{res: r}}, func() error { return q.dev.drv.Set(q.handle, addr, poison, 1, bytes) })
	if err == nil {
		q.want(f.Seq)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.after = f
	}
	return err
}

func (r *resource) finishDebug() {
	b := &r.debug
	rt := b.dev.rt
	used := b.poisoned.Load()
	if used {
		b.poisoned.Store(false)
	}
	if !used || b.guard == 0 {
		b.on = false
		r.recycle()
		return
	}
	rt.quarantined.Add(1)
	rt.background.Add(1)
	go func() {
		defer rt.background.Add(-1)
		defer rt.quarantined.Add(-1)
		if !rt.releasing.Load() && settle(r.lastUses()...) == nil {
			rt.report("free", r.checkGuards())
		}
		b.on = false
		r.recycle()
	}()
}

// checkGuards also poisons the freed memory. It goes to the vendor directly, on a stream of its own,
// since it must work while the runtime closes.
func (r *resource) checkGuards() error {
	b := &r.debug
	addr, size := r.extent()
	d, after := b.dev, addr+uintptr(b.guard+b.bytes)
	guards := make([]byte, 2*guardBytes)
	if b.direct {
		copy(guards, sys.Bytes(addr, guardBytes))
		copy(guards[guardBytes:], sys.Bytes(after, guardBytes))
		r.writePoison()
	} else {
		d.slowCall.Lock()
		defer d.slowCall.Unlock()
		s, err := d.drv.NewStream(0)
		if err != nil {
			return d.seen(err)
		}
		var pinner goruntime.Pinner // which also keeps it off the stack
		pinner.Pin(&guards[0])
		defer pinner.Unpin()
		err = errors.Join(d.drv.Copy(s, sys.Addr(guards), addr, guardBytes), d.drv.Copy(s, sys.Addr(guards[guardBytes:]), after, guardBytes),
			d.drv.Set(s, addr, poison, 1, size))
		until(func() bool { idle, err := d.drv.QueryStream(s); return idle || err != nil })
		if err = errors.Join(err, d.drv.DestroyStream(s)); err != nil {
			return d.seen(err)
		}
	}
	for i, side := range []string{"before", "after"} {
		if n := guardBytes - bytes.Count(guards[i*guardBytes:][:guardBytes], []byte{poison}); n > 0 {
			return errorf(ErrCorrupt, "%d bytes were written %s the buffer of %d bytes at %#x", n, side, b.bytes, addr+guardBytes)
		}
	}
	return nil
}
