package document

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	pieceSize = 512 << 10
	// maxDocumentSize is far above the 10 MiB of the largest bundles that embed their manifests.
	maxDocumentSize = 128 << 20
)

// Piece is some whole documents of a file, which can be read without the others.
type Piece struct {
	File string
	// Line is that of the file on which Text starts.
	Line int
	Text []byte
	// Encoding is set in the first piece of a file that started with a byte order mark. Text is UTF-8 without it.
	Encoding string
}

var buffers sync.Pool // of *[]byte

// Release lets the piece's memory be used for another.
func (p Piece) Release() { buffers.Put(&p.Text) }

func newBuffer(start []byte) []byte {
	if used, ok := buffers.Get().(*[]byte); ok {
		return append((*used)[:0], start...)
	}
	return slices.Clone(start)
}

// Pieces cuts a file between its documents as it reads it, so that every core can work on one file
// and no more than a few pieces are in memory.
func Pieces(name string, r io.Reader) iter.Seq2[Piece, error] { return pieces(name, r, pieceSize) }

func pieces(name string, r io.Reader, size int) iter.Seq2[Piece, error] {
	return func(yield func(Piece, error) bool) {
		buffered := bufio.NewReaderSize(r, 16)
		start, peekErr := buffered.Peek(len(byteOrderMark))
		encoding := encodingOf(start)
		r = buffered
		if encoding != "" {
			r = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
		}
		text, line, total := newBuffer(nil), 1, 0
		for {
			had := len(text)
			text = slices.Grow(text, max(size, had/2))
			n, err := io.ReadFull(r, text[had:had+max(size, had/2)])
			text, total = text[:had+n], total+n
			ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
			cut := len(text)
			if !ended || cut > maxDocumentSize {
				cut = lastBoundary(text)
			}
			switch {
			case peekErr != nil && !errors.Is(peekErr, io.EOF):
				yield(Piece{}, FileError(name, peekErr))
				return
			case err != nil && !ended:
				yield(Piece{}, FileError(name, err))
				return
			case total > maxFileSize:
				yield(Piece{}, tooLarge(name))
				return
			case len(text)-cut > maxDocumentSize:
				line += countLines(text, int64(cut))
				yield(Piece{}, &Error{File: name, Line: line, Message: "a document is larger than the limit of 128 MiB", Limit: true})
				return
			case ended:
				yield(Piece{name, line, text, encoding}, nil)
				return
			case cut > 0:
				piece := Piece{name, line, text[:cut], encoding}
				encoding = ""
				text, line = newBuffer(text[cut:]), line+countLines(text, int64(cut))
				if !yield(piece, nil) {
					return
				}
			}
		}
	}
}

// lastBoundary returns the start of the last document that is sure to be one, or 0. In JSON, no value
// has "{" after "}" without a comma. In YAML, "---" at the start of a line always starts a document,
// but a directive before it belongs to that document.
func lastBoundary(text []byte) int {
	if isJSON(text) {
		return lastLine(text, "{", func(before, _ []byte) bool { return bytes.HasSuffix(bytes.TrimRight(before, " \r\n"), []byte("}")) })
	}
	if bytes.HasPrefix(text, []byte("%")) || bytes.Contains(text, []byte("\n%")) {
		return 0
	}
	return lastLine(text, "---", func(_, after []byte) bool { return len(after) > 0 && bytes.ContainsAny(after[:1], " \r\n") })
}

// lastLine returns the start of the last line, other than the first, that has a prefix and passes a test.
func lastLine(text []byte, prefix string, test func(before, after []byte) bool) (last int) {
	for at := 0; ; {
		i := bytes.Index(text[at:], []byte(prefix))
		if i < 0 {
			return last
		}
		if at += i; at > 0 && text[at-1] == '\n' && test(text[:at], text[at+len(prefix):]) {
			last = at
		}
		at += len(prefix)
	}
}
