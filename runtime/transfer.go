package runtime

import (
	"context"
	"errors"
	"fmt"
	"io"
	goruntime "runtime"
	"sync"
	"sync/atomic"

	"github.com/ambi/ambi/internal/sys"
)

// Upload returns a new buffer with a copy of src, which the caller must free. See [UploadTo].
func Upload[T any](ctx context.Context, s *Stream, src []T) (Buffer[T], error) {
	var b Buffer[T]
	size, err := sizeOf[T]()
	if err == nil {
		b.h, err = s.alloc(len(src), size, false)
	}
	if err == nil {
		if err = s.upload(ctx, b.h.ref(), sys.AsBytes(src)); err == nil {
			return b, nil
		}
		_ = b.Free() // nobody else has it
	}
	return Buffer[T]{}, wrap("upload", err)
}

// UploadTo copies src to dst, of the same length, in the stream's order. It has taken all of src by
// the time it returns, cancelled or not, so the caller may change src at once; the last of it may
// still be on its way. If it fails, the contents of dst are undefined.
func UploadTo[T any](ctx context.Context, s *Stream, dst Memory[T], src []T) error {
	to, data := refOf(dst), sys.AsBytes(src)
	if to.bytes != len(data) {
		return wrap("upload", errLengths[T](to.bytes, len(data)))
	}
	return wrap("upload", s.upload(ctx, to, data))
}

// Download waits for the work queued on s, and copies src to dst, of the same length. It never
// touches dst after it returns, cancelled or not. If it fails, the contents of dst are undefined.
func Download[T any](ctx context.Context, s *Stream, dst []T, src Memory[T]) error {
	data, from := sys.AsBytes(dst), refOf(src)
	if from.bytes != len(data) {
		return wrap("download", errLengths[T](len(data), from.bytes))
	}
	return wrap("download", s.transfer(ctx, from, true, func(t *transfer) error {
		return t.download(func(offset int, chunk []byte) error { copy(data[offset:], chunk); return nil })
	}))
}

// CopyFrom fills dst with bytes from r, in the stream's order, through a few MiB of host memory. It
// reads no more than dst holds, and gives [io.ErrUnexpectedEOF] if r has less. Cancelling does not
// interrupt a Read.
func CopyFrom(ctx context.Context, s *Stream, dst Region, r io.Reader) error {
	if r == nil {
		return wrap("copy from reader", errNil("reader"))
	}
	return wrap("copy from reader", s.transfer(ctx, refOf(dst), false, func(t *transfer) error {
		return t.upload(func(offset int, chunk []byte) error {
			return s.q.dev.rt.callUser(func() error {
				n, err := io.ReadFull(r, chunk)
				if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
					return fmt.Errorf("%w after %d of %d bytes", io.ErrUnexpectedEOF, offset+n, t.memory.bytes)
				}
				return err
			})
		})
	}))
}

// CopyTo waits for the work queued on s, and writes the bytes of src to w, through a few MiB of host
// memory. Cancelling does not interrupt a Write.
func CopyTo(ctx context.Context, s *Stream, w io.Writer, src Region) error {
	if w == nil {
		return wrap("copy to writer", errNil("writer"))
	}
	return wrap("copy to writer", s.transfer(ctx, refOf(src), false, func(t *transfer) error {
		return t.download(func(_ int, chunk []byte) error {
			return s.q.dev.rt.callUser(func() error {
				n, err := w.Write(chunk)
				if err == nil && n < len(chunk) {
					return io.ErrShortWrite
				}
				return err
			})
		})
	}))
}

var inlineBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (s *Stream) upload(ctx context.Context, to ref, data []byte) error {
	return s.transfer(ctx, to, true, func(t *transfer) error {
		q := s.q
		if len(data) > q.dev.info.InlineUpload || to.memory() != DeviceMemory {
			return t.upload(func(offset int, chunk []byte) error { copy(chunk, data[offset:]); return nil })
		}
		// The vendor takes a small slice with the command, unless that slice happens to be pinned.
		own := inlineBuffers.Get().(*[]byte)
		defer inlineBuffers.Put(own)
		*own = append((*own)[:0], data...)
		_, err := q.enqueue([]ref{to}, func() error { return q.dev.drv.Copy(q.handle, to.addr, sys.Addr(*own), len(data)) })
		return err
	})
}

// A transfer moves one range in chunks, which its workers claim in order.
type transfer struct {
	ctx       context.Context
	q         *queue
	memory    ref
	chunkSize int
	claimed   atomic.Int64
}

// One core copies far more slowly than the bus, so a transfer has a worker for each workerBytes.
var (
	workerBytes = 512 << 10
	maxWorkers  = 8
	smallChunk  = 256 << 10
)

func (s *Stream) transfer(ctx context.Context, m ref, parallel bool, work func(*transfer) error) error {
	if err := checkContext(ctx); err != nil {
		return err
	}
	if err := s.enter(); err != nil {
		return err
	}
	q := s.q
	defer q.dev.leave()
	if q.capture != nil {
		return errorf(ErrCapturing, "a graph cannot hold Go's memory: copy from or to a pinned buffer")
	}
	if err := q.dev.reaches(&m); err != nil {
		return err
	}
	if _, err := q.acquire([]ref{m}); err != nil {
		return err
	}
	defer m.res.release()
	if m.bytes == 0 {
		return nil
	}
	workers := 1
	if parallel && m.bytes >= 2*workerBytes {
		workers = min(m.bytes/workerBytes, maxWorkers, goruntime.GOMAXPROCS(0))
	}
	t := &transfer{ctx: ctx, q: q, memory: m, chunkSize: min(max(m.bytes/(4*workers)&^4095, smallChunk), mostChunk)}
	if workers == 1 {
		return work(t)
	}
	var fail context.CancelCauseFunc
	t.ctx, fail = context.WithCancelCause(ctx)
	defer fail(nil)
	var failed atomic.Pointer[error]
	worker := func() {
		if err := work(t); err != nil {
			failed.CompareAndSwap(nil, &err)
			fail(err)
		}
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(worker)
	}
	worker()
	others.Wait()
	if err := failed.Load(); err != nil {
		return *err
	}
	return nil
}

// A piece is a chunk, and the part of the range that it carries.
type piece struct {
	chunk
	offset, bytes int
}

// next returns a piece of no bytes at the end or, unless patient, when there is no chunk to be had.
func (t *transfer) next(patient bool) (p piece, err error) {
	left := t.memory.bytes - int(t.claimed.Load())
	if left <= 0 {
		return p, nil
	}
	if p.chunk, err = t.q.dev.rt.staging.take(t.ctx, t.q, min(left, t.chunkSize), patient); p.block == nil {
		return p, err
	}
	p.offset = int(t.claimed.Add(int64(len(p.data)))) - len(p.data)
	if p.bytes = min(len(p.data), t.memory.bytes-p.offset); p.bytes <= 0 {
		t.done(&p)
	}
	return p, nil
}

func (t *transfer) done(p *piece) {
	t.q.dev.rt.staging.give(t.q, p.chunk)
	*p = piece{}
}

func (t *transfer) queue(p *piece, up bool) (err error) {
	q := t.q
	dst, src := sys.Addr(p.data), t.memory.hostAddr()+uintptr(p.offset)
	if up {
		dst, src = src, dst
	}
	p.fence, err = q.enqueue([]ref{t.memory}, func() error { return q.dev.drv.Copy(q.handle, dst, src, p.bytes) })
	q.want(p.fence.Seq)
	return err
}

func (t *transfer) upload(read func(offset int, chunk []byte) error) (err error) {
	var p piece
	defer t.done(&p)
	for {
		if p, err = t.next(true); p.bytes == 0 {
			return err
		}
		if err = read(p.offset, p.data[:p.bytes]); err == nil {
			err = t.queue(&p, true)
		}
		if err != nil {
			return err
		}
		t.done(&p)
	}
}

// download keeps a second chunk in flight while it empties the first.
func (t *transfer) download(write func(offset int, chunk []byte) error) (err error) {
	var first, second piece
	defer t.done(&first)
	defer t.done(&second)
	for {
		if second, err = t.next(first.bytes == 0); second.bytes > 0 {
			err = t.queue(&second, false)
		}
		if err != nil || first.bytes+second.bytes == 0 {
			return err
		}
		if first.bytes > 0 {
			if err = await(t.ctx, first.fence); err == nil {
				err = write(first.offset, first.data[:first.bytes])
			}
			if err != nil {
				return err
			}
			t.done(&first)
		}
		first, second = second, piece{}
	}
}
