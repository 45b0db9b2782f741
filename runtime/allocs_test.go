//go:build !race

package runtime_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	gpu "github.com/ambi/ambi/runtime"
)

// The race detector makes sync.Pool drop what it is given, so this is left out of those builds.
func TestHotCallsAllocateNothing(t *testing.T) {
	_, s := open(t)
	launch := launcher(t, s)
	require.Zero(t, testing.AllocsPerRun(2000, launch))
	require.Zero(t, testing.AllocsPerRun(2000, func() { check(must(gpu.Alloc[float32](s, 1000)).Free()) }))
}
