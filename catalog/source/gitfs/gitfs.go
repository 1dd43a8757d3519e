// Package gitfs reads the files of a repository as they were at a revision, and writes nothing.
//
// A file that has not changed since is read from the working tree, so the cost follows the change.
//
// Nothing in it is promised.
package gitfs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/olmsim/olmsim/internal/memo"
)

// ErrNoRevision means that a path is in no repository, or that the repository has no such revision.
var ErrNoRevision = errors.New("no such git revision")

// FS is one revision. It takes the names that files have in the working tree.
type FS struct {
	*tree
	revision string
	// The directory dir lies at prefix in the working tree. That may differ from what their names
	// suggest, if there are links on the way.
	dir, prefix string
}

// A tree is one commit, as it relates to a working tree.
type tree struct {
	ctx context.Context
	// top is the root of the working tree.
	top, commit string
	// entries has every file and directory of the commit, by its path from top.
	entries map[string]*entry
	// changed has the paths that differ in the working tree, and the directories above them.
	changed map[string]bool
}

// Revisions lists each commit once, for however many directories it is opened. The zero value is ready for use.
type Revisions struct {
	trees memo.Once[[2]string, *tree]
}

// Open returns a revision of the repository that a directory is in.
func (r *Revisions) Open(ctx context.Context, revision, dir string) (*FS, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	here := &tree{ctx: ctx, top: absolute}
	out, err := here.git("rev-parse", "--show-toplevel", "--show-prefix", "--verify", "--end-of-options", revision+"^{commit}")
	lines := strings.Split(string(out), "\n")
	if err != nil || len(lines) < 3 {
		return nil, fmt.Errorf("%w (%w)", ErrNoRevision, err)
	}
	top, prefix, commit := lines[0], lines[1], lines[2]
	t, err := r.trees.Get([2]string{top, commit}, func() (*tree, error) {
		t := &tree{ctx: ctx, top: top, commit: commit, changed: map[string]bool{}}
		return t, cmp.Or(t.listEntries(), t.listChanges())
	})
	return &FS{tree: t, revision: revision, dir: absolute, prefix: prefix}, err
}

func (t *tree) git(args ...string) ([]byte, error) {
	out, err := exec.CommandContext(t.ctx, "git", append([]string{"-C", t.top}, args...)...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

// records runs a command whose output is separated by NUL.
func (t *tree) records(args ...string) ([]string, error) {
	out, err := t.git(args...)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

func (t *tree) listEntries() error {
	records, err := t.records("ls-tree", "-r", "-t", "-l", "-z", t.commit)
	if err != nil {
		return err
	}
	t.entries = map[string]*entry{".": {name: ".", mode: fs.ModeDir}}
	for _, record := range records {
		description, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(description) // mode, type, object, size
		e := &entry{name: path.Base(name), object: fields[2]}
		e.size, _ = strconv.ParseInt(fields[3], 10, 64) // A directory has none.
		switch fields[0] {
		case "040000":
			e.mode = fs.ModeDir
		case "160000":
			e.mode, e.submodule = fs.ModeDir, true
		case "120000":
			e.mode = fs.ModeSymlink
		}
		t.entries[name] = e
		parent := t.entries[path.Dir(name)]
		parent.children = append(parent.children, fs.FileInfoToDirEntry(e))
	}
	return nil
}

func (t *tree) listChanges() error {
	changed, err := t.records("diff", "--name-only", "--no-renames", "--no-relative", "-z", t.commit, "--")
	if err != nil {
		return err
	}
	// Beside untracked files (?), git does not compare those that are marked as unchanged, or
	// that a sparse checkout leaves out.
	tagged, err := t.records("ls-files", "-v", "--cached", "--others", "--directory", "-z")
	if err != nil {
		return err
	}
	for _, record := range tagged {
		if tag, name, _ := strings.Cut(record, " "); tag != "H" {
			changed = append(changed, strings.TrimSuffix(name, "/"))
		}
	}
	// What a link leads to may have changed, wherever that is.
	for name, e := range t.entries {
		if e.mode == fs.ModeSymlink {
			changed = append(changed, name)
		}
	}
	for _, name := range changed {
		for ; !t.changed[name]; name = path.Dir(name) {
			t.changed[name] = true
		}
	}
	return nil
}

// fromTop returns the path of a name from the root of the working tree.
func (f *FS) fromTop(name string) string {
	absolute, _ := filepath.Abs(name)
	relative, _ := filepath.Rel(f.dir, absolute)
	return path.Join(f.prefix, filepath.ToSlash(relative))
}

// resolve follows the links in a path from top. The entry is nil for what is not the revision's to
// tell: a path outside the repository, or in a submodule that has not changed.
func (f *FS) resolve(name string) (resolved string, e *entry, err error) {
	const mostLinks = 40
	rest := strings.Split(name, "/")
	resolved, e = ".", f.entries["."]
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		if !filepath.IsLocal(next) || e.submodule && !f.changed[resolved] {
			return path.Join(next, path.Join(rest...)), nil, nil
		}
		found := f.entries[next]
		if found == nil {
			return "", nil, fs.ErrNotExist
		}
		if found.mode != fs.ModeSymlink {
			resolved, e = next, found
			continue
		}
		if links++; links > mostLinks {
			return "", nil, errors.New("too many levels of symbolic links")
		}
		content, err := f.git("cat-file", "blob", found.object)
		if err != nil {
			return "", nil, err
		}
		target := string(content)
		if filepath.IsAbs(target) {
			target, _ = filepath.Rel(filepath.Join(f.top, resolved), target)
		}
		rest = append(strings.Split(filepath.ToSlash(target), "/"), rest...)
	}
	if e.submodule && !f.changed[resolved] {
		return resolved, nil, nil
	}
	return resolved, e, nil
}

// Stat follows links.
func (f *FS) Stat(name string) (fs.FileInfo, error) {
	resolved, e, err := f.resolve(f.fromTop(name))
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return os.Stat(filepath.Join(f.top, resolved))
	}
	return e, nil
}

// ReadDir returns the entries of a directory, by name.
func (f *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	resolved, e, err := f.resolve(f.fromTop(name))
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return os.ReadDir(filepath.Join(f.top, resolved))
	}
	byName := func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }
	return slices.SortedFunc(slices.Values(e.children), byName), nil
}

// Open opens a file as a checkout would write it, with git's filters applied.
func (f *FS) Open(name string) (fs.File, error) {
	resolved, e, err := f.resolve(f.fromTop(name))
	switch {
	case err != nil:
		return nil, err
	case e == nil || !f.changed[resolved]:
		return os.Open(filepath.Join(f.top, resolved))
	}
	content, err := f.git("cat-file", "--filters", f.commit+":"+resolved)
	if err != nil {
		return nil, err
	}
	return blob{bytes.NewReader(content), e}, nil
}

// Label names a file by its revision.
func (f *FS) Label(name string) string { return f.revision + ":" + name }

// OnDisk reports whether a file or directory is the same in the working tree.
func (f *FS) OnDisk(name string) bool {
	fromTop := f.fromTop(name)
	return f.entries[fromTop] != nil && !f.changed[fromTop]
}

// Dir returns the directory that the revision was opened for.
func (f *FS) Dir() string { return f.dir }

// Holds reports whether a name is that of a file or directory of the revision.
func (f *FS) Holds(name string) bool { return f.entries[f.fromTop(name)] != nil }

// Removed returns the files that the working tree no longer has, by their paths from the current directory.
func (f *FS) Removed() []string {
	current, _ := os.Getwd()
	var names []string
	for name := range f.changed {
		if e := f.entries[name]; e == nil || e.mode.IsDir() {
			continue
		}
		if _, err := os.Lstat(filepath.Join(f.top, name)); errors.Is(err, fs.ErrNotExist) {
			fromDir, _ := filepath.Rel(filepath.Join(f.top, f.prefix), filepath.Join(f.top, name))
			relative, _ := filepath.Rel(current, filepath.Join(f.dir, fromDir))
			names = append(names, relative)
		}
	}
	slices.Sort(names)
	return names
}

// Commits returns the last few that changed a path on the way to the revision, newest first.
// The commits of a merged branch count as one. A shallow clone has fewer, and what git cannot tell is none.
func (f *FS) Commits(name string, most int) []string {
	out, _ := f.git("--literal-pathspecs", "rev-list", "--first-parent", "--abbrev-commit", "--max-count", strconv.Itoa(most), f.commit, "--", f.fromTop(name))
	return strings.Fields(string(out))
}
