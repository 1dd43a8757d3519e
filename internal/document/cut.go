package document

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

const separator = "---"

// IsSeparator reports whether a line starts a YAML document. As for opm, a comment may follow at once.
func IsSeparator(line []byte) bool {
	rest, found := bytes.CutPrefix(line, []byte(separator))
	return found && (len(rest) == 0 || bytes.ContainsAny(rest[:1], " \t\r\n#"))
}

// Cut returns each document of a piece by itself. Text that is not valid JSON is cut as YAML.
func (p Piece) Cut() []Piece {
	var documents []Piece
	decoder := jsontext.NewDecoder(bytes.NewBuffer(p.Text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for last := (Piece{Line: p.Line}); ; {
		value, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			return documents
		} else if err != nil {
			return p.cutYAML()
		}
		end := int(decoder.InputOffset())
		last = p.part(last, end-len(value), end)
		documents = append(documents, last)
	}
}

// cutYAML returns what lies between the separators, which need not parse and may be empty.
func (p Piece) cutYAML() []Piece {
	var documents []Piece
	last, start, offset := Piece{Line: p.Line}, 0, 0
	for line := range bytes.Lines(p.Text) {
		if IsSeparator(line) {
			if offset > 0 {
				last = p.part(last, start, offset)
				documents = append(documents, last)
			}
			start = offset + len(separator)
			if len(bytes.TrimSpace(line)) == len(separator) {
				start = offset + len(line)
			}
		}
		offset += len(line)
	}
	if start < offset {
		documents = append(documents, p.part(last, start, offset))
	}
	return documents
}

// part returns some of the text. Its line is counted on from that of an earlier part.
func (p Piece) part(earlier Piece, start, end int) Piece {
	line := earlier.Line + bytes.Count(p.Text[earlier.Offset:start], []byte("\n"))
	return Piece{File: p.File, Line: line, Offset: start, Text: p.Text[start:end]}
}

// lastBoundary returns the start of the last document that is sure to be one, or 0, in text that
// may break off anywhere. In JSON, no value has "{" after "}" without a comma. In YAML, a directive
// before a separator belongs to the document after it.
func lastBoundary(text []byte) int {
	if isJSON(text) {
		return lastLine(text, "{", func(before, _ []byte) bool { return bytes.HasSuffix(bytes.TrimRight(before, " \r\n"), []byte("}")) })
	}
	if bytes.HasPrefix(text, []byte("%")) || bytes.Contains(text, []byte("\n%")) {
		return 0
	}
	return lastLine(text, separator, func(_, from []byte) bool { return len(from) > len(separator) && IsSeparator(from) })
}

// lastLine returns the start of the last line, other than the first, that has a prefix and passes a test.
func lastLine(text []byte, prefix string, test func(before, from []byte) bool) (last int) {
	for at := 0; ; {
		i := bytes.Index(text[at:], []byte(prefix))
		if i < 0 {
			return last
		}
		if at += i; at > 0 && text[at-1] == '\n' && test(text[:at], text[at:]) {
			last = at
		}
		at += len(prefix)
	}
}
