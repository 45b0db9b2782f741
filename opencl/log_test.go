package opencl

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNVIDIAsMessagesNameTheUsersLines(t *testing.T) {
	const source = "#define PRELUDE\n#line 1 \"my \\\"own\\\".cl\"\none\n#include \"h0\"\n#line 40\nforty\n"
	headers := map[string]string{"h0": "#line 1 \"lib/pair.h\"\none\ntwo\n"}
	for log, want := range map[string]string{
		"<kernel>:3:1: error: no\n<kernel>:1:9: note: macro": "my \"own\".cl:1:1: error: no\n<kernel>:1:9: note: macro",
		"<kernel>:6:2: error: x ? a:3: b":                    "my \"own\".cl:40:2: error: x ? a:3: b",
		"In file included from <kernel>:4:\nh0:3:1: error":   "In file included from my \"own\".cl:2:\nlib/pair.h:2:1: error",
		"h0:3:1: error: from a compiler that knows better":   "h0:3:1: error: from a compiler that knows better",
	} {
		assert.Equal(t, want, relocate(log, source, headers))
	}
}
