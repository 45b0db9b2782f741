package runtime

import (
	"errors"
	"sync"

	"github.com/ambi/ambi/internal/driver"
)

// Ownership says who destroys something that other code made.
type Ownership bool

const (
	// Borrowed things are never destroyed by ambi. Their owner must keep them until they are closed
	// or freed here, and the work that ambi queued with them has finished.
	Borrowed Ownership = false
	// Owned things are destroyed by ambi, exactly once, when they are closed or freed and their
	// work has finished. If adoption fails, they are still the caller's.
	Owned Ownership = true
)

// claims are the handles that some runtime in the process will destroy.
var claims sync.Map

type claim struct {
	backend Backend
	machine *Runtime // for CPU devices, whose handles mean nothing to another runtime
	kind    holdingKind
	handle  uintptr
}

func (d *Device) claimOf(kind holdingKind, handle uintptr) claim {
	c := claim{backend: d.rt.backend, kind: kind, handle: handle}
	if d.info.HostMemory {
		c.machine = d.rt
	}
	return c
}

// claim reports whether the handle was nobody's.
func (d *Device) claim(kind holdingKind, handle uintptr) bool {
	_, taken := claims.LoadOrStore(d.claimOf(kind, handle), true)
	return !taken
}

func (d *Device) unclaim(kind holdingKind, handle uintptr) { claims.Delete(d.claimOf(kind, handle)) }

var errClaimed = errorf(ErrInvalid, "ambi already owns it, and would destroy it twice: borrow it")

// The vendors' special handles. The legacy stream is the null stream under another name.
const (
	legacyStream    = 1
	perThreadStream = 2
)

// AdoptStream wraps a stream that other code made on this device. The caller must close it. Its
// Sync also waits for what that code has queued.
func (d *Device) AdoptStream(handle StreamHandle, own Ownership) (*Stream, error) {
	if err := d.enter(); err != nil {
		return nil, wrap("adopt stream", err)
	}
	defer d.leave()
	q, err := d.adoptQueue(handle, own)
	if err != nil {
		return nil, wrap("adopt stream", err)
	}
	return newStream(q, ownStream), nil
}

func (d *Device) adoptQueue(handle StreamHandle, own Ownership) (*queue, error) {
	switch handle {
	case 0, legacyStream:
		return nil, errorf(ErrInvalid, "that is the null stream: use NullStream")
	case perThreadStream:
		return nil, errorf(ErrInvalid, "the per-thread stream means nothing to a goroutine: use Do")
	}
	if err := d.drv.CheckStream(driver.Stream(handle)); err != nil {
		return nil, d.seen(err)
	}
	if own == Owned && !d.claim(heldStream, uintptr(handle)) {
		return nil, errClaimed
	}
	return d.newQueue(driver.Stream(handle), queueConfig{owned: own == Owned, shared: true}), nil
}

// AdoptEvent wraps an event that other code has recorded on this device, and does not record
// again. The caller must close it.
func (d *Device) AdoptEvent(handle EventHandle, own Ownership) (*Event, error) {
	e, err := d.adoptEvent(driver.Event(handle), own)
	return e, wrap("adopt event", err)
}

func (d *Device) adoptEvent(handle driver.Event, own Ownership) (*Event, error) {
	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.leave()
	if handle == 0 {
		return nil, errorf(ErrInvalid, "the handle is null")
	}
	if _, err := d.drv.QueryEvent(handle); err != nil {
		return nil, d.seen(err)
	}
	if own == Owned && !d.claim(heldEvent, uintptr(handle)) {
		return nil, errClaimed
	}
	// It is the one operation of a queue that has no stream.
	q := d.newQueue(0, queueConfig{})
	q.holding.open.Store(false)
	e := q.newEvent(handle, own)
	q.mu.Lock()
	defer q.mu.Unlock()
	e.listLocked()
	q.countLocked(nil)
	q.closed.Store(true)
	return e, nil
}

// Adopt wraps device, pinned or managed memory that other code allocated, and orders every use of
// it after the work that has been queued on from.Stream. The caller must free it. To be owned, it
// must be a whole allocation, of a kind that the vendor's plain free takes.
func Adopt[T any](s *Stream, from Descriptor, own Ownership) (b Buffer[T], err error) {
	var m ref
	if from.Bytes < 0 {
		err = errorf(ErrRange, "a size of %d bytes", from.Bytes)
	} else if err = suits[T](from.Addr, from.Bytes); err == nil {
		m, err = s.adopt(from, own)
	}
	b.h = m.handle()
	return b, wrap("adopt", err)
}

func (s *Stream) adopt(from Descriptor, own Ownership) (ref, error) {
	if err := s.enter(); err != nil {
		return ref{}, err
	}
	d := s.q.dev
	defer d.leave()
	switch {
	case s.q.capture != nil:
		return ref{}, errorf(ErrCapturing, "adopt memory before the capture")
	case from.Ordinal != d.info.Ordinal:
		return ref{}, errorf(ErrWrongDevice, "the stream is on %v, and the memory is said to be on device %d", d, from.Ordinal)
	case from.Bytes == 0 && own == Borrowed:
		return ref{stream: s.base, kind: uint8(DeviceMemory)}, nil
	}
	kind, err := d.vetMemory(from, own)
	if err != nil {
		return ref{}, err
	}
	after, err := s.q.followForeign(from.Stream)
	if err != nil {
		return ref{}, err
	}
	if own == Owned && !d.claim(heldMemory, from.Addr) {
		return ref{}, errClaimed
	}
	held := d.hold(heldMemory, func() error {
		if own == Borrowed {
			return nil
		}
		d.unclaim(heldMemory, from.Addr)
		return d.slowly(func() error { return d.drv.Free(kind, from.Addr) })
	})
	r := &resource{retire: held.dropAfter, after: after}
	return ref{res: r, addr: from.Addr, bytes: from.Bytes, stream: s.base, kind: uint8(kind)}, nil
}

func (d *Device) vetMemory(from Descriptor, own Ownership) (kind driver.Kind, err error) {
	end := from.Addr + uintptr(from.Bytes)
	if from.Addr == 0 || end <= from.Addr {
		return 0, errorf(ErrRange, "%d bytes at %#x", from.Bytes, from.Addr)
	}
	if own == Owned && d.rt.poolHolding(from.Addr) != nil {
		return 0, errClaimed
	}
	// Mapped pages are each an allocation to the vendor, so a borrowed range may span several.
	for at := from.Addr; at < end; {
		place, err := d.drv.Locate(at)
		switch {
		case err != nil:
			return 0, d.seen(err)
		case place.Kind == driver.Unknown && at == from.Addr:
			return 0, errorf(ErrInvalid, "%#x is not memory that the vendor knows: Register pins host memory", at)
		case at != from.Addr && (place.Kind != kind || own == Owned && place.Bytes > 0):
			return 0, errorf(ErrRange, "the allocation ends before %d bytes", from.Bytes)
		case place.Kind == driver.DeviceMemory && place.Ordinal != d.info.Ordinal:
			return 0, errorf(ErrWrongDevice, "the stream is on %v, and the memory on device %d", d, place.Ordinal)
		case own == Owned && place.Bytes > 0 && place.Base != at:
			return 0, errorf(ErrInvalid, "%#x is inside an allocation, so it can only be borrowed", at)
		case place.Bytes > 0:
			at = max(at+1, place.Base+uintptr(place.Bytes))
		default: // the vendor gives no extent, so only the last byte can be checked
			at = max(at+1, end-1)
		}
		kind = place.Kind
	}
	return kind, nil
}

// followForeign makes q wait for what is on a stream that may be other code's.
func (q *queue) followForeign(handle StreamHandle) (after fence, err error) {
	from := q.dev.null.q
	if driver.Stream(handle) == q.handle {
		from = q
	} else if handle > legacyStream {
		if from, err = q.dev.adoptQueue(handle, Borrowed); err != nil {
			return after, err
		}
		defer func() { err = errors.Join(err, from.close()) }()
	}
	if after, err = from.enqueue(nil, func() error { return nil }); err == nil && from != q {
		_, err = q.Follow(after)
	}
	return after, err
}
