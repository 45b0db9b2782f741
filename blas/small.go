package blas

import (
	"github.com/ambi/ambi/kernel"
	gpu "github.com/ambi/ambi/runtime"
)

//go:generate go run github.com/ambi/ambi/cmd/ambi gen

// cuBLAS takes longer to queue a small product than a plain kernel takes to do it.

// A block works out side × side results, from depth terms of each sum at a time.
const side, depth = 16, 64

// The bounds of a small product: a block's rounds follow one another, and any card has room for all of them at once.
const mostRounds, mostBlockRounds = 4, 256

type product struct {
	m, n, k int
	a, b, c steps
}

//ambi:kernel float32, float64
func multiply[T float32 | float64](t kernel.Thread, p product, alpha T, a, b []T, beta T, c []T) {
	left, right := kernel.Scratch[[depth + 1]T](t, side), kernel.Scratch[[side]T](t, depth)
	x, y, row, col, item := t.Local().X, t.Local().Y, t.Y(), t.X(), t.Z()
	var sum T
	for from := 0; from < p.k; from += depth {
		var fromA, fromB [depth / side]T // so that all the loads are under way before one is needed
		for i := range fromA {
			if k := from + i*side + x; row < p.m && k < p.k {
				fromA[i] = a[item*p.a.batch+row*p.a.down+k*p.a.across]
			}
			if k := from + i*side + y; col < p.n && k < p.k {
				fromB[i] = b[item*p.b.batch+k*p.b.down+col*p.b.across]
			}
		}
		for i := range fromA {
			left[y][i*side+x], right[i*side+y][x] = fromA[i], fromB[i]
		}
		t.Sync()
		for k := range depth {
			sum += left[y][k] * right[k][x]
		}
		t.Sync()
	}
	if at := item*p.c.batch + row*p.c.down + col; row < p.m && col < p.n {
		if sum *= alpha; beta != 0 {
			sum += beta * c[at]
		}
		c[at] = sum
	}
}

func (c *call) blocks() gpu.Dim {
	return gpu.Dim{X: int(c.N+side-1) / side, Y: int(c.M+side-1) / side, Z: int(c.Batch)}
}

// small reports whether multiply suits the job. One that needs a look at its addresses is left to the library's path.
func (j *job) small() bool {
	blocks, rounds := j.blocks(), int(j.K+depth-1)/depth
	if j.Routine != gemm || j.In > float64s || rounds > mostRounds || blocks.X*blocks.Y > mostBlockRounds/rounds/blocks.Z {
		return false
	}
	_, apart := patternOf(&j.c)
	return apart && !gpu.Overlap(j.c.data, j.a.data) && !gpu.Overlap(j.c.data, j.b.data)
}

func (j *job) runSmall(s *gpu.Stream) error {
	if j.In == float64s {
		return queueSmall[float64](s, j)
	}
	return queueSmall[float32](s, j)
}

func queueSmall[T float32 | float64](s *gpu.Stream, j *job) (err error) {
	var data [3]gpu.Buffer[T]
	for i, o := range j.operands() {
		if data[i], err = gpu.View[T](o.data); err != nil {
			return err
		}
	}
	p := product{int(j.M), int(j.N), int(j.K), j.A.steps(j.TA), j.B.steps(j.TB), j.C.steps(NoTrans)}
	grid := gpu.Grid{Blocks: j.blocks(), Threads: gpu.Dim{X: side, Y: side}}
	return launchMultiply(s, grid, p, T(real(j.Alpha)), data[0], data[1], T(real(j.Beta)), data[2])
}
