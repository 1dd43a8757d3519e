package load

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/load/image"
)

// The prefixes that say what kind of image a source is, as for skopeo.
const (
	RegistryPrefix = "docker://"
	LayoutPrefix   = "oci:"
	ArchivePrefix  = "docker-archive:"
)

var (
	registryHost = `(localhost|\[[0-9a-fA-F:]+\]|\d+(\.\d+){3}|([\w-]+\.)+[a-zA-Z]+)(:\d+)?|[\w-]+:\d+`
	// imageName wants a host and a tag or digest, so that a mistyped path is never sent to the network.
	imageName     = regexp.MustCompile(`^(` + registryHost + `)/[^:@]+[:@].+$`)
	untaggedImage = regexp.MustCompile(`^(` + registryHost + `)/[^:@.]+$`)
)

// IsImage reports whether a source is taken for an image.
func IsImage(source string) bool { return hasPrefix(withPrefix(source)) }

func isImage(at Location) bool { return at.FS == nil && IsImage(at.Name) }

// Reference returns a source as a registry names it, if it is an image in one.
func Reference(source string) (reference string, ok bool) {
	return strings.CutPrefix(withPrefix(source), RegistryPrefix)
}

func hasPrefix(source string) bool {
	prefixes := []string{RegistryPrefix, LayoutPrefix, ArchivePrefix}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(source, prefix) })
}

// withPrefix adds the prefix that an image was given without.
func withPrefix(source string) string {
	const tarMagicOffset = 257
	path := Path{Name: source}
	info, err := path.Stat()
	switch {
	case err != nil && !hasPrefix(source) && imageName.MatchString(source):
		return RegistryPrefix + source
	case err != nil:
	case info.IsDir() && path.Join("oci-layout").Exists():
		return LayoutPrefix + source
	case hasMagic(path, tarMagicOffset, "ustar\x00", "ustar  \x00"):
		return ArchivePrefix + source
	}
	return source
}

// hasMagic reports whether a regular file has one of some texts at an offset.
func hasMagic(file Path, offset int, magics ...string) bool {
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := file.Open()
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	start, _ := io.ReadAll(io.LimitReader(f, int64(offset)+16))
	found := start[min(offset, len(start)):]
	return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(found, []byte(magic)) })
}

// explainFile names the cause if a file is something that people mistake for a catalog.
// Otherwise it returns err, which may be nil.
func explainFile(file Path, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist) && untaggedImage.MatchString(file.Name):
		return fmt.Errorf("%w (if this is an image, add its tag, such as :latest)", err)
	case hasMagic(file, 0, "SQLite format 3"):
		return fmt.Errorf("%s: %w", file, image.ErrSQLite)
	case hasMagic(file, 0, "\x1f\x8b"):
		return fmt.Errorf("%s: the file is compressed: unpack it with gunzip first", file)
	}
	return err
}

// imageFiles is the files of an unpacked image, which are named after the image.
type imageFiles struct {
	disk
	dir, image string
}

func (f imageFiles) Label(name string) string {
	relative, _ := filepath.Rel(f.dir, name)
	return filepath.Join(f.image, relative)
}

func (imageFiles) OnDisk(string) bool { return false }

func (l *Loader) openImage(at Location) (Input, error) {
	return readImage(l, withPrefix(at.Name), func(dir Path) (Input, error) { return l.Open(Location{Path: dir}) })
}

// readImage calls read with the directory of an image, which may be gone afterwards.
func readImage[T any](l *Loader, source string, read func(dir Path) (T, error)) (result T, err error) {
	name := strings.TrimPrefix(source, RegistryPrefix)
	unpacked, err := l.unpack(source)
	if err != nil {
		return result, fmt.Errorf("%s: %w", name, err)
	}
	defer unpacked.Close()
	return read(Path{imageFiles{dir: unpacked.Dir, image: name}, unpacked.Dir})
}

func (l *Loader) unpack(source string) (image.Unpacked, error) {
	if reference, ok := strings.CutPrefix(source, RegistryPrefix); ok {
		registry := image.Registry{CAFile: l.CAFile, Mirrors: l.Mirrors, CacheDir: l.cache(imagesDir)}
		if l.Progress != nil {
			var done func()
			registry.Progress, done = l.Progress(reference)
			defer done()
		}
		return registry.Pull(l.ctx, reference)
	}
	_, path, _ := strings.Cut(source, ":")
	tag := ""
	if !(Path{Name: path}).Exists() {
		path, tag, _ = strings.Cut(path, ":")
	}
	switch {
	case !(Path{Name: path}).Exists():
		return image.Unpacked{}, errors.New("no such file or directory")
	case strings.HasPrefix(source, LayoutPrefix):
		return image.Layout(l.ctx, path, tag)
	}
	return image.Archive(l.ctx, path, tag)
}

// pull reads the bundle in an image.
func (l *Loader) pull(reference string) (*bundleDir, error) {
	return l.pulled.Get(reference, func() (*bundleDir, error) {
		return readImage(l, RegistryPrefix+reference, func(root Path) (*bundleDir, error) {
			dir, ok := BundleAt(root)
			if !ok {
				return nil, fmt.Errorf("%s: not the image of a bundle", reference)
			}
			return l.readBundleDir(dir)
		})
	})
}
