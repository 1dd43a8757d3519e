package imageset

import (
	"fmt"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/edit/splice"
)

// In returns the edit as one of a file's text, whose comments and style stay as they are.
// The line is one of the set's document.
func (e Edit) In(name, text string, line int) ([]patch.Edit, error) {
	file, err := splice.NewFile(name, text)
	if err != nil {
		return nil, err
	}
	documents, err := file.At(line)
	if err != nil {
		return nil, err
	}
	var parent *yaml.Node
	if len(documents) > 0 {
		parent = documents[0].Root
	}
	for _, step := range e.Path[:len(e.Path)-1] {
		parent = child(parent, step)
	}
	key := e.Path[len(e.Path)-1]
	if parent == nil || (e.Remove || e.Key != "") && child(parent, key) == nil {
		return nil, fmt.Errorf("that part of %s comes from an anchor, so it must be changed by hand", name)
	}
	switch doc := documents[0]; {
	case e.Remove:
		doc.Remove(parent, child(parent, key))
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

// child takes one step of a path. It returns nil if there is nothing there.
func child(n *yaml.Node, step string) *yaml.Node {
	if i, err := strconv.Atoi(step); err == nil && i < len(splice.Items(n)) {
		return n.Content[i]
	}
	return splice.Member(n, step)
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
