package sys

import "syscall"

// ThreadID identifies the calling thread among those that are alive.
func ThreadID() int {
	id, _, _ := syscall.RawSyscall(syscall.SYS_THREAD_SELFID, 0, 0, 0)
	return int(id)
}
