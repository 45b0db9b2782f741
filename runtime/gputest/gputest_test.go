package gputest_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/cuda"
	"github.com/ambi/ambi/internal/testenv"
	gpu "github.com/ambi/ambi/runtime"
	"github.com/ambi/ambi/runtime/gputest"
)

// A recorder is a user's test, whose outcome is what is being tested.
type recorder struct {
	testing.TB
	said     string
	cleanups []func()
}

func (r *recorder) Errorf(format string, args ...any) {
	r.said += "fail: " + fmt.Sprintf(format, args...)
}
func (r *recorder) Fatal(args ...any)    { r.Errorf("%v", args); runtime.Goexit() }
func (r *recorder) Skipf(string, ...any) { r.said += "skip"; runtime.Goexit() }
func (r *recorder) Cleanup(f func())     { r.cleanups = append(r.cleanups, f) }

func outcome(t *testing.T, test func(testing.TB)) string {
	t.Helper()
	r, done := &recorder{TB: t}, make(chan struct{})
	go func() { defer close(done); test(r) }()
	<-done
	for _, f := range slices.Backward(r.cleanups) {
		f()
	}
	return r.said
}

func TestLeaksFailTheTest(t *testing.T) {
	for want, leak := range map[string]func(*gpu.Stream) error{
		`^$`:                          func(*gpu.Stream) error { return nil },
		`1 buffers.*gputest_test.go:`: func(s *gpu.Stream) error { _, err := gpu.Alloc[byte](s, 1); return err },
		`streams left open`:           func(s *gpu.Stream) error { _, err := s.Fork(); return err },
		`events left open`:            func(s *gpu.Stream) error { _, err := s.Record(); return err },
		`panic.*oops`:                 func(s *gpu.Stream) error { return s.Callback(func(*gpu.Stream, error) { panic("oops") }) },
	} {
		assert.Regexp(t, want, outcome(t, func(t testing.TB) {
			_, s := gputest.New(t, testenv.Anywhere)
			assert.NoError(t, leak(s))
		}))
	}
}

func TestAMissingGPU(t *testing.T) {
	t.Setenv("AMBI_BACKEND", "cuda")
	for value, want := range map[string]string{"": "^skip", "Off": "^skip", "0": "^skip", "1": "^fail.*no ", "TRUE": "^fail"} {
		t.Setenv("AMBI_REQUIRE_GPU", value)
		assert.Regexp(t, want, outcome(t, func(t testing.TB) { gputest.New(t, gpu.CUDAConfig(cuda.Config{Library: "absent"})) }))
	}
}

func TestStall(t *testing.T) {
	_, s := gputest.New(t, testenv.Anywhere)
	resume := gputest.Stall(t, s)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, s.Sync(ctx), context.DeadlineExceeded)
	resume()
	require.NoError(t, s.Sync(t.Context()))
	gputest.Stall(t, s) // the end of the test resumes it
}

func TestInjectedFailures(t *testing.T) {
	dev, s := gputest.New(t, testenv.Anywhere)
	gputest.FailAllocs(dev, 1)
	_, err := gpu.Alloc[byte](s, 1)
	require.ErrorIs(t, err, gpu.ErrOutOfMemory)
	b, err := gpu.Alloc[byte](s, 1)
	require.NoError(t, err)
	gputest.LoseDevice(dev)
	require.ErrorIs(t, gpu.Fill(s, b, 0), gpu.ErrDeviceLost)
	require.ErrorIs(t, s.Sync(t.Context()), gpu.ErrDeviceLost)
	require.NoError(t, b.Free())
}
