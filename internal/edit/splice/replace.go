package splice

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/edit/patch"
)

// Replace gives the key at the end of a path another value, which is written on one line.
// Comments within the old value move to above the key.
func (d *Document) Replace(path []string, json string) {
	mapping := Find(d.Root, path[:len(path)-1]...)
	i := memberIndex(mapping, path[len(path)-1])
	if i < 0 || d.isShared(mapping.Content[i+1]) {
		d.refuse(d.Root, "shares "+strings.Join(path, ".")+" by an anchor")
		return
	}
	key, old := mapping.Content[i], mapping.Content[i+1]
	value, err := parse(json)
	if err == nil && key.Style != yaml.DoubleQuotedStyle { // A key in quotes is JSON's.
		json, err = document.Flow(json)
	}
	if err != nil {
		d.refuse(key, "cannot hold the new value")
		return
	}
	from := d.afterColon(key)
	to := from
	if old.Value != "" || !isNull(old) {
		to = d.endOf(old, key)
	}
	lineStart := strings.LastIndexByte(d.text[:from], '\n') + 1
	for line := range strings.Lines(d.text[from:max(from, to)]) {
		if comment := commentIn(line, key, old); comment != "" {
			d.edits = append(d.edits, patch.Edit{Start: lineStart, End: lineStart, Text: d.indentAt(from) + comment + d.newline})
		}
	}
	d.write(value, from, to, " "+json)
	mapping.Content[i+1] = value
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
