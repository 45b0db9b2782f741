package grid

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ambi/ambi/internal/failure"
)

// A Dim is a size or a place on three axes.
type Dim struct{ X, Y, Z int }

func (d Dim) count() int { return d.X * d.Y * d.Z }

// at returns the ith place within the size d, with X changing fastest.
func (d Dim) at(i int) Dim { return Dim{i % d.X, i / d.X % d.Y, i / d.X / d.Y} }

// A Shape is one launch.
type Shape struct {
	Blocks, Threads Dim // every axis is at least 1
	SharedBytes     int
	Record          *failure.Record

	fence token
}

// A Thread is two words, so that a loop over a row keeps it in registers.
type Thread struct {
	x   int
	row *Row
}

// A Row is the threads of one block that differ only on X.
type Row struct {
	From, To int // on X, in the whole grid

	shape        *Shape
	block, local Dim // local.X is unused
	origin       Dim // of the row in the whole grid
	running      int // the thread to blame for a panic
	fiber        *fiber
}

// Thread returns the thread at x, and notes that it is about to run.
func (r *Row) Thread(x int) Thread {
	r.running = x
	return Thread{x, r}
}

func (r *Row) moveTo(block, local Dim) {
	size := r.shape.Threads
	r.block, r.local = block, local
	r.origin = Dim{block.X * size.X, block.Y*size.Y + local.Y, block.Z*size.Z + local.Z}
}

// X returns the thread's place in the whole grid.
func (t Thread) X() int { return t.x }

// Y is X for the second axis.
func (t Thread) Y() int { return t.row.origin.Y }

// Z is X for the third axis.
func (t Thread) Z() int { return t.row.origin.Z }

// Local returns the thread's place in its block.
func (t Thread) Local() Dim { return Dim{t.x - t.row.origin.X, t.row.local.Y, t.row.local.Z} }

// Block returns the place of the thread's block.
func (t Thread) Block() Dim { return t.row.block }

// Shape returns the thread's launch.
func (t Thread) Shape() *Shape { return t.row.shape }

// Fence tells the race detector of an order between all the threads that call it.
func (t Thread) Fence() {
	t.row.shape.fence.release()
	t.row.shape.fence.acquire()
}

// Run calls body for every row of the grid. After a panic it calls body again for the rest of the row.
func (s *Shape) Run(body func(*Row)) {
	if racing {
		// Only threads on different goroutines can be seen to race. With a prime number of those, the
		// strides that kernels use seldom put two threads on the same one.
		const goroutines = 61
		threads := s.Threads.count()
		spread(s.Blocks.count()*threads, goroutines, func(next func() (int, bool)) {
			r := &Row{shape: s}
			for i, ok := next(); ok; i, ok = next() {
				r.runOne(i/threads, i%threads, body)
			}
		})
		return
	}
	blocks, cores := s.Blocks.count(), runtime.GOMAXPROCS(0)
	batch := max(blocks/(16*cores), 1) // enough batches to even out the load, and few enough to be cheap
	spread((blocks+batch-1)/batch, cores, func(next func() (int, bool)) {
		r := &new(paddedRow).Row
		r.shape = s
		for i, ok := next(); ok; i, ok = next() {
			for block := i * batch; block < min((i+1)*batch, blocks); block++ {
				r.runBlock(s.Blocks.at(block), body)
			}
		}
	})
}

// A paddedRow shares no cache line with another core's.
type paddedRow struct {
	_ [64]byte
	Row
	_ [64]byte
}

func (r *Row) runBlock(block Dim, body func(*Row)) {
	size := r.shape.Threads
	for z := range size.Z {
		for y := range size.Y {
			r.moveTo(block, Dim{0, y, z})
			for r.From, r.To = r.origin.X, r.origin.X+size.X; r.From < r.To && !r.try(body); {
				r.From = r.running + 1
			}
		}
	}
}

func (r *Row) runOne(block, rank int, body func(*Row)) (finished bool) {
	local := r.shape.Threads.at(rank)
	r.moveTo(r.shape.Blocks.at(block), local)
	r.From, r.To = r.origin.X+local.X, r.origin.X+local.X+1
	return r.try(body)
}

func (r *Row) try(body func(*Row)) (finished bool) {
	defer func() {
		if !finished {
			r.report(recover())
		}
	}()
	body(r)
	return true
}

// spread shares the numbers below n among workers, and waits for them.
func spread(n, workers int, work func(next func() (int, bool))) {
	workers = min(workers, n)
	var taken atomic.Int64
	var all sync.WaitGroup
	var busy *sync.WaitGroup
	if racing {
		busy = new(sync.WaitGroup)
		busy.Add(workers)
	}
	for worker := range workers {
		next := func() (int, bool) {
			i := int(taken.Add(1)) - 1
			return i, i < n
		}
		if racing { // a shared counter would order the workers, or let one of them take everything
			i := worker - workers
			next = func() (int, bool) {
				if i += workers; i >= n { // the detector soon forgets what a goroutine did once it has ended
					busy.Done()
					busy.Wait()
				}
				return i, i < n
			}
		}
		all.Go(func() { work(next) })
	}
	all.Wait()
}
