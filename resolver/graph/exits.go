package graph

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// findExits looks at what a change of channel does for someone at the head. Where no edge leads
// out of it, OLM does nothing and says nothing.
func (b *builder) findExits(c *Channel) {
	if c.Head.To == nil {
		return
	}
	head := c.Head.To.Entry.Bundle
	behind := false
	for _, other := range b.pkg.Channels {
		if other == c.Source {
			continue
		}
		targets := b.targetsIn(other)
		// Another channel is ahead only if it has something newer than all of this one.
		behind = behind || len(targets) > 0 && newerFirst(targets[0], c.Nodes[0].Entry) < 0
		i := slices.IndexFunc(targets, func(e *catalog.Entry) bool { return e.Bundle != head && e.EdgeFrom(head) != "" })
		if i < 0 {
			continue
		}
		exit := Exit{Channel: other.Name, To: targets[i]}
		if to, _ := b.resolve(other, head, b.Stock, b.V1); to != "" {
			exit.To, exit.Open = other.Entry(to), true
		}
		exit.Edge = exit.To.EdgeFrom(head)
		c.Exits = append(c.Exits, exit)
	}
	c.DeadEnd = behind && len(c.Exits) == 0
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
