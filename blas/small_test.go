package blas

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gpu "github.com/ambi/ambi/runtime"
	"github.com/ambi/ambi/runtime/gputest"
)

func jobOf[T Number | Half](tA, tB Transpose, a, b, c Matrix[T]) (*job, error) {
	j := &job{call: call{TA: tA, TB: tB}, a: operandOf("a", a), b: operandOf("b", b), c: operandOf("c", c)}
	_, k := j.a.shape(tA)
	j.setShape(c.Rows, c.Cols, k)
	return j, j.begin(gemm)
}

// GemmSmall is Gemm as NVIDIA's cards do a small one, on any device.
func GemmSmall[T float32 | float64](s *gpu.Stream, tA, tB Transpose, alpha T, a, b Matrix[T], beta T, c Matrix[T]) error {
	j, err := jobOf(tA, tB, a, b, c)
	if err != nil || j.c.empty() || j.K == 0 || alpha == 0 {
		return Gemm(s, tA, tB, alpha, a, b, beta, c)
	}
	j.Alpha, j.Beta = widen(alpha), widen(beta)
	return j.runSmall(s)
}

func TestWhichProductsAreSmall(t *testing.T) {
	t.Setenv("AMBI_BACKEND", "cpu")
	_, s := gputest.New(t)
	in, out := gpu.Must(gpu.Alloc[float32](s, 1<<17)), gpu.Must(gpu.Alloc[float32](s, 1<<17))
	defer in.Free()
	defer out.Free()
	small := func(m, n, k int, c Matrix[float32]) bool {
		c.Rows, c.Cols = m, n
		j, err := jobOf(NoTrans, NoTrans, Matrix[float32]{Data: in, Rows: m, Cols: k}, Matrix[float32]{Data: in, Rows: k, Cols: n}, c)
		require.NoError(t, err)
		return j.small()
	}
	for shape, want := range map[[4]int]bool{
		{64, 64, 64, 1}: true, {256, 256, 64, 1}: true, {128, 128, 256, 1}: true, {8, 8, 8, 256}: true,
		{257, 256, 64, 1}: false, {256, 256, 65, 1}: false, {1, 1, 257, 1}: false, {8, 8, 8, 257}: false,
	} {
		assert.Equal(t, want, small(shape[0], shape[1], shape[2], Matrix[float32]{Data: out, Batch: shape[3]}), shape)
	}
	assert.False(t, small(4, 4, 4, Matrix[float32]{Data: in}), "a result on top of an input")
	assert.False(t, small(4, 4, 4, Matrix[float32]{Data: out, Batch: 2, BatchStride: 1}), "results on top of each other")

	halves := func(b gpu.Buffer[float32]) Matrix[gpu.Float16] {
		return Matrix[gpu.Float16]{Data: gpu.Must(gpu.View[gpu.Float16](b)), Rows: 4, Cols: 4}
	}
	j, err := jobOf(NoTrans, NoTrans, halves(in), halves(in), halves(out))
	require.NoError(t, err)
	assert.False(t, j.small())
}
