package crdvalidation

import (
	"maps"
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/crdify/pkg/validations"

	"github.com/olmsim/olmsim/resolver/fit/crd"
)

// withoutAccepted returns a definition less the fields that the validator has accepted before.
// Those that it keeps count as accepted from then on.
func (v *Validator) withoutAccepted(c *crd.CRD) *crd.CRD {
	trimmed := *c
	trimmed.Spec.Versions = slices.Clone(c.Spec.Versions)
	for i, version := range trimmed.Spec.Versions {
		if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil || readsItsFields(version.Schema.OpenAPIV3Schema) {
			continue
		}
		root := *version.Schema.OpenAPIV3Schema
		root.Properties = maps.Clone(root.Properties)
		for name, inner := range root.Properties {
			if !slices.Contains([]string{"apiVersion", "kind", "metadata"}, name) { // These have rules of their own.
				root.Properties[name], _ = v.trim(inner, false)
			}
		}
		trimmed.Spec.Versions[i].Schema = &v1.CustomResourceValidation{OpenAPIV3Schema: &root}
	}
	return &trimmed
}

// readsItsFields reports whether a schema is valid or not depending on the fields within it, or they depending on it.
func readsItsFields(s *v1.JSONSchemaProps) bool {
	restates := len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) > 0 || s.Not != nil
	hasBoth := s.AdditionalProperties != nil && len(s.Properties) > 0
	return len(s.XValidations) > 0 || s.Default != nil || s.XEmbeddedResource || restates || hasBoth
}

// trim returns a schema less the fields that were accepted before, unless they are a list's keys.
// It also tells whether the schema has a CEL rule. Those always stay, since their costs add up.
func (v *Validator) trim(s v1.JSONSchemaProps, hasKeys bool) (trimmed v1.JSONSchemaProps, hasRule bool) {
	if readsItsFields(&s) {
		return s, validations.SchemaHas(&s, nil, nil, nil, func(s *v1.JSONSchemaProps, _, _ *field.Path, _ []*v1.JSONSchemaProps) bool {
			return len(s.XValidations) > 0
		})
	}
	within := func(inner v1.JSONSchemaProps, hasKeys bool) v1.JSONSchemaProps {
		inner, innerHasRule := v.trim(inner, hasKeys)
		hasRule = hasRule || innerHasRule
		return inner
	}
	if s.Items != nil && s.Items.Schema != nil {
		s.Items = &v1.JSONSchemaPropsOrArray{Schema: new(within(*s.Items.Schema, len(s.XListMapKeys) > 0))}
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		s.AdditionalProperties = &v1.JSONSchemaPropsOrBool{Allows: true, Schema: new(within(*s.AdditionalProperties.Schema, false))}
	}
	whole := s.Properties
	if len(whole) == 0 || v.accepted[crd.Identity(whole)] && !hasKeys {
		s.Properties = nil
		return s, hasRule
	}
	s.Properties = make(crd.Properties, len(whole))
	for name, inner := range whole {
		s.Properties[name] = within(inner, false)
	}
	v.accepted[crd.Identity(whole)] = !hasRule
	return s, hasRule
}
