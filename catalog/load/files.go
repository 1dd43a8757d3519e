package load

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

type file struct {
	place
	size int64
	// alone is set for a source that is one file, and stream for one that is not on disk.
	alone  bool
	stream io.Reader
}

func (f file) open() (io.ReadCloser, error) {
	if f.stream != nil {
		return io.NopCloser(f.stream), nil
	}
	if err := document.CheckSize(f.label, f.size); err != nil {
		return nil, err
	}
	r, err := os.Open(f.path)
	if err != nil {
		return nil, document.FileError(f.label, err)
	}
	return r, nil
}

// parse reads the files of a source one after the other, and their pieces on every core. Of several
// errors it returns the first in the files, so always the same. It copies each file to a writer from seen.
func (l *loader) parse(source string, files []file, seen func() io.Writer) (*catalog.Catalog, error) {
	type result struct {
		objects *fileObjects
		err     error
	}
	var results []*result
	var failed atomic.Bool
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0) + 1)
	read := func(f file) error {
		r, err := f.open()
		if err != nil {
			return err
		}
		defer func() { _ = r.Close() }()
		for piece, err := range document.Pieces(f.label, io.TeeReader(r, seen())) {
			if err = cmp.Or(err, context.Cause(l.ctx)); err != nil || failed.Load() {
				return err
			}
			res := &result{}
			results = append(results, res)
			workers.Go(func() error {
				defer piece.Release()
				if res.objects, res.err = readObjects(piece, l.Manifests); res.err != nil {
					res.err = f.advise(res.err)
					failed.Store(true)
				}
				return nil
			})
		}
		return nil
	}
	var unread error
	for i := 0; i < len(files) && unread == nil && !failed.Load(); i++ {
		unread = read(files[i])
	}
	_ = workers.Wait()
	if err := cmp.Or(append(group.Map(results, func(r *result) error { return r.err }), unread)...); err != nil {
		return nil, err
	}
	objects := group.Map(results, func(r *result) *fileObjects { return r.objects })
	if i := slices.IndexFunc(objects, func(o *fileObjects) bool { return o.template != nil }); i >= 0 && files[0].alone {
		l.templated = true
		return l.loneTemplate(source, *objects[i].template)
	}
	return assembleFiles(source, objects), nil
}

func (f file) advise(err error) error {
	if f.alone || slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(f.path)) {
		return err
	}
	return fmt.Errorf("%w (like opm, olmsim reads every file in a catalog: list this one in %s)", err, ignoreFile)
}
