// Package scenarios runs scenario files: tests of what OLM does with some catalogs on a cluster.
// Package scenariotest runs them from a Go test.
//
// Nothing in it is promised.
package scenarios

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// Scenario is one document of a scenario file.
type Scenario struct {
	Name     string
	Position catalog.Position

	spec *format.Scenario
}

// Load reads the scenarios in files and directories, in which it passes over files of other kinds.
// A path without any scenario is an error.
func Load(paths ...string) ([]*Scenario, error) {
	var all []*Scenario
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := candidates(path)
		if err != nil {
			return nil, err
		}
		found := false
		for _, file := range files {
			read, err := loadFile(file, file != path)
			if err != nil {
				return nil, err
			}
			if found = found || len(read) > 0; !seen[filepath.Clean(file)] {
				all, seen[filepath.Clean(file)] = append(all, read...), true
			}
		}
		if !found {
			return nil, fmt.Errorf("%s: no scenario: expected apiVersion: %s and kind: %s", path, format.APIVersion, format.Kind)
		}
	}
	return all, nil
}

func candidates(root string) ([]string, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, nil //nolint:nilerr // Reading it gives the error.
	}
	var files []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(root, name)
		switch {
		case err != nil:
			return document.FileError(file, err)
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				files = append(files, file)
			}
		}
		return nil
	})
	return files, err
}

func loadFile(file string, amongOthers bool) ([]*Scenario, error) {
	text, err := document.ReadFile(file)
	if err != nil || amongOthers && !mayHaveScenario(text) {
		return nil, err
	}
	return parse(file, text)
}

// mayHaveScenario goes by words, since a file of another kind need not parse. It also holds for a
// scenario that lacks its apiVersion and kind, which must not be passed over.
func mayHaveScenario(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	hasKey := func(key string) bool { return has(key+":") || has(`"`+key+`":`) }
	return has("olmsim/") || has(": "+format.Kind) || hasKey("catalogs") && hasKey("steps") && hasKey("expect")
}

func parse(file string, text []byte) ([]*Scenario, error) {
	specs, err := format.Parse(file, text)
	var all []*Scenario
	for _, spec := range specs {
		all = append(all, &Scenario{spec.Name, catalog.Position{File: file, Line: spec.Line}, spec})
	}
	return all, err
}
