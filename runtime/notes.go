package runtime

import "slices"

// This file keeps track of which queued work uses a resource.

// note records a use, under the lock of its queue.
func (r *resource) note(q *queue, seq uint64) {
	if r.home.Load() == q {
		r.homeSeq.Store(seq)
		return
	}
	if c := q.capture; c != nil && c != r.capture {
		return // each replay notes it instead
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.home.Load() == nil {
		r.homeSeq.Store(seq)
		r.home.Store(q)
		return
	}
	for i := range r.notes {
		if queueOf(r.notes[i]) == q {
			r.notes[i].Seq = seq
			return
		}
	}
	r.notes = append(slices.DeleteFunc(r.notes, passed), fence{Timeline: q, Seq: seq})
}

// atHome reports whether q was the first to use the memory, and needs nothing more to use it again.
// A copy can be the first use from another device, which a kernel there could not repeat.
func (r *resource) atHome(q *queue) bool {
	return r.home.Load() == q && r.stream.Load().q.dev == q.dev && (!r.debug.on || r.debug.poisoned.Load())
}

// allNotes returns the last use on each queue. The caller has r.mu, or the resource to itself.
func (r *resource) allNotes() []fence {
	notes := slices.Clone(r.notes)
	if q := r.home.Load(); q != nil {
		notes = append(notes, fence{Timeline: q, Seq: r.homeSeq.Load()})
	}
	return notes
}

// lastUses returns the unfinished work that uses the memory, leaving out what is only recorded.
func (r *resource) lastUses() []fence {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(append(r.allNotes(), r.after), func(f fence) bool {
		return passed(f) || queueOf(f).capture != nil
	})
}

// inherited returns what q must wait for before its first use of the memory, or the zero fence.
func (r *resource) inherited(q *queue) fence {
	// Only poisoning changes it, so this needs no lock.
	if !r.debug.on && (passed(r.after) || queueOf(r.after) == q) {
		return fence{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if passed(r.after) || queueOf(r.after) == q || r.home.Load() == q || queueOf(r.after).capture != q.capture {
		return fence{}
	}
	for _, f := range r.notes {
		if queueOf(f) == q {
			return fence{}
		}
	}
	return r.after
}
