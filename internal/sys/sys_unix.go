//go:build linux || darwin

package sys

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

func mmap(addr uintptr, bytes, protection, flags int) (uintptr, error) {
	addr, _, errno := syscall.Syscall6(syscall.SYS_MMAP, addr, uintptr(bytes), uintptr(protection),
		uintptr(flags|syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE), ^uintptr(0), 0)
	if errno != 0 {
		return 0, errno
	}
	return addr, nil
}

// Reserve sets addresses aside. Touching them faults until Commit.
func Reserve(bytes int) (uintptr, error) { return mmap(0, bytes, syscall.PROT_NONE, 0) }

// Commit puts memory behind reserved addresses.
func Commit(addr uintptr, bytes int) error {
	_, err := mmap(addr, bytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_FIXED)
	return err
}

// Decommit undoes Commit.
func Decommit(addr uintptr, bytes int) error {
	_, err := mmap(addr, bytes, syscall.PROT_NONE, syscall.MAP_FIXED)
	return err
}

// Release undoes Reserve.
func Release(addr uintptr, bytes int) error {
	if _, _, errno := syscall.Syscall(syscall.SYS_MUNMAP, addr, uintptr(bytes), 0); errno != 0 {
		return errno
	}
	return nil
}

// MakePrivate closes a folder to other users, or fails if it is not the caller's own.
func MakePrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return errors.New(dir + " is not this user's own folder")
	}
	if info.Mode().Perm()&0o077 == 0 {
		return nil
	}
	return os.Chmod(dir, fs.FileMode(0o700))
}
