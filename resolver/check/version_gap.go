package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

var versionGap = &Rule{
	ID:       "version-gap",
	Severity: Error,
	Doc:      "A note for a minor that is missing between two releases of a channel. With --releases, an error for a listed release that no channel has.",
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			for _, c := range pkg.Channels {
				p.checkMinors(pkg, c)
			}
		}
		p.checkReleases()
	},
}

// firstYear is the major from which a version is taken for a date, such as 25.10, whose minors are months.
const firstYear = 20

func (p *pass) checkMinors(pkg *catalog.Package, c *catalog.Channel) {
	entries := slices.SortedFunc(slices.Values(c.Entries), func(a, b *catalog.Entry) int { return catalog.CompareBundles(a.Bundle, b.Bundle) })
	for i, e := range entries[1:] {
		before, after := entries[i].Bundle.Version, e.Bundle.Version
		if before.Major != after.Major || after.Major >= firstYear || after.Minor-before.Minor < 2 {
			continue
		}
		p.report(observation{severity: Note, pkg: pkg.Name, channel: c.Name, bundle: e.Bundle, from: entries[i].Bundle, position: e.Position,
			say: func(all folded) string {
				inOrder := slices.SortedStableFunc(slices.Values(all.observations), func(a, b *observation) int { return catalog.CompareBundles(a.bundle, b.bundle) })
				gaps := group.Map(inOrder, func(o *observation) string {
					first, last := o.from.Version, o.bundle.Version
					if last.Minor-first.Minor == 2 {
						return fmt.Sprintf("%d.%d", first.Major, first.Minor+1)
					}
					return fmt.Sprintf("%d.%d to %[1]d.%[3]d", first.Major, first.Minor+1, last.Minor-1)
				})
				return fmt.Sprintf("Users of %s in %s pass over %s. If a release with a migration is among those, add it.",
					pkg.Name, all.channels(), phrase.And(phrase.Few(group.Distinct(gaps), 6)))
			}})
	}
}

// checkReleases looks in every target, since a release need not be meant for every cluster version.
func (p *pass) checkReleases() {
	if p.index != len(p.input.Targets)-1 {
		return
	}
	published := map[Release]bool{}
	for _, t := range p.input.Targets {
		for _, pkg := range p.packagesOf(t.Catalogs) {
			for _, c := range pkg.Channels {
				for _, e := range c.Entries {
					if e.Bundle != nil {
						plain := e.Bundle.Version
						plain.Build = nil
						published[Release{Package: pkg.Name, Version: e.Bundle.Version.String()}] = true
						published[Release{Package: pkg.Name, Version: plain.String()}] = true
					}
				}
			}
		}
	}
	for _, r := range p.input.Releases {
		if p.inScope(r.Package) && !published[Release{Package: r.Package, Version: r.Version}] {
			p.report(observation{pkg: r.Package, position: r.Position, cause: "release " + r.Version, say: func(folded) string {
				return fmt.Sprintf("The release %s of %s is in no channel, so nobody can install it or upgrade to it. Publish its bundle, or take it off the list.", r.Version, r.Package)
			}})
		}
	}
}
