// Package rewrite writes changes to a package into the text that it was loaded from: catalogs,
// templates, CSVs and release-config.yaml. New text has the style of what stands around it, and
// every other byte stays.
//
// Nothing in it is promised.
package rewrite

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/edit/splice"
	"github.com/olmsim/olmsim/internal/memo"
)

// Sources has the text of files, cut into documents. It is safe for concurrent use.
type Sources struct {
	Files *patch.Files
	split memo.Once[string, *splice.File]
}

// An Editor gathers changes that are made together.
type Editor struct {
	sources *Sources
	parsed  map[catalog.Position][]*splice.Document
	// open has each document once, however many changes it gets.
	open []*splice.Document
	// whole has the edits that add whole documents or files.
	whole []patch.Edit
}

// Edit starts a set of changes.
func (s *Sources) Edit() *Editor {
	return &Editor{sources: s, parsed: map[catalog.Position][]*splice.Document{}}
}

// Edits returns what makes the changes in the files as they were read.
func (e *Editor) Edits() ([]patch.Edit, error) {
	var edits []patch.Edit
	for _, d := range e.open {
		more, err := d.Edits()
		if err != nil {
			return nil, err
		}
		edits = append(edits, more...)
	}
	return append(edits, e.whole...), nil
}

func (s *Sources) file(name string) (*splice.File, error) {
	return s.split.Get(name, func() (*splice.File, error) {
		text, err := s.Files.Read(name)
		if err != nil {
			return nil, err
		}
		return splice.NewFile(name, text)
	})
}

// documentsAt returns those that lie on a line.
func (e *Editor) documentsAt(at catalog.Position) ([]*splice.Document, error) {
	if documents, known := e.parsed[at]; known {
		return documents, nil
	}
	file, err := e.sources.file(at.File)
	if err != nil {
		return nil, err
	}
	documents, err := file.At(at.Line)
	for i, d := range documents {
		if j := slices.IndexFunc(e.open, d.Is); j >= 0 {
			documents[i] = e.open[j]
		} else {
			e.open = append(e.open, d)
		}
	}
	e.parsed[at] = documents
	return documents, err
}

// A written object is one of a catalog, or one among the entries of a template.
type written struct {
	doc  *splice.Document
	node *yaml.Node
	// list is nil for an object that is a whole document.
	list *yaml.Node
}

func has(n *yaml.Node, key, text string) bool { return splice.Text(splice.Member(n, key)) == text }

// find returns the object of some schema and name that was loaded from a position.
func (e *Editor) find(at catalog.Position, schema, pkg, name string) (written, error) {
	documents, err := e.documentsAt(at)
	if err != nil {
		return written{}, err
	}
	isIt := func(n *yaml.Node) bool {
		return has(n, "schema", schema) && has(n, "name", name) && (splice.Member(n, "package") == nil || has(n, "package", pkg))
	}
	for _, d := range documents {
		if isIt(d.Root) {
			return written{doc: d, node: d.Root}, nil
		}
		list := splice.Member(d.Root, "entries")
		if i := slices.IndexFunc(splice.Items(list), isIt); i >= 0 {
			return written{d, list.Content[i], list}, nil
		}
	}
	return written{}, fmt.Errorf("%s is not written out at %s, so it must be changed by hand", name, at)
}
