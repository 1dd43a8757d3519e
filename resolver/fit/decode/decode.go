// Package decode reads a manifest as the API server does, and words its refusals by field.
//
// Nothing in it is promised.
package decode

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/json"
)

var amounts = regexp.MustCompile(`"(limits|requests)":\s*(\{[^}]*\})`)

// Into reads JSON into object, and returns the paths of the fields that its type does not have.
func Into[T any](object *T, content []byte) (unknown []string, err error) {
	strict, err := json.UnmarshalStrict(content, object, json.DisallowUnknownFields)
	for _, each := range strict {
		if field, ok := errors.AsType[json.FieldError](each); ok {
			unknown = append(unknown, field.FieldPath())
		}
	}
	if err == nil {
		return unknown, nil
	}
	if wrong, ok := errors.AsType[*stdjson.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return unknown, WrongType(wrong)
	}
	if errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrNumeric) || errors.Is(err, resource.ErrSuffix) {
		return unknown, fmt.Errorf("%s is not a quantity such as 500m or 128Mi", badQuantity(content))
	}
	return unknown, err
}

// WrongType words a field whose value is of the wrong type.
func WrongType(wrong *stdjson.UnmarshalTypeError) error {
	advice := ""
	if wrong.Type.Kind() == reflect.String && (wrong.Value == "bool" || wrong.Value == "number") {
		advice = " (put it in quotes)"
	}
	return fmt.Errorf("%s: expected %s, found %s%s", wrong.Field, wrong.Type, wrong.Value, advice)
}

// badQuantity looks for the amount that does not parse, since the library's error names none.
func badQuantity(content []byte) string {
	for _, m := range amounts.FindAllSubmatch(content, -1) {
		var byName map[string]stdjson.RawMessage
		if stdjson.Unmarshal(m[2], &byName) != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			if new(resource.Quantity).UnmarshalJSON(byName[name]) != nil {
				return fmt.Sprintf("resources.%s.%s: %.70s", m[1], name, byName[name])
			}
		}
	}
	return "a size or an amount: it"
}
