package mirror

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

// checkLackingEntries reports each catalog that clusters use and the set does not mirror.
func (c *checker) checkLackingEntries() {
	type use struct {
		Subject
		at slot
	}
	var uses []use
	for _, s := range c.Clusters {
		for _, at := range group.Filter(s.slots(), func(at slot) bool { return s.entryAt(at) == nil && len(s.held(at)) > 0 }) {
			uses = append(uses, use{s, at})
		}
	}
	describe := func(u use) string {
		stage := phrase.If(len(u.Input.Stages) > 1, fmt.Sprint(" on ", u.Plan.Clusters[u.at.stage]))
		return cmp.Or(u.Images[u.at.stage][u.at.catalog], "catalog "+u.catalogAt(u.at).Name+stage)
	}
	for _, alike := range group.By(uses, describe) {
		p := c.reportOnce(cause{detail: describe(alike[0])}, finding.Finding{Rule: check.ImageSetStranded, Severity: finding.Error, Position: c.Set.Place.Position})
		var packages []string
		for _, u := range alike {
			if image := u.Images[u.at.stage][u.at.catalog]; image != "" && c.draftFor(u.Subject, u.at) == nil {
				c.added = append(c.added, addition{&imageset.Operator{Catalog: image}, u.catalogAt(u.at)})
			}
			for _, held := range u.held(u.at) {
				pkg := u.catalogAt(u.at).Package(held.Name)
				for _, channel := range held.Channels {
					p.keep(c.draftFor(u.Subject, u.at), pkg, pkg.Channel(channel.Name), channel.Bundles)
				}
				packages = append(packages, held.Name)
			}
			p.clusters = append(p.clusters, u.Cluster)
		}
		for _, view := range c.Views {
			c.fillOnward(view, []*pending{p})
		}
		if packages = slices.Compact(slices.Sorted(slices.Values(packages))); len(packages) == 1 {
			p.Package = packages[0]
		}
		p.Message = fmt.Sprintf("The set has no entry for %s. Unless another set mirrors it, %s %s stranded.",
			describe(alike[0]), phrase.And(phrase.Few(packages, 12)), phrase.Agree(len(packages), "is", "are"))
	}
}
