// Package decode reads a manifest as the API server does, and words its refusals by field.
package decode

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/json"
)

var (
	wrongType = regexp.MustCompile(`cannot unmarshal (.+?) into Go struct field \w*\.(\S+) of type (\S+)`)
	amounts   = regexp.MustCompile(`"(limits|requests)":\s*(\{[^}]*\})`)
)

// Into reads JSON into object, and returns the paths of the fields that its type does not have.
func Into[T any](object *T, content []byte) (unknown []string, err error) {
	strict, err := json.UnmarshalStrict(content, object, json.DisallowUnknownFields)
	for _, each := range strict {
		unknown = append(unknown, strings.Trim(strings.TrimPrefix(each.Error(), "unknown field "), `"`))
	}
	if err == nil {
		return unknown, nil
	}
	if m := wrongType.FindStringSubmatch(err.Error()); m != nil {
		return unknown, fmt.Errorf("%s: expected %s, found %s", m[2], m[3], m[1])
	}
	if errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrNumeric) || errors.Is(err, resource.ErrSuffix) {
		return unknown, fmt.Errorf("%s is not a quantity such as 500m or 128Mi", badQuantity(content))
	}
	return unknown, err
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
