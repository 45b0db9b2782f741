package runtime

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ambi/ambi/internal/driver"
)

// A holding is something of the vendor's that must be released exactly once: when its user has
// closed it and its work has finished, or else when the runtime closes.
type holding struct {
	dev     *Device
	kind    holdingKind
	release func() error
	open    atomic.Bool // its user has not closed it
	once    sync.Once
}

// The kinds, in the order of release at Close.
type holdingKind int

const (
	heldGraph holdingKind = iota
	heldEvent
	heldStream
	heldModule
	heldMemory
)

func (k holdingKind) String() string {
	return [...]string{"graph", "event", "stream", "module", "adopted or registered buffer"}[k]
}

func (d *Device) hold(kind holdingKind, release func() error) *holding {
	h := &holding{dev: d, kind: kind, release: release}
	h.open.Store(true)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.holdings[h] = true
	return h
}

// drop releases it now. A failure leaves nothing to do but report it.
func (h *holding) drop() (err error) {
	h.once.Do(func() {
		if err = h.release(); h.dev.seen(err) != nil && h.dev.lost() != nil {
			err = nil // the vendor frees all at exit, and the loss has been reported
		}
		h.dev.mu.Lock()
		defer h.dev.mu.Unlock()
		delete(h.dev.holdings, h)
	})
	return err
}

// dropAfter releases it in the background. On a lost device that is left to Close.
func (h *holding) dropAfter(fences []fence) {
	h.open.Store(false)
	go func() {
		if settle(fences...) == nil {
			h.dropQuietly()
		}
	}()
}

func (h *holding) dropQuietly() {
	rt := h.dev.rt
	rt.background.Add(1)
	defer rt.background.Add(-1)
	rt.report("release "+h.kind.String(), h.drop())
}

// slowly makes a call that may wait for the whole device, and that HIP puts off during a capture.
func (d *Device) slowly(call func() error) (err error) {
	d.slowCall.Lock()
	defer d.slowCall.Unlock()
	until(func() bool {
		err = call()
		return !errors.Is(err, driver.ErrNotNow)
	})
	return err
}

func (d *Device) allHoldings() []*holding {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.SortedFunc(maps.Keys(d.holdings), func(a, b *holding) int { return cmp.Compare(a.kind, b.kind) })
}

func (d *Device) dropHoldings() error {
	var errs []error
	leaked := 0
	for _, h := range d.allHoldings() {
		if h.kind == heldMemory && h.open.Load() {
			leaked++
		}
		errs = append(errs, h.drop())
	}
	if leaked > 0 {
		errs = append(errs, errorf(ErrLeak, "%d adopted or registered buffers", leaked))
	}
	return errors.Join(errs...)
}
