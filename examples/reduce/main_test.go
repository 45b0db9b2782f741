package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/testenv"
	"github.com/ambi/ambi/runtime/gputest"
)

func TestSum(t *testing.T) {
	_, s := gputest.New(t, testenv.Anywhere)
	for _, n := range []int64{0, 1, 31, 33, 65, 1025, 100_003} {
		values := make([]int32, n)
		for i := range values {
			values[i] = int32(i) - 7
		}
		total, err := sum(t.Context(), s, values)
		require.NoError(t, err)
		require.Equal(t, n*(n-1)/2-7*n, total, "%d values", n)
	}
}
