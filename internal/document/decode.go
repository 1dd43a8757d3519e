package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/olmsim/olmsim/internal/phrase"
)

// lenient accepts what encoding/json, and so operator-registry, accepts.
var lenient = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true),
	jsonv1.MatchCaseSensitiveDelimiter(true),
	jsonv1.ParseBytesWithLooseRFC4648(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
)

// Decode reads v into a T, passing over fields that T lacks. An absent value gives the zero T.
func Decode[T any](v Value) (T, error) { return decode[T](v, lenient) }

var strict = json.JoinOptions(
	json.RejectUnknownMembers(true),
	json.WithUnmarshalers(json.UnmarshalFunc(func(raw []byte, s *string) error { return (*Text)(s).UnmarshalJSON(raw) })),
)

// DecodeStrict is Decode for formats of our own. An unknown or repeated field is a mistake, and
// every string is read as a Text.
func DecodeStrict[T any](v Value) (T, error) { return decode[T](v, strict) }

func decode[T any](v Value, options json.Options) (T, error) {
	var out T
	if len(v.raw) == 0 {
		return out, nil
	}
	err := json.Unmarshal(v.raw, &out, options)
	if err == nil {
		return out, nil
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return out, v.explain(semantic)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return out, v.errorAt(syntax.ByteOffset, "%s: %v", v.path(syntax.JSONPointer), syntax.Err)
	}
	return out, v.Errorf("%v", err)
}

func (v Value) errorAt(offset int64, format string, args ...any) error {
	v.Line += countLines(v.raw, offset)
	return v.Errorf(format, args...)
}

func (v Value) path(pointer jsontext.Pointer) string {
	path := strings.Join(slices.AppendSeq([]string{v.Key}, pointer.Tokens()), ".")
	return cmp.Or(strings.TrimPrefix(path, "."), "the value")
}

func (v Value) explain(e *json.SemanticError) error {
	path := v.path(e.JSONPointer)
	if errors.Is(e.Err, json.ErrUnknownName) {
		return v.errorAt(e.ByteOffset, "unknown field %q%s", path, phrase.DidYouMean(e.JSONPointer.LastToken(), fieldNames(e.GoType)))
	}
	want := expectation(e.GoType)
	if want == "" || e.Err != nil && !errors.Is(e.Err, errNotText) {
		return v.errorAt(e.ByteOffset, "%s: %v", path, cmp.Or(e.Err, error(e)))
	}
	rest := v.raw[min(int(e.ByteOffset), len(v.raw)):]
	found, _ := jsontext.NewDecoder(bytes.NewBuffer(rest), lenient).ReadValue()
	advice := ""
	if kind := found.Kind(); want == "text" && (kind == '0' || kind == 't' || kind == 'f') {
		advice = ": put it in quotes"
	}
	return v.errorAt(e.ByteOffset, "%s is %s, expected %s%s", path, describe(found), want, advice)
}

func fieldNames(t reflect.Type) []string {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

func expectation(t reflect.Type) string {
	if t == nil {
		return ""
	}
	switch t.Kind() {
	case reflect.Pointer:
		return expectation(t.Elem())
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Int, reflect.Int32, reflect.Int64:
		return "a whole number"
	default:
		return ""
	}
}

func describe(raw jsontext.Value) string {
	switch raw.Kind() {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "text"
	case '0':
		return fmt.Sprintf("the number %.40s", raw)
	case 't', 'f':
		return "the boolean " + string(raw)
	default:
		return "empty"
	}
}

var errNotText = errors.New("not text")

// Text is a string that may be written without quotes although it looks like a number:
// 1.30 is "1.30", never 1.3.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(raw []byte) error {
	switch jsontext.Value(raw).Kind() {
	case '0':
		*t = Text(raw)
		return nil
	case '"', 'n':
		return json.Unmarshal(raw, (*string)(t), lenient)
	default:
		return errNotText
	}
}
