package check

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

// counterpart returns what a package of another target is in this one, or nil.
//
// A catalog of the same name comes first. What that one has lost may have moved to another, but users
// do not get it from a template or from the bundle directories that it is built from.
//
// Several catalogs with one package are product streams, and none goes on in another. Apart is set for
// a stream that this target does not have, although it has the package.
func (t *target) counterpart(other listing, of *target) (_ *catalog.Package, apart bool) {
	isNamesake := func(c *catalog.Catalog) bool { return c.Name == other.catalog.Name }
	candidates := listings(t.Catalogs, other.Name)
	if i := slices.IndexFunc(candidates, func(pkg listing) bool { return isNamesake(pkg.catalog) }); i >= 0 {
		return candidates[i].Package, false
	}
	hasNamesake := slices.ContainsFunc(t.Catalogs, isNamesake)
	if streams := of.alike(other); len(streams) > 1 && len(t.alike(other)) > 0 {
		renamed := renamedStream(other, t.alike(other), streams)
		return renamed, renamed == nil && !hasNamesake
	}
	for _, pkg := range candidates {
		if !isCommitted(other) || !hasNamesake || isCommitted(pkg) {
			return pkg.Package, false
		}
	}
	return nil, false
}

// alike returns a package as the target has it in the same form: committed, or yet to be rendered.
func (t *target) alike(pkg listing) []listing {
	return group.Filter(listings(t.Catalogs, pkg.Name), func(own listing) bool { return isCommitted(own) == isCommitted(pkg) })
}

// renamedStream returns the candidate that one of some streams has become, or nil. Its name is none of
// theirs, has the same versions in it, and ends most like the old one.
func renamedStream(stream listing, candidates, streams []listing) *catalog.Package {
	var renamed *catalog.Package
	longest := -1
	for _, pkg := range candidates {
		name, old := pkg.catalog.Name, stream.catalog.Name
		isTaken := slices.ContainsFunc(streams, func(s listing) bool { return s.catalog.Name == name })
		if isTaken || catalog.VersionsInName(name) != catalog.VersionsInName(old) {
			continue
		}
		shared := 0
		for shared < min(len(name), len(old)) && name[len(name)-1-shared] == old[len(old)-1-shared] {
			shared++
		}
		if shared > longest {
			renamed, longest = pkg.Package, shared
		}
	}
	return renamed
}

// historiesInSeries returns the channels of the cluster version before. A stream that leaves out some
// versions is followed from its own last one.
func (p *pass) historiesInSeries() []channelHistory {
	histories := p.channelHistories(p.previous)
	for _, pkg := range listings(p.Catalogs, p.name) {
		isOwn := func(other listing) bool { return other.catalog.Name == pkg.catalog.Name }
		last := p.previous
		for last != nil && last.hasLike(pkg) && !slices.ContainsFunc(last.alike(pkg), isOwn) {
			last = last.previous
		}
		if last != nil && last != p.previous {
			histories = append(histories, group.Filter(p.channelHistories(last), func(h channelHistory) bool { return h.catalog == pkg.catalog.Name })...)
		}
	}
	return histories
}
