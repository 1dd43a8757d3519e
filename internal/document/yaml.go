package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const (
	// maxDepth is the JSON decoder's own limit on nesting.
	maxDepth = 10000
	tooDeep  = "nested deeper than the limit of 10000 levels"
	// Aliases may add this many bytes to a piece, on top of aliasFactor times its size.
	aliasAllowance = 16 << 20
	aliasFactor    = 4
)

func (p Piece) eachYAML(r *Reading, visit func(Value) error) error {
	if len(p.Text) > maxValues && p.countEntries() > maxValues {
		return &Error{File: p.File, Line: p.Line, Message: errTooMany.Error(), Limit: true}
	}
	decoder := yaml.NewDecoder(bytes.NewReader(p.Text))
	w := jsonWriter{file: p.File, out: newBuffer(nil), budget: aliasAllowance + aliasFactor*len(p.Text)}
	defer func() { Piece{Text: w.out}.Release() }()
	inFile := func(err *Error) error {
		err.Line += p.Line - 1
		return err
	}
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return inFile(p.yamlError(w.line+1, err))
		}
		root := doc.Content[0]
		w.out, w.line = w.out[:0], root.Line
		if err, ok := errors.AsType[*Error](w.node(root, 0)); ok {
			return inFile(err)
		}
		if w.unusual != nil {
			r.note(p.File, w.unusual.Line+p.Line-1, w.unusual.Message)
		}
		if err := eachJSON(Piece{File: p.File, Line: root.Line + p.Line - 1, Text: w.out}, r, visit); err != nil {
			return err
		}
	}
}

var (
	yamlLine      = regexp.MustCompile(`^line (\d+): `)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

// yamlError finds the line of a parser's error, which names none for a bad character, an unknown
// anchor or the first line. The document in error starts at or after line from.
func (p Piece) yamlError(from int, err error) *Error {
	text := p.Text
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	line, offset := from, -1
	if m := yamlLine.FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = message[len(m[0]):]
	} else if m := unknownAnchor.FindStringSubmatch(message); m != nil {
		offset = bytes.Index(text, []byte("*"+m[1]))
	} else {
		offset = bytes.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) })
	}
	if strings.Contains(message, "max depth") {
		return &Error{File: p.File, Line: line, Message: tooDeep, Limit: true}
	}
	if offset >= 0 {
		line = 1 + countLines(text, int64(offset))
	}
	return &Error{File: p.File, Line: line, Message: "not valid YAML: " + message + p.hardToSee(line+p.Line-1)}
}

// hardToSee names a cause near a line that an editor does not show, or that comes with pasting.
func (p Piece) hardToSee(line int) string {
	n := p.Line - 1
	for l := range bytes.Lines(p.Text) {
		switch n++; {
		case n < line-1:
		case n > line+1:
			return ""
		case bytes.HasPrefix(bytes.TrimLeft(l, " "), []byte("\t")):
			return fmt.Sprintf(" (line %d is indented with a tab)", n)
		case bytes.ContainsRune(l, '\u00a0'):
			return fmt.Sprintf(" (line %d has a no-break space)", n)
		case bytes.HasPrefix(l, []byte("```")):
			return fmt.Sprintf(" (line %d is a Markdown fence)", n)
		}
	}
	return ""
}
