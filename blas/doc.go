// Package blas multiplies matrices and solves triangular systems on a device: with rocBLAS or
// cuBLAS on a card, and with gonum on the CPU device. On NVIDIA's cards a small product of float32 or
// float64 is a kernel of this package's, which is quicker to start.
//
//	a := blas.Matrix[float32]{Data: x, Rows: m, Cols: k}
//	b := blas.Matrix[float32]{Data: y, Rows: k, Cols: n}
//	c := blas.Matrix[float32]{Data: z, Rows: m, Cols: n}
//	err := blas.Mul(s, c, a, b)
//
// Matrices are row-major. Each function queues its work on the stream and returns, is tracked like a
// launch, and can be captured. Goroutines may call them at once, on any streams.
//
// The first call on a device loads the vendor's library, and gives [errors.ErrUnsupported] if that is
// not installed. On HIP that one call cannot be captured, and gives [gpu.ErrCapturing].
//
// Arguments are checked before the vendor sees them. Shapes that do not agree are [gpu.ErrLength], a
// negative size or a matrix that runs past its memory is [gpu.ErrRange], a size or a stride of 2³¹ or
// more is [gpu.ErrTooLarge], and a result that shares an element with an input is [gpu.ErrInvalid].
//
// With a beta of 0 the old result is not read, and with an alpha of 0 the inputs are not.
package blas
