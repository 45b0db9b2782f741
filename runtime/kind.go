package runtime

import "github.com/ambi/ambi/internal/driver"

// A Kind says where memory lives.
type Kind int

// The kinds of memory.
const (
	HostMemory    = Kind(driver.Unknown)       // ordinary memory, which devices cannot reach
	DeviceMemory  = Kind(driver.DeviceMemory)  // a device's own
	PinnedMemory  = Kind(driver.PinnedMemory)  // the host's, locked in place; every device reaches it
	ManagedMemory = Kind(driver.ManagedMemory) // see package managed
)

// String returns host, device, pinned or managed.
func (k Kind) String() string {
	if k < HostMemory || k > ManagedMemory {
		return "unknown"
	}
	return [...]string{"host", "device", "pinned", "managed"}[k]
}
