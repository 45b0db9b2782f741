package runtime

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/layout"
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
	f.uses, f.from = f.uses[:0], f.from[:0]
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
	uses  []ref // the memory among the arguments
	from  []int // the argument that each use came from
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
	if q.capture != nil { // a graph keeps the module; otherwise its Close waits for every queue
		f.uses, f.from = append(f.uses, k.module.self), append(f.from, -1)
	}
	for i := range f.uses {
		if err := d.reaches(&f.uses[i]); err != nil {
			return argumentError(f.from[i], err)
		}
	}
	if i, err := q.acquire(f.uses); errors.Is(err, ErrFreed) && f.from[i] < 0 {
		return errModuleClosed
	} else if err != nil {
		return argumentError(f.from[i], err)
	}
	defer releaseAll(f.uses)
	_, err := q.enqueue(f.uses, func() error {
		if k.module.self.stale() {
			return errModuleClosed
		} else if f.Blocks[0] == 0 {
			return nil
		}
		return d.drv.Launch(q.handle, &f.Launch)
	})
	return err
}

func argumentError(i int, err error) error { return fmt.Errorf("argument %d: %w", i+1, err) }

// An eface is how Go stores an interface. Reading one directly is what keeps its value from
// escaping. Its data points to the value for every type that layout accepts, since none of them is
// a bare pointer.
type eface struct{ typ, data unsafe.Pointer }

func (f *frame) pack(k *Kernel, args []any) error {
	var indirect Uses
	if n := len(args) - 1; n >= 0 {
		if last, ok := args[n].(Uses); ok {
			indirect, args = last, args[:n]
		}
	}
	if len(args) != len(k.params) {
		return errorf(ErrInvalid, "%d arguments, and the kernel takes %d", len(args), len(k.params))
	}
	f.Kernel = k.handle
	if len(f.words) <= k.argWords {
		f.words = make([]uint64, k.argWords+1)
	}
	clear(f.words[:k.argWords])
	f.Args, f.Spans = f.Args[:0], f.Spans[:0]
	for i := range args {
		p, arg := &k.params[i], (*eface)(unsafe.Pointer(&args[i]))
		l := p.known(uintptr(arg.typ))
		if l == nil {
			var err error
			if l, err = p.learn(uintptr(arg.typ), reflect.TypeOf(args[i])); err != nil {
				return argumentError(i, err)
			}
		}
		to := unsafe.Pointer(&f.words[p.word])
		f.Args = append(f.Args, to)
		for j := range l.Parts {
			part := &l.Parts[j]
			switch to, from := unsafe.Add(to, part.C), unsafe.Add(arg.data, part.Go); {
			case part.Pointer != nil:
				if h := *(*handle)(from); h.res != nil && h.tag&tagEmpty == 0 {
					*(*uintptr)(to) = h.addr
					f.Spans = append(f.Spans, driver.Span{Addr: h.addr, Bytes: h.bytes})
					f.use(h, i)
				}
			case part.Size == 4:
				*(*[4]byte)(to) = *(*[4]byte)(from)
			default:
				copy(unsafe.Slice((*byte)(to), part.Size), unsafe.Slice((*byte)(from), part.Size))
			}
		}
	}
	for _, m := range indirect {
		f.use(handleOf(m), len(args))
	}
	return nil
}

func (f *frame) use(h handle, argument int) {
	f.uses, f.from = append(f.uses, ref{}), append(f.from, argument)
	h.unpack(&f.uses[len(f.uses)-1])
}

// A param is a kernel's parameter, with the Go types that have been found to suit it.
type param struct {
	driver.Param
	word  int // where it is in a frame
	types atomic.Pointer[suitedType]
}

type suitedType struct {
	typ    uintptr // Go never frees a type
	layout *layout.Layout
	next   *suitedType
}

func (p *param) known(typ uintptr) *layout.Layout {
	for t := p.types.Load(); t != nil; t = t.next {
		if t.typ == typ {
			return t.layout
		}
	}
	return nil
}

func (p *param) learn(typ uintptr, t reflect.Type) (l *layout.Layout, err error) {
	l, name, pointer := &layout.Layout{Size: layout.PointerBytes}, "nil", true
	if t != nil {
		if l, err = layout.Of(t, func(t reflect.Type) bool { return t == reflect.TypeFor[handle]() }); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
		}
		name, pointer = "a "+t.String(), l.IsPointer()
	}
	switch {
	case p.Class == driver.Pointer && !pointer:
		return nil, errorf(ErrInvalid, "it is %s, and the kernel takes a pointer: pass a buffer", name)
	case p.Class == driver.Value && (t == nil || pointer && t.Implements(reflect.TypeFor[Region]())):
		return nil, errorf(ErrInvalid, "it is %s, and the kernel takes a value of %d bytes", name, p.Size)
	case l.Size != p.Size:
		return nil, errorf(ErrInvalid, "it is %s of %d bytes, and the kernel takes %d bytes", name, l.Size, p.Size)
	}
	p.types.Store(&suitedType{typ, l, p.types.Load()}) // one that a race loses is learnt again
	return l, nil
}
