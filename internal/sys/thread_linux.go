package sys

import (
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// ThreadID identifies the calling thread among those that are alive.
func ThreadID() int { return syscall.Gettid() }

// A Sleeper sleeps for far less than the millisecond that time.Sleep takes at least, and can be
// woken early. One goroutine sleeps at a time.
type Sleeper struct{ woken atomic.Uint32 }

const (
	futexWait = 128 // FUTEX_WAIT_PRIVATE
	futexWake = 129
)

// Sleep returns after d, or at once if Wake has been called since the last Sleep.
func (s *Sleeper) Sleep(d time.Duration) {
	if d < time.Millisecond {
		// By default the kernel adds up to 50 µs to each of a thread's sleeps.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, 1, 0)
		defer func() { _, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, 0, 0) }()
	}
	timeout := syscall.NsecToTimespec(int64(d))
	_, _, _ = syscall.Syscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&s.woken)), futexWait, 0, uintptr(unsafe.Pointer(&timeout)), 0, 0)
	s.woken.Store(0)
}

// Wake ends the current sleep, or else the next.
func (s *Sleeper) Wake() {
	if s.woken.Swap(1) == 0 {
		_, _, _ = syscall.RawSyscall(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&s.woken)), futexWake, 1)
	}
}
