package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ambi/ambi/internal/driver"
)

// ownedContexts keeps two runtimes from destroying the same context.
var ownedContexts sync.Map

// adopt returns a device for each context. If it fails, it has taken none.
func (l *library) adopt(contexts []uintptr, owned bool) ([]driver.Device, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var current uintptr
	if err := l.Do(&l.GetCurrent, uintptr(unsafe.Pointer(&current))); err != nil {
		return nil, err
	}
	defer l.SetCurrent.Call(current)

	var devices []driver.Device
	seen := map[int]bool{}
	for _, context := range contexts {
		ordinal, err := l.vet(context, current, owned)
		if err == nil && seen[ordinal] {
			err = fmt.Errorf("%w: a runtime has one context for each device, and this is a second for device %d", driver.ErrInvalid, ordinal)
		}
		if err != nil {
			return nil, fmt.Errorf("adopting context %#x: %w", context, err)
		}
		seen[ordinal] = true
		d, err := l.newDevice(ordinal, context)
		if err != nil {
			return nil, err
		}
		if owned {
			d.owned = context
		}
		devices = append(devices, d)
	}
	for _, context := range contexts {
		if owned {
			ownedContexts.Store(context, true)
		}
	}
	return devices, nil
}

// vet returns the device of a context that is safe to adopt. It leaves the context current.
func (l *library) vet(context, current uintptr, owned bool) (ordinal int, err error) {
	refuse := func(why string) (int, error) { return 0, fmt.Errorf("%w: %s", driver.ErrInvalid, why) }
	if _, taken := ownedContexts.Load(context); taken {
		return refuse("another runtime owns it")
	}
	if context == 0 {
		return refuse("it is null")
	}
	if owned && context == current {
		return refuse("it is current on this thread, where destroying it would leave it dangling: pop it first, or borrow it")
	}
	if err = l.Do(&l.SetCurrent, context); err == nil {
		ordinal, err = l.Int(&l.contextDevice)
	}
	if err != nil {
		return 0, errors.Join(fmt.Errorf("%w: it is not a live context", driver.ErrInvalid), err)
	}
	var flags, active int32
	if err := l.Do(&l.primaryState, uintptr(ordinal), uintptr(unsafe.Pointer(&flags)), uintptr(unsafe.Pointer(&active))); err != nil {
		return 0, err
	}
	if owned && active != 0 { // asking for an inactive one would make it
		if primary, err := l.primaryContext(ordinal); err != nil {
			return 0, err
		} else if primary == context {
			return refuse("it is the device's primary context, which the whole process shares: borrow it")
		}
	}
	return ordinal, nil
}

func (d *device) Close(destroy bool) error {
	defer ownedContexts.Delete(d.owned)
	if d.owned == 0 || !destroy {
		return nil
	}
	return d.lib.Do(&d.lib.contextDestroy, d.owned)
}
