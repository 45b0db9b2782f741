package opencl

import (
	"errors"

	"github.com/ambi/ambi/internal/driver"
)

// Go and kernels share pinned memory, at one address. A device with only coarse-grained memory has
// nothing of the kind, and none has it for a range that the user registers. Such a block is mirrored:
// it is the host's memory, which copies take as it is, and gets a twin on each device whose kernels
// use it. A launch is given the twin, between a copy to it and a copy back.

// pin returns host memory that the platform has made ready for copies.
func (c *clContext) pin(s *seat, bytes int) (addr uintptr, free func() error, err error) {
	q, err := c.seatQueue(s, &s.setup)
	if err != nil {
		return 0, nil, err
	}
	buffer, err := create(&c.createBuffer, c.handle, memReadWrite|memOnHost, uintptr(bytes), 0)
	if err != nil {
		return 0, nil, err
	}
	if addr, err = create(&c.mapBuffer, q.handle, buffer, blocking, mapRead|mapWrite, 0, uintptr(bytes), 0, 0, 0); err != nil {
		return 0, nil, errors.Join(err, hot(&c.releaseBuffer, buffer))
	}
	return addr, func() error {
		return errors.Join(hot(&c.unmap, q.handle, buffer, addr, 0, 0, 0), hot(&c.finish, q.handle), hot(&c.releaseBuffer, buffer))
	}, nil
}

func (d *device) Register(addr uintptr, bytes int) (uintptr, error) {
	c, err := d.context()
	if err != nil {
		return 0, err
	}
	b := &block{addr: addr, bytes: bytes, kind: driver.PinnedMemory, seat: c.seatOf(d.id), mirrored: true, registered: true, free: func() error { return nil }}
	if !c.memory.add(b) {
		return 0, invalid("part of it is already registered")
	}
	return addr, nil
}

func (d *device) Unregister(addr uintptr) error { return d.Free(driver.PinnedMemory, addr) }

// twinOf returns the address that stands on the queue's device for one in b, and is aligned as it is.
// A new twin is all zeros, which is an empty failure record.
func (q *queue) twinOf(b *block, addr uintptr) (uintptr, error) {
	b.twinsMu.Lock()
	defer b.twinsMu.Unlock()
	lead := b.addr % alignment
	if twin := b.twins[q.seat]; twin != nil {
		return twin.addr + lead + addr - b.addr, nil
	}
	c := q.context
	setup, err := c.seatQueue(q.seat, &q.seat.setup)
	if err != nil {
		return 0, err
	}
	twin, err := c.alloc(q.seat, driver.DeviceMemory, int(lead)+b.bytes)
	if err != nil {
		return 0, err
	}
	if err = errors.Join(setup.fill(twin.addr, 0, 1, twin.bytes), hot(&c.finish, setup.handle)); err != nil {
		return 0, errors.Join(err, c.free(twin.addr))
	}
	if b.twins == nil {
		b.twins = map[*seat]*block{}
	}
	b.twins[q.seat] = twin
	return twin.addr + lead + addr - b.addr, nil
}

// mirroredAt returns the mirrored block that holds an address, or nil.
func (m *memory) mirroredAt(addr uintptr) *block {
	if m.mirrored.Load() > 0 {
		if b := m.find(addr); b != nil && b.mirrored {
			return b
		}
	}
	return nil
}

// set is fill for any memory.
func (q *queue) set(addr uintptr, value uint32, width, count int) error {
	b := q.context.memory.mirroredAt(addr)
	if b == nil {
		return q.fill(addr, value, width, count)
	}
	twin, err := q.twinOf(b, addr)
	if err == nil {
		err = q.fill(twin, value, width, count)
	}
	if err != nil {
		return err
	}
	return q.copy(addr, twin, width*count)
}
