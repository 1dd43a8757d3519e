package load

import (
	"context"
	"crypto/sha256"
	"sync"
	"sync/atomic"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load/image"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
)

// Options says what to load beyond a location itself, and how to reach registries.
type Options struct {
	// Manifests keeps the content of every manifest, and lets a location be plain manifests.
	Manifests bool
	// Compress keeps that content compressed.
	Compress bool
	// KeepGoing makes a file that does not parse a fault of its package, and not an error.
	KeepGoing bool
	// Bundles are directories in which to look for the bundles of a template, and for the
	// manifests of a catalog that has none.
	Bundles []string
	// Pull gets from their images the bundles that are not found there, of Packages if that is not empty.
	Pull     bool
	Packages []string
	// Only names the one package that is asked about. A catalog may then lack the sound packages
	// that this one cannot come to depend on.
	Only string

	// CAFile has more certificate authorities to trust, in PEM.
	CAFile string
	// Mirrors are tried before the registries that they stand for.
	Mirrors []image.Mirror
	// CacheDir is where pulled images and loaded catalogs are kept. If it is empty, none are.
	CacheDir string
	// Progress, if set, is called as the download of an image starts.
	// It returns what to call with the bytes received so far, and what to call at the end.
	Progress func(image string) (update func(received int64), done func())
}

// A Loader reads each bundle directory and bundle image at most once. It stops when its context
// ends, and is safe for concurrent use.
//
// Open reads one location, by the table in kinds.go. The Input that it returns makes a catalog for
// any version of OpenShift without reading again. Nothing that has been returned is changed later.
type Loader struct {
	ctx context.Context
	Options

	// supplied returns the bundle directories under Options.Bundles.
	supplied   func() ([]*bundleDir, error)
	bundleDirs memo.Once[Path, *bundleDir]
	// manifestFiles is keyed by a digest of the text.
	manifestFiles memo.Map[[sha256.Size]byte, manifestFile]
	added         memo.Once[addKey, addition]
	pulled        memo.Once[string, *bundleDir]
	// stored counts the bytes that have been put in the cache.
	stored atomic.Int64
	// listings and parsed serve the catalogs that are read in parts.
	listings memo.Once[Path, []file]
	parsed   memo.Once[Path, *fileObjects]
}

// New returns a Loader.
func New(ctx context.Context, options Options) *Loader {
	l := &Loader{ctx: ctx, Options: options}
	l.supplied = sync.OnceValues(l.readSuppliedBundles)
	return l
}

// keep returns a manifest with its content in the form that was asked for.
func (options *Options) keep(m catalog.Manifest, content func() []byte) catalog.Manifest {
	if options.Manifests {
		m.Content = content()
	}
	if options.Compress {
		return m.Compress()
	}
	return m
}

// parallel maps items on every core, until ctx ends.
func parallel[T, U any](ctx context.Context, items []T, f func(T) (U, error)) ([]U, error) {
	return group.Parallel(items, func(item T) (result U, err error) {
		if err = context.Cause(ctx); err != nil {
			return result, err
		}
		return f(item)
	})
}
