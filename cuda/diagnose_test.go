package cuda

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/native"
)

func TestEachFailureHasItsCure(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	require.NoError(t, os.Unsetenv("CUDA_VISIBLE_DEVICES"))
	host, container := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(container+"/.dockerenv", nil, 0o600))
	for _, c := range []struct {
		root         string
		code, driver int
		want         string
	}{
		{host, native.CodeOldDriver, 0, "no NVIDIA driver: install it"},
		{container, native.CodeOldDriver, 0, "--gpus all"},
		{container, native.CodeNoDevice, 13000, "no NVIDIA device: run it with --gpus all"},
		{host, native.CodeOldDriver, 12040, "the driver, for CUDA 12.4, is older than the runtime, 13.0"},
		{host, codeStub, 0, "stub"},
		{host, codeMismatch, 13000, "restart"},
		{host, native.CodeNoDevice, 13000, "nvidia-smi"},
	} {
		require.ErrorContains(t, diagnose(c.root, c.code, 13000, c.driver, nil), c.want)
	}
	t.Setenv("CUDA_VISIBLE_DEVICES", "9")
	require.ErrorContains(t, diagnose(host, native.CodeNoDevice, 13000, 13000, nil), `CUDA_VISIBLE_DEVICES="9"`)
}
