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
func (h handle) ref() (m ref) {
	h.unpack(&m)
	return m
}

// unpack is ref in place, which spares a launch a slow copy. m is zero.
func (h handle) unpack(m *ref) {
	m.generation, m.addr, m.bytes, m.kind, m.view = generationOf(h.tag), h.addr, h.bytes, uint8(h.memory()), h.tag&tagView != 0
	if h.res == nil {
		return
	}
	m.stream = h.res.stream.Load()
	if h.tag&tagEmpty == 0 {
		m.res = h.res
	}
	if m.stale() {
		m.stream = nil
	}
}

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
