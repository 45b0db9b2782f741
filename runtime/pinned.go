package runtime

import (
	"context"
	goruntime "runtime"
	"sync"
	"unsafe"

	"github.com/ambi/ambi/internal/sys"
)

// A Pinned buffer is host memory that devices reach directly, so a [Copy] to or from it is truly
// asynchronous and runs at the speed of the bus. Kernels can use it too, on any device.
type Pinned[T any] struct{ Buffer[T] }

// AllocPinned is [Alloc] for the pool of pinned memory.
func AllocPinned[T any](s *Stream, n int) (p Pinned[T], err error) {
	size, err := sizeOf[T]()
	if err == nil {
		p.h, err = s.alloc(n, size, true)
	}
	return p, wrap("alloc pinned", err)
}

// elements returns memory that Go can reach, and that is not Go's own or is kept alive by m.
func elements[T any](m *ref, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(sys.Bytes(m.hostAddr(), m.bytes)))), n)
}

// Host waits for the queued work that uses the buffer, and then calls f with its elements. Work
// that would use the buffer meanwhile gives [ErrBusy]. f must not keep the slice.
func (p Pinned[T]) Host(ctx context.Context, f func([]T) error) error {
	if f == nil {
		return wrap("host", errNil("function"))
	}
	m := p.h.ref()
	err, userErr := m.host(ctx, func() error { return f(elements[T](&m, p.Len())) })
	if err != nil {
		return wrap("host", err)
	}
	return userErr
}

// Data returns the elements with none of the checks of Host: the caller must keep clear of queued
// work, and drop the slice before Free. It returns nil for a buffer that has been freed.
func (p Pinned[T]) Data() []T {
	m := p.h.ref()
	if m.res == nil || p.Kind() != PinnedMemory || m.acquire(0) != nil {
		return nil
	}
	defer m.res.release()
	m.res.poisonFromHost()
	return elements[T](&m, p.Len())
}

// Slice is [Buffer.Slice] for a pinned buffer.
func (p Pinned[T]) Slice(i, j int) (Pinned[T], error) {
	b, err := p.Buffer.Slice(i, j)
	return Pinned[T]{b}, err
}

// registrations has a channel for each registered resource, closed when the vendor has let go.
var registrations sync.Map

// Register pins memory that the caller got from mmap or from C, and returns it as a buffer. It
// must stay mapped until [Unregister] has returned. Any slice can be copied without this: see
// [Upload].
func Register[T any](s *Stream, memory []T) (p Pinned[T], err error) {
	var m ref
	if _, err = sizeOf[T](); err == nil {
		m, err = s.register(sys.AsBytes(memory))
	}
	p.h = m.handle()
	return p, wrap("register", err)
}

func (s *Stream) register(memory []byte) (ref, error) {
	if err := s.enter(); err != nil {
		return ref{}, err
	}
	d := s.q.dev
	defer d.leave()
	m := ref{stream: s.base, kind: uint8(PinnedMemory)}
	if len(memory) == 0 {
		return m, nil
	}
	host := sys.Addr(memory)
	place, err := d.drv.Locate(host)
	if err == nil && Kind(place.Kind) != HostMemory {
		return ref{}, errorf(ErrInvalid, "it is already %v memory", Kind(place.Kind))
	}
	if err == nil {
		m.addr, err = d.drv.Register(host, len(memory))
	}
	if err != nil {
		return ref{}, d.seen(err)
	}
	m.res, m.bytes = &resource{offset: host - m.addr}, len(memory)
	released := make(chan struct{})
	registrations.Store(m.res, released)
	m.res.retire = d.hold(heldMemory, func() error {
		defer goruntime.KeepAlive(memory) // in case it is Go's after all
		defer registrations.Delete(m.res)
		defer close(released)
		return d.slowly(func() error { return d.drv.Unregister(host) })
	}).dropAfter
	return m, nil
}

// Unregister frees a buffer that [Register] returned, and waits until the work that uses it has
// finished and the vendor has let go of the memory, which may wait for the whole device. If ctx ends
// first, that goes on in the background, and Unregister can be called again.
func Unregister[T any](ctx context.Context, p Pinned[T]) error {
	return wrap("unregister", unregister(ctx, p.h.ref()))
}

func unregister(ctx context.Context, m ref) error {
	if err := checkContext(ctx); err != nil || m.res == nil {
		return err
	}
	released, registered := registrations.Load(m.res)
	if !registered && m.stale() {
		return nil
	}
	d := m.res.stream.Load().Device()
	switch {
	case m.view || !registered && d.check() == nil:
		return errorf(ErrInvalid, "the buffer is not one that Register returned")
	case !registered || inHoldingCallback():
		return d.check()
	}
	_ = m.free() // an earlier call may have
	select {
	case <-released.(chan struct{}):
		return nil
	case <-d.healthy.Done():
		return d.lost()
	case <-ctx.Done():
		return ctx.Err()
	}
}
