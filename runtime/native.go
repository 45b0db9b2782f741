package runtime

import (
	"slices"
	"sync"
)

// A StreamHandle is a hipStream_t or a cudaStream_t. A handle that is given to ambi must be alive:
// neither vendor can tell a stale one from a good one without risking a crash.
type StreamHandle uintptr

// An EventHandle is a hipEvent_t or a cudaEvent_t.
type EventHandle uintptr

// A ContextHandle is a CUcontext.
type ContextHandle uintptr

// Native calls f on a thread where the device is current, with the vendor's stream and the address
// of each of uses, so that f can have a vendor's library queue work on that stream. When f ends,
// also by a panic, that work is noted as using the memory.
//
// An address stays the same until its buffer is freed. If a library keeps one, name the buffer in
// each call that uses it.
func (s *Stream) Native(f func(stream StreamHandle, addrs []uintptr) error, uses ...Region) (err error) {
	if f == nil {
		return wrap("native", errNil("function"))
	}
	refs := make([]ref, len(uses))
	for i, m := range uses {
		refs[i] = refOf(m)
	}
	if err := s.lend(refs); err != nil {
		return wrap("native", err)
	}
	q, d := s.q, s.q.dev
	defer d.leave()
	defer q.release()
	defer releaseAll(refs)
	defer func() {
		if noted := q.countForeign(refs); err == nil {
			err = wrap("native", noted)
		}
	}()
	addrs := make([]uintptr, len(refs))
	for i := range refs {
		addrs[i] = refs[i].addr
	}
	if bound := d.drv.Bind(func() { err = d.rt.callUser(func() error { return f(StreamHandle(q.handle), addrs) }) }); bound != nil {
		return wrap("native", d.seen(bound))
	}
	return err
}

// lend readies the stream and the memory for other code. If it succeeds, the caller must release
// both, and leave the device.
func (s *Stream) lend(refs []ref) (err error) {
	if err := s.enter(); err != nil {
		return err
	}
	q := s.q
	if !q.retain() {
		q.dev.leave()
		return errStreamClosed
	}
	for i := 0; i < len(refs) && err == nil; i++ {
		err = q.dev.reaches(&refs[i])
	}
	if err == nil {
		_, err = q.enqueue(nil, func() error { return nil }) // records any mark that is due
	}
	if err == nil {
		_, err = q.acquire(refs)
	}
	if err != nil {
		q.release()
		q.dev.leave()
	}
	return err
}

// A Descriptor passes memory between ambi and other code, as the CUDA array interface does. The
// receiver orders its work after what has been queued on Stream.
type Descriptor struct {
	Addr    uintptr
	Bytes   int
	Ordinal int          // of the device
	Stream  StreamHandle // 0 is the null stream
}

// Export lends memory to other code, and orders the stream after all the work that uses it. The
// memory and the handle stay valid until release is called, even if they are freed and closed.
// By then the receiver's work must have finished, or be ordered before the end of that stream.
func (s *Stream) Export(m Region) (d Descriptor, release func(), err error) {
	d, release, err = s.export(refOf(m))
	return d, release, wrap("export", err)
}

func (s *Stream) export(m ref) (Descriptor, func(), error) {
	if s.valid() && s.q.capture != nil {
		return Descriptor{}, nil, errorf(ErrCapturing, "use Native inside a capture")
	}
	refs := []ref{m}
	if err := s.lend(refs); err != nil {
		return Descriptor{}, nil, err
	}
	q, r := s.q, m.res
	defer q.dev.leave()
	defer r.release()
	if r != nil {
		for _, f := range slices.DeleteFunc(r.lastUses(), func(f fence) bool { return queueOf(f) == q }) {
			if _, err := q.Follow(f); err != nil {
				q.release()
				return Descriptor{}, nil, err
			}
		}
		r.hold()
	}
	takeBack := func() {
		defer q.release()
		if r != nil {
			defer r.unhold()
		}
		if q.dev.enter() == nil {
			defer q.dev.leave()
			q.dev.rt.report("release export", q.countForeign(refs))
		}
	}
	return Descriptor{m.addr, m.bytes, q.dev.info.Ordinal, StreamHandle(q.handle)}, sync.OnceFunc(func() {
		if inHoldingCallback() { // which must not wait for the queue's lock
			go takeBack()
		} else {
			takeBack()
		}
	}), nil
}

// A Location says what an address is.
type Location struct {
	Kind    Kind  // HostMemory if the vendor does not know it
	Ordinal int   // of the device that holds it, or through which it was allocated
	Pool    *Pool // the pool of this runtime that holds it, live or cached; nil if it is other code's
}

// Locate says whose an address is, and of what kind. It asks through d, and knows every device.
func (d *Device) Locate(addr uintptr) (Location, error) {
	if err := d.enter(); err != nil {
		return Location{}, wrap("locate", err)
	}
	defer d.leave()
	if p := d.rt.poolHolding(addr); p != nil {
		return Location{p.kind, p.via().info.Ordinal, p}, nil
	}
	if addr == 0 {
		return Location{}, nil
	}
	place, err := d.drv.Locate(addr)
	return Location{Kind: Kind(place.Kind), Ordinal: place.Ordinal}, wrap("locate", d.seen(err))
}

func (rt *Runtime) poolHolding(addr uintptr) *Pool {
	pools := rt.pools.list()
	if i := slices.IndexFunc(pools, func(p *Pool) bool { return p.inner.Holds(addr) }); i >= 0 {
		return pools[i]
	}
	return nil
}
