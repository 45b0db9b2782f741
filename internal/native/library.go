package native

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
)

// A Library is a loaded shared library. It is never unloaded.
type Library struct {
	Path   string
	handle uintptr
}

// SystemFolder stands, in a Search, for wherever the system's loader looks.
const SystemFolder = ""

// A Search is where to look for a library.
type Search struct {
	Path    string   // if set, the only file to try
	Folders []string // in order of preference
	Names   []string // likewise, within a folder; they may be glob patterns outside SystemFolder
}

// Candidates returns the files that may be the library: a bare name for the system's loader, or
// the path of a file that exists. It adds the other places to tried.
func (s Search) Candidates(tried *[]string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if s.Path != "" {
			yield(s.Path)
			return
		}
		for i, folder := range s.Folders {
			if slices.Contains(s.Folders[:i], folder) {
				continue
			}
			var files []string
			for _, name := range s.Names {
				if folder != SystemFolder {
					found, _ := filepath.Glob(filepath.Join(folder, name)) // a bad pattern finds nothing
					slices.Reverse(found)
					files = append(files, found...)
				} else if !strings.Contains(name, "*") {
					files = append(files, name)
				}
			}
			if len(files) == 0 && folder != SystemFolder {
				*tried = append(*tried, folder+": not there")
			}
			for _, file := range files {
				if !yield(file) {
					return
				}
			}
		}
	}
}

// Load yields each candidate that loads and has the given symbol, and adds the rest to tried.
func (s Search) Load(symbol string, tried *[]string) iter.Seq[*Library] {
	return func(yield func(*Library) bool) {
		var seen []uintptr
		for file := range s.Candidates(tried) {
			lib, err := Open(file, symbol)
			if err != nil {
				*tried = append(*tried, err.Error())
			} else if !slices.Contains(seen, lib.handle) {
				seen = append(seen, lib.handle)
				if !yield(lib) {
					return
				}
			}
		}
	}
}

// First returns the first library that Load yields, or nil.
func (s Search) First(symbol string, tried *[]string) *Library {
	for lib := range s.Load(symbol, tried) {
		return lib
	}
	return nil
}

// Open loads one file, which must have the given symbol unless that is empty.
func Open(file, symbol string) (*Library, error) {
	handle, err := load(file)
	if err != nil {
		if strings.HasPrefix(err.Error(), file) {
			return nil, err
		}
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	lib := &Library{Path: file, handle: handle}
	if symbol != "" {
		addr := lookUp(handle, symbol)
		if addr == 0 {
			return nil, fmt.Errorf("%s: it has no %s", file, symbol)
		}
		if path := pathOf(handle, addr); path != "" {
			lib.Path = path
		}
	}
	return lib, nil
}

// Has reports whether the library exports a symbol.
func (l *Library) Has(symbol string) bool { return lookUp(l.handle, symbol) != 0 }

// Under returns each of the subfolders of each environment variable that is set.
func Under(variables []string, subfolders ...string) (folders []string) {
	for _, v := range variables {
		if root := strings.TrimSpace(os.Getenv(v)); root != "" {
			folders = append(folders, Join(root, subfolders...)...)
		}
	}
	return folders
}

// Join returns each of the subfolders of root.
func Join(root string, subfolders ...string) (folders []string) {
	for _, sub := range subfolders {
		folders = append(folders, filepath.Join(root, sub))
	}
	return folders
}

// BesideProgram returns the subfolders of the installation that a program on PATH really is in.
func BesideProgram(program string, subfolders ...string) []string {
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil
	}
	return Join(filepath.Dir(filepath.Dir(path)), subfolders...)
}

// Wheels returns those of the subfolders of Python's site-packages that exist.
func Wheels(subfolders ...string) (folders []string) {
	prefixes := Under([]string{"VIRTUAL_ENV", "CONDA_PREFIX"}, "")
	if python, err := exec.LookPath("python3"); err == nil {
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(python)))
	}
	prefixes = append(append(prefixes, Under([]string{"HOME"}, ".local")...), "/usr/local")
	for _, prefix := range prefixes {
		for _, site := range Join(prefix, "lib/python3*/*-packages", "Lib/site-packages") {
			for _, pattern := range Join(site, subfolders...) {
				found, _ := filepath.Glob(pattern) // a bad pattern finds nothing
				folders = append(folders, found...)
			}
		}
	}
	return folders
}

// A Func is a C function that takes words and returns an int, or a pointer.
type Func struct {
	Name  string
	addr  uintptr
	arity int
	// Loose says that the function finds its device from a stream or an event, and sets no last
	// error, so that a call needs no thread of its own.
	Loose bool
}

// Present reports whether an optional function was found.
func (f *Func) Present() bool { return f.addr != 0 }

// A Decl ties a Func to its C prototype, such as "hipError_t hipFree(void*)".
type Decl struct {
	Func      *Func
	Prototype string
	Optional  bool
}

// Need declares a function that must be there.
func Need(f *Func, prototype string) Decl { return Decl{f, prototype, false} }

// Want declares a function that may be missing.
func Want(f *Func, prototype string) Decl { return Decl{f, prototype, true} }

// Parts splits the prototype.
func (d Decl) Parts() (result, name, params string) {
	head, params, _ := strings.Cut(strings.TrimSuffix(d.Prototype, ")"), "(")
	i := strings.LastIndexByte(head, ' ')
	return head[:i], head[i+1:], params
}

// Prefixed puts a vendor's prefix in place of each $.
func Prefixed(prefix string, decls ...Decl) []Decl {
	for i := range decls {
		decls[i].Prototype = strings.ReplaceAll(decls[i].Prototype, "$", prefix)
	}
	return decls
}

// Bind looks the functions up, and names the needed ones that are missing.
func (l *Library) Bind(decls []Decl) error {
	var missing []string
	for _, d := range decls {
		_, name, params := d.Parts()
		*d.Func = Func{Name: name, addr: lookUp(l.handle, name)}
		if params != "void" {
			d.Func.arity = strings.Count(params, ",") + 1
		}
		if !d.Func.Present() && !d.Optional {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s lacks %s", l.Path, strings.Join(missing, ", "))
	}
	return nil
}

// Results of a call that was not made. No vendor has negative codes.
const (
	codeAbsent = -1
	codeArity  = -2
)

var errArity = errors.New("called with other arguments than it was declared with")

// Call returns the function's int result.
//
//go:uintptrescapes
func (f *Func) Call(args ...uintptr) int { return f.invoke(args) }

func (f *Func) invoke(args []uintptr) int {
	if f.addr == 0 {
		return codeAbsent
	}
	if len(args) != f.arity {
		return codeArity
	}
	r, _, _ := purego.SyscallN(f.addr, args...)
	return int(int32(r))
}

// Text returns the result of a function from an error code to a C string.
func (f *Func) Text(code int) string {
	r, _, _ := purego.SyscallN(f.addr, uintptr(code))
	return GoString(r)
}

// GoString copies a C string.
func GoString(addr uintptr) string {
	if addr == 0 {
		return ""
	}
	// The memory is C's, so the collector has no say in it.
	p := *(*unsafe.Pointer)(unsafe.Pointer(&addr))
	n := 0
	for *(*byte)(unsafe.Add(p, n)) != 0 {
		n++
	}
	return string(unsafe.Slice((*byte)(p), n))
}

// CString returns s with a NUL after it.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// UpToNUL returns the text of a C array.
func UpToNUL(b []byte) string {
	s, _, _ := strings.Cut(string(b), "\x00")
	return s
}
