package runtime

import (
	"errors"
	"slices"

	"github.com/ambi/ambi/internal/driver"
)

// A mark is a vendor's event, recorded on a queue after an operation.
type mark struct {
	q     *queue
	seq   uint64
	event driver.Event
	refs  int    // under q.pollMu: the queue's list, and those who have it in hand
	done  func() // if set, the event is a user's, and this is called in place of reusing it
}

// manyMarks is when recording one first looks for some to reuse, in case nobody ever waits.
const manyMarks = 64

// markLocked records a mark after all that has been queued.
func (q *queue) markLocked() error {
	d := q.dev
	event, ok := q.spareEvent()
	if !ok {
		var err error
		if event, err = d.drv.NewEvent(false); err != nil {
			return d.seen(err)
		}
	}
	m := &mark{q: q, seq: q.issued.Load(), event: event, refs: 1}
	if err := d.drv.Record(event, q.handle); err != nil {
		m.release()
		return d.seen(err)
	}
	q.addMarkLocked(m)
	return nil
}

func (q *queue) spareEvent() (e driver.Event, ok bool) {
	q.pollMu.Lock()
	defer q.pollMu.Unlock()
	if len(q.events) == 0 && q.capture == nil {
		upTo := uint64(0)
		if len(q.marks) >= manyMarks {
			upTo = q.marks[manyMarks/2].seq
		}
		_ = q.pollMarksLocked(upTo) // a failure loses the device, which the next call reports
	}
	n := len(q.events) - 1
	if n < 0 {
		return 0, false
	}
	e, q.events = q.events[n], q.events[:n]
	return e, true
}

// addMarkLocked needs q.mu.
func (q *queue) addMarkLocked(m *mark) {
	q.marked = m.seq
	q.pollMu.Lock()
	defer q.pollMu.Unlock()
	q.marks = append(q.marks, m)
}

// pollMarksLocked drops the marks that have passed, and asks the vendor until seq has.
func (q *queue) pollMarksLocked(seq uint64) (err error) {
	n := 0
	for _, m := range q.marks {
		if !q.Passed(m.seq) && !q.Passed(seq) {
			var done bool
			if done, err = q.dev.drv.QueryEvent(m.event); done {
				q.reach(m.seq)
			}
		}
		if !q.Passed(m.seq) {
			break
		}
		m.releaseLocked()
		n++
	}
	q.marks = slices.Delete(q.marks, 0, n)
	return q.queryFailed(err)
}

// markAt returns the first mark at or after seq, which the caller must release, or nil if seq has
// passed. It records one if need be.
func (q *queue) markAt(seq uint64) (*mark, error) {
	if m, known := q.findMark(seq); known {
		return m, nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.dev.down.Load(); err != nil {
		return nil, *err
	}
	if q.marked < seq && !q.Passed(seq) {
		if err := q.markLocked(); err != nil {
			return nil, err
		}
	}
	m, _ := q.findMark(seq)
	return m, nil
}

func (q *queue) findMark(seq uint64) (m *mark, known bool) {
	q.pollMu.Lock()
	defer q.pollMu.Unlock()
	if q.Passed(seq) {
		return nil, true
	}
	i := slices.IndexFunc(q.marks, func(m *mark) bool { return m.seq >= seq })
	if i < 0 {
		return nil, false
	}
	q.marks[i].refs++
	return q.marks[i], true
}

func (m *mark) release() {
	m.q.pollMu.Lock()
	defer m.q.pollMu.Unlock()
	m.releaseLocked()
}

func (m *mark) releaseLocked() {
	if m.refs--; m.refs > 0 {
		return
	}
	switch {
	case m.done != nil:
		m.done()
	case m.q.destroyed: // another stream had it in hand
		m.q.dev.rt.report("release event", m.q.dev.drv.DestroyEvent(m.event))
	default:
		m.q.events = append(m.q.events, m.event)
	}
}

func (q *queue) destroyEventsLocked() error {
	for _, m := range q.marks {
		m.releaseLocked()
	}
	var errs []error
	for _, e := range q.events {
		errs = append(errs, q.dev.drv.DestroyEvent(e))
	}
	q.marks, q.events, q.destroyed = nil, nil, true
	return errors.Join(errs...)
}
