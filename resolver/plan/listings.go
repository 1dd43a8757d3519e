package plan

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// A listing is a package in one catalog.
type listing struct {
	catalog string
	*catalog.Package
}

// listings returns where a member can get bundles from: one place at most under v0.
func (u *unit) listings(stage int, m member) []listing {
	selected := []string{m.catalog}
	if u.v1 {
		selected = u.extension(m).Catalogs
	}
	var found []listing
	for _, c := range u.Stages[stage].Catalogs {
		if pkg := c.Package(m.pkg); pkg != nil && (len(selected) == 0 || slices.Contains(selected, c.Name)) {
			found = append(found, listing{c.Name, pkg})
		}
	}
	return found
}

// channelsOf returns the sound channels that a member is subscribed to, in OLM's order.
func (u *unit) channelsOf(stage int, m member) []*catalog.Channel {
	var found []*catalog.Channel
	for _, l := range u.listings(stage, m) {
		for _, c := range l.Channels {
			if !l.Broken() && (m.channel == "" || m.channel == c.Name || u.v1 && slices.Contains(m.channels(), c.Name)) {
				found = append(found, c)
			}
		}
	}
	return found
}

// targets returns the entries of a channel that an upgrade can lead to, best first.
func (u *unit) targets(c *catalog.Channel) []*catalog.Entry {
	if u.v1 {
		return slices.SortedFunc(slices.Values(c.Entries), func(a, b *catalog.Entry) int { return catalog.CompareBundles(b.Bundle, a.Bundle) })
	}
	chain, _ := c.Chain()
	return chain
}

// leadsOn reports whether a channel has an edge out of an installed bundle.
func (u *unit) leadsOn(c *catalog.Channel, b *catalog.Bundle) bool {
	return slices.ContainsFunc(u.targets(c), func(e *catalog.Entry) bool { return e.Name != b.Name && e.EdgeFrom(b) != "" })
}
