package splice

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
)

// Rename gives a key of a mapping another name.
func (d *Document) Rename(mapping *yaml.Node, key, name string) {
	old := mapping.Content[memberIndex(mapping, key)]
	d.write(old, d.startOf(old), d.endOf(old, nil), d.quoteKey(name, mapping))
	old.Value = name
}

// Remove takes an item out of a list, or a value and its key out of a mapping. Something must remain.
func (d *Document) Remove(parent, value *yaml.Node) {
	last := slices.Index(parent.Content, value)
	first, key := last, (*yaml.Node)(nil)
	if parent.Kind == yaml.MappingNode {
		first, key = last-1, parent.Content[last-1]
	}
	if isFlow(parent) {
		d.ends[parent] = d.endOf(parent, nil) // Its last value may no longer tell.
	}
	start, end := d.startOf(parent.Content[first]), d.endOf(value, key)
	lineStart := strings.LastIndexByte(d.text[:start], '\n') + 1
	lead := strings.TrimSpace(d.text[lineStart:start])
	switch {
	case d.isShared(parent):
		d.refuse(parent, "is shared by an anchor")
		return
	case last-first+1 == len(parent.Content):
		d.refuse(parent, "would be left empty")
		return
	case !isFlow(parent) && lineStart > 0 && (lead == "" || key == nil): // It has its lines to itself.
		start, end = lineStart-len(d.newline), d.lineEnd(end)
	case first == 0:
		end = d.startOf(parent.Content[last+1])
	default:
		start = d.endOf(parent.Content[first-1], nil)
	}
	d.edits = append(d.edits, patch.Edit{Start: start, End: end})
	parent.Content = slices.Delete(parent.Content, first, last+1)
}

// AppendNodes adds mappings to the list that a key of a mapping has, or makes that list.
// Their values are texts, and lists of such mappings.
func (d *Document) AppendNodes(mapping *yaml.Node, key string, items []*yaml.Node) {
	list := Member(mapping, key)
	old := Items(list)
	if len(old) == 0 {
		added := &yaml.Node{Kind: yaml.SequenceNode, Content: items}
		d.set(mapping, key, added, d.writeValue(added, mapping, mapping.Content[0].Column-1, isFlow(mapping) || list != nil), nil)
		return
	}
	last := old[len(old)-1]
	written := group.Map(items, func(item *yaml.Node) string { return d.writeMapping(item, last, list.Column-1+len("- "), isFlow(last)) })
	d.appendItems(list, items, written)
}

// writeMapping writes one whose keys start at some indentation, with quotes as in like.
func (d *Document) writeMapping(n, like *yaml.Node, indent int, flow bool) string {
	var members []string
	for pair := range slices.Chunk(n.Content, 2) {
		members = append(members, d.quoteKey(pair[0].Value, like)+":"+d.writeValue(pair[1], like, indent, flow))
	}
	if flow {
		return "{" + strings.Join(members, ", ") + "}"
	}
	return strings.Join(members, d.newline+strings.Repeat(" ", indent))
}

// writeValue writes a text or a list as it stands after the colon of a key at some indentation.
func (d *Document) writeValue(n, like *yaml.Node, indent int, flow bool) string {
	if n.Kind == yaml.ScalarNode {
		return " " + d.quote(n.Value, like, nil)
	}
	offset, _ := listIndent(d.Root)
	items := group.Map(n.Content, func(item *yaml.Node) string { return d.writeMapping(item, like, indent+offset+len("- "), flow) })
	if flow {
		return " [" + strings.Join(items, ", ") + "]"
	}
	lead := d.newline + strings.Repeat(" ", indent+offset) + "- "
	return lead + strings.Join(items, lead)
}
