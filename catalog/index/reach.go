package index

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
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

// WithDependencies returns some packages, and all that they can come to depend on. It serves catalogs
// that are not loaded in full too: it asks only for the bundles of the packages that it comes to, and
// once for those that may meet each requirement which names no package.
func WithDependencies(packages []string, bundles func(pkg string) []*catalog.Bundle, providers func(*catalog.Requirement) []string) []string {
	searched := map[string]bool{}
	return Closure(packages, func(pkg string) []string {
		var names []string
		for _, b := range bundles(pkg) {
			for _, r := range b.Requirements {
				switch {
				case r.Invalid != nil || searched[r.String()]:
				case r.Package != "":
					names = append(names, r.Package)
				default:
					names = append(names, providers(r)...)
				}
				searched[r.String()] = true
			}
		}
		return names
	})
}

// Reach returns the names of the packages that can come into a namespace which subscribes to some
// packages and has some bundles installed. Those packages are among them.
func (x *Index) Reach(packages []string, installed []*catalog.Bundle) []string {
	start := slices.Clone(packages)
	for _, b := range installed {
		start = append(start, b.Package)
	}
	bundles := func(pkg string) []*catalog.Bundle {
		return append(group.Filter(installed, func(b *catalog.Bundle) bool { return b.Package == pkg }), x.Bundles(pkg)...)
	}
	return WithDependencies(start, bundles, func(r *catalog.Requirement) []string {
		return group.Map(x.ProvidingPackages(r), func(pkg *catalog.Package) string { return pkg.Name })
	})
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
