//go:build linux && !standin

package main

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/testenv"
	"github.com/ambi/ambi/runtime/gputest"
)

func TestProduct(t *testing.T) {
	dev, s := gputest.New(t, testenv.Anywhere)
	if dev.Properties().Capabilities.GoKernels {
		t.Skip("skipped: there is no card for a BLAS library to run on")
	}
	err := run(t.Context(), s)
	if errors.Is(err, errNoBLAS) {
		t.Skip("skipped: ", err)
	}
	require.NoError(t, err)
}
