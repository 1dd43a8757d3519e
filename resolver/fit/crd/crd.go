// Package crd reads CustomResourceDefinitions as an API server does, and compares their schemas.
//
// Nothing in it is promised.
package crd

import (
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// CRD is a definition of either API version, with the server's defaults.
type CRD struct {
	v1.CustomResourceDefinition
	// V1beta1 is set if the manifest was written in that version.
	V1beta1 bool

	// viaInternal is the form through which a v1beta1 manifest was converted, or nil.
	viaInternal *apiextensions.CustomResourceDefinition
}

// Internal returns the definition in the form that the API server validates. That is as large as
// the definition and seldom needed, so it is made on each call. The caller must not change its schemas.
func (c *CRD) Internal() (apiextensions.CustomResourceDefinition, error) {
	if c.viaInternal != nil {
		return *c.viaInternal, nil
	}
	var internal apiextensions.CustomResourceDefinition
	err := v1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&c.CustomResourceDefinition, &internal, nil)
	return internal, err
}

// Version returns the version with the given name, served or not, or nil.
func (c *CRD) Version(name string) *v1.CustomResourceDefinitionVersion {
	for i := range c.Spec.Versions {
		if c.Spec.Versions[i].Name == name {
			return &c.Spec.Versions[i]
		}
	}
	return nil
}

// Same reports whether two definitions have the same effect.
func (c *CRD) Same(other *CRD) bool {
	return c == other || equality.Semantic.DeepEqual(c.Spec, other.Spec)
}

// Converts reports whether the definition names a conversion webhook.
func (c *CRD) Converts() bool {
	return c.Spec.Conversion != nil && c.Spec.Conversion.Strategy == v1.WebhookConverter
}
