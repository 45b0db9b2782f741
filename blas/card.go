package blas

import (
	"context"
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/ambi/ambi/internal/dl"
	"github.com/ambi/ambi/internal/vendorlib"
	gpu "github.com/ambi/ambi/runtime"
)

// A card is a device's library and handles. There are several of those, since a call blocks while
// its stream's queue is full, and must not hold up the other streams.
type card struct {
	library
	idle    chan *handle
	made    atomic.Int32
	making  sync.Mutex
	growing atomic.Bool // in the background

	noCompiler atomic.Bool // so the library does the small products too
}

const maxHandles = 8

var cards gpu.PerDevice[*card]

func openCard(_ context.Context, d *gpu.Device) (*card, error) {
	lib, err := vendorlib.BLAS.Load(d.Runtime())
	if err != nil {
		return nil, err
	}
	c := &card{idle: make(chan *handle, maxHandles)}
	return c, lib.Bind(c.declare(d.Runtime().Backend()))
}

func (l *library) declare(backend gpu.Backend) []dl.Decl {
	if backend == gpu.HIP {
		l.dialect = rocblas
		return l.rocblasDecls()
	}
	l.dialect = cublas
	return l.cublasDecls()
}

// take returns a handle, which the caller sends back to idle. Only the first is made in the caller's
// time: making one takes milliseconds, and on HIP waits for captures.
func (c *card) take(s *gpu.Stream) (*handle, error) {
	select {
	case h := <-c.idle:
		return h, nil
	default:
	}
	if made := c.made.Load(); made == 0 {
		if err := c.grow(s, 1); err != nil {
			return nil, err
		}
	} else if made < maxHandles && c.growing.CompareAndSwap(false, true) {
		go func() {
			defer c.growing.Store(false)
			_ = c.grow(s.Device().NullStream(), made+1) // those that exist will do
		}()
	}
	return <-c.idle, nil
}

// grow makes a handle, unless there are that many.
func (c *card) grow(s *gpu.Stream, want int32) error {
	c.making.Lock()
	defer c.making.Unlock()
	if c.made.Load() >= want {
		return nil
	}
	h := &handle{library: &c.library}
	if _, err := s.NativeObject(h.open, h.close); err != nil {
		return err
	}
	c.made.Add(1)
	c.idle <- h
	return nil
}

// The bounds of a workspace. NVIDIA advises the upper one for its largest cards.
const leastWorkspace, mostWorkspace = 256 << 10, 32 << 20

// workspaceBytes grows with the job, since what a workspace holds is the parts of split sums.
func (c *call) workspaceBytes() int {
	magnitude := bits.Len64(uint64(c.M*c.N)) + bits.Len64(uint64(c.K*c.Batch)) - 2
	return min(max(1<<min(magnitude, 30), leastWorkspace), mostWorkspace)
}

func (c *card) run(s *gpu.Stream, j *job) error {
	if !c.amd && !c.noCompiler.Load() && j.small() {
		if err := j.runSmall(s); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		c.noCompiler.Store(true)
	}
	h, err := c.take(s)
	if err != nil {
		return err
	}
	defer func() { c.idle <- h }()

	bytes := j.workspaceBytes()
	if c.amd && j.Routine != gemm { // a product picks a method that fits, and the others can need more
		err = s.Native(func(_ gpu.StreamHandle, at []uintptr) (err error) {
			bytes, err = h.query(&j.call, at)
			return err
		}, j.a.data, j.b.data, j.c.data)
		if err != nil {
			return err
		}
	}
	// Each call has its own, so that streams and graphs share none. The pool hands the same one back.
	workspace, err := gpu.Alloc[byte](s, max(bytes, leastWorkspace))
	if errors.Is(err, gpu.ErrOutOfMemory) {
		workspace, err = gpu.Alloc[byte](s, leastWorkspace)
	}
	if err != nil {
		return err
	}
	defer workspace.Free()
	return vendorlib.Explain(s.Device(), s.Native(func(stream gpu.StreamHandle, at []uintptr) error {
		if err := j.checkAddresses(at); err != nil {
			return err
		}
		return h.queue(&j.call, stream, at, workspace.Len())
	}, j.a.data, j.b.data, j.c.data, workspace))
}
