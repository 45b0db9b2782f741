package cuda_test

import (
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/sys"
	gpu "github.com/ambi/ambi/runtime"
)

// It needs nvrtc, and no card.
func TestCompilingLeavesSignalsAlone(t *testing.T) {
	t.Setenv("AMBI_CACHE_DIR", t.TempDir())
	before := sys.CurrentHandlers()
	_, err := gpu.Build(t.Context(), nextSource, []string{"sm_90"})
	if errors.Is(err, errors.ErrUnsupported) && os.Getenv("AMBI_BACKEND") != "cuda" {
		t.Skip("skipped: there is no nvrtc")
	}
	require.NoError(t, err)
	require.Equal(t, before, sys.CurrentHandlers())
}
