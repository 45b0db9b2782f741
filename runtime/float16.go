package runtime

import "math"

// A Float16 holds the bits of an IEEE half, as ambi::half does in a kernel. It is for storage:
// Float16(2) is not the number two.
type Float16 uint16

// NewFloat16 rounds to the nearest, and ties to even.
func NewFloat16(x float32) Float16 {
	sign := Float16(math.Float32bits(x) >> 16 & 0x8000)
	size := math.Abs(float64(x))
	switch {
	case math.IsNaN(size):
		return sign | 0x7e00
	case size >= 65520:
		return sign | 0x7c00
	}
	_, exponent := math.Frexp(max(size, 0x1p-14))
	// A significand that rounds up to 2048 carries into the exponent, as it should.
	return sign | Float16((exponent+13)<<10+int(math.RoundToEven(math.Ldexp(size, 11-exponent))))
}

// Float32 returns the same number, exactly.
func (h Float16) Float32() float32 {
	sign, exponent, fraction := uint32(h&0x8000)<<16, uint32(h>>10&0x1f), uint32(h&0x3ff)
	switch exponent {
	case 0:
		return math.Float32frombits(sign | math.Float32bits(float32(fraction)*0x1p-24))
	case 0x1f:
		return math.Float32frombits(sign | 0x7f800000 | fraction<<13)
	}
	return math.Float32frombits(sign | (exponent+112)<<23 | fraction<<13)
}

// A BFloat16 holds the upper half of a float32, as ambi::bfloat16 does in a kernel. It is for
// storage, like [Float16].
type BFloat16 uint16

// NewBFloat16 rounds to the nearest, and ties to even.
func NewBFloat16(x float32) BFloat16 {
	bits := math.Float32bits(x)
	if math.IsNaN(float64(x)) {
		return BFloat16(bits>>16 | 0x40)
	}
	return BFloat16((bits + 0x7fff + bits>>16&1) >> 16)
}

// Float32 returns the same number, exactly.
func (b BFloat16) Float32() float32 { return math.Float32frombits(uint32(b) << 16) }
