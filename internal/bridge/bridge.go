// Package bridge lets managed, gputest and the conformance suite do what the runtime package does
// not export. That package sets the variables when it is initialised. It cannot be imported from
// here, so its types appear as interfaces that they satisfy.
package bridge

import (
	"context"
	"fmt"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/pool"
)

type (
	// A Device is a *runtime.Device.
	Device interface{ fmt.Stringer }
	// A Stream is a *runtime.Stream.
	Stream interface{ Sync(context.Context) error }
	// A Region is a runtime.Region.
	Region interface{ Len() int }
)

// For package managed.
var (
	// ManagedView returns a view of s that draws on managed memory.
	ManagedView func(s Stream) Stream
	// Prefetch queues a move of m, where the device can make one.
	Prefetch func(s Stream, m Region, toHost bool) error
	// Advise passes a hint on, where the device takes them.
	Advise func(m Region, advice driver.Advice) error
)

// For tests.
var (
	// Driver returns the backend's side of a device.
	Driver func(Device) driver.Device
	// Open counts the streams, events and graphs of a device that have not been closed, by kind.
	Open func(Device) map[string]int
	// FailAllocs makes the next n allocations on a device run out of memory.
	FailAllocs func(d Device, n int)
	// Lose makes a device behave as after a fault.
	Lose func(Device)
	// Staging returns the figures of the pinned memory that slices travel through.
	Staging func(Device) pool.Stats
)
