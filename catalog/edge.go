package catalog

import (
	"slices"

	"github.com/olmsim/olmsim/internal/group"
)

// EdgeKind names the field of a channel entry that makes an edge.
type EdgeKind string

// The kinds of edge.
const (
	EdgeReplaces  EdgeKind = "replaces"
	EdgeSkips     EdgeKind = "skips"
	EdgeSkipRange EdgeKind = "skipRange"
)

// Edge lets an installation of From move to To.
type Edge struct {
	From, To *Entry
	Kind     EdgeKind
}

// EdgeFrom returns the first kind of edge by which e takes over from an installed bundle, or "".
// The bundle need not be in e's channel.
func (e *Entry) EdgeFrom(installed *Bundle) EdgeKind {
	switch {
	case e.Replaces == installed.Name:
		return EdgeReplaces
	case slices.Contains(e.Skips, installed.Name):
		return EdgeSkips
	case e.SkipRange.Contains(installed.Version):
		return EdgeSkipRange
	}
	return ""
}

// Edges returns every declared edge between two of the channel's entries, in the order of the
// entries that they lead to. A pair appears once for each kind that joins it, and an entry
// whose range holds its own version has an edge to itself.
func (c *Channel) Edges() []Edge { return c.EdgesAround(func(*Entry) bool { return true }) }

// NamedEdges returns the Edges that are not those of a skipRange.
func (c *Channel) NamedEdges() []Edge { return c.EdgesAround(func(*Entry) bool { return false }) }

// EdgesAround returns the NamedEdges, and those of a skipRange that start or end at a wanted entry.
func (c *Channel) EdgesAround(wanted func(*Entry) bool) []Edge {
	byName := make(map[string]*Entry, len(c.Entries))
	var all []*Bundle
	for _, e := range c.Entries {
		byName[e.Name] = e
		if e.Bundle != nil {
			all = append(all, e.Bundle)
		}
	}
	slices.SortFunc(all, CompareBundles)
	around := group.Filter(all, func(b *Bundle) bool { return wanted(byName[b.Name]) })

	var edges []Edge
	for _, to := range c.Entries {
		if from := byName[to.Replaces]; from != nil {
			edges = append(edges, Edge{from, to, EdgeReplaces})
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(to.Skips))) {
			if from := byName[name]; from != nil {
				edges = append(edges, Edge{from, to, EdgeSkips})
			}
		}
		starts := around
		if wanted(to) {
			starts = all
		}
		first, end := to.SkipRange.Span(starts)
		for _, from := range starts[first:end] {
			if to.SkipRange.Contains(from.Version) {
				edges = append(edges, Edge{byName[from.Name], to, EdgeSkipRange})
			}
		}
	}
	return edges
}
