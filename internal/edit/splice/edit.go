package splice

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
)

const quoted = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle

func scalar(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// InJSON reports whether a mapping is written as JSON.
func InJSON(mapping *yaml.Node) bool {
	return isFlow(mapping) && len(mapping.Content) > 0 && mapping.Content[0].Style == yaml.DoubleQuotedStyle
}

// SetText gives a key of a mapping a text. A new key goes after the last of the given keys that the
// mapping has, or else at its end. A key can be edited only once.
func (d *Document) SetText(mapping *yaml.Node, key, text string, after ...string) {
	d.set(mapping, key, scalar(text), d.space+d.quote(text, mapping, Member(mapping, key)), after)
}

// Append adds texts to the list that a key of a mapping has. A new key is placed as by SetText.
func (d *Document) Append(mapping *yaml.Node, key string, texts []string, after ...string) {
	list, items := Member(mapping, key), group.Map(texts, scalar)
	if old := Items(list); len(old) > 0 {
		written := group.Map(texts, func(text string) string { return d.quote(text, mapping, old[len(old)-1]) })
		d.appendItems(list, items, written)
		return
	}
	written := group.Map(texts, func(text string) string { return d.quote(text, mapping, nil) })
	d.set(mapping, key, &yaml.Node{Kind: yaml.SequenceNode, Content: items}, d.newList(mapping, list, written), after)
}

// SetItem gives an item of the list that a key of a mapping has another text.
func (d *Document) SetItem(mapping *yaml.Node, key string, i int, text string) {
	list := Member(mapping, key)
	if d.isShared(list) {
		d.refuse(list, "is shared by an anchor")
		return
	}
	old := list.Content[i]
	d.write(old, d.startOf(old), d.endOf(old, nil), d.quote(text, mapping, old))
	old.Value = text
}

// set takes the value as it is written after the colon.
func (d *Document) set(mapping *yaml.Node, key string, value *yaml.Node, written string, after []string) {
	i := memberIndex(mapping, key)
	switch {
	case mapping.Kind != yaml.MappingNode || len(mapping.Content) == 0:
		d.refuse(mapping, "has no fields to write beside")
	case d.isShared(mapping) || i >= 0 && d.isShared(mapping.Content[i+1]):
		d.refuse(mapping, "is shared by an anchor")
	case i < 0:
		d.addMember(mapping, key, value, written, after)
	case mapping.Content[i+1].Value == "" && isNull(mapping.Content[i+1]):
		colon := d.afterColon(mapping.Content[i])
		d.write(value, colon, colon, written)
		mapping.Content[i+1] = value
	default:
		old := mapping.Content[i+1]
		d.write(value, d.startOf(old), d.endOf(old, mapping.Content[i]), strings.TrimPrefix(written, " "))
		mapping.Content[i+1] = value
	}
}

func (d *Document) addMember(mapping *yaml.Node, key string, value *yaml.Node, written string, after []string) {
	i := -1
	for _, name := range after {
		i = max(i, memberIndex(mapping, name))
	}
	if i < 0 {
		i = len(mapping.Content) - 2
	}
	at := d.endOf(mapping.Content[i+1], mapping.Content[i])
	member := d.quoteKey(key, mapping) + ":" + written
	if isFlow(mapping) {
		d.addInBrackets(mapping, value, at, member)
	} else {
		at = d.lineEnd(at)
		d.write(value, at, at, d.newline+strings.Repeat(" ", mapping.Content[0].Column-1)+member)
	}
	mapping.Content = slices.Insert(mapping.Content, i+2, scalar(key), value)
}

func (d *Document) appendItems(list *yaml.Node, items []*yaml.Node, written []string) {
	if d.isShared(list) {
		d.refuse(list, "is shared by an anchor")
		return
	}
	at, last := d.endOfContent(list), items[len(items)-1]
	if isFlow(list) {
		d.addInBrackets(list, last, at, written...)
	} else {
		at = d.lineEnd(at)
		lead := d.newline + strings.Repeat(" ", list.Column-1) + "- "
		d.write(last, at, at, lead+strings.Join(written, lead))
	}
	list.Content = append(list.Content, items...)
}

// trailingComment matches what follows an item in brackets that has a comment, with any comma.
var trailingComment = regexp.MustCompile(`^[ \t]*(,?)[ \t]+#`)

// addInBrackets writes items after the one that ends at an offset, which keeps its comment.
func (d *Document) addInBrackets(parent, last *yaml.Node, at int, written ...string) {
	gap := d.gapBefore(parent)
	text := gap + strings.Join(written, ","+gap)
	comment, lineEnd := trailingComment.FindStringSubmatch(d.text[at:]), d.lineEnd(at)
	if comment == nil || !strings.Contains(gap, "\n") {
		d.write(last, at, at, ","+text)
		return
	}
	if comment[1] == "" {
		d.write(last, at, at, ",")
	}
	d.write(last, lineEnd, lineEnd, text)
	if comment[1] != "" { // The comma comes after whatever else is added here.
		d.closers = append(d.closers, patch.Edit{Start: lineEnd, End: lineEnd, Text: ","})
	}
}

// write replaces some of the text with one that ends in a new value.
func (d *Document) write(value *yaml.Node, start, end int, text string) {
	d.ends[value] = end
	text = strings.ReplaceAll(text, d.newline, d.newlineAt(end))
	d.edits = append(d.edits, patch.Edit{Start: start, End: end, Text: text})
}

// newList writes a list as it stands after the colon. Old is the empty value that it replaces, or nil.
func (d *Document) newList(mapping, old *yaml.Node, items []string) string {
	if isFlow(mapping) && strings.Contains(d.gapBefore(mapping), "\n") {
		outer := d.gapBefore(mapping)
		inner := outer + strings.TrimPrefix(outer, d.newline+d.indentAt(d.startOf(mapping)))
		return " [" + inner + strings.Join(items, ","+inner) + outer + "]"
	}
	indent, inBlocks := listIndent(d.Root)
	if isFlow(mapping) || old != nil || !inBlocks {
		return d.space + "[" + strings.Join(items, ","+d.space) + "]"
	}
	lead := d.newline + strings.Repeat(" ", mapping.Content[0].Column-1+indent) + "- "
	return lead + strings.Join(items, lead)
}

// listIndent returns how far the dashes of the first list in block style stand to the right of its key.
func listIndent(n *yaml.Node) (indent int, found bool) {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && child.Kind == yaml.SequenceNode && !isFlow(child) && child.Line > 0 && i > 0 {
			return max(child.Column-n.Content[i-1].Column, 0), true
		}
		if indent, found = listIndent(child); found {
			return indent, true
		}
	}
	return 0, false
}

// quote writes a text that goes into a mapping. It has the quotes of like, which may be nil, or else
// those of the mapping's first value.
func (d *Document) quote(text string, mapping, like *yaml.Node) string {
	if (like == nil || isNull(like)) && len(mapping.Content) > 0 {
		like = mapping.Content[1]
	}
	asJSON, _ := jsontext.AppendQuote(nil, text) // The worst is a replacement character, which Edits finds.
	asYAML, err := document.Flow(string(asJSON))
	style := like.Style & quoted
	if style == 0 && asYAML != text {
		style = firstQuotes(d.Root)
	}
	switch {
	case err != nil || InJSON(mapping) || style == yaml.DoubleQuotedStyle:
		return string(asJSON)
	case style == yaml.SingleQuotedStyle:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return asYAML
}

func firstQuotes(n *yaml.Node) yaml.Style {
	for _, child := range n.Content {
		if style := firstQuotes(child); style != 0 {
			return style
		}
	}
	return n.Style & quoted
}

func (d *Document) quoteKey(key string, mapping *yaml.Node) string {
	if InJSON(mapping) {
		return `"` + key + `"`
	}
	return key
}
