package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ambi/ambi/internal/driver"
)

// alignment is what HIP and CUDA give, and the pool counts on. OpenCL promises only half of it.
const alignment = 256

// memory is a context's allocations. OpenCL cannot say what an address is, nor how much is in use.
type memory struct {
	changing sync.Mutex

	mu     sync.RWMutex
	blocks []*block // by address
	own    []*block // those among them that the backend uses itself

	mirrored atomic.Int64  // how many blocks are
	frees    atomic.Uint64 // after one, an address may mean something else
	anchor   atomic.Uintptr
}

// A block is one allocation, or one registered range.
type block struct {
	addr  uintptr
	bytes int
	kind  driver.Kind
	seat  *seat
	free  func() error
	freed atomic.Bool

	mirrored   bool // kernels cannot reach it
	registered bool // it is the user's, and the platform knows nothing of it

	twinsMu sync.Mutex
	twins   map[*seat]*block
}

func (m *memory) searchLocked(addr uintptr) (int, bool) {
	return slices.BinarySearchFunc(m.blocks, addr, func(b *block, addr uintptr) int { return cmp.Compare(b.addr, addr) })
}

// find returns the block that holds an address, or nil.
func (m *memory) find(addr uintptr) *block {
	m.mu.RLock()
	defer m.mu.RUnlock()
	i, exact := m.searchLocked(addr)
	if exact {
		return m.blocks[i]
	} else if i > 0 && addr-m.blocks[i-1].addr < uintptr(m.blocks[i-1].bytes) {
		return m.blocks[i-1]
	}
	return nil
}

// add reports whether the block overlaps no other.
func (m *memory) add(b *block) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	i, _ := m.searchLocked(b.addr)
	if i < len(m.blocks) && m.blocks[i].addr-b.addr < uintptr(b.bytes) || i > 0 && b.addr-m.blocks[i-1].addr < uintptr(m.blocks[i-1].bytes) {
		return false
	}
	if m.blocks = slices.Insert(m.blocks, i, b); b.mirrored {
		m.mirrored.Add(1)
	}
	return true
}

func (m *memory) remove(addr uintptr) *block {
	m.mu.Lock()
	defer m.mu.Unlock()
	i, exact := m.searchLocked(addr)
	if !exact {
		return nil
	}
	b := m.blocks[i]
	if m.blocks = slices.Delete(m.blocks, i, i+1); b.mirrored {
		m.mirrored.Add(-1)
	}
	return b
}

func (d *device) MemInfo() (free, total int, err error) {
	c, err := d.context()
	if err != nil {
		return 0, 0, err
	}
	return max(d.info.Bytes-int(c.seatOf(d.id).used.Load()), 0), d.info.Bytes, nil
}

func (d *device) Alloc(kind driver.Kind, bytes int) (uintptr, error) {
	c, err := d.context()
	if err != nil {
		return 0, err
	}
	b, err := c.alloc(c.seatOf(d.id), kind, bytes)
	if err != nil {
		return 0, err
	}
	return b.addr, nil
}

func (c *clContext) alloc(s *seat, kind driver.Kind, bytes int) (*block, error) {
	if bytes > s.largest {
		return nil, driver.Errorf(driver.ErrOutOfMemory, "%d bytes at once, and %v allocates at most %d", bytes, s.card, s.largest)
	}
	b := &block{bytes: bytes, kind: kind, seat: s, mirrored: kind != driver.DeviceMemory && c.sharing == coarse}
	// Platforms hand out more than there is, and fail only when a kernel uses it.
	if b.count(1) > s.info.Bytes {
		b.count(-1)
		return nil, driver.Errorf(driver.ErrOutOfMemory, "%d more bytes do not fit in the %d of %v", bytes, s.info.Bytes, s.card)
	}
	var err error
	b.addr, b.free, err = c.obtain(b, bytes)
	if err == nil && b.addr%alignment != 0 {
		if err = b.free(); err == nil {
			b.addr, b.free, err = c.obtain(b, bytes+alignment)
			b.addr += -b.addr % alignment
		}
	}
	if err == nil && !c.memory.add(b) {
		err = errors.Join(invalid("the new allocation is at %#x, where registered memory was unmapped", b.addr), b.free())
	}
	if err != nil {
		b.count(-1)
		return nil, err
	}
	return b, nil
}

// count adds the block to its device's bytes in use, or takes it away, and returns them.
func (b *block) count(sign int64) int {
	if b.kind != driver.DeviceMemory {
		return 0
	}
	return int(b.seat.used.Add(sign * int64(b.bytes)))
}

// obtain asks OpenCL for the memory of a block.
func (c *clContext) obtain(b *block, bytes int) (addr uintptr, free func() error, err error) {
	onDevice := b.kind == driver.DeviceMemory
	switch {
	case b.mirrored:
		return c.pin(b.seat, bytes)
	case c.sharing == unified:
		if onDevice {
			addr, err = create(&c.intel.allocDevice, c.handle, b.seat.id, 0, uintptr(bytes), 0)
		} else {
			addr, err = create(&c.intel.allocHost, c.handle, 0, uintptr(bytes), 0)
		}
		if err != nil {
			err = fmt.Errorf("%w: %w", driver.ErrOutOfMemory, err)
		}
		return addr, func() error { return hot(&c.intel.free, c.handle, addr) }, err
	}
	flags := uintptr(memReadWrite)
	if c.sharing == fine && (!onDevice || b.seat.cpu) {
		flags |= memFine
	}
	if c.hostAtomics && !onDevice {
		flags |= memAtomics
	}
	if c.oneAtATime(func() { addr = c.svmAlloc.Pointer(c.handle, flags, uintptr(bytes), 0) }); addr == 0 {
		return 0, nil, driver.Errorf(driver.ErrOutOfMemory, "%s gave no %d bytes", c.svmAlloc.Name, bytes)
	}
	return addr, func() error { c.oneAtATime(func() { c.svmFree.Call(c.handle, addr) }); return nil }, nil
}

// oneAtATime is for allocating and freeing. If those overlap, NVIDIA's platform can lose track of the new
// memory, and crashes at its first use.
func (c *clContext) oneAtATime(f func()) {
	if c.sharing == coarse {
		c.memory.changing.Lock()
		defer c.memory.changing.Unlock()
	}
	f()
}

// allocOwn is alloc for memory that lasts as long as the context.
func (c *clContext) allocOwn(s *seat, kind driver.Kind, bytes int) (uintptr, error) {
	b, err := c.alloc(s, kind, bytes)
	if err != nil {
		return 0, err
	}
	c.memory.mu.Lock()
	defer c.memory.mu.Unlock()
	c.memory.own = append(c.memory.own, b)
	return b.addr, nil
}

func (c *clContext) freeOwn() (err error) {
	c.memory.mu.Lock()
	own := c.memory.own
	c.memory.own = nil
	c.memory.mu.Unlock()
	for _, b := range own {
		err = errors.Join(err, c.free(b.addr))
	}
	return err
}

func (d *device) Free(_ driver.Kind, addr uintptr) error {
	c, err := d.context()
	if err != nil {
		return err
	}
	return c.free(addr)
}

func (c *clContext) free(addr uintptr) (err error) {
	b := c.memory.remove(addr)
	if b == nil {
		return invalid("%#x is not the start of an allocation", addr)
	}
	c.fetches.forget(b)
	c.memory.frees.Add(1)
	for _, twin := range b.twins {
		err = errors.Join(err, c.free(twin.addr))
	}
	b.count(-1)
	return errors.Join(err, b.free())
}

func (d *device) Locate(addr uintptr) (driver.Place, error) {
	c, err := d.context()
	if err != nil {
		return driver.Place{}, err
	}
	b := c.memory.find(addr)
	if b == nil {
		return driver.Place{}, nil
	}
	return driver.Place{Kind: b.kind, Ordinal: d.team.ordinal(b.seat.id), Base: b.addr, Bytes: b.bytes}, nil
}
