package document

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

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
}

func newScanner(file string, text []byte, line int) *scanner {
	// A decoder reads a bytes.Buffer in place.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &scanner{file: file, text: text, decoder: decoder, line: line, keys: map[string]string{}}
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
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return Value{}, err
	}
	at := len(s.closed)
	s.open, s.closed = s.open[:first], append(s.closed, s.open[first:]...)
	v.raw, v.children, v.indexed = s.text[start:s.offset()], slices.Clip(s.closed[at:]), true
	return v, nil
}

// document returns the next value, in the memory of the one before.
func (s *scanner) document() (Value, error) {
	s.closed = s.closed[:0]
	return s.value(indexedDepth)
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
