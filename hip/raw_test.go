//go:build standin

package hip_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/ambi/ambi/internal/dl"
	"github.com/ambi/ambi/internal/image"
	"github.com/ambi/ambi/internal/sys"
	gpu "github.com/ambi/ambi/runtime"
)

// This file calls libamdhip64 as a C program would, with nothing of ambi's in between.

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var probed = sync.OnceValue(func() gpu.Report { return must(gpu.Probe(gpu.Backends(gpu.HIP)))[0] })

var rawLibrary = sync.OnceValue(func() uintptr { return must(purego.Dlopen(probed().Library, purego.RTLD_NOW)) })

//go:uintptrescapes
func call(name string, args ...uintptr) int {
	r, _, _ := purego.SyscallN(must(purego.Dlsym(rawLibrary(), name)), args...)
	return int(int32(r))
}

// setupFailed is the status of a child that did not get as far as the quirk.
const setupFailed = 77

//go:uintptrescapes
func do(name string, args ...uintptr) {
	if code := call(name, args...); code != 0 {
		fmt.Println(name, "gave", code)
		os.Exit(setupFailed)
	}
}

// get returns what a call stores through its first argument.
//
//go:uintptrescapes
func get(name string, args ...uintptr) uintptr {
	out := new(uintptr)
	var pinner runtime.Pinner
	pinner.Pin(out)
	defer pinner.Unpin()
	do(name, append([]uintptr{uintptr(unsafe.Pointer(out))}, args...)...)
	return *out
}

func newStream() uintptr { return get("hipStreamCreateWithFlags", 1) }

func freeBytes() int { return int(get("hipMemGetInfo", uintptr(unsafe.Pointer(new(uintptr))))) }

// words returns zeroed memory that Go and kernels both reach.
func words(n int) (uintptr, []int32) {
	addr := get("hipHostMalloc", uintptr(4*n), 0)
	all := unsafe.Slice((*int32)(unsafe.Pointer(&sys.Bytes(addr, 4*n)[0])), n)
	clear(all)
	return addr, all
}

const rawSource = `
extern "C" __global__ void stall(volatile int* go, long) { while (!*go) __builtin_amdgcn_s_sleep(1); }
extern "C" __global__ void __launch_bounds__(64) add(int* x, long n) { if (!threadIdx.x) *x += n; }`

// rawCode stays alive, since HIP keeps reading it.
var rawCode = sync.OnceValue(func() []byte {
	return must(image.ReadBundle(must(gpu.Build(context.Background(), rawSource, []string{probed().Devices[0].Target}))))[0].Data
})

var rawModule = sync.OnceValue(func() uintptr { return get("hipModuleLoadData", uintptr(unsafe.Pointer(&rawCode()[0]))) })

func function(name string) uintptr {
	return get("hipModuleGetFunction", rawModule(), uintptr(unsafe.Pointer(dl.CString(name))))
}

func launch(stream uintptr, kernel string, blocks, threads, pointer, n uintptr) int {
	return call("hipModuleLaunchKernel", function(kernel), blocks, 1, 1, threads, 1, 1, 0, stream, uintptr(unsafe.Pointer(&[2]*uintptr{&pointer, &n})), 0)
}

func run(stream uintptr, kernel string, pointer, n uintptr) {
	if code := launch(stream, kernel, 1, 1, pointer, n); code != 0 {
		fmt.Println(kernel, "gave", code)
		os.Exit(setupFailed)
	}
}

// heldBy reports whether f returns only after release. One that is not held takes microseconds.
func heldBy(release, f func()) bool {
	done := make(chan struct{})
	go func() { defer close(done); f() }()
	defer func() { release(); <-done }()
	select {
	case <-done:
		return false
	case <-time.After(time.Second):
		return true
	}
}

// waitsForStream reports whether f waits for a stream that is stalled.
func waitsForStream(f func(stream uintptr)) bool {
	s := newStream()
	addr, flag := words(1)
	run(s, "stall", addr, 0)
	return heldBy(func() { atomic.StoreInt32(&flag[0], 1) }, func() { f(s) })
}

func capture(s uintptr, record func()) (exec uintptr) {
	var graph uintptr
	do("hipStreamBeginCapture", s, 2)
	record()
	do("hipStreamEndCapture", s, uintptr(unsafe.Pointer(&graph)))
	return get("hipGraphInstantiateWithFlags", graph, 0)
}

func follow(s, other uintptr) {
	e := get("hipEventCreate")
	do("hipEventRecord", e, other)
	do("hipStreamWaitEvent", s, e, 0)
}

// captureElsewhere starts a capture in the global mode, which is the default, on a thread of its own.
func captureElsewhere() (intact func() bool, end func()) {
	s, begun, ending, ended := newStream(), make(chan struct{}), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		runtime.LockOSThread()
		do("hipStreamBeginCapture", s, 0)
		close(begun)
		<-ending
		call("hipStreamEndCapture", s, uintptr(unsafe.Pointer(new(uintptr))))
		call("hipStreamDestroy", s) // which frees its hardware queue
	}()
	<-begun
	return func() bool {
		var status int32
		call("hipStreamIsCapturing", s, uintptr(unsafe.Pointer(&status)))
		return status == 1
	}, func() { close(ending); <-ended }
}

// refusedThoughRelaxed reports whether a call in the relaxed mode fails because of another capture.
func refusedThoughRelaxed(f func() int) bool {
	_, end := captureElsewhere()
	defer end()
	runtime.LockOSThread()
	relaxed := int32(2)
	do("hipThreadExchangeStreamCaptureMode", uintptr(unsafe.Pointer(&relaxed)))
	return f() == 900
}

// fault runs the kernel that the stand-in has been told to fault on, and returns HIP's code for that.
func fault() int {
	code := launch(0, "add", 1, 1, get("hipMalloc", 4), 1)
	for code == 0 || code == 600 {
		code = call("hipStreamQuery", 0)
	}
	return code
}

// dumpCores turns core dumps on, with a limit too small for one to be written.
func dumpCores() {
	if err := unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: 1, Max: 1}); err != nil {
		fmt.Println(err)
		os.Exit(setupFailed)
	}
}

const page = 2 << 20

// mapPage maps a new page on the first device, and reports whether it can be used.
func mapPage(addr uintptr) bool {
	handle := get("hipMemCreate", page, uintptr(unsafe.Pointer(&[8]int32{0: 1, 2: 1})), 0)
	return call("hipMemMap", addr, page, 0, handle, 0) == 0 &&
		call("hipMemSetAccess", addr, page, uintptr(unsafe.Pointer(&[3]int32{1, 0, 3})), 1) == 0 &&
		call("hipMemset", addr, 1, page) == 0
}
