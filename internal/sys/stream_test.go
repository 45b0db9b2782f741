package sys

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCopiesAtEveryAlignment(t *testing.T) {
	src := make([]byte, 1200)
	for i := range src {
		src[i] = byte(i%251 + 1)
	}
	for offset := range 64 {
		for _, n := range []int{0, 1, 63, 64, 65, 128, 255, 256, 319, 320, 1100} {
			for name, move := range map[string]func(dst, src []byte){"Stream": Stream, "Demote": Demote} {
				got, want := make([]byte, 1300), make([]byte, 1300)
				move(got[offset:][:n], src[3:])
				copy(want[offset:][:n], src[3:])
				require.True(t, bytes.Equal(want, got), "%s of %d bytes at %d", name, n, offset)
			}
		}
	}
}

func TestASleeperStaysWokenUntilReset(t *testing.T) {
	var s Sleeper
	time.AfterFunc(time.Millisecond, s.Wake)
	for range 2 {
		s.Sleep(time.Hour)
	}
	for _, d := range []time.Duration{100 * time.Microsecond, 2 * time.Millisecond, longSleep} {
		s.Reset()
		// A signal may end a sleep early, but not every one.
		start := time.Now()
		for range 5 {
			s.Sleep(d)
		}
		require.GreaterOrEqual(t, time.Since(start), d)
	}
}
