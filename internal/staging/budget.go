package staging

import (
	"container/list"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ambi/ambi/internal/lifetime"
	"github.com/ambi/ambi/internal/sys"
	"github.com/ambi/ambi/internal/timeline"
	"github.com/ambi/ambi/pool"
)

const (
	budgetBytes = 192 << 20
	streamShare = 32 << 20
	leastChunk  = 16 << 10
)

// A Budget is the pinned memory that a runtime's transfers share.
type Budget struct {
	arena *pool.Arena

	mu       sync.Mutex
	held     int
	accounts map[*timeline.Timeline]*account
	rotation list.List // of the accounts, with the next to be looked at in front
}

// NewBudget returns one that draws on an arena of pinned memory.
func NewBudget(arena *pool.Arena) *Budget {
	return &Budget{arena: arena, accounts: map[*timeline.Timeline]*account{}}
}

// An account is what one stream holds.
type account struct {
	t        *timeline.Timeline
	place    *list.Element
	held     int
	chunks   int
	returned []chunk // the device may still be using them
}

type chunk struct {
	block *pool.Block
	data  []byte
	fence timeline.Fence
}

// take returns a chunk of at most the given bytes. Unless patient, it returns none rather than wait.
func (b *Budget) take(ctx context.Context, t *timeline.Timeline, bytes int, patient bool) (chunk, error) {
	for pause := 20 * time.Microsecond; ; pause = min(2*pause, 2*time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return chunk{}, err
		}
		size, oldest := b.charge(t, bytes)
		if size > 0 {
			return b.alloc(ctx, t, size)
		}
		if !patient {
			if oldest.Seq != 0 && t.TryPoll(oldest.Seq) == nil && timeline.Passed(oldest) {
				continue
			}
			return chunk{}, nil
		}
		if oldest.Seq != 0 {
			if err := timeline.Wait(ctx, oldest); err != nil {
				return chunk{}, err
			}
			continue
		}
		if err := t.Device().Life.Check(); err != nil {
			return chunk{}, err
		}
		for _, f := range b.reclaimAll() {
			_ = timeline.Of(f).TryPoll(f.Seq) // a lost device's chunks are reclaimed too
		}
		time.Sleep(pause)
	}
}

// alloc returns the chunk that has been charged.
func (b *Budget) alloc(ctx context.Context, t *timeline.Timeline, size int) (chunk, error) {
	if block := b.arena.TryAlloc(size); block != nil {
		return chunkOf(block, size), nil
	}
	return lifetime.Obtain(ctx, t.Device().Life.Runtime, func() (chunk, error) {
		block, err := b.arena.Alloc(size)
		if err != nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.refundLocked(b.accounts[t], size)
			return chunk{}, err
		}
		return chunkOf(block, size), nil
	}, func(c chunk) { b.give(t, c) })
}

func chunkOf(block *pool.Block, size int) chunk {
	return chunk{block: block, data: sys.Bytes(block.Addr(), size)}
}

// charge returns how many bytes t may have. If none, it returns the fence of t's oldest returned
// chunk, if there is one.
func (b *Budget) charge(t *timeline.Timeline, bytes int) (size int, oldest timeline.Fence) {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Streams that transfer no more would keep their last chunks. Each charge looks at two, which is
	// more than it can add.
	for range min(b.rotation.Len(), 2) {
		b.rotation.MoveToBack(b.rotation.Front())
		b.reclaimLocked(b.rotation.Back().Value.(*account))
	}
	b.reclaimLocked(b.accounts[t])
	a := b.accounts[t]
	if a == nil {
		a = &account{t: t}
	}
	left := budgetBytes - b.held
	size = min(bytes, max(left/16&^(leastChunk-1), leastChunk))
	// Each chunk is a copy and a checkpoint, and a call that waits for room cannot be cancelled.
	depth := t.Device().Info.QueueDepth
	cost := pool.Footprint(size)
	if depth > 0 && a.chunks >= depth/3 || cost > left || a.held > 0 && a.held+cost > min(streamShare, left/4) {
		if len(a.returned) > 0 {
			oldest = a.returned[0].fence
		}
		return 0, oldest
	}
	if a.place == nil {
		b.accounts[t], a.place = a, b.rotation.PushBack(a)
	}
	b.held, a.held, a.chunks = b.held+cost, a.held+cost, a.chunks+1
	return size, oldest
}

func (b *Budget) refundLocked(a *account, size int) {
	cost := pool.Footprint(size)
	if b.held, a.held, a.chunks = b.held-cost, a.held-cost, a.chunks-1; a.chunks == 0 {
		delete(b.accounts, a.t)
		b.rotation.Remove(a.place)
	}
}

// reclaimLocked frees the returned chunks that the device has finished with. Once it is lost or
// closing, it frees them all, and leaves the pool to mind their fences.
func (b *Budget) reclaimLocked(a *account) {
	if a == nil {
		return
	}
	over := a.t.Device().Life.Err() != nil
	a.returned = slices.DeleteFunc(a.returned, func(c chunk) bool {
		if !timeline.Passed(c.fence) && !over {
			return false
		}
		_ = c.block.Free(c.fence) // it is ours, and live
		b.refundLocked(a, len(c.data))
		return true
	})
}

// reclaimAll returns the fences that hold the rest back.
func (b *Budget) reclaimAll() (fences []timeline.Fence) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, a := range b.accounts {
		if b.reclaimLocked(a); len(a.returned) > 0 {
			fences = append(fences, a.returned[len(a.returned)-1].fence)
		}
	}
	return fences
}

// give takes a chunk back, for reuse once its fence has passed.
func (b *Budget) give(t *timeline.Timeline, c chunk) {
	b.mu.Lock()
	defer b.mu.Unlock()
	a := b.accounts[t]
	a.returned = append(a.returned, c)
	if timeline.Passed(c.fence) {
		b.reclaimLocked(a)
	}
}

// Close frees every chunk. The runtime is closing, and has no transfer in progress.
func (b *Budget) Close() { b.reclaimAll() }
