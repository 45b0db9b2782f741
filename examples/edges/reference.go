package main

import (
	"math"

	gpu "github.com/ambi/ambi/runtime"
)

// These are the kernels of edges.hip in plain Go. They check a card's result, and are the CPU
// device's kernels.

func grey(_ gpu.Grid, out, rgba []uint8, w, h int32) {
	for i := range int(w) * int(h) {
		out[i] = uint8((77*int(rgba[4*i]) + 150*int(rgba[4*i+1]) + 29*int(rgba[4*i+2]) + 128) >> 8)
	}
}

// filter sets each pixel from its 3 × 3 neighbourhood, given as rows.
func filter(out, in []uint8, w, h int, f func(above, level, below [3]int) int) {
	for y := range h {
		for x := range w {
			row := func(y int) [3]int {
				r := in[min(max(y, 0), h-1)*w:][:w]
				return [3]int{int(r[max(x-1, 0)]), int(r[x]), int(r[min(x+1, w-1)])}
			}
			out[y*w+x] = uint8(f(row(y-1), row(y), row(y+1)))
		}
	}
}

func weigh(p [3]int) int { return p[0] + 2*p[1] + p[2] }

func blur(_ gpu.Grid, out, in []uint8, w, h int32) {
	filter(out, in, int(w), int(h), func(above, level, below [3]int) int {
		return (weigh([3]int{weigh(above), weigh(level), weigh(below)}) + 8) >> 4
	})
}

func sobel(_ gpu.Grid, out, in []uint8, w, h int32) {
	filter(out, in, int(w), int(h), func(above, level, below [3]int) int {
		gx := weigh([3]int{above[2] - above[0], level[2] - level[0], below[2] - below[0]})
		gy := weigh(below) - weigh(above)
		return min(int(math.Sqrt(float64(gx*gx+gy*gy))), 255)
	})
}

func reference(rgba []uint8, w, h int) []uint8 {
	a, b := make([]uint8, w*h), make([]uint8, w*h)
	grey(gpu.Grid{}, a, rgba, int32(w), int32(h))
	blur(gpu.Grid{}, b, a, int32(w), int32(h))
	sobel(gpu.Grid{}, a, b, int32(w), int32(h))
	return a
}
