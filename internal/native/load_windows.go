package native

import (
	"path/filepath"
	"syscall"
	"unsafe"
)

var (
	kernel32          = syscall.NewLazyDLL("kernel32.dll")
	loadLibraryEx     = kernel32.NewProc("LoadLibraryExW")
	getModuleFileName = kernel32.NewProc("GetModuleFileNameW")
)

func load(file string) (uintptr, error) {
	name, err := syscall.UTF16PtrFromString(file)
	if err != nil {
		return 0, err
	}
	var flags uintptr
	if filepath.IsAbs(file) {
		flags = 8 // LOAD_WITH_ALTERED_SEARCH_PATH: its own folder has what it needs
	}
	handle, _, err := loadLibraryEx.Call(uintptr(unsafe.Pointer(name)), 0, flags)
	if handle == 0 {
		return 0, err
	}
	return handle, nil
}

func lookUp(handle uintptr, symbol string) uintptr {
	addr, _ := syscall.GetProcAddress(syscall.Handle(handle), symbol) // 0 says that it is missing
	return addr
}

// pathOf returns the file of a library, or "".
func pathOf(handle, _ uintptr) string {
	var name [1024]uint16
	n, _, _ := getModuleFileName.Call(handle, uintptr(unsafe.Pointer(&name)), uintptr(len(name)))
	return syscall.UTF16ToString(name[:n])
}
