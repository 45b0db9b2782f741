package runtime

import (
	"context"

	"github.com/ambi/ambi/internal/sys"
)

// A transfer moves one range between the host and a device in chunks, so that the host fills or
// empties one while the bus carries another.
type transfer struct {
	ctx    context.Context
	q      *queue
	memory ref
	queued int // bytes
}

// Each chunk costs two calls of the vendor, and nothing overlaps the first or the last.
const (
	chunksWanted = 4
	smallChunk   = 256 << 10
	mostChunk    = 8 << 20
)

const downloadDepth = 4

// beginTransfer keeps the runtime open and the memory allocated, until end.
func (s *Stream) beginTransfer(ctx context.Context, m ref) (t transfer, err error) {
	if err := checkContext(ctx); err != nil {
		return t, err
	}
	if err := s.enter(); err != nil {
		return t, err
	}
	q := s.q
	if q.capture != nil {
		err = errorf(ErrCapturing, "a graph cannot hold Go's memory: copy from or to a pinned buffer")
	} else if err = q.dev.reaches(&m); err == nil {
		_, err = q.acquire([]ref{m})
	}
	if err != nil {
		q.dev.leave()
	}
	return transfer{ctx: ctx, q: q, memory: m}, err
}

func (t *transfer) end() {
	t.memory.res.release()
	t.q.dev.leave()
}

// next returns no chunk at the end or, unless patient, when there is none to be had.
func (t *transfer) next(patient bool) (chunk, error) {
	left := t.memory.bytes - t.queued
	if left == 0 {
		return chunk{}, nil
	}
	size := min(max(t.memory.bytes/chunksWanted&^4095, smallChunk), mostChunk)
	return t.q.dev.rt.staging.take(t.ctx, t.q, min(left, size), patient)
}

func (t *transfer) done(c *chunk) {
	t.q.dev.rt.staging.give(t.q, *c)
	*c = chunk{}
}

func (t *transfer) queue(c *chunk, up bool) (err error) {
	q := t.q
	dst, src := sys.Addr(c.data), t.memory.hostAddr()+uintptr(t.queued)
	if up {
		dst, src = src, dst
	}
	c.fence, err = q.enqueue([]ref{t.memory}, func() error { return q.dev.drv.Copy(q.handle, dst, src, len(c.data)) })
	q.want(c.fence.Seq)
	t.queued += len(c.data)
	return err
}

func (t *transfer) upload(read func(offset int, chunk []byte) error) (err error) {
	var c chunk
	defer t.done(&c)
	for {
		if c, err = t.next(true); c.block == nil {
			return err
		}
		if err = read(t.queued, c.data); err == nil {
			err = t.queue(&c, true)
		}
		if err != nil {
			return err
		}
		t.done(&c)
	}
}

func (t *transfer) download(write func(offset int, chunk []byte) error) (err error) {
	var ring [downloadDepth]chunk
	defer func() {
		for i := range ring {
			t.done(&ring[i])
		}
	}()
	for offset, first, end := 0, 0, 0; offset < t.memory.bytes; first++ {
		for ; end-first < len(ring); end++ {
			c := &ring[end%len(ring)]
			if *c, err = t.next(end == first); c.block != nil {
				err = t.queue(c, false)
			}
			if err != nil {
				return err
			} else if c.block == nil {
				break
			}
		}
		c := &ring[first%len(ring)]
		if err = await(t.ctx, c.fence); err == nil {
			err = write(offset, c.data)
		}
		if err != nil {
			return err
		}
		offset += len(c.data)
		t.done(c)
	}
	return nil
}
