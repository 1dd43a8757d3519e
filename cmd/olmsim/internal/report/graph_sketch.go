package report

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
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
	from, to int
	kind     catalog.EdgeKind
	// taken is set where OLM follows it, and stock where stock OLM does.
	taken, stock bool
	// change is set where a comparison finds it added or removed.
	change string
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
	present := c.Edges
	if c.Change != nil { // Edges may lack those of a skipRange that OLM does not follow.
		present = group.Distinct(slices.Concat(c.Edges, change.Added))
	}
	for i, e := range slices.Concat(present, change.Removed) {
		from, hasFrom := index[e.From.Name]
		to, hasTo := index[e.To.Name]
		if !hasFrom || !hasTo {
			continue
		}
		s := stroke{from: from, to: to, kind: e.Kind}
		if i < len(present) {
			follows := func(m graph.Move) bool { return m.To == nodes[to] && m.Edge == e.Kind }
			s.taken, s.stock = follows(nodes[from].Next), follows(nodes[from].StockNext)
			s.change = phrase.If(isNew[e], added)
		} else {
			s.change = removed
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
	last := g.Packages[len(g.Packages)-1]
	if last.Catalog != g.Packages[0].Catalog || pkg.Catalog != last.Catalog {
		return pkg.Catalog + ":" + pkg.Source.Name
	}
	return pkg.Source.Name
}
