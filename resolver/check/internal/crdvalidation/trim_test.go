package crdvalidation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/olmsim/olmsim/resolver/fit/crd"
	"github.com/olmsim/olmsim/resolver/fit/decode"
)

// Each of these is valid around some fields, or in some places, and not in others.
var (
	leaves = []string{
		`{"type":"string"}`, `{"type":"string"}`, `{"type":"string"}`, `{"type":"integer"}`, `{"type":"string","default":"x"}`,
		`{"type":"string","nullable":true}`, `{"type":"string","x-kubernetes-validations":[{"rule":"self == oldSelf"}]}`,
		`{"type":"string","x-kubernetes-validations":[{"rule":"self.matches('^a+b+c+$')"}]}`,
	}
	objectKeywords = []string{
		`"default":{"a":1},"x-kubernetes-preserve-unknown-fields":true`, `"x-kubernetes-embedded-resource":true,"x-kubernetes-preserve-unknown-fields":true`,
		`"default":{"a":"x"}`, `"default":{}`, `"required":["a"]`, `"additionalProperties":false`, `"x-kubernetes-embedded-resource":true`,
		`"x-kubernetes-validations":[{"rule":"self.a == 'x'"}]`, `"anyOf":[{"properties":{"b":{"minLength":1}}}]`, `"x-kubernetes-map-type":"atomic"`,
	}
	listKeywords = []string{`"x-kubernetes-list-type":"map","x-kubernetes-list-map-keys":["a"]`, `"x-kubernetes-list-type":"set"`, `"default":[{"a":1}]`}
)

// A schemaWriter often repeats fields that it has written before, in another place.
type schemaWriter struct {
	*rand.Rand
	written []string
}

func (w *schemaWriter) sometimes(keywords []string) string {
	if w.IntN(5) > 0 {
		return ""
	}
	return keywords[w.IntN(len(keywords))] + ","
}

func (w *schemaWriter) schema(depth int) string {
	switch lot := w.IntN(10); {
	case depth == 0 || lot < 2:
		return leaves[w.IntN(len(leaves))]
	case lot < 4:
		return `{` + w.sometimes(listKeywords) + `"type":"array","items":` + w.object(depth) + `}`
	case lot < 5:
		return `{"type":"object","additionalProperties":` + w.object(depth) + `}`
	}
	return w.object(depth)
}

func (w *schemaWriter) object(depth int) string {
	if len(w.written) == 0 || w.IntN(2) == 0 {
		w.written = append(w.written, fmt.Sprintf(`{"a":%s,%q:%s}`, w.schema(0), []string{"b", "b", "kind"}[w.IntN(3)], w.schema(depth-1)))
		return `{` + w.sometimes(objectKeywords) + `"type":"object","properties":` + w.written[len(w.written)-1] + `}`
	}
	return `{` + w.sometimes(objectKeywords) + `"type":"object","properties":` + w.written[w.IntN(len(w.written))] + `}`
}

const definition = `{"metadata":{"name":"ws.example.com"},"spec":{"group":"example.com","scope":"Namespaced","names":{"plural":"ws","kind":"W"},` +
	`"versions":[{"name":"v1","served":true,"storage":true,"schema":{"openAPIV3Schema":{"type":"object","properties":{%q:%s}}}}]}}`

func TestWhatWasAcceptedBeforeChangesNoVerdict(t *testing.T) {
	var accepted, refused int
	for seed := range uint64(300) {
		w, parser, v := &schemaWriter{Rand: rand.New(rand.NewPCG(seed, 0))}, &crd.Parser{}, New()
		for range 8 {
			text := fmt.Appendf(nil, definition, []string{"spec", "spec", "spec", "metadata"}[w.IntN(4)], w.object(2))
			c, err := parser.Parse("v1", text)
			var alone crd.CRD
			if _, plainErr := decode.Into(&alone.CustomResourceDefinition, text); err != nil || plainErr != nil {
				t.Fatalf("%v, %v: %s", err, plainErr, text)
			}
			if alone.Spec.Names, alone.Spec.Conversion = c.Spec.Names, c.Spec.Conversion; !c.Same(&alone) {
				t.Fatalf("seed %d: not read as the API server reads it: %s", seed, text)
			}
			got, want := v.Refusals(t.Context(), c), validate(t.Context(), c)
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d: got %v, want %v for %s", seed, got, want, text)
			}
			if len(want) == 0 {
				accepted++
			} else {
				refused++
			}
		}
	}
	if accepted < 500 || refused < 500 {
		t.Errorf("too one-sided: %d accepted, %d refused", accepted, refused)
	}
}
