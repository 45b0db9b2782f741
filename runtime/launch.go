package runtime

import (
	"errors"
	"fmt"
	"sync"

	"github.com/ambi/ambi/internal/driver"
)

// Uses names memory that a kernel reaches through addresses that are stored elsewhere. It goes last
// among the arguments of Launch, and is tracked like them, but not passed.
type Uses []Region

// Launch queues a call of k, and allocates nothing. Each argument is a number of a fixed size, a
// bool, a [Region] for a pointer, nil for a null pointer, or an array or struct of those, which is
// passed by value and laid out as in C.
//
// The count and sizes of the arguments and the grid are checked against the kernel's metadata, and
// where that marks pointers, as AMD's does, so are they. No metadata has types: an int32 passes for
// a float. Staying inside its buffers is the kernel's own job.
func (s *Stream) Launch(k *Kernel, g Grid, args ...any) error {
	f := frames.Get().(*frame)
	err := s.launch(f, k, &g, args)
	clear(f.uses)
	f.uses = f.uses[:0]
	frames.Put(f)
	if err != nil {
		return wrap("launch "+k.Name(), err)
	}
	return nil
}

// A frame is the heap memory of one launch, so that the caller's arguments need not escape.
type frame struct {
	driver.Launch
	words []uint64
	uses  []use
	refs  []ref
}

// A use is memory among the arguments. It is not empty.
type use struct {
	handle
	argument int
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func (s *Stream) launch(f *frame, k *Kernel, g *Grid, args []any) error {
	if err := s.check(); err != nil {
		return err
	}
	q, d := s.q, s.q.dev
	if k.Device() == nil {
		return errNil("kernel")
	}
	if k.module.dev != d {
		return errorf(ErrWrongDevice, "the stream is on %v, and the kernel on %v", d, k.module.dev)
	}
	if err := k.shape(g, &f.Shape); err != nil {
		return err
	}
	if err := f.pack(k, args); err != nil {
		return err
	}
	if f.acquireAtHome(q) {
		return f.queueAtHome(q, k)
	}
	return f.queue(q, k)
}

// acquireAtHome counts a use of all the memory, or of none. It succeeds if q is the first queue
// that each was used on, as is usual: the rest of what submit.go does was then done before.
func (f *frame) acquireAtHome(q *queue) bool {
	if q.capture != nil {
		return false
	}
	for i := range f.uses {
		h := &f.uses[i].handle
		state := h.res.state.Load()
		counted := state&^useMask == generationOf(h.tag) && h.res.state.CompareAndSwap(state, state+1)
		if !counted || !h.res.atHome(q) {
			if counted {
				i++
			}
			f.release(i)
			return false
		}
	}
	return true
}

func (f *frame) release(n int) {
	for i := range n {
		f.uses[i].res.release()
	}
}

// queueAtHome is queue with every layer taken out, since each runs cold after the vendor's call.
func (f *frame) queueAtHome(q *queue, k *Kernel) error {
	q.mu.Lock()
	err := q.readyLocked()
	if err == nil {
		err = q.dev.seen(f.call(q, k))
		seq := q.issued.Add(1)
		for i := range f.uses {
			f.uses[i].res.homeSeq.Store(seq)
		}
	}
	q.mu.Unlock()
	f.release(len(f.uses))
	return err
}

func (f *frame) queue(q *queue, k *Kernel) error {
	defer func() { clear(f.refs); f.refs = f.refs[:0] }()
	for _, u := range f.uses {
		f.refs = append(f.refs, u.ref())
		if err := q.dev.reaches(&f.refs[len(f.refs)-1]); err != nil {
			return argumentError(u.argument, err)
		}
	}
	if q.capture != nil { // a graph keeps the module; otherwise its Close waits for every queue
		f.refs = append(f.refs, k.module.self)
	}
	switch i, err := q.acquire(f.refs); {
	case err == nil:
	case i < len(f.uses):
		return argumentError(f.uses[i].argument, err)
	case errors.Is(err, ErrFreed):
		return errModuleClosed
	default:
		return err
	}
	defer releaseAll(f.refs)
	_, err := q.enqueue(f.refs, func() error { return f.call(q, k) })
	return err
}

// call runs under the queue's lock.
func (f *frame) call(q *queue, k *Kernel) error {
	if k.module.self.stale() {
		return errModuleClosed
	} else if f.Blocks[0] == 0 {
		return nil
	}
	return q.dev.drv.Launch(q.handle, &f.Launch)
}

func argumentError(i int, err error) error { return fmt.Errorf("argument %d: %w", i+1, err) }
