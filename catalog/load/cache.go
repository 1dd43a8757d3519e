package load

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load/internal/packed"
	"github.com/olmsim/olmsim/catalog/load/internal/shelf"
	"github.com/olmsim/olmsim/internal/group"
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

func (options Options) cache(kind string) string {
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
			size += shelf.Size(path)
			err = errors.Join(err, shelf.Remove(path))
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

// files loads the files of a source, from the cache if that has seen the same bytes under the same names.
func (l *loader) files(source string, files []file) (*catalog.Catalog, error) {
	var size int64
	for _, f := range files {
		size += f.size
	}
	if l.CacheDir == "" || size < smallestCached || thisBuild() == "" {
		return l.parse(source, files, func() io.Writer { return io.Discard })
	}
	name := func(sums []xxh3.Uint128) string {
		key := xxh3.HashString128(fmt.Sprintf("%s %t %q %q %v", thisBuild(), l.Manifests, source, group.Map(files, func(f file) string { return f.label }), sums))
		return fmt.Sprintf("%x", key.Bytes())
	}
	if sums, err := parallel(l.ctx, files, file.sum); err == nil {
		if content, ok := shelf.Get(l.cache(catalogsDir), name(sums)); ok {
			if c, err := packed.Unpack(content, l.Only); err == nil {
				return c, nil
			}
		}
	}
	// The entry is named after the bytes that were parsed, which an edit meanwhile makes other ones.
	var parsed []*xxh3.Hasher
	c, err := l.parse(source, files, func() io.Writer {
		parsed = append(parsed, xxh3.New())
		return parsed[len(parsed)-1]
	})
	if err != nil || l.templated {
		return c, err
	}
	if content, err := packed.Pack(c); err == nil {
		shelf.Put(l.cache(catalogsDir), name(group.Map(parsed, (*xxh3.Hasher).Sum128)), content, catalogsLimit)
	}
	return c, nil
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
	_, err = io.CopyBuffer(hash, io.LimitReader(r, f.size+1), buffer[:])
	return hash.Sum128(), err
}
