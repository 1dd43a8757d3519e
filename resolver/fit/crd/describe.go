package crd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/crdify/pkg/validations"
)

// comparedKeywords are those for which crdify has a comparator, which it names after the keyword.
var comparedKeywords = []string{
	"default", "description", "enum", "maximum", "maxItems", "maxLength", "maxProperties",
	"minimum", "minItems", "minLength", "minProperties", "nullable", "pattern", "required", "type",
}

// describe shows both sides of the change to which one of crdify's comparators objects.
// crdify's own messages differ from run to run.
func describe(result validations.ComparisonResult, was, now *schemaNode) string {
	before, after := was.keywords(), now.keywords()
	switch result.Name {
	case "required":
		return "newly required: " + strings.Join(newlyRequired(was, now), ", ")
	case "enum":
		if len(was.Enum) > 0 && len(now.Enum) > 0 {
			return "enum no longer has " + strings.Join(removedValues(was, now), ", ")
		}
	case "unhandled":
		var changed []string
		either := maps.Clone(before)
		maps.Copy(either, after)
		for _, keyword := range slices.Sorted(maps.Keys(either)) {
			if !slices.Contains(comparedKeywords, keyword) && !bytes.Equal(before[keyword], after[keyword]) {
				changed = append(changed, describeKeyword(keyword, before, after))
			}
		}
		return cmp.Or(strings.Join(changed, ", "), "changed")
	}
	return describeKeyword(result.Name, before, after)
}

func describeKeyword(keyword string, before, after map[string]json.RawMessage) string {
	const longest = 40
	old, next := string(before[keyword]), string(after[keyword])
	switch {
	case old == "":
		return fmt.Sprintf("%s added%s", keyword, shortValue(next, longest))
	case next == "":
		return fmt.Sprintf("%s removed%s", keyword, shortValue(old, longest))
	case max(len(old), len(next)) > longest:
		return keyword + " changed"
	}
	return fmt.Sprintf("%s was %s, is %s", keyword, old, next)
}

func shortValue(value string, longest int) string {
	if len(value) > longest {
		return ""
	}
	return ": " + value
}

// keywords returns what a schema says of the field itself, without the fields within it.
func (n *schemaNode) keywords() map[string]json.RawMessage {
	own := *n.JSONSchemaProps
	own.Properties, own.Items = nil, nil
	keywords := map[string]json.RawMessage{}
	text, _ := json.Marshal(own) // It was read from JSON.
	_ = json.Unmarshal(text, &keywords)
	return keywords
}

func removedValues(was, now *schemaNode) []string {
	kept := map[string]bool{}
	for _, value := range now.Enum {
		kept[string(value.Raw)] = true
	}
	var removed []string
	for _, value := range was.Enum {
		if !kept[string(value.Raw)] {
			removed = append(removed, string(value.Raw))
		}
	}
	return removed
}
