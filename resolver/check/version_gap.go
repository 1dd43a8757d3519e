package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var versionGap = &Rule{
	ID:       "version-gap",
	Severity: finding.Error,
	Doc: "A note for a minor that is missing between two releases of a channel. " +
		"With --releases, an error for a listed release that no channel has.",
	needs: []*need{needsSoundPackage},
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			for _, c := range pkg.Channels {
				p.checkMinors(c)
			}
		}
	},
	runOnCatalogs: (*pass).checkReleases,
}

func (p *pass) checkMinors(c *catalog.Channel) {
	oldestFirst := slices.SortedFunc(slices.Values(c.Entries), func(a, b *catalog.Entry) int {
		return catalog.CompareBundles(a.Bundle, b.Bundle)
	})
	for i := 1; i < len(oldestFirst); i++ {
		from, to := oldestFirst[i-1], oldestFirst[i]
		before, after := from.Bundle.Version, to.Bundle.Version
		if before.Major == after.Major && after.Major < index.FirstYear && after.Minor-before.Minor > 1 {
			p.report(observation{severity: finding.Note, channel: c.Name, bundle: to.Bundle, from: from.Bundle, position: to.Position, message: missingMinors})
		}
	}
}

func missingMinors(all summary) string {
	oldestFirst := slices.SortedStableFunc(slices.Values(all.observations), func(a, b *observation) int {
		return catalog.CompareBundles(a.bundle, b.bundle)
	})
	gaps := group.Map(oldestFirst, func(o *observation) string {
		major, first, last := o.from.Version.Major, o.from.Version.Minor+1, o.bundle.Version.Minor-1
		if first == last {
			return fmt.Sprintf("%d.%d", major, first)
		}
		return fmt.Sprintf("%d.%d to %[1]d.%[3]d", major, first, last)
	})
	return fmt.Sprintf("Users of %s in %s pass over %s. If a release with a migration is among those, add it.",
		oldestFirst[0].pkg, all.channels(), phrase.And(phrase.Few(group.Distinct(gaps), 6)))
}

// checkReleases looks in every target at once, since a release need not be meant for every cluster version.
func (p *pass) checkReleases() {
	if p.number != len(p.targets)-1 {
		return
	}
	targets := p.targets
	if isBase := p.target != targets[p.number]; isBase {
		targets = group.Map(targets, func(t *target) *target { return cmp.Or(t.base, t) })
	}
	for _, r := range p.Releases {
		if !p.inScope(r.Package) || slices.ContainsFunc(targets, r.isPublishedIn) {
			continue
		}
		p.report(observation{pkg: r.Package, position: r.Position, cause: "release " + r.Version, message: func(summary) string {
			return fmt.Sprintf("The release %s of %s is in no channel, so nobody can install it or upgrade to it. "+
				"Publish its bundle, or take it off the list.", r.Version, r.Package)
		}})
	}
}

func (r Release) isPublishedIn(t *target) bool {
	for _, pkg := range listings(t.Catalogs, r.Package) {
		for _, c := range pkg.Channels {
			if slices.ContainsFunc(c.Entries, func(e *catalog.Entry) bool { return e.Bundle != nil && r.is(e.Bundle) }) {
				return true
			}
		}
	}
	return false
}

// is reports whether a bundle is the release, which may be listed with its build metadata or without.
func (r Release) is(b *catalog.Bundle) bool {
	plain := b.Version
	plain.Build = nil
	return r.Package == b.Package && (r.Version == b.Version.String() || r.Version == plain.String())
}
