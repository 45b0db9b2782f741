package compile

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/image"
)

// A flight is a compile in progress, which all who want the same result share.
type flight struct {
	done chan struct{}
	code image.Code
	err  error
}

var flights sync.Map // by key

// key covers every field of the source. Go's syntax quotes each string and sorts the headers.
func key(c driver.Compiler, src driver.Source) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %#v", c.Identity(), src)))
}

// readsDisk reports whether a flag brings in files that the key does not cover.
func readsDisk(flag string) bool {
	flag = strings.TrimLeft(flag, "-")
	return slices.ContainsFunc([]string{"I", "include", "isystem", "iquote", "idirafter", "imacros", "pre-include"},
		func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
}

// Build returns the code for src, from the cache if it is there. The compilers cannot be
// interrupted, so when ctx ends the compile goes on in the background, and fills the cache.
func Build(ctx context.Context, cache Cache, c driver.Compiler, src driver.Source) (image.Code, error) {
	if err := ctx.Err(); err != nil {
		return image.Code{}, err
	}
	if slices.ContainsFunc(src.Flags, readsDisk) {
		cache = Cache{}
	}
	k := key(c, src)
	f := &flight{done: make(chan struct{})}
	if other, joined := flights.LoadOrStore(k, f); joined {
		f = other.(*flight)
	} else {
		go func() {
			defer close(f.done)
			defer flights.Delete(k)
			var hit bool
			if f.code, hit = cache.get(k); hit {
				return
			}
			f.code.Target = src.Target
			if f.code.Data, f.code.Symbols, f.err = c.Compile(src); f.err == nil {
				cache.put(k, f.code)
			}
		}()
	}
	select {
	case <-f.done:
		return f.code, f.err
	case <-ctx.Done():
		return image.Code{}, ctx.Err()
	}
}
