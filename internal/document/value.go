package document

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// indexedDepth is how far a document is split as it is first scanned: down to the fields of the
// items of its lists, which is where a bundle's property values lie.
const indexedDepth = 3

// Value is a JSON value and its place. The zero Value is an absent one.
type Value struct {
	File string
	Line int
	// Key is the name under which the value stands in its parent.
	Key string

	raw      []byte
	children []Value
	indexed  bool
}

// Of wraps valid JSON that came from the given place.
func Of(file string, line int, raw []byte) Value {
	return Value{File: file, Line: line, raw: raw}
}

func (v Value) kind() jsontext.Kind { return jsontext.Value(v.raw).Kind() }

// IsNull reports whether the value is null or absent.
func (v Value) IsNull() bool { return len(v.raw) == 0 || v.kind() == 'n' }

// IsObject reports whether the value has fields.
func (v Value) IsObject() bool { return v.kind() == '{' }

// JSON returns a compact copy of the value, or nil if it is absent.
func (v Value) JSON() []byte {
	if len(v.raw) == 0 {
		return nil
	}
	compact := jsontext.Value(slices.Clone(v.raw))
	_ = compact.Compact() // The scanner has validated it.
	return compact
}

// Lined returns a copy of the value in which each part keeps its line, counted from v.Line.
func (v Value) Lined() []byte { return slices.Clone(v.raw) }

// Errorf returns an error at the value's place.
func (v Value) Errorf(format string, args ...any) error {
	return &Error{v.File, v.Line, fmt.Sprintf(format, args...)}
}

// Fields returns an object's members in order, or none for any other value.
func (v Value) Fields() []Value {
	if !v.IsObject() {
		return nil
	}
	return v.split()
}

// Field returns the member with the given name. As for operator-registry, case does not matter
// and the last of several counts.
func (v Value) Field(name string) Value {
	for _, field := range slices.Backward(v.Fields()) {
		if strings.EqualFold(field.Key, name) {
			return field
		}
	}
	return Value{File: v.File, Line: v.Line, Key: name}
}

// Repeated returns the first member whose name an earlier one has.
func (v Value) Repeated() (Value, bool) {
	seen := map[string]bool{}
	for _, field := range v.Fields() {
		if seen[field.Key] {
			return field, true
		}
		seen[field.Key] = true
	}
	return Value{}, false
}

// Items returns a list's elements. A null or absent list is empty.
func (v Value) Items() ([]Value, error) {
	switch {
	case v.IsNull():
		return nil, nil
	case v.kind() != '[':
		return nil, v.Errorf("%s is %s, expected a list", v.Key, describe(v.raw))
	}
	return v.split(), nil
}

func (v Value) split() []Value {
	if v.indexed {
		return v.children
	}
	indexed, _ := newScanner(v.File, v.raw, v.Line).value(1) // Validated on the first scan.
	return indexed.children
}

// A scanner finds the values in JSON text without decoding them.
type scanner struct {
	file    string
	text    []byte
	decoder *jsontext.Decoder
	line    int // of text[counted]
	counted int
}

func newScanner(file string, text []byte, line int) *scanner {
	// A decoder reads a bytes.Buffer in place.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &scanner{file: file, text: text, decoder: decoder, line: line}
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
	v := s.at(start)
	for next := s.decoder.PeekKind(); next != '}' && next != ']'; next = s.decoder.PeekKind() {
		var key string
		if kind == '{' {
			token, err := s.decoder.ReadToken()
			if err != nil {
				return Value{}, err
			}
			key = token.String()
		}
		child, err := s.value(depth - 1)
		if err != nil {
			return Value{}, err
		}
		child.Key = key
		v.children = append(v.children, child)
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return Value{}, err
	}
	v.raw, v.indexed = s.text[start:s.offset()], true
	return v, nil
}
