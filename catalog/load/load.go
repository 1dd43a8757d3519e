// Package load reads file-based catalogs, bundle directories, templates and images into the model.
//
// Input that does not parse, or that passes a limit, is an error. Input that parses and is not a
// valid catalog loads, with what operator-registry would refuse recorded as faults, so that one
// broken package does not hide the rest.
package load

import (
	"context"
	"io"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/loader"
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
	// OpenShift, a minor such as 4.16, picks the templates and bundles that a package directory has
	// for it. The default is the newest template, and every bundle.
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

// ErrUnmatched is the error for a semver template of which no image could be matched to a bundle.
var ErrUnmatched = loader.ErrUnmatched

// Source loads a directory, a file or an image. A directory is a file-based catalog, less what an
// .indexignore excludes, or a bundle, a package directory of bundles, or a directory of those. A
// file is a catalog or a template.
//
// An image, of a catalog or of a bundle, is HOST/REPOSITORY with a tag or digest,
// the directory of an OCI layout, or an archive from "docker save". It may also be spelt
// docker://REFERENCE, oci:DIRECTORY[:TAG] or docker-archive:FILE[:NAME:TAG].
func Source(ctx context.Context, source string, options Options) (*catalog.Catalog, error) {
	return options.load(ctx, loader.Location{Path: loader.Path{Name: source}})
}

// Reader loads one stream of YAML or JSON. Positions give it the name.
func (options Options) Reader(ctx context.Context, name string, r io.Reader) (*catalog.Catalog, error) {
	return options.load(ctx, loader.Location{Path: loader.Path{Name: name}, Stream: r})
}

func (options Options) load(ctx context.Context, at loader.Location) (*catalog.Catalog, error) {
	l := options.loader(ctx)
	in, err := l.Open(at)
	if err != nil {
		return nil, err
	}
	c, err := l.Catalog(in, options.OpenShift, options.Known)
	if err != nil {
		return nil, err
	}
	c.Notes = slices.Concat(loader.VariantOf(in, options.OpenShift).Notes, c.Notes)
	return c, nil
}

func (options Options) loader(ctx context.Context) *loader.Loader {
	return loader.New(ctx, loader.Options{
		Manifests: options.Manifests,
		Bundles:   options.Bundles,
		Pull:      options.Pull,
		Packages:  options.Packages,
		Only:      options.Only,
		CAFile:    options.CAFile,
		CacheDir:  options.CacheDir,
		Progress:  loader.ProgressTo(options.Progress),
	})
}

// Placement is where a bundle goes in a package's graph.
type Placement struct {
	Channels  []string
	Replaces  string
	Skips     []string
	SkipRange string
}

// Add returns the catalogs as they would be with a bundle directory published: in the first that has
// its package, or else the first. Its channels, and its edges, are the given ones if there are any,
// else those of its release-config.yaml, else its own. The note says which.
func (options Options) Add(ctx context.Context, catalogs []*catalog.Catalog, dir string, given Placement) (_ []*catalog.Catalog, note string, _ error) {
	return options.loader(ctx).Add(catalogs, dir, loader.Placement(given))
}

// IsImage reports whether Source takes source for an image, and so may be slow and use the disk.
func IsImage(source string) bool { return loader.IsImage(source) }

// Reference returns a source as a registry names it, if it is an image in one.
func Reference(source string) (reference string, ok bool) { return loader.Reference(source) }

// VariesByOpenShift reports whether source is a package directory with different templates for
// different versions of OpenShift.
func VariesByOpenShift(source string) bool { return loader.VariesByOpenShift(source) }

// ShareManifests gives each bundle that lacks manifests those of a bundle with the same name and
// image in another of the catalogs, as the catalogs for successive cluster versions often have.
// It must be called before the catalogs are used.
func ShareManifests(catalogs []*catalog.Catalog) {
	for lacking, completed := range loader.SharedManifests(catalogs) {
		lacking.Manifests = completed.Manifests
	}
}

// CleanCache removes all that is kept in a CacheDir, and returns how many bytes that was.
func CleanCache(dir string) (size int64, err error) { return loader.CleanCache(dir) }
