package check

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/fit"
)

// An upgrade is an edge between two releases.
type upgrade struct {
	pkg *catalog.Package
	// channel is empty between two releases that were given by themselves.
	channel  string
	from, to *catalog.Bundle
}

// upgradeNeeds are those of a rule that calls upgrades.
var upgradeNeeds = []*need{needsManifests, needsSoundChannels, needsEarlierRelease}

// upgrades returns the edges that OLM follows between releases whose manifests were loaded,
// changes of channel included.
// A release that was given by itself has the one edge from its base.
func (p *pass) upgrades() []upgrade { return p.upgradesWith(fit.HasManifests) }

// upgradesWith returns those whose two ends pass a test, which must fail for nil.
func (p *pass) upgradesWith(has func(*catalog.Bundle) bool) []upgrade {
	var all []upgrade
	for _, pkg := range p.packages() {
		if !slices.ContainsFunc(pkg.Bundles, has) {
			continue
		}
		if pkg.catalog.Form != catalog.FormCatalog {
			all = append(all, upgrade{pkg.Package, "", p.predecessor(pkg.Package), pkg.Bundles[0]})
			continue
		}
		for _, e := range p.edges(pkg.Package) {
			all = append(all, upgrade{pkg.Package, e.Channel.Name, e.From, e.To.Bundle})
		}
	}
	return slices.DeleteFunc(all, func(u upgrade) bool { return !has(u.from) || !has(u.to) })
}

// predecessor returns what a release that was given by itself is an upgrade from, or nil.
// That is the base's only release, or else the newest older release of the package in the base.
func (t *target) predecessor(pkg *catalog.Package) *catalog.Bundle {
	if len(pkg.Bundles) == 0 {
		return nil
	}
	var found *catalog.Bundle
	for _, c := range t.Base {
		if c.Form != catalog.FormCatalog && len(c.Packages) > 0 && len(c.Packages[0].Bundles) > 0 {
			return c.Packages[0].Bundles[0]
		}
	}
	for _, inBase := range listings(t.Base, pkg.Name) {
		for _, b := range inBase.Bundles {
			older := catalog.CompareBundles(b, pkg.Bundles[0]) < 0
			if older && (found == nil || catalog.CompareBundles(b, found) > 0) {
				found = b
			}
		}
	}
	return found
}
