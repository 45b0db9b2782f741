package compile

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/driver"
)

func TestSourceAsEditorsSaveIt(t *testing.T) {
	source := func(save func(string) string) driver.Source {
		src, err := Request{Name: "k.hip", Text: save("#include \"lib/a.h\"\nint x;\n"), Headers: []fs.FS{fstest.MapFS{
			"lib/a.h":  {Data: []byte(save("#include \"b.h\"\n"))},
			"lib/b.h":  {Data: []byte(save("  # include <lib\\a.h>\n#include <stdint.h>\n"))},
			"unused.h": {},
		}}}.Source("gfx90a")
		require.NoError(t, err)
		return src
	}
	clean := source(func(s string) string { return s })
	assert.Equal(t, "#include \"lib/b.h\"\n\n", clean.Headers["lib/a.h"])
	assert.Contains(t, clean.Headers["lib/b.h"], "#include \"lib/a.h\"\n")
	assert.NotContains(t, clean.Headers, "unused.h")
	for _, newline := range []string{"\r\n", "\r"} {
		assert.Equal(t, clean, source(func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", newline) }))
	}
}

func TestBadSource(t *testing.T) {
	for text, want := range map[string]string{"": "k.hip is empty", "\ufeff \r\n": "k.hip is empty", "\xff\xfei\x00": "save it as UTF-8"} {
		_, err := Request{Name: "k.hip", Text: text}.Source("sm_90")
		require.ErrorIs(t, err, driver.ErrInvalid)
		require.ErrorContains(t, err, want)
	}
}

func TestWarpSize(t *testing.T) {
	for target, want := range map[string]int{"gfx90a:xnack-": 64, "gfx942": 64, "gfx1030": 32, "gfx1100": 32, "gfx11-generic": 32, "sm_90": 32} {
		assert.Equal(t, want, warpSize(target), target)
	}
}
