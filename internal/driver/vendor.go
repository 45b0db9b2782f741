package driver

import "sync"

// A Config is the user's settings for one vendor.
type Config struct {
	Library  string // the runtime library; empty means search
	Compiler string // the compiler library; empty means search
	MapPages bool   // grow by mapping even where that is not the default
	Contexts []uintptr
	Owned    bool // Close destroys Contexts

	Devices int // CPU device only
	Bytes   int // CPU device only
}

// A Report is what Open found out, whether or not it succeeded.
type Report struct {
	Tried    []string // each place that failed, with the reason
	Library  string
	Version  string
	Driver   string
	Quirks   []string
	Warnings []string
}

// A Vendor opens a backend.
type Vendor interface {
	// Open returns at least one device, or an error that gives the cause and the cure.
	Open(Config) ([]Device, Report, error)
	// Compiler needs no device, and loads as little as it can.
	Compiler(Config) (Compiler, error)
}

// A Source is one translation unit.
type Source struct {
	Name    string
	Text    string
	Headers map[string]string
	Flags   []string
	Names   []string // C++ name expressions to instantiate
	Target  string
	// Portable asks for code that every supported release of the vendor's runtime can load.
	Portable bool
}

// A Compiler turns source into an image.
type Compiler interface {
	// Identity differs between compilers that could give different code.
	Identity() string
	// Compile also returns the symbol of each name expression.
	Compile(Source) (image []byte, symbols map[string]string, err error)
}

// Vendors holds each backend by name. Their packages add themselves when they are initialised,
// so that hip and cuda need export nothing that returns a Device.
var Vendors = map[string]Vendor{}

// callbacks is shared by the process, as the one trampoline that leads here is.
var callbacks struct {
	sync.Mutex
	last  uintptr
	byKey map[uintptr]func()
}

// AddCallback returns a key for Streams.Callback. Keys are never reused.
func AddCallback(f func()) uintptr {
	callbacks.Lock()
	defer callbacks.Unlock()
	if callbacks.byKey == nil {
		callbacks.byKey = map[uintptr]func(){}
	}
	callbacks.last++
	callbacks.byKey[callbacks.last] = f
	return callbacks.last
}

// RemoveCallback forgets a key.
func RemoveCallback(key uintptr) {
	callbacks.Lock()
	defer callbacks.Unlock()
	delete(callbacks.byKey, key)
}

// RunCallback runs the function of a key, unless it has been removed.
func RunCallback(key uintptr) {
	callbacks.Lock()
	f := callbacks.byKey[key]
	callbacks.Unlock()
	if f != nil {
		f()
	}
}
