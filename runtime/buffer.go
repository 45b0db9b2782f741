package runtime

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"sync"
	"unsafe"

	"github.com/ambi/ambi/internal/layout"
	"github.com/ambi/ambi/pool"
)

// A Buffer is elements of T that kernels can reach. It is a small value: copies of it stand for the
// same memory, and once one is freed, every use of any gives [ErrFreed]. Goroutines may share it.
// The zero Buffer is empty, and a null pointer to a kernel.
//
// A buffer can be used on any stream of its device, and its memory is not reused until all that
// work has finished. Ordering the work itself, between streams, is the caller's job.
type Buffer[T any] struct {
	_ [0]*T // keeps a conversion from changing T
	h handle
}

// A Region is a [Buffer], a [Pinned] buffer or a managed slice, of any element type.
type Region interface {
	Len() int
	Kind() Kind
	Device() *Device
	region() handle
}

// Memory is a [Region] whose elements are of type T.
type Memory[T any] interface {
	Region
	element(T)
}

func (b Buffer[T]) region() handle { return b.h }
func (b Buffer[T]) element(T)      {}

func handleOf(m Region) handle {
	if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return handle{}
	}
	return m.region()
}

func refOf(m Region) ref { return handleOf(m).ref() }

var plainTypes sync.Map // arrays and structs that hold no pointers

// sizeOf returns the size of an element type, if it can be one.
func sizeOf[T any]() (int, error) {
	t := reflect.TypeFor[T]()
	if t.Kind() > reflect.Complex128 {
		if err := checkElement(t); err != nil {
			return 0, err
		}
	}
	var zero T
	return int(unsafe.Sizeof(zero)), nil
}

func checkElement(t reflect.Type) error {
	if _, ok := plainTypes.Load(t); ok {
		return nil
	}
	if layout.HasPointers(t) {
		return errorf(ErrInvalid, "the element type %v holds Go pointers, which mean nothing to a device", t)
	}
	if t.Size() == 0 {
		return errorf(ErrInvalid, "the element type %v has no size", t)
	}
	plainTypes.Store(t, true)
	return nil
}

func bytesOf(n, size int) (int, error) {
	if n < 0 {
		return 0, errorf(ErrRange, "a length of %d", n)
	}
	high, bytes := bits.Mul64(uint64(n), uint64(size))
	if high != 0 || bytes > math.MaxInt {
		return 0, errorf(ErrTooLarge, "%d elements of %d bytes overflow a size", n, size)
	}
	return int(bytes), nil
}

// Alloc returns n elements from the stream's pool, with no initial value. The caller must free
// them; the garbage collector never does. T must hold no pointers, slices or strings.
//
// Alloc waits for the device only when memory is exhausted, and then cannot be cancelled:
// [Pool.Reserve] can.
func Alloc[T any](s *Stream, n int) (b Buffer[T], err error) {
	size, err := sizeOf[T]()
	if err == nil {
		b.h, err = s.alloc(n, size, false)
	}
	if err != nil {
		return b, wrap("alloc", err)
	}
	return b, nil
}

func (s *Stream) alloc(n, size int, pinned bool) (handle, error) {
	if err := s.check(); err != nil {
		return handle{}, err
	}
	bytes, err := bytesOf(n, size)
	if err != nil {
		return handle{}, err
	}
	q, p, cache := s.q, s.Pool(), &s.lane
	if pinned {
		p, cache = s.pinnedPool(), &s.pinnedLane
	}
	l := cache.Load()
	if l == nil || l.pool != p {
		if l, err = q.laneOf(p); err != nil {
			return handle{}, err
		}
		cache.Store(l)
	}
	if bytes == 0 {
		return ref{stream: s.base, kind: uint8(p.kind)}.handle(), nil
	}
	if q.dev.failAllocs.Load() > 0 && q.dev.failAllocs.Add(-1) >= 0 {
		stats := p.Stats()
		return handle{}, &pool.OutOfMemoryError{Asked: bytes, Live: stats.Live, Cached: stats.Cached, Limit: stats.Limit}
	}
	var block *pool.Block
	if l.guard {
		block, err = q.dev.allocGuarded(l.arena, bytes)
	} else {
		block, err = l.arena.Alloc(bytes)
	}
	if err != nil {
		return handle{}, err
	}
	r := resources.Get().(*resource)
	r.block, r.after = block, block.After()
	if r.stream.Load() != s.base {
		r.stream.Store(s.base)
	}
	h := handle{r, r.state.Load() | uint64(p.kind), block.Addr(), bytes}
	if l.poison {
		h.addr += r.startDebug(q.dev, p.kind, bytes, l.guard)
	} else if q.capture != nil {
		q.capture.allocated(h.ref())
	}
	return h, nil
}

// Free returns the buffer to its pool. It never blocks and never calls the vendor, and work that
// has been queued on the buffer is not harmed. A second Free gives [ErrFreed]. A view cannot be
// freed, and freeing an empty buffer does nothing.
func (b Buffer[T]) Free() error {
	if b.h.tag&tagView != 0 {
		return wrap("free", errorf(ErrInvalid, "a view cannot be freed: free the buffer that it is of"))
	}
	if b.h.tag&tagEmpty != 0 {
		return nil
	}
	if err := b.h.res.free(generationOf(b.h.tag)); err != nil {
		return wrap("free", err)
	}
	return nil
}

// Len returns the number of elements.
func (b Buffer[T]) Len() int {
	var zero T
	return b.h.bytes / max(1, int(unsafe.Sizeof(zero)))
}

// Bytes returns the size of the elements together.
func (b Buffer[T]) Bytes() int { return b.h.bytes }

// Kind returns where the memory lives.
func (b Buffer[T]) Kind() Kind { return b.h.memory() }

// Stream returns the stream on which the buffer was allocated, which may have been closed since, or
// nil if the buffer has been freed.
func (b Buffer[T]) Stream() *Stream { return b.h.ref().stream }

// Device returns the device of that stream.
func (b Buffer[T]) Device() *Device { return b.Stream().Device() }

// String describes the buffer, and does not read it.
func (b Buffer[T]) String() string {
	return fmt.Sprintf("[%d]%v in %v memory of %v", b.Len(), reflect.TypeFor[T](), b.Kind(), b.Device())
}

// Slice returns a view of the elements from i up to j, which is valid until the buffer is freed.
func (b Buffer[T]) Slice(i, j int) (Buffer[T], error) {
	if b.h.stale() {
		return Buffer[T]{}, wrap("slice", ErrFreed)
	}
	if i < 0 || j < i || j > b.Len() {
		return Buffer[T]{}, wrap("slice", errorf(ErrRange, "[%d:%d] of %d elements", i, j, b.Len()))
	}
	var zero T
	size := int(unsafe.Sizeof(zero))
	return Buffer[T]{h: b.h.part(i*size, (j-i)*size)}, nil
}

// View returns a view of the same bytes as elements of U, whose size and alignment must suit them.
func View[U any](m Region) (Buffer[U], error) {
	whole := handleOf(m)
	err := suits[U](whole.addr, whole.bytes)
	if whole.stale() {
		err = errors.Join(ErrFreed, err)
	}
	if err != nil {
		return Buffer[U]{}, wrap("view", err)
	}
	return Buffer[U]{h: whole.part(0, whole.bytes)}, nil
}

// suits says why a range cannot be elements of T, if it cannot.
func suits[T any](addr uintptr, bytes int) error {
	size, err := sizeOf[T]()
	t := reflect.TypeFor[T]()
	switch {
	case err != nil:
		return err
	case bytes%size != 0:
		return errorf(ErrLength, "%d bytes are not a whole number of %v", bytes, t)
	case addr%uintptr(t.Align()) != 0:
		return errorf(ErrInvalid, "%v needs an address that is a multiple of %d", t, t.Align())
	}
	return nil
}
