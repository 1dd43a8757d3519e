package graph

import (
	"github.com/olmsim/olmsim/catalog"
)

// findExits looks at what a change of channel does for someone at the head. Where no edge leads
// out of it, OLM does nothing and says nothing.
func (b *builder) findExits(c *Channel) {
	if c.Head.To == nil {
		return
	}
	c.Exits = b.exits(c.Source, c.Head.To.Entry.Bundle)
	c.DeadEnd = len(b.solver.DeadEnd(b.pkg, b.order(c.Source), c.Head.To.Entry.Bundle)) > 0
}

func (b *builder) exits(own *catalog.Channel, from *catalog.Bundle) []Exit {
	var exits []Exit
	for _, other := range b.pkg.Channels {
		if other == own {
			continue
		}
		if exit, ok := b.exit(other, from); ok {
			exits = append(exits, exit)
		}
	}
	return exits
}

// exit returns the edge that a channel has out of a bundle, if it has one.
func (b *builder) exit(into *catalog.Channel, from *catalog.Bundle) (Exit, bool) {
	order := b.order(into)
	exit := Exit{Channel: into.Name, To: order.WayOut(from)}
	if exit.To == nil {
		return Exit{}, false
	}
	if to := b.resolve(subscription{into, from}).ours.to; to != nil {
		exit.To, exit.Open = order.Entry(to.Name), true
		exit.Hindrance = b.hindrance(subscription{into, from})
	}
	exit.Edge = exit.To.EdgeFrom(from)
	return exit, true
}

// findCrossings joins the channels of a package that are in the graph.
func (b *builder) findCrossings(p *Package) {
	for _, from := range p.Channels {
		for _, into := range p.Channels {
			if into != from {
				from.Crossings = append(from.Crossings, b.crossings(from, into)...)
			}
		}
	}
}

// crossings returns the changes from one channel to another that routes make. If they make none,
// and the other channel is ahead, it returns the edge from the newest bundle that has one.
func (b *builder) crossings(from, into *Channel) []Crossing {
	var found []Crossing
	for _, n := range from.Nodes {
		if change, ok := n.ChangesHere(); ok && change.Channel == into.Source && into.Node(change.To.Name) != nil {
			found = append(found, Crossing{From: n, Into: into, To: into.Node(change.To.Name), OnRoute: true})
		}
	}
	if len(found) > 0 || !b.order(into.Source).IsAhead(b.order(from.Source)) {
		return found
	}
	for _, n := range from.Nodes {
		if len(n.Reasons) > 0 {
			continue
		}
		if exit, ok := b.exit(into.Source, n.Entry.Bundle); ok && into.Node(exit.To.Name) != nil {
			return []Crossing{{From: n, Into: into, To: into.Node(exit.To.Name)}}
		}
	}
	return nil
}
