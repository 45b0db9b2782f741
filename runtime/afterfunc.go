package runtime

import "sync"

// AfterFunc has f called, on a goroutine, after the work that has been queued. The stream does not
// wait for f, and nor does Sync; f may call anything. A stream's functions run one at a time, in
// order, and AfterFunc blocks while 1,024 are pending, unless one of them is its caller.
//
// f is called exactly once, as for [Stream.Callback]. It cannot be recorded in a graph.
func (s *Stream) AfterFunc(f func(s *Stream, err error)) error {
	return wrap("after func", s.afterFunc(f))
}

type afterFuncs struct {
	slots backlog

	mu      sync.Mutex
	pending []afterFunc
	running bool
}

type afterFunc struct {
	f       func(*Stream, error)
	stream  *Stream
	fence   fence
	counted bool
}

func (s *Stream) afterFunc(f func(*Stream, error)) (err error) {
	if err := s.enter(); err != nil {
		return err
	}
	q, d := s.q, s.q.dev
	defer d.leave()
	if f == nil {
		return errNil("function")
	}
	call := afterFunc{f: f, stream: s.base, counted: true}
	if call.fence, err = s.tail(); err != nil {
		return err
	}
	q.want(call.fence.Seq)
	a := &q.after
	select {
	case a.slots.get() <- struct{}{}:
	default:
		if call.counted = !d.rt.insideUser(); call.counted {
			select {
			case a.slots.get() <- struct{}{}:
			case <-d.alive.Done():
				return d.check()
			}
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pending = append(a.pending, call)
	if !a.running {
		a.running = true
		d.rt.background.Add(1)
		go a.run(d.rt)
	}
	return nil
}

func (a *afterFuncs) run(rt *Runtime) {
	defer rt.background.Add(-1)
	for {
		a.mu.Lock()
		batch := a.pending
		a.pending, a.running = nil, len(batch) > 0
		a.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		for _, call := range batch {
			rt.runAside(call.f, call.stream, settle(call.fence))
			if call.counted {
				<-a.slots.get()
			}
		}
	}
}
