package crd

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/runner"
	"sigs.k8s.io/crdify/pkg/validations"
	"sigs.k8s.io/crdify/pkg/validations/property"
	"sigs.k8s.io/crdify/pkg/validators/version"
)

// preflight is crdify as OLM v1 sets it up: every change that it does not know to be safe is an
// error, but for descriptions and added enum values, and for served versions that a webhook converts.
var preflight = sync.OnceValue(func() *runner.Runner {
	enumAdditions := map[string]any{"additionPolicy": property.AdditionPolicyAllow}
	r, err := runner.New(&config.Config{
		UnhandledEnforcement: config.EnforcementPolicyError,
		Conversion:           config.ConversionPolicyIgnore,
		Validations: []config.ValidationConfig{
			{Name: "enum", Enforcement: config.EnforcementPolicyError, Configuration: enumAdditions},
			{Name: "description", Enforcement: config.EnforcementPolicyNone},
		},
	}, runner.DefaultRegistry())
	if err != nil {
		panic(err) // The configuration is a constant.
	}
	return r
})

// Preflight returns the changes of schema for which OLM v1 refuses an upgrade, sorted.
// Changes of scope and of stored versions are not among them.
func Preflight(old, next *CRD) []Narrowing {
	if old.Same(next) {
		return nil
	}
	results := preflight().Run(old.withSchemas(), next.withSchemas())
	var found []Narrowing
	for _, result := range results.SameVersionValidation {
		before, after := flatten(old.Version(result.Version)), flatten(next.Version(result.Version))
		found = append(found, refusedChanges(result, result.Version, before, after)...)

		// The comparators see no change where a field with an empty schema is gone, but the preflight does.
		for _, path := range slices.Sorted(maps.Keys(before)) {
			if after[path] == nil && after[parentOf(path)] != nil {
				found = append(found, Narrowing{Field: before[path].name(result.Version), Change: "removed", Removed: true})
			}
		}
	}
	for _, result := range results.ServedVersionValidation {
		earlier, later, _ := strings.Cut(result.Version, " -> ")
		for _, n := range refusedChanges(result, later, flatten(next.Version(earlier)), flatten(next.Version(later))) {
			n.Against = earlier
			found = append(found, n)
		}
	}
	slices.SortFunc(found, func(a, b Narrowing) int {
		return cmp.Or(cmp.Compare(a.Against, b.Against), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Change, b.Change))
	})
	return slices.Compact(found)
}

// flatten is crdify's, without its deep copy of every subtree. Its keys are the paths of crdify's results.
func flatten(version *v1.CustomResourceDefinitionVersion) map[string]*schemaNode {
	nodes := map[string]*schemaNode{}
	if version == nil || version.Schema == nil {
		return nodes
	}
	visit := func(schema *v1.JSONSchemaProps, inSchema, at *field.Path, _ []*v1.JSONSchemaProps) bool {
		nodes[at.String()] = &schemaNode{new(*schema), inSchema} // crdify reuses the memory.
		return false
	}
	validations.SchemaHas(version.Schema.OpenAPIV3Schema, field.NewPath(root), field.NewPath(root), nil, visit)
	return nodes
}

func parentOf(path string) string { return path[:max(strings.LastIndex(path, "."), 0)] }

// refusedChanges turns the results for one pair of schemas into narrowings. A removed subtree is named by its top.
func refusedChanges(result version.VersionedPropertyComparisonResult, name string, before, after map[string]*schemaNode) []Narrowing {
	var found []Narrowing
	for _, comparisons := range result.PropertyComparisons {
		path := comparisons.Property
		for _, comparison := range comparisons.ComparisonResults {
			switch {
			case len(comparison.Errors) == 0:
			case after[path] != nil:
				found = append(found, Narrowing{Field: before[path].name(name), Change: describe(comparison, before[path], after[path])})
			default:
				top := path
				for parent := parentOf(top); before[parent] != nil && after[parent] == nil; parent = parentOf(top) {
					top = parent
				}
				found = append(found, Narrowing{Field: before[top].name(name), Change: "removed", Removed: true})
			}
		}
	}
	return found
}

// withSchemas gives each version a schema, since crdify fails on the nil that a v1beta1 CRD may have.
func (c *CRD) withSchemas() *v1.CustomResourceDefinition {
	definition := c.CustomResourceDefinition
	definition.Spec.Versions = slices.Clone(definition.Spec.Versions)
	for i := range definition.Spec.Versions {
		if version := &definition.Spec.Versions[i]; version.Schema == nil {
			version.Schema = &v1.CustomResourceValidation{}
		}
	}
	return &definition
}
