package managed

import (
	"errors"
	"fmt"

	gpu "github.com/ambi/ambi/runtime"
)

// A Mode says how managed memory reaches a device. Each is better than the one before.
type Mode int

const (
	// HostOnly memory stays on the host, and kernels reach it over the bus. So it is on HIP without
	// HMM, on the CPU device, and where Go could not touch managed memory while any kernel runs, as
	// on Windows and WSL.
	HostOnly Mode = iota
	// OnPrefetch memory moves only when it is prefetched. So it is on HIP with HMM and no XNACK.
	OnPrefetch
	// OnTouch memory moves to whichever side touches it.
	OnTouch
)

// String returns the name of the constant.
func (m Mode) String() string {
	if m < HostOnly || m > OnTouch {
		return fmt.Sprintf("Mode(%d)", int(m))
	}
	return [...]string{"HostOnly", "OnPrefetch", "OnTouch"}[m]
}

// ModeOf returns the mode of a device's managed memory.
func ModeOf(d *gpu.Device) Mode {
	switch can := d.Properties().Capabilities; {
	case can.PageMigration:
		return OnTouch
	case can.ManagedMemory:
		return OnPrefetch
	}
	return HostOnly
}

// Require gives [errors.ErrUnsupported] unless the device's mode is at least the given one. A
// program that would be too slow on host memory calls it with OnPrefetch or OnTouch.
func Require(d *gpu.Device, least Mode) error {
	if mode := ModeOf(d); mode < least {
		return fmt.Errorf("ambi: managed: %w: memory on %v is %v, not %v", errors.ErrUnsupported, d, mode, least)
	}
	return nil
}
