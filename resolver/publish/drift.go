package publish

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
)

// A drift is how a catalog's channel differs from its template's before a release.
// A script may edit what opm renders, and another opm may make other edges. A release undoes neither.
type drift struct {
	template, own *catalog.Channel
	// unlinked has the bundles from which a semver template makes an edge that the catalog does without.
	unlinked map[string]bool
}

func newDrift(template *destination, old *catalog.Channel, pkg *catalog.Package) drift {
	d := drift{old, pkg.Channel(old.Name), map[string]bool{}}
	for _, e := range old.Entries {
		own := d.own.Entry(e.Name)
		if own == nil || !template.template.IsSemver() {
			continue
		}
		for _, name := range append([]string{e.Replaces}, e.Skips...) {
			if b := pkg.Bundle(name); b != nil && d.own.Entry(name) == nil && own.EdgeFrom(b) == "" {
				d.unlinked[name] = true
			}
		}
	}
	return d
}

// keptIn returns an entry that the template now has, as the catalog should have it.
func (d drift) keptIn(e *catalog.Entry) *catalog.Entry {
	edges := load.EdgesOf(e)
	edges.Skips = group.Filter(edges.Skips, func(name string) bool { return !d.unlinked[name] })
	if d.unlinked[edges.Replaces] {
		edges.Replaces = ""
	}
	old, own := d.template.Entry(e.Name), d.own.Entry(e.Name)
	if old == nil || own == nil {
		return edges.On(e)
	}
	if d.unlinked[old.Replaces] {
		edges.Replaces = own.Replaces
	}
	edges.Skips = group.Distinct(slices.Concat(load.EdgesOf(own).SkipsBeyond(load.EdgesOf(old)), edges.Skips))
	if edges.SkipRange == old.SkipRange.String() {
		edges.SkipRange = own.SkipRange.String()
	}
	return edges.On(e)
}
