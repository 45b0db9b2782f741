package native

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ambi/ambi/internal/driver"
)

// A Device is the part of a driver.Device that both vendors share.
type Device struct {
	driver.Interceptor
	rt   *Runtime
	info driver.Info

	// makeCurrent returns what SetCurrent takes. It is called on first use, as it may make a context.
	makeCurrent func() (uintptr, error)
	current     atomic.Pointer[uintptr]
	making      sync.Mutex

	captures atomic.Int32
	mappings mappings
}

// NewDevice makes no call.
func NewDevice(rt *Runtime, info driver.Info, makeCurrent func() (uintptr, error)) *Device {
	return &Device{rt: rt, info: info, makeCurrent: makeCurrent}
}

// Info implements driver.Device, as do the other exported methods that have no comment.
func (d *Device) Info() driver.Info { return d.info }

func (d *Device) Close(bool) error { return nil }

// A frame is heap memory for the arguments and the result of a call.
type frame struct {
	args driver.Words
	word uintptr
}

var frames = sync.Pool{New: func() any { return new(frame) }}

// result returns the address of the frame's word, cleared so that an int can be stored in it.
func (f *frame) result() uintptr {
	f.word = 0
	return uintptr(unsafe.Pointer(&f.word))
}

func (f *frame) call(fn *Func, args ...uintptr) int {
	if n := copy(f.args[:], args); fn.addr == 0 || n != fn.arity {
		return fn.invoke(f.args[:n]) // which refuses it
	}
	return fn.callWords(&f.args)
}

// Current returns the device's value for SetCurrent.
func (d *Device) Current() (uintptr, error) {
	if current := d.current.Load(); current != nil {
		return *current, nil
	}
	d.making.Lock()
	defer d.making.Unlock()
	if d.current.Load() == nil {
		current, err := d.makeCurrent()
		if err != nil {
			return 0, err
		}
		d.current.Store(&current)
	}
	return *d.current.Load(), nil
}

// enter locks the thread and makes the device current on it. If it succeeds, leave must follow.
func (d *Device) enter(f *frame) (before, now uintptr, err error) {
	if now, err = d.Current(); err != nil {
		return 0, 0, err
	}
	runtime.LockOSThread()
	fn := &d.rt.GetCurrent
	code := f.call(fn, f.result())
	if before = f.word; code == 0 && before != now {
		fn = &d.rt.SetCurrent
		code = f.call(fn, now)
	}
	if code != 0 {
		err = d.rt.Check(fn, code)
		runtime.UnlockOSThread()
	}
	return before, now, err
}

func (d *Device) leave(f *frame, before, now uintptr) {
	if before != now {
		f.call(&d.rt.SetCurrent, before) // it was current a moment ago, so this does not fail
	}
	runtime.UnlockOSThread()
}

// errNotReady is a query's answer, and costs no allocation.
var errNotReady = errors.New("not ready")

// Hot calls fn with the device current, and allocates nothing. No argument may point to the stack.
func (d *Device) Hot(fn *Func, args ...uintptr) error {
	if err := d.Injected(fn.Name); err != nil {
		return err
	}
	f := frames.Get().(*frame)
	before, now, err := d.enter(f)
	if err == nil {
		switch code := f.call(fn, args...); code {
		case 0:
		case codeNotReady:
			f.call(&d.rt.GetLastError)
			err = errNotReady
		default:
			err = d.rt.Check(fn, code)
		}
		d.leave(f, before, now)
	}
	frames.Put(f)
	return err
}

// On is Hot for a call on a stream or an event. Binding the thread and restoring it are three more
// calls, a fifth of a launch, so it leaves them out where it can. The null stream is always the
// current device's.
func (d *Device) On(handle uintptr, fn *Func, args ...uintptr) error {
	if len(args) != fn.arity {
		return d.rt.Check(fn, codeArity)
	}
	f := frames.Get().(*frame)
	defer frames.Put(f)
	copy(f.args[:], args)
	return d.on(handle, fn, &f.args)
}

// on is On for arguments that are already on the heap.
func (d *Device) on(handle uintptr, fn *Func, w *driver.Words) error {
	args := w[:fn.arity]
	if handle == 0 || !fn.Loose || d.captures.Load() > 0 { // a refusal could break a capture
		return d.Hot(fn, args...)
	}
	if err := d.Injected(fn.Name); err != nil {
		return err
	}
	code := fn.callWords(w)
	switch code {
	case 0:
		return nil
	case codeNotReady:
		return errNotReady
	case codeNoContext, codeBadHandle, CodeInvalidValue: // nothing was done, perhaps for want of the context
		return d.Hot(fn, args...)
	}
	return d.rt.Check(fn, code)
}

// Do is Hot for arguments that are converted from pointers in the call itself.
//
//go:uintptrescapes
func (d *Device) Do(fn *Func, args ...uintptr) error { return d.Hot(fn, args...) }

// Get is Do for a call that stores a word, or an int, through its first argument.
//
//go:uintptrescapes
func (d *Device) Get(fn *Func, args ...uintptr) (uintptr, error) {
	out := frames.Get().(*frame)
	defer frames.Put(out)
	err := d.Hot(fn, append([]uintptr{out.result()}, args...)...)
	return out.word, err
}

func (d *Device) Bind(run func()) error {
	f := frames.Get().(*frame)
	defer frames.Put(f)
	before, _, err := d.enter(f)
	if err != nil {
		return err
	}
	// The function may itself have changed what is current, so this always sets it.
	defer d.leave(f, before, ^before)
	run()
	return nil
}

// CodeOf returns the vendor's code in err, or 0.
func CodeOf(err error) int {
	var e *driver.Error
	if errors.As(err, &e) {
		return e.Code
	}
	return 0
}
