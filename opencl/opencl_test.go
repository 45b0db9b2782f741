package opencl_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/blas"
	"github.com/ambi/ambi/collective"
	"github.com/ambi/ambi/fft"
	"github.com/ambi/ambi/internal/testenv"
	"github.com/ambi/ambi/opencl"
	"github.com/ambi/ambi/pool"
	gpu "github.com/ambi/ambi/runtime"
	"github.com/ambi/ambi/runtime/gputest"
)

func needOpenCL(t *testing.T) {
	t.Helper()
	if os.Getenv("AMBI_BACKEND") != "opencl" {
		t.Skip("skipped: it needs AMBI_BACKEND=opencl, which ci/opencl sets")
	}
}

func open(t *testing.T, options ...gpu.Option) (*gpu.Device, *gpu.Stream) {
	t.Helper()
	needOpenCL(t)
	return gputest.New(t, options...)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errOf[T any](_ T, err error) error { return err }

func refused(t *testing.T, err, kind error, words string) {
	t.Helper()
	assert.ErrorIs(t, err, kind)
	assert.ErrorContains(t, err, words)
}

const source = `
typedef struct { ulong data; long len; } span;
AMBI_SIZEOF(span, 16);
kernel void add(global int* dst, global const int* src, int k) { dst[get_global_id(0)] = src[get_global_id(0)] + k; }
kernel void bump(span s) { if (get_global_id(0) < s.len) ((global int*)s.data)[get_global_id(0)]++; }
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(void) {}
kernel void two(local int* a, local int* b) {}`

type span struct {
	Data gpu.Buffer[int32]
	Len  int64
}

func kernel(t *testing.T, dev *gpu.Device, name string) *gpu.Kernel {
	return must(must(dev.Compile(t.Context(), source)).Kernel(name))
}

func threads(n int) gpu.Grid { return gpu.Grid{Blocks: gpu.Dim{X: 1}, Threads: gpu.Dim{X: n}} }

func download(t *testing.T, s *gpu.Stream, m gpu.Memory[int32]) []int32 {
	values := make([]int32, m.Len())
	require.NoError(t, gpu.Download(t.Context(), s, values, m))
	return values
}

func TestItIsUsedOnlyWhenNamed(t *testing.T) {
	t.Setenv("AMBI_BACKEND", "")
	for _, report := range must(gpu.Probe()) {
		assert.NotEqual(t, gpu.OpenCL, report.Backend)
	}
	missing := opencl.Config{Library: filepath.Join(t.TempDir(), "libOpenCL.so")}
	refused(t, errOf(gpu.Open(gpu.Backends(" OpenCL"), gpu.OpenCLConfig(missing))), gpu.ErrNoDevice, missing.Library)
	refused(t, errOf(opencl.Platforms(missing)), gpu.ErrNoDevice, "install")
}

func TestPlatformsAndDevicesByName(t *testing.T) {
	dev, _ := open(t)
	p := dev.Properties()
	named := opencl.Config{Platform: " " + strings.ToUpper(p.Platform), Device: strings.ToLower(p.Name[1:])}
	listed := must(opencl.Platforms(named))
	require.Len(t, listed, 1)
	assert.Equal(t, p.Platform, listed[0].Name)
	assert.Equal(t, p.Name, listed[0].Devices[0].Name)
	assert.NoError(t, listed[0].Devices[0].Err)
	again, _ := open(t, gpu.OpenCLConfig(named))
	assert.Equal(t, p, again.Properties())
	refused(t, errOf(gpu.Open(gpu.OpenCLConfig(opencl.Config{Device: "abacus"}))), gpu.ErrNoDevice, p.Name)
}

func TestLaunchesAreChecked(t *testing.T) {
	dev, s := open(t)
	m := must(dev.Compile(t.Context(), source))
	fixed := must(m.Kernel("fixed"))
	refused(t, s.Launch(fixed, threads(8)), gpu.ErrInvalid, "reqd_work_group_size is [4 2 1]")
	assert.NoError(t, s.Launch(fixed, gpu.Grid{Blocks: gpu.Dim{X: 3}, Threads: gpu.Dim{X: 4, Y: 2}}))
	refused(t, errOf(m.Kernel("two")), errors.ErrUnsupported, "b is a second pointer to local memory")
	refused(t, s.Launch(must(m.Kernel("bump")), threads(1), int64(1)), gpu.ErrInvalid, "takes 16 bytes")

	var rejected *gpu.CompileError
	require.ErrorAs(t, errOf(dev.Compile(t.Context(), strings.Replace(source, "16", "24", 1))), &rejected)
	assert.Contains(t, rejected.Log, "kernel.cl:3")
	if !dev.Properties().Capabilities.Subgroups {
		err := errOf(dev.Compile(t.Context(), "kernel void f(global int* x) { *x = sub_group_reduce_add(1); }"))
		refused(t, err, errors.ErrUnsupported, "lacks the capability Subgroups")
	}
	refused(t, errOf(dev.Load([]byte(".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry f() { ret; }\n"))), gpu.ErrWrongDevice, "")
}

func TestAKernelNeedsNoParameter(t *testing.T) {
	dev, s := open(t)
	for _, text := range []string{
		"kernel void idle() {}",
		"__kernel\r\nvoid idle (\r\n void\r\n) {}",
		"int one(void) { return 1; } kernel void idle(void); kernel __attribute__((vec_type_hint(int))) void idle(void) { one(); }",
	} {
		m, err := dev.Compile(t.Context(), text)
		require.NoError(t, err, text)
		assert.NoError(t, errors.Join(s.Launch(must(m.Kernel("idle")), threads(1)), s.Sync(t.Context())), text)
	}
	if os.Getenv("AMBI_TEST_NVIDIA_COMPILER") != "" {
		refused(t, errOf(dev.Compile(t.Context(), "#define ENTRY(name) kernel void name##_entry()\nENTRY(idle) {}")), errors.ErrUnsupported, "to have a parameter")
	}
}

func TestALaunchAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("skipped: the race detector empties pools")
	}
	dev, s := open(t)
	bump, b := kernel(t, dev, "bump"), must(gpu.Upload(t.Context(), s, []int32{0}))
	defer b.Free()
	assert.Zero(t, testing.AllocsPerRun(200, func() { _ = s.Launch(bump, threads(1), span{b, 1}) }))
	assert.Equal(t, []int32{201}, download(t, s, b))
}

// A cl_kernel remembers its arguments and what it may reach, and ambi skips what has not changed.
func TestAKernelForgetsMemoryThatHasGone(t *testing.T) {
	dev, s := open(t)
	bump := kernel(t, dev, "bump")
	for i := range int32(3) {
		b := must(gpu.Upload(t.Context(), s, []int32{i}))
		require.NoError(t, s.Launch(bump, threads(1), span{b, 1}))
		assert.Equal(t, []int32{i + 1}, download(t, s, b))
		require.NoError(t, errors.Join(b.Free(), dev.Pool().Trim(0), s.Launch(bump, threads(1), span{}), s.Sync(t.Context())))
	}
}

func TestQueuedLaunchesKeepWhatTheyMayReach(t *testing.T) {
	dev, s := open(t)
	uncached := must(dev.NewPool(gpu.DeviceMemory, pool.Uncached()))
	defer uncached.Close()
	bump := kernel(t, dev, "bump")
	var counters [3]gpu.Buffer[int32]
	for i := range counters {
		counters[i] = must(gpu.Upload(t.Context(), s.WithPool(uncached), []int32{0}))
		defer counters[i].Free()
	}
	const each = 500
	for i := range each * len(counters) {
		require.NoError(t, s.Launch(bump, threads(1), span{counters[i%len(counters)], 1}))
	}
	for _, b := range counters {
		assert.Equal(t, []int32{each}, download(t, s, b))
	}
}

func TestKernelsReachHostMemory(t *testing.T) {
	dev, s := open(t)
	add, bump := kernel(t, dev, "add"), kernel(t, dev, "bump")
	pinned := must(gpu.AllocPinned[int32](s, 4))
	defer pinned.Free()
	registered := must(gpu.Register(s, make([]int32, 1<<16)[1:5]))
	for _, p := range []gpu.Pinned[int32]{pinned, registered} {
		copy(p.Data(), []int32{1, 2, 3, 4})
		front, back := must(p.Buffer.Slice(0, 2)), must(p.Buffer.Slice(2, 4))
		require.NoError(t, errors.Join(s.Launch(add, threads(2), back, front, int32(10)), s.Launch(add, threads(4), p, p, int32(100)),
			s.Launch(bump, threads(1), span{back, 1}), gpu.Fill(s, must(p.Slice(1, 2)), 7), s.Sync(t.Context())))
		assert.Equal(t, []int32{101, 7, 112, 112}, p.Data())
	}
	refused(t, s.Launch(bump, threads(1), span{}, gpu.Uses{registered}), errors.ErrUnsupported, "copy")
	if err := s.Launch(bump, threads(1), span{}, gpu.Uses{pinned}); dev.Properties().Capabilities.ZeroCopy {
		assert.NoError(t, err)
	} else {
		refused(t, err, errors.ErrUnsupported, "copy")
	}
	require.NoError(t, gpu.Unregister(t.Context(), registered))
}

func TestTheCacheSparesTheCompiler(t *testing.T) {
	dev, s := open(t)
	cache := t.TempDir()
	t.Setenv("AMBI_CACHE_DIR", cache)
	b := must(gpu.Alloc[int32](s, 1))
	defer b.Free()
	entries := func() []string { return must(filepath.Glob(filepath.Join(cache, "kernels", "*"))) }
	put := func(value string) int32 {
		m := must(dev.Compile(t.Context(), "kernel void put(global int* x) { *x = VALUE; }", gpu.Define("VALUE", value)))
		require.NoError(t, s.Launch(must(m.Kernel("put")), threads(1), b))
		return download(t, s, b)[0]
	}
	require.EqualValues(t, 1, put("1"))
	first := entries()[0]
	code := must(os.ReadFile(first))
	require.NoError(t, os.Remove(first))
	require.EqualValues(t, 2, put("2"))
	require.NoError(t, os.WriteFile(entries()[0], code, 0o600))
	assert.EqualValues(t, 1, put("2"), "the answer did not come from the cache")
}

func TestOtherCodeCannotBeRecorded(t *testing.T) {
	_, s := open(t)
	refused(t, errOf(s.Capture(func(c *gpu.Stream) error {
		return c.Native(func(gpu.StreamHandle, []uintptr) error { return nil })
	})), gpu.ErrCapturing, "cannot be recorded")
}

func TestTheVendorsLibrariesAreUnsupported(t *testing.T) {
	dev, s := open(t)
	x, z := must(gpu.Alloc[float32](s, 2)), must(gpu.Alloc[complex64](s, 4))
	defer x.Free()
	defer z.Free()
	a, c := blas.Matrix[float32]{Data: must(x.Slice(0, 1)), Rows: 1, Cols: 1}, blas.Matrix[float32]{Data: must(x.Slice(1, 2)), Rows: 1, Cols: 1}
	refused(t, blas.Mul(s, c, a, a), errors.ErrUnsupported, "opencl")
	refused(t, fft.Forward(s, z, z), errors.ErrUnsupported, "opencl")
	refused(t, errOf(collective.NewID(dev)), errors.ErrUnsupported, "opencl")
	if devices := dev.Runtime().Devices(); len(devices) > 1 {
		refused(t, errOf(collective.JoinDevices(context.Background(), devices)), errors.ErrUnsupported, "opencl")
	}
}
