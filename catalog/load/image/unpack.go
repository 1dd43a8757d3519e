package image

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const (
	configsLabel  = "operators.operatorframework.io.index.configs.v1"
	databaseLabel = "operators.operatorframework.io.index.database.v1"
	bundleLabel   = "operators.operatorframework.io.bundle.mediatype.v1"

	maxBytes = 8 << 30
	maxFiles = 500_000
)

// ErrSQLite is the error for the index format that came before file-based catalogs.
var ErrSQLite = errors.New(`this is an SQLite index, which olmsim does not read: convert it with "opm migrate INDEX DIRECTORY", which needs opm 1.73 or older, and give that directory`)

// bundleRoot stands for the two directories of a bundle image, and nothing beside them.
const bundleRoot = ""

// catalogDir returns the absolute path, within the image, of its catalog, or bundleRoot.
func catalogDir(img v1.Image) (string, error) {
	config, err := img.ConfigFile()
	if err != nil {
		return "", err
	}
	switch labels := config.Config.Labels; {
	case labels[configsLabel] != "":
		return path.Join("/", labels[configsLabel]), nil
	case labels[databaseLabel] != "":
		return "", ErrSQLite
	case labels[bundleLabel] != "":
		return bundleRoot, nil
	}
	return "", fmt.Errorf("not a catalog image: it has no label %s", configsLabel)
}

// An unpacker writes the files under one directory of an image. It makes nothing but directories
// and regular files, and nothing outside its root.
type unpacker struct {
	root   *os.Root
	prefix string
	bundle bool
	// links maps each link, relative to the root, to its target in the image.
	links        map[string]string
	bytes, files int64
}

func unpack(ctx context.Context, img v1.Image, dir string) error {
	from, err := catalogDir(img)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	u := &unpacker{root: root, prefix: strings.TrimSuffix(from, "/") + "/", bundle: from == bundleRoot, links: map[string]string{}}

	if err := walk(ctx, img, u.take); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
	if err := u.copyLinks(); err != nil {
		return err
	}
	if u.files == 0 && u.bundle {
		return errors.New("the bundle image has no manifests")
	}
	if u.files == 0 {
		return fmt.Errorf("the image's label names %s as its catalog, and there are no files in it", from)
	}
	return nil
}

func (u *unpacker) take(name string, header *tar.Header, content io.Reader) error {
	relative, inside := strings.CutPrefix(name, u.prefix)
	switch {
	case !inside || u.bundle && !strings.HasPrefix(relative, "manifests/") && !strings.HasPrefix(relative, "metadata/"):
	case len(u.links) > maxFiles:
		return errTooLarge
	case header.Typeflag == tar.TypeReg:
		return u.write(relative, header.Size, content)
	case header.Typeflag == tar.TypeSymlink && !path.IsAbs(header.Linkname):
		u.links[relative] = path.Join(path.Dir(name), header.Linkname)
	case header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink:
		u.links[relative] = path.Join("/", header.Linkname)
	}
	return nil
}

var errTooLarge = errors.New("the catalog in the image is past the limit of 8 GiB or 500,000 files")

func (u *unpacker) write(name string, size int64, content io.Reader) error {
	u.files++
	if u.bytes += size; size > maxBytes || u.bytes > maxBytes || u.files > maxFiles {
		return errTooLarge
	}
	if err := u.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	f, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}

// copyLinks replaces each link with a copy of the file that it leads to.
func (u *unpacker) copyLinks() error {
	const mostHops = 40
	for _, name := range slices.Sorted(maps.Keys(u.links)) {
		target, inside := name, true
		for hops := 0; inside && u.links[target] != "" && hops < mostHops; hops++ {
			target, inside = strings.CutPrefix(u.links[target], u.prefix)
		}
		info, err := u.root.Stat(target)
		if !inside || err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("%s%s is a link to %s, which is not a file of the catalog", u.prefix, name, u.links[name])
		}
		f, err := u.root.Open(target)
		if err != nil {
			return err
		}
		if err := errors.Join(u.write(name, info.Size(), f), f.Close()); err != nil {
			return err
		}
	}
	return nil
}
