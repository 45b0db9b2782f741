package sys

import (
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// An action is the kernel's struct sigaction, with room to spare.
type action [8]uint64

// guarded are the signals that nvrtc or LLVM take over.
var guarded = [...]syscall.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE,
	syscall.SIGUSR1, syscall.SIGSEGV, syscall.SIGUSR2, syscall.SIGPIPE, syscall.SIGTERM, syscall.SIGXCPU, syscall.SIGXFSZ, syscall.SIGSYS,
}

// Handlers are what the process does on each of those signals.
type Handlers [len(guarded)]action

func sigaction(sig syscall.Signal, set, get *action) {
	const maskBytes = 8
	// It fails only for a bad signal or address.
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), maskBytes, 0, 0)
}

// CurrentHandlers reads them.
func CurrentHandlers() (h Handlers) {
	for i, sig := range guarded {
		sigaction(sig, nil, &h[i])
	}
	return h
}

var keeper struct {
	sync.Mutex
	users int
	saved Handlers
}

// KeepSignals undoes changes to the process's signal handlers, until done is called.
//
// The vendors' compilers install their own while they run, so that os/signal would hear nothing.
// nvrtc then puts Go's back without SA_ONSTACK, after which SIGINT or SIGTERM crashes the process.
func KeepSignals() (done func()) {
	keeper.Lock()
	defer keeper.Unlock()
	if keeper.users++; keeper.users == 1 {
		keeper.saved = CurrentHandlers()
	}
	restore := func() {
		for i, now := range CurrentHandlers() {
			if now != keeper.saved[i] {
				sigaction(guarded[i], &keeper.saved[i], nil)
			}
		}
	}
	stop := make(chan struct{})
	go func() {
		for {
			select {
			case <-time.After(time.Millisecond):
				restore()
			case stop <- struct{}{}:
				return
			}
		}
	}()
	return func() {
		<-stop
		keeper.Lock()
		defer keeper.Unlock()
		restore()
		keeper.users--
	}
}
