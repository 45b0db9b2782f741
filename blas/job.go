package blas

import (
	"context"
	"fmt"

	gpu "github.com/ambi/ambi/runtime"
)

// A job is a call with its memory. It reads a and b, and writes c. Each exported function fills one
// in, calls begin, compares the shapes, and calls queue.
type job struct {
	call
	a, b, c operand
}

func wrap(op string, err error) error {
	if err != nil {
		return fmt.Errorf("blas: %s: %w", op, err)
	}
	return nil
}

func (j *job) operands() [3]*operand { return [...]*operand{&j.a, &j.b, &j.c} }

// begin checks each argument by itself.
func (j *job) begin(r routine) error {
	if max(j.TA, j.TB) > ConjTrans || j.Side > Right || j.Uplo > Lower || j.Diag > Unit {
		return fmt.Errorf("%w: a Transpose, Side, Uplo or Diag is none of this package's constants", gpu.ErrInvalid)
	}
	for _, o := range j.operands() {
		if err := o.check(); err != nil {
			return err
		}
		if o.batch > 1 && r != gemm {
			return o.errorf(gpu.ErrInvalid, ", and only products of matrices take batches")
		}
	}
	j.Routine, j.In, j.Out = r, j.a.kind, j.c.kind
	if !j.In.complex() {
		j.TA, j.TB = min(j.TA, Trans), min(j.TB, Trans)
	}
	return nil
}

func (j *job) setShape(m, n, k int) {
	j.M, j.N, j.K, j.Batch = int64(m), int64(n), int64(k), int64(j.c.batch)
	j.A, j.B, j.C = j.a.strides(), j.b.strides(), j.c.strides()
}

func (j *job) queue(s *gpu.Stream, m, n, k int) error {
	j.setShape(m, n, k)
	if j.c.empty() || k == 0 || j.Alpha == 0 {
		if err := j.inspect(s); err != nil || j.c.empty() {
			return err
		}
		return j.scale(s)
	}
	return j.run(s)
}

func (j *job) run(s *gpu.Stream) error {
	if s.Device().Runtime().Backend() == gpu.CPU {
		return j.runOnCPU(s)
	}
	c, err := cards.Get(context.Background(), s.Device(), openCard)
	if err != nil {
		return err
	}
	return c.run(s, j)
}

// scale does a job whose product is zero. The libraries differ in what they do with an empty sum,
// and in whether a NaN survives an alpha of 0, so they are given a product of real zeros.
func (j *job) scale(s *gpu.Stream) error {
	zeros, err := gpu.Alloc[byte](s, int(max(j.M, j.N))*j.In.bytes())
	if err != nil {
		return err
	}
	defer zeros.Free()
	if err := gpu.Fill(s, zeros, 0); err != nil {
		return err
	}
	if j.Routine < syrk {
		j.Routine = gemm
	}
	j.a = operand{data: zeros, kind: j.In}
	j.b = j.a
	j.TA, j.TB, j.Alpha, j.K, j.A, j.B = NoTrans, NoTrans, 1, 1, strides{Row: 1}, strides{Row: j.N}
	return j.run(s)
}

// inspect makes the checks that need the stream and the addresses, and queues nothing.
func (j *job) inspect(s *gpu.Stream) error {
	return s.Native(func(_ gpu.StreamHandle, at []uintptr) error { return j.checkAddresses(at) }, j.a.data, j.b.data, j.c.data)
}

func (j *job) checkAddresses(at []uintptr) error {
	if j.c.empty() {
		return nil
	}
	result, ok := patternOf(&j.c)
	if !ok {
		return j.c.errorf(gpu.ErrInvalid, ", and results must lie one after another, or side by side within the stride")
	}
	for i, o := range j.operands() {
		if size := o.kind.bytes(); at[i]&uintptr(size-1) != 0 { // Go aligns a complex number only to half its size
			return o.errorf(gpu.ErrInvalid, fmt.Sprintf(", and its address is no multiple of %d", size))
		}
		if o != &j.c && result.touches(o, int(at[i]-at[2])) {
			return o.errorf(gpu.ErrInvalid, ", and shares memory with "+j.c.name)
		}
	}
	return nil
}
