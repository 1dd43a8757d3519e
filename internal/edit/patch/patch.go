// Package patch makes edits at byte offsets in files. It shows them as lines or as a unified diff,
// and writes them to all of the files or to none.
package patch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
)

// Edit puts Text in the place of a file's bytes from Start up to End.
type Edit struct {
	File       string
	Start, End int
	Text       string
	// Creates is set where the file is not there yet, and Text is all of it.
	Creates bool
}

// Overlap reports whether two different edits touch the same bytes.
func Overlap(a, b Edit) bool {
	return a != b && a.File == b.File && a.Start < b.End && b.Start < a.End
}

// Files reads each file once, so that all offsets are into the same text.
// The zero value is ready, and is safe for concurrent use.
type Files struct {
	paths, texts memo.Once[string, string]
}

// Resolve returns the one absolute path of a regular file, however it is named or linked to.
func (f *Files) Resolve(name string) (string, error) {
	return f.paths.Get(name, func() (string, error) {
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			return "", fmt.Errorf("%s is not a file on disk", name)
		}
		absolute, err := filepath.Abs(name)
		if err != nil {
			return "", err
		}
		return filepath.EvalSymlinks(absolute)
	})
}

// Read returns a file's bytes as they are, with any byte order mark.
func (f *Files) Read(name string) (string, error) {
	path, err := f.Resolve(name)
	if err != nil {
		return "", err
	}
	return f.texts.Get(path, func() (string, error) {
		text, err := os.ReadFile(path)
		if err != nil {
			return "", document.FileError(name, err)
		}
		return string(text), nil
	})
}

// Change is what some edits do to one file.
type Change struct {
	// File is the name that the first edit has for it, and Path the result of Files.Resolve.
	File, Path string
	Hunks      []Hunk

	before string
	isNew  bool
}

// Hunk replaces whole lines, which keep their line ends.
type Hunk struct {
	// Line is the number of the first of Old or, if there is none, of the line that New goes above.
	Line     int
	Old, New []string

	offset int
}

// Apply works out what edits do, and changes no file. An edit that is given twice is made once.
// Insertions at one place keep their order.
func (f *Files) Apply(edits []Edit) ([]Change, error) {
	names := map[string]string{}
	creations := group.Filter(edits, func(e Edit) bool { return e.Creates })
	edits = group.Filter(edits, func(e Edit) bool { return !e.Creates })
	for i, e := range edits {
		path, err := f.Resolve(e.File)
		if err != nil {
			return nil, err
		}
		names[path] = cmp.Or(names[path], e.File)
		edits[i].File = path
	}
	var changes []Change
	for _, ofFile := range group.By(group.Distinct(edits), func(e Edit) string { return e.File }) {
		c := Change{File: names[ofFile[0].File], Path: ofFile[0].File}
		var err error
		if c.before, err = f.Read(c.File); err != nil {
			return nil, err
		}
		if c.Hunks, err = hunks(c.before, ofFile); err != nil {
			return nil, fmt.Errorf("%s: %w", c.File, err)
		}
		if len(c.Hunks) > 0 {
			changes = append(changes, c)
		}
	}
	for _, e := range group.Distinct(creations) {
		c, err := creation(e)
		if err != nil {
			return nil, err
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// hunks widens edits to whole lines, and joins those that share one.
func hunks(text string, edits []Edit) ([]Hunk, error) {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var all []Hunk
	line, counted := 1, 0
	for done := 0; len(edits) > 0; {
		var changed strings.Builder
		start := strings.LastIndexByte(text[:min(max(edits[0].Start, 0), len(text))], '\n') + 1
		end := start
		for done = max(done, start); len(edits) > 0 && (end == start || edits[0].Start < end || end == len(text)); edits = edits[1:] {
			e := edits[0]
			if e.Start < done || e.End < e.Start || e.End > len(text) {
				return nil, fmt.Errorf("the edit of bytes %d to %d overlaps another, or is not in the file", e.Start, e.End)
			}
			changed.WriteString(text[done:e.Start] + e.Text)
			done = e.End
			rest, _, _ := strings.Cut(text[done:], "\n")
			end = min(done+len(rest)+1, len(text))
		}
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		h := Hunk{line, slices.Collect(strings.Lines(text[start:end])), slices.Collect(strings.Lines(changed.String() + text[done:end])), start}
		if h.trim(); len(h.Old)+len(h.New) > 0 {
			all = append(all, h)
		}
	}
	return all, nil
}

// trim takes away the lines at either end that stay as they are.
func (h *Hunk) trim() {
	for len(h.Old) > 0 && len(h.New) > 0 && h.Old[0] == h.New[0] {
		h.Line, h.offset = h.Line+1, h.offset+len(h.Old[0])
		h.Old, h.New = h.Old[1:], h.New[1:]
	}
	for len(h.Old) > 0 && len(h.New) > 0 && h.Old[len(h.Old)-1] == h.New[len(h.New)-1] {
		h.Old, h.New = h.Old[:len(h.Old)-1], h.New[:len(h.New)-1]
	}
}

func (c Change) lineEdits() []udiff.Edit {
	return group.Map(c.Hunks, func(h Hunk) udiff.Edit {
		return udiff.Edit{Start: h.offset, End: h.offset + len(strings.Join(h.Old, "")), New: strings.Join(h.New, "")}
	})
}

// After returns the file's new text.
func (c Change) After() string {
	text, _ := udiff.Apply(c.before, c.lineEdits()) // Hunks do not overlap.
	return text
}

// Diff returns the change in git's format, for a file with the given path from the repository's root.
func (c Change) Diff(path string) string {
	from, to := gitName("a/"+path), gitName("b/"+path)
	header := fmt.Sprintf("diff --git %s %s\n", from, to)
	if c.isNew {
		from, header = "/dev/null", header+"new file mode 100644\n"
	}
	unified, _ := udiff.ToUnified(from, to, c.before, c.lineEdits(), udiff.DefaultContextLines) // Hunks do not overlap.
	return header + unified
}

// gitName quotes a path as git does, unless it is plain.
func gitName(path string) string {
	var quoted strings.Builder
	for _, b := range []byte(path) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	if quoted.String() == path && !strings.Contains(path, " ") {
		return path
	}
	return `"` + quoted.String() + `"`
}
