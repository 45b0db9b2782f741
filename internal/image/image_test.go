package image

import (
	_ "embed"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/driver"
)

// version1 has square(float*, int) for five targets. Programs embed such files, so it must load
// for ever: never make it again.
//
//go:embed testdata/version1.ambi
var version1 []byte

func codeFor(t testing.TB, target string) []byte {
	t.Helper()
	codes, err := ReadBundle(version1)
	require.NoError(t, err)
	return codes[slices.IndexFunc(codes, func(c Code) bool { return c.Target == target })].Data
}

func offloadBundle(target string, code []byte) []byte {
	names := []string{"host-x86_64-unknown-linux--", "hipv4-amdgcn-amd-amdhsa--" + target}
	b := le.AppendUint64([]byte(offloadMagic), 2)
	start := len(b) + 2*24 + len(names[0]) + len(names[1])
	for i, name := range names {
		for _, n := range []int{start, i * len(code), len(name)} {
			b = le.AppendUint64(b, uint64(n))
		}
		b = append(b, name...)
	}
	return append(b, code...)
}

func fatBinary(kind uint16, body []byte) []byte {
	b := make([]byte, 16+64)
	copy(b, fatMagic)
	le.PutUint16(b[6:], 16)
	le.PutUint64(b[8:], uint64(64+len(body)))
	le.PutUint16(b[16:], kind)
	le.PutUint32(b[20:], 64)
	le.PutUint64(b[24:], uint64(len(body)))
	return slices.Concat(b, body)
}

const ptx = "\ufeff// a } comment\r\n.version 8.0\r\n.target sm_80\r\n" +
	".visible .entry square(\r\n.param .u64 .ptr .align 4 x,\r\n.param .align 4 .b8 n[4])\r\n{ ret; }\r\n"

type sample struct {
	data   []byte
	device string
}

func samples(t testing.TB) map[string]sample {
	t.Helper()
	const mi200 = "gfx90a:sramecc+:xnack-"
	return map[string]sample{
		"bundle on gfx90a": {version1, mi200}, "bundle on gfx942": {version1, "gfx942"}, "bundle on gfx1100": {version1, "gfx1100"},
		"bundle on sm_86": {version1, "sm_86"}, "bundle on sm_90": {version1, "sm_90"},
		"code object":    {codeFor(t, "gfx90a"), mi200},
		"offload bundle": {offloadBundle("gfx90a", codeFor(t, "gfx90a")), mi200},
		"cubin":          {codeFor(t, "sm_90"), "sm_90"},
		"fat binary":     {fatBinary(2, codeFor(t, "sm_90")), "sm_90"},
		"fat PTX":        {fatBinary(1, []byte(ptx)), "sm_90"},
		"PTX":            {[]byte(ptx), "sm_90"},
	}
}

func TestEveryFormatGivesItsParameters(t *testing.T) {
	for name, s := range samples(t) {
		_, kernels, err := Select(s.data, s.device)
		require.NoError(t, err, name)
		params := kernels["square"]
		require.Len(t, params, 2, name)
		assert.Equal(t, [2]int{8, 4}, [2]int{params[0].Size, params[1].Size}, name)
		assert.NotEqual(t, driver.Pointer, params[1].Class, name)
		if isAMD(s.device) {
			assert.Equal(t, []driver.Param{{Size: 8, Class: driver.Pointer}, {Size: 4, Class: driver.Value}}, params, name)
		}
	}
}

func TestForeignImagesAreRefused(t *testing.T) {
	for name, s := range samples(t) {
		other := "gfx1030"
		if s.device[0] == 'g' {
			other = "sm_75"
		}
		_, _, err := Select(s.data, other)
		require.ErrorIs(t, err, driver.ErrWrongDevice, name)
	}
	for _, data := range []string{"", "__global__ void f() {}", "CCOB....", "PK\x05\x06" + string(make([]byte, 18))} {
		_, _, err := Select([]byte(data), "sm_90")
		require.ErrorIs(t, err, driver.ErrInvalid, data)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for name, s := range samples(t) {
		for n := 0; n < len(s.data)-2; n += 1 + n/64 {
			if _, kernels, err := Select(s.data[:n], s.device); name != "PTX" || len(kernels) > 0 {
				require.ErrorIs(t, err, driver.ErrInvalid, "%s cut at %d", name, n)
			}
		}
	}
}

func TestTheClosestTargetWins(t *testing.T) {
	var codes []Code
	for _, target := range []string{"gfx90a", "gfx90a:xnack+", "gfx11-generic", "gfx1101", "sm_80", "sm_86", "sm_90a"} {
		codes = append(codes, Code{Target: target})
	}
	for device, want := range map[string]string{
		"gfx90a:sramecc+:xnack-": "gfx90a", "gfx90a:sramecc+:xnack+": "gfx90a:xnack+", "gfx1100": "gfx11-generic", "gfx1101": "gfx1101",
		"gfx942": "", "sm_80": "sm_80", "sm_89": "sm_86", "sm_90": "sm_90a", "sm_75": "", "sm_100": "",
	} {
		got, err := best(codes, device)
		assert.Equal(t, want, got.Target, device)
		assert.Equal(t, want == "", err != nil, device)
	}
}

func TestABundleKeepsAllThatItWasGiven(t *testing.T) {
	var codes []Code
	for i := range 12 {
		codes = append(codes, Code{fmt.Sprint("sm_", 80+i), map[string]string{"f<int>": "_Z1fIiEvv"}, []byte{byte(i)}})
	}
	data, err := WriteBundle(codes)
	require.NoError(t, err)
	back, err := ReadBundle(data)
	require.NoError(t, err)
	assert.Equal(t, codes, back)
}
