package image

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

var le = binary.LittleEndian

// A section is part of a validated ELF file.
type section struct {
	name string
	kind elf.SectionType
	data []byte
}

// openELF hides the header's second version field, where CUDA 12 puts its own release.
func openELF(data []byte) (*elf.File, error) {
	const versionAt = 20
	if len(data) >= versionAt+4 && le.Uint32(data[versionAt:]) != uint32(elf.EV_CURRENT) {
		data = bytes.Clone(data)
		le.PutUint32(data[versionAt:], uint32(elf.EV_CURRENT))
	}
	return elf.NewFile(bytes.NewReader(data))
}

// readELF checks that all that the headers point to is in the file.
func readELF(data []byte) (target string, kernels Kernels, err error) {
	f, err := openELF(data)
	if err != nil {
		return "", nil, invalid("the image is truncated or damaged: %v", err)
	}
	if f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB || f.Machine != elf.EM_AMDGPU && f.Machine != elf.EM_CUDA {
		return "", nil, invalid("the image is an ELF file for %v, not for a GPU", f.Machine)
	}
	for _, p := range f.Progs {
		if _, ok := cut(data, p.Off, p.Filesz); !ok {
			return "", nil, invalid("the image is truncated: a segment ends past its %d bytes", len(data))
		}
	}
	var sections []section
	for _, s := range f.Sections {
		// NVIDIA has types of its own for sections with no contents, such as shared memory.
		if s.Type == elf.SHT_NOBITS || f.Machine == elf.EM_CUDA && s.Type > elf.SHT_LOPROC && s.Flags&elf.SHF_WRITE != 0 {
			continue
		}
		contents, ok := cut(data, s.Offset, s.FileSize)
		if !ok {
			return "", nil, invalid("the image is truncated: section %s ends past its %d bytes", s.Name, len(data))
		}
		sections = append(sections, section{s.Name, s.Type, contents})
	}
	if f.Machine == elf.EM_AMDGPU {
		if f.Type != elf.ET_DYN {
			return "", nil, invalid("the code object has not been linked")
		}
		return readCodeObject(sections)
	}
	kernels, err = readCubin(sections)
	return "sm_", kernels, err
}
