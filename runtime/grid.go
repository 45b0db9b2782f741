package runtime

import (
	"fmt"

	"github.com/ambi/ambi/internal/driver"
)

// A Dim is a size on three axes. A Y or Z of 0 means 1.
type Dim struct{ X, Y, Z int }

func dimOf(a [3]int) Dim { return Dim{a[0], a[1], a[2]} }

func (d Dim) axes() (x, y, z int) {
	if d.Y == 0 {
		d.Y = 1
	}
	if d.Z == 0 {
		d.Z = 1
	}
	return d.X, d.Y, d.Z
}

// A Grid is the shape of a launch. With no blocks on X it is empty, and launching it does nothing.
type Grid struct {
	Blocks      Dim
	Threads     Dim // in each block
	SharedBytes int // of dynamic shared memory for each block
}

// Over returns a grid with at least n threads, in blocks of 256. The kernel must check its index
// against n. [Kernel.Grid] chooses the block for a kernel instead.
func Over(n int) Grid { return cover(Dim{n, 1, 1}, Dim{256, 1, 1}) }

// Over2D is [Over] on two axes, in blocks of 32 × 8.
func Over2D(x, y int) Grid { return cover(Dim{x, y, 1}, Dim{32, 8, 1}) }

// Over3D is [Over] on three axes, in blocks of 16 × 4 × 4.
func Over3D(x, y, z int) Grid { return cover(Dim{x, y, z}, Dim{16, 4, 4}) }

func cover(size, threads Dim) Grid {
	if least := min(size.X, size.Y, size.Z); least <= 0 { // empty, or for Launch to refuse
		return Grid{Blocks: Dim{X: least}, Threads: threads}
	}
	blocks := Dim{(size.X-1)/threads.X + 1, (size.Y-1)/threads.Y + 1, (size.Z-1)/threads.Z + 1}
	return Grid{Blocks: blocks, Threads: threads}
}

// Size returns the threads on each axis, for a Go kernel to loop over.
func (g Grid) Size() Dim {
	bx, by, bz := g.Blocks.axes()
	tx, ty, tz := g.Threads.axes()
	return Dim{bx * tx, by * ty, bz * tz}
}

// shape checks g against the limits of k and its device.
func (k *Kernel) shape(g *Grid, s *driver.Shape) error {
	info := &k.module.dev.info
	s.Blocks[0], s.Blocks[1], s.Blocks[2] = g.Blocks.axes()
	s.Threads[0], s.Threads[1], s.Threads[2] = g.Threads.axes()
	s.SharedBytes = g.SharedBytes
	for i, axis := range [3]byte{'x', 'y', 'z'} {
		switch blocks, threads := s.Blocks[i], s.Threads[i]; {
		case blocks < 0 || threads <= 0:
			return errorf(ErrRange, "%d blocks of %d threads on %c", blocks, threads, axis)
		case threads > info.MaxBlock[i]:
			return tooMany(fmt.Sprintf("threads in a block on %c", axis), threads, "device", info.MaxBlock[i])
		case blocks > info.MaxGrid[i]:
			return tooMany(fmt.Sprintf("blocks on %c", axis), blocks, "device", info.MaxGrid[i])
		case info.MaxAxisThreads > 0 && blocks*threads > info.MaxAxisThreads:
			return tooMany(fmt.Sprintf("threads on %c", axis), blocks*threads, "device", info.MaxAxisThreads)
		}
	}
	if threads := s.Threads[0] * s.Threads[1] * s.Threads[2]; threads > k.attributes.MaxThreads {
		return tooMany("threads in a block", threads, "kernel", k.attributes.MaxThreads)
	}
	if g.SharedBytes == 0 {
		return nil
	}
	return k.checkShared(g.SharedBytes)
}

func tooMany(what string, n int, whose string, limit int) error {
	return errorf(ErrTooLarge, "%d %s, and the %s's limit is %d", n, what, whose, limit)
}
