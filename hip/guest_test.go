//go:build standin

package hip_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/testenv"
	"github.com/ambi/ambi/managed"
	gpu "github.com/ambi/ambi/runtime"
	"github.com/ambi/ambi/runtime/gputest"
)

func managedIsRefused() bool { return slices.Contains(probed().Quirks, "capture-stops-managed") }

func TestBesideAnotherCapture(t *testing.T) {
	// Streams that share a hardware queue stall together. Some cases need all four, and the capture takes one.
	if !inChild(t, "GPU_MAX_HW_QUEUES=8") {
		return
	}
	var refusals []string
	if managedIsRefused() {
		refusals = []string{"hipMallocManaged: operation not permitted when stream is capturing"}
	}
	testenv.RunBesideCaptures(t, captureElsewhere, refusals...)
}

func TestManagedMemoryBesideAnotherCapture(t *testing.T) {
	if !inChild(t, "STANDIN_HMM=1") {
		return
	}
	dev, s := gputest.New(t)
	m := must(managed.From(t.Context(), s, []int32{7}))
	intact, end := captureElsewhere()
	defer end()
	large, err := managed.Alloc[byte](s, 256<<20)
	if managedIsRefused() {
		require.ErrorIs(t, err, gpu.ErrCapturing)
		require.ErrorIs(t, m.Advise(managed.ReadMostly), gpu.ErrCapturing)
	} else {
		require.NoError(t, errors.Join(err, large.Free(), m.Advise(managed.ReadMostly)))
	}
	require.NoError(t, errors.Join(m.Prefetch(s), s.Sync(t.Context()), m.Free(), dev.ManagedPool().Trim(0)))
	assert.True(t, intact())
}

func TestTheThreadKeepsItsCaptureMode(t *testing.T) {
	runtime.LockOSThread() // for good, so that the mode ends with the test
	const threadLocal = 1
	_, s := gputest.New(t)
	mode := int32(threadLocal)
	do("hipThreadExchangeStreamCaptureMode", uintptr(unsafe.Pointer(&mode)))
	roundTrip(t, s)
	do("hipThreadExchangeStreamCaptureMode", uintptr(unsafe.Pointer(&mode)))
	assert.EqualValues(t, threadLocal, mode)
}
