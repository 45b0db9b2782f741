//go:build !amd64 || race || purego

package sys

// Stream is a plain copy here, which is also one that the race detector can see.
func Stream(dst, src []byte) { copy(dst, src) }

// CanDemote reports whether [Demote] is more than a copy.
const CanDemote = false

// Demote is a plain copy here.
func Demote(dst, src []byte) { copy(dst, src) }
