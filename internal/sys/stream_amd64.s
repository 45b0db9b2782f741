//go:build !race && !purego

#include "textflag.h"

// func streamLines(dst, src *byte, bytes int)
// dst and bytes are multiples of 64. It needs only SSE2, which every amd64 has.
TEXT ·streamLines(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ bytes+16(FP), CX

line:
	PREFETCHT1 2048(SI)
	MOVOU      (SI), X0
	MOVOU      16(SI), X1
	MOVOU      32(SI), X2
	MOVOU      48(SI), X3
	MOVNTO     X0, (DI)
	MOVNTO     X1, 16(DI)
	MOVNTO     X2, 32(DI)
	MOVNTO     X3, 48(DI)
	ADDQ       $64, SI
	ADDQ       $64, DI
	SUBQ       $64, CX
	JNZ        line
	SFENCE
	RET

// func streamQuarters(dst, src *byte, quarter int)
// It is streamLines for four stretches in turn, which keeps more reads under way, with one store for a
// line. It needs AVX-512.
TEXT ·streamQuarters(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ quarter+16(FP), CX
	MOVQ CX, R8
	LEAQ (CX)(CX*2), R9

lines:
	VMOVDQU64 (SI), Z0
	VMOVDQU64 (SI)(R8*1), Z1
	VMOVDQU64 (SI)(R8*2), Z2
	VMOVDQU64 (SI)(R9*1), Z3
	VMOVNTDQ  Z0, (DI)
	VMOVNTDQ  Z1, (DI)(R8*1)
	VMOVNTDQ  Z2, (DI)(R8*2)
	VMOVNTDQ  Z3, (DI)(R9*1)
	ADDQ      $64, SI
	ADDQ      $64, DI
	SUBQ      $64, CX
	JNZ       lines
	VZEROUPPER
	SFENCE
	RET

// func demoteQuarters(dst, src *byte, quarter int)
// It is streamQuarters through the cache. It asks for each line early, and hands it on when it is
// surely written. Neither hint can fault.
TEXT ·demoteQuarters(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ quarter+16(FP), CX
	MOVQ CX, R8
	LEAQ (CX)(CX*2), R9

lines:
	VMOVDQU64  (SI), Z0
	VMOVDQU64  (SI)(R8*1), Z1
	VMOVDQU64  (SI)(R8*2), Z2
	VMOVDQU64  (SI)(R9*1), Z3
	VMOVDQU64  Z0, (DI)
	PREFETCHT1 512(DI)
	CLDEMOTE   -512(DI)
	VMOVDQU64  Z1, (DI)(R8*1)
	PREFETCHT1 512(DI)(R8*1)
	CLDEMOTE   -512(DI)(R8*1)
	VMOVDQU64  Z2, (DI)(R8*2)
	PREFETCHT1 512(DI)(R8*2)
	CLDEMOTE   -512(DI)(R8*2)
	VMOVDQU64  Z3, (DI)(R9*1)
	PREFETCHT1 512(DI)(R9*1)
	CLDEMOTE   -512(DI)(R9*1)
	ADDQ       $64, SI
	ADDQ       $64, DI
	SUBQ       $64, CX
	JNZ        lines
	VZEROUPPER
	SFENCE
	RET

// func hasDemote() bool
// x/sys/cpu does not report CLDEMOTE. A processor with AVX-512 has this leaf.
TEXT ·hasDemote(SB), NOSPLIT, $0-1
	MOVL  $7, AX
	XORL  CX, CX
	CPUID
	BTL   $25, CX
	SETCS ret+0(FP)
	RET
