package opencl

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// NVIDIA's compiler takes no notice of #line in its messages: it calls the source <kernel>, and counts
// its lines from the top.
const unnamed = "<kernel>"

var (
	placeInLog = regexp.MustCompile(`(?m)^(In file included from )?([^:\n]+):(\d{1,9}):`)
	lineMarker = regexp.MustCompile(`^#line (\d{1,9})(?: (".*"))?$`)
)

// A marker is a #line, and the place that it gives to the line after it.
type marker struct {
	at, line int
	file     string
}

func markers(text, file string) (all []marker) {
	for i, line := range strings.Split(text, "\n") {
		if m := lineMarker.FindStringSubmatch(line); m != nil {
			if name, err := strconv.Unquote(m[2]); err == nil {
				file = name
			}
			number, _ := strconv.Atoi(m[1]) // the pattern allows only digits
			all = append(all, marker{i + 1, number, file})
		}
	}
	return all
}

// relocate gives such a log the files and lines that the user knows.
func relocate(log, source string, headers map[string]string) string {
	if !strings.Contains(log, unnamed+":") {
		return log
	}
	files := map[string][]marker{unnamed: markers(source, unnamed)}
	for name, text := range headers {
		files[name] = markers(text, name)
	}
	return placeInLog.ReplaceAllStringFunc(log, func(place string) string {
		m := placeInLog.FindStringSubmatch(place)
		at, _ := strconv.Atoi(m[3]) // the pattern allows only digits
		all := files[strings.TrimPrefix(m[2], "./")]
		i, _ := slices.BinarySearchFunc(all, at, func(m marker, at int) int { return m.at - at })
		if i == 0 {
			return place
		}
		last := all[i-1]
		return fmt.Sprintf("%s%s:%d:", m[1], last.file, last.line+at-last.at-1)
	})
}
