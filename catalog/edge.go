package catalog

import "slices"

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
func (c *Channel) Edges() []Edge { return c.edges(true) }

// NamedEdges returns the Edges that are not those of a skipRange.
func (c *Channel) NamedEdges() []Edge { return c.edges(false) }

func (c *Channel) edges(withRanges bool) []Edge {
	byName := make(map[string]*Entry, len(c.Entries))
	var byVersion []*Entry
	for _, e := range c.Entries {
		byName[e.Name] = e
		if e.Bundle != nil && withRanges {
			byVersion = append(byVersion, e)
		}
	}
	slices.SortFunc(byVersion, func(a, b *Entry) int { return CompareBundles(a.Bundle, b.Bundle) })
	bundles := make([]*Bundle, len(byVersion))
	for i, e := range byVersion {
		bundles[i] = e.Bundle
	}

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
		first, end := to.SkipRange.Span(bundles)
		for _, from := range byVersion[first:end] {
			if to.SkipRange.Contains(from.Bundle.Version) {
				edges = append(edges, Edge{from, to, EdgeSkipRange})
			}
		}
	}
	return edges
}
