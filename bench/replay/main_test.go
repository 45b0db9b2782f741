package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/pool"
	gpu "github.com/ambi/ambi/runtime"
)

func replayText(t *testing.T, source string, limit float64, text string) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	var out strings.Builder
	err := run(&out, io.Discard, source, limit, []string{path})
	return out.String(), err
}

const twoBlocks = "op,id,bytes\nalloc,0,3145728\nalloc,1,4194304\nfree,0,3145728\n"

func TestTracesAsPeopleSaveThem(t *testing.T) {
	t.Setenv("AMBI_BACKEND", "")
	for _, text := range []string{
		twoBlocks, strings.TrimPrefix(twoBlocks, "op,id,bytes\n"), "\ufeff" + strings.ReplaceAll(twoBlocks, "\n", "\r\n\r\n"),
		strings.ToUpper(strings.ReplaceAll(twoBlocks, ",", " , ")),
	} {
		out, err := replayText(t, " Mapped", 0, text)
		require.NoError(t, err)
		assert.Equal(t, "mine ratio=1.143 second_pass_calls=0\n", out)
	}
}

func TestFailuresNameTheLine(t *testing.T) {
	t.Setenv("AMBI_BACKEND", "")
	for row, want := range map[string]string{
		"free,0,3145728": "id 0 is not live", "alloc,1,5": "id 1 is already live", "free,1,5": "id 1 has 4194304 bytes",
		"grow,2,5": `"grow" is not alloc or free`, "alloc,2,-5": `"-5" is not a number`, "alloc,2": `"alloc,2" is not op,id,bytes`,
	} {
		_, err := replayText(t, "mapped", 0, twoBlocks+row)
		require.ErrorContains(t, err, "line 5: "+want)
	}
	_, err := replayText(t, "segments", 0.9, twoBlocks)
	require.ErrorContains(t, err, "line 3: out of memory")
	_, err = replayText(t, "mapped", 0, "")
	require.ErrorContains(t, err, "allocates nothing")
	_, err = replayText(t, "pages", 0, twoBlocks)
	require.ErrorContains(t, err, "-source")
}

func TestAProgramsOwnTrace(t *testing.T) {
	t.Setenv("AMBI_BACKEND", "cpu")
	var recorded strings.Builder
	rt, err := gpu.Open(gpu.PoolOptions(pool.Record(&recorded)))
	require.NoError(t, err)
	b, err := gpu.Alloc[float32](rt.Devices()[0].NullStream(), 4<<20)
	require.NoError(t, err)
	require.NoError(t, b.Free())
	require.NoError(t, rt.Close())
	out, err := replayText(t, "segments", 0, recorded.String())
	require.NoError(t, err)
	assert.Equal(t, "mine ratio=1.000 second_pass_calls=0\n", out)
}

// The counting source makes these figures the same on every machine.
func TestMemoryHeld(t *testing.T) {
	for _, name := range []string{"gpt2-train", "llama-generate", "resnet50-train", "bert-train", "convnext-train", "t5-train", "gpt2-generate"} {
		trace, err := read(fmt.Sprintf("../traces/%s.csv.gz", name))
		require.NoError(t, err)
		for _, c := range []struct {
			source       string
			limit, ratio float64
			calls        int
		}{{"mapped", 0, 1.09, 0}, {"mapped", 1.02, 1.02, 1000}, {"segments", 0, 1.3, 50}} {
			r, err := trace.Count(optionsFor(trace, c.source, c.limit)...)
			require.NoError(t, err)
			assert.LessOrEqual(t, r.Ratio, c.ratio, "%s %v", name, c)
			assert.LessOrEqual(t, r.SecondPassCalls, c.calls, "%s %v", name, c)
		}
	}
}
