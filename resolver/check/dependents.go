package check

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
)

// Dependents returns the packages of some targets that have a requirement which one of some releases meets.
func Dependents(targets []Target, releases []*catalog.Bundle) []string {
	var met memo.Map[string, bool]
	isMet := func(r *catalog.Requirement) bool {
		return met.Get(r.String(), func() bool { return slices.ContainsFunc(releases, r.Passes) })
	}
	needsOne := func(b *catalog.Bundle) bool { return slices.ContainsFunc(b.Requirements, isMet) }
	var names []string
	for _, t := range targets {
		for _, c := range t.Catalogs {
			for _, pkg := range c.Packages {
				if slices.ContainsFunc(pkg.Bundles, needsOne) {
					names = append(names, pkg.Name)
				}
			}
		}
	}
	return group.Distinct(names)
}
