package collect

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A lineReader gives a text a line at a time, and a very long line in several parts.
type lineReader struct {
	r *bufio.Reader
	// text is the current line with its line end, or what is left of it.
	text   []byte
	number int
	// continued is set where text is not the start of its line.
	continued bool
	// done is set after the last line, and err if the text could not be read to its end.
	done bool
	err  error
	// looksRelevant is set once a line has named something that a profile is made from.
	looksRelevant bool
	// hasField is set once a line seems to have a field, and hasKind once that is an object's kind.
	hasField, hasKind bool

	buffer []byte
}

var kindField = regexp.MustCompile(`kind["']? *: *["']?[A-Z]`)

// newLineReader returns a reader that is at the first line.
func newLineReader(r io.Reader) *lineReader {
	l := &lineReader{r: bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10)}
	l.advance()
	return l
}

func (l *lineReader) advance() {
	l.continued = len(l.buffer) > 0 && !bytes.HasSuffix(l.buffer, []byte("\n"))
	text, err := l.r.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		text, l.err = nil, err
	}
	l.buffer = append(l.buffer[:0], text...)
	l.text, l.done = l.buffer, len(text) == 0
	if !l.continued && !l.done {
		l.number++
		l.text = bytes.TrimPrefix(l.text, []byte("\ufeff")) // of a file that was appended
	}
	l.looksRelevant = l.looksRelevant || looksRelevant(l.text)
	l.hasField = l.hasField || bytes.Contains(l.text, []byte(":")) && !chatter.Match(l.text)
	l.hasKind = l.hasKind || bytes.Contains(l.text, []byte("kind")) && kindField.Match(l.text) && !chatter.Match(l.text)
}

// ahead returns the start of what has not been read, without moving on.
func (l *lineReader) ahead() []byte {
	const enough = 200
	next, _ := l.r.Peek(enough)
	return append(bytes.Clone(l.text[:min(len(l.text), enough)]), next...)
}

// Read gives no more than one line, so that a JSON decoder takes little beyond its value.
func (l *lineReader) Read(p []byte) (int, error) {
	for len(l.text) == 0 && !l.done {
		l.advance()
	}
	if l.done {
		return 0, io.EOF
	}
	n := copy(p, l.text)
	l.text = l.text[n:]
	return n, nil
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }
