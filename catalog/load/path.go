package load

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/document"
)

// A FileSystem has files under the names that the operating system would take. It must be comparable.
type FileSystem interface {
	Open(name string) (fs.File, error)
	Stat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	// Label returns what positions and errors call a file.
	Label(name string) string
	// OnDisk reports whether the file or directory of that name on disk is known to be the same.
	OnDisk(name string) bool
}

// disk is the operating system's files.
type disk struct{}

func (disk) Open(name string) (fs.File, error)          { return os.Open(name) }
func (disk) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
func (disk) Label(name string) string                   { return name }
func (disk) OnDisk(string) bool                         { return true }

// Path names a file or a directory. FS is nil for one on disk.
type Path struct {
	FS   FileSystem
	Name string
}

func (p Path) files() FileSystem {
	if p.FS == nil {
		return disk{}
	}
	return p.FS
}

// Join returns a path relative to p.
func (p Path) Join(name string) Path { return Path{p.FS, filepath.Join(p.Name, name)} }

func (p Path) String() string { return p.files().Label(p.Name) }

// Stat follows links.
func (p Path) Stat() (fs.FileInfo, error) { return p.files().Stat(p.Name) }

// Open opens a file for reading.
func (p Path) Open() (fs.File, error) {
	f, err := p.files().Open(p.Name)
	if err != nil {
		return nil, document.FileError(p.String(), err)
	}
	return f, nil
}

// Exists reports whether there is anything at p.
func (p Path) Exists() bool {
	_, err := p.Stat()
	return err == nil
}

// IsDir reports whether p is a directory, or a link to one.
func (p Path) IsDir() bool {
	info, err := p.Stat()
	return err == nil && info.IsDir()
}

// Canonical returns the path on disk if that is the same, so that it is read only once.
func (p Path) Canonical() Path {
	if p.files().OnDisk(p.Name) {
		return Path{Name: p.Name}
	}
	return p
}

// Base returns the last element of the absolute path.
func (p Path) Base() string {
	absolute, _ := filepath.Abs(p.Name)
	return filepath.Base(cmp.Or(absolute, p.Name))
}

// Entries returns what a directory holds, less what is hidden. One that cannot be read holds nothing.
func (p Path) Entries() []fs.DirEntry {
	entries, _ := p.files().ReadDir(p.Name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
}

func (p Path) subdirectories() []Path {
	var found []Path
	for _, entry := range p.Entries() {
		sub := p.Join(entry.Name())
		if entry.IsDir() || entry.Type() == fs.ModeSymlink && sub.IsDir() {
			found = append(found, sub)
		}
	}
	return found
}

// read returns the text of a file.
func (p Path) read() ([]byte, error) {
	f, err := p.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, document.FileError(p.String(), err)
	}
	return document.Read(p.String(), f, info.Size())
}

// IsDataFile reports whether a name is that of a YAML or JSON file.
func IsDataFile(name string) bool { return document.IsDataFile(name) }

// A subtree is a directory as an fs.FS.
type subtree struct{ root Path }

func (t subtree) Open(name string) (fs.File, error) {
	return t.root.files().Open(t.root.Join(name).Name)
}

func (t subtree) Stat(name string) (fs.FileInfo, error) { return t.root.Join(name).Stat() }

func (t subtree) ReadDir(name string) ([]fs.DirEntry, error) {
	return t.root.files().ReadDir(t.root.Join(name).Name)
}
