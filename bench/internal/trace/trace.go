// Package trace reads files of allocations, and replays them through a pool.
package trace

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
)

// A Trace is allocations and frees on one stream.
type Trace struct {
	Name     string
	PeakLive int
	ops      []op
	blocks   int
}

type op struct {
	free               bool
	block, bytes, line int
}

const maxBytes = 1 << 56

// Parse reads lines of op,id,bytes, gzipped or plain, with or without that heading.
func Parse(path string, data []byte) (*Trace, error) {
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		z, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = io.ReadAll(z)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: the gzip data is damaged: %w", path, err)
		}
	}
	t := &Trace{Name: strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".gz"), ".csv")}
	rows := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	rows.FieldsPerRecord, rows.TrimLeadingSpace = -1, true
	live, liveBytes := map[string]op{}, 0
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		if text := strings.Join(row, ","); strings.Trim(text, ",") == "" || len(t.ops) == 0 && strings.EqualFold(text, "op,id,bytes") {
			continue
		}
		o, err := t.parseRow(row, live)
		if o.line, _ = rows.FieldPos(0); o.free {
			liveBytes -= o.bytes
		} else if liveBytes += o.bytes; liveBytes > maxBytes {
			err = errors.New("more than 64 PiB is live")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, o.line, err)
		}
		t.ops, t.PeakLive = append(t.ops, o), max(t.PeakLive, liveBytes)
	}
	if t.PeakLive == 0 {
		return nil, fmt.Errorf("%s: the trace allocates nothing", path)
	}
	return t, nil
}

func (t *Trace) parseRow(row []string, live map[string]op) (op, error) {
	if len(row) != 3 || row[1] == "" {
		return op{}, fmt.Errorf("%.60q is not op,id,bytes", strings.Join(row, ","))
	}
	size, err := strconv.Atoi(row[2])
	if err != nil || size < 0 || size > maxBytes {
		return op{}, fmt.Errorf("%.60q is not a number of bytes", row[2])
	}
	id := row[1]
	o, isLive := live[id]
	switch kind := strings.ToLower(row[0]); {
	case kind == "alloc" && isLive:
		return op{}, fmt.Errorf("id %s is already live", id)
	case kind == "alloc":
		o = op{block: t.blocks, bytes: size}
		live[id] = o
		t.blocks++
	case kind == "free" && !isLive:
		return op{}, fmt.Errorf("id %s is not live", id)
	case kind == "free" && size != o.bytes && size != 0:
		return op{}, fmt.Errorf("id %s has %d bytes, not %d", id, o.bytes, size)
	case kind == "free":
		o.free = true
		delete(live, id)
	default:
		return op{}, fmt.Errorf("%.60q is not alloc or free", row[0])
	}
	return o, nil
}
