package graph

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
)

// Route is the way to the furthest release that an installation can reach on the cluster if it may
// change channel. It holds only upgrades that a real cluster offers, that can run, and that a plan takes.
type Route = index.Route

// ChannelChange is a change of channel on a Route, at the last version at which it can be made.
type ChannelChange = index.Change

// Crossing is an edge from a node of one channel to a node of another.
type Crossing struct {
	From *Node
	Into *Channel
	To   *Node
	// OnRoute is set where the route of From takes it.
	OnRoute bool
}

func (b *builder) findRoutes(channel *catalog.Channel, n *Node) {
	installed := n.Entry.Bundle
	n.Route = b.routes.From(channel, installed)
	if end, last := n.Route.To, n.Route.LastChannel(channel); end != nil && b.safeUpgrade(last, end) == nil {
		n.Refused = b.fittingUpgrade(last, end)
	}
	if len(n.Route.Changes) == 0 || !isPreRelease(n.Route.To) || isPreRelease(installed) {
		return
	}
	if r := b.releaseRoutes.From(channel, installed); r.To != nil {
		n.WithoutPreReleases = &r
	}
}

// ChangesHere returns the change of channel that the node's route makes at the node itself, if it makes one.
func (n *Node) ChangesHere() (ChannelChange, bool) {
	if changes := n.Route.Changes; len(changes) > 0 && changes[0].At == n.Entry.Bundle {
		return changes[0], true
	}
	return ChannelChange{}, false
}

// BlockedAfterNext reports whether the node's route has one upgrade, and then comes to its Blocker.
func (n *Node) BlockedAfterNext() bool {
	if n.Route.Blocker == nil {
		return false
	}
	if change, ok := n.ChangesHere(); ok {
		return change.To == n.Route.To
	}
	return n.Next.Name() == n.Route.To.Name
}

// LastExit returns the change of channel that has to be made at the node, because the next upgrade
// in its own channel would put the end of its route out of reach.
func (n *Node) LastExit() (ChannelChange, bool) { return n.Route.LastExit(n.Entry.Bundle) }

// Node returns the node of a bundle, or nil.
func (c *Channel) Node(bundle string) *Node { return c.nodes[bundle] }

// ChannelsByVersion returns the package's channels, that with the oldest head first.
func (p *Package) ChannelsByVersion() []*Channel {
	newest := func(c *Channel) *catalog.Entry {
		if len(c.Nodes) == 0 {
			return &catalog.Entry{}
		}
		return c.Nodes[0].Entry
	}
	return slices.SortedStableFunc(slices.Values(p.Channels), func(a, b *Channel) int {
		return cmp.Or(newerFirst(newest(b), newest(a)), len(a.Source.Entries)-len(b.Source.Entries))
	})
}
