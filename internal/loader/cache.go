package loader

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/loader/cachedir"
	"github.com/olmsim/olmsim/internal/loader/snapshot"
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
	start := xxh3.New()
	if _, failed := io.Copy(start, io.LimitReader(f, 64<<10)); err != nil || failed != nil {
		return ""
	}
	return fmt.Sprint(start.Sum128(), info.Size(), info.ModTime().UnixNano())
})

// openCached reads the files of a location, from the cache if that has seen the same bytes under the same names.
func (l *Loader) openCached(location Path, files []file) (Input, error) {
	var size int64
	for _, f := range files {
		size += f.Size
	}
	if l.CacheDir == "" || size < smallestCached || thisBuild() == "" {
		return l.openFiles(location, files)
	}
	entryName := func(sums []xxh3.Uint128) string {
		labels := group.Map(files, file.String)
		key := fmt.Sprintf("%s %t %t %q %q %v", thisBuild(), l.Manifests, l.Compress, location, labels, sums)
		return fmt.Sprintf("%x", xxh3.HashString128(key).Bytes())
	}
	if sums, err := parallel(l.ctx, files, file.sum); err == nil {
		if content, ok := cachedir.Get(l.cache(catalogsDir), entryName(sums)); ok {
			if c, err := snapshot.Decode(content, l.Only); err == nil {
				return fixedCatalog{c}, nil
			}
		}
	}

	// The entry is named after the bytes that were parsed, since a file may have been edited meanwhile.
	var hashes []*xxh3.Hasher
	parsed, err := l.parse(files, func() io.Writer {
		hashes = append(hashes, xxh3.New())
		return hashes[len(hashes)-1]
	})
	if err != nil {
		return nil, err
	}
	in, err := l.inputOf(location, files, parsed)
	c, fixed := in.(fixedCatalog)
	if !fixed || slices.ContainsFunc(parsed, func(f *fileObjects) bool { return f.unreadable }) {
		return in, err
	}
	if content, err := snapshot.Encode(c.Catalog); err == nil {
		cachedir.Put(l.cache(catalogsDir), entryName(group.Map(hashes, (*xxh3.Hasher).Sum128)), content, catalogsLimit)
	}
	return in, nil
}

var copyBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

func (f file) sum() (xxh3.Uint128, error) {
	r, err := f.open()
	if err != nil {
		return xxh3.Uint128{}, err
	}
	defer func() { _ = r.Close() }()
	hash, buffer := xxh3.New(), copyBuffers.Get().(*[128 << 10]byte)
	defer copyBuffers.Put(buffer)
	_, err = io.CopyBuffer(hash, io.LimitReader(r, f.Size+1), buffer[:])
	return hash.Sum128(), err
}
