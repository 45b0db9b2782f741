package conformance

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	gpu "github.com/ambi/ambi/runtime"
)

type failure string

// failf ends the case, and names the lines of it that were running.
func failf(format string, args ...any) {
	var where string
	for skip := 1; ; skip++ {
		_, file, line, ok := runtime.Caller(skip)
		if !ok {
			panic(failure(where + fmt.Sprintf(format, args...)))
		}
		if name := filepath.Base(file); strings.HasSuffix(name, "_cases.go") {
			where = fmt.Sprintf("%s:%d: %s", name, line, where)
		}
	}
}

func check(err error) {
	if err != nil {
		failf("%v", err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func errOf[T any](_ T, err error) error { return err }

// is requires an error of a kind, whose text has each of the words.
func is(err, kind error, words ...string) {
	if !errors.Is(err, kind) {
		failf("the error is %v, and should be %v", err, kind)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			failf("the error %q does not say %q", err, word)
		}
	}
}

func that(holds bool, format string, args ...any) {
	if !holds {
		failf(format, args...)
	}
}

func equal[T comparable](got, want T) { that(got == want, "got %v, want %v", got, want) }

func same[T comparable](got, want []T) {
	that(len(got) == len(want), "got %d elements, want %d", len(got), len(want))
	for i := range got {
		if got[i] != want[i] {
			failf("element %d of %d is %v, want %v", i, len(got), got[i], want[i])
		}
	}
}

// ramp returns n values that count up from first.
func ramp(n int, first int32) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = first + int32(i)
	}
	return values
}

func alloc[T any](t *t, s *gpu.Stream, n int) gpu.Buffer[T] {
	return freeing(t, must(gpu.Alloc[T](s, n)))
}

func pinned[T any](t *t, s *gpu.Stream, n int) gpu.Pinned[T] {
	return freeing(t, must(gpu.AllocPinned[T](s, n)))
}

// upload returns a buffer whose values have arrived.
func upload[T any](t *t, s *gpu.Stream, values []T) gpu.Buffer[T] {
	b := freeing(t, must(gpu.Upload(t.ctx, s, values)))
	t.sync(s)
	return b
}

func download[T any](t *t, s *gpu.Stream, m gpu.Memory[T]) []T {
	values := make([]T, m.Len())
	check(gpu.Download(t.ctx, s, values, m))
	return values
}

// address finds where a buffer is, through a stream that is free to run.
func address(s *gpu.Stream, m gpu.Region) (addr uintptr) {
	check(s.Native(func(_ gpu.StreamHandle, addrs []uintptr) error { addr = addrs[0]; return nil }, m))
	return addr
}

// pending requires that a wait has not ended.
func pending(done <-chan error) {
	select {
	case err := <-done:
		failf("the wait ended early, with %v", err)
	default:
	}
}

func panics(f func()) (value string) {
	defer func() { value = fmt.Sprint(recover()) }()
	f()
	return ""
}
