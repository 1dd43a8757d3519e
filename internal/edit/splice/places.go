package splice

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The parser tells where a node starts, and not where it ends. These match what is left of one.
var (
	doubleQuoted   = regexp.MustCompile(`(?s)^"(?:[^"\\]|\\.)*"`)
	singleQuoted   = regexp.MustCompile(`^'(?:[^']|'')*'`)
	closingBracket = regexp.MustCompile(`^(?:[\s,]|#.*)*[\]}]`)
)

func (d *Document) startOf(n *yaml.Node) int {
	lineStart := 0
	for range n.Line - 1 {
		lineStart += strings.IndexByte(d.text[lineStart:], '\n') + 1
	}
	line, _, _ := strings.Cut(d.text[lineStart:], "\n")
	runes := []rune(line)
	return lineStart + len(string(runes[:min(n.Column-1, len(runes))]))
}

// endOf returns where a value ends. Its key is nil if it has none.
func (d *Document) endOf(n, key *yaml.Node) int {
	if at, edited := d.ends[n]; edited {
		return at
	}
	at, rest := d.startOf(n), (*regexp.Regexp)(nil)
	switch {
	case n.Kind == yaml.AliasNode:
		return at + len("*"+n.Value)
	case n.Kind != yaml.ScalarNode && !isFlow(n):
		return d.endOfContent(n)
	case isFlow(n):
		at, rest = d.endOfContent(n), closingBracket
	case n.Style == yaml.DoubleQuotedStyle:
		rest = doubleQuoted
	case n.Style == yaml.SingleQuotedStyle:
		rest = singleQuoted
	case n.Style == 0 && strings.HasPrefix(d.text[at:], n.Value):
		return at + len(n.Value)
	case key != nil: // It is a scalar of several lines.
		if to, found := d.endOfScalar(key, n); found {
			return to
		}
	}
	if rest == nil || !rest.MatchString(d.text[at:]) {
		d.refuse(n, "has a value whose end cannot be told")
		return at
	}
	return at + len(rest.FindString(d.text[at:]))
}

// endOfScalar finds the first place up to which the text reads as the same key and value.
func (d *Document) endOfScalar(key, value *yaml.Node) (to int, found bool) {
	const longest = 1 << 14
	indent, keyAt, from := strings.Repeat(" ", key.Column-1), d.startOf(key), d.startOf(value)
	for to = from + 1; to <= min(len(d.text), from+longest); to++ {
		if to < len(d.text) && !strings.ContainsRune(" \t\r\n,]}", rune(d.text[to])) {
			continue
		}
		if member, _ := parse(indent + d.text[keyAt:to]); member != nil && len(member.Content) == 2 && same(member.Content[1], value) {
			return to, true
		}
	}
	return 0, false
}

// afterColon returns where the text after a key's colon starts.
func (d *Document) afterColon(key *yaml.Node) int {
	keyEnd := d.endOf(key, nil)
	return keyEnd + strings.IndexByte(d.text[keyEnd:], ':') + 1
}

// endOfContent returns where the last value in a mapping or a list ends, or else its opening bracket.
func (d *Document) endOfContent(n *yaml.Node) int {
	last := len(n.Content) - 1
	switch {
	case last < 0:
		return min(d.startOf(n)+1, len(d.text))
	case n.Kind == yaml.MappingNode:
		return d.endOf(n.Content[last], n.Content[last-1])
	}
	return d.endOf(n.Content[last], nil)
}

// lineEnd returns where the line end after an offset starts.
func (d *Document) lineEnd(at int) int {
	rest, _, _ := strings.Cut(d.text[at:], "\n")
	return at + len(strings.TrimSuffix(rest, "\r"))
}

// newlineAt returns the line end of the line that an offset is on. A file may have both kinds.
func (d *Document) newlineAt(at int) string {
	switch rest := d.text[d.lineEnd(at):]; {
	case strings.HasPrefix(rest, "\r\n"):
		return "\r\n"
	case rest != "":
		return "\n"
	}
	return d.newline
}

// indentAt returns the indentation of the line that an offset is on.
func (d *Document) indentAt(at int) string {
	line := d.text[strings.LastIndexByte(d.text[:at], '\n')+1 : at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// gapBefore returns what goes before a new item in brackets: a new line if the first has its own.
func (d *Document) gapBefore(n *yaml.Node) string {
	inText := slices.IndexFunc(n.Content, func(item *yaml.Node) bool { return item.Line > 0 })
	if first := n.Content[max(inText, 0)]; first.Line > n.Line {
		return d.newline + d.indentAt(d.startOf(first))
	}
	return d.space
}
