package runtime_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	gpu "github.com/ambi/ambi/runtime"
)

// checkRounding tries every finite value, and both sides of the point halfway to the next.
func checkRounding[H interface {
	~uint16
	Float32() float32
}](t *testing.T, from func(float32) H, infinity H) {
	t.Helper()
	for h := range infinity - 1 {
		x, next := h.Float32(), (h + 1).Float32()
		half := x + (next-x)/2
		got := [5]H{from(x), from(-x), from(math.Nextafter32(half, 0)), from(half), from(math.Nextafter32(half, next))}
		if want := [5]H{h, h | 0x8000, h, (h + 1) &^ 1, h + 1}; got != want {
			t.Fatalf("around %v: got %x, want %x", x, got, want)
		}
	}
	assert.Equal(t, infinity, from(math.MaxFloat32))
	assert.True(t, math.IsInf(float64(infinity.Float32()), 1))
	assert.True(t, math.IsNaN(float64(from(float32(math.NaN())).Float32())))
}

func TestHalves(t *testing.T) {
	assert.Equal(t, []gpu.Float16{0x3c00, 0x7bff, 1}, []gpu.Float16{gpu.NewFloat16(1), gpu.NewFloat16(65504), gpu.NewFloat16(0x1p-24)})
	assert.Equal(t, gpu.BFloat16(0x3f80), gpu.NewBFloat16(1))
	checkRounding(t, gpu.NewFloat16, 0x7c00)
	checkRounding(t, gpu.NewBFloat16, 0x7f80)
}
