package staging

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/ambi/ambi/internal/sys"
	"github.com/ambi/ambi/internal/timeline"
)

// A copier copies the chunks of one transfer on several cores, since one core is far slower than the
// bus.
//
// Waking a goroutine can take as long as copying a chunk, so nobody waits to be woken. The caller
// copies stripes itself, helpers join in when they arrive, and between chunks they spin for a
// moment and then end. Only the caller talks to the vendor.
type copier struct {
	size    int32 // helpers wanted
	most    int32 // that the transfer is worth
	stream  bool  // stores go around the cache
	helpers atomic.Int32
	job     atomic.Pointer[copyJob] // nil ends the helpers
}

const (
	stripeBytes = 32 << 10
	soloBytes   = 1 << 20   // up to here, the caller is done before a helper has woken
	helperBytes = 512 << 10 // of a transfer, for each helper
	// More helpers than keep up with the bus only get in its way, and how many do depends on the machine.
	firstHelpers, maxHelpers = 7, 13

	helperSpin = 500 * time.Microsecond
	// From these sizes, stores go around the cache. The bus would have to fetch an upload from there,
	// and a download would not fit.
	streamUpBytes   = 32 << 10
	streamDownBytes = 48 << 20
)

func newCopier(bytes int, up bool) *copier {
	c := &copier{stream: up && bytes >= streamUpBytes || bytes >= streamDownBytes}
	if bytes > soloBytes {
		c.most = int32(min((bytes-1)/helperBytes, maxHelpers))
		c.size = min(c.most, firstHelpers)
	}
	return c
}

// keepUp adds a helper if the bus has finished a chunk in the time that it took to copy one of the largest.
func (c *copier) keepUp(sent, copied chunk) {
	f := sent.fence
	if c.size < c.most && min(len(sent.data), len(copied.data)) == largestChunk && timeline.Of(f).TryPoll(f.Seq) == nil && timeline.Passed(f) {
		c.size++
	}
}

// allHelpers keeps the process's helpers to the cores that there are.
var allHelpers atomic.Int32

type copyJob struct {
	dst, src      []byte
	stream        bool
	claimed, done atomic.Int64
}

// copy returns only when no helper will touch the slices again. They go on through meanwhile, in
// which the caller talks to the vendor.
func (c *copier) copy(dst, src []byte, meanwhile func() error) error {
	if c.size == 0 {
		err := meanwhile()
		move(dst, src, c.stream)
		return err
	}
	j := &copyJob{dst: dst, src: src, stream: c.stream}
	c.job.Store(j)
	for cores := int32(runtime.GOMAXPROCS(0)); c.helpers.Load() < c.size && allHelpers.Load() < cores-1; {
		c.helpers.Add(1)
		allHelpers.Add(1)
		go c.help()
	}
	err := meanwhile()
	j.work()
	for start := time.Now(); j.done.Load() < int64(len(dst)); {
		if time.Since(start) > helperSpin { // a helper has lost its core
			runtime.Gosched()
		}
	}
	return err
}

func (c *copier) stop() { c.job.Store(nil) }

func (c *copier) help() {
	defer allHelpers.Add(-1)
	defer c.helpers.Add(-1)
	var last *copyJob
	for idle := time.Now(); time.Since(idle) < helperSpin; {
		if j := c.job.Load(); j == nil {
			return
		} else if j != last {
			j.work()
			last, idle = j, time.Now()
		}
	}
}

func (j *copyJob) work() {
	for {
		from := int(j.claimed.Add(stripeBytes)) - stripeBytes
		if from >= len(j.dst) {
			return
		}
		to := min(from+stripeBytes, len(j.dst))
		move(j.dst[from:to], j.src[from:to], j.stream)
		j.done.Add(int64(to - from))
	}
}

func move(dst, src []byte, stream bool) {
	if stream {
		sys.Stream(dst, src)
	} else {
		copy(dst, src)
	}
}
