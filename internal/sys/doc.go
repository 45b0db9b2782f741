// Package sys is what ambi needs of the operating system and the standard library does not offer
// portably: a thread's identity, a short sleep, pages, and a file's owner.
package sys

import "unsafe"

// Bytes returns the memory at addr, which must not be on a goroutine's stack, and must be kept
// alive by other means. Inlined into a copy of a constant size, it crashes the compiler of Go 1.26.
//
//go:noinline
func Bytes(addr uintptr, n int) []byte {
	// Reading the word as a pointer says that no arithmetic on a Go pointer made it.
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), n)
}

// Addr returns the address of a slice's first element.
func Addr[T any](s []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s))) }

// AsBytes returns the memory of a slice whose elements hold no pointers.
func AsBytes[T any](s []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(zero)))
}
