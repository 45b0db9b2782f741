package staging

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/ambi/ambi/internal/sys"
)

// A copier copies the chunks of one transfer on several cores, since one core is far slower than the
// bus.
//
// Waking a goroutine can take as long as copying a chunk, so nobody waits to be woken. The caller
// copies stripes itself, helpers join in when they arrive, and between chunks they spin for a
// moment and then end. Only the caller talks to the vendor.
type copier struct {
	size    int32 // helpers wanted
	move    func(dst, src []byte)
	helpers atomic.Int32
	job     atomic.Pointer[copyJob] // nil ends the helpers
}

const (
	stripeBytes = 32 << 10
	soloBytes   = 1 << 20   // up to here, the caller is done before a helper has woken
	helperBytes = 512 << 10 // of a transfer, for each helper
	maxHelpers  = 8         // more only get in the bus's way
	helperSpin  = 500 * time.Microsecond
	// From these sizes, stores go around the cache. The bus would have to fetch an upload from a core's
	// own, and a download would not fit.
	streamUpBytes   = 32 << 10
	streamDownBytes = 48 << 20
	// Such stores slow the bus's reads of memory by up to a third. A long upload is worth demoting
	// instead, which takes more cores.
	demoteBytes, demoteHelpers = 32 << 20, 13
)

func newCopier(bytes int, up bool) *copier {
	c := &copier{move: func(dst, src []byte) { copy(dst, src) }}
	if bytes > soloBytes {
		c.size = int32(min((bytes-1)/helperBytes, maxHelpers))
	}
	switch {
	case up && bytes >= demoteBytes && sys.CanDemote && runtime.GOMAXPROCS(0) > demoteHelpers:
		c.move, c.size = sys.Demote, demoteHelpers
	case up && bytes >= streamUpBytes || bytes >= streamDownBytes:
		c.move = sys.Stream
	}
	return c
}

// allHelpers keeps the process's helpers to the cores that there are.
var allHelpers atomic.Int32

type copyJob struct {
	dst, src      []byte
	move          func(dst, src []byte)
	claimed, done atomic.Int64
}

// copy returns only when no helper will touch the slices again. They go on through meanwhile, in
// which the caller talks to the vendor.
func (c *copier) copy(dst, src []byte, meanwhile func() error) error {
	if c.size == 0 {
		err := meanwhile()
		c.move(dst, src)
		return err
	}
	j := &copyJob{dst: dst, src: src, move: c.move}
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
		j.move(j.dst[from:to], j.src[from:to])
		j.done.Add(int64(to - from))
	}
}
