// Package splice replaces and adds values in YAML or JSON text, and leaves every other byte as it is.
package splice

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/internal/document"
)

// Edit gives a key a new value.
type Edit struct {
	// Document counts those that are not empty, from 0. Path has keys and indexes, and ends in a key.
	Document int
	Path     []string
	JSON     string
}

// Apply returns the text with the edits made. Comments within a value move to above its key.
func Apply(text []byte, edits []Edit) ([]byte, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("it is not in UTF-8")
	}
	body, _ := bytes.CutPrefix(text, []byte("\uFEFF"))
	head := text[:len(text)-len(body)]
	for _, e := range edits {
		key, value, err := locate(body, e)
		if err != nil {
			return nil, err
		}
		if body, err = replace(string(body), key, value, e.JSON); err != nil {
			return nil, fmt.Errorf("line %d: %w", key.Line, err)
		}
	}
	return slices.Concat(head, body), nil
}

func locate(text []byte, e Edit) (key, value *yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for left := e.Document; left >= 0; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return nil, nil, errors.New("it has changed meanwhile")
		} else if err != nil {
			return nil, nil, err
		}
		if value = doc.Content[0]; value.Tag != "!!null" {
			left--
		}
	}
	for _, name := range e.Path {
		parent := value
		if key, value = nil, nil; parent.Kind == yaml.SequenceNode {
			if i, _ := strconv.Atoi(name); i < len(parent.Content) {
				value = parent.Content[i]
			}
		}
		for i := 0; parent.Kind == yaml.MappingNode && i < len(parent.Content); i += 2 {
			if parent.Content[i].Value == name {
				key, value = parent.Content[i], parent.Content[i+1]
			}
		}
		if value == nil || value.Anchor != "" || value.Kind == yaml.AliasNode {
			return nil, nil, fmt.Errorf("line %d: %s is shared by an anchor, so it must be changed by hand", parent.Line, strings.Join(e.Path, "."))
		}
	}
	return key, value, nil
}

func offset(text string, n *yaml.Node) (lineStart, at int) {
	for range n.Line - 1 {
		lineStart += strings.IndexByte(text[lineStart:], '\n') + 1
	}
	line, _, _ := strings.Cut(text[lineStart:], "\n")
	runes := []rune(line)
	return lineStart, lineStart + len(string(runes[:min(n.Column-1, len(runes))]))
}

func replace(text string, key, value *yaml.Node, json string) ([]byte, error) {
	keyLine, keyAt := offset(text, key)
	from := keyAt + strings.IndexByte(text[keyAt:], ':') + 1
	to, err := end(text, keyAt, key, value)
	if err != nil {
		return nil, err
	}
	written := json
	if text[keyAt] != '"' { // A key in quotes is JSON's.
		if written, err = document.Flow(json); err != nil {
			return nil, err
		}
	}
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	indent := text[keyLine : keyLine+len(text[keyLine:])-len(strings.TrimLeft(text[keyLine:], " "))]
	var above strings.Builder
	for line := range strings.Lines(text[from:to]) {
		if comment := commentIn(line, key, value); comment != "" {
			above.WriteString(indent + comment + newline)
		}
	}
	return []byte(text[:keyLine] + above.String() + text[keyLine:from] + " " + written + text[to:]), nil
}

// end finds where a value ends, which the parser does not tell: at the first place up to which the
// text reads as the same key and value.
func end(text string, keyAt int, key, value *yaml.Node) (int, error) {
	last := value
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	_, from := offset(text, last)
	const longest = 1 << 14
	for to := from + 1; to <= min(len(text), from+longest); to++ {
		var doc yaml.Node
		if (to == len(text) || strings.ContainsRune(" \t\r\n,]}", rune(text[to]))) &&
			yaml.Unmarshal([]byte(strings.Repeat(" ", key.Column-1)+text[keyAt:to]), &doc) == nil &&
			len(doc.Content[0].Content) == 2 && same(doc.Content[0].Content[1], value) {
			return to, nil
		}
	}
	return 0, errors.New("the end of the value cannot be told, so it must be changed by hand")
}

func same(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && strings.TrimSpace(a.Value) == strings.TrimSpace(b.Value) && slices.EqualFunc(a.Content, b.Content, same)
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
