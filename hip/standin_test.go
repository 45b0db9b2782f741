//go:build standin

package hip_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/hip"
	"github.com/ambi/ambi/internal/testenv"
	"github.com/ambi/ambi/managed"
	"github.com/ambi/ambi/pool"
	gpu "github.com/ambi/ambi/runtime"
	"github.com/ambi/ambi/runtime/gputest"
)

// inChild reports whether this is the child. The parent runs it, and fails if it does.
func inChild(t *testing.T, env ...string) bool {
	t.Helper()
	if testenv.IsChild(t) {
		return true
	}
	out, err := testenv.Child(t, env...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return false
}

func libraries() string { return os.Getenv("ROCM_HOME") + "/lib" }

func roundTrip(t *testing.T, s *gpu.Stream) {
	t.Helper()
	b, back := must(gpu.Upload(t.Context(), s, []int32{7})), []int32{0}
	defer b.Free()
	require.NoError(t, gpu.Download(t.Context(), s, back, b))
	require.Equal(t, []int32{7}, back)
}

func TestManagedModeFollowsHMM(t *testing.T) {
	for hmm, want := range map[string]managed.Mode{"0": managed.HostOnly, "1": managed.OnPrefetch} {
		t.Run(hmm, func(t *testing.T) {
			if inChild(t, "STANDIN_HMM="+hmm) {
				dev, _ := gputest.New(t)
				assert.Equal(t, want, managed.ModeOf(dev))
			}
		})
	}
}

func TestHandledFailureLeavesNoLastError(t *testing.T) {
	runtime.LockOSThread()
	dev, _ := gputest.New(t)
	require.NotZero(t, call("hipMalloc", uintptr(unsafe.Pointer(new(uintptr))), 1<<42))
	require.NotZero(t, call("hipGetLastError"))
	_, err := dev.Source(gpu.DeviceMemory).Alloc(1 << 42)
	var vendor *gpu.VendorError
	require.ErrorAs(t, err, &vendor)
	assert.Equal(t, "hipMalloc", vendor.Call)
	assert.Zero(t, call("hipPeekAtLastError"))
}

func TestPrioritiesReachHIP(t *testing.T) {
	dev, _ := gputest.New(t)
	for want, options := range map[int32][]gpu.StreamOption{-1: {gpu.HighPriority()}, 0: nil, 1: {gpu.LowPriority()}} {
		s := must(dev.NewStream(options...))
		require.NoError(t, s.Native(func(handle gpu.StreamHandle, _ []uintptr) error {
			var got int32
			assert.Zero(t, call("hipStreamGetPriority", uintptr(handle), uintptr(unsafe.Pointer(&got))))
			assert.Equal(t, want, got)
			return nil
		}))
		require.NoError(t, s.Close())
	}
}

func TestUnknownTargetIsRefused(t *testing.T) {
	for _, target := range []string{"gfx9999", "gfx1030:xnack+"} {
		_, err := gpu.Build(t.Context(), rawSource, []string{target})
		require.ErrorIs(t, err, gpu.ErrInvalid)
		assert.Contains(t, err.Error(), target)
	}
}

func TestThePoolSurvivesTheDriversRefusal(t *testing.T) {
	if inChild(t, "STANDIN_FAIL_ALLOC=1") {
		dev, s := gputest.New(t)
		b := must(gpu.Alloc[byte](s, 64<<20))
		defer b.Free()
		assert.Equal(t, 2, dev.Pool().Stats().SourceCalls)
	}
}

func TestAFullDevice(t *testing.T) {
	if inChild(t, "STANDIN_VRAM_MB=1024") {
		_, s := gputest.New(t)
		require.NoError(t, must(gpu.Alloc[byte](s, 400<<20)).Free())
		b := must(gpu.Alloc[byte](s, 700<<20))
		_, err := gpu.Alloc[byte](s, 400<<20)
		var refusal *pool.OutOfMemoryError
		require.ErrorAs(t, err, &refusal)
		assert.InDelta(t, 300<<20, refusal.DeviceFree, 100<<20)
		require.NoError(t, b.Free())
		roundTrip(t, s)
	}
}

func TestTheSystemsLoaderFindsIt(t *testing.T) {
	if inChild(t, "ROCM_HOME=", "LD_LIBRARY_PATH="+libraries()) {
		_, s := gputest.New(t)
		roundTrip(t, s)
	}
}

func TestWithNoDeviceOpenGoesOn(t *testing.T) {
	if inChild(t, "STANDIN_GPUS=0", "AMBI_BACKEND=hip,cpu") {
		dev, _ := gputest.New(t)
		assert.Equal(t, gpu.CPU, dev.Runtime().Backend())
		version, devices, err := hip.Probe(hip.Config{})
		require.Error(t, err)
		assert.NotEmpty(t, version)
		assert.Zero(t, devices)
	}
}

// lacking returns a copy of the library in which a symbol has another name.
func lacking(t *testing.T, symbol string) gpu.Option {
	t.Helper()
	path, original := filepath.Join(t.TempDir(), "libamdhip64.so"), must(filepath.Glob(libraries() + "/libamdhip64.so.?"))[0]
	data := bytes.ReplaceAll(must(os.ReadFile(original)), []byte(symbol+"\x00"), []byte(strings.ToUpper(symbol)+"\x00"))
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return gpu.HIPConfig(hip.Config{Library: path})
}

func TestAMissingOptionalSymbol(t *testing.T) {
	if inChild(t, "LD_LIBRARY_PATH="+libraries()) {
		dev, s := gputest.New(t, lacking(t, "hipDeviceGetStreamPriorityRange"))
		assert.False(t, dev.Properties().Capabilities.Priorities)
		require.NoError(t, must(dev.NewStream(gpu.HighPriority())).Close())
		roundTrip(t, s)
	}
}

func TestAMissingRequiredSymbol(t *testing.T) {
	if inChild(t, "LD_LIBRARY_PATH="+libraries()) {
		_, err := gpu.Open(lacking(t, "hipEventQuery"))
		require.ErrorContains(t, err, "lacks hipEventQuery")
	}
}

func TestANewerVersionOpens(t *testing.T) {
	if !inChild(t, "LD_LIBRARY_PATH="+libraries()) {
		return
	}
	// It says 9.1, and has the rest from the real library, whose layouts are the newest from 6.0 on.
	shim := filepath.Join(t.TempDir(), "libamdhip64.so")
	gcc := exec.CommandContext(t.Context(), "gcc", "-shared", "-fPIC", "-o", shim, "-Wl,--no-as-needed", probed().Library, "-xc", "-")
	gcc.Stdin, gcc.Env = strings.NewReader("int hipRuntimeGetVersion(int* v) { *v = 90100000; return 0; }"), []string{"PATH=" + os.Getenv("PATH")}
	require.NoError(t, gcc.Run())
	report := must(gpu.Probe(gpu.HIPConfig(hip.Config{Library: shim})))[0]
	if strings.HasPrefix(probed().Version, "5.") {
		require.ErrorContains(t, report.Err, "lacks hipGetDevicePropertiesR0600")
		return
	}
	require.NoError(t, report.Err)
	assert.Contains(t, report.Warnings, "HIP 9.1 is newer than this ambi knows, and is treated as 7.18")
	assert.True(t, report.Devices[0].Capabilities.SurvivesFaults)
}

func TestRaceBuildExitsCleanly(t *testing.T) {
	runs := 1
	if testenv.Long() {
		runs = 20
	}
	program := filepath.Join(t.TempDir(), "eight")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-race", "-o", program, "./testdata/eight").CombinedOutput()
	require.NoError(t, err, "%s", out)
	for range runs {
		cmd := exec.CommandContext(t.Context(), program)
		cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Equal(t, "hip\n", string(out))
	}
}
