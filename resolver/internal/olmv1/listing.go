package olmv1

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

// Index holds what has been worked out of packages so far.
type Index map[*catalog.Package]*listing

// A listing tells where a package's bundles are, and what lies one step from each.
type listing struct {
	// places has a bundle's entries, in OLM's order of channels.
	places map[*catalog.Bundle][]place
	// near has, by their index in the package, the bundles with an edge from one and those of its version.
	near map[*catalog.Bundle][]int
}

type place struct {
	channel string
	entry   *catalog.Entry
}

func (index Index) of(pkg *catalog.Package) *listing {
	if index[pkg] != nil {
		return index[pkg]
	}
	l := &listing{places: map[*catalog.Bundle][]place{}, near: map[*catalog.Bundle][]int{}}
	number, alike := map[*catalog.Bundle]int{}, map[[3]uint64][]int{}
	core := func(b *catalog.Bundle) [3]uint64 { return [3]uint64{b.Version.Major, b.Version.Minor, b.Version.Patch} }
	for i, b := range pkg.Bundles {
		number[b], alike[core(b)] = i, append(alike[core(b)], i)
	}
	for _, c := range pkg.Channels {
		for _, e := range c.Entries {
			l.places[e.Bundle] = append(l.places[e.Bundle], place{c.Name, e})
		}
	}
	for _, b := range pkg.Bundles {
		l.near[b] = slices.Clip(alike[core(b)])
	}
	for _, c := range pkg.Channels {
		for _, e := range c.Edges() {
			l.near[e.From.Bundle] = append(l.near[e.From.Bundle], number[e.To.Bundle])
		}
	}
	index[pkg] = l
	return l
}

// candidates returns the bundles of the package that a query could end on, and maybe more.
func (l *listing) candidates(pkg *catalog.Package, q Query) []*catalog.Bundle {
	// Edges are known only between the entries of one channel.
	listed := func(name string) bool {
		return slices.ContainsFunc(l.places[q.Installed], func(p place) bool { return p.channel == name })
	}
	if q.Whole || q.SelfCertified || len(q.Channels) == 0 || slices.ContainsFunc(q.Channels, func(name string) bool { return !listed(name) }) {
		return pkg.Bundles
	}
	near := slices.Compact(slices.Sorted(slices.Values(l.near[q.Installed])))
	return group.Map(near, func(i int) *catalog.Bundle { return pkg.Bundles[i] })
}
