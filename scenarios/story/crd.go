package story

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The fields in the spec of a custom resource. All are integers.
const (
	SizeField = "size"
	// CountField is what v2 calls SizeField, if it renames that.
	CountField = "count"
	// AddedField has no counterpart in v1.
	AddedField = "weight"
)

// FieldValue is in each field of a resource that CreateResource makes.
const FieldValue = 5

// Manifest returns the CRD as an object.
func (c CRD) Manifest() *apiextensionsv1.CustomResourceDefinition {
	api := c.API(c.Storage)
	crd := &apiextensionsv1.CustomResourceDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: api.CRDName()},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: c.Group,
			Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: c.Kind, Plural: api.Plural()},
		},
	}
	if c.ClusterScoped {
		crd.Spec.Scope = apiextensionsv1.ClusterScoped
	}
	for _, name := range c.Versions {
		version := apiextensionsv1.CustomResourceDefinitionVersion{Name: name, Served: true, Storage: name == c.Storage, Schema: c.schema(name)}
		crd.Spec.Versions = append(crd.Spec.Versions, version)
	}
	if c.Converted() && c.DeclaresWebhook {
		service := &apiextensionsv1.ServiceReference{Namespace: "system", Name: "webhook-service", Path: new("/convert")}
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
			Strategy: apiextensionsv1.WebhookConverter,
			Webhook: &apiextensionsv1.WebhookConversion{
				ClientConfig:             &apiextensionsv1.WebhookClientConfig{Service: service},
				ConversionReviewVersions: []string{"v1"},
			},
		}
	}
	return crd
}

func (c CRD) schema(version string) *apiextensionsv1.CustomResourceValidation {
	type properties = map[string]apiextensionsv1.JSONSchemaProps
	integer := apiextensionsv1.JSONSchemaProps{Type: "integer"}
	size := integer
	if c.Narrowed {
		size.Maximum = new(float64(FieldValue - 1))
	}
	spec := properties{SizeField: size}
	switch {
	case version == "v2" && c.Change == AddsField:
		spec = properties{SizeField: size, AddedField: integer}
	case version == "v2" && c.Change == RenamesField:
		spec = properties{CountField: size, AddedField: integer}
	}
	return &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{
		Type:       "object",
		Properties: properties{"spec": {Type: "object", Properties: spec}},
	}}
}
