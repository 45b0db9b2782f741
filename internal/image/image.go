// Package image reads compiled kernels: ambi's bundles, AMD's code objects and offload bundles,
// and NVIDIA's cubins, fat binaries and PTX.
//
// The vendors' loaders take no length and trust what they are given, so nothing reaches them that
// has not passed Select.
package image

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ambi/ambi/internal/driver"
)

// Code is what one vendor's loader takes.
type Code struct {
	Target  string            `json:"target"` // "" if only the vendor can tell
	Symbols map[string]string `json:"symbols,omitempty"`
	Data    []byte            `json:"-"`
}

// Kernels are the parameters of each kernel, by symbol.
type Kernels map[string][]driver.Param

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", driver.ErrInvalid, fmt.Sprintf(format, args...))
}

var targetName = regexp.MustCompile(`^(gfx[0-9a-f]{3,4}(:(sramecc|xnack)[+-]){0,2}|gfx[0-9]+(-[0-9])?-generic|sm_[0-9]{2,3}[af]?)$`)

// Backend returns "hip" or "cuda" for the name of a target.
func Backend(target string) (string, error) {
	switch {
	case !targetName.MatchString(target):
		return "", invalid("%q is not a target such as gfx90a, gfx942:xnack- or sm_90", target)
	case isAMD(target):
		return "hip", nil
	}
	return "cuda", nil
}

func isAMD(target string) bool { return strings.HasPrefix(target, "gfx") }

// suits scores code for one target on a device of another. Below zero it cannot run, and higher
// is better.
func suits(code, device string) int {
	switch {
	case isAMD(code) != isAMD(device):
		return -1
	case isAMD(code):
		want, have := strings.Split(code, ":"), strings.Split(device, ":")
		if family, ok := strings.CutSuffix(want[0], "-generic"); ok && strings.HasPrefix(have[0], strings.ReplaceAll(family, "-", "")) {
			return 0
		}
		if want[0] != have[0] || slices.ContainsFunc(want[1:], func(f string) bool { return !slices.Contains(have, f) }) {
			return -1
		}
		return len(want)
	}
	number := func(s string) int {
		n, _ := strconv.Atoi(strings.TrimRight(strings.TrimPrefix(s, "sm_"), "af")) // 0 suits nothing
		return n
	}
	want, have := number(code), number(device)
	if want/10 != have/10 || want > have || strings.HasSuffix(code, "a") && want != have {
		return -1
	}
	return want
}

func best(codes []Code, target string) (Code, error) {
	var names []string
	found, score := Code{}, -1
	for _, c := range codes {
		names = append(names, c.Target)
		if s := suits(c.Target, target); s > score {
			found, score = c, s
		}
	}
	if score < 0 {
		return found, fmt.Errorf("%w: the image has code for [%s], and the device is %s", driver.ErrWrongDevice, strings.Join(names, " "), target)
	}
	return found, nil
}

// Select returns a validated copy of the code in data that suits a device, and its kernels. They
// are nil if it is compressed, so that only the driver can tell.
func Select(data []byte, target string) (code Code, kernels Kernels, err error) {
	var codes []Code
	switch {
	case bytes.HasPrefix(data, []byte("PK")):
		codes, err = ReadBundle(data)
	case bytes.HasPrefix(data, []byte(offloadMagic)):
		codes, err = readOffloadBundle(data)
	default:
		return Inspect(Code{Data: data}, target)
	}
	if err == nil {
		code, err = best(codes, target)
	}
	if err != nil {
		return Code{}, nil, err
	}
	return Inspect(code, target)
}

// Inspect is Select for code that is in no bundle.
func Inspect(code Code, target string) (_ Code, kernels Kernels, err error) {
	data, built := code.Data, ""
	switch {
	case len(data) == 0:
		err = invalid("the image is empty")
	case bytes.HasPrefix(data, []byte("\x7fELF")):
		built, kernels, err = readELF(data)
	case bytes.HasPrefix(data, []byte(fatMagic)):
		built = "sm_"
		kernels, err = readFatBinary(data)
	case bytes.HasPrefix(data, []byte("CCOB")):
		err = invalid("the offload bundle is compressed: build it with --no-offload-compress")
	case ptxHeader.Match(data):
		built, data = "sm_", bytes.TrimPrefix(data, []byte("\ufeff"))
		kernels, err = readPTX(data)
	default:
		err = invalid("the image is not an ambi bundle, a code object, an offload bundle, a cubin, a fat binary or PTX")
	}
	if err != nil {
		return Code{}, nil, err
	}
	// A bare prefix says whose code it is, and leaves the rest to that vendor's loader.
	if bare := built == "sm_" || built == "gfx"; bare && isAMD(built) != isAMD(target) {
		return Code{}, nil, fmt.Errorf("%w: the image has the other vendor's code, and the device is %s", driver.ErrWrongDevice, target)
	} else if !bare {
		if _, err := best([]Code{{Target: built}}, target); err != nil {
			return Code{}, nil, err
		}
	}
	code.Data = append(slices.Clip(data), 0) // a copy, and PTX needs the NUL
	return code, kernels, nil
}

// cut returns size bytes at offset, if they are all there.
func cut(data []byte, offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, false
	}
	return data[offset : offset+size], true
}
