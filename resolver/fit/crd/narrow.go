package crd

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/validations"
	"sigs.k8s.io/crdify/pkg/validations/property"
)

// Narrowing is a change to a schema that an existing object may not survive.
type Narrowing struct {
	// Field is VERSION.PATH.
	Field  string
	Change string
	// Against is set where the schema is narrower than that of another version, which it names.
	Against string
	// Removed is set where the field is gone.
	Removed bool
	// Harmless is set where crdify objects although no object can be harmed.
	Harmless bool
	// Defaulted is set where the fields that are newly required have defaults. OLM v0 tests without those.
	Defaulted bool
	// Untested is set where OLM v0 goes on with the upgrade although objects do not fit.
	Untested bool
}

type comparator = validations.Comparator[v1.JSONSchemaProps]

// comparators are crdify's checks of types, required fields, bounds, enums and patterns.
var comparators = sync.OnceValue(func() []comparator {
	all := []comparator{
		&property.Type{}, &property.Required{}, &property.Pattern{},
		&property.Enum{EnumConfig: property.EnumConfig{AdditionPolicy: property.AdditionPolicyAllow}},
		&property.Maximum{}, &property.MaxItems{}, &property.MaxLength{}, &property.MaxProperties{},
		&property.Minimum{}, &property.MinItems{}, &property.MinLength{}, &property.MinProperties{},
	}
	for _, c := range all {
		c.(validations.Validation).SetEnforcement(config.EnforcementPolicyError)
	}
	return all
})

// A schemaNode is one field of a schema, and the path of the field that it is in.
type schemaNode struct {
	v1.JSONSchemaProps
	parent   string
	inSchema *field.Path
}

// root starts every path, as it does in crdify's results.
const root = "^"

// flatten is crdify's, without its deep copy of every subtree.
func flatten(version *v1.CustomResourceDefinitionVersion) map[string]*schemaNode {
	nodes := map[string]*schemaNode{}
	if version == nil || version.Schema == nil {
		return nodes
	}
	visit := func(schema *v1.JSONSchemaProps, inSchema, at *field.Path, _ []*v1.JSONSchemaProps) bool {
		path := at.String()
		nodes[path] = &schemaNode{*schema, path[:max(strings.LastIndex(path, "."), 0)], inSchema}
		return false
	}
	validations.SchemaHas(version.Schema.OpenAPIV3Schema, field.NewPath(root), field.NewPath(root), nil, visit)
	return nodes
}

var schemaStep = regexp.MustCompile(`\.properties\[[^\]]*\]|\.items|\.additionalProperties\.schema`)

// name gives a version, and the field's path as it is in a custom resource: "v1.spec.ports[].name".
func (n *schemaNode) name(version string) string {
	return version + schemaStep.ReplaceAllStringFunc(strings.TrimPrefix(n.inSchema.String(), root), func(step string) string {
		if property, ok := strings.CutPrefix(step, ".properties["); ok {
			return "." + strings.TrimSuffix(property, "]")
		}
		if step == ".items" {
			return "[]"
		}
		return ".*"
	})
}

// Narrowings returns what the objects that fit one definition may not survive in the next.
func Narrowings(old, next *CRD) []Narrowing {
	if old.Same(next) {
		return nil
	}
	converts := next.Converts()
	var found []Narrowing
	for i := range next.Spec.Versions {
		now := &next.Spec.Versions[i]
		was := old.Version(now.Name)
		if was != nil {
			for _, n := range append(next.compareVersions(was, now), old.gainedSchemas(was, now)...) {
				n.Untested = converts || !was.Served || !now.Served || n.Removed
				found = append(found, n)
			}
		}

		// With nothing to convert them, a version that is newly served shows the stored objects as they are.
		newlyServed := now.Served && (was == nil || !was.Served)
		if stored := old.storage(); newlyServed && !converts && stored != nil && stored.Name != now.Name {
			for _, n := range next.compareVersions(stored, now) {
				n.Untested, n.Against = true, stored.Name
				found = append(found, n)
			}
		}
	}
	return found
}

func (c *CRD) storage() *v1.CustomResourceDefinitionVersion {
	for i, version := range c.Spec.Versions {
		if version.Storage {
			return &c.Spec.Versions[i]
		}
	}
	return nil
}

// compareVersions compares an earlier schema with that of one of the definition's versions.
func (c *CRD) compareVersions(old, next *v1.CustomResourceDefinitionVersion) []Narrowing {
	var found []Narrowing
	before, after := flatten(old), flatten(next)
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if strings.Contains(path, "Of[") {
			continue // What lies under allOf and the like restates fields, and does not declare them.
		}
		was, now := before[path], after[path]
		if now != nil {
			found = append(found, compareFields(next.Name, was, now)...)
		} else if parent := after[was.parent]; parent != nil { // Only the top of what is gone is named.
			kept := c.Spec.PreserveUnknownFields || parent.keepsUnknownFields()
			found = append(found, Narrowing{Field: was.name(next.Name), Change: "removed", Removed: true, Harmless: kept})
		}
	}
	return found
}

func (n *schemaNode) keepsUnknownFields() bool {
	return n.XPreserveUnknownFields != nil && *n.XPreserveUnknownFields || n.AdditionalProperties != nil
}

func compareFields(version string, was, now *schemaNode) []Narrowing {
	var found []Narrowing
	a, b := was.JSONSchemaProps, now.JSONSchemaProps // Comparators clear the fields that they have seen.
	for _, c := range comparators() {
		if result := c.Compare(&a, &b); len(result.Errors) > 0 {
			n := Narrowing{Field: was.name(version), Change: describe(result, was, now), Harmless: harmless(c, was, now)}
			if _, ofRequired := c.(*property.Required); ofRequired {
				n.Defaulted = now.defaults(newlyRequired(was, now))
			}
			found = append(found, n)
		}
	}
	for _, keyword := range otherTightenings(was, now) {
		found = append(found, Narrowing{Field: was.name(version), Change: describeKeyword(keyword, was.keywords(), now.keywords())})
	}
	return found
}

// otherTightenings returns the keywords, beyond those of the comparators, that allow less than they did.
func otherTightenings(was, now *schemaNode) []string {
	var keywords []string
	add := func(keyword string, tightened bool) {
		if tightened {
			keywords = append(keywords, keyword)
		}
	}
	add("nullable", was.Nullable && !now.Nullable)
	add("exclusiveMinimum", now.ExclusiveMinimum && !was.ExclusiveMinimum)
	add("exclusiveMaximum", now.ExclusiveMaximum && !was.ExclusiveMaximum)
	add("multipleOf", now.MultipleOf != nil && !ptr.Equal(was.MultipleOf, now.MultipleOf))
	add("format", now.Type == "string" && now.Format != "" && now.Format != was.Format)
	add("oneOf", len(now.OneOf) > 0 && len(was.OneOf) == 0)
	add("anyOf", len(now.AnyOf) > 0 && len(was.AnyOf) == 0 && !now.XIntOrString)
	add("allOf", len(now.AllOf) > len(was.AllOf) && !now.XIntOrString)
	add("not", now.Not != nil && was.Not == nil)
	return keywords
}

// gainedSchemas returns the places where one of the definition's versions took anything, and a later schema does not.
func (c *CRD) gainedSchemas(old, next *v1.CustomResourceDefinitionVersion) []Narrowing {
	const change = "has a schema where there was none"
	before, after := flatten(old), flatten(next)
	if len(before) == 0 && after[root] != nil && len(after[root].Properties) > 0 {
		return []Narrowing{{Field: next.Name, Change: change}}
	}
	var found []Narrowing
	for _, path := range slices.Sorted(maps.Keys(after)) {
		now := after[path]
		parent := before[now.parent]
		if before[path] != nil || parent == nil || now.Type == "" || strings.Contains(path, "Of[") {
			continue
		}
		// Under v1beta1 any object keeps unknown fields, but people write those only where none are declared.
		tookAnything := ptr.Deref(parent.XPreserveUnknownFields, false) || c.Spec.PreserveUnknownFields && len(parent.Properties) == 0
		ofEveryObject := slices.Contains([]string{root + ".apiVersion", root + ".kind", root + ".metadata"}, path)
		if tookAnything && !ofEveryObject {
			found = append(found, Narrowing{Field: now.name(next.Name), Change: change})
		}
	}
	return found
}

// defaults reports whether each of some fields has a default.
func (n *schemaNode) defaults(fields []string) bool {
	return !slices.ContainsFunc(fields, func(name string) bool { return n.Properties[name].Default == nil })
}

// harmless reports whether every object that fit before still does, although a comparator objects.
func harmless(objecting comparator, was, now *schemaNode) bool {
	switch objecting.(type) {
	case *property.Type:
		return now.Type == "" || was.Type == "integer" && now.Type == "number"
	case *property.Enum:
		return len(now.Enum) == 0
	case *property.Pattern:
		return now.Pattern == ""
	case *property.Required:
		return was.defaults(newlyRequired(was, now))
	}
	return false
}

func newlyRequired(was, now *schemaNode) []string {
	required := slices.Sorted(slices.Values(now.Required))
	return slices.DeleteFunc(required, func(name string) bool { return slices.Contains(was.Required, name) })
}
