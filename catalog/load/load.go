// Package load reads file-based catalogs into the model.
//
// Input that does not parse, or that passes a limit, is an error. Input that parses and is not a
// valid catalog loads, with what operator-registry would refuse recorded as faults, so that one
// broken package does not hide the rest.
package load

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/joelanford/ignore"
	"golang.org/x/sync/errgroup"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

const ignoreFile = ".indexignore"

// Path loads a file, or all the files under a directory that no .indexignore excludes.
func Path(path string) (*catalog.Catalog, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, document.FileError(path, err)
	}
	if info.IsDir() {
		return directory(context.Background(), path, path)
	}
	text, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return single(path, text)
}

// Reader loads one stream of YAML or JSON. Positions name it as file.
func Reader(file string, r io.Reader) (*catalog.Catalog, error) {
	text, err := document.Read(file, r, 0)
	if err != nil {
		return nil, err
	}
	return single(file, text)
}

func single(file string, text []byte) (*catalog.Catalog, error) {
	objects, err := readObjects(file, text)
	if err != nil {
		return nil, err
	}
	return assemble([]*fileObjects{objects}), nil
}

// directory loads the files under root. Positions name them as if root were label.
func directory(ctx context.Context, root, label string) (*catalog.Catalog, error) {
	files, err := listFiles(root, label)
	if err != nil {
		return nil, err
	}
	objects := make([]*fileObjects, len(files))
	errs := make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	// The largest files go first, so that no core is left with one of them at the end.
	for _, f := range slices.SortedFunc(slices.Values(files), func(a, b file) int { return cmp.Compare(b.size, a.size) }) {
		group.Go(func() error {
			if errs[f.index] = context.Cause(ctx); errs[f.index] == nil {
				objects[f.index], errs[f.index] = f.read()
			}
			return nil
		})
	}
	_ = group.Wait() // The first error is taken by name below, so that it is always the same.
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return assemble(objects), nil
}

type file struct {
	index       int
	path, label string
	size        int64
}

func (f file) read() (*fileObjects, error) {
	r, err := os.Open(f.path)
	if err != nil {
		return nil, document.FileError(f.label, err)
	}
	defer func() { _ = r.Close() }()
	text, err := document.Read(f.label, r, f.size)
	if err != nil {
		return nil, err
	}
	objects, err := readObjects(f.label, text)
	if err != nil && !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(f.path)) {
		err = fmt.Errorf("%w (like opm, olmsim reads every file in a catalog: list this one in %s)", err, ignoreFile)
	}
	return objects, err
}

func listFiles(root, label string) ([]file, error) {
	tree := os.DirFS(root)
	ignored, err := ignore.NewMatcher(tree, ignoreFile)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label, err)
	}
	var files []file
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		f := file{index: len(files), path: filepath.Join(root, name), label: filepath.Join(label, name)}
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
