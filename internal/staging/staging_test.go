package staging

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/driver/drivertest"
	"github.com/ambi/ambi/internal/sys"
	"github.com/ambi/ambi/internal/timeline"
	"github.com/ambi/ambi/internal/timeline/timelinetest"
	"github.com/ambi/ambi/internal/track"
	"github.com/ambi/ambi/pool"
)

type rig struct {
	*timelinetest.Rig
	t      *testing.T
	dev    *track.Device
	pinned *pool.Pool
	budget *Budget
}

func newRig(t *testing.T, info driver.Info, options ...pool.Option) *rig {
	fake := drivertest.New()
	fake.Described = info
	pinned, err := pool.New(drivertest.Memory{}, options...)
	require.NoError(t, err)
	r := &rig{Rig: timelinetest.Over(t, fake, false), t: t, pinned: pinned, budget: NewBudget(pinned.NewArena(nil))}
	r.dev = &track.Device{Device: r.Device}
	return r
}

// stalled returns a stream that runs nothing.
func (r *rig) stalled() *track.Queue {
	return &track.Queue{Timeline: r.Timeline(timeline.Config{}), Device: r.dev}
}

func (r *rig) running() *track.Queue {
	q := r.stalled()
	var wg sync.WaitGroup
	wg.Go(func() {
		r.Eventually("the test ended", func() bool { r.Fake.RunAll(q.Stream()); return r.t.Context().Err() != nil })
	})
	r.t.Cleanup(wg.Wait)
	return q
}

// transfer takes a slice for the device's memory.
func (r *rig) transfer(q *track.Queue, memory []byte) *Transfer {
	r.t.Cleanup(func() { clear(memory[:0]) }) // which keeps it alive, and off the stack
	h := track.Unpooled{From: &track.Origin{Device: r.dev}, Kind: driver.DeviceMemory, Addr: sys.Addr(memory), Bytes: len(memory)}.Handle()
	return &Transfer{Budget: r.budget, Queue: q, Memory: h}
}

func random(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data)
	return data
}

func TestEverySizeArrivesWhole(t *testing.T) {
	r := newRig(t, driver.Info{InlineUpload: 64})
	q := r.running()
	for _, n := range []int{0, 1, 64, 65, 32<<10 + 3, 256<<10 + 1, 1<<20 + 1, 9<<20 + 77, demoteBytes + 77} {
		data, device, back := random(n), make([]byte, n+1), make([]byte, n+1)
		sent := bytes.Clone(data)
		require.NoError(t, r.transfer(q, device[:n]).Upload(t.Context(), sent))
		clear(sent)
		require.NoError(t, r.transfer(q, device[:n]).Download(t.Context(), back[:n]))
		require.True(t, bytes.Equal(append(data, 0), device) && bytes.Equal(device, back), "%d bytes", n)
		require.Zero(t, r.pinned.Stats().Live)
	}
}

func TestAStalledStreamHoldsOnlyItsShare(t *testing.T) {
	r := newRig(t, driver.Info{})
	q, data := r.stalled(), make([]byte, streamShare+8<<20)
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() { result <- r.transfer(q, make([]byte, len(data))).Upload(ctx, data) }()
	r.Eventually("it had most of its share", func() bool { return r.pinned.Stats().Live >= streamShare-4<<20 })
	polls := r.Fake.Calls("QueryEvent")
	r.Eventually("it waited for a chunk", func() bool { return r.Fake.Calls("QueryEvent") > polls+3 })
	cancel()
	assert.Equal(t, context.Canceled, <-result)
	assert.InDelta(t, streamShare-4<<20, r.pinned.Stats().Live, 4<<20)

	assert.Equal(t, context.DeadlineExceeded, r.transfer(r.stalled(), data).Download(r.Soon(), data))
	require.NoError(t, r.transfer(r.running(), data[:4]).Download(t.Context(), make([]byte, 4)))
	r.Life.BeginClose()
	r.budget.Close()
	assert.Zero(t, r.pinned.Stats().Live+r.budget.held+len(r.budget.accounts)+r.budget.rotation.Len())
}

func TestChunksShrinkAsTheBudgetRunsOutAndComeBackUnasked(t *testing.T) {
	r := newRig(t, driver.Info{})
	var work []timeline.Fence
	for smallest := 8 << 20; ; {
		q := r.stalled()
		c, err := r.budget.take(t.Context(), q.Timeline, 8<<20, false)
		require.NoError(t, err)
		if c.block == nil {
			break
		}
		require.LessOrEqual(t, len(c.data), smallest)
		smallest, c.fence = len(c.data), r.Launch(q.Timeline)
		r.budget.give(q.Timeline, c)
		work = append(work, c.fence)
	}
	assert.Greater(t, len(work), 100)
	assert.Equal(t, budgetBytes, r.pinned.Stats().Live)

	q := r.stalled()
	_, err := r.budget.take(r.Soon(), q.Timeline, 4, true)
	assert.Equal(t, context.DeadlineExceeded, err)
	r.Fake.RunAll(timeline.Of(work[len(work)-1]).Stream()) // which nobody waits for
	c, err := r.budget.take(t.Context(), q.Timeline, 4, true)
	require.NoError(t, err)
	r.budget.give(q.Timeline, c)

	for _, f := range work {
		r.Finish(f)
	}
	for range work {
		c, _ := r.budget.take(t.Context(), q.Timeline, 4, true)
		r.budget.give(q.Timeline, c)
	}
	assert.Zero(t, r.pinned.Stats().Live)
}

func TestAShallowQueueIsNeverFilled(t *testing.T) {
	r := newRig(t, driver.Info{QueueDepth: 12})
	q := r.stalled()
	for range 4 {
		require.NoError(t, r.transfer(q, make([]byte, 4)).Upload(t.Context(), make([]byte, 4)))
	}
	assert.Equal(t, context.DeadlineExceeded, r.transfer(q, make([]byte, 4)).Upload(r.Soon(), make([]byte, 4)))
}

func TestAFailureGivesEveryChunkBack(t *testing.T) {
	r := newRig(t, driver.Info{}, pool.Limit(4096))
	data := make([]byte, 2<<20)
	assert.ErrorIs(t, r.transfer(r.stalled(), data).Upload(t.Context(), data), driver.ErrOutOfMemory)
	assert.Zero(t, r.budget.held)

	r = newRig(t, driver.Info{})
	q := r.stalled()
	require.NoError(t, q.Close())
	assert.Equal(t, timeline.ErrClosed, r.transfer(q, data).Upload(t.Context(), data))
	assert.Equal(t, timeline.ErrClosed, r.transfer(q, data).Download(t.Context(), data))
	assert.Zero(t, r.budget.held+r.pinned.Stats().Live)
}

// A gate is a reader and a writer that blocks until it is closed.
type gate struct {
	open    chan struct{}
	blocked atomic.Int32
}

func (g *gate) Read([]byte) (int, error) {
	g.blocked.Add(1)
	<-g.open
	return 0, io.ErrClosedPipe
}

func (g *gate) Write(p []byte) (int, error) { return g.Read(p) }

func TestBlockedReadersAndWritersHoldNoChunk(t *testing.T) {
	r := newRig(t, driver.Info{})
	q, g, device := r.running(), &gate{open: make(chan struct{})}, make([]byte, 8<<20)
	var wg sync.WaitGroup
	for range 5 {
		up, down := r.transfer(q, device), r.transfer(q, device)
		wg.Go(func() { assert.Equal(t, io.ErrClosedPipe, up.UploadFrom(t.Context(), g)) })
		wg.Go(func() { assert.Equal(t, io.ErrClosedPipe, down.DownloadTo(t.Context(), g)) })
	}
	r.Eventually("all were blocked", func() bool { return g.blocked.Load() == 10 })
	assert.Zero(t, r.pinned.Stats().Live)
	close(g.open)
	wg.Wait()
}

type shortWriter struct{}

func (shortWriter) Write(p []byte) (int, error) { return len(p) - 1, nil }

func TestReadersAndWriters(t *testing.T) {
	r := newRig(t, driver.Info{})
	q, data := r.running(), random(2*pieceBytes+5)
	device, in := make([]byte, len(data)-2), bytes.NewReader(data)
	require.NoError(t, r.transfer(q, device).UploadFrom(t.Context(), iotest.HalfReader(in)))
	assert.Equal(t, 2, in.Len())
	var out bytes.Buffer
	require.NoError(t, r.transfer(q, device).DownloadTo(t.Context(), &out))
	assert.True(t, bytes.Equal(data[:len(device)], out.Bytes()))

	err := r.transfer(q, device).UploadFrom(t.Context(), bytes.NewReader(data[:pieceBytes+1]))
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.ErrorContains(t, err, "after 1048577 of 2097155 bytes")
	assert.Equal(t, io.ErrShortWrite, r.transfer(q, device).DownloadTo(t.Context(), shortWriter{}))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, context.Canceled, r.transfer(q, device).UploadFrom(cancelled, in))
	assert.Equal(t, 2, in.Len())
}
