package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, 2048, 5))
	require.Contains(t, out.String(), "overlap gained")
	require.ErrorContains(t, run(t.Context(), &out, -1, 5), "size")
}
