// Package crdvalidation runs the API server's own validation of a CustomResourceDefinition.
// It links much of that server, so only the rule invalid-crd imports it.
package crdvalidation

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"

	"github.com/olmsim/olmsim/resolver/fit/crd"
)

// Refusal is one reason why the server refuses a definition.
type Refusal struct {
	Text string
	// Since is the Kubernetes minor from which it holds. Older servers drop the field in question.
	Since int
}

// celRulesSince is the minor from which x-kubernetes-validations is on by default.
const celRulesSince = 25

// stricterInV1 matches the fields on which v1 is stricter than v1beta1 was. The library knows only v1's rules.
var stricterInV1 = regexp.MustCompile(`(?i)schema|validation|preserveUnknownFields|annotations|conversion`)

var propertyKey = regexp.MustCompile(`\.properties\[([^\]]+)\]`)

// pathInFile turns the path of a field in the server's internal form into its path in the manifest.
// Internally, what all versions have in common is moved up to spec.
func pathInFile(c *crd.CRD, path string) string {
	if !c.V1beta1 {
		moved := map[string]string{"validation": "schema", "subresources": "subresources", "additionalPrinterColumns": "additionalPrinterColumns"}
		for internal, written := range moved {
			if rest, ok := strings.CutPrefix(path, "spec."+internal); ok {
				path = "spec.versions[0]." + written + rest
			}
		}
	}
	return propertyKey.ReplaceAllString(path, ".properties.$1")
}

// A Validator judges the definitions that one crd.Parser has read. Validation is slow and releases
// repeat most of their schemas, so it judges each part of those once.
type Validator struct {
	refusals map[*crd.CRD][]Refusal
	// accepted has the crd.Identity of Properties in which there is nothing to refuse.
	accepted map[unsafe.Pointer]bool
}

// New returns a Validator that has seen nothing.
func New() *Validator {
	return &Validator{refusals: map[*crd.CRD][]Refusal{}, accepted: map[unsafe.Pointer]bool{}}
}

// Refusals returns why the server would refuse to create a definition, sorted.
func (v *Validator) Refusals(ctx context.Context, c *crd.CRD) []Refusal {
	if _, known := v.refusals[c]; !known {
		v.refusals[c] = v.judge(ctx, c)
	}
	return v.refusals[c]
}

func (v *Validator) judge(ctx context.Context, c *crd.CRD) []Refusal {
	if !c.V1beta1 {
		if len(validate(ctx, v.withoutAccepted(c))) == 0 {
			return nil
		}
		clear(v.accepted) // The fault may lie in any part that was new.
	}
	return validate(ctx, c)
}

func validate(ctx context.Context, c *crd.CRD) []Refusal {
	created, err := c.Internal()
	if err != nil {
		return []Refusal{{Text: err.Error()}}
	}
	created.Namespace = "" // The server drops the namespace of a cluster-scoped object.
	if c.V1beta1 {
		created.Spec.Validation = nil // All that is said of it would be dropped below.
	}
	var refusals []Refusal
	for _, err := range validation.ValidateCustomResourceDefinition(ctx, &created) {
		if strings.HasPrefix(err.Field, "status.") || c.V1beta1 && stricterInV1.MatchString(err.Field) {
			continue
		}
		detail, _, _ := strings.Cut(err.Detail, "\n")
		if detail == "" {
			detail = strings.ToLower(err.Type.String())
		}
		r := Refusal{Text: pathInFile(c, err.Field) + ": " + detail}
		if strings.Contains(err.Field, "x-kubernetes-validations") {
			r.Since = celRulesSince
		}
		refusals = append(refusals, r)
	}
	slices.SortFunc(refusals, func(a, b Refusal) int { return strings.Compare(a.Text, b.Text) })
	return refusals
}
