package native

import (
	"errors"
	"unsafe"

	"github.com/ambi/ambi/internal/driver"
)

func (d *Device) MemInfo() (free, total int, err error) {
	err = d.Do(&d.rt.MemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, total, err
}

func (d *Device) Alloc(kind driver.Kind, bytes int) (uintptr, error) {
	switch kind {
	case driver.PinnedMemory:
		return d.Get(&d.rt.HostAlloc, uintptr(bytes), uintptr(hostPortable|hostMapped|d.rt.HostFlags))
	case driver.ManagedMemory:
		return d.Get(&d.rt.MallocManaged, uintptr(bytes), attachGlobal)
	default:
		return d.Get(&d.rt.Malloc, uintptr(bytes))
	}
}

func (d *Device) Free(kind driver.Kind, addr uintptr) error {
	if kind == driver.PinnedMemory {
		return d.Hot(&d.rt.HostFree, addr)
	}
	return d.Hot(&d.rt.Free, addr)
}

func (d *Device) Register(addr uintptr, bytes int) (uintptr, error) {
	if err := d.Hot(&d.rt.HostRegister, addr, uintptr(bytes), hostPortable|hostMapped); err != nil {
		return 0, err
	}
	mapped, err := d.Get(&d.rt.HostDevicePointer, addr, 0)
	if err != nil {
		return 0, errors.Join(err, d.Unregister(addr))
	}
	return mapped, nil
}

func (d *Device) Unregister(addr uintptr) error { return d.Hot(&d.rt.HostUnregister, addr) }

// PointerAttributes has room for every version's structure. All start with these two fields.
type PointerAttributes struct {
	Kind, Device int32
	Rest         [30]int32
}

// LocateWith implements Locate, given the vendor's way to read the kind.
func (d *Device) LocateWith(addr uintptr, kindOf func(*PointerAttributes) driver.Kind) (place driver.Place, err error) {
	var attributes PointerAttributes
	err = d.Do(&d.rt.PointerGetAttributes, uintptr(unsafe.Pointer(&attributes)), addr)
	if CodeOf(err) == CodeInvalidValue { // older versions' answer for ordinary memory
		return place, nil
	}
	if err != nil {
		return place, err
	}
	if place.Kind = kindOf(&attributes); place.Kind == driver.Unknown {
		return place, nil
	}
	place.Ordinal = int(attributes.Device)
	if d.Do(&d.rt.MemGetAddressRange, uintptr(unsafe.Pointer(&place.Base)), uintptr(unsafe.Pointer(&place.Bytes)), addr) != nil {
		place.Base, place.Bytes = 0, 0
	}
	return place, nil
}

func (d *Device) Prefetch(s driver.Stream, addr uintptr, bytes int, toHost bool) error {
	to := d.info.Ordinal
	if toHost {
		to = CPUDevice
	}
	return d.Hot(&d.rt.Prefetch, addr, uintptr(bytes), uintptr(to), uintptr(s))
}

func (d *Device) Advise(addr uintptr, bytes int, advice driver.Advice) error {
	return d.Hot(&d.rt.Advise, addr, uintptr(bytes), uintptr(advice), uintptr(d.info.Ordinal))
}

func (d *Device) CanAccess(owner driver.Device) (bool, error) {
	can, err := d.rt.Int(&d.rt.CanAccessPeer, uintptr(d.info.Ordinal), uintptr(owner.Info().Ordinal))
	return can != 0, err
}

func (d *Device) EnablePeer(owner driver.Device) error {
	err := d.Hot(&d.rt.EnablePeerAccess, uintptr(owner.Info().Ordinal), 0)
	if err != nil && CodeOf(err) != codePeerOn {
		return err
	}
	// That call does not cover mapped pages.
	return owner.(interface{ admit(ordinal int) error }).admit(d.info.Ordinal)
}
