//go:build race

package hip

import "runtime"

// See the quirk race-exit. A lock taken in init keeps the main goroutine on the main thread for good.
func init() { runtime.LockOSThread() }
