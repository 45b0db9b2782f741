//go:build race

package grid

import (
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ambi/ambi/internal/failure"
	"github.com/ambi/ambi/internal/testenv"
)

// comeAndGo runs enough goroutines for the detector to forget those that ended before, and too few for
// it to mistake one for another.
func comeAndGo() {
	for range 128 {
		var one sync.WaitGroup
		one.Go(func() {})
		one.Wait()
	}
}

func TestARaceWithABlockThatHasEndedIsSeen(t *testing.T) {
	runs := map[string]func(*Shape, func(*Row)){"rows": (*Shape).Run, "fibers": (*Shape).RunBlocks}
	if testenv.IsChild(t) {
		cell, written := new(int64), new(atomic.Bool)
		s := &Shape{Blocks: Dim{2, 1, 1}, Threads: Dim{1, 1, 1}, Record: new(failure.Record)}
		runs[os.Getenv("RUN")](s, func(r *Row) {
			if r.block.X == 1 {
				for late := false; !late; time.Sleep(10 * time.Millisecond) {
					Relaxed(func() { late = written.Load() })
				}
				comeAndGo()
			}
			*cell++
			Relaxed(func() { written.Store(true) })
		})
		return
	}
	for name := range runs {
		out, _ := testenv.Child(t, "RUN="+name, "GORACE=atexit_sleep_ms=0").CombinedOutput()
		assert.Contains(t, string(out), "DATA RACE", name)
	}
}
