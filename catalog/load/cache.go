package load

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/olmsim/olmsim/catalog/load/cachedir"
	"github.com/olmsim/olmsim/catalog/load/snapshot"
)

// What Options.CacheDir holds.
const (
	imagesDir   = "images"
	catalogsDir = "catalogs"
)

const (
	catalogsLimit = 512 << 20
	// smallestCached is the size below which a source is parsed as quickly as it is looked up.
	smallestCached = 32 << 10
)

func (options *Options) cache(kind string) string {
	if options.CacheDir == "" {
		return ""
	}
	return filepath.Join(options.CacheDir, kind)
}

// CleanCache removes all that is kept in a CacheDir, and returns how many bytes that was.
func CleanCache(dir string) (size int64, err error) {
	for _, kind := range []string{imagesDir, catalogsDir} {
		path := filepath.Join(dir, kind)
		if _, absent := os.Lstat(path); !errors.Is(absent, fs.ErrNotExist) {
			size += cachedir.Size(path)
			err = errors.Join(err, cachedir.Remove(path))
		}
	}
	return size, err
}

// thisBuild tells the running program from any other, or is empty. The start of its file holds Go's
// build ID, which is a hash of all of it.
var thisBuild = sync.OnceValue(func() string {
	path, _ := os.Executable()
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	start := sha256.New()
	if _, failed := io.Copy(start, io.LimitReader(f, 64<<10)); err != nil || failed != nil {
		return ""
	}
	return fmt.Sprintf("%x %d %d", start.Sum(nil), info.Size(), info.ModTime().UnixNano())
})

// caches reports whether input of some size is worth keeping, and can be kept.
func (l *Loader) caches(size int64) bool {
	return l.CacheDir != "" && size >= smallestCached && thisBuild() != ""
}

// entryName names what the cache has for a path. That says which files it was made from.
func entryName[T any](l *Loader, path Path) string {
	current, _ := os.Getwd()
	identity := fmt.Sprintf("%s %T %t %t %q %q", thisBuild(), *new(T), l.Manifests, l.Compress, current, path)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(identity)))
}

// cached returns what store has kept for a path.
func cached[T any](l *Loader, path Path) (T, bool) {
	if content, ok := cachedir.Get(l.cache(catalogsDir), entryName[T](l, path)); ok {
		if value, err := snapshot.Decode[T](content); err == nil {
			return value, true
		}
	}
	return *new(T), false
}

func store[T any](l *Loader, path Path, value T) {
	content, err := snapshot.Encode(value)
	if err != nil || len(content) > catalogsLimit/2 {
		return
	}
	cachedir.Put(l.cache(catalogsDir), entryName[T](l, path), content)
	// Trimming looks at every entry, which is too slow to do for each of thousands of bundles.
	const trimEvery = catalogsLimit / 16
	after := l.stored.Add(int64(len(content)))
	if before := after - int64(len(content)); before == 0 || before/trimEvery != after/trimEvery {
		cachedir.Trim(l.cache(catalogsDir), catalogsLimit, 0)
	}
}
