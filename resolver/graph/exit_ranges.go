package graph

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// ExitRange is an exit that the releases from First to Last all have. Those are indexes into Package.Releases.
// It has no kind of edge, which may differ among them.
type ExitRange struct {
	Exit
	First, Last int
}

// findExitRanges finds the exits of all the nodes of a package. The resolver does the same with releases
// from which a channel has the same edges, so it is asked once for a skipRange, however wide that is.
func (b *builder) findExitRanges(p *Package) {
	shownIn := map[string][]*catalog.Channel{}
	for _, c := range p.Channels {
		for _, n := range c.Nodes {
			if shownIn[n.Entry.Name] == nil {
				p.Releases = append(p.Releases, n.Entry.Bundle)
			}
			shownIn[n.Entry.Name] = append(shownIn[n.Entry.Name], c.Source)
		}
	}
	slices.SortFunc(p.Releases, catalog.CompareBundles)
	ranks := make(map[string]int, len(p.Releases))
	for rank, release := range p.Releases {
		ranks[release.Name] = rank
	}

	for _, into := range b.pkg.Channels {
		isInAnother := func(release *catalog.Bundle) bool {
			return slices.ContainsFunc(shownIn[release.Name], func(c *catalog.Channel) bool { return c != into })
		}
		limits := edgeLimits(into, p.Releases, ranks)
		for i, first := range limits[:len(limits)-1] {
			if alike := p.Releases[first:limits[i+1]]; slices.ContainsFunc(alike, isInAnother) {
				b.addExitRanges(p, into, first, alike)
			}
		}
	}
}

// edgeLimits cuts releases into stretches from which a channel has the same edges. It returns where each
// starts, and then where the last ends.
func edgeLimits(c *catalog.Channel, releases []*catalog.Bundle, ranks map[string]int) []int {
	limits := []int{0, len(releases)}
	for _, e := range c.Entries {
		limits = append(limits, e.SkipRange.Limits(releases)...)
		for _, name := range append([]string{e.Name, e.Replaces}, e.Skips...) {
			if rank, shown := ranks[name]; shown {
				limits = append(limits, rank, rank+1)
			}
		}
	}
	slices.Sort(limits)
	return slices.Compact(limits)
}

// addExitRanges adds the exit of releases from which a channel has the same edges. First is the index of the oldest.
func (b *builder) addExitRanges(p *Package, into *catalog.Channel, first int, alike []*catalog.Bundle) {
	exit, ok := b.exit(into, alike[0])
	if !ok {
		return
	}
	if !b.resolve(subscription{into, alike[0]}).ours.withManifests {
		p.addExitRange(ExitRange{exit, first, first + len(alike) - 1})
		return
	}
	for i, release := range alike { // Manifests may refuse the upgrade of one, and not that of the next.
		exit, _ = b.exit(into, release)
		p.addExitRange(ExitRange{exit, first + i, first + i})
	}
}

// addExitRange lengthens the last range if another goes on from it.
func (p *Package) addExitRange(r ExitRange) {
	r.Edge = ""
	if last := len(p.Exits) - 1; last >= 0 && p.Exits[last].Exit == r.Exit && p.Exits[last].Last+1 == r.First {
		p.Exits[last].Last = r.Last
	} else {
		p.Exits = append(p.Exits, r)
	}
}
