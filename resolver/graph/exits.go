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
		targets := b.targetsIn(other)
		return other != c.Source && len(targets) > 0 && newerFirst(targets[0], c.Nodes[0].Entry) < 0
	})
}

func (b *builder) exits(own *catalog.Channel, from *catalog.Bundle) []Exit {
	var exits []Exit
	for _, other := range b.pkg.Channels {
		targets := b.targetsIn(other)
		i := slices.IndexFunc(targets, func(e *catalog.Entry) bool { return e.Name != from.Name && e.EdgeFrom(from) != "" })
		if other == own || i < 0 {
			continue
		}
		exit := Exit{Channel: other.Name, To: targets[i]}
		if to, _ := b.resolve(other, from, b.Stock, b.V1); to != "" {
			exit.To, exit.Open = other.Entry(to), true
		}
		exit.Edge = exit.To.EdgeFrom(from)
		exits = append(exits, exit)
	}
	return exits
}

func (b *builder) targetsIn(c *catalog.Channel) []*catalog.Entry {
	if targets, ok := b.targets[c]; ok {
		return targets
	}
	if b.targets == nil {
		b.targets = map[*catalog.Channel][]*catalog.Entry{}
	}
	if b.V1 {
		b.targets[c] = slices.SortedFunc(slices.Values(c.Entries), newerFirst)
	} else {
		b.targets[c], _ = c.Chain()
	}
	return b.targets[c]
}
