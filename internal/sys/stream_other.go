//go:build !amd64 || race

package sys

// Stream is a plain copy here, which is also one that the race detector can see.
func Stream(dst, src []byte) { copy(dst, src) }
