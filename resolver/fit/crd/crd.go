// Package crd reads CustomResourceDefinitions as an API server does, and compares their schemas.
//
// Nothing in it is promised.
package crd

import (
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/olmsim/olmsim/resolver/fit/decode"
)

// CRD is a definition of either API version, with the server's defaults.
type CRD struct {
	v1.CustomResourceDefinition
	// V1beta1 is set if the manifest was written in that version.
	V1beta1 bool

	// viaInternal is the form through which a v1beta1 manifest was converted, or nil.
	viaInternal *apiextensions.CustomResourceDefinition
}

// Parse reads a CRD in JSON. It returns an error only if the API server would refuse the manifest too.
func Parse(apiVersion string, content []byte) (*CRD, error) {
	c := &CRD{V1beta1: apiVersion == "v1beta1"}
	read := c.readV1
	if c.V1beta1 {
		read = c.readV1beta1
	}
	if err := read(content); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *CRD) readV1(content []byte) error {
	written := &c.CustomResourceDefinition
	if _, err := decode.Into(written, content); err != nil {
		return err
	}
	written.Status = v1.CustomResourceDefinitionStatus{}
	v1.SetObjectDefaults_CustomResourceDefinition(written)
	return nil
}

func (c *CRD) readV1beta1(content []byte) error {
	var written v1beta1.CustomResourceDefinition
	if _, err := decode.Into(&written, content); err != nil {
		return err
	}
	written.Status = v1beta1.CustomResourceDefinitionStatus{}
	v1beta1.SetObjectDefaults_CustomResourceDefinition(&written)
	c.viaInternal = &apiextensions.CustomResourceDefinition{}
	err := v1beta1.Convert_v1beta1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&written, c.viaInternal, nil)
	if err != nil {
		return err
	}
	return v1.Convert_apiextensions_CustomResourceDefinition_To_v1_CustomResourceDefinition(c.viaInternal, &c.CustomResourceDefinition, nil)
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
