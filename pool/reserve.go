package pool

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ambi/ambi/internal/driver"
)

// Reserve waits until p can set the given bytes aside, and returns them as a pool that never
// grows. Nobody else can take that memory until the reservation is closed. [Footprint] gives the
// bytes that a set of allocations needs.
//
// Calls are served in order of arrival; plain allocations do not queue behind them. A request
// that could never fit fails at once with an [OutOfMemoryError].
func (p *Pool) Reserve(ctx context.Context, bytes int) (*Pool, error) {
	if bytes < 0 {
		return nil, fmt.Errorf("pool: %w: a reservation of %d bytes", driver.ErrInvalid, bytes)
	}
	size := Footprint(bytes)
	if size > p.ceiling {
		return nil, p.outOfMemory(bytes)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r := p.Child()
	r.fixed, r.limit, r.ceiling = true, size, size
	if size == 0 {
		return r, nil
	}
	b, err := p.admit(ctx, size)
	if err != nil {
		return nil, err
	}
	r.source.(*parentSource).hold(b)
	whole := &region{span: span{b.addr, size}}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.regions = []*region{whole}
	r.chargeLocked(size)
	r.peak = size
	h := &r.depot.heaps[large]
	h.put(h.attach(whole, whole.addr, size, 0))
	return r, nil
}

// Child returns a pool that takes from p exactly what it lacks, and keeps that until it is
// trimmed or closed. It takes only memory whose work has finished.
func (p *Pool) Child() *Pool {
	child := newPool(&parentSource{arena: p.depot, blocks: map[uintptr]*Block{}}, config{})
	child.parent, child.ceiling = p, p.ceiling
	return child
}

// parentSource is one pool as the source of another.
type parentSource struct {
	arena  *Arena
	mu     sync.Mutex
	blocks map[uintptr]*Block
}

func (s *parentSource) Alloc(bytes int) (uintptr, error) {
	b, err := s.arena.Alloc(bytes)
	if err != nil {
		return 0, err
	}
	s.hold(b)
	return b.addr, nil
}

func (s *parentSource) hold(b *Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocks[b.addr] = b
}

func (s *parentSource) Free(addr uintptr, _ int) error {
	s.mu.Lock()
	b := s.blocks[addr]
	delete(s.blocks, addr)
	s.mu.Unlock()
	return b.Free()
}

// admission is the line of Reserve calls. Each place is a channel, closed when it is the first.
type admission struct {
	mu   sync.Mutex
	line list.List
}

func (q *admission) join() (*list.Element, <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	turn := make(chan struct{})
	if q.line.Len() == 0 {
		close(turn)
	}
	return q.line.PushBack(turn), turn
}

func (q *admission) leave(place *list.Element) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if next := place.Next(); next != nil && place == q.line.Front() {
		close(next.Value.(chan struct{}))
	}
	q.line.Remove(place)
}

func (q *admission) len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.line.Len()
}

func (p *Pool) admit(ctx context.Context, size int) (*Block, error) {
	place, turn := p.admission.join()
	defer p.admission.leave(place)
	select {
	case <-turn:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p.group.waiters.Add(1)
	defer p.group.waiters.Add(-1)
	// A Free signals. Work that finishes, and other processes, can only be polled.
	for pause := time.Millisecond; ; pause = min(2*pause, 16*time.Millisecond) {
		changed := p.group.next()
		b, err := p.attempt(ctx, size)
		if err == nil {
			if p.watched {
				p.noteAlloc(b)
			}
			return b, nil
		}
		if !errors.Is(err, ErrOutOfMemory) {
			return nil, err
		}
		select {
		case <-changed:
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// attempt tries once. The source may wait for the device, so a miss has a goroutine of its own.
func (p *Pool) attempt(ctx context.Context, size int) (*Block, error) {
	if b := p.depot.hit(size); b != nil {
		return b, nil
	}
	type result struct {
		block *Block
		err   error
	}
	done := make(chan result)
	go func() {
		b, err := p.depot.miss(size, false)
		select {
		case done <- result{b, err}:
		case <-ctx.Done():
			if b != nil {
				_ = b.free(nil) // it is live, so this cannot fail
			}
		}
	}()
	select {
	case r := <-done:
		return r.block, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
