package layout

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A buffer is larger in Go than the pointer that it is in C.
type buffer [3]uint64

func of[T any]() (*Layout, error) {
	return Of(reflect.TypeFor[T](), func(t reflect.Type) bool { return t == reflect.TypeFor[buffer]() })
}

func TestFieldsLieAsInC(t *testing.T) {
	l, err := of[struct {
		flag bool
		data buffer
		x, y int16
		z    complex128
		last [3]uint8
	}]()
	require.NoError(t, err)
	assert.Equal(t, &Layout{Size: 64, Align: 16, Parts: []Part{
		{Go: 0, C: 0, Size: 1}, {Go: 8, C: 8, Pointer: reflect.TypeFor[buffer]()}, {Go: 32, C: 16, Size: 4}, {Go: 40, C: 32, Size: 19},
	}}, l)
}

func TestWhatCannotBeAnArgument(t *testing.T) {
	for want, layOut := range map[string]func() (*Layout, error){
		"int32 or int64": of[int], "upload it": of[[]float32], "cannot be tracked": of[*float32], "no counterpart": of[string],
		"field n: a Go uint": of[[2]struct{ n uint }],
	} {
		_, err := layOut()
		require.ErrorContains(t, err, want)
	}
}
