package blas_test

import (
	"errors"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/blas"
	"github.com/ambi/ambi/cuda"
	"github.com/ambi/ambi/internal/testenv"
	gpu "github.com/ambi/ambi/runtime"
	"github.com/ambi/ambi/runtime/gputest"
)

// eachLength gives f a device, and the length of sums to try. On NVIDIA's cards short ones do not reach the library.
func eachLength(t *testing.T, f func(t *testing.T, s *gpu.Stream, k int)) {
	for _, k := range []int{6, 300} {
		var backend gpu.Backend
		t.Run(strconv.Itoa(k), func(t *testing.T) {
			dev, s := open(t)
			backend = dev.Runtime().Backend()
			f(t, s, k)
		})
		if backend != gpu.CUDA {
			return
		}
	}
}

// product returns a matrix of 6 × 6, which wants rounds × a × aᵀ added to it.
func product(t *testing.T, s *gpu.Stream, k, rounds int) (c *twin[float32], add func(*gpu.Stream) error) {
	a, c := newTwin(t, s, blas.Matrix[float32]{Rows: 6, Cols: k}, nil), newTwin(t, s, blas.Matrix[float32]{Rows: 6, Cols: 6}, nil)
	expectProduct(blas.NoTrans, blas.Trans, k, complex(float64(rounds), 0), a, a, 1, c, nil)
	require.NoError(t, s.Sync(t.Context()))
	return c, func(s *gpu.Stream) error {
		return blas.Gemm(s, blas.NoTrans, blas.Trans, 1, a.Matrix, a.Matrix, 1, c.Matrix)
	}
}

func TestGoroutinesShareADevice(t *testing.T) { eachLength(t, checkSharing) }

func checkSharing(t *testing.T, s *gpu.Stream, k int) {
	const rounds = 10
	var results []*twin[float32]
	var group sync.WaitGroup
	for range 6 {
		c, add := product(t, s, k, rounds)
		results = append(results, c)
		group.Go(func() {
			for range rounds { // each on a stream that is then destroyed
				own, err := s.Device().NewStream()
				if assert.NoError(t, err) {
					assert.NoError(t, add(own))
					assert.NoError(t, own.Sync(t.Context()))
					assert.NoError(t, own.Close())
				}
			}
		})
	}
	group.Wait()
	for _, c := range results {
		c.check(t, s)
	}
}

func TestCapturingTheFirstCall(t *testing.T) { eachLength(t, checkFirstCapture) }

func checkFirstCapture(t *testing.T, s *gpu.Stream, k int) {
	c, add := product(t, s, k, 3)
	graph, err := s.Capture(add)
	require.NoError(t, add(s))
	if s.Device().Runtime().Backend() == gpu.HIP {
		require.ErrorIs(t, err, gpu.ErrCapturing)
		graph, err = s.Capture(add)
	}
	require.NoError(t, err)
	defer graph.Close()
	require.NoError(t, s.Replay(graph))
	require.NoError(t, s.Replay(graph))
	c.check(t, s)
}

func TestEveryRoutineCanBeCaptured(t *testing.T) {
	_, s := open(t)
	square := blas.Matrix[float64]{Rows: 4, Cols: 4}
	a, x := newTwin(t, s, square, nil), newTwin(t, s, blas.Matrix[float64]{Rows: 4, Cols: 1}, nil)
	chain := func(s *gpu.Stream, c, y *twin[float64]) error {
		require.NoError(t, blas.Gemm(s, blas.NoTrans, blas.NoTrans, 0, a.Matrix, a.Matrix, 2, c.Matrix))
		require.NoError(t, blas.Syrk(s, blas.Upper, blas.NoTrans, 1, a.Matrix, 1, c.Matrix))
		require.NoError(t, blas.Trsm(s, blas.Left, blas.Lower, blas.NoTrans, blas.Unit, 1, a.Matrix, c.Matrix))
		return blas.Gemv(s, blas.Trans, 1, c.Matrix, blas.Vector[float64]{Data: x.Data, N: 4}, 0, blas.Vector[float64]{Data: y.Data, N: 4})
	}
	direct, replayed, c := newTwin(t, s, x.Matrix, nil), newTwin(t, s, x.Matrix, nil), newTwin(t, s, square, nil)
	require.NoError(t, chain(s, newTwin(t, s, square, nil), direct))
	graph, err := s.Capture(func(s *gpu.Stream) error { return chain(s, c, replayed) })
	require.NoError(t, err)
	defer graph.Close()
	replayed.check(t, s) // nothing has run
	require.NoError(t, s.Replay(graph))
	require.NoError(t, gpu.Download(t.Context(), s, replayed.want, direct.Data))
	replayed.check(t, s)
}

func TestAProductAllocatesNothing(t *testing.T) { eachLength(t, checkGarbage) }

func checkGarbage(t *testing.T, s *gpu.Stream, k int) {
	if testenv.Race || s.Device().Runtime().Backend() == gpu.CPU {
		t.Skip("skipped: gonum and the race detector allocate")
	}
	rt, err := gpu.Open(testenv.Anywhere) // whose pools do not note who allocates
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, rt.Close()) })
	s = rt.Devices()[0].NullStream()
	_, add := product(t, s, k, 1)
	require.NoError(t, add(s))
	assert.Zero(t, testing.AllocsPerRun(20, func() { err := add(s); assert.True(t, err == nil) }))
}

func TestASmallProductNeedsNoCompiler(t *testing.T) {
	if dev, _ := open(t); dev.Runtime().Backend() != gpu.CUDA {
		t.Skip("skipped: it needs an NVIDIA card")
	}
	dev, s := gputest.New(t, gpu.Backends(gpu.CUDA), gpu.CUDAConfig(cuda.Config{Compiler: filepath.Join(t.TempDir(), "absent")}))
	_, err := dev.Compile(t.Context(), "__global__ void nothing() {}")
	require.ErrorIs(t, err, errors.ErrUnsupported)
	c, add := product(t, s, 6, 2)
	require.NoError(t, add(s))
	require.NoError(t, add(s))
	c.check(t, s)
}
