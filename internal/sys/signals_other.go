//go:build !linux

package sys

// KeepSignals is needed only on Linux.
func KeepSignals() (done func()) { return func() {} }
