package managed_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/conformance"
	"github.com/ambi/ambi/internal/testenv"
	"github.com/ambi/ambi/managed"
	gpu "github.com/ambi/ambi/runtime"
)

func TestManaged(t *testing.T) {
	ran := 0
	for _, c := range conformance.Cases() {
		if name, ok := strings.CutPrefix(c.Name, "managed/"); ok {
			t.Run(name, func(t *testing.T) { testenv.RunCase(t, c) })
			ran++
		}
	}
	require.NotZero(t, ran)
}

func BenchmarkAllocFree(b *testing.B) {
	rt, err := gpu.Open(testenv.Anywhere)
	require.NoError(b, err)
	defer rt.Close()
	s, err := rt.Devices()[0].NewStream()
	require.NoError(b, err)
	b.Run("device", func(b *testing.B) {
		for b.Loop() {
			if m, err := gpu.Alloc[byte](s, 1<<20); err != nil || m.Free() != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("managed", func(b *testing.B) {
		for b.Loop() {
			if m, err := managed.Alloc[byte](s, 1<<20); err != nil || m.Free() != nil {
				b.Fatal(err)
			}
		}
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	rt, err := gpu.Open(gpu.Backends(gpu.CPU))
	check(err)
	defer rt.Close()
	s := rt.Devices()[0].NullStream()

	xs, err := managed.From(ctx, s, []int32{1, 2, 3, 4})
	check(err)
	defer xs.Free()
	middle, err := xs.Slice(1, 3)
	check(err)
	check(gpu.Fill(s, middle, 0))
	check(xs.Host(ctx, func(xs []int32) error { // waits for the fill
		fmt.Println(xs)
		return nil
	}))
	// Output: [1 0 0 4]
}
