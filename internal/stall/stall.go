// Package stall holds streams back with a kernel that spins. A callback would hold back the
// callbacks of every other stream too.
package stall

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	gpu "github.com/ambi/ambi/runtime"
)

const source = `extern "C" __global__ void stall(volatile int* go) {
  while (!*go) {
#ifdef AMBI_HIP
    __builtin_amdgcn_s_sleep(1);
#endif
  }
}`

func spin(_ gpu.Grid, flag []int32) {
	for pause := time.Microsecond; atomic.LoadInt32(&flag[0]) == 0; pause = min(2*pause, time.Millisecond) {
		time.Sleep(pause)
	}
}

// A Staller stalls the streams of one device.
type Staller struct {
	kernel *gpu.Kernel
	flags  *gpu.Pool // its own, so that the caller's pools count nothing of it
}

// New loads the kernel, which on CUDA waits for the device. The runtime's Close releases it.
func New(ctx context.Context, dev *gpu.Device) (*Staller, error) {
	module, err := dev.Compile(ctx, source, gpu.GoKernel("stall", spin))
	if err != nil {
		return nil, err
	}
	kernel, err := module.Kernel("stall")
	if err != nil {
		return nil, err
	}
	flags, err := dev.NewPool(gpu.PinnedMemory)
	return &Staller{kernel, flags}, err
}

// Stall holds back what is queued on s from now until resume is called, which must be before the
// runtime can close.
func (st *Staller) Stall(s *gpu.Stream) (resume func(), err error) {
	flag, err := gpu.AllocPinned[int32](s.WithPool(st.flags), 1)
	if err != nil {
		return nil, err
	}
	word := &flag.Data()[0]
	atomic.StoreInt32(word, 0)
	if err := s.Launch(st.kernel, gpu.Grid{Blocks: gpu.Dim{X: 1}, Threads: gpu.Dim{X: 1}}, flag); err != nil {
		return nil, errors.Join(err, flag.Free())
	}
	// Freed first, as a Close that is waiting for the kernel goes on at once. The kernel's own use
	// keeps the memory until it has seen the store.
	return sync.OnceFunc(func() { _ = flag.Free(); atomic.StoreInt32(word, 1) }), nil
}
