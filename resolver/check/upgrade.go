package check

import (
	"iter"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/fit"
)

// An upgrade is an edge between two releases whose manifests were loaded.
type upgrade struct {
	pkg *catalog.Package
	// channel is empty between two releases that were given by themselves.
	channel  string
	from, to *catalog.Bundle
}

// observation starts an observation about the edge. Its cause keeps it apart from the edges to other bundles.
func (u upgrade) observation(at catalog.Position) observation {
	return observation{pkg: u.to.Package, channel: u.channel, bundle: u.to, from: u.from, position: at, cause: u.to.Name + " "}
}

// upgrades yields the edges that OLM follows, changes of channel included. A release that was given
// by itself has the one edge from its base.
func (p *pass) upgrades() iter.Seq[upgrade] {
	return func(yield func(upgrade) bool) {
		p.countLacking(manifestsAtHand, fit.HasManifests)
		visit := func(u upgrade) bool {
			return !fit.HasManifests(u.from) || !fit.HasManifests(u.to) || yield(u)
		}
		for c, pkg := range p.packages() {
			if c.Form != catalog.FormCatalog {
				before := p.predecessor(pkg)
				if before == nil {
					p.lack("there is no earlier release to upgrade from (see --base)")
				} else if !visit(upgrade{pkg, "", before, pkg.Bundles[0]}) {
					return
				}
				continue
			}
			for m := range p.moves(pkg) {
				if !visit(upgrade{pkg, m.channel.Name, m.from, m.to.Bundle}) {
					return
				}
			}
			for _, channel := range pkg.Channels {
				if p.routesOf(channel).head() == nil {
					p.lack(illFormedChannels)
				}
			}
		}
	}
}

// predecessor returns what a release that was given by itself is an upgrade from: the base's only
// release, or else the base's newest of that package that is older.
func (s *scene) predecessor(pkg *catalog.Package) *catalog.Bundle {
	var found *catalog.Bundle
	for _, c := range s.Base {
		if c.Form != catalog.FormCatalog {
			return c.Packages[0].Bundles[0]
		}
		inBase := c.Package(pkg.Name)
		if inBase == nil {
			continue
		}
		for _, b := range inBase.Bundles {
			older := catalog.CompareBundles(b, pkg.Bundles[0]) < 0
			if older && (found == nil || catalog.CompareBundles(b, found) > 0) {
				found = b
			}
		}
	}
	return found
}
