package native

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/ambi/ambi/internal/driver"
)

// mappings are the pages that a device has mapped, and the other devices that may reach them.
type mappings struct {
	// peering keeps a new peer and a new mapping from missing each other.
	peering sync.RWMutex
	peers   []int

	mu  sync.RWMutex
	all []mapping // by address
}

type mapping struct {
	addr, handle uintptr
	bytes        int
}

// searchLocked returns the index of the first mapping that ends after addr.
func (m *mappings) searchLocked(addr uintptr) int {
	i, _ := slices.BinarySearchFunc(m.all, addr, func(e mapping, addr uintptr) int {
		if e.addr+uintptr(e.bytes) <= addr {
			return -1
		}
		return 1
	})
	return i
}

// WithinMapping returns how many of the bytes at addr come before the end of its mapping, or all
// of them if addr is in none.
func (d *Device) WithinMapping(addr uintptr, bytes int) int {
	m := &d.mappings
	m.mu.RLock()
	defer m.mu.RUnlock()
	if i := m.searchLocked(addr); i < len(m.all) && m.all[i].addr <= addr {
		return min(bytes, m.all[i].bytes-int(addr-m.all[i].addr))
	}
	return bytes
}

func (d *Device) prop() *allocationProp {
	return &allocationProp{kind: allocationPinned, location: location{LocationDevice, int32(d.info.Ordinal)}}
}

func (d *Device) PageSize() (int, error) {
	var size int
	// This needs no context, so that an unused device can have its pool.
	err := d.rt.Do(&d.rt.Granularity, uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(d.prop())), granularityRecommended)
	// HIP may answer 4 KiB, which would make for very many mappings.
	return max(size, 2<<20), err
}

func (d *Device) ReserveRange(bytes int) (uintptr, error) {
	addr, err := d.Get(&d.rt.AddressReserve, uintptr(bytes), 0, 0, 0)
	if err == nil && addr == 0 {
		err = fmt.Errorf("%w: %s reserved nothing", driver.ErrUnsupported, d.rt.AddressReserve.Name)
	}
	return addr, err
}

func (d *Device) ReleaseRange(addr uintptr, bytes int) error {
	return d.Hot(&d.rt.AddressFree, addr, uintptr(bytes))
}

func (d *Device) allow(addr uintptr, bytes int, ordinals ...int) error {
	descs := make([]accessDesc, len(ordinals))
	for i, ordinal := range ordinals {
		descs[i] = accessDesc{location{LocationDevice, int32(ordinal)}, accessReadWrite}
	}
	return d.Do(&d.rt.MemAllow, addr, uintptr(bytes), uintptr(unsafe.Pointer(&descs[0])), uintptr(len(descs)))
}

func (d *Device) Map(addr uintptr, bytes int) error {
	handle, err := d.Get(&d.rt.MemCreate, uintptr(bytes), uintptr(unsafe.Pointer(d.prop())), 0)
	if err != nil {
		return err
	}
	if err := d.Hot(&d.rt.MemMap, addr, uintptr(bytes), 0, handle, 0); err != nil {
		return errors.Join(err, d.Hot(&d.rt.MemRelease, handle))
	}
	m := &d.mappings
	m.peering.RLock()
	defer m.peering.RUnlock()
	if err := d.allow(addr, bytes, append([]int{d.info.Ordinal}, m.peers...)...); err != nil {
		return errors.Join(err, d.Hot(&d.rt.MemUnmap, addr, uintptr(bytes)), d.Hot(&d.rt.MemRelease, handle))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.all = slices.Insert(m.all, m.searchLocked(addr), mapping{addr, handle, bytes})
	return nil
}

func (d *Device) Unmap(addr uintptr, bytes int) error {
	m := &d.mappings
	m.peering.RLock()
	defer m.peering.RUnlock()
	if err := d.Hot(&d.rt.MemUnmap, addr, uintptr(bytes)); err != nil {
		return err
	}
	m.mu.Lock()
	i := m.searchLocked(addr)
	handle := m.all[i].handle
	m.all = slices.Delete(m.all, i, i+1)
	m.mu.Unlock()
	// An error would tell the pool that the pages are still there, and they are not.
	_ = d.Hot(&d.rt.MemRelease, handle)
	return nil
}

func (d *Device) admit(ordinal int) error {
	m := &d.mappings
	m.peering.Lock() // which also keeps m.all still
	defer m.peering.Unlock()
	if slices.Contains(m.peers, ordinal) {
		return nil
	}
	for _, e := range m.all {
		if err := d.allow(e.addr, e.bytes, ordinal); err != nil {
			return err
		}
	}
	m.peers = append(m.peers, ordinal)
	return nil
}
