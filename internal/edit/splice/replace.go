package splice

import (
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Replace gives the key at the end of a path another value. It is written on one line, unless the
// old one has comments: each of those stays with its item.
func (d *Document) Replace(path []string, json string) {
	mapping := Find(d.Root, path[:len(path)-1]...)
	i := memberIndex(mapping, path[len(path)-1])
	if i < 0 || d.isShared(mapping.Content[i+1]) {
		d.refuse(d.Root, "shares "+strings.Join(path, ".")+" by an anchor")
		return
	}
	d.replace(mapping, i, document.Of(d.file, d.line, []byte(json)))
}

// replace takes the index of a key in a mapping.
func (d *Document) replace(mapping *yaml.Node, i int, with document.Value) {
	key, old := mapping.Content[i], mapping.Content[i+1]
	value, written := d.asWritten(with, key)
	if value == nil || same(old, value) {
		return
	}
	from := d.afterColon(key)
	to := from
	if old.Value != "" || !isNull(old) {
		to = max(from, d.endOf(old, key))
	}
	hasComment := func(line string) bool { return commentIn(line, key, old) != "" }
	lines := strings.Split(d.text[from:d.lineEnd(to)], "\n")
	switch {
	case len(lines) == 1 || !slices.ContainsFunc(lines, hasComment):
		d.write(value, from, to, " "+written)
	case old.Kind == yaml.ScalarNode && !slices.ContainsFunc(lines[1:], hasComment) && old.Line == key.Line:
		d.write(value, from, to, " "+written+" "+commentIn(lines[0], key, old))
	case old.Kind == yaml.ScalarNode && old.Line > key.Line:
		d.write(value, d.startOf(old), to, written)
	case old.Kind == yaml.MappingNode && len(old.Content) == len(value.Content):
		d.replaceMembers(old, with.Fields())
		return
	case old.Kind == yaml.SequenceNode && d.hasItemPerLine(old, key):
		items, _ := with.Items() // It is a list or null.
		d.replaceItems(old, key, items)
		value.Kind, value.Value = yaml.SequenceNode, ""
	default:
		d.refuse(key, "has comments that cannot be kept in their places")
	}
	mapping.Content[i+1] = value
}

// asWritten returns a value's node, and its text on one line for some key.
func (d *Document) asWritten(v document.Value, key *yaml.Node) (*yaml.Node, string) {
	text := string(v.JSON())
	node, err := parse(text)
	if err == nil && key.Style != yaml.DoubleQuotedStyle { // A key in quotes is JSON's.
		text, err = document.Flow(text)
	}
	if err != nil {
		d.refuse(key, "cannot hold the new value")
		return nil, ""
	}
	return node, text
}

// counterparts returns, for each new text, the index of the old one that it is or is a new version
// of, or -1. Versions of one thing are the same up to their first digit.
func counterparts(old, texts []string) []int {
	stem := func(text string) string {
		if digit := strings.IndexFunc(text, unicode.IsDigit); digit >= 0 {
			return text[:digit]
		}
		return text
	}
	found, taken := slices.Repeat([]int{-1}, len(texts)), map[int]bool{}
	for _, identity := range []func(string) string{strings.Clone, stem} {
		for i, text := range texts {
			for j := range old {
				if found[i] < 0 && !taken[j] && identity(old[j]) == identity(text) {
					found[i], taken[j] = j, true
				}
			}
		}
	}
	return found
}

func (d *Document) replaceMembers(mapping *yaml.Node, fields []document.Value) {
	var old []string
	for member := range slices.Chunk(mapping.Content, 2) {
		old = append(old, member[0].Value)
	}
	for i, j := range counterparts(old, group.Map(fields, func(field document.Value) string { return field.Key })) {
		if j < 0 {
			d.refuse(mapping, "has comments that cannot be kept in their places")
			return
		}
		d.replace(mapping, 2*j, fields[i])
		if old[j] != fields[i].Key {
			d.Rename(mapping, old[j], fields[i].Key)
		}
	}
}

// hasItemPerLine reports whether each item of a list shares its line with nothing but a comment.
func (d *Document) hasItemPerLine(list, key *yaml.Node) bool {
	above := key.Line
	for _, item := range list.Content {
		end := d.endOf(item, nil)
		after := strings.TrimLeft(d.text[end:d.lineEnd(end)], ", \t")
		if item.Line <= above || after != "" && after[0] != '#' {
			return false
		}
		above = item.Line
	}
	return len(list.Content) > 0
}

// replaceItems writes the lines of a list anew. An item takes along the comments above it and beside it.
// One that goes, and has any, is commented out.
func (d *Document) replaceItems(list, key *yaml.Node, items []document.Value) {
	// A row is an item's text from the end of the line of the one before.
	type row struct{ above, lead, item, comment string }
	start := d.lineEnd(d.afterColon(key))
	end := start
	var rows []row
	for _, item := range list.Content {
		from, to := d.startOf(item), d.endOf(item, nil)
		lineStart := strings.LastIndexByte(d.text[:from], '\n') + 1
		rows = append(rows, row{d.text[end:lineStart], d.text[lineStart:from], d.text[from:to], strings.TrimPrefix(d.text[to:d.lineEnd(to)], ",")})
		end = d.lineEnd(to)
	}

	var text strings.Builder
	texts := group.Map(items, func(item document.Value) string {
		text, _ := document.Decode[string](item)
		return text
	})
	kept := counterparts(group.Map(list.Content, Text), texts)
	for i, j := range kept {
		r := row{above: d.newline, lead: rows[0].lead}
		if j >= 0 {
			r = rows[j]
		}
		if j < 0 || Text(list.Content[j]) != texts[i] {
			_, r.item = d.asWritten(items[i], key)
		}
		text.WriteString(r.above + r.lead + r.item + phrase.If(isFlow(list), ",") + r.comment)
	}
	for j, r := range rows {
		if !slices.Contains(kept, j) && strings.TrimSpace(r.above+r.comment) != "" {
			dash := strings.TrimLeft(r.lead, " ")
			text.WriteString(r.above + strings.TrimSuffix(r.lead, dash) + "# " + dash + r.item + r.comment)
		}
	}
	if colon := d.afterColon(key); len(items) == 0 && !isFlow(list) {
		d.edits = append(d.edits, patch.Edit{Start: colon, End: colon, Text: " []"})
	}
	d.edits = append(d.edits, patch.Edit{Start: start, End: end, Text: text.String()})
}

// commentIn returns the comment on a line of a value. A "#" inside one of the value's scalars does not start one.
func commentIn(line string, nodes ...*yaml.Node) string {
	var inScalar func(n *yaml.Node, rest string) bool
	inScalar = func(n *yaml.Node, rest string) bool {
		word, _, _ := strings.Cut(strings.TrimRight(rest, "\"',]} \r\n"), `"`)
		return strings.Contains(n.Value, word) || slices.ContainsFunc(n.Content, func(c *yaml.Node) bool { return inScalar(c, rest) })
	}
	for i := range len(line) {
		startsComment := line[i] == '#' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t')
		if startsComment && !slices.ContainsFunc(nodes, func(n *yaml.Node) bool { return inScalar(n, line[i:]) }) {
			return strings.TrimSpace(line[i:])
		}
	}
	return ""
}
