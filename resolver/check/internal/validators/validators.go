// Package validators runs the validators of operator-framework/api that operator-sdk bundle validate runs by default.
// Like crdvalidation, it links much of the API server, so only package check imports it.
package validators

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
	"github.com/operator-framework/api/pkg/validation/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/fit"
)

// Complaint is one error or warning of a validator.
type Complaint struct {
	IsError  bool
	Text     string
	Position catalog.Position
}

// inspectedKinds are those whose content a validator reads, besides the CSV and the CRDs.
var inspectedKinds = []string{"ServiceAccount", "Role", "ClusterRole", "PodDisruptionBudget", "PriorityClass"}

// Run validates a bundle. It leaves out the validator for CRDs, which does a part of what crdvalidation does.
func Run(b *catalog.Bundle, read *fit.Manifests) []Complaint {
	// The size has a rule of its own, but a validator complains if it is not given one.
	bundle := &manifests.Bundle{Name: b.Name, Package: b.Package, Size: 1, CompressedSize: 1}
	if b.ConfigMapSize > 0 {
		bundle.CompressedSize = int64(min(b.ConfigMapSize, fit.ConfigMapLimit))
		bundle.Size = bundle.CompressedSize
	}
	for _, d := range read.CRDs {
		bundle.V1CRDs = append(bundle.V1CRDs, &d.Definition.CustomResourceDefinition)
	}
	var complaints []Complaint
	var csvPosition catalog.Position
	for _, m := range b.Manifests {
		var object unstructured.Unstructured
		switch {
		case m.API.Kind == "ClusterServiceVersion":
			bundle.CSV, _ = fit.DecodeCSV(m.JSON()) // The rule invalid-csv says why it cannot be read.
			csvPosition = m.Position
		case slices.Contains(inspectedKinds, m.API.Kind) && object.UnmarshalJSON(m.JSON()) == nil:
			bundle.Objects = append(bundle.Objects, &object)
			complaints = append(complaints, complaintsOf(validation.ObjectValidator.Validate(&object), m.Position)...)
		}
	}
	if bundle.CSV == nil {
		return complaints
	}
	if _, err := b.MinKube(); err != nil {
		bundle.CSV.Spec.MinKubeVersion = "1.0.0" // That has a rule of its own too.
	}
	results := validation.ClusterServiceVersionValidator.Validate(bundle.CSV)
	if len(b.Manifests) > 1 || len(bundle.CSV.Spec.CustomResourceDefinitions.Owned) == 0 { // Some catalogs embed the CSV alone.
		results = append(results, validation.BundleValidator.Validate(bundle)...)
	}
	return append(complaints, complaintsOf(results, csvPosition)...)
}

// complaintsOf sorts them, since the validators range over maps.
func complaintsOf(results []errors.ManifestResult, at catalog.Position) []Complaint {
	var complaints []Complaint
	for _, result := range results {
		for _, e := range slices.Concat(result.Errors, result.Warnings) {
			complaints = append(complaints, Complaint{IsError: e.Level == errors.LevelError, Text: textOf(e), Position: at})
		}
	}
	slices.SortFunc(complaints, func(a, b Complaint) int { return strings.Compare(a.Text, b.Text) })
	return complaints
}

// textOf is shorter than the error's own text, which can hold a whole object.
func textOf(e errors.Error) string {
	// Most messages start with the CSV's name in brackets, and some go on with advice.
	text := phrase.OneLine(e.Detail)
	if _, rest, ok := strings.Cut(text, ") "); ok && strings.HasPrefix(text, "(") {
		text = rest
	}
	text, _, _ = strings.Cut(text, ". It is recommended")
	text, _, _ = strings.Cut(text, ". If this was")
	text = strings.TrimSuffix(fmt.Sprintf("%.280s", text), ".")
	if kind, ok := e.BadValue.(schema.GroupVersionKind); ok && e.Type == errors.ErrorInvalidOperation {
		text += " (" + catalog.API(kind).String() + ")"
	}
	if e.Field != "" {
		text += " (" + e.Field + ")"
	}
	return text
}
