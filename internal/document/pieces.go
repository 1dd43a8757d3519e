package document

import (
	"bufio"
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
	// Offset is where Text starts in the piece that Cut has taken it from.
	Offset int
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
				yield(Piece{File: name, Line: line, Text: text, Encoding: encoding}, nil)
				return
			case cut > 0:
				piece := Piece{File: name, Line: line, Text: text[:cut], Encoding: encoding}
				encoding = ""
				text, line = newBuffer(text[cut:]), line+countLines(text, int64(cut))
				if !yield(piece, nil) {
					return
				}
			}
		}
	}
}
