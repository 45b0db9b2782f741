package runtime

import (
	goruntime "runtime"
	"sync/atomic"
	"time"

	"github.com/ambi/ambi/internal/sys"
)

// A team copies the chunks of one transfer, since one core is far slower than the bus.
//
// Waking a goroutine can take as long as copying a chunk, so nobody waits to be woken. The caller
// copies stripes itself, helpers join in when they arrive, and between chunks they spin for a
// moment and then end. Only the caller talks to the vendor.
type team struct {
	size    int32 // helpers wanted
	stream  bool  // stores go around the cache
	helpers atomic.Int32
	job     atomic.Pointer[copyJob] // nil dismisses the helpers
}

const (
	stripeBytes = 64 << 10
	soloBytes   = 1 << 20   // up to here, the caller is done before a helper has woken
	helperBytes = 512 << 10 // of a transfer, for each helper
	maxHelpers  = 11
	helperSpin  = 200 * time.Microsecond
	// streamBytes is the upload from which stores go around the cache, where the bus would have to
	// fetch them from.
	streamBytes = 32 << 10
)

func newTeam(bytes int, up bool) *team {
	t := &team{stream: up && bytes >= streamBytes}
	if bytes > soloBytes {
		t.size = int32(min((bytes-1)/helperBytes, maxHelpers))
	}
	return t
}

// allHelpers keeps the process's helpers to the cores that there are.
var allHelpers atomic.Int32

type copyJob struct {
	dst, src      []byte
	stream        bool
	claimed, done atomic.Int64
}

// copy returns only when no helper will touch the slices again.
func (t *team) copy(dst, src []byte) {
	if t.size == 0 {
		move(dst, src, t.stream)
		return
	}
	j := &copyJob{dst: dst, src: src, stream: t.stream}
	t.job.Store(j)
	for cores := int32(goruntime.GOMAXPROCS(0)); t.helpers.Load() < t.size && allHelpers.Load() < cores-1; {
		t.helpers.Add(1)
		allHelpers.Add(1)
		go t.help()
	}
	j.work()
	for start := time.Now(); j.done.Load() < int64(len(dst)); {
		if time.Since(start) > helperSpin { // a helper has lost its core
			goruntime.Gosched()
		}
	}
}

func (t *team) dismiss() { t.job.Store(nil) }

func (t *team) help() {
	defer allHelpers.Add(-1)
	defer t.helpers.Add(-1)
	var last *copyJob
	for idle := time.Now(); time.Since(idle) < helperSpin; {
		if j := t.job.Load(); j == nil {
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
