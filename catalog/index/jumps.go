package index

import (
	"slices"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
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

// Origins are the bundles of one package that somebody may run.
type Origins struct {
	byName map[string]*catalog.Bundle
	sorted []*catalog.Bundle
}

// NewOrigins keeps the first bundle of each name.
func NewOrigins(bundles []*catalog.Bundle) *Origins {
	o := &Origins{byName: make(map[string]*catalog.Bundle, len(bundles))}
	for _, b := range bundles {
		if o.byName[b.Name] == nil {
			o.byName[b.Name], o.sorted = b, append(o.sorted, b)
		}
	}
	slices.SortStableFunc(o.sorted, catalog.CompareBundles)
	return o
}

// Jumps returns the edges into a channel's entries. They start at the origins, and at the releases
// that an entry names and the catalog no longer has.
func (o *Origins) Jumps(c *catalog.Channel) []Jump {
	entries := group.Filter(c.Entries, func(e *catalog.Entry) bool { return e.Bundle != nil })
	members := group.Map(entries, func(e *catalog.Entry) *catalog.Bundle { return e.Bundle })
	gone := NewOrigins(group.Filter(namedBy(entries), func(b *catalog.Bundle) bool { return o.byName[b.Name] == nil }))
	var jumps []Jump
	for _, to := range entries {
		origins := append(o.leadingTo(to), gone.leadingTo(to)...)
		for _, from := range origins {
			jumps = append(jumps, Jump{from, to, minorsCrossed(from.Version, to.Bundle.Version, members, origins)})
		}
	}
	return jumps
}

// leadingTo returns those from which an entry has an edge, oldest first.
func (o *Origins) leadingTo(e *catalog.Entry) []*catalog.Bundle {
	first, end := e.SkipRange.Span(o.sorted)
	found := slices.Clone(o.sorted[first:end])
	for _, name := range append([]string{e.Replaces}, e.Skips...) {
		found = append(found, o.byName[name])
	}
	found = group.Filter(group.Distinct(found), func(b *catalog.Bundle) bool { return b != nil && e.EdgeFrom(b) != "" })
	slices.SortStableFunc(found, catalog.CompareBundles)
	return found
}

// namedBy returns what some entries replace or skip, as far as the names tell the versions.
func namedBy(entries []*catalog.Entry) []*catalog.Bundle {
	var named []*catalog.Bundle
	for _, e := range entries {
		for _, name := range append([]string{e.Replaces}, e.Skips...) {
			_, text := catalog.SplitName(name)
			if version, err := semver.Parse(text); err == nil {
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
