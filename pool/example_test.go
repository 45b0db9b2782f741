package pool_test

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/ambi/ambi/pool"
)

// addresses is a source with no memory behind it.
type addresses struct{ next uintptr }

func (a *addresses) Alloc(bytes int) (uintptr, error) {
	a.next += uintptr(bytes)
	return 1<<32 + a.next - uintptr(bytes), nil
}

func (*addresses) Free(uintptr, int) error { return nil }

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func Example() {
	p := must(pool.New(&addresses{}, pool.Limit(64<<20)))
	defer p.Close()
	arena := p.NewArena(nil)
	b := must(arena.Alloc(48 << 20))
	defer b.Free()

	_, err := arena.Alloc(32 << 20)
	fmt.Println(errors.Is(err, pool.ErrOutOfMemory))
	fmt.Println(err)
	// Output:
	// true
	// out of memory: 32.0 MiB asked for, 48.0 MiB live, 0 B cached (largest block 0 B), limit 64.0 MiB
}

func ExampleRecord() {
	p := must(pool.New(&addresses{}, pool.Record(os.Stdout)))
	defer p.Close()
	arena := p.NewArena(nil)
	first, second := must(arena.Alloc(100)), must(arena.Alloc(5000))
	_, _ = first.Free(), second.Free()
	// Output:
	// op,id,bytes
	// alloc,0,100
	// alloc,1,5000
	// free,0,100
	// free,1,5000
}

func ExampleFootprint() {
	fmt.Println(pool.Footprint(1, 1000))
	// Output: 1280
}
