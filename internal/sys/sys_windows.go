package sys

import "syscall"

var (
	kernel32     = syscall.NewLazyDLL("kernel32.dll")
	threadID     = kernel32.NewProc("GetCurrentThreadId")
	virtualAlloc = kernel32.NewProc("VirtualAlloc")
	virtualFree  = kernel32.NewProc("VirtualFree")
)

const (
	memCommit     = 0x1000
	memReserve    = 0x2000
	memDecommit   = 0x4000
	memRelease    = 0x8000
	pageReadWrite = 4
)

func call(p *syscall.LazyProc, args ...uintptr) (uintptr, error) {
	r, _, err := p.Call(args...)
	if r == 0 {
		return 0, err
	}
	return r, nil
}

// ThreadID identifies the calling thread among those that are alive.
func ThreadID() int {
	id, _, _ := threadID.Call()
	return int(id)
}

// Reserve sets addresses aside. Touching them faults until Commit.
func Reserve(bytes int) (uintptr, error) {
	return call(virtualAlloc, 0, uintptr(bytes), memReserve, pageReadWrite)
}

// Commit puts memory behind reserved addresses.
func Commit(addr uintptr, bytes int) error {
	_, err := call(virtualAlloc, addr, uintptr(bytes), memCommit, pageReadWrite)
	return err
}

// Decommit undoes Commit.
func Decommit(addr uintptr, bytes int) error {
	_, err := call(virtualFree, addr, uintptr(bytes), memDecommit)
	return err
}

// Release undoes Reserve.
func Release(addr uintptr, _ int) error {
	_, err := call(virtualFree, addr, 0, memRelease)
	return err
}

// MakePrivate has nothing to do: a folder inherits the access rights of the user's profile.
func MakePrivate(string) error { return nil }
