package blas_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/blas"
	"github.com/ambi/ambi/internal/testenv"
	gpu "github.com/ambi/ambi/runtime"
)

var transposes = []blas.Transpose{blas.NoTrans, blas.Trans, blas.ConjTrans}

// sizes are m, n and k. From 35 × 20, the libraries use matrix instructions. The last is no small product.
func sizes(dev *gpu.Device) [][3]int {
	all := [][3]int{{1, 1, 1}, {5, 3, 7}, {4, 6, 0}, {0, 3, 2}, {35, 20, 17}}
	if testenv.RealCard(dev) {
		all = append(all, [3]int{40, 33, 200}, [3]int{72, 136, 300})
	}
	return all
}

func TestRoutines(t *testing.T) {
	_, s := open(t)
	t.Run("float32", func(t *testing.T) { checkRoutines[float32](t, s) })
	t.Run("float64", func(t *testing.T) { checkRoutines[float64](t, s) })
	t.Run("complex64", func(t *testing.T) { checkRoutines[complex64](t, s); checkHerk[complex64](t, s) })
	t.Run("complex128", func(t *testing.T) { checkRoutines[complex128](t, s); checkHerk[complex128](t, s) })
	t.Run("half", func(t *testing.T) { checkHalf[gpu.Float16, gpu.Float16](t, s); checkHalf[gpu.Float16, float32](t, s) })
	t.Run("bfloat16", func(t *testing.T) {
		checkHalf[gpu.BFloat16, gpu.BFloat16](t, s)
		checkHalf[gpu.BFloat16, float32](t, s)
	})
}

func TestSmallProducts(t *testing.T) {
	_, s := open(t)
	t.Run("float32", func(t *testing.T) { checkSmall[float32](t, s) })
	t.Run("float64", func(t *testing.T) { checkSmall[float64](t, s) })
}

func checkSmall[T float32 | float64](t *testing.T, s *gpu.Stream) {
	checkGemm(t, s, func(tA, tB blas.Transpose, alpha complex128, a, b blas.Matrix[T], beta complex128, c blas.Matrix[T]) error {
		return blas.GemmSmall(s, tA, tB, T(real(alpha)), a, b, T(real(beta)), c)
	})
	const k = 130 // two rounds and a part
	a, b, c := newTwin(t, s, blas.Matrix[T]{Rows: 3, Cols: k}, nil), newTwin(t, s, blas.Matrix[T]{Rows: k, Cols: 17}, nil), newTwin(t, s, blas.Matrix[T]{Rows: 3, Cols: 17}, allNaN)
	require.NoError(t, blas.GemmSmall(s, blas.NoTrans, blas.NoTrans, 1, a.Matrix, b.Matrix, 0, c.Matrix))
	expectProduct(blas.NoTrans, blas.NoTrans, k, 1, a, b, 0, c, nil)
	c.check(t, s)
}

func checkRoutines[T blas.Number](t *testing.T, s *gpu.Stream) {
	t.Run("gemm", func(t *testing.T) {
		checkGemm(t, s, func(tA, tB blas.Transpose, alpha complex128, a, b blas.Matrix[T], beta complex128, c blas.Matrix[T]) error {
			return blas.Gemm(s, tA, tB, from[T](alpha), a, b, from[T](beta), c)
		})
	})
	t.Run("gemv", func(t *testing.T) { checkGemv[T](t, s) })
	t.Run("trsm", func(t *testing.T) { checkTrsm[T](t, s) })
	t.Run("syrk", func(t *testing.T) {
		checkUpdate(t, s, blas.Trans, func(uplo blas.Uplo, op blas.Transpose, alpha float64, a blas.Matrix[T], beta float64, c blas.Matrix[T]) error {
			return blas.Syrk(s, uplo, op, from[T](complex(alpha, 0)), a, from[T](complex(beta, 0)), c)
		})
	})
}

func checkHerk[T complex64 | complex128](t *testing.T, s *gpu.Stream) {
	t.Run("herk", func(t *testing.T) {
		checkUpdate(t, s, blas.ConjTrans, func(uplo blas.Uplo, op blas.Transpose, alpha float64, a blas.Matrix[T], beta float64, c blas.Matrix[T]) error {
			return blas.Herk(s, uplo, op, alpha, a, beta, c)
		})
	})
}

func checkHalf[H blas.Half, C blas.Half | float32](t *testing.T, s *gpu.Stream) {
	checkGemm(t, s, func(tA, tB blas.Transpose, alpha complex128, a, b blas.Matrix[H], beta complex128, c blas.Matrix[C]) error {
		return blas.GemmHalf(s, tA, tB, float32(real(alpha)), a, b, float32(real(beta)), c)
	})
}

// scales returns alpha and beta for the nth case, and what to fill the inputs and the result with,
// so that reading one whose scale is zero shows.
func scales[T element](n int) (alpha, beta complex128, inputs, result func(int, int, complex128) complex128) {
	alpha, beta = exact(from[T](2-1i)), exact(from[T](-1+3i))
	if n%3 == 1 {
		beta, result = 0, allNaN
	}
	if n%7 == 6 {
		alpha, inputs = 0, allNaN
	}
	return alpha, beta, inputs, result
}

func checkGemm[T, C element](t *testing.T, s *gpu.Stream, gemm func(tA, tB blas.Transpose, alpha complex128, a, b blas.Matrix[T], beta complex128, c blas.Matrix[C]) error) {
	count := 0
	try := func(name string, tA, tB blas.Transpose, k int, shapeA, shapeB blas.Matrix[T], shapeC blas.Matrix[C]) {
		count++
		t.Run(name, func(t *testing.T) {
			alpha, beta, inputs, result := scales[T](count)
			a, b, c := newTwin(t, s, shapeA, inputs), newTwin(t, s, shapeB, inputs), newTwin(t, s, shapeC, result)
			require.NoError(t, gemm(tA, tB, alpha, a.Matrix, b.Matrix, beta, c.Matrix))
			expectProduct(tA, tB, k, alpha, a, b, beta, c, nil)
			c.check(t, s)
		})
	}
	for _, size := range sizes(s.Device()) {
		m, n, k := size[0], size[1], size[2]
		for _, tA := range transposes {
			for _, tB := range transposes {
				gap := count % 2
				try(fmt.Sprint(size, tA, tB), tA, tB, k, padded[T](tA, m, k, 3*gap), padded[T](tB, k, n, 8*gap), padded[C](blas.NoTrans, m, n, gap))
			}
		}
	}
	count = 0
	if testenv.RealCard(s.Device()) {
		try("too many to be small", blas.NoTrans, blas.NoTrans, 4,
			blas.Matrix[T]{Rows: 2, Cols: 4, Batch: 300}, blas.Matrix[T]{Rows: 4, Cols: 5}, blas.Matrix[C]{Rows: 2, Cols: 5, Batch: 300})
		count = 0
	}
	try("batches", blas.NoTrans, blas.Trans, 4,
		blas.Matrix[T]{Rows: 2, Cols: 4, Batch: 3}, blas.Matrix[T]{Rows: 5, Cols: 4, Stride: 6, Batch: 3, BatchStride: 41}, blas.Matrix[C]{Rows: 2, Cols: 5, Batch: 3})
	try("one a for a batch", blas.NoTrans, blas.NoTrans, 4,
		blas.Matrix[T]{Rows: 2, Cols: 4}, blas.Matrix[T]{Rows: 4, Cols: 5, Batch: 3}, blas.Matrix[C]{Rows: 2, Cols: 5, Batch: 3, BatchStride: 13})
	try("a batch side by side", blas.NoTrans, blas.NoTrans, 4,
		blas.Matrix[T]{Rows: 6, Cols: 4, Stride: 12, Batch: 3, BatchStride: 4}, blas.Matrix[T]{Rows: 4, Cols: 2}, blas.Matrix[C]{Rows: 6, Cols: 2, Stride: 6, Batch: 3, BatchStride: 2})
}

func checkGemv[T blas.Number](t *testing.T, s *gpu.Stream) {
	for i, size := range sizes(s.Device()) {
		for _, op := range transposes {
			t.Run(fmt.Sprint(size, op), func(t *testing.T) {
				m, k := size[0], size[2]
				alpha, beta, inputs, result := scales[T](i*4 + int(op))
				a := newTwin(t, s, padded[T](op, m, k, 2), inputs)
				x, y := newTwin(t, s, padded[T](blas.NoTrans, k, 1, i%3), inputs), newTwin(t, s, padded[T](blas.NoTrans, m, 1, i%2), result)
				require.NoError(t, blas.Gemv(s, op, from[T](alpha), a.Matrix, blas.Vector[T]{Data: x.Data, N: k, Inc: x.Stride}, from[T](beta), blas.Vector[T]{Data: y.Data, N: m, Inc: y.Stride}))
				expectProduct(op, blas.NoTrans, k, alpha, a, x, beta, y, nil)
				y.check(t, s)
			})
		}
	}
}

func inside(uplo blas.Uplo) func(i, j int) bool {
	return func(i, j int) bool { return i == j || i < j == (uplo == blas.Upper) }
}

// checkTrsm solves for an x that it has multiplied by a. The diagonal is of twos, and the matrix
// small, so that every step is exact.
func checkTrsm[T blas.Number](t *testing.T, s *gpu.Stream) {
	const m, n = 5, 3
	for i := range 24 {
		side, uplo, diag, op := blas.Side(i&1), blas.Uplo(i>>1&1), blas.Diag(i>>2&1), transposes[i>>3]
		t.Run(fmt.Sprint(side, uplo, diag, op), func(t *testing.T) {
			order := [...]int{m, n}[side]
			triangular := func(outside, unit complex128) *twin[T] {
				return newTwin(t, s, padded[T](blas.NoTrans, order, order, 2), func(i, j int, z complex128) complex128 {
					switch {
					case !inside(uplo)(i, j):
						return outside
					case i == j:
						return [...]complex128{2, unit}[diag]
					}
					return z
				})
			}
			shape := padded[T](blas.NoTrans, m, n, 1)
			x, product := newTwin(t, s, shape, nil), newTwin(t, s, shape, nil)
			if whole := triangular(0, 1); side == blas.Left {
				expectProduct(op, blas.NoTrans, order, -2, whole, x, 0, product, nil)
			} else {
				expectProduct(blas.NoTrans, op, order, -2, x, whole, 0, product, nil)
			}
			require.NoError(t, gpu.UploadTo(t.Context(), s, x.Data, product.want))
			require.NoError(t, blas.Trsm(s, side, uplo, op, diag, -0.5, triangular(nan, nan).Matrix, x.Matrix))
			x.check(t, s)
		})
	}
	a, b := newTwin(t, s, padded[T](blas.NoTrans, m, m, 0), allNaN), newTwin(t, s, padded[T](blas.NoTrans, m, n, 1), allNaN)
	require.NoError(t, blas.Trsm(s, blas.Left, blas.Upper, blas.NoTrans, blas.NonUnit, 0, a.Matrix, b.Matrix))
	expectProduct(blas.NoTrans, blas.NoTrans, m, 0, a, b, 0, b, nil)
	b.check(t, s)
}

func checkUpdate[T blas.Number](t *testing.T, s *gpu.Stream, flip blas.Transpose, update func(blas.Uplo, blas.Transpose, float64, blas.Matrix[T], float64, blas.Matrix[T]) error) {
	for i, size := range sizes(s.Device()) {
		for j := range 4 {
			uplo, op, other := blas.Uplo(j&1), blas.NoTrans, flip
			if j >= 2 {
				op, other = other, op
			}
			t.Run(fmt.Sprint(size, uplo, op), func(t *testing.T) {
				n, k := size[0], size[2]
				alpha, beta, inputs, result := scales[float64](4*i + j)
				if result == nil {
					result = func(i, j int, z complex128) complex128 { return complex(real(z), imag(z)*float64(i-j)) } // a real diagonal
				}
				a, c := newTwin(t, s, padded[T](op, n, k, 1), inputs), newTwin(t, s, padded[T](blas.NoTrans, n, n, 2), result)
				require.NoError(t, update(uplo, op, real(alpha), a.Matrix, real(beta), c.Matrix))
				expectProduct(op, other, k, alpha, a, a, beta, c, inside(uplo))
				c.check(t, s)
			})
		}
	}
}

// A sum kept in halves would stop growing at 2,048, and one of bfloat16 at 256.
func TestHalvesAreSummedInFloat32(t *testing.T) {
	_, s := open(t)
	checkLongSum[gpu.Float16](t, s)
	checkLongSum[gpu.BFloat16](t, s)
}

func checkLongSum[H blas.Half](t *testing.T, s *gpu.Stream) {
	const k = 2560
	ones := func(int, int, complex128) complex128 { return 1 }
	a, b, c := newTwin(t, s, blas.Matrix[H]{Rows: 2, Cols: k}, ones), newTwin(t, s, blas.Matrix[H]{Rows: k, Cols: 2}, ones), newTwin(t, s, blas.Matrix[H]{Rows: 2, Cols: 2}, allNaN)
	require.NoError(t, blas.Mul(s, c.Matrix, a.Matrix, b.Matrix))
	expectProduct(blas.NoTrans, blas.NoTrans, k, 1, a, b, 0, c, nil)
	c.check(t, s)
}

func TestTF32IsOffUnlessAskedFor(t *testing.T) {
	dev, s := open(t)
	n := 40
	if testenv.RealCard(dev) {
		n = 256
	}
	const fine = 1 + 0x1p-20 // which TF32 rounds to 1
	shape := blas.Matrix[float32]{Rows: n, Cols: n}
	a, c := newTwin(t, s, shape, func(int, int, complex128) complex128 { return fine }), newTwin(t, s, shape, nil)
	identity := newTwin(t, s, shape, func(i, j int, _ complex128) complex128 { return complex(float64(1-min(max(i-j, j-i), 1)), 0) })

	require.NoError(t, blas.Mul(s, c.Matrix, a.Matrix, identity.Matrix, blas.TF32))
	require.NoError(t, gpu.Download(t.Context(), s, c.want, c.Data))
	require.Contains(t, []float32{1, fine}, c.want[0])
	t.Logf("with TF32, 1 + 2⁻²⁰ became %v", c.want[0])

	require.NoError(t, blas.Mul(s, c.Matrix, a.Matrix, identity.Matrix))
	c.want = a.want
	c.check(t, s)
}
