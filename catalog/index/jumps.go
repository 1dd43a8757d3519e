package index

import (
	"slices"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
)

// FirstYear is the major from which a version is taken for a date, such as 25.10, whose minors are months.
const FirstYear = 20

// A Jump is an edge that a channel declares, whether or not OLM takes it.
type Jump struct {
	From *catalog.Bundle
	To   *catalog.Entry
	// Minors is how many it crosses: 0 within a minor, and 1 to the next, which may be the next major's first.
	Minors int
}

// Jumps returns the edges into a channel's entries. They start at the package's bundles, at others
// that somebody may run, and at the releases that an entry names and the catalog no longer has.
func (x *Index) Jumps(pkg *catalog.Package, c *catalog.Channel, others []*catalog.Bundle) []Jump {
	order := x.Order(pkg, c, olm.V1) // That ranks every entry.
	origins := map[*catalog.Entry][]*catalog.Bundle{}
	for _, alike := range group.By(slices.Concat(pkg.Bundles, others, namedBy(c)), catalog.NameOf) {
		for to := range order.EachSuccessor(alike[0]) {
			origins[to] = append(origins[to], alike[0])
		}
	}
	members := group.Map(order.Entries, func(e *catalog.Entry) *catalog.Bundle { return e.Bundle })
	var jumps []Jump
	for _, to := range c.Entries {
		for _, from := range origins[to] {
			jumps = append(jumps, Jump{from, to, minorsCrossed(from.Version, to.Bundle.Version, members, origins[to])})
		}
	}
	return jumps
}

// namedBy returns what a channel's entries replace or skip, as far as the names tell the versions.
func namedBy(c *catalog.Channel) []*catalog.Bundle {
	var named []*catalog.Bundle
	for _, e := range c.Entries {
		for _, name := range append([]string{e.Replaces}, e.Skips...) {
			_, text := catalog.SplitName(name)
			if version, err := semver.Parse(text); err == nil && e.Bundle != nil {
				named = append(named, &catalog.Bundle{Name: name, Package: e.Bundle.Package, Version: version, Guessed: true})
			}
		}
	}
	return named
}

// minorsCrossed learns from the known releases where each major on the way ends.
func minorsCrossed(from, to semver.Version, known ...[]*catalog.Bundle) int {
	const most = 1 << 20 // Far above any limit, and far from an overflow.
	between := func(low, high uint64) int { return int(min(max(high, low)-low, most)) }
	switch {
	case to.LT(from):
		return 0
	case to.Major == from.Major:
		return between(from.Minor, to.Minor)
	}
	last, first := map[uint64]uint64{}, to.Minor
	for _, bundles := range known {
		for _, b := range bundles {
			if v := b.Version; v.Major == to.Major {
				first = min(first, v.Minor)
			} else if v.Major >= from.Major && v.Major < to.Major {
				last[v.Major] = max(last[v.Major], v.Minor)
			}
		}
	}
	if to.Major < FirstYear {
		first = 0
	}
	crossed := between(from.Major, to.Major) + between(first, to.Minor)
	for major, minor := range last {
		if major == from.Major {
			crossed += between(from.Minor, minor)
		} else {
			crossed += between(0, minor)
		}
	}
	return crossed
}
