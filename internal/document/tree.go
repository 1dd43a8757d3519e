package document

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsDataFile reports whether a name is that of a YAML or JSON file.
func IsDataFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// IsProse reports whether a name is that of a text or a program, which may quote an object and is none.
func IsProse(name string) bool {
	base := strings.ToLower(filepath.Base(name))
	isNamed := func(start string) bool { return strings.HasPrefix(base, start) }
	return slices.Contains([]string{".md", ".markdown", ".adoc", ".rst", ".sh", ".py", ".go"}, filepath.Ext(base)) ||
		!IsDataFile(base) && slices.ContainsFunc([]string{"readme", "license", "licence", "notice", "changelog", "makefile"}, isNamed)
}

// A Tree is what lies in and under a directory, outside .git.
type Tree struct {
	// Files are regular files, or links to such.
	Files []string
	// Dangling are links to nothing, less the hidden ones, which editors make as locks.
	Dangling []string
}

// ReadTree follows links. It enters each directory once, by its own name if it can, and none that holds the root.
func ReadTree(root string) (Tree, error) {
	w := &treeWalk{entered: map[string]bool{}, links: []string{root}}
	for dir := realPath(root); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		w.entered[filepath.Dir(dir)] = true
	}
	for ; len(w.links) > 0; w.links = w.links[1:] {
		if err := w.enter(w.links[0]); err != nil {
			return Tree{}, err
		}
	}
	return w.Tree, nil
}

type treeWalk struct {
	Tree
	entered map[string]bool
	// links lead to the directories that are yet to be entered.
	links []string
}

func (w *treeWalk) enter(dir string) error {
	if w.entered[realPath(dir)] {
		return nil
	}
	w.entered[realPath(dir)] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return FileError(dir, err)
	}
	for _, entry := range entries {
		path, isLink := filepath.Join(dir, entry.Name()), entry.Type() == fs.ModeSymlink
		switch info, err := os.Stat(path); {
		case err != nil && !isLink:
			return FileError(path, err)
		case entry.Name() == ".git", err != nil && strings.HasPrefix(entry.Name(), "."):
		case err != nil:
			w.Dangling = append(w.Dangling, path)
		case info.Mode().IsRegular():
			w.Files = append(w.Files, path)
		case info.IsDir() && isLink:
			w.links = append(w.links, path)
		case info.IsDir():
			if err := w.enter(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// realPath returns a path that has no links, or else the path itself.
func realPath(path string) string {
	absolute, err := filepath.Abs(path)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return path
	}
	return absolute
}
