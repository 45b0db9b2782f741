// Package testenv is what ambi's own tests share.
package testenv

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/ambi/ambi/internal/conformance"
	gpu "github.com/ambi/ambi/runtime"
)

// Anywhere is the order of backends for tests: a card if there is one. AMBI_BACKEND overrides it,
// and a test then fails if that backend is absent.
var Anywhere = gpu.Backends(gpu.HIP, gpu.CUDA, gpu.CPU)

// RunCase runs a conformance case as a test.
func RunCase(t *testing.T, c conformance.Case) {
	t.Helper()
	var skip *conformance.Skip
	if err := c.Run(Anywhere); errors.As(err, &skip) {
		t.Skip(skip)
	} else if err != nil {
		t.Error(err)
	}
}

// Long reports whether to run the slow form of a test that the ROCm matrix repeats. The matrix
// asks for that on one version.
func Long() bool { return os.Getenv("AMBI_TEST_LONG") != "" }

const childVariable = "AMBI_TEST_CHILD"

// IsChild reports whether this process is one that Child made for the test.
func IsChild(t testing.TB) bool { return os.Getenv(childVariable) == t.Name() }

// Child returns a command that runs the test again in a process of its own, with more environment.
func Child(t testing.TB, env ...string) *exec.Cmd {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+pattern, "-test.timeout=2m")
	cmd.Env = append(append(os.Environ(), childVariable+"="+t.Name()), env...)
	return cmd
}
