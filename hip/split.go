package hip

import (
	"sync"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/sys"
)

// HIP takes each mapping for an allocation of its own, and refuses a copy or a fill that crosses
// from one to the next. This file cuts them at the seams.

// unbroken returns how many of the bytes at each address come before a seam.
func (d *device) unbroken(bytes int, addrs ...uintptr) int {
	for _, peer := range d.all {
		for _, addr := range addrs {
			bytes = peer.(*device).WithinMapping(addr, bytes)
		}
	}
	return bytes
}

func (d *device) Copy(s driver.Stream, dst, src uintptr, bytes int) error {
	for bytes > 0 {
		n := d.unbroken(bytes, dst, src)
		if err := d.Device.Copy(s, dst, src, n); err != nil {
			return err
		}
		dst, src, bytes = dst+uintptr(n), src+uintptr(n), bytes-n
	}
	return nil
}

// CopyPeer is Copy, as it is inside HIP. Unlike HIP's own, it can be captured.
func (d *device) CopyPeer(s driver.Stream, dst uintptr, _ driver.Device, src uintptr, _ driver.Device, bytes int) error {
	return d.Copy(s, dst, src, bytes)
}

func (d *device) Set(s driver.Stream, addr uintptr, value uint32, width, count int) error {
	for bytes := width * count; bytes > 0; {
		n := d.unbroken(bytes, addr)
		if head := int(-addr % 8); n < head && d.lib.has(shortFill) {
			return d.setBytes(s, addr, value, width, n)
		}
		if err := d.Device.Set(s, addr, value, width, n/width); err != nil {
			return err
		}
		addr, bytes = addr+uintptr(n), bytes-n
	}
	return nil
}

// everyByte is pinned memory that holds each value at its own offset. The process keeps it.
var everyByte struct {
	sync.Mutex
	addr uintptr
}

func (d *device) byteTable() (addr uintptr, err error) {
	everyByte.Lock()
	defer everyByte.Unlock()
	if everyByte.addr == 0 {
		if addr, err = d.Alloc(driver.PinnedMemory, 256); err != nil {
			return 0, err
		}
		for i := range 256 {
			sys.Bytes(addr, 256)[i] = byte(i)
		}
		everyByte.addr = addr
	}
	return everyByte.addr, nil
}

// setBytes is Set without HIP's fill: see shortFill.
func (d *device) setBytes(s driver.Stream, addr uintptr, value uint32, width, bytes int) error {
	table, err := d.byteTable()
	for i := 0; i < bytes && err == nil; i++ {
		err = d.Device.Copy(s, addr+uintptr(i), table+uintptr(byte(value>>(i%width*8))), 1)
	}
	return err
}

func (d *device) CopyRect(s driver.Stream, r driver.Rect) error {
	for r.Rows > 0 {
		// HIP wants room for the whole pitch of the last row too.
		part := r
		part.Rows = min(d.unbroken(r.Rows*r.DstPitch, r.Dst)/r.DstPitch, d.unbroken(r.Rows*r.SrcPitch, r.Src)/r.SrcPitch, r.Rows-1)
		var err error
		if part.Rows > 0 {
			err = d.Device.CopyRect(s, part)
		} else {
			part.Rows, err = 1, d.Copy(s, r.Dst, r.Src, r.Width)
		}
		if err != nil {
			return err
		}
		r.Dst += uintptr(part.Rows * r.DstPitch)
		r.Src += uintptr(part.Rows * r.SrcPitch)
		r.Rows -= part.Rows
	}
	return nil
}
