package patch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/olmsim/olmsim/internal/document"
)

// Write makes all of the changes, or none. Every new text is on disk before the first file is
// replaced, and each is replaced by a rename. So a kill leaves each file either old or new.
func Write(changes []Change) error { return write(changes, (*draft).commit) }

func write(changes []Change, commit func(*draft) error) error {
	var drafts []*draft
	defer func() {
		for _, d := range slices.Backward(drafts) {
			d.discard()
		}
	}()
	for _, c := range changes {
		d, err := c.prepare()
		if err != nil {
			return fmt.Errorf("%w; no file was changed", document.FileError(c.File, err))
		}
		drafts = append(drafts, d)
	}
	for i, d := range drafts {
		if err := commit(d); err != nil {
			return fmt.Errorf("%w; %s", document.FileError(changes[i].File, err), undo(changes[:i]))
		}
		d.discard()
	}
	return nil
}

// undo takes back changes that have been written, and says how that went.
func undo(changes []Change) string {
	outcome := "no file was changed"
	for _, c := range changes {
		if err := c.undo(); err != nil {
			outcome = fmt.Sprintf("some files could not be changed back, such as %v", document.FileError(c.File, err))
		}
	}
	return outcome
}

func (c Change) prepare() (*draft, error) {
	if c.isNew {
		return prepareNew(c.Path, c.After())
	}
	return prepare(c.Path, c.before, c.After())
}

func (c Change) undo() error {
	if c.isNew {
		return os.Remove(c.Path)
	}
	d, err := prepare(c.Path, c.After(), c.before)
	if err != nil {
		return err
	}
	defer d.discard()
	return d.commit()
}

// A draft is the next text of the file at path, in a temporary file near it.
type draft struct {
	path string
	file *os.File
	// shelter is the directory of the temporary file, and is empty for as long as that has no name.
	shelter string
	// made has the directories that were made for a new file, deepest first.
	made []string
}

// prepare returns a draft for a file that may be written, and still has the text that was edited.
func prepare(path, before, after string) (*draft, error) {
	old, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = old.Close() }()
	info, err := old.Stat()
	if err != nil {
		return nil, err
	}
	if text, err := io.ReadAll(old); err != nil {
		return nil, err
	} else if string(text) != before {
		return nil, errors.New("it has changed meanwhile")
	}

	d, err := newDraft(path, info)
	if err != nil {
		return nil, err
	}
	_, err = d.file.WriteString(after)
	if err = errors.Join(err, d.file.Chmod(info.Mode()), d.file.Sync()); err != nil {
		d.discard()
		return nil, err
	}
	return d, nil
}

func (d *draft) commit() error {
	if err := errors.Join(d.link(), d.file.Close()); err != nil {
		return err
	}
	return os.Rename(d.name(), d.path)
}

// discard may be called after commit, and more than once.
func (d *draft) discard() {
	_ = d.file.Close() // It may be nil.
	if d.shelter != "" {
		_ = os.Remove(d.name()) // It must not outlast what hides it.
		_ = os.RemoveAll(d.shelter)
	}
	for _, dir := range d.made {
		_ = os.Remove(dir) // It stays if the file is in it.
	}
}

func (d *draft) name() string { return filepath.Join(d.shelter, "draft") }

// makeShelter makes a directory beside the file that opm passes over. opm reads every other file in
// a catalog, so a draft that a kill left behind would break it.
func (d *draft) makeShelter() (err error) {
	if d.shelter, err = os.MkdirTemp(filepath.Dir(d.path), ".olmsim-"); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(d.shelter, ".indexignore"), []byte("*\n"), 0o600)
}

// open makes the temporary file, in a shelter.
func (d *draft) open() error {
	err := d.makeShelter()
	if err == nil {
		d.file, err = os.Create(d.name())
	}
	return err
}

func newNamedDraft(path string) (*draft, error) {
	d := &draft{path: path}
	if err := d.open(); err != nil {
		d.discard()
		return nil, err
	}
	return d, nil
}
