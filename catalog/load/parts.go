package load

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

// Part is some of a location's files that can be read without the others.
type Part struct {
	// Name is that of an entry of the directory, for Location.Parts. It is empty for the whole location.
	Name  string
	Files []File
}

// File is one file of a Part.
type File struct {
	Path
	// Relative is its name from the location.
	Relative string
	Size     int64
}

// Parts lists the files of a location. It returns false for one whose files are not at hand, such as an image.
func (l *Loader) Parts(at Location) (parts []Part, ok bool, err error) {
	split := kindOf(at).parts
	if split == nil {
		return nil, false, nil
	}
	parts, err = split(l, at)
	return parts, true, err
}

func (l *Loader) partsOfBundle(at Location) ([]Part, error) {
	dir, _ := BundleAt(at.Path)
	files, err := filesUnder(dir, ".")
	return []Part{{Files: files}}, err
}

func (l *Loader) partsOfPackageDir(at Location) ([]Part, error) {
	files, err := filesUnder(at.Path, ".")
	return []Part{{Files: files}}, err
}

func (l *Loader) partsOfPackageDirs(at Location) ([]Part, error) {
	return parallel(l.ctx, packageDirsIn(at), func(dir Path) (Part, error) {
		files, err := filesUnder(at.Path, filepath.Base(dir.Name))
		return Part{filepath.Base(dir.Name), files}, err
	})
}

func (l *Loader) partsOfCatalogDir(at Location) ([]Part, error) {
	files, err := l.catalogFiles(at)
	return group.Map(group.By(files, file.part), func(files []file) Part {
		return Part{files[0].part(), group.Map(files, func(f file) File { return f.File })}
	}), err
}

// partsOfFile counts the package directory that a template lies in, since its bundles are read with it.
func (l *Loader) partsOfFile(at Location) ([]Part, error) {
	if dir, ok := packageDirOfTemplate(at.Path); ok {
		return l.partsOfPackageDir(Location{Path: dir})
	}
	info, err := at.Stat()
	if err != nil {
		return nil, document.FileError(at.String(), err)
	}
	return []Part{{Files: []File{{Path: at.Path, Size: info.Size()}}}}, nil
}

// filesUnder lists the files of a bundle or a package directory. It follows links, as reading them
// does, and no deeper than reading them does.
func filesUnder(root Path, dir string) ([]File, error) {
	const deepest = 3 // VERSION/bundle/manifests
	var files []File
	var visit func(dir string, depth int) error
	visit = func(dir string, depth int) error {
		for _, entry := range root.Join(dir).Entries() {
			relative := filepath.Join(dir, entry.Name())
			info, err := root.Join(relative).Stat()
			switch {
			case err != nil && entry.Type() == fs.ModeSymlink:
			case err != nil:
				return document.FileError(root.Join(relative).String(), err)
			case info.Mode().IsRegular():
				files = append(files, File{root.Join(relative), relative, info.Size()})
			case info.IsDir() && depth < deepest:
				if err := visit(relative, depth+1); err != nil {
					return err
				}
			}
		}
		return nil
	}
	err := visit(dir, 0)
	return slices.Clip(files), err
}
