// Package crdvalidation runs the API server's own validation of a CustomResourceDefinition.
// It links much of that server, so only the rule invalid-crd imports it.
package crdvalidation

import (
	"context"
	"regexp"
	"slices"
	"strings"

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

// Refusals returns why the server would refuse to create a definition, sorted.
func Refusals(ctx context.Context, c *crd.CRD) []Refusal {
	created, err := c.Internal()
	if err != nil {
		return []Refusal{{Text: err.Error()}}
	}
	created.Namespace = "" // The server drops the namespace of a cluster-scoped object.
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
