package random

import (
	"github.com/ambi/ambi/internal/late"
	"github.com/ambi/ambi/kernel"
)

// A word holds the bits of any integer of its size.
type word interface {
	uint8 | uint16 | uint32 | uint64
}

// fill makes four elements at a time, from the blocks that their index gives. So it suits any grid.
func fill[T Float | word](t kernel.Thread, dst []T, from place, blocks uint64, four func(Rand) [4]T) {
	whole := 0 // how many fours can go in one store each
	if late.Aligned(dst, 0, 4) {
		whole = len(dst) >> 2
	}
	i := t.X()
	for ; i < whole; i += t.Size().X {
		v := four(from.after(uint64(i) * blocks))
		late.Store(v[:], dst, 4*i, 4)
	}
	for ; i < (len(dst)+3)>>2; i += t.Size().X {
		for j, x := range four(from.after(uint64(i) * blocks)) {
			if at := 4*i + j; at < len(dst) {
				dst[at] = x
			}
		}
	}
}

// wordsIn returns how many words a T is made from, which is how many blocks make four.
func wordsIn[T Float | word]() uint64 {
	switch any(T(0)).(type) {
	case uint64, float64:
		return 2
	}
	return 1
}

func scale[T Float](x, by, plus T) T {
	return T(x*by) + plus //nolint:unconvert // it keeps the two from being fused
}

//ambi:kernel float32, float64
func fillUniform[T Float](t kernel.Thread, dst []T, from place, low, width, highest T) {
	fill(t, dst, from, wordsIn[T](), func(r Rand) [4]T {
		next := func() T {
			if wordsIn[T]() == 2 {
				return min(scale(T(r.Float64()), width, low), highest)
			}
			return min(scale(T(r.Float32()), width, low), highest)
		}
		return [4]T{next(), next(), next(), next()}
	})
}

//ambi:kernel float32, float64
func fillNormal[T Float](t kernel.Thread, dst []T, from place, mean, deviation T) {
	fill(t, dst, from, wordsIn[T](), func(r Rand) [4]T {
		next := func() T {
			if wordsIn[T]() == 2 {
				return scale(any(r.NormFloat64()).(T), deviation, mean)
			}
			return scale(any(r.NormFloat32()).(T), deviation, mean)
		}
		return [4]T{next(), next(), next(), next()}
	})
}

//ambi:kernel uint8, uint16, uint32, uint64
func fillBits[T word](t kernel.Thread, dst []T, from place) {
	fill(t, dst, from, wordsIn[T](), func(r Rand) [4]T {
		next := func() T {
			if wordsIn[T]() == 2 {
				return T(r.Uint64())
			}
			return T(r.Uint32())
		}
		return [4]T{next(), next(), next(), next()}
	})
}

//ambi:kernel uint8, uint16, uint32, uint64
func fillIntegers[T word](t kernel.Thread, dst []T, from place, low, n uint64) {
	fill(t, dst, from, 2, func(r Rand) [4]T {
		next := func() T { return T(low + r.Uint64N(n)) }
		return [4]T{next(), next(), next(), next()}
	})
}

//ambi:kernel uint8, uint16, uint32, uint64
func fillPerm[T word](t kernel.Thread, dst []T, p Permutation) {
	for i := t.X(); i < len(dst); i += t.Size().X {
		dst[i] = T(p.At(i))
	}
}

// permute moves elements of that many words each. 1<<shift neighbouring threads share an element.
//
//ambi:kernel uint8, uint16, uint32, uint64
func permute[T word](t kernel.Thread, dst, src []T, p Permutation, words int, shift uint8) {
	for i := t.X(); i>>shift < int(p.n); i += t.Size().X {
		to, from := i>>shift*words, p.At(i>>shift)*words
		for j := i & (1<<shift - 1); j < words; j += 1 << shift {
			dst[to+j] = src[from+j]
		}
	}
}
