package graph

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
)

func (b *builder) build(unlisted unlistedBundles) *Package {
	p := &Package{Catalog: b.catalog, Source: b.pkg}
	for _, source := range b.pkg.Channels {
		if b.Channel != "" && b.Channel != source.Name {
			continue
		}
		c := b.channel(source, append(unlisted(b.catalog, b.pkg, source.Name), b.start))
		if b.start == nil || c.narrow(b.start) {
			p.Channels = append(p.Channels, c)
		}
	}
	if b.start != nil && b.Channel == "" {
		b.addChannelsOnRoutes(p, unlisted)
	}
	if b.pkg.Broken() {
		return p
	}
	b.findCrossings(p)
	if b.AllExits {
		b.findExitRanges(p)
	}
	return p
}

// channel builds one channel. Each of extra that is not nil gets a node, even if the channel does not list it.
func (b *builder) channel(source *catalog.Channel, extra []*catalog.Bundle) *Channel {
	c := &Channel{Source: source, Nodes: orderedNodes(source), nodes: map[string]*Node{}}
	for _, n := range c.Nodes {
		c.nodes[n.Entry.Name] = n
	}
	fewerEdges := b.OnlyFollowedRanges && b.start == nil
	if fewerEdges {
		c.Edges = source.NamedEdges()
	} else {
		c.Edges = source.Edges()
	}
	c.Edges = slices.DeleteFunc(c.Edges, leadsToItself)
	for _, bundle := range extra {
		if bundle != nil && c.nodes[bundle.Name] == nil {
			c.addUnlisted(bundle)
		}
	}
	for _, n := range c.Nodes {
		isStart := b.start != nil && b.start.Name == n.Entry.Name
		n.Installed = isStart || slices.Contains(b.Installed, n.Entry.Name)
	}
	if b.pkg.Broken() {
		for _, n := range c.Nodes {
			n.Skipped, n.OffChain = false, false
			n.Reasons = b.brokenReasons()
		}
		return c
	}

	c.Head, c.StockHead, c.V0Head = b.moves(c, nil)
	for _, n := range c.Nodes {
		n.Next, n.StockNext, n.V0Next = b.moves(c, n.Entry.Bundle)
		if b.OnlyChannelChanges && b.start == nil && len(b.pkg.Channels) == 1 {
			continue
		}
		b.judgeNext(source, n)
		b.findRoutes(source, n)
	}
	for _, n := range c.Nodes {
		if !n.Unlisted {
			n.Reasons = b.obstacles(source, n.Entry)
		}
		if n.Stranded = b.stranded(c, n); n.Stranded {
			n.WayOut = b.wayOut(c, n)
		}
	}
	if fewerEdges {
		c.addFollowedRanges()
	}
	b.findExits(c)
	return c
}

func leadsToItself(e catalog.Edge) bool { return e.From == e.To }

// moves returns where a subscription goes. Installed is nil for a fresh one.
func (b *builder) moves(c *Channel, installed *catalog.Bundle) (ours, stock, v0 Move) {
	move := func(o outcome) Move {
		m := Move{Unfit: o.unfit}
		if o.to != nil {
			m.To = c.nodes[o.to.Name]
		}
		if installed != nil && m.To != nil {
			m.Edge = m.To.Entry.EdgeFrom(installed)
		}
		return m
	}
	s := subscription{c.Source, installed}
	if b.OLM != olm.V0 {
		v0 = move(b.outcomeOf(b.step(s, b.Stock, olm.V0)))
	}
	found := b.resolve(s)
	return move(found.ours), move(found.stock), v0
}

// stranded is also true where the channel has edges from a node, and the resolver takes none of them.
func (b *builder) stranded(c *Channel, n *Node) bool {
	head, order, bundle := c.Head.To, b.order(c.Source), n.Entry.Bundle
	if head == nil || n == head || n.Next.To != nil {
		return false
	}
	// A bundle that is ahead of this cluster, and cannot run on it, is not stranded but early.
	early := len(n.Reasons) > 0 && !head.Entry.Bundle.NewerThan(bundle)
	heldBack := n.Entry != order.Head() && order.WayOut(bundle) != nil
	return !early && (order.Strands(bundle) || heldBack)
}

// wayOut returns the best node that has an edge from another, even if OLM never moves to it.
func (b *builder) wayOut(c *Channel, from *Node) *Node {
	if e := b.order(c.Source).WayOut(from.Entry.Bundle); e != nil {
		return c.nodes[e.Name]
	}
	for _, n := range c.Nodes {
		if n != from && (n.Skipped || n.OffChain) && n.Entry.EdgeFrom(from.Entry.Bundle) != "" {
			return n
		}
	}
	return nil
}

func (c *Channel) addFollowedRanges() {
	for _, n := range c.Nodes {
		moves := []Move{n.Next}
		if n.StockNext.To != n.Next.To {
			moves = append(moves, n.StockNext)
		}
		for _, m := range moves {
			if m.Edge == catalog.EdgeSkipRange && !n.Unlisted {
				c.Edges = append(c.Edges, catalog.Edge{From: n.Entry, To: m.To.Entry, Kind: m.Edge})
			}
		}
	}
}

// addUnlisted adds a node, and the edges out of it, for a bundle that the channel lacks.
func (c *Channel) addUnlisted(bundle *catalog.Bundle) {
	entry := &catalog.Entry{Name: bundle.Name, Bundle: bundle}
	at := len(c.Nodes)
	for at > 1 && newerFirst(entry, c.Nodes[at-1].Entry) < 0 {
		at--
	}
	c.nodes[bundle.Name] = &Node{Entry: entry, Unlisted: true}
	c.Nodes = slices.Insert(c.Nodes, at, c.nodes[bundle.Name])
	for _, to := range c.Source.Entries {
		if kind := to.EdgeFrom(bundle); kind != "" {
			c.Edges = append(c.Edges, catalog.Edge{From: entry, To: to, Kind: kind})
		}
	}
}

// orderedNodes lists the walk from the head in its own order, and puts each other entry before the
// first of the walk that is older.
func orderedNodes(c *catalog.Channel) []*Node {
	walk, _ := c.Walk()
	skipped := c.SkippedBy()
	onWalk := make(map[*catalog.Entry]bool, len(walk))
	for _, e := range walk {
		onWalk[e] = true
	}
	rest := slices.DeleteFunc(slices.Clone(c.Entries), func(e *catalog.Entry) bool { return onWalk[e] })
	slices.SortStableFunc(rest, newerFirst)

	nodes := make([]*Node, 0, len(c.Entries))
	for len(walk)+len(rest) > 0 {
		from := &walk
		if len(walk) == 0 || len(rest) > 0 && len(nodes) > 0 && newerFirst(rest[0], walk[0]) < 0 {
			from = &rest
		}
		e := (*from)[0]
		*from = (*from)[1:]
		nodes = append(nodes, &Node{Entry: e, Skipped: skipped[e.Name] != nil, OffChain: !onWalk[e]})
	}
	return nodes
}

// newerFirst puts entries that lack a bundle last.
func newerFirst(a, b *catalog.Entry) int {
	switch {
	case a.Bundle == b.Bundle:
		return 0
	case a.Bundle == nil:
		return 1
	case b.Bundle == nil:
		return -1
	}
	return catalog.CompareBundles(b.Bundle, a.Bundle)
}
