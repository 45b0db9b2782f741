package runtime

import (
	"github.com/ambi/ambi/internal/bridge"
	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/pool"
)

func init() {
	bridge.ManagedView = func(s bridge.Stream) bridge.Stream { return s.(*Stream).managedView() }
	bridge.Prefetch = func(s bridge.Stream, m bridge.Region, toHost bool) error {
		return wrap("prefetch", s.(*Stream).prefetch(refOf(m.(Region)), toHost))
	}
	bridge.Advise = func(m bridge.Region, advice driver.Advice) error {
		return wrap("advise", advise(refOf(m.(Region)), advice))
	}

	bridge.Driver = func(d bridge.Device) driver.Device { return d.(*Device).drv }
	bridge.Open = func(d bridge.Device) map[string]int { return d.(*Device).leftOpen() }
	bridge.FailAllocs = func(d bridge.Device, n int) { d.(*Device).failAllocs.Store(int64(n)) }
	bridge.Lose = func(d bridge.Device) { _ = d.(*Device).seen(errorf(ErrDeviceLost, "injected by a test")) }
	bridge.Staging = func(d bridge.Device) pool.Stats { return d.(*Device).rt.staging.pool.Stats() }
}

func (d *Device) leftOpen() map[string]int {
	open := map[string]int{}
	for _, h := range d.allHoldings() {
		if h.open.Load() && h.kind <= heldStream && h != d.null.q.holding {
			open[h.kind.String()]++
		}
	}
	return open
}

// movable reports whether hints about m mean anything to d.
func (d *Device) movable(m *ref) bool {
	return m.bytes > 0 && m.memory() == ManagedMemory && d.info.Managed != driver.HostOnly &&
		m.stream.q.dev.info.Managed != driver.HostOnly
}

func (s *Stream) prefetch(m ref, toHost bool) error {
	if err := s.check(); err != nil {
		return err
	}
	q, d := s.q, s.q.dev
	return s.submit([]ref{m}, func() error {
		if !d.movable(&m) || q.capture != nil { // the vendors cannot record it
			return nil
		}
		return d.drv.Prefetch(q.handle, m.addr, m.bytes, toHost)
	})
}

func advise(m ref, advice driver.Advice) error {
	if advice != driver.ReadMostly && advice != driver.PreferredLocation && advice != driver.AccessedBy {
		return errorf(ErrInvalid, "%d is not one of the constants", advice)
	}
	if m.res == nil {
		return nil
	}
	if m.stream == nil {
		return ErrFreed
	}
	d := m.stream.q.dev
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	if err := m.acquire(0); err != nil {
		return err
	}
	defer m.res.release()
	if !d.movable(&m) {
		return nil
	}
	return d.seen(d.drv.Advise(m.addr, m.bytes, advice))
}
