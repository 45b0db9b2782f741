package compile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ambi/ambi/internal/image"
	"github.com/ambi/ambi/internal/sys"
)

// A Cache is a folder of bundles, one for each key. It is disposable: whatever goes wrong with it
// only costs a compile. The zero Cache keeps nothing.
type Cache struct {
	Dir   string
	Bytes int // past this, the entries that were used longest ago go
}

// NewCache returns the cache under root or, if that is empty, under the user's cache folder.
func NewCache(root string) Cache {
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return Cache{}
		}
		root = filepath.Join(user, "ambi")
	}
	return Cache{filepath.Join(root, "kernels"), 256 << 20}
}

// usable makes the folder. One that another user could write to would let them supply our code.
func (c Cache) usable() bool {
	return c.Dir != "" && os.MkdirAll(c.Dir, 0o700) == nil && sys.MakePrivate(c.Dir) == nil
}

const suffix = ".ambi-cache"

func (c Cache) get(key string) (image.Code, bool) {
	if !c.usable() {
		return image.Code{}, false
	}
	path := filepath.Join(c.Dir, key+suffix)
	data, err := os.ReadFile(path)
	if err != nil {
		return image.Code{}, false
	}
	codes, err := image.ReadBundle(data)
	if err != nil || len(codes) != 1 {
		return image.Code{}, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // at worst it is evicted sooner
	return codes[0], true
}

func (c Cache) put(key string, code image.Code) {
	data, err := image.WriteBundle([]image.Code{code})
	if err != nil || !c.usable() {
		return
	}
	f, err := os.CreateTemp(c.Dir, "partial-*"+suffix)
	if err != nil {
		return
	}
	_, err = f.Write(data)
	if errors.Join(err, f.Close()) != nil || os.Rename(f.Name(), filepath.Join(c.Dir, key+suffix)) != nil {
		_ = os.Remove(f.Name())
		return
	}
	c.evict()
}

// evict ignores its failures, since other processes may be doing the same.
func (c Cache) evict() {
	entries, _ := os.ReadDir(c.Dir)
	var files []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil && filepath.Ext(e.Name()) == suffix {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	total := 0
	for _, f := range files {
		if total += int(f.Size()); total > c.Bytes {
			_ = os.Remove(filepath.Join(c.Dir, f.Name()))
		}
	}
}
