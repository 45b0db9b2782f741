package conformance

import (
	"context"
	"errors"
	"strings"
	"testing/fstest"

	"github.com/ambi/ambi/internal/image"
	gpu "github.com/ambi/ambi/runtime"
)

var compileCases = []Case{
	{"kernels/defines, headers and templates", func(t *t) {
		t.need(!t.can().GoKernels, "a compiler")
		const text = "\ufeff#include <hip/hip_runtime.h>\r\n#include <stdint.h>\r\n#include <cuda_fp16.h>\r\n#include \"lib/scale.h\"\r\n" +
			"template <class T, int N> __global__ void put(T* out) {\r\n  *out = scale(N) + \\\r\n OFFSET + (uint8_t)__half2float(__float2half(1));\r\n}"
		headers := fstest.MapFS{
			"lib/scale.h":  {Data: []byte("#pragma once\r\n#include \"factor.h\"\r\n__device__ int scale(int x) { return x * factor; }")},
			"lib/factor.h": {Data: []byte("\ufeffconstexpr int factor = 10;")},
		}
		m := must(t.dev.Compile(t.ctx, text, gpu.Headers(headers), gpu.Define("OFFSET", "100"), gpu.Instantiate("put<int, 2>", "put<int, 3>")))
		out := alloc[int32](t, t.s, 2)
		check(t.s.Launch(must(m.Kernel("put<int, 2>")), one, out))
		check(t.s.Launch(must(m.Kernel("put<int,3>")), one, must(out.Slice(1, 2))))
		same(download(t, t.s, out), []int32{121, 131})
		is(errOf(m.Kernel("put<int, 4>")), gpu.ErrNotFound, "Instantiate")
	}},
	{"kernels/compile errors", func(t *t) {
		t.need(!t.can().GoKernels, "a compiler")
		err := errOf(t.dev.Compile(t.ctx, "\n\n__global__ void f() { undeclared(); }", gpu.Filename("mine.hip")))
		var e *gpu.CompileError
		that(errors.As(err, &e), "the error is %v", err)
		that(strings.Contains(e.Log, "undeclared") && (strings.Contains(e.Log, "mine.hip:3") || strings.Contains(e.Log, "mine.hip(3)")), "%s", e.Log)
		is(errOf(t.dev.Compile(t.ctx, " \n")), gpu.ErrInvalid, "empty")
		cancelled, cancel := context.WithCancel(t.ctx)
		cancel()
		is(errOf(t.dev.Compile(cancelled, source)), context.Canceled)
	}},
	{"kernels/built ahead", func(t *t) {
		t.need(!t.can().GoKernels, "a compiler")
		const text = `extern "C" __global__ void put(int* out) { *out = 5; }`
		target, _, _ := strings.Cut(t.dev.Properties().Target, ":")
		foreign := map[bool]string{true: "gfx906", false: "sm_80"}[t.rt.Backend() == gpu.HIP]
		if target == foreign {
			foreign = map[bool]string{true: "gfx908", false: "sm_90"}[t.rt.Backend() == gpu.HIP]
		}
		bundle := must(gpu.Build(t.ctx, text, []string{foreign, " " + strings.ToUpper(target)}))
		out := alloc[int32](t, t.s, 1)
		check(t.s.Launch(must(must(t.dev.Load(bundle)).Kernel("put")), one, out))
		same(download(t, t.s, out), []int32{5})

		raw := must(image.ReadBundle(bundle))[1].Data
		check(must(t.dev.Load(raw)).Close())
		for _, whole := range [][]byte{bundle, raw} {
			for _, n := range []int{10, 100, len(whole) / 2, len(whole) - 1} {
				is(errOf(t.dev.Load(whole[:n])), gpu.ErrInvalid)
			}
		}
		is(errOf(gpu.Build(t.ctx, text, []string{"pentium"})), gpu.ErrInvalid, "pentium")
	}},
	{"kernels/bad images", func(t *t) {
		for _, data := range []string{"", "hello", "\x7fELF", "PK\x03\x04", "__CLANG_OFFLOAD_BUNDLE__\xff", "\x50\xed\x55\xba", ".version 8.0\n.entry f() {"} {
			is(errOf(t.dev.Load([]byte(data))), gpu.ErrInvalid)
		}
		if !t.can().GoKernels {
			is(errOf(t.dev.Load(must(image.WriteBundle([]image.Code{{Target: "gfx600", Data: []byte{1}}})))), gpu.ErrWrongDevice, "gfx600")
		}
	}},
}
