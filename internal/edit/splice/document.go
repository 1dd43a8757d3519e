// Package splice replaces and adds values in YAML or JSON text, and leaves every other byte as it is.
package splice

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
)

// File is a stream of YAML documents or JSON values. Only those that are asked for are parsed.
type File struct {
	documents []document.Piece
	// start is the length of the byte order mark, which the offsets of the documents leave out.
	start int
	// inYAML is unset for a stream of JSON values, which has no separators.
	inYAML bool
}

// NewFile finds the documents in the bytes of a file.
func NewFile(name, text string) (*File, error) {
	if !utf8.ValidString(text) {
		return nil, fmt.Errorf("%s is not in UTF-8", name)
	}
	body := strings.TrimPrefix(text, "\uFEFF")
	documents := document.Piece{File: name, Line: 1, Text: []byte(body)}.Cut()
	isJSON := strings.HasPrefix(strings.TrimSpace(body), "{") && jsontext.Value(documents[0].Text).IsValid(jsontext.AllowDuplicateNames(true))
	return &File{documents, len(text) - len(body), !isJSON || strings.Contains(body, "\n---")}, nil
}

// HasOneDocument reports whether there is just one, apart from empty ones.
func (f *File) HasOneDocument() bool { return len(group.Filter(f.documents, hasContent)) == 1 }

// FirstLine returns the line on which the first document that is not empty starts, or 0.
func (f *File) FirstLine() int {
	if i := slices.IndexFunc(f.documents, hasContent); i >= 0 {
		return f.documents[i].Line
	}
	return 0
}

func hasContent(p document.Piece) bool { return !onlyComments.Match(p.Text) }

var onlyComments = regexp.MustCompile(`^(\s|#[^\n]*\n)*$`)

// At is File.At for a file that is edited only once.
func At(name, text string, line int) ([]*Document, error) {
	file, err := NewFile(name, text)
	if err != nil {
		return nil, err
	}
	return file.At(line)
}

// At parses the documents that lie on a line. There are several only where JSON has them side by side.
func (f *File) At(line int) ([]*Document, error) {
	var documents []*Document
	first, _ := slices.BinarySearchFunc(f.documents, line, func(p document.Piece, line int) int {
		return p.Line + bytes.Count(p.Text, []byte("\n")) - line
	})
	for _, p := range f.documents[first:] {
		if p.Line > line {
			break
		}
		d := &Document{file: p.File, text: string(p.Text), start: f.start + p.Offset, line: p.Line, newline: "\n", space: " ", ends: map[*yaml.Node]int{}}
		d.inYAML = f.inYAML
		if strings.Contains(d.text, "\r\n") {
			d.newline = "\r\n"
		}
		if compactJSON.MatchString(d.text) {
			d.space = ""
		}
		root, err := parse(d.text)
		if err != nil {
			return nil, fmt.Errorf("%s:%d must be changed by hand: %w", p.File, p.Line, err)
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
	// start and line are where text is in the file.
	start, line int
	// inYAML is that of the File.
	inYAML bool
	// edits have offsets into text.
	edits []patch.Edit
	// closers are edits that go after any others at their offset.
	closers []patch.Edit
	// ends has where in text each value that was edited ends, since its node no longer tells.
	ends map[*yaml.Node]int
	err  error
}

// Line returns the line of the file on which a node starts.
func (d *Document) Line(n *yaml.Node) int { return d.line + n.Line - 1 }

// Is reports whether two were parsed from the same place.
func (d *Document) Is(other *Document) bool { return d.file == other.file && d.start == other.start }

// HasComment reports whether a comment stands on the line on which a node starts, or just above it.
// The node's line must have no "#" in a value.
func (d *Document) HasComment(n *yaml.Node) bool {
	start := d.lineStart(d.startOf(n))
	above := strings.TrimSpace(d.text[d.lineStart(start-1):start])
	return strings.Contains(d.text[start:d.lineEnd(start)], "#") || strings.HasPrefix(above, "#")
}

// Key returns the node of a key, or nil. It is found as by Member.
func Key(mapping *yaml.Node, key string) *yaml.Node {
	if i := memberIndex(mapping, key); i >= 0 {
		return mapping.Content[i]
	}
	return nil
}

// Member returns the value of a key, or nil. The mapping may be nil. As for opm, case does not
// matter and the last of several counts.
func Member(mapping *yaml.Node, key string) *yaml.Node {
	if i := memberIndex(mapping, key); i >= 0 {
		return mapping.Content[i+1]
	}
	return nil
}

// Find returns what some keys and indexes lead to from a node, or nil.
func Find(n *yaml.Node, path ...string) *yaml.Node {
	for _, step := range path {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(Items(n)) {
			n = n.Content[i]
		} else {
			n = Member(n, step)
		}
	}
	return n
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
	slices.SortStableFunc(edits, func(a, b patch.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var edited strings.Builder
	done := 0
	for i, e := range edits {
		edited.WriteString(d.text[min(done, e.Start):e.Start] + e.Text)
		done = e.End
		edits[i] = patch.Edit{File: d.file, Start: d.start + e.Start, End: d.start + e.End, Text: e.Text}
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

func same(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && strings.TrimSpace(a.Value) == strings.TrimSpace(b.Value) && slices.EqualFunc(a.Content, b.Content, same)
}
