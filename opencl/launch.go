package opencl

import (
	"errors"
	"slices"
	"sync"
	"unsafe"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/sys"
)

// A kernel is a function of a module. Arguments are a cl_kernel's state, so each launch in progress
// has one of its own, and a launch that waits for room in its queue holds up no other.
type kernel struct {
	signature
	context *clContext
	program uintptr
	name    string

	mu   sync.Mutex
	idle []*instance
}

// An instance is a cl_kernel, and the heap memory of a launch.
type instance struct {
	handle uintptr

	// Each parameter has whole words in both. What OpenCL has already is not given again.
	words, given []uint64
	known        bool
	frees        uint64 // as of given
	reach, told  []uintptr
	reachesAll   bool

	mirrors       []mirror
	record        record
	global, local [3]uintptr
}

// A mirror is a range of host memory, and the twin that a launch has in its place.
type mirror struct {
	driver.Span
	twin    uintptr
	written bool
}

func (p *param) words() int { return max((p.Size+7)/8, 1) }

func (p *param) hasArgument() bool { return p.Role == value || p.Role == pointer }

func (k *kernel) take() (*instance, error) {
	k.mu.Lock()
	if n := len(k.idle) - 1; n >= 0 {
		in := k.idle[n]
		k.idle = k.idle[:n]
		k.mu.Unlock()
		return in, nil
	}
	k.mu.Unlock()
	words := 0
	for i := range k.Params {
		words += k.Params[i].words()
	}
	handle, err := k.context.newKernel(k.program, k.name)
	return &instance{handle: handle, words: make([]uint64, words), given: make([]uint64, words)}, err
}

func (k *kernel) put(in *instance) {
	k.mu.Lock()
	k.idle = append(k.idle, in)
	k.mu.Unlock()
}

func (k *kernel) release() (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, in := range k.idle {
		err = errors.Join(err, hot(&k.context.releaseKernel, in.handle))
	}
	return err
}

func (d *device) Launch(s driver.Stream, l *driver.Launch) error {
	q, err := d.queue(s)
	if err != nil {
		return err
	}
	k := kernels.get(uintptr(l.Kernel))
	if k.Block[0] != 0 && k.Block != l.Threads {
		return invalid("the block is %v threads, and the kernel's reqd_work_group_size is %v", l.Threads, k.Block)
	}
	if g := q.graph.Load(); g != nil {
		kept := k.keep(l)
		return g.add(func(q *queue) error { return k.launch(q, kept) })
	}
	return q.submit(k.launch(q, l))
}

// keep returns a copy of l that shares no memory with it.
func (k *kernel) keep(l *driver.Launch) *driver.Launch {
	kept := &driver.Launch{Shape: l.Shape, Spans: slices.Clone(l.Spans), Record: l.Record}
	for i := range k.Params {
		if p := &k.Params[i]; p.hasArgument() {
			kept.Args = append(kept.Args, unsafe.Pointer(&slices.Clone(argument(l, len(kept.Args), p))[0]))
		}
	}
	return kept
}

// argument returns the words of one, which the runtime pads to whole ones.
func argument(l *driver.Launch, i int, p *param) []uint64 {
	return unsafe.Slice((*uint64)(l.Args[i]), p.words())
}

func (k *kernel) launch(q *queue, l *driver.Launch) error {
	in, err := k.take()
	if err != nil {
		return err
	}
	defer k.put(in)
	direct := k.gather(in, l)
	if err := k.translate(in, q, l); err != nil {
		return err
	}
	if len(in.reach) > direct || len(in.told) > 0 {
		err = k.declare(in, q.seat)
	}
	if err == nil {
		err = k.setArguments(in)
	}
	if in.known = err == nil && !k.context.foreign; err != nil {
		return err
	}
	for _, m := range in.mirrors {
		if err := q.copy(m.twin, m.Addr, m.Bytes); err != nil {
			return err
		}
	}
	if err := in.enqueue(q, &l.Shape); err != nil {
		return err
	}
	for _, m := range in.mirrors {
		if m.written {
			err = errors.Join(err, q.copy(m.Addr, m.twin, m.Bytes))
		}
	}
	return err
}

// gather fills the words, and returns how many parameters point to something.
func (k *kernel) gather(in *instance, l *driver.Launch) (direct int) {
	words, next := in.words, 0
	for i := range k.Params {
		p := &k.Params[i]
		if p.hasArgument() {
			copy(words, argument(l, next, p))
			next++
		} else {
			words[0] = uint64(l.SharedBytes)
		}
		if p.Role == pointer && words[0] != 0 {
			direct++
		}
		words = words[p.words():]
	}
	return direct
}

// translate lists what the kernel reaches, and puts twins in place of the memory that it cannot.
func (k *kernel) translate(in *instance, q *queue, l *driver.Launch) error {
	c := k.context
	in.reach, in.mirrors, in.record = in.reach[:0], in.mirrors[:0], record{}
	for _, span := range l.Spans {
		isRecord := span.Addr == l.Record && !c.hostAtomics
		b := c.memory.mirroredAt(span.Addr)
		if isRecord && b == nil {
			b = c.memory.find(span.Addr)
		}
		if b == nil {
			in.reach = append(in.reach, span.Addr)
			continue
		}
		twin, err := q.twinOf(b, span.Addr)
		if err != nil {
			return err
		}
		switch found, written := k.replace(in, l, span.Addr, twin); {
		case !found:
			return driver.Errorf(driver.ErrUnsupported, "kernels here work on a copy of this host memory, so it must be an argument, and cannot be in Uses")
		case isRecord:
			in.record = record{b, span.Addr, twin}
		default:
			in.mirrors = append(in.mirrors, mirror{span, twin, written})
		}
		in.reach = append(in.reach, twin)
	}
	return nil
}

// replace puts a twin wherever the arguments have an address, and tells whether the kernel may write through it.
func (k *kernel) replace(in *instance, l *driver.Launch, addr, twin uintptr) (found, written bool) {
	words, next := in.words, 0
	for i := range k.Params {
		p := &k.Params[i]
		if p.hasArgument() {
			for j, word := range argument(l, next, p) {
				if word == uint64(addr) {
					words[j], found, written = uint64(twin), true, written || !p.ReadOnly
				}
			}
			next++
		}
		words = words[p.words():]
	}
	return found, written
}

// declare tells OpenCL of the pointers in structs and in memory. It keeps the list for later launches,
// by when that memory may be gone, and takes no empty one. So once there is a list, there always is.
func (k *kernel) declare(in *instance, s *seat) error {
	c := k.context
	if c.sharing == unified {
		return in.reachAll(c)
	}
	for i, addr := range in.reach { // whole allocations change less often
		if b := c.memory.find(addr); b != nil {
			in.reach[i] = b.addr
		}
	}
	slices.Sort(in.reach)
	if in.reach = slices.Compact(in.reach); len(in.reach) == 0 {
		if c.memory.anchor.Load() == 0 {
			addr, err := c.allocOwn(s, driver.DeviceMemory, alignment)
			if err != nil {
				return err
			}
			c.memory.anchor.Store(addr)
		}
		in.reach = append(in.reach, c.memory.anchor.Load())
	}
	if in.known && in.frees == c.memory.frees.Load() && slices.Equal(in.reach, in.told) {
		return nil
	}
	// NVIDIA's platform shares the list with launches that are still queued, and a new one ruins them.
	if c.sharing == coarse && len(in.told) > 0 {
		handle, err := c.newKernel(k.program, k.name)
		if err != nil {
			return err
		}
		_ = hot(&c.releaseKernel, in.handle) // it fails only for a bad handle
		in.handle, in.known = handle, false
	}
	in.told = append(in.told[:0], in.reach...)
	return hot(&c.setExecInfo, in.handle, kernelReachSVM, uintptr(8*len(in.told)), sys.Addr(in.told))
}

// reachAll is declare for unified memory, where Intel's runtime does not accept a list alone.
func (in *instance) reachAll(c *clContext) error {
	if in.reachesAll {
		return nil
	}
	yes := uint32(1)
	err := errors.Join(do(&c.setExecInfo, in.handle, kernelReachHost, 4, uintptr(unsafe.Pointer(&yes))),
		do(&c.setExecInfo, in.handle, kernelReachDevice, 4, uintptr(unsafe.Pointer(&yes))))
	in.reachesAll = err == nil
	return err
}

func (k *kernel) setArguments(in *instance) (err error) {
	c := k.context
	frees := c.memory.frees.Load()
	known, at := in.known && in.frees == frees, 0
	in.frees = frees
	for i := range k.Params {
		p := &k.Params[i]
		words, given := in.words[at:at+p.words()], in.given[at:at+p.words()]
		if at += len(words); known && slices.Equal(words, given) {
			continue
		}
		copy(given, words)
		switch index := uintptr(i); {
		case p.Role == pointer && words[0] != 0:
			err = hot(&c.pointers.setArg, in.handle, index, uintptr(words[0]))
		case p.Role == pointer:
			err = hot(&c.setArg, in.handle, index, 8, 0)
		case p.Role == localMemory: // of which there must be some
			err = hot(&c.setArg, in.handle, index, uintptr(max(words[0], 1)), 0)
		case p.Role == localBytes:
			err = hot(&c.setArg, in.handle, index, 4, sys.Addr(words))
		default:
			err = hot(&c.setArg, in.handle, index, uintptr(p.Size), sys.Addr(words))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *instance) enqueue(q *queue, s *driver.Shape) error {
	for i := range 3 {
		in.global[i], in.local[i] = uintptr(s.Blocks[i]*s.Threads[i]), uintptr(s.Threads[i])
	}
	if in.record.block != nil { // a fetch must not empty the twin behind this kernel, having copied it before
		q.mu.Lock()
		defer q.mu.Unlock()
		if !slices.Contains(q.records, in.record) {
			q.records = append(q.records, in.record)
		}
	}
	return hot(&q.context.enqueueKernel, q.handle, in.handle, 3, 0, sys.Addr(in.global[:]), sys.Addr(in.local[:]), 0, 0, 0)
}
