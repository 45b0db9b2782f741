package hip

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ambi/ambi/internal/driver"
)

func TestCorrections(t *testing.T) {
	claimed := driver.Info{
		Target: "gfx90a:xnack-", MaxGrid: [3]int{math.MaxInt32, math.MaxInt32, math.MaxInt32},
		Managed: driver.OnTouch, Graphs: true, CanMap: true, Priorities: true,
	}
	type can struct{ graphs, mapping, priorities, survives bool }
	for version, want := range map[version]can{
		v(5, 2):  {priorities: true},
		v(6, 0):  {graphs: true, priorities: true},
		v(6, 1):  {graphs: true, priorities: true},
		v(6, 4):  {graphs: true, mapping: true, priorities: true},
		v(7, 0):  {graphs: true, mapping: true, priorities: true, survives: true},
		v(7, 17): {graphs: true, mapping: true, survives: true},
		v(8, 0):  {graphs: true, mapping: true, survives: true},
	} {
		got := (&library{version: version}).correct(claimed)
		assert.Equal(t, want, can{got.Graphs, got.CanMap, got.Priorities, got.SurvivesFaults}, version)
		assert.Equal(t, want.survives, got.SharedFaults, version)
		assert.False(t, got.MapByDefault, version)
		assert.Equal(t, driver.OnPrefetch, got.Managed, version)
		assert.Equal(t, [3]int{math.MaxInt32, 65535, 65535}, got.MaxGrid, version)
	}
	claimed.Target = "gfx90a:xnack+"
	assert.Equal(t, driver.OnTouch, (&library{version: newest}).correct(claimed).Managed)
}
