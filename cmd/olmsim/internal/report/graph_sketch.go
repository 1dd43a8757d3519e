package report

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/graph"
)

// How a part of a comparison differs from the base. The first two are also classes of the drawings.
const (
	added   = "added"
	removed = "removed"
	changed = "changed"
)

// A stroke is an edge as any drawing shows it. Nodes are given by their index.
type stroke struct {
	from, to     int
	kind         catalog.EdgeKind
	taken, stock bool
	change       string
}

// strokes returns the edges between some nodes of a channel, with those that the base had.
func strokes(c *graph.Channel, nodes []*graph.Node) []stroke {
	index := make(map[string]int, len(nodes))
	for i, n := range nodes {
		index[n.Entry.Name] = i
	}
	change := cmp.Or(c.Change, &graph.Change{})
	isNew := map[catalog.Edge]bool{}
	for _, e := range change.Added {
		isNew[e] = true
	}
	var all []stroke
	for i, e := range slices.Concat(c.Edges, change.Removed) {
		from, hasFrom := index[e.From.Name]
		to, hasTo := index[e.To.Name]
		if !hasFrom || !hasTo {
			continue
		}
		s := stroke{from: from, to: to, kind: e.Kind, change: removed}
		if follows := func(m graph.Move) bool { return m.To == nodes[to] && m.Edge == e.Kind }; i < len(c.Edges) {
			if s.taken, s.stock, s.change = follows(nodes[from].Next), follows(nodes[from].StockNext), ""; isNew[e] {
				s.change = added
			}
		}
		all = append(all, s)
	}
	return all
}

// changeOf tells whether a node of a comparison has come or gone.
func changeOf(c *graph.Channel, n *graph.Node) string {
	switch listed := n.Before != nil && !n.Before.Unlisted; {
	case c.Change != nil && !listed && !n.Unlisted:
		return added
	case listed && n.Unlisted:
		return removed
	}
	return ""
}

func channelTitle(g *graph.Graph, pkg *graph.Package, c *graph.Channel) string {
	title := packageTitle(g, pkg) + " / " + c.Source.Name
	if c.Source.Name == pkg.Source.DefaultChannel {
		title += " (default)"
	}
	return title
}

// packageTitle names the catalog too, if there are several.
func packageTitle(g *graph.Graph, pkg *graph.Package) string {
	if last := g.Packages[len(g.Packages)-1]; last.Catalog != g.Packages[0].Catalog || pkg.Catalog != last.Catalog {
		return pkg.Catalog + ":" + pkg.Source.Name
	}
	return pkg.Source.Name
}
