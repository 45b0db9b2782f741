package image

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// A bundle is a zip file: ambi.json, and a file for each target, named by its place in that list.
// Programs embed bundles, so every later ambi must read every earlier version.
type manifest struct {
	Version int    `json:"version"`
	Codes   []Code `json:"codes"`
}

const (
	manifestName  = "ambi.json"
	bundleVersion = 1
	maxBundle     = 1 << 30 // unpacked
)

func codeName(i int) string { return fmt.Sprintf("code%d", i) }

// WriteBundle gives the same bytes for the same codes.
func WriteBundle(codes []Code) ([]byte, error) {
	index, err := json.Marshal(manifest{bundleVersion, codes})
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for i := -1; i < len(codes); i++ {
		name, data := manifestName, index
		if i >= 0 {
			name, data = codeName(i), codes[i].Data
		}
		w, err := z.Create(name)
		if err == nil {
			_, err = w.Write(data)
		}
		if err != nil {
			return nil, err
		}
	}
	err = z.Close()
	return out.Bytes(), err
}

// ReadBundle verifies the checksum of every file.
func ReadBundle(data []byte) ([]Code, error) {
	damaged := func(err error) ([]Code, error) { return nil, invalid("the bundle is truncated or damaged: %v", err) }
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged(err)
	}
	files, room := map[string][]byte{}, uint64(maxBundle)
	for _, f := range z.File {
		if f.UncompressedSize64 > room {
			return nil, invalid("the bundle unpacks to more than 1 GiB")
		}
		room -= f.UncompressedSize64
		r, err := f.Open()
		if err == nil {
			files[f.Name], err = io.ReadAll(r)
		}
		if err != nil {
			return damaged(err)
		}
	}
	var m manifest
	if err := json.Unmarshal(files[manifestName], &m); err != nil {
		return nil, invalid("the zip file is not a bundle: %s: %v", manifestName, err)
	}
	if m.Version != bundleVersion {
		return nil, invalid("the bundle has version %d, and this ambi reads %d: update ambi", m.Version, bundleVersion)
	}
	for i := range m.Codes {
		if m.Codes[i].Data = files[codeName(i)]; len(m.Codes[i].Data) == 0 {
			return damaged(fmt.Errorf("it has no code for %s", m.Codes[i].Target))
		}
	}
	return m.Codes, nil
}
