package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/joelanford/ignore"
	"golang.org/x/sync/errgroup"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

const ignoreFile = ".indexignore"

// A file is one of a file-based catalog. Relative is empty if it is the whole location.
type file struct {
	File
	// stream is set for a file that is not on disk, and err for one that cannot be read.
	stream io.Reader
	err    error
}

// part returns the entry of the catalog's directory that the file is, or lies under.
func (f file) part() string {
	first, _, _ := strings.Cut(f.Relative, string(filepath.Separator))
	return first
}

func (f file) open() (io.ReadCloser, error) {
	if f.stream != nil {
		return io.NopCloser(f.stream), nil
	}
	if err := cmp.Or(f.err, document.CheckSize(f.String(), f.Size)); err != nil {
		return nil, err
	}
	return f.Open()
}

func isStream(at Location) bool { return at.Stream != nil }

func (l *Loader) openStream(at Location) (Input, error) {
	return l.openFiles(at.Path, []file{{File: File{Path: at.Path}, stream: at.Stream}})
}

func (l *Loader) openFile(at Location) (Input, error) {
	info, err := at.Stat()
	if err != nil {
		return nil, explainFile(at.Path, document.FileError(at.String(), err))
	}
	if err := explainFile(at.Path, nil); info.Mode().IsRegular() && err != nil {
		return nil, err
	}
	return l.openCached(at.Path, []file{{File: File{Path: at.Path, Size: info.Size()}}})
}

func (l *Loader) openCatalogDir(at Location) (Input, error) {
	files, err := l.catalogFiles(at)
	if err != nil {
		return nil, err
	}
	in, err := l.openCatalogFiles(at, files)
	if fixed, ok := in.(fixedCatalog); ok {
		in = fixedCatalog{warnOfEmpty(fixed.Catalog, files)}
	}
	return in, err
}

func (l *Loader) openCatalogFiles(at Location, files []file) (Input, error) {
	if at.Parts == nil {
		return l.openCached(at.Path, files)
	}
	// A part is read several times: to learn what it holds, for the catalog, and for the base.
	parsed, err := parallel(l.ctx, files, func(f file) (*fileObjects, error) {
		f.Path = f.Canonical()
		return l.parsed.Get(f.Path, func() (*fileObjects, error) {
			parsed, err := l.parse([]file{f}, discard)
			if err != nil {
				return nil, err
			}
			return parsed[0], nil
		})
	})
	if err != nil {
		return nil, err
	}
	return fixedCatalog{assembleFiles(at.String(), parsed)}, nil
}

func (l *Loader) catalogFiles(at Location) ([]file, error) {
	all, err := l.listings.Get(at.Path, func() ([]file, error) { return listCatalog(at.Path) })
	if at.Parts == nil {
		return all, err
	}
	return slices.DeleteFunc(slices.Clone(all), func(f file) bool { return !at.includes(f.Relative) }), err
}

// listCatalog returns the files that opm would read.
func listCatalog(root Path) ([]file, error) {
	ignored, err := ignore.NewMatcher(subtree{root}, ignoreFile)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	var files []file
	err = fs.WalkDir(subtree{root}, ".", func(name string, entry fs.DirEntry, err error) error {
		f := file{File: File{Path: root.Join(name), Relative: filepath.FromSlash(name)}}
		if err != nil {
			return document.FileError(f.String(), err)
		}
		if entry.IsDir() || entry.Name() == ignoreFile || ignored.Match(f.Relative, false) {
			return nil
		}
		switch info, err := f.Stat(); {
		case err != nil:
			f.err = document.FileError(f.String(), err)
		case !info.Mode().IsRegular():
			f.err = fmt.Errorf("%s: not a regular file (links to directories are not followed, by opm either): list it in %s", f, ignoreFile)
		default:
			f.Size = info.Size()
		}
		files = append(files, f)
		return nil
	})
	return files, err
}

func discard() io.Writer { return io.Discard }

// openFiles reads the files of a location without the cache.
func (l *Loader) openFiles(location Path, files []file) (Input, error) {
	parsed, err := l.parse(files, discard)
	if err != nil {
		return nil, err
	}
	return l.inputOf(location, files, parsed)
}

// inputOf takes a location that is one file for a template, if it holds one.
func (l *Loader) inputOf(location Path, files []file, parsed []*fileObjects) (Input, error) {
	if len(files) == 1 && files[0].Relative == "" && parsed[0].template != nil {
		return l.openTemplate(location, *parsed[0].template)
	}
	return fixedCatalog{assembleFiles(location.String(), parsed)}, nil
}

// A parsedPiece is the outcome for one piece of a file.
type parsedPiece struct {
	objects *fileObjects
	err     error
}

// parse reads files one after the other, and their pieces on every core. Of several errors it
// returns the first in the files, so always the same. It copies each file to a writer from tee.
func (l *Loader) parse(files []file, tee func() io.Writer) ([]*fileObjects, error) {
	var failed atomic.Bool
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0) + 1)
	pieces := make([][]*parsedPiece, len(files))
	read := func(i int) error {
		r, err := files[i].open()
		if err != nil {
			return err
		}
		defer func() { _ = r.Close() }()
		for piece, err := range document.Pieces(files[i].String(), io.TeeReader(r, tee())) {
			if err = cmp.Or(err, context.Cause(l.ctx)); err != nil || failed.Load() {
				return err
			}
			result := &parsedPiece{}
			pieces[i] = append(pieces[i], result)
			workers.Go(func() error {
				defer piece.Release()
				result.objects, result.err = readPiece(piece, &l.Options)
				if result.err != nil && !l.tolerates(result.err) {
					failed.Store(true)
				}
				return nil
			})
		}
		return nil
	}
	for i := 0; i < len(files) && !failed.Load(); i++ {
		if err := read(i); err != nil {
			pieces[i] = append(pieces[i], &parsedPiece{&fileObjects{}, err})
			failed.Store(true)
		}
	}
	_ = workers.Wait() // The errors are in the pieces.

	parsed := make([]*fileObjects, len(files))
	for i, f := range files {
		var err error
		if parsed[i], err = l.joinPieces(f, pieces[i]); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

func (l *Loader) joinPieces(f file, pieces []*parsedPiece) (*fileObjects, error) {
	whole := &fileObjects{}
	var syntaxErr error
	for _, piece := range pieces {
		if piece.err != nil && !l.tolerates(piece.err) {
			return nil, f.advise(piece.err)
		}
		syntaxErr = cmp.Or(syntaxErr, piece.err)
		whole.objects = append(whole.objects, piece.objects.objects...)
		whole.warnings = append(whole.warnings, piece.objects.warnings...)
		whole.template = cmp.Or(whole.template, piece.objects.template)
	}
	if syntaxErr != nil {
		whole.unreadable = true
		for _, pkg := range f.packagesNamed(whole.objects) {
			whole.objects = append(whole.objects, unreadableObject(pkg, f.advise(syntaxErr)))
		}
	}
	if len(whole.objects) == 0 && f.Relative != "" && IsDataFile(f.Name) {
		const message = "it holds nothing of a package"
		whole.warnings = append(whole.warnings, catalog.Fault{Kind: catalog.FaultNoContent, Position: catalog.Position{File: f.String()}, Message: message})
	}
	return whole, nil
}

// advise adds the likely remedy for a file that is no part of the catalog, and does not parse.
func (f file) advise(err error) error {
	placed, ok := errors.AsType[*document.Error](err)
	if !ok || f.Relative == "" || IsDataFile(f.Name) {
		return err
	}
	advised := *placed
	advised.Message += fmt.Sprintf(" (like opm, olmsim reads every file in a catalog: list this one in %s)", ignoreFile)
	return &advised
}
