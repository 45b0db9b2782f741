package native

import (
	"unsafe"

	"github.com/ambi/ambi/internal/driver"
)

// cgocall is what purego itself calls. Its SyscallN first copies 32 words four times over, which is
// a fifth of all that ambi adds to a launch.
//
//go:linkname cgocall runtime.cgocall
func cgocall(fn uintptr, arg unsafe.Pointer) int32

// spread is the address of a C function that takes a *Words, and calls the last with the others.
var spread uintptr

// callWords needs f to be present, and w to be on the heap.
func (f *Func) callWords(w *driver.Words) int {
	w[len(w)-1] = f.addr
	return int(cgocall(spread, unsafe.Pointer(w)))
}
