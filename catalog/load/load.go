// Package load reads file-based catalogs, bundle directories, templates and images into the model.
//
// Input that does not parse, or that passes a limit, is an error. Input that parses and is not a
// valid catalog loads, with what operator-registry would refuse recorded as faults, so that one
// broken package does not hide the rest.
package load

import (
	"context"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
)

// Catalogs loads each source as Source does, with its manifests. A catalog is named after its
// source: set Name to that of its CatalogSource, and Priority and Namespace, if they matter.
func Catalogs(ctx context.Context, options Options, sources ...string) ([]*catalog.Catalog, error) {
	options.Manifests = true
	l := New(ctx, options)
	var all []*catalog.Catalog
	for _, source := range sources {
		c, err := l.whole(Location{Path: Path{Name: source}}, all)
		if err != nil {
			return nil, err
		}
		c.Name = DefaultName(source)
		all = append(all, c)
	}
	return all, nil
}

// DefaultName returns the name that a source gives its catalog. An image is named after its repository.
func DefaultName(source string) string {
	if _, err := os.Stat(source); err == nil {
		return Path{Name: source}.Base()
	}
	repository, _, _ := strings.Cut(source, "@")
	name, _, _ := strings.Cut(path.Base(repository), ":")
	return name
}

// Source loads a directory, a file or an image. A directory is a file-based catalog, less what an
// .indexignore excludes, or a bundle, a package directory of bundles, or a directory of those. A
// file is a catalog or a template.
//
// An image, of a catalog or of a bundle, is HOST/REPOSITORY with a tag or digest,
// the directory of an OCI layout, or an archive from "docker save". It may also be spelt
// docker://REFERENCE, oci:DIRECTORY[:TAG] or docker-archive:FILE[:NAME:TAG].
//
// The known catalogs tell which bundle an image of a template is.
func Source(ctx context.Context, source string, options Options, known ...*catalog.Catalog) (*catalog.Catalog, error) {
	return New(ctx, options).whole(Location{Path: Path{Name: source}}, known)
}

// Reader loads one stream of YAML or JSON. Positions give it the name.
func (options Options) Reader(ctx context.Context, name string, r io.Reader) (*catalog.Catalog, error) {
	return New(ctx, options).whole(Location{Path: Path{Name: name}, Stream: r}, nil)
}

// whole returns the catalog of a location for no cluster in particular.
func (l *Loader) whole(at Location, known []*catalog.Catalog) (*catalog.Catalog, error) {
	in, err := l.Open(at)
	if err != nil {
		return nil, err
	}
	c, err := l.Catalog(in, "", known)
	if err != nil {
		return nil, err
	}
	c.Notes = slices.Concat(VariantOf(in, "").Notes, c.Notes)
	return c, nil
}
