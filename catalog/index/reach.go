package index

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// Closure returns the start and all that next leads to from there, each once, nearest first.
func Closure[T comparable](start []T, next func(T) []T) []T {
	var all []T
	seen := map[T]bool{}
	add := func(items []T) {
		for _, item := range items {
			if !seen[item] {
				seen[item] = true
				all = append(all, item)
			}
		}
	}
	add(start)
	for i := 0; i < len(all); i++ {
		add(next(all[i]))
	}
	return all
}

// Reach returns the names of the packages that can come into a namespace which subscribes to some
// packages and has some bundles installed. Those packages are among them.
func (x *Index) Reach(packages []string, installed []*catalog.Bundle) []string {
	searched := map[string]bool{}
	dependencies := func(bundles []*catalog.Bundle) []string {
		var names []string
		for _, b := range bundles {
			for _, r := range b.Requirements {
				if searched[r.String()] {
					continue
				}
				searched[r.String()] = true
				for _, pkg := range x.ProvidingPackages(r) {
					names = append(names, pkg.Name)
				}
			}
		}
		return names
	}
	start := slices.Clone(packages)
	for _, b := range installed {
		start = append(start, b.Package)
	}
	start = append(start, dependencies(installed)...)
	return Closure(start, func(name string) []string { return dependencies(x.Bundles(name)) })
}

// Bundles returns the bundles of a package in all of the catalogs.
func (x *Index) Bundles(name string) []*catalog.Bundle {
	var bundles []*catalog.Bundle
	for _, c := range x.Catalogs {
		if pkg := c.Package(name); pkg != nil {
			bundles = append(bundles, pkg.Bundles...)
		}
	}
	return bundles
}

// LeadsToFault reports whether following providers from a requirement comes to a fault in any of
// the catalogs. OLM v0 fails on one even if it would not choose the bundle that has it.
func (x *Index) LeadsToFault(need *catalog.Requirement) bool {
	if need.Invalid != nil {
		return true
	}
	if faulty, known := x.faulty.Lookup(need.String()); known {
		return faulty
	}
	faulty := false
	byText := map[string]*catalog.Requirement{need.String(): need}
	reached := Closure([]string{need.String()}, func(text string) []string {
		if faulty {
			return nil
		}
		var onward []string
		for _, c := range x.Catalogs {
			providers := x.Providers(c, byText[text])
			faulty = faulty || len(providers.Faults) > 0 || slices.ContainsFunc(providers.Offers, Offer.Broken)
			for _, o := range providers.Offers {
				for _, r := range o.Bundle.Requirements {
					leadsToFault, known := x.faulty.Lookup(r.String())
					faulty = faulty || leadsToFault || r.Invalid != nil
					if !known && byText[r.String()] == nil {
						byText[r.String()] = r
						onward = append(onward, r.String())
					}
				}
			}
		}
		return onward
	})
	if faulty {
		return x.faulty.Store(need.String(), true)
	}
	for _, text := range reached {
		x.faulty.Store(text, false)
	}
	return false
}
