package crd

import (
	"maps"
	"slices"
	"strings"
	"sync"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/validations"
	"sigs.k8s.io/crdify/pkg/validations/property"
)

// Narrowing is a change to a schema that an existing object may not survive.
type Narrowing struct {
	// Field is VERSION.PATH.
	Field  string
	Change string
	// Removed is set where the field is gone.
	Removed bool
	// Harmless is set where crdify objects although no object can be harmed.
	Harmless bool
}

type comparator = validations.Comparator[v1.JSONSchemaProps]

// comparators are crdify's checks of types, required fields, bounds and enums.
var comparators = sync.OnceValue(func() []comparator {
	all := []comparator{
		&property.Type{}, &property.Required{}, &property.Enum{EnumConfig: property.EnumConfig{AdditionPolicy: property.AdditionPolicyAllow}},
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
	parent string
}

// flatten is crdify's, without its deep copy of every subtree. It leaves out what lies under
// allOf and the like, which restates fields and does not declare them.
func flatten(version *v1.CustomResourceDefinitionVersion) map[string]*schemaNode {
	nodes := map[string]*schemaNode{}
	root := field.NewPath(version.Name)
	validations.SchemaHas(version.Schema.OpenAPIV3Schema, root, root, nil, func(s *v1.JSONSchemaProps, _, at *field.Path, _ []*v1.JSONSchemaProps) bool {
		if path := at.String(); !strings.Contains(path, "Of[") {
			nodes[path] = &schemaNode{*s, path[:max(strings.LastIndex(path, "."), 0)]}
		}
		return false
	})
	return nodes
}

// Narrowings compares the schemas of the versions that both definitions have.
func Narrowings(old, next *CRD) []Narrowing {
	if old.Same(next) {
		return nil
	}
	var found []Narrowing
	for i := range old.Spec.Versions {
		a := &old.Spec.Versions[i]
		b := next.Version(a.Name)
		if b == nil || a.Schema == nil || b.Schema == nil {
			continue
		}
		before, after := flatten(a), flatten(b)
		for _, path := range slices.Sorted(maps.Keys(before)) {
			was, now := before[path], after[path]
			if now != nil {
				found = append(found, compare(path, was, now)...)
			} else if parent := after[was.parent]; parent != nil { // Only the top of what is gone.
				keeps := next.Spec.PreserveUnknownFields || parent.XPreserveUnknownFields != nil && *parent.XPreserveUnknownFields || parent.AdditionalProperties != nil
				found = append(found, Narrowing{Field: path, Change: "removed", Removed: true, Harmless: keeps})
			}
		}
	}
	return found
}

func compare(path string, was, now *schemaNode) []Narrowing {
	var found []Narrowing
	a, b := was.JSONSchemaProps, now.JSONSchemaProps // Comparators clear the fields that they have seen.
	for _, c := range comparators() {
		result := c.Compare(&a, &b)
		for _, message := range result.Errors {
			n := Narrowing{Field: path, Change: strings.Replace(message, " : ", ": ", 1)}
			switch c.(type) {
			case *property.Type:
				n.Harmless = now.Type == "" || was.Type == "integer" && now.Type == "number"
			case *property.Enum:
				n.Harmless = len(now.Enum) == 0
			case *property.Required:
				added := slices.DeleteFunc(slices.Sorted(slices.Values(now.Required)), func(name string) bool { return slices.Contains(was.Required, name) })
				n.Change = "newly required: " + strings.Join(added, ", ") // crdify's order is random.
				n.Harmless = !slices.ContainsFunc(added, func(name string) bool { return now.Properties[name].Default == nil })
			default:
				n.Change = result.Name + ": " + n.Change
			}
			found = append(found, n)
		}
	}
	return found
}
