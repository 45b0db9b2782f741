package staging

import (
	"cmp"
	"context"
	"sync"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/sys"
	"github.com/ambi/ambi/internal/timeline"
	"github.com/ambi/ambi/internal/track"
)

// A Transfer moves the bytes of one buffer, from its start, in the order of a stream. Its user has
// acquired the buffer for the queue.
type Transfer struct {
	Budget *Budget
	Queue  *track.Queue
	Memory track.Handle

	queued int // bytes
}

// Each chunk costs two calls of the vendor, and nothing overlaps the first or the last.
const (
	chunksWanted  = 4
	smallChunk    = 256 << 10
	edgeChunk     = 1 << 20
	largestChunk  = 8 << 20
	downloadDepth = 4
)

// chunkSize returns the size of the next chunk of a slice, of which some bytes are left. Those of a
// large slice grow from its start, and shrink toward its end.
func chunkSize(total, left int) int {
	const page = 4096
	size := min(max(total/chunksWanted, smallChunk), largestChunk, max(min(total-left, left/2), edgeChunk))
	return min(size&^(page-1), left)
}

// copy queues the next bytes of the buffer, to or from an address.
func (t *Transfer) copy(ctx context.Context, host uintptr, bytes int, up bool) (timeline.Fence, error) {
	q := t.Queue
	dst, src := host, t.Memory.HostAddr()+uintptr(t.queued)
	if up {
		dst, src = src, dst
	}
	t.queued += bytes
	seq, err := q.SubmitAcquired(ctx, []track.Handle{t.Memory}, func() error { return q.Work().Copy(q.Stream(), dst, src, bytes) })
	return q.At(seq), err
}

func (t *Transfer) copyChunk(ctx context.Context, c *chunk, up bool) (err error) {
	c.fence, err = t.copy(ctx, sys.Addr(c.data), len(c.data), up)
	t.Queue.Want(c.fence.Seq)
	return err
}

var inlineBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Upload sends data as the buffer's next bytes. It has taken them all by the time it returns.
func (t *Transfer) Upload(ctx context.Context, data []byte) error {
	if len(data) > 0 && len(data) <= t.Queue.Device.Info.InlineUpload && t.Memory.Kind() == driver.DeviceMemory {
		// The vendor takes a small slice with the command, unless that slice happens to be pinned.
		own := inlineBuffers.Get().(*[]byte)
		defer inlineBuffers.Put(own)
		*own = append((*own)[:0], data...)
		_, err := t.copy(ctx, sys.Addr(*own), len(data), true)
		return err
	}
	copier := newCopier(len(data), true)
	defer copier.stop()
	var filled chunk // it is sent while the next is being filled
	send := func() (err error) {
		if filled.block != nil {
			err = t.copyChunk(ctx, &filled, true)
			t.Budget.give(t.Queue.Timeline, filled)
			filled = chunk{}
		}
		return err
	}
	for rest := data; len(rest) > 0; {
		c, err := t.Budget.take(ctx, t.Queue.Timeline, chunkSize(len(data), len(rest)), filled.block == nil)
		if c.block == nil { // nobody waits for a chunk while holding another
			if err := cmp.Or(err, send()); err != nil {
				return err
			}
			continue
		}
		if err := copier.copy(c.data, rest, send); err != nil {
			t.Budget.give(t.Queue.Timeline, c)
			return err
		}
		filled, rest = c, rest[len(c.data):]
	}
	return send()
}

// Download fills data with the buffer's next bytes. It never touches data after it has returned.
func (t *Transfer) Download(ctx context.Context, data []byte) (err error) {
	copier := newCopier(len(data), false)
	defer copier.stop()
	var ring [downloadDepth]chunk // those from first to end are on their way
	first, end := 0, 0
	defer func() {
		for ; first < end; first++ {
			t.Budget.give(t.Queue.Timeline, ring[first%len(ring)])
		}
	}()
	unasked := len(data)
	ask := func() (err error) {
		for unasked > 0 && end-first < len(ring) {
			c := &ring[end%len(ring)]
			if *c, err = t.Budget.take(ctx, t.Queue.Timeline, chunkSize(len(data), unasked), end == first); c.block == nil {
				return err
			}
			end, unasked = end+1, unasked-len(c.data)
			if err := t.copyChunk(ctx, c, false); err != nil {
				return err
			}
		}
		return nil
	}
	for rest := data; len(rest) > 0; first++ {
		if first == end {
			if err := ask(); err != nil {
				return err
			}
		}
		c := ring[first%len(ring)]
		if err := timeline.Wait(ctx, c.fence); err != nil {
			return err
		}
		if err := copier.copy(rest[:len(c.data)], c.data, ask); err != nil {
			return err
		}
		rest = rest[len(c.data):]
		t.Budget.give(t.Queue.Timeline, c)
	}
	return nil
}
