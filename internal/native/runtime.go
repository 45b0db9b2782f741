package native

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/ambi/ambi/internal/driver"
)

// A Runtime is a vendor's bound library.
type Runtime struct {
	Calls
	Attributes Attributes
	Fatal      []int // the codes that mean a lost device
	HostFlags  int   // more flags for pinned memory
	// ErrorText describes a code of a function from another library than the runtime, which sets
	// no last error. It returns "" for the runtime's own.
	ErrorText func(f *Func, code int) string
}

// Check turns the result of a call into an error. It also clears the vendor's last error, which
// works if the caller is still on the thread that made the call.
func (r *Runtime) Check(f *Func, code int) error {
	switch code {
	case 0:
		return nil
	case codeAbsent:
		return fmt.Errorf("%w: this version of the library has no %s", driver.ErrUnsupported, f.Name)
	case codeArity:
		return fmt.Errorf("%s: %w", f.Name, errArity)
	}
	e := &driver.Error{Call: f.Name, Code: code, Kind: r.kindOf(code)}
	if r.ErrorText != nil {
		e.Text = r.ErrorText(f, code)
	}
	if e.Text == "" {
		e.Text = r.GetErrorString.Text(code)
		r.GetLastError.Call()
	}
	return e
}

func (r *Runtime) kindOf(code int) error {
	switch {
	case slices.Contains(r.Fatal, code):
		return driver.ErrDeviceLost
	case code >= codeCaptureFirst && code <= codeCaptureLast:
		return driver.ErrCapturing
	}
	switch code {
	case codeOutOfMemory:
		return driver.ErrOutOfMemory
	case codeNotFound:
		return driver.ErrNotFound
	case codeUnsupported:
		return driver.ErrUnsupported
	case codeResources:
		return driver.ErrTooLarge
	case CodeInvalidValue, codeBadImage, codeNoCode, codeBadKernel, codeBadHandle, codeRegistered:
		return driver.ErrInvalid
	}
	return nil
}

// Do makes a call that needs no current device.
//
//go:uintptrescapes
func (r *Runtime) Do(f *Func, args ...uintptr) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return r.Check(f, f.invoke(args))
}

// Int returns the int that a call with no current device stores through its first argument.
func (r *Runtime) Int(f *Func, args ...uintptr) (int, error) {
	out := frames.Get().(*frame)
	defer frames.Put(out)
	err := r.Do(f, append([]uintptr{out.result()}, args...)...)
	return int(int32(out.word)), err
}

// Attribute returns 0 for one that this version of the library does not answer.
func (r *Runtime) Attribute(a Attribute, ordinal int) int {
	n, err := r.Int(&r.DeviceGetAttribute, uintptr(a.Value), uintptr(ordinal))
	if err != nil {
		return 0
	}
	return n
}

// PropertiesBytes is more than any version's structure of device properties.
const PropertiesBytes = 4096

// NameBytes is the size of the name that starts the properties on both vendors.
const NameBytes = 256

// Describe returns what both vendors say alike of a device, and its raw properties.
func (r *Runtime) Describe(ordinal int, getProperties *Func) (driver.Info, []byte, error) {
	properties := make([]byte, PropertiesBytes)
	if err := r.Do(getProperties, uintptr(unsafe.Pointer(&properties[0])), uintptr(ordinal)); err != nil {
		return driver.Info{}, nil, err
	}
	a := r.Attributes
	get := func(a Attribute) int { return r.Attribute(a, ordinal) }
	info := driver.Info{
		Ordinal:         ordinal,
		Name:            UpToNUL(properties[:NameBytes]),
		PCI:             fmt.Sprintf("%04x:%02x:%02x.0", get(a.PCIDomain), get(a.PCIBus), get(a.PCIDevice)),
		Multiprocessors: get(a.Multiprocessors),
		WarpSize:        get(a.WarpSize),
		MaxThreads:      get(a.MaxThreads),
		MaxBlock:        [3]int{get(a.BlockX), get(a.BlockY), get(a.BlockZ)},
		MaxGrid:         [3]int{get(a.GridX), get(a.GridY), get(a.GridZ)},
		SharedBytes:     get(a.Shared),
		MaxSharedBytes:  get(a.Shared),
		Priorities:      r.PriorityRange.Present(),
		Graphs: allPresent(&r.BeginCapture, &r.EndCapture, &r.GraphDestroy, &r.GraphInstantiate,
			&r.GraphLaunch, &r.GraphExecDestroy, &r.LaunchHostFunc),
		CanMap: allPresent(&r.Granularity, &r.AddressReserve, &r.AddressFree, &r.MemCreate,
			&r.MemRelease, &r.MemMap, &r.MemUnmap, &r.MemAllow),
	}
	// Without concurrent access, the CPU faults on managed memory while any kernel runs, be it
	// another library's. Pinned memory has no such rule, so it stands in.
	if get(a.Managed) != 0 && get(a.ConcurrentManaged) != 0 && allPresent(&r.MallocManaged, &r.Prefetch, &r.Advise) {
		info.Managed = driver.OnTouch
	}
	return info, properties, nil
}

func allPresent(funcs ...*Func) bool {
	return !slices.ContainsFunc(funcs, func(f *Func) bool { return !f.Present() })
}
