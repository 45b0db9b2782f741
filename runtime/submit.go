package runtime

// This file is the path of all work that uses memory: check the device, count a use, wait for the
// memory's earlier owners, queue the work, note its number, and drop the use.

// reaches says why work on d cannot use m, if it cannot.
func (d *Device) reaches(m *ref) error {
	if m.stream == nil || m.stream.q.dev == d {
		return nil
	}
	owner := m.stream.q.dev
	if owner.rt != d.rt {
		return errorf(ErrWrongDevice, "the buffer belongs to another runtime")
	}
	if _, peer := d.peers.Load(owner); !peer && m.memory() == DeviceMemory {
		return errorf(ErrWrongDevice, "the stream is on %v and the buffer on %v: copy it, or call EnablePeer", d, owner)
	}
	return nil
}

// submit queues what call does on a stream that has been checked.
func (s *Stream) submit(uses []ref, call func() error) error {
	for i := range uses {
		if err := s.q.dev.reaches(&uses[i]); err != nil {
			return err
		}
	}
	_, err := s.q.submit(uses, call)
	return err
}

func (q *queue) submit(uses []ref, call func() error) (fence, error) {
	if _, err := q.acquire(uses); err != nil {
		return fence{}, err
	}
	defer releaseAll(uses)
	return q.enqueue(uses, call)
}

// acquire makes all of uses ready for work on q, or none. Then it says which one failed.
func (q *queue) acquire(uses []ref) (failed int, err error) {
	for i := range uses {
		if err := uses[i].acquire(flagHost); err != nil {
			releaseAll(uses[:i])
			return i, err
		}
	}
	for i := range uses {
		if err := q.prepare(&uses[i]); err != nil {
			releaseAll(uses)
			return i, err
		}
	}
	return 0, nil
}

func (q *queue) prepare(m *ref) error {
	r := m.res
	if r == nil {
		return nil
	}
	if c := q.capture; c != nil && c != r.capture {
		return c.keep(*m)
	}
	if r.debug.on {
		if err := r.poisonOn(q); err != nil {
			return err
		}
	}
	return q.inherit(r)
}

func (q *queue) inherit(r *resource) error {
	f := r.inherited(q)
	if f.Seq == 0 {
		return nil
	}
	if err := q.dev.enter(); err != nil {
		return err
	}
	defer q.dev.leave()
	// If the work has finished unseen, a wait would needlessly cover all that was queued since.
	if from := queueOf(f); from.capture == nil {
		if err := from.poll(f.Seq); err != nil {
			return err
		}
	}
	_, err := q.Follow(f)
	return err
}
