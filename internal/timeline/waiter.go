package timeline

import (
	"container/heap"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/ambi/ambi/internal/sys"
)

// A waiter polls the timelines of a device that have watches, each when it is due. Its goroutine
// runs only while there are some.
type waiter struct {
	sleeper sys.Sleeper

	mu      sync.Mutex
	due     byDue
	running bool
	blocked int // threads that are asleep in the vendor for an alarm
}

// add reports false if the watch's context has ended.
func (w *waiter) add(t *Timeline, watch *watch) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if watch.until.Err() != nil {
		return false
	}
	ws := &t.watches
	ws.add(watch)
	if !watch.unhurried || ws.place == 0 {
		w.scheduleLocked(t)
	}
	return true
}

func (w *waiter) cancel(t *Timeline, watch *watch) {
	w.mu.Lock()
	defer w.mu.Unlock()
	t.watches.remove(watch)
	w.dropIfUnwatchedLocked(t)
}

func (w *waiter) firePassed(t *Timeline) {
	w.mu.Lock()
	passed := t.watches.takePassed(t.done.Load())
	w.dropIfUnwatchedLocked(t)
	w.mu.Unlock()
	for _, watch := range passed {
		watch.fire(nil)
	}
}

// abort fires the watches that end with the device's life, which has ended.
func (w *waiter) abort() {
	var ended []*watch
	w.mu.Lock()
	for _, t := range slices.Clone(w.due) {
		ended = append(ended, t.watches.takeEnded()...)
		w.dropIfUnwatchedLocked(t)
	}
	w.mu.Unlock()
	for _, watch := range ended {
		watch.fire(context.Cause(watch.until))
	}
}

func (w *waiter) dropIfUnwatchedLocked(t *Timeline) {
	if ws := &t.watches; ws.place != 0 && ws.lowest.Load() == 0 {
		if heap.Remove(&w.due, ws.place-1); len(w.due) == 0 {
			w.sleeper.Wake() // so that its goroutine ends
		}
	}
}

// scheduleLocked works out when a timeline that has watches is next due.
func (w *waiter) scheduleLocked(t *Timeline) {
	ws, now := &t.watches, now()
	if len(ws.urgent) == 0 {
		ws.due = now + unhurriedPause(now-ws.unhurriedSince)
	} else {
		ws.due = now + ws.newestUrgent.pause(now, t.backstopLocked())
	}
	if ws.place == 0 {
		heap.Push(&w.due, t)
	} else {
		heap.Fix(&w.due, ws.place-1)
	}
	if !w.running {
		w.running = true
		go w.run()
	} else if w.due[0] == t {
		w.sleeper.Wake()
	}
}

func (w *waiter) run() {
	for {
		w.mu.Lock()
		if len(w.due) == 0 {
			w.running = false
			w.mu.Unlock()
			return
		}
		t := w.due[0]
		pause, lowest, highest := t.watches.due-now(), t.watches.lowest.Load(), t.watches.highest()
		w.sleeper.Reset() // what it would be woken for has just been seen
		w.mu.Unlock()
		if pause > 0 {
			w.sleeper.Sleep(pause)
			continue
		}
		_ = t.TryPoll(highest) // a failure loses the device, which ends its watches
		if !t.Passed(lowest) {
			t.seenBusy.Store(int64(now()))
		}
		// Those that it woke are queued on this processor, which a sleep would hold. The CPU device needs one too.
		if t.Passed(lowest) || t.dev.Info.GoKernels {
			runtime.Gosched()
		}
		w.mu.Lock()
		if t.watches.place != 0 {
			w.setAlarmLocked(t)
			w.scheduleLocked(t)
		}
		w.mu.Unlock()
	}
}

// byDue is a heap of timelines, with the first that is due on top.
type byDue []*Timeline

func (h byDue) Len() int           { return len(h) }
func (h byDue) Less(i, j int) bool { return h[i].watches.due < h[j].watches.due }

func (h byDue) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].watches.place, h[j].watches.place = i+1, j+1
}

func (h *byDue) Push(t any) {
	*h = append(*h, t.(*Timeline))
	t.(*Timeline).watches.place = len(*h)
}

func (h *byDue) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], *h, t.watches.place = nil, (*h)[:last], 0
	return t
}
