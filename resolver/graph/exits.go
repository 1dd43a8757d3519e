package graph

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// findExits looks at what a change of channel does for someone at the head. Where no edge leads
// out of it, OLM does nothing and says nothing.
func (b *builder) findExits(c *Channel) {
	if b.AllExits {
		for _, n := range c.Nodes {
			n.Exits = b.exits(c.Source, n.Entry.Bundle)
		}
	}
	if c.Head.To == nil {
		return
	}
	c.Exits = b.exits(c.Source, c.Head.To.Entry.Bundle)
	// Another channel is ahead only if it has something newer than all of this one.
	c.DeadEnd = len(c.Exits) == 0 && slices.ContainsFunc(b.pkg.Channels, func(other *catalog.Channel) bool {
		head := b.order(other).Head()
		return other != c.Source && head != nil && newerFirst(head, c.Nodes[0].Entry) < 0
	})
}

func (b *builder) exits(own *catalog.Channel, from *catalog.Bundle) []Exit {
	var exits []Exit
	for _, other := range b.pkg.Channels {
		exit := Exit{Channel: other.Name, To: b.order(other).WayOut(from)}
		if other == own || exit.To == nil {
			continue
		}
		if to, _ := b.resolve(other, from, b.Stock, b.V1); to != "" {
			exit.To, exit.Open = other.Entry(to), true
		}
		exit.Edge = exit.To.EdgeFrom(from)
		exits = append(exits, exit)
	}
	return exits
}
