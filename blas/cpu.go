package blas

import (
	"context"

	gonumblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/ambi/ambi/internal/vendorlib"
	gpu "github.com/ambi/ambi/runtime"
)

var cpuKernels gpu.PerDevice[*gpu.Kernel]

func (j *job) runOnCPU(s *gpu.Stream) error {
	k, err := cpuKernels.Get(context.Background(), s.Device(), func(ctx context.Context, d *gpu.Device) (*gpu.Kernel, error) {
		return vendorlib.OnCPU(ctx, d, "blas", compute)
	})
	if err == nil {
		err = j.inspect(s)
	}
	if err != nil {
		return err
	}
	return s.Launch(k, gpu.Over(1), j.call, j.a.data, j.b.data, j.c.data)
}

// gonumRoutines are gonum's for one element type.
type gonumRoutines[T Number] struct {
	narrow func(complex128) T
	gemm   func(tA, tB gonumblas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	trsm   func(s gonumblas.Side, ul gonumblas.Uplo, t gonumblas.Transpose, d gonumblas.Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int)
	syrk   update[T, T]
	herk   update[T, T]
}

type update[T, Scale Number] func(ul gonumblas.Uplo, t gonumblas.Transpose, n, k int, alpha Scale, a []T, lda int, beta Scale, c []T, ldc int)

// withRealScales gives herk the signature of syrk.
func withRealScales[T Number, R float32 | float64](f update[T, R]) update[T, T] {
	return func(ul gonumblas.Uplo, t gonumblas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) {
		f(ul, t, n, k, R(real(widen(alpha))), a, lda, R(real(widen(beta))), c, ldc)
	}
}

var (
	impl       gonum.Implementation
	forFloat32 = gonumRoutines[float32]{func(x complex128) float32 { return float32(real(x)) }, impl.Sgemm, impl.Strsm, impl.Ssyrk, nil}
	forFloat64 = gonumRoutines[float64]{func(x complex128) float64 { return real(x) }, impl.Dgemm, impl.Dtrsm, impl.Dsyrk, nil}

	forComplex64  = gonumRoutines[complex64]{func(x complex128) complex64 { return complex64(x) }, impl.Cgemm, impl.Ctrsm, impl.Csyrk, withRealScales(impl.Cherk)}
	forComplex128 = gonumRoutines[complex128]{func(x complex128) complex128 { return x }, impl.Zgemm, impl.Ztrsm, impl.Zsyrk, withRealScales(impl.Zherk)}

	gonumTransposes = [...]gonumblas.Transpose{gonumblas.NoTrans, gonumblas.Trans, gonumblas.ConjTrans}
	gonumSides      = [...]gonumblas.Side{gonumblas.Left, gonumblas.Right}
	gonumUplos      = [...]gonumblas.Uplo{gonumblas.Upper, gonumblas.Lower}
	gonumDiags      = [...]gonumblas.Diag{gonumblas.NonUnit, gonumblas.Unit}
)

// compute is the CPU device's kernel.
func compute(_ gpu.Grid, c call, a, b, out []byte) {
	switch c.In {
	case float32s:
		forFloat32.onBytes(c, a, b, out)
	case float64s:
		forFloat64.onBytes(c, a, b, out)
	case complex64s:
		forComplex64.onBytes(c, a, b, out)
	case complex128s:
		forComplex128.onBytes(c, a, b, out)
	case float16s:
		multiplyHalves(c, vendorlib.Elements[gpu.Float16](a), vendorlib.Elements[gpu.Float16](b), out, gpu.NewFloat16)
	default:
		multiplyHalves(c, vendorlib.Elements[gpu.BFloat16](a), vendorlib.Elements[gpu.BFloat16](b), out, gpu.NewBFloat16)
	}
}

func (g gonumRoutines[T]) onBytes(c call, a, b, out []byte) {
	g.run(c, vendorlib.Elements[T](a), vendorlib.Elements[T](b), vendorlib.Elements[T](out))
}

func (g gonumRoutines[T]) run(c call, a, b, out []T) {
	m, n, k, lda, ldb, ldc := int(c.M), int(c.N), int(c.K), int(c.A.Row), int(c.B.Row), int(c.C.Row)
	tA, alpha, beta := gonumTransposes[c.TA], g.narrow(c.Alpha), g.narrow(c.Beta)
	switch c.Routine {
	case trsm:
		g.trsm(gonumSides[c.Side], gonumUplos[c.Uplo], tA, gonumDiags[c.Diag], m, n, alpha, a, lda, out, ldc)
	case syrk:
		for i := 0; i < n && beta == 0 && c.Uplo == Lower; i++ { // there gonum's real ones let a NaN through
			clear(out[i*ldc:][:i+1])
		}
		g.syrk(gonumUplos[c.Uplo], tA, n, k, alpha, a, lda, beta, out, ldc)
	case herk:
		g.herk(gonumUplos[c.Uplo], tA, n, k, alpha, a, lda, beta, out, ldc)
	default: // the vectors of gemv are columns
		for i := range c.Batch {
			g.gemm(tA, gonumTransposes[c.TB], m, n, k, alpha, a[i*c.A.Batch:], lda, b[i*c.B.Batch:], ldb, beta, out[i*c.C.Batch:], ldc)
		}
	}
}

type half interface {
	Half
	Float32() float32
}

// multiplyHalves widens one matrix of each operand at a time.
func multiplyHalves[H half](c call, a, b []H, out []byte, round func(float32) H) {
	one := c
	one.TA, one.TB, one.Batch, one.A.Row, one.B.Row = NoTrans, NoTrans, 1, c.K, c.N
	for i := range c.Batch {
		x, y := widened(a[i*c.A.Batch:], c.TA, c.M, c.K, c.A.Row), widened(b[i*c.B.Batch:], c.TB, c.K, c.N, c.B.Row)
		if c.Out == float32s {
			forFloat32.run(one, x, y, vendorlib.Elements[float32](out)[i*c.C.Batch:])
			continue
		}
		result := vendorlib.Elements[H](out)[i*c.C.Batch:]
		sums := widened(result, NoTrans, c.M, c.N, c.C.Row)
		one.C.Row = c.N
		forFloat32.run(one, x, y, sums)
		for at, sum := range sums {
			result[int64(at)/c.N*c.C.Row+int64(at)%c.N] = round(sum)
		}
	}
}

// widened returns op(m), which has the given shape, with no gaps.
func widened[H half](m []H, t Transpose, rows, cols, stride int64) []float32 {
	step := strides{Row: stride}.steps(t)
	wide := make([]float32, 0, rows*cols)
	for i := range int(rows) {
		for j := range int(cols) {
			wide = append(wide, m[i*step.down+j*step.across].Float32())
		}
	}
	return wide
}
