package document

import (
	"bytes"
	"errors"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// maxValues bounds the memory that one document takes, which is up to 500 bytes for each value
// however short it is. A channel of 100,000 entries has a fifth as many.
const maxValues = 2_000_000

var errTooMany = errors.New("a document has more than the limit of 2,000,000 values")

// A scanner finds the values in JSON text without decoding them.
type scanner struct {
	file    string
	text    []byte
	decoder *jsontext.Decoder
	line    int // of text[counted]
	counted int
	// open has the children of the values that are being scanned, and closed those of the others.
	open, closed []Value
	keys         map[string]string
	// repeat is the first member in the document whose name an earlier one of its object has.
	repeat *Value
}

func newScanner() *scanner {
	return &scanner{decoder: new(jsontext.Decoder), keys: map[string]string{}}
}

// start points the scanner to a text. The values that it has returned so far become invalid.
func (s *scanner) start(file string, text []byte, line int) *scanner {
	// A decoder reads a bytes.Buffer in place.
	s.decoder.Reset(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	s.file, s.text, s.line, s.counted = file, text, line, 0
	s.open, s.closed = s.open[:0], s.closed[:0]
	return s
}

// scanners spares each YAML document, and each piece of a file, the growing of a scanner's lists.
var scanners = sync.Pool{New: func() any { return newScanner() }}

// release keeps the scanner for another text, unless this one has made it unusually large.
func (s *scanner) release() {
	const mostKeys, mostValues = 1 << 12, 1 << 14
	if len(s.keys) <= mostKeys && cap(s.closed) <= mostValues && len(s.text) <= 4*pieceSize {
		scanners.Put(s)
	}
}

func (s *scanner) offset() int { return int(s.decoder.InputOffset()) }

func (s *scanner) at(start int) Value {
	s.line += bytes.Count(s.text[s.counted:start], []byte{'\n'})
	s.counted = start
	return Value{File: s.file, Line: s.line}
}

func (s *scanner) value(depth int) (Value, error) {
	kind := s.decoder.PeekKind()
	if depth == 0 || kind != '{' && kind != '[' {
		raw, err := s.decoder.ReadValue()
		if err != nil {
			return Value{}, err
		}
		v := s.at(s.offset() - len(raw))
		v.raw = s.text[s.counted:s.offset()]
		return v, nil
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return Value{}, err
	}
	start := s.offset() - 1
	v, first := s.at(start), len(s.open)
	for next := s.decoder.PeekKind(); next != '}' && next != ']'; next = s.decoder.PeekKind() {
		var key string
		if kind == '{' {
			quoted, err := s.decoder.ReadValue()
			if err != nil {
				return Value{}, err
			}
			key = s.key(quoted)
		}
		child, err := s.value(depth - 1)
		if err != nil {
			return Value{}, err
		}
		child.Key = key
		s.open = append(s.open, child)
		if len(s.open)+len(s.closed) > maxValues {
			return Value{}, errTooMany
		}
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return Value{}, err
	}
	if kind == '{' && s.repeat == nil {
		if repeat, ok := repeatedKey(s.open[first:]); ok {
			s.repeat = &Value{File: repeat.File, Line: repeat.Line, Key: repeat.Key}
		}
	}
	at := len(s.closed)
	s.open, s.closed = s.open[:first], append(s.closed, s.open[first:]...)
	v.raw, v.children, v.indexed = s.text[start:s.offset()], slices.Clip(s.closed[at:]), true
	return v, nil
}

// document returns the next value, in the memory of the one before.
func (s *scanner) document() (Value, error) {
	s.closed, s.repeat = s.closed[:0], nil
	v, err := s.value(indexedDepth)
	if err == nil && len(v.raw) > maxValues && bytes.Count(v.raw, []byte{','}) > maxValues {
		return Value{}, errTooMany
	}
	v.repeat = s.repeat
	return v, err
}

func (s *scanner) key(quoted []byte) string {
	key, known := s.keys[string(quoted)]
	if !known {
		text, _ := jsontext.AppendUnquote(nil, quoted) // The decoder has validated it.
		key = string(text)
		s.keys[string(quoted)] = key
	}
	return key
}
