// Package document reads streams of YAML or JSON documents as values that know their line.
//
// YAML is rewritten as JSON with every token on the line that it had, so that one decoder, and
// one way of naming a place, serves both.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 1 << 30

func tooLarge(name string) error {
	return &Error{File: name, Message: "larger than the limit of 1 GiB for one file", Limit: true}
}

// CheckSize refuses a file that is too large to be read.
func CheckSize(name string, size int64) error {
	if size > maxFileSize {
		return tooLarge(name)
	}
	return nil
}

// Error is a problem at a place in a file. Line is 0 where it concerns the whole file.
type Error struct {
	File    string
	Line    int
	Message string
	// Limit is set for input that may be valid, and is more than we take on.
	Limit bool
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Message)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// FileError words a failure to reach a file without the name of the system call.
func FileError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// ReadFile returns the text of a file that is held in memory as a whole.
func ReadFile(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, FileError(name, err)
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, FileError(name, err)
	}
	return Read(name, f, info.Size())
}

// Read returns the text in r. Size is how many bytes to expect, or 0.
func Read(name string, r io.Reader, size int64) ([]byte, error) {
	tooLarge := &Error{File: name, Message: "larger than the limit of 128 MiB for such a file", Limit: true}
	if size > maxDocumentSize {
		return nil, tooLarge
	}
	text := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	limited := &io.LimitedReader{R: r, N: maxDocumentSize + 1}
	if _, err := text.ReadFrom(transform.NewReader(limited, unicode.BOMOverride(transform.Nop))); err != nil {
		return nil, FileError(name, err)
	}
	if limited.N == 0 {
		return nil, tooLarge
	}
	return text.Bytes(), nil
}

var jsonStart = regexp.MustCompile(`^\s*\{\s*["}]`)

// StartsJSON tells a JSON object from YAML in flow style, whose keys have no quotes.
func StartsJSON(text []byte) bool { return jsonStart.Match(text) }

// As in operator-registry, the content decides the format, and the file's name does not.
func isJSON(text []byte) bool {
	return StartsJSON(text) && lastLine(text, separator, func(_, _ []byte) bool { return true }) == 0
}

// Each calls visit with every document of text that is not empty. A value, and any bytes taken
// from it, are valid only until visit returns.
func Each(name string, text []byte, visit func(Value) error) error {
	return Piece{File: name, Line: 1, Text: text}.Each(visit)
}

// Each is the function Each, for a piece.
func (p Piece) Each(visit func(Value) error) error { return p.each(&Reading{}, visit) }

// Read is Each, and also tells whether the text is written as programs write it.
func (p Piece) Read(visit func(Value) error) (Reading, error) {
	var r Reading
	err := p.each(&r, visit)
	if !isJSON(p.Text) {
		r.noteYAML(p)
	}
	if p.Encoding != "" {
		r.Unusual = &Error{File: p.File, Line: 1, Message: "the encoding " + p.Encoding}
	}
	return r, err
}

func (p Piece) each(r *Reading, visit func(Value) error) error {
	if isJSON(p.Text) {
		return eachJSON(p, r, visit)
	}
	return p.eachYAML(r, visit)
}

func eachJSON(p Piece, r *Reading, visit func(Value) error) error {
	s := scanners.Get().(*scanner).start(p.File, p.Text, p.Line)
	defer s.release()
	for {
		v, err := s.document()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return s.explain(err, p.Line)
		case v.IsNull():
			r.note(v.File, v.Line, "a document that is null")
			continue
		}
		if repeat, ok := v.Repeated(); ok {
			r.note(v.File, repeat.Line, fmt.Sprintf("the key %q twice", repeat.Key))
		}
		r.Documents++
		if err := visit(v); err != nil {
			return err
		}
	}
}

// explain words an error of the scanner, whose text starts at firstLine.
func (s *scanner) explain(err error, firstLine int) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errTooMany):
		return &Error{File: s.file, Line: s.line, Message: err.Error(), Limit: true}
	case !ok:
		return &Error{File: s.file, Line: s.line, Message: "not valid JSON: " + err.Error()}
	}
	line := firstLine + countLines(s.text, syntax.ByteOffset)
	if strings.Contains(syntax.Err.Error(), "max depth") {
		return &Error{File: s.file, Line: line, Message: tooDeep, Limit: true}
	}
	return &Error{File: s.file, Line: line, Message: "not valid JSON: " + syntax.Err.Error()}
}

func countLines(text []byte, upTo int64) int {
	return bytes.Count(text[:min(int(upTo), len(text))], []byte{'\n'})
}
