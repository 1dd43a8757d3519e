package splice

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/phrase"
)

// InsertAfter adds an object, given as JSON, to a list after one of the mappings that were read there.
// It is written as that one is, below the comments that are indented within that. Several that go after the same one keep their order.
func (d *Document) InsertAfter(list, item *yaml.Node, object []byte) {
	value, written := d.writeItem(list, item, object)
	if value == nil {
		return
	}
	if at := d.endOf(item, nil); isFlow(list) {
		d.addInBrackets(list, value, at, written)
	} else {
		at = d.endOfComments(d.lineEnd(at), list.Column)
		d.write(value, at, at, d.newline+d.leadOf(list, item)+written)
	}
	i := slices.Index(list.Content, item) + 1
	for i < len(list.Content) && list.Content[i].Line == 0 {
		i++
	}
	list.Content = slices.Insert(list.Content, i, value)
}

// InsertBefore is InsertAfter for the other side. The comments above the item stay with it.
func (d *Document) InsertBefore(list, item *yaml.Node, object []byte) {
	value, written := d.writeItem(list, item, object)
	if value == nil {
		return
	}
	if at := d.startOf(item); isFlow(list) {
		d.write(value, at, at, written+","+d.gapBefore(list))
	} else {
		at = d.lineStart(strings.LastIndexByte(d.text[:at], '-'))
		for at > 0 && strings.HasPrefix(strings.TrimSpace(d.text[d.lineStart(at-1):at]), "#") {
			at = d.lineStart(at - 1)
		}
		d.write(value, at, at, d.leadOf(list, item)+written+d.newline)
	}
	list.Content = slices.Insert(list.Content, slices.Index(list.Content, item), value)
}

// SetObject gives a key of a mapping an object, given as JSON, in place of nothing or of a value on one line.
func (d *Document) SetObject(mapping *yaml.Node, key string, object []byte) {
	old := Member(mapping, key)
	written, err := d.writeLike(mapping, object)
	inBrackets := isFlow(mapping) || old != nil && (old.Value != "" || !isNull(old))
	if inBrackets && !isFlow(mapping) {
		written, err = document.Flow(string(object))
	}
	value, parseErr := parse(written)
	if err != nil || parseErr != nil {
		d.refuse(mapping, "cannot hold the new value")
		return
	}
	indent := d.indentAt(d.startOf(mapping.Content[0]))
	if inBrackets {
		d.set(mapping, key, value, d.space+d.indented(written, indent), nil)
	} else {
		d.set(mapping, key, value, d.indented("\n"+written, indent+"  "), nil)
	}
}

// endOfComments passes over the lines after a line's end that are comments with some indentation at least.
func (d *Document) endOfComments(at, indent int) int {
	for {
		next := at + strings.IndexByte(d.text[at:], '\n') + 1
		line := d.text[next:d.lineEnd(next)]
		comment := strings.TrimLeft(line, " ")
		if next == at || !strings.HasPrefix(comment, "#") || len(line)-len(comment) < indent {
			return at
		}
		at = d.lineEnd(next)
	}
}

func (d *Document) lineStart(at int) int { return strings.LastIndexByte(d.text[:max(at, 0)], '\n') + 1 }

// leadOf returns what stands before an item of a list in block style: its indentation, and the dash.
func (d *Document) leadOf(list, item *yaml.Node) string {
	return strings.Repeat(" ", list.Column-1) + "-" + strings.Repeat(" ", max(item.Column-list.Column-1, 1))
}

// writeItem returns an object's node, and its text for the place of an item. The node is nil if it is refused.
func (d *Document) writeItem(list, like *yaml.Node, object []byte) (*yaml.Node, string) {
	if d.isShared(list) || like.Kind != yaml.MappingNode || len(like.Content) == 0 {
		d.refuse(list, "is shared by an anchor, or has no item to write beside")
		return nil, ""
	}
	written, err := d.writeLike(like, object)
	var value *yaml.Node
	if err == nil {
		value, err = parse(written)
	}
	if err != nil {
		d.refuse(list, "cannot hold the new item")
		return nil, ""
	}
	value.Line = 0 // It is not in the text.
	indent := d.indentAt(d.startOf(like))
	if !isFlow(like) {
		indent = strings.Repeat(" ", len(d.leadOf(list, like)))
	}
	return value, d.indented(written, indent)
}

// indented gives all but the first line an indentation, and each the document's line end.
func (d *Document) indented(text, indent string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines[1:] {
		lines[i+1] = phrase.If(line != "", indent) + line
	}
	return strings.Join(lines, d.newline)
}

// writeLike writes an object in the syntax, the layout and the order of keys of a mapping.
func (d *Document) writeLike(like *yaml.Node, object []byte) (string, error) {
	keys := keysOf(like)
	switch indent, _ := listIndent(d.Root); {
	case InJSON(like):
		return d.writeJSON(like, ordered(object, keys))
	case isFlow(like):
		return document.Flow(string(ordered(object, keys)))
	case indent == 0 && slices.IsSorted(keys) && like.Content[1].Style&quoted == 0:
		text, err := kubeyaml.JSONToYAML(object) // So opm writes, and would write it again.
		return strings.TrimSuffix(string(text), "\n"), err
	default:
		return writeBlock(like, ordered(object, keys), indent)
	}
}

func keysOf(mapping *yaml.Node) []string {
	var keys []string
	for member := range slices.Chunk(mapping.Content, 2) {
		keys = append(keys, member[0].Value)
	}
	return keys
}

// ordered arranges those of an object's members that are among some keys as the keys are. The others keep their places.
func ordered(object []byte, keys []string) []byte {
	fields := slices.Clone(document.Of("", 0, object).Fields())
	rank := func(field document.Value) int { return slices.Index(keys, field.Key) }
	known := slices.DeleteFunc(slices.Clone(fields), func(field document.Value) bool { return rank(field) < 0 })
	slices.SortFunc(known, func(a, b document.Value) int { return rank(a) - rank(b) })
	var members [][]byte
	for _, field := range fields {
		if rank(field) >= 0 {
			field, known = known[0], known[1:]
		}
		key, _ := jsontext.AppendQuote(nil, field.Key) // It has been read from JSON.
		members = append(members, slices.Concat(key, []byte(":"), field.JSON()))
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}

func (d *Document) writeJSON(like *yaml.Node, object jsontext.Value) (string, error) {
	options := []jsontext.Options{jsontext.PreserveRawStrings(true), jsontext.SpaceAfterColon(d.space != "")}
	if first := like.Content[0]; first.Line > like.Line {
		step := strings.TrimPrefix(d.indentAt(d.startOf(first)), d.indentAt(d.startOf(like)))
		options = append(options, jsontext.WithIndent(step))
	} else {
		options = append(options, jsontext.SpaceAfterComma(d.space != ""))
	}
	err := object.Format(options...)
	return string(object), err
}

// writeBlock takes how far the dashes of a list stand to the right of its key.
func writeBlock(like *yaml.Node, object []byte, listIndent int) (string, error) {
	value, err := document.Block(object)
	if err != nil {
		return "", err
	}
	for member := range slices.Chunk(value.Content, 2) {
		if style := like.Content[1].Style & quoted; style != 0 && member[1].Tag == "!!str" {
			member[1].Style = style
		}
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(max(listIndent, 2))
	if listIndent == 0 {
		encoder.CompactSeqIndent()
	}
	err = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}

// Beside returns the edit that adds an object, given as JSON, as a document after this one or before it.
// It is written as this one is.
func (d *Document) Beside(object []byte, after bool) (patch.Edit, error) {
	written, err := d.writeDocument(object)
	edit, separator := patch.Edit{File: d.file, Start: d.start}, "---"+d.newline
	if !d.inYAML {
		separator = ""
	}
	switch {
	case after && strings.HasSuffix(d.text, "\n"):
		edit.Text = separator + written + d.newline
	case after:
		edit.Text = d.newline + separator + written
	case d.inYAML && d.startOf(d.Root) > 0: // What stands above the first key may be the file's heading.
		edit.Start += d.lineStart(d.startOf(d.Root))
		fallthrough
	default:
		edit.Text = written + d.newline + separator
	}
	if after {
		edit.Start += len(d.text)
	}
	edit.End = edit.Start
	return edit, err
}

// Apart returns the text of a file that holds some objects, written as this document is.
func (d *Document) Apart(objects ...[]byte) (string, error) {
	var text strings.Builder
	for i, object := range objects {
		written, err := d.writeDocument(object)
		if err != nil {
			return "", err
		}
		text.WriteString(phrase.If(d.inYAML && (i > 0 || d.line > 1), "---"+d.newline) + written + d.newline)
	}
	return text.String(), nil
}

func (d *Document) writeDocument(object []byte) (string, error) {
	if d.Root.Kind != yaml.MappingNode || len(d.Root.Content) == 0 {
		d.refuse(d.Root, "has no fields to write beside")
		return "", d.err
	}
	written, err := d.writeLike(d.Root, object)
	return d.indented(written, ""), err
}
