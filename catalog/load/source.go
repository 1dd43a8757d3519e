package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load/internal/image"
)

// Options says how Source reaches registries.
type Options struct {
	// CAFile has more certificate authorities to trust, in PEM.
	CAFile string
	// CacheDir is where pulled catalogs are kept, by digest. If it is empty, none are.
	CacheDir string
	// Progress is called from any goroutine with the number of bytes downloaded so far.
	Progress func(received int64)
}

// The prefixes that say what a source is, as for skopeo.
const (
	registryPrefix = "docker://"
	layoutPrefix   = "oci:"
	archivePrefix  = "docker-archive:"
)

var (
	registryHost = `(localhost|\[[0-9a-fA-F:]+\]|\d+(\.\d+){3}|([\w-]+\.)+[a-zA-Z]+)(:\d+)?|[\w-]+:\d+`
	// imageName wants a host and a tag or digest, so that a mistyped path is never sent to the network.
	imageName     = regexp.MustCompile(`^(` + registryHost + `)/[^:@]+[:@].+$`)
	untaggedImage = regexp.MustCompile(`^(` + registryHost + `)/[^:@.]+$`)
)

// IsImage reports whether Source takes source for an image, and so may be slow and use the disk.
func IsImage(source string) bool { return withPrefix(source) != source || hasPrefix(source) }

func hasPrefix(source string) bool {
	return strings.HasPrefix(source, registryPrefix) || strings.HasPrefix(source, layoutPrefix) || strings.HasPrefix(source, archivePrefix)
}

// withPrefix adds the prefix that an image was given without.
func withPrefix(source string) string {
	const tarMagicOffset = 257
	info, err := os.Stat(source)
	switch {
	case err != nil && !hasPrefix(source) && imageName.MatchString(source):
		return registryPrefix + source
	case err != nil:
	case info.IsDir() && exists(filepath.Join(source, "oci-layout")):
		return layoutPrefix + source
	case info.Mode().IsRegular() && hasAt(source, tarMagicOffset, "ustar\x00", "ustar  \x00"):
		return archivePrefix + source
	}
	return source
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func hasAt(file string, offset int64, magics ...string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	found, _ := io.ReadAll(io.NewSectionReader(f, offset, 16))
	for _, magic := range magics {
		if bytes.HasPrefix(found, []byte(magic)) {
			return true
		}
	}
	return false
}

// Source loads a directory, a file or an image. An image is HOST/REPOSITORY with a tag or digest,
// the directory of an OCI layout, or an archive from "docker save". It may also be spelt
// docker://REFERENCE, oci:DIRECTORY[:TAG] or docker-archive:FILE[:NAME:TAG].
func Source(ctx context.Context, source string, options Options) (*catalog.Catalog, error) {
	if !IsImage(source) {
		c, err := Path(source)
		switch {
		case errors.Is(err, fs.ErrNotExist) && untaggedImage.MatchString(source):
			err = fmt.Errorf("%w (if this is an image, add its tag, such as :latest)", err)
		case err != nil && hasAt(source, 0, "SQLite format 3"):
			err = fmt.Errorf("%s: %w", source, image.ErrSQLite)
		case err != nil && hasAt(source, 0, "\x1f\x8b"):
			err = fmt.Errorf("%s: the file is compressed: unpack it with gunzip first", source)
		}
		return c, err
	}
	unpacked, err := unpack(ctx, withPrefix(source), options)
	source = strings.TrimPrefix(source, registryPrefix)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	defer unpacked.Close()
	return directory(ctx, unpacked.Dir, source)
}

func unpack(ctx context.Context, source string, options Options) (image.Unpacked, error) {
	if reference, ok := strings.CutPrefix(source, registryPrefix); ok {
		return image.Registry(options).Pull(ctx, reference)
	}
	_, path, _ := strings.Cut(source, ":")
	tag := ""
	if !exists(path) {
		path, tag, _ = strings.Cut(path, ":")
	}
	switch {
	case !exists(path):
		return image.Unpacked{}, errors.New("no such file or directory")
	case strings.HasPrefix(source, layoutPrefix):
		return image.Layout(ctx, path, tag)
	}
	return image.Archive(ctx, path, tag)
}
