//go:build race && linux

package hip

import (
	"sync"

	"github.com/ebitengine/purego"
)

// skipExitHandlers absorbs the quirk race-exit. C runs its exit handlers last to first, and passes
// the status to one from on_exit. So _exit, added after HIP has started, ends the process before
// HIP's handler runs, which is how every Go build without -race ends.
var skipExitHandlers = sync.OnceFunc(func() {
	onExit, _ := purego.Dlsym(purego.RTLD_DEFAULT, "on_exit") // only glibc has it, and HIP needs glibc
	exit, _ := purego.Dlsym(purego.RTLD_DEFAULT, "_exit")
	if onExit != 0 && exit != 0 {
		purego.SyscallN(onExit, exit, 0)
	}
})
