package document

import (
	"bytes"
	"regexp"
	"strings"
)

// Reading is what was noticed while a piece was read.
type Reading struct {
	// Documents counts those that are not empty.
	Documents int
	// Unusual names something that programs do not write, and that another parser may read
	// differently or refuse. It is nil if there is none. Its line is 0 if that is not known.
	Unusual *Error
}

// The encodings that a byte order mark announces.
const (
	UTF8WithMark = "UTF-8 with a byte order mark"
	UTF16        = "UTF-16"
)

const byteOrderMark = "\ufeff"

func encodingOf(start []byte) string {
	switch {
	case bytes.HasPrefix(start, []byte(byteOrderMark)):
		return UTF8WithMark
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		return UTF16
	}
	return ""
}

// note keeps the first thing that is unusual.
func (r *Reading) note(file string, line int, what string) {
	if r.Unusual == nil {
		r.Unusual = &Error{File: file, Line: line, Message: what}
	}
}

// noteYAML looks at the text around the documents of a piece, once they have been counted.
// What it finds comes first, since it can be the cause of the rest.
func (r *Reading) noteYAML(p Piece) {
	text := p.Text
	found := func(offset int, what string) {
		r.Unusual = &Error{File: p.File, Line: p.Line + countLines(text, int64(offset)), Message: what}
	}
	if i := bytes.Index(text, []byte(byteOrderMark)); i >= 0 {
		found(i, "a byte order mark in the middle of the file")
		return
	}
	if bytes.IndexByte(text, '\r') >= 0 && bytes.Count(text, []byte("\r")) != bytes.Count(text, []byte("\r\n")) {
		found(0, "lines that end in a bare carriage return")
		return
	}
	offset := 0
	for line := range bytes.Lines(text) {
		if what := unusualLine(line); what != "" {
			found(offset, what)
			return
		}
		offset += len(line)
	}
	documents := p.cutYAML()
	for i, doc := range documents {
		content := doc.Text[len(comments.Find(doc.Text)):]
		if len(content) == 0 {
			found(doc.Offset, "a document that is empty, or only comments")
			return
		}
		if i == 0 && content[0] == '{' {
			r.note(p.File, p.Line, "YAML that starts like JSON")
		}
	}
	if len(documents) != r.Documents {
		r.note(p.File, 0, "a document that is null, or that does not parse")
	}
}

var comments = regexp.MustCompile(`^(?:[\s\p{Z}\x85]|#.*)*`)

func unusualLine(line []byte) string {
	switch {
	case line[0] == '%':
		return "a YAML directive"
	case bytes.HasPrefix(line, []byte("...")):
		return `a document that ends in "..."`
	case bytes.HasPrefix(line, []byte(separator)) && len(bytes.TrimSpace(line)) > len(separator):
		return `more on the line of a "---"`
	}
	return ""
}

// repeatedKey returns the first member whose name an earlier one has, in any case.
func repeatedKey(members []Value) (Value, bool) {
	const few = 32
	if len(members) <= few {
		for i, member := range members {
			for _, earlier := range members[:i] {
				if len(earlier.Key) == len(member.Key) && strings.EqualFold(earlier.Key, member.Key) {
					return member, true
				}
			}
		}
		return Value{}, false
	}
	seen := make(map[string]bool, len(members))
	for _, member := range members {
		key := strings.ToLower(member.Key)
		if seen[key] {
			return member, true
		}
		seen[key] = true
	}
	return Value{}, false
}
