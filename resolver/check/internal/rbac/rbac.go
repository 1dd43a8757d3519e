// Package rbac answers what a set of rules allows, as the API server's authorizer does.
package rbac

import (
	"iter"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Rules is what one subject is granted.
type Rules []rbacv1.PolicyRule

// Resource is a group and a resource, which may be RESOURCE/SUBRESOURCE.
type Resource struct{ Group, Name string }

func (r Resource) String() string { return strings.TrimSuffix(r.Name+"."+r.Group, ".") }

// Sub returns one of the resource's subresources.
func (r Resource) Sub(name string) Resource { return Resource{r.Group, r.Name + "/" + name} }

// Allows reports whether one of the verbs is allowed on a resource. A rule for named objects
// counts, since it may name all that there are. "widgets/*" is no wildcard, but "*/finalizers" is.
func (rules Rules) Allows(r Resource, verbs ...string) bool {
	has := func(list []string, values ...string) bool {
		return slices.ContainsFunc(list, func(item string) bool { return item == "*" || slices.Contains(values, item) })
	}
	names := []string{r.Name}
	if _, sub, ok := strings.Cut(r.Name, "/"); ok {
		names = append(names, "*/"+sub)
	}
	return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return has(rule.APIGroups, r.Group) && has(rule.Resources, names...) && has(rule.Verbs, verbs...)
	})
}

// All yields each resource that a rule names, with each of its verbs.
func (rules Rules) All() iter.Seq2[Resource, string] {
	return func(yield func(Resource, string) bool) {
		for _, rule := range rules {
			for _, group := range rule.APIGroups {
				for _, name := range rule.Resources {
					for _, verb := range rule.Verbs {
						if !yield(Resource{group, name}, verb) {
							return
						}
					}
				}
			}
		}
	}
}
