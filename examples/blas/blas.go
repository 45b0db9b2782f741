//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ebitengine/purego"

	gpu "github.com/ambi/ambi/runtime"
)

// blas is as much of cuBLAS or hipBLAS as a product needs. The two differ in their names, and in
// the number that means "not transposed".
type blas struct {
	plain     int32
	create    func(handle *uintptr) int32
	destroy   func(handle uintptr) int32
	setStream func(handle uintptr, s gpu.StreamHandle) int32
	sgemm     func(handle uintptr, transA, transB, m, n, k int32, alpha *float32, a uintptr, lda int32,
		b uintptr, ldb int32, beta *float32, c uintptr, ldc int32) int32
}

var errNoBLAS = errors.New("no BLAS library was found")

func openBLAS(backend gpu.Backend) (*blas, error) {
	b, prefix, suffix := &blas{}, "cublas", "_v2"
	names, folders := []string{"libcublas.so.13", "libcublas.so.12"}, []string{"", os.Getenv("CUDA_PATH") + "/lib64", "/usr/local/cuda/lib64"}
	if backend == gpu.HIP {
		b.plain, prefix, suffix = 111, "hipblas", ""
		names, folders = []string{"libhipblas.so.3", "libhipblas.so.2", "libhipblas.so.1", "libhipblas.so.0"}, []string{"", "/opt/rocm/lib"}
	}
	for _, folder := range folders {
		for _, name := range names {
			lib, err := purego.Dlopen(filepath.Join(folder, name), purego.RTLD_NOW)
			if err != nil {
				continue
			}
			purego.RegisterLibFunc(&b.create, lib, prefix+"Create"+suffix)
			purego.RegisterLibFunc(&b.destroy, lib, prefix+"Destroy"+suffix)
			purego.RegisterLibFunc(&b.setStream, lib, prefix+"SetStream"+suffix)
			purego.RegisterLibFunc(&b.sgemm, lib, prefix+"Sgemm"+suffix)
			return b, nil
		}
	}
	return nil, fmt.Errorf("%w: put the folder of %s in LD_LIBRARY_PATH", errNoBLAS, names[0])
}

func status(call string, code int32) error {
	if code != 0 {
		return fmt.Errorf("BLAS %s gave status %d", call, code)
	}
	return nil
}

// multiply queues c = a × b, for row-major matrices of m × k and k × n.
func (l *blas) multiply(s *gpu.Stream, handle uintptr, c, a, b gpu.Buffer[float32], m, n, k int32) error {
	return s.Native(func(stream gpu.StreamHandle, at []uintptr) error {
		if err := status("SetStream", l.setStream(handle, stream)); err != nil {
			return err
		}
		// BLAS is column-major, so this asks for the transpose: cᵀ = bᵀ × aᵀ.
		alpha, beta := float32(1), float32(0)
		return status("Sgemm", l.sgemm(handle, l.plain, l.plain, n, m, k, &alpha, at[2], n, at[1], k, &beta, at[0], n))
	}, c, a, b)
}
