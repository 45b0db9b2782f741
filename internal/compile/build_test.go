package compile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/driver"
)

// An echo is a compiler whose code is its source.
type echo struct {
	version  string
	gate     chan struct{} // if set, a compile waits for it
	fail     error
	compiles atomic.Int32
}

func (e *echo) Identity() string { return e.version }

func (e *echo) Compile(src driver.Source) ([]byte, map[string]string, error) {
	if e.compiles.Add(1); e.gate != nil {
		<-e.gate
	}
	return []byte(src.Text), map[string]string{"f<int>": "mangled"}, e.fail
}

// compiled builds src, and reports whether that took the compiler.
func (e *echo) compiled(t *testing.T, cache Cache, src driver.Source) bool {
	t.Helper()
	before := e.compiles.Load()
	code, err := Build(t.Context(), cache, e, src)
	assert.NoError(t, err)
	assert.Equal(t, src.Text+"mangled", string(code.Data)+code.Symbols["f<int>"])
	return e.compiles.Load() > before
}

func entries(t *testing.T, cache Cache) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(cache.Dir, "*"))
	require.NoError(t, err)
	return files
}

func TestTheKeyCoversEverything(t *testing.T) {
	cache, e := NewCache(t.TempDir()), &echo{}
	for _, src := range []driver.Source{
		{Text: "a"}, {Text: "b"}, {Text: "a", Target: "gfx90a"}, {Text: "a", Target: "gfx90a:xnack+"},
		{Text: "a", Flags: []string{"-DA", "-DB"}}, {Text: "a", Flags: []string{"-DA -DB"}}, {Text: "a", Names: []string{"f<int>"}},
		{Text: "a", Headers: map[string]string{"h": "1"}}, {Text: "a", Headers: map[string]string{"h": "2"}}, {Text: "a", Portable: true},
	} {
		assert.True(t, e.compiled(t, cache, src), "%+v", src)
		assert.False(t, e.compiled(t, cache, src), "%+v", src)
	}
	assert.True(t, (&echo{version: "newer"}).compiled(t, cache, driver.Source{Text: "a"}))
	for range 2 {
		assert.True(t, e.compiled(t, cache, driver.Source{Text: "a", Flags: []string{"-I/usr/include"}}))
	}
}

func TestADamagedEntryIsRebuilt(t *testing.T) {
	cache, e, src := NewCache(t.TempDir()), &echo{}, driver.Source{Text: "some code"}
	e.compiled(t, cache, src)
	path := entries(t, cache)[0]
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	for i := range whole {
		flipped := append([]byte(nil), whole...)
		flipped[i] ^= 0x10
		require.NoError(t, os.WriteFile(path, flipped, 0o600))
		e.compiled(t, cache, src) // a byte that does not matter is a hit
	}
	require.NoError(t, os.WriteFile(path, whole[:len(whole)/2], 0o600))
	assert.True(t, e.compiled(t, cache, src))
	assert.False(t, e.compiled(t, cache, src))
}

func TestTheCacheIsBoundedAndPrivate(t *testing.T) {
	cache, e := NewCache(t.TempDir()), &echo{}
	require.NoError(t, os.Mkdir(cache.Dir, 0o755))
	e.compiled(t, cache, driver.Source{Text: "0"})
	old := entries(t, cache)[0]
	require.NoError(t, os.Chtimes(old, time.Time{}, time.Now().Add(-time.Hour)))
	info, err := os.Stat(old)
	require.NoError(t, err)
	cache.Bytes = int(info.Size()) * 7 / 2
	for i := 1; i <= 3; i++ {
		e.compiled(t, cache, driver.Source{Text: fmt.Sprint(i)})
	}
	assert.Len(t, entries(t, cache), 3)
	assert.NoFileExists(t, old)
	if info, err = os.Stat(cache.Dir); runtime.GOOS != "windows" {
		require.NoError(t, err)
		assert.EqualValues(t, 0o700, info.Mode().Perm())
	}
}

func TestAnUnusableFolderTurnsTheCacheOff(t *testing.T) {
	file, e := filepath.Join(t.TempDir(), "file"), &echo{}
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	for range 2 {
		assert.True(t, e.compiled(t, NewCache(file), driver.Source{Text: "a"}))
	}
}

func TestAFailureIsNotKept(t *testing.T) {
	cache, e := NewCache(t.TempDir()), &echo{fail: errors.ErrUnsupported}
	_, err := Build(t.Context(), cache, e, driver.Source{Text: "a"})
	require.ErrorIs(t, err, errors.ErrUnsupported)
	assert.Empty(t, entries(t, cache))
}

func TestGoroutinesShareOneCompileAndCanLeaveIt(t *testing.T) {
	cache, e, src := NewCache(t.TempDir()), &echo{gate: make(chan struct{})}, driver.Source{Text: "slow"}
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() { e.compiled(t, cache, src) })
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := Build(ctx, cache, e, src)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	close(e.gate)
	wg.Wait()
	assert.EqualValues(t, 1, e.compiles.Load())
}

// The cache is so small that the processes keep replacing and evicting each other's entries.
func TestProcessesShareACache(t *testing.T) {
	const variable = "AMBI_TEST_SHARED_CACHE"
	if dir := os.Getenv(variable); dir != "" {
		for i := range 200 {
			(&echo{}).compiled(t, Cache{dir, 1500}, driver.Source{Text: fmt.Sprint("kernel ", i%5)})
		}
		return
	}
	dir := filepath.Join(t.TempDir(), "empty")
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
			cmd.Env = append(os.Environ(), variable+"="+dir)
			out, err := cmd.CombinedOutput()
			assert.NoError(t, err, "%s", out)
		})
	}
	wg.Wait()
	assert.NotEmpty(t, entries(t, Cache{Dir: dir}))
}
