// Package scenarios runs scenario files: tests of what OLM does with some catalogs on a cluster.
// Package scenariotest runs them from a Go test.
//
// Nothing in it is promised.
package scenarios

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/inputs"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// Scenario is one document of a scenario file.
type Scenario struct {
	Name     string
	Position catalog.Position

	spec *format.Scenario
}

// Load reads the scenarios in files and directories, in which it passes over files of other kinds.
// It names those that may have been meant as scenarios. A path without any scenario is an error.
func Load(paths ...string) (all []*Scenario, passedOver unread.List, err error) {
	seen := map[string]bool{}
	for _, path := range paths {
		found, others, err := loadPath(path)
		if err != nil {
			return nil, nil, err
		}
		if len(found) == 0 {
			return nil, nil, fmt.Errorf("%s: no scenario: expected apiVersion: %s and kind: %s", path, format.APIVersion, format.Kind)
		}
		all = append(all, group.Filter(found, func(s *Scenario) bool { return !seen[filepath.Clean(s.Position.File)] })...)
		for _, s := range found {
			seen[filepath.Clean(s.Position.File)] = true
		}
		passedOver = append(passedOver, others...)
	}
	return all, slices.DeleteFunc(passedOver, func(p unread.Part) bool { return seen[p.File] }), nil
}

func loadPath(path string) (all []*Scenario, passedOver unread.List, err error) {
	files, amongOthers := []string{path}, load.Path{Name: path}.IsDir()
	if amongOthers {
		if files, passedOver, err = inputs.OwnFiles(path, format.Kind); err != nil {
			return nil, nil, err
		}
	}
	for _, file := range files {
		text, err := document.ReadFile(file)
		var found []*Scenario
		if err == nil && (!amongOthers || mayHaveScenario(text)) {
			found, err = parse(file, text)
		}
		if err != nil {
			return nil, nil, err
		}
		if len(found) == 0 && !isOfAnotherKind(text) {
			passedOver = append(passedOver, unread.InFile(unread.Minor, file, "it holds no scenario"))
		}
		all = append(all, found...)
	}
	return all, passedOver, nil
}

// isOfAnotherKind tells an object, or a catalog's, from what may be left of a scenario. It does not parse, since a catalog is large.
func isOfAnotherKind(text []byte) bool { return typeField.Match(text) }

var typeField = regexp.MustCompile(`(?im)^[^#\n]*\b(kind|schema|annotations|updateGraph|fbc|dependencies|properties|catalog_templates)"? *:`)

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
