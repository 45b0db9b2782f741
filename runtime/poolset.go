package runtime

import (
	"errors"
	"slices"
	"sync"
)

// This file holds a runtime's pools: the defaults, and all that Close must release.

func (rt *Runtime) makeDefaultPools() error {
	for _, d := range rt.devices {
		p, err := d.newPool(d.Source(DeviceMemory), DeviceMemory, rt.poolOptions)
		if err != nil {
			return err
		}
		d.pool.Store(p)
		if d.managedPool, err = d.newPool(d.Source(ManagedMemory), ManagedMemory, nil); err != nil {
			return err
		}
	}
	d := rt.devices[0]
	pinned, err := d.newPool(d.Source(PinnedMemory), PinnedMemory, nil)
	if err != nil {
		return err
	}
	rt.pinned.Store(pinned)
	staging, err := d.newPool(d.Source(PinnedMemory), PinnedMemory, nil)
	rt.staging.pool = staging
	return err
}

// Pool returns the pool that serves the device's streams by default.
func (d *Device) Pool() *Pool {
	if d == nil {
		return nil
	}
	return d.pool.Load()
}

// ManagedPool returns the pool that serves package managed by default.
func (d *Device) ManagedPool() *Pool {
	if d == nil {
		return nil
	}
	return d.managedPool
}

// SetPool replaces the default pool with one of this device's, of device or managed memory. The old
// one stays open, with its buffers.
func (d *Device) SetPool(p *Pool) error {
	err := errors.Join(d.check(), p.check())
	switch {
	case err != nil:
	case p.kind == PinnedMemory:
		err = errorf(ErrInvalid, "a pool of pinned memory goes to SetPinnedPool")
	case p.dev != d:
		err = errorf(ErrWrongDevice, "the pool belongs to %v", p.dev)
	default:
		d.pool.Store(p)
	}
	return wrap("set pool", err)
}

// PinnedPool returns the pool that serves [AllocPinned] by default.
func (rt *Runtime) PinnedPool() *Pool {
	if rt == nil {
		return nil
	}
	return rt.pinned.Load()
}

// SetPinnedPool replaces the default pool of pinned memory. The old one stays open, with its buffers.
func (rt *Runtime) SetPinnedPool(p *Pool) error {
	err := p.check()
	switch {
	case err != nil:
	case p.kind != PinnedMemory:
		err = errorf(ErrInvalid, "the pool holds %v memory", p.kind)
	case p.rt != rt:
		err = errorf(ErrWrongDevice, "the pool belongs to another runtime")
	default:
		rt.pinned.Store(p)
	}
	return wrap("set pinned pool", err)
}

// A poolSet is the pools that hold memory or may yet, oldest first.
type poolSet struct {
	mu    sync.Mutex
	all   []*Pool
	sweep int // the length at which to drop the rest
}

func (ps *poolSet) add(p *Pool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if len(ps.all) >= ps.sweep {
		ps.all = slices.DeleteFunc(ps.all, func(p *Pool) bool { return p.closed.Load() && p.inner.Drained() })
		ps.sweep = 2*len(ps.all) + 8
	}
	ps.all = append(ps.all, p)
}

func (ps *poolSet) list() []*Pool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return slices.Clone(ps.all)
}

// destroy also reports whether it left memory in place because Go can reach it.
func (ps *poolSet) destroy() (reachable bool, err error) {
	var errs []error
	for _, p := range slices.Backward(ps.list()) { // a reservation before its parent
		if live := p.Stats().Blocks; live > 0 && p.kind != DeviceMemory {
			reachable = true
			leak := p.inner.Close()
			if leak == nil { // it was closed before
				leak = errorf(ErrLeak, "%d buffers", live)
			}
			errs = append(errs, errorf(leak, "they are %v memory, and stay mapped", p.kind))
		} else {
			errs = append(errs, p.inner.Destroy())
		}
	}
	return reachable, errors.Join(errs...)
}
