package runtime

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ambi/ambi/internal/sys"
	"github.com/ambi/ambi/pool"
)

// Slices travel through chunks of pinned memory. A stream holds at most a share of what is left,
// and chunks shrink as that runs out, so stalled streams do not starve the others.
const (
	stagingBytes = 192 << 20
	streamShare  = 32 << 20
	leastChunk   = 16 << 10
)

type staging struct {
	pool *Pool

	mu      sync.Mutex
	held    int
	byQueue map[*queue]*stagingShare
}

type stagingShare struct {
	held   int
	chunks int
	flying []chunk // given back, but the device may still be using them
}

type chunk struct {
	block *pool.Block
	data  []byte
	fence fence
}

// take returns a chunk of at most the given bytes. Unless patient, it returns none rather than wait.
func (st *staging) take(ctx context.Context, q *queue, bytes int, patient bool) (chunk, error) {
	for pause := 20 * time.Microsecond; ; pause = min(2*pause, 2*time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return chunk{}, err
		}
		size, oldest := st.charge(q, bytes)
		if size > 0 {
			b, err := st.pool.shared.Alloc(size)
			if err != nil {
				st.refund(q, size)
				return chunk{}, err
			}
			return chunk{block: b, data: sys.Bytes(b.Addr(), size)}, nil
		}
		if !patient {
			return chunk{}, nil
		}
		if oldest.Seq != 0 {
			if err := await(ctx, oldest); err != nil {
				return chunk{}, err
			}
			continue
		}
		if err := q.dev.check(); err != nil {
			return chunk{}, err
		}
		for _, f := range st.flying() {
			_ = queueOf(f).Poll(f.Seq) // a lost device's chunks are taken back by charge
		}
		time.Sleep(pause)
	}
}

// charge returns how many bytes q may have. If none, it returns q's oldest chunk in flight, if any.
func (st *staging) charge(q *queue, bytes int) (size int, oldest fence) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.reapLocked(q)
	if st.held > stagingBytes/4 || len(st.byQueue) > 256 {
		for other := range st.byQueue {
			st.reapLocked(other)
		}
	}
	share := st.byQueue[q]
	if share == nil {
		share = &stagingShare{}
	}
	left := stagingBytes - st.held
	size = min(bytes, max(left/16&^(leastChunk-1), leastChunk))
	// Each chunk is a copy and a mark, and a call that waits for room cannot be cancelled.
	full := q.dev.info.QueueDepth > 0 && share.chunks >= q.dev.info.QueueDepth/3
	if cost := pool.Footprint(size); full || cost > left || share.held > 0 && share.held+cost > min(streamShare, left/4) {
		if len(share.flying) > 0 {
			oldest = share.flying[0].fence
		}
		return 0, oldest
	}
	if st.byQueue == nil {
		st.byQueue = map[*queue]*stagingShare{}
	}
	st.byQueue[q] = share
	st.countLocked(q, pool.Footprint(size))
	return size, fence{}
}

func (st *staging) countLocked(q *queue, bytes int) {
	st.held += bytes
	share := st.byQueue[q]
	share.chunks += cmp.Compare(bytes, 0)
	if share.held += bytes; share.held == 0 {
		delete(st.byQueue, q)
	}
}

func (st *staging) refund(q *queue, size int) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.countLocked(q, -pool.Footprint(size))
}

func (st *staging) reapLocked(q *queue) {
	share := st.byQueue[q]
	if share == nil {
		return
	}
	over := q.dev.lost() != nil || q.dev.rt.closed.Load() // and the pool is left to mind the fences
	share.flying = slices.DeleteFunc(share.flying, func(c chunk) bool {
		if !passed(c.fence) && !over {
			return false
		}
		_ = c.block.Free(c.fence) // it is ours, and live
		st.countLocked(q, -pool.Footprint(len(c.data)))
		return true
	})
}

// give takes a chunk back, for reuse once its fence has passed.
func (st *staging) give(q *queue, c chunk) {
	if c.block == nil {
		return
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	st.byQueue[q].flying = append(st.byQueue[q].flying, c)
	if passed(c.fence) {
		st.reapLocked(q)
	}
}

func (st *staging) flying() (fences []fence) {
	st.mu.Lock()
	defer st.mu.Unlock()
	for _, share := range st.byQueue {
		if n := len(share.flying); n > 0 {
			fences = append(fences, share.flying[n-1].fence)
		}
	}
	return fences
}

func (st *staging) close() {
	st.mu.Lock()
	defer st.mu.Unlock()
	for q := range st.byQueue {
		st.reapLocked(q)
	}
}
