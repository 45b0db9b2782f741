package runtime_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/testenv"
)

func TestImportingLoadsNothing(t *testing.T) {
	if testenv.IsChild(t) {
		require.NotRegexp(t, "libamdhip|libhiprtc|libcuda|libnvrtc", string(must(os.ReadFile("/proc/self/maps"))))
		return
	}
	out, err := testenv.Child(t).CombinedOutput()
	require.NoError(t, err, "%s", out)
}
