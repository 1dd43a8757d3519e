package document

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// indexedDepth is how far a document is split as it is first scanned: down to the annotations in a
// bundle's olm.csv.metadata.
const indexedDepth = 5

// Value is a JSON value and its place. The zero Value is an absent one.
type Value struct {
	File string
	Line int
	// Key is the name under which the value stands in its parent.
	Key string

	raw      []byte
	children []Value
	repeat   *Value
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

// IsText reports whether the value is a string.
func (v Value) IsText() bool { return v.kind() == '"' }

// Hash is equal for values that are written alike.
func (v Value) Hash(seed maphash.Seed) uint64 { return maphash.Bytes(seed, v.raw) }

// Without returns an object less some of its members. The others lose their lines.
func (v Value) Without(drop func(field Value) bool) Value {
	if !v.IsObject() {
		return v
	}
	size := len("{}")
	for _, field := range v.Fields() {
		if !drop(field) {
			size += len(field.Key) + len(field.raw) + len(`"":,`)
		}
	}
	raw := append(make([]byte, 0, size), '{')
	for _, field := range v.Fields() {
		if !drop(field) {
			raw, _ = jsontext.AppendQuote(raw, field.Key) // The worst is a replacement character in a name.
			raw = append(append(append(raw, ':'), field.raw...), ',')
		}
	}
	return Value{File: v.File, Line: v.Line, Key: v.Key, raw: append(bytes.TrimSuffix(raw, []byte{','}), '}')}
}

// JSON returns a compact copy of the value, or nil if it is absent.
func (v Value) JSON() []byte {
	if len(v.raw) == 0 {
		return nil
	}
	if !bytes.ContainsAny(v.raw, " \t\r\n") {
		return slices.Clone(v.raw)
	}
	compact := jsontext.Value(slices.Clone(v.raw))
	_ = compact.Compact()        // The scanner has validated it.
	return slices.Clone(compact) // Indented, it took twice the room.
}

// Lined returns a copy of the value in which each part keeps its line, counted from v.Line.
func (v Value) Lined() []byte { return slices.Clone(v.raw) }

// Detached returns a copy of the value that outlives the text that it was read from.
func (v Value) Detached() Value { return Of(v.File, v.Line, v.Lined()) }

// Indexed returns a value that Of or Detached has made, scanned once so that its fields are quick to find.
func (v Value) Indexed() Value {
	indexed, err := newScanner().start(v.File, v.raw, v.Line).value(indexedDepth)
	if err != nil {
		return v
	}
	indexed.Key = v.Key
	return indexed
}

// Errorf returns an error at the value's place.
func (v Value) Errorf(format string, args ...any) error {
	return &Error{File: v.File, Line: v.Line, Message: fmt.Sprintf(format, args...)}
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

// Repeated returns, for a whole document, the first member whose name an earlier one of the same
// object has, in any case. It looks as deep as the annotations of a bundle's olm.csv.metadata.
func (v Value) Repeated() (Value, bool) {
	if v.repeat == nil {
		return Value{}, false
	}
	return *v.repeat, true
}

// RepeatedMember returns the first member of an object whose name an earlier one has, in any case.
func (v Value) RepeatedMember() (Value, bool) { return repeatedKey(v.Fields()) }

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
	indexed, _ := newScanner().start(v.File, v.raw, v.Line).value(1) // Validated on the first scan.
	return indexed.children
}
