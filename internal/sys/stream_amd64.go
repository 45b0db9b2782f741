//go:build !race && !purego

package sys

import "golang.org/x/sys/cpu"

//go:noescape
func streamLines(dst, src *byte, bytes int)

//go:noescape
func streamQuarters(dst, src *byte, quarter int)

//go:noescape
func demoteQuarters(dst, src *byte, quarter int)

func hasDemote() bool

// CanDemote reports whether [Demote] is more than a copy.
var CanDemote = cpu.X86.HasAVX512F && hasDemote()

// Stream is copy for a destination that this core will not read soon. Its stores go around the
// cache, which saves reading each line first. Go does that itself only from 2 MiB.
func Stream(dst, src []byte) {
	if dst, src = copyEdges(dst, src); len(dst) > 0 && cpu.X86.HasAVX512F {
		streamQuarters(&dst[0], &src[0], len(dst)/4)
	} else if len(dst) > 0 {
		streamLines(&dst[0], &src[0], len(dst))
	}
}

// Demote is copy for a destination that a device will read soon. It leaves that in the cache that all
// cores share, where the device finds it sooner than in memory or in a core's own.
func Demote(dst, src []byte) {
	if !CanDemote {
		copy(dst, src)
	} else if dst, src = copyEdges(dst, src); len(dst) > 0 {
		demoteQuarters(&dst[0], &src[0], len(dst)/4)
	}
}

// copyEdges returns what it leaves: whole lines of dst, in fours.
func copyEdges(dst, src []byte) (dstBody, srcBody []byte) {
	const line = 64
	n := min(len(dst), len(src))
	from := min(int(-Addr(dst)%line), n)
	to := n - (n-from)%(4*line)
	copy(dst[:from], src)
	copy(dst[to:], src[to:])
	return dst[from:to], src[from:to]
}
