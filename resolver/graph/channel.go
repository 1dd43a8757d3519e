package graph

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/index"
	"github.com/olmsim/olmsim/internal/solve"
	"github.com/olmsim/olmsim/internal/wording"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// A builder builds the channels of one package.
type builder struct {
	Options
	solver  *solve.Solver
	catalog string
	pkg     *catalog.Package
	start   *catalog.Bundle // that Options.From names, or nil
}

func (b *builder) build(guests guestList) *Package {
	p := &Package{Catalog: b.catalog, Source: b.pkg}
	for _, source := range b.pkg.Channels {
		if b.Channel != "" && b.Channel != source.Name {
			continue
		}
		if c := b.channel(source, append(guests(b.catalog, b.pkg, source.Name), b.start)); b.start == nil || c.narrow(b.start) {
			p.Channels = append(p.Channels, c)
		}
	}
	return p
}

func (b *builder) channel(source *catalog.Channel, guests []*catalog.Bundle) *Channel {
	c := &Channel{Source: source, Nodes: orderedNodes(source), Edges: source.Edges()}
	c.Edges = slices.DeleteFunc(c.Edges, func(e catalog.Edge) bool { return e.From == e.To })
	c.admit(guests)
	for _, n := range c.Nodes {
		n.Installed = slices.Contains(b.Installed, n.Entry.Name) || b.start != nil && b.start.Name == n.Entry.Name
	}
	if b.pkg.Broken() {
		for _, n := range c.Nodes {
			n.Skipped, n.OffChain = false, false
			n.Reasons = b.brokenReasons()
		}
		return c
	}
	nodes := make(map[string]*Node, len(c.Nodes))
	for _, n := range c.Nodes {
		nodes[n.Entry.Name] = n
	}
	moves := func(installed *catalog.Bundle) (ours, stock, v0 Move) {
		move := func(stock, v1 bool) Move {
			to, step := b.resolve(source, installed, stock, v1)
			m := Move{To: nodes[to], Unfit: publicPicks(step.Unfit())}
			if installed != nil && m.To != nil {
				m.Edge = m.To.Entry.EdgeFrom(installed)
			}
			return m
		}
		ours = move(b.Stock, b.V1)
		if stock = ours; b.Cluster != nil && !b.Stock {
			stock = move(true, b.V1)
		}
		if b.V1 {
			v0 = move(b.Stock, false)
		}
		return ours, stock, v0
	}
	c.Head, c.StockHead, c.V0Head = moves(nil)
	for i, n := range c.Nodes {
		bundle := n.Entry.Bundle
		if !n.Unlisted {
			n.Reasons = b.obstacles(source, bundle)
		}
		n.Next, n.StockNext, n.V0Next = moves(bundle)
		// A bundle that is ahead of this cluster, and cannot run on it, is not stranded but early.
		behind := c.Head.To != nil && catalog.CompareBundles(bundle, c.Head.To.Entry.Bundle) < 0
		isHead := n == c.Head.To || i == 0 && !b.V1
		runs := len(n.Reasons) == 0 && c.Head.To != nil
		n.Stranded = n.Next.To == nil && !isHead && (behind || runs)
	}
	b.findExits(c)
	return c
}

// admit adds a node, and the edges out of it, for each bundle that the channel lacks.
func (c *Channel) admit(guests []*catalog.Bundle) {
	listed := make(map[string]bool, len(c.Nodes))
	for _, n := range c.Nodes {
		listed[n.Entry.Name] = true
	}
	for _, guest := range guests {
		if guest == nil || listed[guest.Name] {
			continue
		}
		entry := &catalog.Entry{Name: guest.Name, Bundle: guest}
		at := len(c.Nodes)
		listed[guest.Name] = true
		for at > 1 && newerFirst(entry, c.Nodes[at-1].Entry) < 0 {
			at--
		}
		c.Nodes = slices.Insert(c.Nodes, at, &Node{Entry: entry, Unlisted: true})
		for _, to := range c.Source.Entries {
			if kind := to.EdgeFrom(guest); kind != "" {
				c.Edges = append(c.Edges, catalog.Edge{From: entry, To: to, Kind: kind})
			}
		}
	}
}

func (b *builder) brokenReasons() []cluster.Reason {
	return []cluster.Reason{{Code: resolver.InvalidCatalog, Message: "is in a broken package: " + b.pkg.Faults[0].Error()}}
}

func (b *builder) obstacles(channel *catalog.Channel, bundle *catalog.Bundle) []cluster.Reason {
	if b.V1 {
		return wording.ObstaclesV1(bundle, b.Cluster)
	}
	return wording.Obstacles(b.solver.Obstacles(b.catalog, channel.Name, bundle, b.Cluster), b.solver.Catalogs)
}

// resolve returns the step of a subscription to a channel, and the name of the bundle that it
// changes to, which is empty if it does not change.
func (b *builder) resolve(channel *catalog.Channel, installed *catalog.Bundle, stock, v1 bool) (string, solve.Step) {
	req := solve.Request{Cluster: b.Cluster, Stock: stock, V1: v1}
	if v1 {
		req.Extensions = []solve.Extension{{Installed: installed,
			Extension: cluster.Extension{Package: b.pkg.Name, Channels: []string{channel.Name}, Catalogs: []string{b.catalog}}}}
	} else {
		req.Subscriptions = []solve.Subscription{{Installed: installed,
			Subscription: cluster.Subscription{Package: b.pkg.Name, Channel: channel.Name, Catalog: b.catalog}}}
	}
	step := b.solver.Step(req)
	if pick := step.Pick(b.pkg.Name); pick != nil && pick.Action != solve.Keep {
		return pick.Bundle.Name, step
	}
	return "", step
}

func publicPicks(picks []solve.Pick) []resolver.Pick {
	var public []resolver.Pick
	for _, p := range picks {
		public = append(public, resolver.PickOf(p))
	}
	return public
}

// order returns a channel as the generation of OLM in question ranks it.
func (b *builder) order(c *catalog.Channel) *index.Order {
	return b.solver.Order(b.pkg, c, index.GenerationOf(b.V1))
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
