package graph

import (
	"context"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Change is how a channel differs from the base.
type Change struct {
	// Before is nil for a new channel, and Gone is set for one that is only in the base.
	Before *Channel
	Gone   bool
	// Added and Removed are edges. Those that come or go with a bundle are among them.
	Added, Removed []catalog.Edge
}

// Compare returns the channels that differ between base and catalogs, which are matched by name. The
// nodes of each include, as unlisted, those that only the base has.
func Compare(ctx context.Context, base, catalogs []*catalog.Catalog, options Options) (*Graph, error) {
	options.OnlyFollowedRanges = options.OnlyFollowedRanges && options.OnlyChangedEdges && options.From == ""
	before, err := Build(ctx, base, options)
	if err != nil {
		return nil, err
	}
	g, err := build(ctx, catalogs, options, func(catalogName string, pkg *catalog.Package, channel string) []*catalog.Bundle {
		if c := before.find(catalogName, pkg.Name).channel(channel); c != nil {
			return group.Map(c.Nodes, func(n *Node) *catalog.Bundle { return n.Entry.Bundle })
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	g.Compared = true
	for _, p := range g.Packages {
		p.Before = before.find(p.Catalog, p.Source.Name)
		p.Channels = slices.DeleteFunc(p.Channels, func(c *Channel) bool {
			differs := c.compare(p.Before.channel(c.Source.Name), options)
			return !differs && !p.NewDefault(c)
		})
		for _, c := range p.Channels {
			c.Crossings = slices.DeleteFunc(c.Crossings, func(x Crossing) bool { return !slices.Contains(p.Channels, x.Into) })
		}
	}
	for _, old := range before.Packages {
		p := g.find(old.Catalog, old.Source.Name)
		if p == nil {
			p = &Package{Catalog: old.Catalog, Source: old.Source, Before: old}
			g.Packages = append(g.Packages, p)
		}
		for _, c := range old.Channels {
			if !offers(catalogs, old.Catalog, old.Source.Name, c.Source.Name) {
				p.Channels = append(p.Channels, c.gone())
			}
		}
	}
	g.Matched = len(g.Packages) > 0
	g.Packages = slices.DeleteFunc(g.Packages, (*Package).empty)
	return g, nil
}

// NewDefault reports whether a channel of a comparison has taken another's place as the default.
func (p *Package) NewDefault(c *Channel) bool {
	isDefault := c.Source.Name == p.Source.DefaultChannel
	return isDefault && p.Before != nil && p.Before.Source.DefaultChannel != c.Source.Name
}

func offers(catalogs []*catalog.Catalog, name, pkg, channel string) bool {
	return slices.ContainsFunc(catalogs, func(c *catalog.Catalog) bool {
		return c.Name == name && c.Package(pkg) != nil && c.Package(pkg).Channel(channel) != nil
	})
}

func (g *Graph) find(catalogName, pkg string) *Package {
	for _, p := range g.Packages {
		if p.Source.Name == pkg && p.Catalog == catalogName {
			return p
		}
	}
	return nil
}

// channel returns nil if the package, which may be nil, has no such channel in the graph.
func (p *Package) channel(name string) *Channel {
	if p == nil {
		return nil
	}
	for _, c := range p.Channels {
		if c.Source.Name == name {
			return c
		}
	}
	return nil
}

// gone returns what stands for a channel that only the base has.
func (c *Channel) gone() *Channel {
	left := &Channel{Source: c.Source, Change: &Change{Before: c, Gone: true, Removed: c.Edges}, nodes: map[string]*Node{}}
	for _, old := range c.Nodes {
		n := &Node{Entry: old.Entry, Unlisted: true, Before: old}
		left.Nodes = append(left.Nodes, n)
		left.nodes[n.Entry.Name] = n
	}
	return left
}

// compare records how the channel differs from what it was, and reports whether it does.
func (c *Channel) compare(before *Channel, options Options) bool {
	c.Change = &Change{Before: before}
	if before == nil {
		c.Change.Added = c.Edges
		return true
	}
	was, now := before.Edges, c.Edges
	if options.OnlyFollowedRanges {
		changed := changedEntries(before.Source, c.Source)
		was, now = before.edgesAround(changed), c.edgesAround(changed)
	}
	c.Change.Added, c.Change.Removed = edgesNotIn(now, was), edgesNotIn(was, now)
	for _, n := range c.Nodes {
		n.Before = before.Node(n.Entry.Name)
	}
	edgesDiffer := len(c.Change.Added)+len(c.Change.Removed) > 0
	return edgesDiffer || c.Head.Name() != before.Head.Name() || slices.ContainsFunc(c.Nodes, (*Node).Changed)
}

// changedEntries names the entries that only one of two channels has, or that differ in version or skipRange.
// Between any other two, both channels have the same edges of a skipRange.
func changedEntries(was, now *catalog.Channel) map[string]bool {
	changed := map[string]bool{}
	for _, pair := range group.By(slices.Concat(was.Entries, now.Entries), func(e *catalog.Entry) string { return e.Name }) {
		a, b := pair[0], pair[len(pair)-1]
		sameVersion := a.Bundle != nil && b.Bundle != nil && a.Bundle.Version.EQ(b.Bundle.Version)
		changed[a.Name] = len(pair) == 1 || !sameVersion || a.SkipRange.String() != b.SkipRange.String()
	}
	return changed
}

// edgesAround returns the channel's edges, less those of a skipRange that have neither end among some entries.
func (c *Channel) edgesAround(entries map[string]bool) []catalog.Edge {
	listed := slices.DeleteFunc(c.Source.EdgesAround(func(e *catalog.Entry) bool { return entries[e.Name] }), leadsToItself)
	return append(listed, group.Filter(c.Edges, func(e catalog.Edge) bool { return c.nodes[e.From.Name].Unlisted })...)
}

// Changed reports whether a node of a comparison is new or gone, declares another range, or has another fate.
func (n *Node) Changed() bool {
	old := n.Before
	if old == nil {
		return true
	}
	sameEntry := old.Unlisted == n.Unlisted && old.Entry.SkipRange.String() == n.Entry.SkipRange.String()
	sameMoves := old.Next.Name() == n.Next.Name() && old.StockNext.Name() == n.StockNext.Name()
	sameVerdict := old.Stranded == n.Stranded && slices.EqualFunc(old.Reasons, n.Reasons, sameReason)
	return !sameEntry || !sameMoves || !sameVerdict || n.LostExit()
}

// LostExit reports whether the base had a change of channel at a node that led further than its route does now.
func (n *Node) LostExit() bool {
	if n.Before == nil || n.Route.To == nil {
		return false
	}
	_, hadExit := n.Before.ChangesHere()
	_, hasExit := n.ChangesHere()
	return hadExit && !hasExit && catalog.CompareBundles(n.Route.To, n.Before.Route.To) < 0
}

func sameReason(a, b cluster.Reason) bool { return a.Code == b.Code && a.Detail == b.Detail }

func edgesNotIn(edges, others []catalog.Edge) []catalog.Edge {
	key := func(e catalog.Edge) [3]string { return [3]string{e.From.Name, e.To.Name, string(e.Kind)} }
	known := make(map[[3]string]bool, len(others))
	for _, e := range others {
		known[key(e)] = true
	}
	return slices.DeleteFunc(slices.Clone(edges), func(e catalog.Edge) bool { return known[key(e)] })
}
