package opencl

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/ambi/ambi/internal/dl"
	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/native"
	"github.com/ambi/ambi/internal/sys"
)

// A compiler is a device's own, which runs in this process.
type compiler struct{ *device }

func (d *device) Compiler() driver.Compiler { return compiler{d} }

func (compiler) ImpliedFlags() []string { return nil }

func (c compiler) Identity(src driver.Source) string {
	return fmt.Sprintf("%q", []string{imageMagic, c.platform.name, c.platform.version, c.info.Name, c.driverVersion, c.flags(src), c.prelude(),
		fmt.Sprint(native.Settings("POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND"))})
}

func (c compiler) flags(src driver.Source) string {
	flags := []string{"-cl-kernel-arg-info"}
	if !slices.ContainsFunc(src.Flags, func(flag string) bool { return strings.Contains(flag, "-cl-std=") }) {
		flags = append(flags, "-cl-std="+c.standard)
	}
	if src.FastMath { // not -cl-fast-relaxed-math, under which NaNs and infinities lose their meaning
		flags = append(flags, "-cl-denorms-are-zero", "-cl-mad-enable")
	} else if c.roundsDivision {
		flags = append(flags, "-cl-fp32-correctly-rounded-divide-sqrt")
	}
	return strings.Join(append(flags, src.Flags...), " ")
}

// A feature is something that only some devices have.
type feature struct {
	capability string
	lacking    bool
	extensions []string
	used       *regexp.Regexp // matches the log of source that needs it
}

var (
	usesFloat64   = regexp.MustCompile(`\bdouble|fp64`)
	usesSubgroups = regexp.MustCompile(`sub_group|subgroups`)
	usesAtomics64 = regexp.MustCompile(`\batom_|atomic_u?long|int64_\w+_atomics`)
)

func (c compiler) features() []feature {
	return []feature{
		{"Float64", c.info.NoFloat64, []string{"cl_khr_fp64"}, usesFloat64},
		{"Subgroups", c.info.NoSubgroups, []string{"cl_khr_subgroups"}, usesSubgroups},
		{"Atomics64", c.info.NoAtomics64, []string{"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"}, usesAtomics64},
	}
}

func (c compiler) prelude() string {
	text := "#define AMBI_OPENCL 1\n" +
		"#define AMBI_SIZEOF(type, bytes) typedef char ambi_sizeof_##type[sizeof(type) == bytes ? 1 : -1]\n"
	for _, f := range c.features() {
		if f.lacking {
			continue
		}
		text += "#define AMBI_" + strings.ToUpper(f.capability) + " 1\n"
		for _, name := range f.extensions {
			if slices.Contains(c.extensions, name) { // or else it is part of the language
				text += "#pragma OPENCL EXTENSION " + name + " : enable\n"
			}
		}
	}
	return text
}

var (
	hipKernel = regexp.MustCompile(`\b__global__\b`)
	clKernel  = regexp.MustCompile(`\b(__)?kernel\s+(void|__attribute__)\b`)
)

// Under -cl-kernel-arg-info, NVIDIA's compiler describes a kernel with no parameter in PTX that its assembler refuses so.
const noParameterFault = "Parsing error near '}'"

var noParameter = regexp.MustCompile(`(\b(?:__)?kernel\b[^;{}]*?\bvoid\s+\w+\s*\()(\s*)(?:void(\s*))?\)`)

// withParameters gives each such kernel the one that takes no argument.
func withParameters(src driver.Source) driver.Source {
	const replacement = "${1}${2}uint " + localBytesName + "${3})"
	src.Text, src.Headers = noParameter.ReplaceAllString(src.Text, replacement), maps.Clone(src.Headers)
	for name, text := range src.Headers {
		src.Headers[name] = noParameter.ReplaceAllString(text, replacement)
	}
	return src
}

// explain adds the cause to a compiler's rejection, where that is not a mistake in the source.
func (c compiler) explain(src driver.Source, rejected *driver.CompileError) error {
	if hipKernel.MatchString(src.Text) && !clKernel.MatchString(src.Text) {
		return driver.Errorf(driver.ErrUnsupported, "the source is HIP C++, and OpenCL compiles only OpenCL C: write the kernel in Go, which runs on "+
			"every backend (run go generate again if it is one), or give an OpenCL C version under #ifdef AMBI_OPENCL")
	}
	if strings.Contains(rejected.Log, noParameterFault) {
		return fmt.Errorf("%w: NVIDIA's OpenCL needs each kernel to have a parameter, such as uint %s: %w", driver.ErrUnsupported, localBytesName, rejected)
	}
	for _, f := range c.features() {
		if f.lacking && f.used.MatchString(rejected.Log) {
			return fmt.Errorf("%w: %v lacks the capability %s: %w", driver.ErrUnsupported, c.card, f.capability, rejected)
		}
	}
	return rejected
}

func (c compiler) Compile(ctx context.Context, src driver.Source) (_ []byte, _ map[string]string, err error) {
	in, err := c.hold()
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, hot(&in.releaseContext, in.handle)) }()
	defer sys.KeepSignals()()
	program, err := c.program(ctx, in, src)
	var rejected *driver.CompileError
	if errors.As(err, &rejected) && strings.Contains(rejected.Log, noParameterFault) {
		src = withParameters(src)
		program, err = c.program(ctx, in, src)
	}
	if errors.As(err, &rejected) {
		err = c.explain(src, rejected)
	}
	if err != nil {
		return nil, nil, err
	}
	defer in.dropProgram(program)
	var img image
	if img.Kernels, err = in.signatures(program, c.id); err != nil {
		return nil, nil, err
	}
	if err = c.measure(ctx, in, src, img.Kernels); err != nil {
		return nil, nil, err
	}
	if img.binary, err = in.binary(program, c.id); err != nil {
		return nil, nil, err
	}
	data, err := img.encode()
	return data, nil, err
}

// dropProgram ignores the result, which is an error only for a bad handle.
func (l *library) dropProgram(program uintptr) { _ = hot(&l.releaseProgram, program) }

func (c *clContext) source(text string) (uintptr, error) {
	texts := []*byte{dl.CString(text)}
	return create(&c.fromSource, c.handle, 1, uintptr(unsafe.Pointer(&texts[0])), 0)
}

// program builds the source. The caller must release the result.
func (c compiler) program(ctx context.Context, in *clContext, src driver.Source) (uintptr, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	whole := c.prelude() + src.Text
	program, err := c.build(in, whole, src)
	if rejected := new(driver.CompileError); errors.As(err, &rejected) {
		rejected.Log = relocate(rejected.Log, whole, src.Headers)
	}
	return program, err
}

func (c compiler) build(in *clContext, whole string, src driver.Source) (uintptr, error) {
	program, err := in.source(whole)
	if err != nil {
		return 0, err
	}
	id, flags := c.id, dl.CString(c.flags(src))
	if len(src.Headers) == 0 {
		return c.built(program, do(&in.build, program, 1, uintptr(unsafe.Pointer(&id)), uintptr(unsafe.Pointer(flags)), 0, 0))
	}
	var headers []uintptr
	var names []*byte
	for _, name := range slices.Sorted(maps.Keys(src.Headers)) {
		header, err := in.source(src.Headers[name])
		if err != nil {
			return c.built(program, err)
		}
		defer in.dropProgram(header)
		headers, names = append(headers, header), append(names, dl.CString(name))
	}
	program, err = c.built(program, do(&in.compile, program, 1, uintptr(unsafe.Pointer(&id)), uintptr(unsafe.Pointer(flags)),
		uintptr(len(headers)), uintptr(unsafe.Pointer(&headers[0])), uintptr(unsafe.Pointer(&names[0])), 0, 0))
	if err != nil {
		return 0, err
	}
	defer in.dropProgram(program)
	return c.built(create(&in.link, in.handle, 1, uintptr(unsafe.Pointer(&id)), 0, 1, uintptr(unsafe.Pointer(&program)), 0, 0))
}

// built takes the result of a step of a build. If that failed, it releases the program, and returns its log.
func (c *card) built(program uintptr, err error) (uintptr, error) {
	if err == nil {
		return program, nil
	}
	var log string
	if program != 0 {
		defer c.platform.dropProgram(program)
		log, _ = text(&c.platform.buildInfo, program, c.id, programLog) // the first error is the better one
	}
	var failed *driver.Error
	if errors.As(err, &failed) && slices.Contains([]int{buildFailed, compileFailed, linkFailed, badBuildFlag, badFlag}, failed.Code) {
		if strings.TrimSpace(log) == "" {
			log = err.Error()
		}
		return 0, &driver.CompileError{Target: c.info.Target, Log: log}
	}
	return 0, err
}

// binary returns the platform's own form of a program, for the device for which it was built.
func (c *clContext) binary(program, id uintptr) ([]byte, error) {
	ids, err := list[uintptr](&c.programInfo, program, programDevices)
	if err != nil {
		return nil, err
	}
	sizes, err := list[uintptr](&c.programInfo, program, programBinarySizes)
	if err != nil {
		return nil, err
	}
	i := slices.Index(ids, id)
	if i < 0 || i >= len(sizes) || sizes[i] == 0 { // PoCL 3 lists only the devices that have a binary
		i = slices.IndexFunc(sizes, func(size uintptr) bool { return size > 0 })
	}
	if i < 0 {
		return nil, driver.Errorf(driver.ErrUnsupported, "the platform gives no binary of a program that it has built")
	}
	binaries, to := make([][]byte, len(sizes)), make([]*byte, len(sizes))
	for j, size := range sizes {
		binaries[j] = make([]byte, size+1)
		to[j] = &binaries[j][0]
	}
	defer runtime.KeepAlive(binaries)
	return binaries[i][:sizes[i]], do(&c.programInfo, program, programBinaries, uintptr(8*len(to)), uintptr(unsafe.Pointer(&to[0])), 0)
}
