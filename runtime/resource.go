package runtime

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ambi/ambi/pool"
)

// A resource is the record behind a buffer, a module or a graph: what queued work may still be
// using. Records of pooled blocks are reused, under a new generation.
type resource struct {
	state  atomic.Uint64
	stream atomic.Pointer[Stream]

	block   *pool.Block
	retire  func([]fence) // in place of a block: is given the last uses
	capture *capture      // the capture that allocated it, if any
	offset  uintptr       // from its address in kernels to its address on the host
	debug   debugState

	// Most memory is used on one queue, whose note then needs no lock.
	home    atomic.Pointer[queue]
	homeSeq atomic.Uint64

	mu    sync.Mutex
	after fence   // the work of the memory's earlier owners
	notes []fence // its last use on each other queue
	holds int     // those of its uses that last: graphs, exports, and calls of Host
	hosts int

	_ [8]byte // to three cache lines, so that two cores never share one
}

// The state is a generation, two flags, and a count of the calls that are using the resource.
const (
	useMask       = 1<<20 - 1
	flagFreed     = 1 << 20 // and the last use is to finish the job
	flagHost      = 1 << 21 // Go is inside Host
	oneGeneration = 1 << 22
)

func generationOf(state uint64) uint64 { return state &^ (oneGeneration - 1) }

var resources = sync.Pool{New: func() any { return new(resource) }}

// A ref is a range of a resource, as of one generation. The zero ref is a null pointer.
type ref struct {
	res        *resource // nil if it is empty
	generation uint64
	addr       uintptr
	bytes      int
	stream     *Stream
	kind       uint8
	view       bool
}

func (m *ref) memory() Kind { return Kind(m.kind) }

func (m *ref) stale() bool { return m.res != nil && generationOf(m.res.state.Load()) != m.generation }

// hostAddr is the address for copies and for Go. The caller holds a use.
func (m *ref) hostAddr() uintptr {
	if m.res == nil {
		return 0
	}
	return m.addr + m.res.offset
}

// acquire counts a use, unless the resource has been freed or the flags in refuse are set.
func (m *ref) acquire(refuse uint64) error {
	for r := m.res; r != nil; {
		state := r.state.Load()
		if generationOf(state) != m.generation {
			return ErrFreed
		}
		if state&refuse != 0 {
			return ErrBusy
		}
		if r.state.CompareAndSwap(state, state+1) {
			break
		}
	}
	return nil
}

// acquireHeld is acquire for a caller that holds the resource, whose user may have freed it.
func (r *resource) acquireHeld() error {
	if r.state.Add(1)&flagHost != 0 {
		r.release()
		return ErrBusy
	}
	return nil
}

func (r *resource) release() {
	if r == nil {
		return
	}
	if state := r.state.Add(^uint64(0)); state&(flagFreed|useMask) == flagFreed {
		r.state.Store(generationOf(state))
		r.finish()
	}
}

func releaseAll(refs []ref) {
	for i := range refs {
		refs[i].res.release()
	}
}

// hold adds a lasting use to one that the caller has.
func (r *resource) hold() {
	r.state.Add(1)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.holds++
}

func (r *resource) unhold() {
	r.mu.Lock()
	r.holds--
	r.mu.Unlock()
	r.release()
}

func (m *ref) free() error { return m.res.free(m.generation) }

func (r *resource) free(generation uint64) error {
	for r != nil {
		state := r.state.Load()
		if generationOf(state) != generation {
			return ErrFreed
		}
		next := state + oneGeneration
		if state&useMask != 0 {
			next |= flagFreed
		}
		if r.state.CompareAndSwap(state, next) {
			if next&flagFreed == 0 {
				r.finish()
			}
			break
		}
	}
	return nil
}

// finish runs once, when nobody else can reach the resource.
func (r *resource) finish() {
	if r.retire != nil {
		r.retire(append(r.allNotes(), r.after))
		return
	}
	if r.debug.on {
		r.finishDebug()
		return
	}
	r.recycle()
}

func (r *resource) recycle() {
	if q := r.home.Load(); q != nil {
		r.notes = append(r.notes, fence{Timeline: q, Seq: r.homeSeq.Load()})
		r.home.Store(nil)
	}
	_ = r.block.Free(r.notes...) // the generation has ruled out a second Free
	if len(r.notes) > 0 {
		clear(r.notes)
		r.notes = r.notes[:0]
	}
	r.capture = nil
	resources.Put(r)
}

// host runs f while no queued work uses the memory, and none can be queued.
func (m *ref) host(ctx context.Context, f func() error) (err, userErr error) {
	if err := checkContext(ctx); err != nil {
		return err, nil
	}
	if m.stream != nil {
		if err := m.stream.q.dev.check(); err != nil {
			return err, nil
		}
	}
	r := m.res
	if r == nil {
		return nil, f()
	}
	if m.memory() != PinnedMemory && m.memory() != ManagedMemory {
		return errorf(ErrInvalid, "Go cannot reach %v memory", m.memory()), nil
	}
	if err := m.acquire(0); err != nil {
		return err, nil
	}
	r.countHosts(1)
	defer r.release()
	defer r.countHosts(-1)
	for pause := time.Microsecond; !r.onlyHeld(); pause = min(2*pause, time.Millisecond) {
		if time.Sleep(pause); ctx.Err() != nil { // a call is queueing work that uses it
			return ctx.Err(), nil
		}
	}
	if err := await(ctx, r.lastUses()...); err != nil {
		return err, nil
	}
	r.poisonFromHost()
	return nil, f()
}

func (r *resource) countHosts(n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.holds += n
	if r.hosts += n; r.hosts > 0 {
		r.state.Or(flagHost)
	} else {
		r.state.And(^uint64(flagHost))
	}
}

func (r *resource) onlyHeld() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return int(r.state.Load()&useMask) == r.holds
}
