package runtime

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/sys"
)

// Copy queues a copy between two ranges of the same length, which must not overlap. One side may be
// on another device, with or without peer access. Pinned memory is read or written after Copy has
// returned: wait with Sync or Host. The vendors make a copy from pinned to pinned memory wait for the
// stream.
func Copy[T any](s *Stream, dst, src Memory[T]) error {
	to, from := refOf(dst), refOf(src)
	err := s.check()
	if err == nil && to.bytes != from.bytes {
		err = errLengths[T](to.bytes, from.bytes)
	}
	if err == nil {
		err = s.copy(to, from, driver.Rect{Width: to.bytes, Rows: 1})
	}
	return wrap("copy", err)
}

func errLengths[T any](dst, src int) error {
	size, _ := sizeOf[T]()
	size = max(size, 1)
	return errorf(ErrLength, "the destination has %d elements, and the source %d", dst/size, src/size)
}

// A Rect is Rows rows of Cols elements. A stride is the elements from the start of one row to the
// start of the next; 0 means Cols.
type Rect struct {
	Rows, Cols           int
	DstStride, SrcStride int
}

// Copy2D is [Copy] for a rectangle that starts at the first element of each side. Use Slice to start
// elsewhere.
func Copy2D[T any](s *Stream, dst, src Memory[T], r Rect) error {
	size, err := sizeOf[T]()
	if err == nil {
		err = s.copy2D(refOf(dst), refOf(src), r, size)
	}
	return wrap("copy 2D", err)
}

func (s *Stream) copy2D(to, from ref, r Rect, size int) error {
	if err := s.check(); err != nil {
		return err
	}
	if r.Rows < 0 || r.Cols < 0 {
		return errorf(ErrRange, "%d rows of %d elements", r.Rows, r.Cols)
	}
	if r.Rows == 0 || r.Cols == 0 {
		return s.copy(to, from, driver.Rect{})
	}
	pitch := func(side string, m ref, stride int) (int, error) {
		if stride == 0 {
			stride = r.Cols
		}
		n := m.bytes / size
		if stride < r.Cols || r.Cols > n || r.Rows-1 > (n-r.Cols)/stride {
			return 0, errorf(ErrRange, "%d rows of %d elements, %d apart, in a %s of %d", r.Rows, r.Cols, stride, side, n)
		}
		return min(stride, n) * size, nil
	}
	dstPitch, err := pitch("destination", to, r.DstStride)
	if err != nil {
		return err
	}
	srcPitch, err := pitch("source", from, r.SrcStride)
	if err != nil {
		return err
	}
	return s.copy(to, from, driver.Rect{DstPitch: dstPitch, SrcPitch: srcPitch, Width: r.Cols * size, Rows: r.Rows})
}

func (s *Stream) copy(to, from ref, r driver.Rect) error {
	q, d := s.q, s.q.dev
	if to.stale() || from.stale() {
		return ErrFreed
	}
	bridge := false // between two devices of a runtime, one of them ours, with no peer access
	for _, sides := range [][2]*ref{{&to, &from}, {&from, &to}} {
		if err := d.reaches(sides[0]); err != nil {
			far, near := sides[0].stream.Device(), sides[1]
			if bridge = far.rt == d.rt && near.stream.Device() == d && near.memory() == DeviceMemory; !bridge {
				return err
			}
		}
	}
	if r.Dst, r.Src = to.addr, from.addr; overlaps(r) {
		return errorf(ErrInvalid, "the destination overlaps the source")
	}
	f, err := q.submit([]ref{to, from}, func() error {
		r.Dst, r.Src = to.hostAddr(), from.hostAddr()
		if r.Rows > 1 && !bridge && max(r.DstPitch, r.SrcPitch) <= math.MaxInt32 {
			return d.drv.CopyRect(q.handle, r)
		}
		for row := 0; row < r.Rows && r.Width > 0; row++ {
			dst, src := r.Dst+uintptr(row*r.DstPitch), r.Src+uintptr(row*r.SrcPitch)
			var err error
			if bridge {
				err = d.drv.CopyPeer(q.handle, dst, to.stream.Device().drv, src, from.stream.Device().drv, r.Width)
			} else {
				err = d.drv.Copy(q.handle, dst, src, r.Width)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	// Go will want the memory back, and should not wait for what is queued after the copy.
	if q.capture == nil && (to.memory() == PinnedMemory || from.memory() == PinnedMemory) {
		q.want(f.Seq)
	}
	return err
}

func overlaps(r driver.Rect) bool {
	width := uintptr(r.Width)
	if r.Rows == 0 || r.Dst+uintptr((r.Rows-1)*r.DstPitch)+width <= r.Src || r.Src+uintptr((r.Rows-1)*r.SrcPitch)+width <= r.Dst {
		return false
	}
	for i, j := 0, 0; i < r.Rows && j < r.Rows; {
		switch dst, src := r.Dst+uintptr(i*r.DstPitch), r.Src+uintptr(j*r.SrcPitch); {
		case dst+width <= src:
			i++
		case src+width <= dst:
			j++
		default:
			return true
		}
	}
	return false
}

// Fill queues a store of value in every element.
func Fill[T any](s *Stream, dst Memory[T], value T) error {
	err := s.check()
	if err == nil {
		err = s.fill(refOf(dst), sys.AsBytes([]T{value}))
	}
	return wrap("fill", err)
}

func (s *Stream) fill(m ref, pattern []byte) error {
	q, drv := s.q, s.q.dev.drv
	return s.submit([]ref{m}, func() error {
		if m.bytes == 0 {
			return nil
		}
		addr, width := m.hostAddr(), 4
		for (addr|uintptr(len(pattern)))%uintptr(width) != 0 {
			width /= 2
		}
		word := func(i int) uint32 {
			var b [4]byte
			copy(b[:], pattern[i:i+width])
			return binary.LittleEndian.Uint32(b[:])
		}
		if bytes.Equal(pattern[width:], pattern[:len(pattern)-width]) {
			return drv.Set(q.handle, addr, word(0), width, m.bytes/width)
		}
		// The vendors fill with one word at most. So write one element, and keep doubling it.
		for i := 0; i < len(pattern); i += width {
			if err := drv.Set(q.handle, addr+uintptr(i), word(i), width, 1); err != nil {
				return err
			}
		}
		for n := len(pattern); n < m.bytes; n *= 2 {
			if err := drv.Copy(q.handle, addr+uintptr(n), addr, min(n, m.bytes-n)); err != nil {
				return err
			}
		}
		return nil
	})
}
