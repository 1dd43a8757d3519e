// Package crd judges CustomResourceDefinitions as an API server does, and compares their schemas.
package crd

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/olmsim/olmsim/resolver/check/internal/decode"
)

// CRD is a definition of either API version, with the server's defaults.
type CRD struct {
	*v1.CustomResourceDefinition
	internal *apiextensions.CustomResourceDefinition
	legacy   bool // written as v1beta1
}

// Parse reads a CRD in JSON. Its error is one for which the server refuses it.
func Parse(version string, content []byte) (*CRD, error) {
	c := &CRD{&v1.CustomResourceDefinition{}, &apiextensions.CustomResourceDefinition{}, version == "v1beta1"}
	if c.legacy {
		var old v1beta1.CustomResourceDefinition
		if _, err := decode.Into(&old, content); err != nil {
			return nil, err
		}
		old.Status = v1beta1.CustomResourceDefinitionStatus{}
		v1beta1.SetObjectDefaults_CustomResourceDefinition(&old)
		if err := v1beta1.Convert_v1beta1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&old, c.internal, nil); err != nil {
			return nil, err
		}
		return c, v1.Convert_apiextensions_CustomResourceDefinition_To_v1_CustomResourceDefinition(c.internal, c.CustomResourceDefinition, nil)
	}
	if _, err := decode.Into(c.CustomResourceDefinition, content); err != nil {
		return nil, err
	}
	c.Status = v1.CustomResourceDefinitionStatus{}
	v1.SetObjectDefaults_CustomResourceDefinition(c.CustomResourceDefinition)
	return c, v1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(c.CustomResourceDefinition, c.internal, nil)
}

// Storage returns the version in which objects are stored, or "" if none is marked.
func (c *CRD) Storage() string {
	if i := slices.IndexFunc(c.Spec.Versions, func(v v1.CustomResourceDefinitionVersion) bool { return v.Storage }); i >= 0 {
		return c.Spec.Versions[i].Name
	}
	return ""
}

// Version returns the version with the given name, served or not, or nil.
func (c *CRD) Version(name string) *v1.CustomResourceDefinitionVersion {
	if i := slices.IndexFunc(c.Spec.Versions, func(v v1.CustomResourceDefinitionVersion) bool { return v.Name == name }); i >= 0 {
		return &c.Spec.Versions[i]
	}
	return nil
}

// Same reports whether two definitions have the same effect.
func (c *CRD) Same(other *CRD) bool {
	return c == other || equality.Semantic.DeepEqual(c.Spec, other.Spec)
}

// Refusal is one reason why the server refuses a definition.
type Refusal struct {
	Text string
	// Since is the Kubernetes minor from which it holds. Older servers drop the field in question.
	Since int
}

// rulesSince is the minor from which x-kubernetes-validations is on by default.
const rulesSince = 25

// sinceV1 matches the fields on which v1 is stricter than v1beta1 was. The library knows only v1's rules.
var sinceV1 = regexp.MustCompile(`(?i)schema|validation|preserveUnknownFields|annotations|conversion`)

// Refusals runs the API server's own validation of a new definition.
func (c *CRD) Refusals() []Refusal {
	created := *c.internal
	created.Namespace = "" // The server drops it from an object that has none.
	var refusals []Refusal
	for _, err := range validation.ValidateCustomResourceDefinition(context.Background(), &created) {
		if strings.HasPrefix(err.Field, "status.") || c.legacy && sinceV1.MatchString(err.Field) {
			continue
		}
		detail, _, _ := strings.Cut(err.Detail, "\n")
		if detail == "" {
			detail = strings.ToLower(err.Type.String())
		}
		r := Refusal{Text: shortPath.Replace(err.Field) + ": " + detail}
		if strings.Contains(err.Field, "x-kubernetes-validations") {
			r.Since = rulesSince
		}
		refusals = append(refusals, r)
	}
	slices.SortFunc(refusals, func(a, b Refusal) int { return strings.Compare(a.Text, b.Text) })
	return refusals
}

var shortPath = strings.NewReplacer("spec.validation.openAPIV3Schema", "schema", ".openAPIV3Schema", "")
