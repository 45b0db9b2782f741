package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/native"
)

// Config says where CUDA is. Its zero value searches CUDA_PATH, CUDA_HOME, the system's loader,
// /usr/local/cuda, the active conda environment and Python's wheels, in that order.
type Config struct {
	Library  string // the path of libcudart
	Compiler string // the path of libnvrtc
}

// Probe loads CUDA, and returns its version and how many devices it sees. It makes no context. The
// error gives the cause and the cure; version is set whenever the library loaded.
func Probe(c Config) (version string, devices int, err error) {
	found, report, err := vendor{}.Open(driver.Config{Library: c.Library})
	return report.Version, len(found), err
}

func init() { driver.Vendors["cuda"] = vendor{} }

type vendor struct{}

func folders() []string {
	subs := []string{"lib64", "lib", "targets/*/lib"}
	wheels := []string{"nvidia/cu13/lib", "nvidia/cuda_runtime/lib", "nvidia/cuda_nvrtc/lib"}
	var standard []string
	if runtime.GOOS == "windows" {
		subs = []string{`bin\x64`, "bin", `Library\bin`}
		wheels = []string{"nvidia/cu13/bin/x86_64", "nvidia/cuda_runtime/bin", "nvidia/cuda_nvrtc/bin"}
	} else {
		standard = native.Join("/usr/local/cuda", "lib64", "lib")
	}
	return slices.Concat(native.Under([]string{"CUDA_PATH", "CUDA_HOME"}, subs...), []string{native.SystemFolder},
		standard, native.Under([]string{"CONDA_PREFIX"}, subs...), native.Wheels(wheels...))
}

func runtimeSearch(path string) native.Search {
	names := []string{"libcudart.so.13", "libcudart.so.12"}
	if runtime.GOOS == "windows" {
		names = []string{"cudart64_13.dll", "cudart64_12.dll"}
	}
	return native.Search{Path: path, Folders: folders(), Names: names}
}

func versionText(v int) string { return fmt.Sprintf("%d.%d", v/1000, v%1000/10) }

func (vendor) Open(c driver.Config) (devices []driver.Device, report driver.Report, err error) {
	for lib := range runtimeSearch(c.Library).Load("cudaRuntimeGetVersion", &report.Tried) {
		var retry bool
		if devices, retry, err = open(lib, c, &report); !retry {
			return devices, report, err
		}
		report.Tried = append(report.Tried, fmt.Sprintf("%s: %v", lib.Path, err))
	}
	return nil, report, cmp.Or(err, errors.New("libcudart 12 or 13 was not found: install the CUDA runtime, or set CUDA_PATH to where it is"))
}

// open also reports whether another libcudart may do better.
func open(lib *native.Library, c driver.Config, report *driver.Report) (_ []driver.Device, retry bool, err error) {
	l := &library{Runtime: native.Runtime{Attributes: attributes}}
	for _, code := range fatal {
		l.Fatal = append(l.Fatal, code.Value)
	}
	if err := lib.Bind(l.Shared("cuda")); err != nil {
		return nil, true, err
	}
	// Both answer with no driver, whose version is then 0.
	version, _ := l.Int(&l.RuntimeGetVersion)
	driverVersion, _ := l.Int(&l.DriverGetVersion)
	report.Library, report.Version = lib.Path, versionText(version)
	if driverVersion > 0 {
		report.Driver = versionText(driverVersion)
	}
	switch l.major = version / 1000; {
	case l.major < 12:
		return nil, true, fmt.Errorf("CUDA %s is too old: install 12.0 or later", report.Version)
	case l.major > 13: // each major has changed signatures under the same names
		return nil, true, fmt.Errorf("CUDA %s is newer than this ambi knows: install 12 or 13 beside it, or update ambi", report.Version)
	}
	if err := lib.Bind(l.runtimeDecls()); err != nil {
		return nil, true, err
	}
	count, err := l.Int(&l.GetDeviceCount)
	if err != nil || count == 0 {
		code := cmp.Or(native.CodeOf(err), native.CodeNoDevice)
		return nil, code == native.CodeOldDriver && driverVersion > 0, diagnose("", code, version, driverVersion, err)
	}
	if err := l.bindDriver(); err != nil {
		return nil, false, err
	}
	if len(c.Contexts) > 0 {
		devices, err := l.adopt(c.Contexts, c.Owned)
		return devices, false, err
	}
	devices := make([]driver.Device, count)
	for i := range devices {
		if devices[i], err = l.newDevice(i, 0); err != nil {
			return nil, false, err
		}
	}
	return devices, false, nil
}

func (l *library) bindDriver() error {
	name := "libcuda.so.1"
	if runtime.GOOS == "windows" {
		name = "nvcuda.dll"
	}
	lib, err := native.Open(name, "cuInit")
	if err != nil {
		return err
	}
	if err := lib.Bind(l.driverDecls()); err != nil {
		return err
	}
	for _, f := range []*native.Func{&l.StreamQuery, &l.EventRecord, &l.EventQuery, &l.Memcpy, &l.GraphLaunch, &l.LaunchHostFunc, &l.Launch} {
		f.Loose = true
	}
	l.ErrorText = func(f *native.Func, code int) string {
		if strings.HasPrefix(f.Name, "cuda") {
			return ""
		}
		var text uintptr
		l.errorString.Call(uintptr(code), uintptr(unsafe.Pointer(&text)))
		return cmp.Or(native.GoString(text), "unknown error")
	}
	return l.Do(&l.init, 0)
}

// diagnose explains why there is no device, on the system under root.
func diagnose(root string, code, version, driverVersion int, cause error) error {
	var why string
	hidden := native.Hidden("CUDA_VISIBLE_DEVICES")
	switch {
	case code == codeStub:
		why = "the loader found the SDK's stub libcuda: take the stubs folder out of LD_LIBRARY_PATH"
	case driverVersion == 0 && native.InContainer(root):
		why = "no NVIDIA driver in this container: run it with --gpus all, on a host that has the driver"
	case driverVersion == 0:
		why = "no NVIDIA driver: install it, if this machine has an NVIDIA card"
	case code == native.CodeOldDriver:
		why = fmt.Sprintf("the driver, for CUDA %s, is older than the runtime, %s: update the driver (12 needs 525, and 13 needs 580), or install an older runtime",
			versionText(driverVersion), versionText(version))
	case code == codeMismatch:
		why = "libcuda does not match the kernel's module: restart the machine after a driver update"
	case code == codeBusy:
		why = "the devices are busy or unavailable: look at their compute mode in nvidia-smi"
	case hidden != "":
		why = hidden
	case native.InContainer(root) && !native.Exists(root+"/dev/nvidiactl"):
		why = "this container has no NVIDIA device: run it with --gpus all"
	default:
		why = "the driver sees no NVIDIA card: check that nvidia-smi lists one"
	}
	if cause == nil {
		return errors.New(why)
	}
	return fmt.Errorf("%s (%w)", why, cause)
}
