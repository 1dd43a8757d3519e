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

// A schemaNode is one field of a schema.
type schemaNode struct {
	*v1.JSONSchemaProps
	inSchema *field.Path
}

// root starts every path, as it does in crdify's results.
const root = "^"

// rootOf returns nil for a version that has no schema.
func rootOf(version *v1.CustomResourceDefinitionVersion) *schemaNode {
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil
	}
	return &schemaNode{version.Schema.OpenAPIV3Schema, field.NewPath(root)}
}

// A fieldPair is one field in an earlier schema and in a later one. It is nil in one that lacks it.
type fieldPair struct{ was, now *schemaNode }

// within pairs the fields that lie directly within a field which both schemas have, unless they are known to be the same.
// What lies under allOf and the like restates fields, and does not declare them.
func (p fieldPair) within() []fieldPair {
	var pairs []fieldPair
	add := func(at *field.Path, was, now *v1.JSONSchemaProps) {
		var pair fieldPair
		if was != nil {
			pair.was = &schemaNode{was, at}
		}
		if now != nil {
			pair.now = &schemaNode{now, at}
		}
		if was != nil || now != nil {
			pairs = append(pairs, pair)
		}
	}
	at := p.was.inSchema
	add(at.Child("additionalProperties", "schema"), p.was.values(), p.now.values())
	add(at.Child("items"), p.was.items(), p.now.items())
	add(at.Child("not"), p.was.Not, p.now.Not)
	if Identity(p.was.Properties) == Identity(p.now.Properties) {
		return pairs
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(p.was.Properties)), maps.Keys(p.now.Properties))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		add(at.Child("properties").Key(name), p.was.property(name), p.now.property(name))
	}
	return pairs
}

func (n *schemaNode) values() *v1.JSONSchemaProps {
	return ptr.Deref(n.AdditionalProperties, v1.JSONSchemaPropsOrBool{}).Schema
}

func (n *schemaNode) items() *v1.JSONSchemaProps {
	return ptr.Deref(n.Items, v1.JSONSchemaPropsOrArray{}).Schema
}

func (n *schemaNode) property(name string) *v1.JSONSchemaProps {
	if schema, ok := n.Properties[name]; ok {
		return &schema
	}
	return nil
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
	if old == next {
		return nil
	}
	converts := next.Converts()
	var found []Narrowing
	for i := range next.Spec.Versions {
		now := &next.Spec.Versions[i]
		was := old.Version(now.Name)
		if was != nil {
			changes := compareVersions(old, next, was, now)
			for _, n := range append(changes.narrowed, changes.gained...) {
				n.Untested = converts || !was.Served || !now.Served || n.Removed
				found = append(found, n)
			}
		}

		// With nothing to convert them, a version that is newly served shows the stored objects as they are.
		newlyServed := now.Served && (was == nil || !was.Served)
		if stored := old.storage(); newlyServed && !converts && stored != nil && stored.Name != now.Name {
			for _, n := range compareVersions(old, next, stored, now).narrowed {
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

// A schemaComparison walks an earlier schema and a later one side by side.
type schemaComparison struct {
	old, next *CRD
	version   string
	// narrowed has the fields that allow less or are gone, and gained those that took anything and now have a schema.
	narrowed, gained []Narrowing
}

const gainedSchema = "has a schema where there was none"

// compareVersions compares a version of one definition with a version of the next.
func compareVersions(old, next *CRD, was, now *v1.CustomResourceDefinitionVersion) *schemaComparison {
	c := &schemaComparison{old: old, next: next, version: now.Name}
	switch top := (fieldPair{rootOf(was), rootOf(now)}); {
	case top.now == nil:
	case top.was != nil:
		c.compare(top)
	case len(top.now.Properties) > 0:
		c.gained = []Narrowing{{Field: c.version, Change: gainedSchema}}
	}
	return c
}

// compare takes a field that both schemas have. Of what is gone or new within it, only the top is named.
func (c *schemaComparison) compare(parent fieldPair) {
	c.narrowed = append(c.narrowed, compareFields(c.version, parent.was, parent.now)...)
	for _, pair := range parent.within() {
		switch {
		case pair.now == nil:
			kept := c.next.Spec.PreserveUnknownFields || parent.now.keepsUnknownFields()
			c.narrowed = append(c.narrowed, Narrowing{Field: pair.was.name(c.version), Change: "removed", Removed: true, Harmless: kept})
		case pair.was != nil:
			c.compare(pair)
		case pair.now.Type != "" && c.tookAnything(parent.was) && !pair.now.isInEveryObject():
			c.gained = append(c.gained, Narrowing{Field: pair.now.name(c.version), Change: gainedSchema})
		}
	}
}

// tookAnything reports whether a field of the earlier schema is likely to hold fields that it does not declare.
// Under v1beta1 any object keeps unknown fields, but people write those only where none are declared.
func (c *schemaComparison) tookAnything(n *schemaNode) bool {
	return ptr.Deref(n.XPreserveUnknownFields, false) || c.old.Spec.PreserveUnknownFields && len(n.Properties) == 0
}

func (n *schemaNode) isInEveryObject() bool {
	return slices.Contains([]string{".apiVersion", ".kind", ".metadata"}, n.name(""))
}

func (n *schemaNode) keepsUnknownFields() bool {
	return n.XPreserveUnknownFields != nil && *n.XPreserveUnknownFields || n.AdditionalProperties != nil
}

func compareFields(version string, was, now *schemaNode) []Narrowing {
	var found []Narrowing
	a, b := *was.JSONSchemaProps, *now.JSONSchemaProps // Comparators clear the fields that they have seen.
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
