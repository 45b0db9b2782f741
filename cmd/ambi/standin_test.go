//go:build standin

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gpu "github.com/ambi/ambi/runtime"
	"github.com/ambi/ambi/runtime/gputest"
)

func TestACrashIsReported(t *testing.T) {
	t.Setenv("STANDIN_FAULT_KERNEL", "next")
	b := decode[diagnosis](t, ambi(t, 1, "doctor", "-json")).Backends[0]
	assert.True(t, b.Crashed)
	assert.Contains(t, b.Problem, "ended while running a kernel")
	assert.NotEmpty(t, b.Quirks)

	t.Setenv("STANDIN_FAULT_KERNEL", "add")
	out := ambi(t, 1, "selftest", "-run", "devices/")
	assert.Contains(t, out, "the process ended while running devices/")
	assert.Regexp(t, `(?s)FAIL.*\n[1-9] passed, [1-9] failed`, out)
}

func TestCompileThenLoad(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "step.h"), []byte("#define STEP (BASE + 1)\r\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k.hip"),
		[]byte("\ufeff#include \"step.h\"\r\ntemplate <class T> __global__ void add(T* x) { *x += STEP; }\r\n"), 0o600))
	assert.Contains(t, ambi(t, 1, "compile", "-targets", "gfx90a", filepath.Join(dir, "k.hip")), "k.hip:2")
	ambi(t, 0, "compile", "-targets", "GFX90A, gfx908", "-D", "BASE=4", "-instantiate", "add<int>", filepath.Join(dir, "k.hip"))

	bundle, err := os.ReadFile(filepath.Join(dir, "k.ambi"))
	require.NoError(t, err)
	dev, s := gputest.New(t)
	mod, err := dev.Load(bundle)
	require.NoError(t, err)
	k, err := mod.Kernel("add<int>")
	require.NoError(t, err)
	x := []int32{10}
	b, err := gpu.Upload(t.Context(), s, x)
	require.NoError(t, err)
	defer b.Free()
	require.NoError(t, s.Launch(k, gpu.Grid{Blocks: gpu.Dim{X: 1}, Threads: gpu.Dim{X: 1}}, b))
	require.NoError(t, gpu.Download(t.Context(), s, x, b))
	assert.Equal(t, []int32{15}, x)
}
