package runtime

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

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
	return wrap("download", s.download(ctx, data, from))
}

// CopyFrom fills dst with bytes from r, in the stream's order, through at most 32 MiB of host memory.
// It reads no more than dst holds, and gives [io.ErrUnexpectedEOF] if r has less. Cancelling does not
// interrupt a Read.
func CopyFrom(ctx context.Context, s *Stream, dst Region, r io.Reader) error {
	if r == nil {
		return wrap("copy from reader", errNil("reader"))
	}
	t, err := s.beginTransfer(ctx, refOf(dst))
	if err != nil {
		return wrap("copy from reader", err)
	}
	defer t.end()
	return wrap("copy from reader", t.upload(func(offset int, chunk []byte) error {
		return s.q.dev.rt.callUser(func() error {
			n, err := io.ReadFull(r, chunk)
			if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				return fmt.Errorf("%w after %d of %d bytes", io.ErrUnexpectedEOF, offset+n, t.memory.bytes)
			}
			return err
		})
	}))
}

// CopyTo waits for the work queued on s, and writes the bytes of src to w, through at most 32 MiB of
// host memory. Cancelling does not interrupt a Write.
func CopyTo(ctx context.Context, s *Stream, w io.Writer, src Region) error {
	if w == nil {
		return wrap("copy to writer", errNil("writer"))
	}
	t, err := s.beginTransfer(ctx, refOf(src))
	if err != nil {
		return wrap("copy to writer", err)
	}
	defer t.end()
	return wrap("copy to writer", t.download(func(_ int, chunk []byte) error {
		return s.q.dev.rt.callUser(func() error {
			n, err := w.Write(chunk)
			if err == nil && n < len(chunk) {
				return io.ErrShortWrite
			}
			return err
		})
	}))
}

var inlineBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (s *Stream) upload(ctx context.Context, to ref, data []byte) error {
	t, err := s.beginTransfer(ctx, to)
	if err != nil {
		return err
	}
	defer t.end()
	if q := s.q; len(data) > 0 && len(data) <= q.dev.info.InlineUpload && to.memory() == DeviceMemory {
		// The vendor takes a small slice with the command, unless that slice happens to be pinned.
		own := inlineBuffers.Get().(*[]byte)
		defer inlineBuffers.Put(own)
		*own = append((*own)[:0], data...)
		_, err := q.enqueue([]ref{to}, func() error { return q.dev.drv.Copy(q.handle, to.addr, sys.Addr(*own), len(data)) })
		return err
	}
	team := newTeam(len(data), true)
	defer team.dismiss()
	return t.upload(func(offset int, chunk []byte) error { team.copy(chunk, data[offset:]); return nil })
}

func (s *Stream) download(ctx context.Context, data []byte, from ref) error {
	t, err := s.beginTransfer(ctx, from)
	if err != nil {
		return err
	}
	defer t.end()
	team := newTeam(len(data), false)
	defer team.dismiss()
	return t.download(func(offset int, chunk []byte) error { team.copy(data[offset:][:len(chunk)], chunk); return nil })
}
