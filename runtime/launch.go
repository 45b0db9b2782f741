package runtime

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/layout"
)

// Uses, as the last argument of Launch, names memory that the kernel reaches through addresses
// that are stored elsewhere. It is tracked like an argument, and is not passed.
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
	err := s.launch(f, k, g, args)
	clear(f.uses)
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
	uses  []ref // the module, and then the memory among the arguments
	from  []int // the argument that each use came from
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func (s *Stream) launch(f *frame, k *Kernel, g Grid, args []any) error {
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
	for i := range f.uses {
		if err := d.reaches(&f.uses[i]); err != nil {
			return argumentError(f.from[i], err)
		}
	}
	if i, err := q.acquire(f.uses); i == 0 && errors.Is(err, ErrFreed) {
		return errModuleClosed
	} else if err != nil {
		return argumentError(f.from[i], err)
	}
	defer releaseAll(f.uses)
	if f.Blocks[0] == 0 {
		return nil
	}
	_, err := q.enqueue(f.uses, func() error { return d.drv.Launch(q.handle, &f.Launch) })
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
	f.words = slices.Grow(f.words[:0], k.argWords+1)[:k.argWords+1]
	clear(f.words)
	f.Args, f.Spans = f.Args[:0], f.Spans[:0]
	f.uses, f.from = append(f.uses[:0], k.module.self), append(f.from[:0], 0)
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
		for _, part := range l.Parts {
			from := unsafe.Add(arg.data, part.Go)
			if part.Pointer == nil {
				copy(unsafe.Slice((*byte)(unsafe.Add(to, part.C)), part.Size), unsafe.Slice((*byte)(from), part.Size))
			} else if m := (*handle)(from).ref(); m.res != nil {
				*(*uintptr)(unsafe.Add(to, part.C)) = m.addr
				f.Spans = append(f.Spans, driver.Span{Addr: m.addr, Bytes: m.bytes})
				f.uses, f.from = append(f.uses, m), append(f.from, i)
			}
		}
	}
	for _, m := range indirect {
		f.uses, f.from = append(f.uses, refOf(m)), append(f.from, len(args))
	}
	return nil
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
