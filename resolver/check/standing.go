package check

import "github.com/olmsim/olmsim/catalog"

// A standing tells whether users can still be sent to a release.
type standing int

const (
	// A current release is a head, the target of an upgrade, or OLM's first choice for a dependency.
	current standing = iota
	// A superseded release is installed only by those who ask for it by name.
	superseded
	// A withdrawn release is skipped or off the replaces chain in every channel, so OLM never installs it.
	withdrawn
)

func (p *pass) standingOf(b *catalog.Bundle) standing {
	standings := p.library.standings[p.target]
	if standings == nil {
		standings = map[*catalog.Bundle]standing{}
		for _, pkg := range p.soundPackages() {
			p.findStandings(pkg, standings)
		}
		p.library.standings[p.target] = standings
	}
	return standings[b]
}

func (p *pass) findStandings(pkg listing, standings map[*catalog.Bundle]standing) {
	if len(p.orders(pkg.Package)) < len(pkg.Channels) {
		return // Nothing is known of a channel that OLM cannot rank.
	}
	for _, b := range pkg.Bundles {
		standings[b] = withdrawn
	}
	orders := p.index.Ranked(pkg.Package, p.OLM)
	for _, order := range orders {
		for _, e := range order.Entries {
			standings[e.Bundle] = superseded
		}
	}
	for _, order := range orders {
		standings[order.Head().Bundle] = current
	}
	for _, upgrade := range p.index.Upgrades(pkg.Package, p.OLM) {
		standings[upgrade.To.Bundle] = current
	}
	for _, b := range p.preferredProviders()[pkg.Package] {
		standings[b] = current
	}
}

// findPreferredProviders returns, by package, the bundles that OLM tries first for some requirement.
func (t *target) findPreferredProviders() map[*catalog.Package][]*catalog.Bundle {
	preferred := map[*catalog.Package][]*catalog.Bundle{}
	seen := map[string]bool{}
	for r := range t.dependents() {
		if seen[r.String()] {
			continue
		}
		seen[r.String()] = true
		for _, c := range t.index.Catalogs[:len(t.Catalogs)] {
			if offers := t.index.Providers(c, r).Offers; len(offers) > 0 {
				preferred[offers[0].Package] = append(preferred[offers[0].Package], offers[0].Bundle)
			}
		}
	}
	return preferred
}
