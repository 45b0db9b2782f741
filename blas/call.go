package blas

import gpu "github.com/ambi/ambi/runtime"

// A call is a checked routine with its scalar arguments, in row-major terms. It is plain data, so
// that it can be the argument of the CPU device's kernel.
type call struct {
	Routine routine
	In, Out kind // of a and b, and of c
	TA, TB  Transpose
	Side    Side
	Uplo    Uplo
	Diag    Diag
	TF32    bool

	M, N, K, Batch int64 // c is M × N, and K is the length of each sum
	A, B, C        strides
	Alpha, Beta    complex128
}

// strides count elements. Batch is 0 for a matrix that serves a whole batch.
type strides struct{ Row, Batch int64 }

// steps are the distances between neighbouring elements of op(m).
type steps struct{ down, across, batch int }

func (s strides) steps(t Transpose) steps {
	if t == NoTrans {
		return steps{int(s.Row), 1, int(s.Batch)}
	}
	return steps{1, int(s.Row), int(s.Batch)}
}

type routine uint8

const (
	gemm routine = iota
	gemv
	trsm
	syrk
	herk
	routines
)

// transpose returns how a rank-k update transposes its second factor.
func (r routine) transpose() Transpose {
	if r == herk {
		return ConjTrans
	}
	return Trans
}

// A kind is an element type.
type kind uint8

const (
	float32s kind = iota
	float64s
	complex64s
	complex128s
	float16s
	bfloat16s
	kinds
)

func kindOf[T Number | Half]() kind {
	switch any((*T)(nil)).(type) {
	case *float32:
		return float32s
	case *float64:
		return float64s
	case *complex64:
		return complex64s
	case *complex128:
		return complex128s
	case *gpu.Float16:
		return float16s
	}
	return bfloat16s
}

func (k kind) bytes() int    { return [kinds]int{4, 8, 8, 16, 2, 2}[k] }
func (k kind) complex() bool { return k == complex64s || k == complex128s }
func (k kind) double() bool  { return k == float64s || k == complex128s }

// sums returns the kind in which products of k are summed.
func (k kind) sums() kind {
	if k >= float16s {
		return float32s
	}
	return k
}

func widen[T Number](x T) complex128 {
	switch x := any(x).(type) {
	case float32:
		return complex(float64(x), 0)
	case float64:
		return complex(x, 0)
	case complex64:
		return complex128(x)
	}
	return any(x).(complex128)
}
