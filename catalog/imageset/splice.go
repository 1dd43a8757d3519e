package imageset

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/edit/splice"
)

// In returns the edit as one of a file's text, whose comments and style stay as they are.
// The line is one of the set's document.
func (e Edit) In(name, text string, line int) ([]patch.Edit, error) {
	documents, err := splice.At(name, text, line)
	if err != nil {
		return nil, err
	}
	var parent *yaml.Node
	if len(documents) > 0 {
		parent = splice.Find(documents[0].Root, e.Path[:len(e.Path)-1]...)
	}
	key := e.Path[len(e.Path)-1]
	if parent == nil || (e.Remove || e.Key != "") && splice.Find(parent, key) == nil {
		return nil, fmt.Errorf("that part of %s comes from an anchor, so it must be changed by hand", name)
	}
	switch doc := documents[0]; {
	case e.Remove:
		doc.Remove(parent, splice.Find(parent, key))
	case e.Key != "":
		doc.Rename(parent, key, e.Key)
	case e.Text != "":
		doc.SetText(parent, key, e.Text, "name", "minVersion")
	default:
		added, err := e.added()
		if err != nil {
			return nil, err
		}
		doc.AppendNodes(parent, key, added)
	}
	return documents[0].Edits()
}

func (e Edit) added() ([]*yaml.Node, error) {
	var list yaml.Node
	var err error
	switch {
	case e.Operator != nil:
		err = list.Encode([]*Operator{e.Operator})
	case e.Package != nil:
		err = list.Encode([]*Package{e.Package})
	default:
		err = list.Encode(e.Channels)
	}
	return list.Content, err
}
