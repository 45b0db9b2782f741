package docs_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/hip"
	"github.com/ambi/ambi/internal/conformance"
)

var update = flag.Bool("update", false, "redraw the tables and the chart")

func keep(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o666))
	}
	assert.Equal(t, want, read(t, path), "run go test ./docs -update")
}

// keepTables replaces the tables that follow a page's markers.
func keepTables(t *testing.T, page string, tables ...[][]string) {
	t.Helper()
	const marker = "<!-- drawn by go test ./docs -update -->\n"
	parts := strings.Split(read(t, page), marker)
	require.Len(t, parts, len(tables)+1)
	for i, rows := range tables {
		table := ""
		for _, row := range slices.Insert(rows, 1, slices.Repeat([]string{"---"}, len(rows[0]))) {
			table += "| " + strings.Join(row, " | ") + " |\n"
		}
		parts[i+1] = table + regexp.MustCompile(`^(\|.*\n)*`).ReplaceAllString(parts[i+1], "")
	}
	keep(t, page, strings.Join(parts, marker))
}

func TestQuirkTable(t *testing.T) {
	var tests string
	for _, path := range append(glob(t, "../hip/*_test.go"), glob(t, "../runtime/*_test.go")...) {
		tests += read(t, path)
	}
	rows := [][]string{{"Quirk", "HIP", "What the library does", "What ambi does", "Known from", "Test"}}
	for _, q := range hip.Quirks() {
		isCase := slices.ContainsFunc(conformance.Cases(), func(c conformance.Case) bool { return c.Name == q.Test })
		assert.True(t, isCase || strings.Contains(tests, "func "+q.Test+"("), "there is no test %q", q.Test)
		rows = append(rows, []string{q.Name, q.Versions, q.Library, q.Remedy, map[bool]string{true: "run", false: "read"}[q.Seen], q.Test})
	}
	keepTables(t, "quirks.md", rows)
}

// results returns the table of bench/results.txt that has the given first cell.
func results(t *testing.T, heading string) (rows [][]string) {
	t.Helper()
	_, text, found := strings.Cut(read(t, "../bench/results.txt"), "\n\n"+heading)
	require.True(t, found)
	text, _, _ = strings.Cut(heading+text, "\n\n")
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		rows = append(rows, regexp.MustCompile(`  +`).Split(line, -1))
	}
	return rows
}

func TestSpeedTables(t *testing.T) {
	var tables [][][]string
	for _, heading := range []string{"Operation", "Go kernel", "Algorithm", "Library call", "Collective", "On OpenCL"} {
		tables = append(tables, results(t, heading))
	}
	keepTables(t, "performance.md", tables...)
}

type series struct{ column, label, colour string }

// chart draws a group of bars for each row after the heading. width gives that of a figure's bar.
func chart(t *testing.T, title string, rows [][]string, all []series, width func(figure float64) float64) string {
	t.Helper()
	const left, top, bar = 160, 50, 11
	var body strings.Builder
	fmt.Fprintf(&body, "<text x='10' y='18' font-size='13'>%s</text>\n", title)
	for i, s := range all {
		fmt.Fprintf(&body, "<rect x='%d' y='28' width='10' height='10' fill='%s'/><text x='%d' y='37'>%s</text>\n", left+i*115, s.colour, left+i*115+14, s.label)
	}
	y := top
	for _, row := range rows[1:] {
		fmt.Fprintf(&body, "<text x='10' y='%d' font-size='13'>%s</text>\n", y+bar, row[0])
		for _, s := range all {
			cell := row[slices.Index(rows[0], s.column)]
			if cell == "-" {
				continue
			}
			figure, err := strconv.ParseFloat(strings.Fields(cell)[0], 64)
			require.NoError(t, err)
			w := min(int(width(figure))+1, 540)
			fmt.Fprintf(&body, "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/><text x='%d' y='%d'>%s</text>\n",
				left, y, w, bar-1, s.colour, left+w+4, y+bar-2, cell)
			y += bar
		}
		y += bar
	}
	return fmt.Sprintf("<svg xmlns='http://www.w3.org/2000/svg' width='760' height='%d' font-family='sans-serif' font-size='10'>\n"+
		"<rect width='100%%' height='100%%' fill='white'/>\n%s</svg>\n", y, &body)
}

func TestMemoryChart(t *testing.T) {
	keep(t, "memory-held.svg", chart(t, "Peak memory held, over peak memory in use; bars start at 1", results(t, "Memory held"), []series{
		{"Mapped", "ambi, pages", "#0b5cad"}, {"Segments", "ambi, segments", "#6db3f2"}, {"CuPy", "CuPy", "#666"},
		{"PyTorch", "PyTorch", "#d95f02"}, {"PyTorch expandable", "PyTorch, expandable", "#f5b87f"},
	}, func(ratio float64) float64 { return (ratio - 1) * 320 }))
}

func TestAlgorithmsChart(t *testing.T) {
	rows := slices.DeleteFunc(results(t, "Algorithm"), func(row []string) bool { return row[1] != "Elements" && row[1] != fmt.Sprint(1<<28) })
	keep(t, "algorithms.svg", chart(t, "Time for 2²⁸ elements; shorter is better, and bars end at 12 ms", rows, []series{
		{"ambi", "ambi", "#0b5cad"}, {"CUB", "CUB", "#4d9221"}, {"CuPy", "CuPy", "#666"}, {"PyTorch", "PyTorch", "#d95f02"},
	}, func(micros float64) float64 { return micros * 540 / 12_000 }))
}
