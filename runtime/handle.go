package runtime

// A handle is a ref packed into four words, the most that Go keeps in registers. A Buffer of six
// made allocating a third slower. The stream is left in the resource.
type handle struct {
	res   *resource
	tag   uint64 // the generation, and below it the kind and these flags
	addr  uintptr
	bytes int
}

const (
	tagKind  = 3
	tagView  = 4
	tagEmpty = 8 // the resource only knows the stream
)

func (h handle) memory() Kind { return Kind(h.tag & tagKind) }

// ref gives no stream once the memory is freed, as the resource may by then be another's.
func (h handle) ref() ref {
	m := ref{generation: generationOf(h.tag), addr: h.addr, bytes: h.bytes, kind: uint8(h.memory()), view: h.tag&tagView != 0}
	if h.res == nil {
		return m
	}
	m.stream = h.res.stream.Load()
	if !h.empty() {
		m.res = h.res
	}
	if m.stale() {
		m.stream = nil
	}
	return m
}

func (h handle) empty() bool { return h.res == nil || h.tag&tagEmpty != 0 }

// handle is for memory that is not a pool's.
func (m ref) handle() handle {
	h := handle{m.res, m.generation | uint64(m.kind), m.addr, m.bytes}
	if m.view {
		h.tag |= tagView
	}
	if m.res == nil {
		h.res, h.tag = new(resource), h.tag|tagEmpty
	}
	h.res.stream.Store(m.stream)
	return h
}

func (h handle) part(offset, bytes int) handle {
	return handle{h.res, h.tag | tagView, h.addr + uintptr(offset), bytes}
}

func (h handle) stale() bool {
	return h.res != nil && generationOf(h.res.state.Load()) != generationOf(h.tag)
}
