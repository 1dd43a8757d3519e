package check

import (
	"iter"

	"github.com/olmsim/olmsim/catalog"
)

// An upgrade is an edge between two releases whose manifests are at hand.
type upgrade struct {
	pkg *catalog.Package
	// channel is empty between two releases that were given by themselves.
	channel  string
	from, to *contents
}

// at starts an observation about the edge.
func (u upgrade) at(position catalog.Position, cause string, say func(folded) string) observation {
	return observation{pkg: u.to.Package, channel: u.channel, bundle: u.to.Bundle, from: u.from.Bundle, position: position, cause: u.to.Name + " " + cause, say: say}
}

// failure says what a refused update comes to, with OLM or without.
func (u upgrade) failure() string {
	if u.to.plain() {
		return "The API server refuses the update"
	}
	return "The API server refuses the update, so the upgrade fails and blocks its namespace"
}

// upgrades yields the edges that OLM follows, changes of channel included. A lone release has the
// one edge from its base.
func (p *pass) upgrades() iter.Seq[upgrade] {
	return func(yield func(upgrade) bool) {
		p.countLacking(manifestsAtHand, hasManifests)
		visit := func(pkg *catalog.Package, channel string, from, to *catalog.Bundle) bool {
			return !hasManifests(from) || !hasManifests(to) || yield(upgrade{pkg, channel, p.library.contentsOf(from), p.library.contentsOf(to)})
		}
		for c, pkg := range p.packages() {
			if c.Form != catalog.FormCatalog {
				before := p.predecessor(pkg)
				if before == nil {
					p.lack("there is no earlier release to upgrade from (see --base)")
				} else if !visit(pkg, "", before, pkg.Bundles[0]) {
					return
				}
				continue
			}
			for m := range p.moves(pkg) {
				if !visit(pkg, m.channel.Name, m.from, m.to.Bundle) {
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

// predecessor returns the release that a lone one is an upgrade from: the base's only one, or else
// its newest of that package that is older.
func (s *scene) predecessor(pkg *catalog.Package) *catalog.Bundle {
	var found *catalog.Bundle
	for _, c := range s.Base {
		if c.Form != catalog.FormCatalog {
			return c.Packages[0].Bundles[0]
		}
		if was := c.Package(pkg.Name); was != nil {
			for _, b := range was.Bundles {
				if catalog.CompareBundles(b, pkg.Bundles[0]) < 0 && (found == nil || catalog.CompareBundles(b, found) > 0) {
					found = b
				}
			}
		}
	}
	return found
}

// crdChanges yields each definition that both ends of an upgrade have.
func (u upgrade) crdChanges() iter.Seq2[*placedCRD, *placedCRD] {
	return func(yield func(old, next *placedCRD) bool) {
		for next := range u.to.definitions() {
			if old := u.from.crd(next.name); old != nil && !yield(old, next) {
				return
			}
		}
	}
}

// workloadChanges yields each workload that keeps its kind and name through an upgrade.
func (u upgrade) workloadChanges() iter.Seq2[placedWorkload, placedWorkload] {
	return func(yield func(old, next placedWorkload) bool) {
		for _, next := range u.to.workloads {
			for _, old := range u.from.workloads {
				if old.Kind == next.Kind && old.Name == next.Name && !yield(old, next) {
					return
				}
			}
		}
	}
}

// recreateCRD is the safe order in which to replace a definition that cannot be updated.
func (u upgrade) recreateCRD() string {
	olm := "then the Subscription and the CSV; "
	if u.to.plain() {
		olm = ""
	}
	return "Undo the change, or have users do this, in order: save and delete the custom resources while the operator still runs, " +
		"or their finalizers hang the CRD's deletion; " + olm + "then the CRD; then install again."
}
