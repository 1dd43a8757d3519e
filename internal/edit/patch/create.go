package patch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Canonical returns the one absolute path of a file, which need not exist yet.
func Canonical(name string) string {
	absolute, _ := filepath.Abs(name)
	if path, err := filepath.EvalSymlinks(absolute); err == nil {
		return path
	}
	if dir := filepath.Dir(absolute); dir != absolute {
		return filepath.Join(Canonical(dir), filepath.Base(absolute))
	}
	return absolute
}

// creation returns the change of an edit that Creates its file.
func creation(e Edit) (Change, error) {
	if _, err := os.Lstat(e.File); !errors.Is(err, fs.ErrNotExist) {
		return Change{}, fmt.Errorf("%s would be made, and is there already", e.File)
	}
	c := Change{File: e.File, Path: Canonical(e.File), isNew: true}
	var err error
	c.Hunks, err = hunks("", []Edit{e})
	return c, err
}

// prepareNew returns a draft for a file that is not there. It makes the directories that it needs.
func prepareNew(path, text string) (*draft, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("it has been made meanwhile")
	}
	var made []string
	for dir := filepath.Dir(path); !isDir(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		made = append(made, dir)
	}
	d := &draft{path: path, made: made}
	err := os.MkdirAll(filepath.Dir(path), 0o777) //nolint:gosec // The umask decides, as for any file of a repository.
	if err == nil {
		err = d.open()
	}
	if err == nil {
		_, err = d.file.WriteString(text)
		err = errors.Join(err, d.file.Sync())
	}
	if err != nil {
		d.discard()
		return nil, err
	}
	return d, nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
