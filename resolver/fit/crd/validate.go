package crd

import (
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmsim/olmsim/internal/group"
)

// Object is a custom resource as the API server's own code takes it.
type Object = map[string]any

// Violation is a field of a custom resource that a schema refuses. It never has the field's value.
type Violation struct {
	Field string
	// Rule is the kind of violation, such as "Required value".
	Rule string
}

// schemaOf returns a version's schema, or nil.
func (c *CRD) schemaOf(version string) *apiextensions.JSONSchemaProps {
	internal, err := c.Internal()
	if err != nil {
		return nil
	}
	found, _ := apiextensions.GetSchemaForVersion(&internal, version)
	if found == nil {
		return nil
	}
	return found.OpenAPIV3Schema
}

// Validator returns the test that OLM v0 puts existing resources to: a version's OpenAPI schema
// alone, with no defaults, no pruning and no CEL rules. It returns nil if there is no schema.
func (c *CRD) Validator(version string) func(Object) []Violation {
	props := c.schemaOf(version)
	validator, _, err := validation.NewSchemaValidator(props)
	if props == nil || err != nil {
		return nil
	}
	return func(object Object) []Violation {
		errs := validation.ValidateCustomResource(nil, object, validator)
		slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Field+string(a.Type), b.Field+string(b.Type)) })
		return group.Distinct(group.Map(errs, func(e *field.Error) Violation {
			return Violation{Field: strings.TrimSuffix(e.Field, "<nil>"), Rule: e.Type.String()}
		}))
	}
}

// Reader returns what turns a stored object into what the API server shows at a version, where no webhook converts it.
func (c *CRD) Reader(version string) func(Object) {
	structural, err := schema.NewStructural(c.schemaOf(version))
	return func(object Object) {
		object["apiVersion"] = c.Spec.Group + "/" + version
		if structural != nil && err == nil && !c.Spec.PreserveUnknownFields {
			pruning.Prune(object, structural, true)
			defaulting.Default(object, structural)
		}
	}
}
