package splice

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/internal/edit/patch"
)

// File is a stream of YAML documents or JSON values. Only those that are asked for are parsed.
type File struct {
	name, text string
	spans      []span
}

// A span is where one document lies: from start up to end, and from its first line to its last.
type span struct{ start, end, first, last int }

// NewFile finds the documents in the bytes of a file.
func NewFile(name, text string) (*File, error) {
	if !utf8.ValidString(text) {
		return nil, fmt.Errorf("%s is not in UTF-8", name)
	}
	f := &File{name: name, text: text}
	start := len(text) - len(strings.TrimPrefix(text, "\uFEFF"))
	if f.spans = jsonSpans(text, start); f.spans == nil {
		f.spans = yamlSpans(text, start)
	}
	line, counted := 1, 0
	for i, s := range f.spans {
		f.spans[i].first = line + strings.Count(text[counted:s.start], "\n")
		f.spans[i].last = f.spans[i].first + strings.Count(text[s.start:s.end], "\n")
		line, counted = f.spans[i].last, s.end
	}
	return f, nil
}

// jsonSpans returns nil for text that is not JSON.
func jsonSpans(text string, start int) []span {
	var spans []span
	decoder := jsontext.NewDecoder(strings.NewReader(text[start:]), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		value, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			return spans
		} else if err != nil {
			return nil
		}
		end := start + int(decoder.InputOffset())
		spans = append(spans, span{start: end - len(value), end: end})
	}
}

func yamlSpans(text string, start int) []span {
	spans := []span{{start: start, end: start}}
	for line := range strings.Lines(text[start:]) {
		if end := spans[len(spans)-1].end; strings.HasPrefix(line, "---") {
			spans = append(spans, span{start: end, end: end})
		}
		spans[len(spans)-1].end += len(line)
	}
	return spans
}

// At parses the documents that lie on a line. There are several only where JSON has them side by side.
func (f *File) At(line int) ([]*Document, error) {
	var documents []*Document
	first, _ := slices.BinarySearchFunc(f.spans, line, func(s span, line int) int { return s.last - line })
	for _, s := range f.spans[first:] {
		if s.first > line {
			break
		}
		d := &Document{file: f.name, text: f.text[s.start:s.end], span: s, newline: "\n", space: " ", ends: map[*yaml.Node]int{}}
		if strings.Contains(d.text, "\r\n") {
			d.newline = "\r\n"
		}
		if compactJSON.MatchString(d.text) {
			d.space = ""
		}
		root, err := parse(d.text)
		if err != nil {
			return nil, fmt.Errorf("%s:%d must be changed by hand: %w", f.name, s.first, err)
		}
		if d.Root = root; root != nil {
			documents = append(documents, d)
		}
	}
	return documents, nil
}

var compactJSON = regexp.MustCompile(`^\{"[^"]*":\S`)

// The parser refuses two of JSON's escapes, and starts a new line at three characters at which no
// editor does. What stands in for each is as long.
var standIns = strings.NewReplacer(`\\`, `\\`, `\ud`, `\u0`, `\uD`, `\u0`, `\/`, `\t`, "\u0085", "¶", "\u2028", "…", "\u2029", "…")

// parse returns nil for an empty document.
func parse(text string) (*yaml.Node, error) {
	text = standIns.Replace(text)
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil || len(doc.Content) == 0 {
		return nil, err
	}
	return doc.Content[0], nil
}

// Document is one document, and the edits that have been asked of it.
// New text is written in the style of what stands around it.
type Document struct {
	// Root is read to find what to edit. Each edit changes it too.
	Root *yaml.Node

	file, text, newline string
	// space is what follows a colon or a comma. It is empty in compact JSON.
	space string
	span  span
	// edits have offsets into text.
	edits []patch.Edit
	// closers are edits that go after any others at their offset.
	closers []patch.Edit
	// ends has where in text each value that was edited ends, since its node no longer tells.
	ends map[*yaml.Node]int
	err  error
}

// Line returns the line of the file on which a node starts.
func (d *Document) Line(n *yaml.Node) int { return d.span.first + n.Line - 1 }

// Member returns the value of a key, or nil. The mapping may be nil. As for opm, case does not
// matter and the last of several counts.
func Member(mapping *yaml.Node, key string) *yaml.Node {
	if i := memberIndex(mapping, key); i >= 0 {
		return mapping.Content[i+1]
	}
	return nil
}

func memberIndex(mapping *yaml.Node, key string) int {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return -1
	}
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			return i
		}
	}
	return -1
}

// Text returns a scalar's value, also through an alias. It is empty for nil, null and any other kind of node.
func Text(n *yaml.Node) string {
	if n != nil && n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n == nil || n.Kind != yaml.ScalarNode || isNull(n) {
		return ""
	}
	return n.Value
}

// Items returns those of a sequence, and none for any other node.
func Items(n *yaml.Node) []*yaml.Node {
	if n == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	return n.Content
}

func isNull(n *yaml.Node) bool { return n.Tag == "!!null" }

// Edits returns the edits of the file, having made sure that the document then reads as was asked.
func (d *Document) Edits() ([]patch.Edit, error) {
	if d.err != nil || len(d.edits) == 0 {
		return nil, d.err
	}
	edits := slices.Concat(d.edits, d.closers)
	slices.SortStableFunc(edits, func(a, b patch.Edit) int { return a.Start - b.Start })
	var edited strings.Builder
	done := 0
	for i, e := range edits {
		edited.WriteString(d.text[min(done, e.Start):e.Start] + e.Text)
		done = e.End
		edits[i] = patch.Edit{File: d.file, Start: d.span.start + e.Start, End: d.span.start + e.End, Text: e.Text}
	}
	if root, err := parse(edited.String() + d.text[done:]); err != nil || root == nil || !same(root, d.Root) {
		d.refuse(d.Root, "is written in a way that olmsim cannot keep")
		return nil, d.err
	}
	return edits, nil
}

func (d *Document) refuse(n *yaml.Node, why string) {
	if d.err == nil {
		d.err = fmt.Errorf("%s:%d %s, so it must be changed by hand", d.file, d.Line(n), why)
	}
}

// isShared reports whether an alias refers to a node, or to one that holds it.
func (d *Document) isShared(n *yaml.Node) bool {
	var within func(at *yaml.Node, anchored bool) bool
	within = func(at *yaml.Node, anchored bool) bool {
		if anchored = anchored || at.Anchor != "" || at.Kind == yaml.AliasNode; at == n {
			return anchored
		}
		return slices.ContainsFunc(at.Content, func(child *yaml.Node) bool { return within(child, anchored) })
	}
	return strings.Contains(d.text, "&") && within(d.Root, false)
}
