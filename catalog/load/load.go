// Package load reads file-based catalogs, bundle directories, templates and images into the model.
//
// Input that does not parse, or that passes a limit, is an error. Input that parses and is not a
// valid catalog loads, with what operator-registry would refuse recorded as faults, so that one
// broken package does not hide the rest.
package load

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/joelanford/ignore"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

const ignoreFile = ".indexignore"

// A loader is one call's options, and what it has read for them.
type loader struct {
	ctx context.Context
	Options
	// supplied has the bundles under Options.Bundles, once they have been read.
	supplied []*bundleDir
	// templated is set once the catalog depends on more than its own files.
	templated bool
}

func (l *loader) path(path string) (*catalog.Catalog, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, document.FileError(path, err)
	}
	if info.IsDir() {
		return l.directory(place{path, path})
	}
	return l.files(path, []file{{place: place{path, path}, size: info.Size(), alone: true}})
}

// A place is a path on disk, and the name that positions give it.
type place struct{ path, label string }

func (p place) join(name string) place {
	return place{filepath.Join(p.path, name), filepath.Join(p.label, name)}
}

func (p place) read() ([]byte, error) {
	r, err := os.Open(p.path)
	if err != nil {
		return nil, document.FileError(p.label, err)
	}
	defer func() { _ = r.Close() }()
	info, err := r.Stat()
	if err != nil {
		return nil, document.FileError(p.label, err)
	}
	return document.Read(p.label, r, info.Size())
}

func (l *loader) directory(root place) (*catalog.Catalog, error) {
	if c, ok, err := l.bundleTree(root); ok {
		return c, err
	}
	files, err := listFiles(root)
	if err != nil {
		return nil, err
	}
	return l.files(root.label, files)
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

func listFiles(root place) ([]file, error) {
	tree := os.DirFS(root.path)
	ignored, err := ignore.NewMatcher(tree, ignoreFile)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root.label, err)
	}
	var files []file
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		f := file{place: root.join(name)}
		if err != nil {
			return document.FileError(f.label, err)
		}
		if entry.IsDir() || entry.Name() == ignoreFile || ignored.Match(filepath.FromSlash(name), false) {
			return nil
		}
		info, err := os.Stat(f.path)
		if err != nil {
			return document.FileError(f.label, err)
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s: not a regular file (links to directories are not followed, by opm either): list it in %s", f.label, ignoreFile)
		}
		f.size = info.Size()
		files = append(files, f)
		return nil
	})
	return files, err
}
