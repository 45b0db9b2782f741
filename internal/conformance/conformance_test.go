package conformance_test

import (
	"testing"

	"github.com/ambi/ambi/internal/conformance"
	"github.com/ambi/ambi/internal/testenv"
)

func TestConformance(t *testing.T) {
	for _, c := range conformance.Cases() {
		t.Run(c.Name, func(t *testing.T) { testenv.RunCase(t, c) })
	}
}
