// Package compile turns what users write into code for a target: it adds the prelude, gathers the
// headers, and keeps the results in a cache on disk.
package compile

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ambi/ambi/internal/driver"
)

var (
	//go:embed prelude.h
	prelude string
	//go:embed fp16.h
	fp16 string
)

// standIns are the headers that ordinary kernels include, and that neither compiler can find.
var standIns = map[string]string{
	"hip/hip_runtime.h": "", "cuda_runtime.h": "", "cuda.h": "", "stdint.h": "", "cstdint": "",
	"stddef.h": "", "cstddef": "", "math.h": "", "cmath": "",
	"hip/hip_fp16.h": fp16, "cuda_fp16.h": fp16,
}

// A Request is a user's source and options.
type Request struct {
	Name    string
	Text    string
	Headers []fs.FS
	Flags   []string
	Names   []string
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func clean(name, text string) (string, error) {
	if strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%w: %s has a NUL byte, so it is binary or UTF-16: save it as UTF-8", driver.ErrInvalid, name)
	}
	return newlines.Replace(strings.TrimPrefix(text, "\ufeff")), nil
}

var include = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]`)

// resolve cleans a file, and adds to headers all that it includes from r.Headers or the stand-ins.
// It rewrites those lines to name each header from the root, as the compilers have no folders.
func (r Request) resolve(name, text string, headers map[string]string) (string, error) {
	text, err := clean(name, text)
	text = include.ReplaceAllStringFunc(text, func(line string) string {
		wanted := strings.ReplaceAll(include.FindStringSubmatch(line)[1], `\`, "/")
		found, contents, e := r.read(path.Join(path.Dir(name), wanted), path.Clean(wanted))
		if e != nil {
			err = e
		}
		if standIn, ok := standIns[wanted]; found == "" && ok {
			found = "ambi_" + path.Base(wanted)
			headers[found] = standIn + "\n"
		} else if _, seen := headers[found]; found != "" && !seen {
			headers[found] = "" // ends a cycle
			if contents, e = r.resolve(found, contents, headers); e != nil {
				err = e
			}
			headers[found] = contents + "\n"
		}
		if found == "" {
			return line // the compiler may know it, and otherwise says where it is missing
		}
		return `#include "` + found + `"`
	})
	return text, err
}

// read returns the first of the names that is among the headers, or "".
func (r Request) read(names ...string) (found, contents string, err error) {
	for _, name := range names {
		for _, fsys := range r.Headers {
			if !fs.ValidPath(name) {
				continue
			}
			data, err := fs.ReadFile(fsys, name)
			if !errors.Is(err, fs.ErrNotExist) {
				return name, string(data), err
			}
		}
	}
	return "", "", nil
}

// warpSize is 64 on AMD's gfx9 and before, whose names have three digits.
func warpSize(target string) int {
	if strings.HasPrefix(target, "gfx") && !strings.HasPrefix(target, "gfx1") {
		return 64
	}
	return 32
}

// Source returns what a compiler needs to build r for a target.
func (r Request) Source(target string) (driver.Source, error) {
	headers := map[string]string{"ambi_prelude.h": prelude}
	text, err := r.resolve(path.Base(r.Name), r.Text, headers)
	if err != nil {
		return driver.Source{}, err
	}
	if strings.TrimSpace(text) == "" {
		return driver.Source{}, fmt.Errorf("%w: %s is empty", driver.ErrInvalid, r.Name)
	}
	flags := []string{fmt.Sprint("-DAMBI_WARP_SIZE=", warpSize(target))}
	if !slices.ContainsFunc(r.Flags, func(f string) bool { return strings.Contains(f, "-std") }) {
		flags = append(flags, "-std=c++17")
	}
	return driver.Source{
		Name:    "ambi_source.cu",
		Text:    fmt.Sprintf("#include \"ambi_prelude.h\"\n#line 1 %q\n%s\n", r.Name, text),
		Headers: headers,
		Flags:   append(flags, r.Flags...),
		Names:   r.Names,
		Target:  target,
	}, nil
}
