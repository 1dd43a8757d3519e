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

// Options says what to load beyond the source itself, and how to reach registries.
type Options struct {
	// Manifests keeps the content of every manifest, and lets the source be plain manifests.
	Manifests bool
	// Bundles are directories in which to look for the bundles of a template, and for the
	// manifests of a catalog that has none.
	Bundles []string
	// Pull gets from their images the bundles that are not found there, of Packages if that is not empty.
	Pull     bool
	Packages []string
	// Known are catalogs that tell which bundle an image of a template is.
	Known []*catalog.Catalog
	// OpenShift, a minor such as 4.16, picks among a package directory's templates. The default is the newest.
	OpenShift string

	// CAFile has more certificate authorities to trust, in PEM.
	CAFile string
	// CacheDir is where pulled images and loaded catalogs are kept. If it is empty, none are.
	CacheDir string
	// Only names the one package that is asked about. The catalog may then lack the sound packages
	// that this one cannot come to depend on.
	Only string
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

// Reference returns a source as a registry names it, if it is an image in one.
func Reference(source string) (reference string, ok bool) {
	return strings.CutPrefix(withPrefix(source), registryPrefix)
}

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

// Reader loads one stream of YAML or JSON. Positions give it the name.
func (options Options) Reader(ctx context.Context, name string, r io.Reader) (*catalog.Catalog, error) {
	l := &loader{ctx: ctx, Options: options}
	return l.supply(l.files(name, []file{{place: place{label: name}, alone: true, stream: r}}))
}

// Source loads a directory, a file or an image. A directory is a file-based catalog, less what an
// .indexignore excludes, or a bundle, a package directory of bundles, or a directory of those. A
// file is a catalog or a template.
//
// An image, of a catalog or of a bundle, is HOST/REPOSITORY with a tag or digest,
// the directory of an OCI layout, or an archive from "docker save". It may also be spelt
// docker://REFERENCE, oci:DIRECTORY[:TAG] or docker-archive:FILE[:NAME:TAG].
func Source(ctx context.Context, source string, options Options) (*catalog.Catalog, error) {
	l := &loader{ctx: ctx, Options: options}
	return l.supply(l.source(source))
}

func (l *loader) source(source string) (*catalog.Catalog, error) {
	if !IsImage(source) {
		c, err := l.path(source)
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
	unpacked, err := l.unpack(withPrefix(source))
	source = strings.TrimPrefix(source, registryPrefix)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	defer unpacked.Close()
	return l.directory(place{unpacked.Dir, source})
}

func (l *loader) unpack(source string) (image.Unpacked, error) {
	if reference, ok := strings.CutPrefix(source, registryPrefix); ok {
		return image.Registry{CAFile: l.CAFile, CacheDir: l.cache(imagesDir), Progress: l.Progress}.Pull(l.ctx, reference)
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
		return image.Layout(l.ctx, path, tag)
	}
	return image.Archive(l.ctx, path, tag)
}
