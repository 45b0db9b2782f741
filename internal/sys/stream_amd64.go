//go:build !race && !purego

package sys

import "golang.org/x/sys/cpu"

//go:noescape
func streamLines(dst, src *byte, bytes int)

//go:noescape
func streamQuarters(dst, src *byte, quarter int)

// Stream is copy for a destination that this core will not read soon. Its stores go around the
// cache, which saves reading each line first. Go does that itself only from 2 MiB.
func Stream(dst, src []byte) {
	const line = 64
	n := min(len(dst), len(src))
	head := min(int(-Addr(dst)%line), n)
	body := (n - head) / (4 * line) * (4 * line)
	copy(dst[:head], src)
	if body > 0 && cpu.X86.HasAVX512F {
		streamQuarters(&dst[head], &src[head], body/4)
	} else if body > 0 {
		streamLines(&dst[head], &src[head], body)
	}
	copy(dst[head+body:], src[head+body:])
}
