package index

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
)

// Upgrade is a move that the edges of one channel make.
type Upgrade struct {
	Channel *catalog.Channel
	From    *catalog.Bundle
	To      *catalog.Entry
}

// Ranked returns the Orders of those of a package's channels that have a head.
func (x *Index) Ranked(pkg *catalog.Package, generation olm.Generation) []*Order {
	var orders []*Order
	for _, c := range pkg.Channels {
		if order := x.Order(pkg, c, generation); order.Head() != nil {
			orders = append(orders, order)
		}
	}
	return orders
}

// Upgrades returns, channel by channel, the Next of every bundle of a package that has one there.
// A bundle need not be in that channel, since users can change channel at any version.
func (x *Index) Upgrades(pkg *catalog.Package, generation olm.Generation) []Upgrade {
	var upgrades []Upgrade
	for _, order := range x.Ranked(pkg, generation) {
		for _, b := range pkg.Bundles {
			if to := order.Next(b); to != nil {
				upgrades = append(upgrades, Upgrade{order.Channel, b, to})
			}
		}
	}
	return upgrades
}

// ChannelsTaking returns the channels in which OLM v0 brings an installed bundle to the head.
func (x *Index) ChannelsTaking(pkg *catalog.Package, installed *catalog.Bundle) []*Order {
	return slices.DeleteFunc(x.Ranked(pkg, olm.V0), func(o *Order) bool { return !o.ReachesHead(installed) })
}

// ChannelsOnward returns a channel that has a head, and those whose heads its users can reach under
// OLM v0 by changing channel at each head. The nearest come first.
func (x *Index) ChannelsOnward(pkg *catalog.Package, start *Order) []*Order {
	return Closure([]*Order{start}, func(from *Order) []*Order { return x.ChannelsTaking(pkg, from.Head().Bundle) })
}

// Oldest returns the entry at which the replaces chain ends, skipped or not. The channel must have a head under OLM v0.
func (o *Order) Oldest() *catalog.Entry {
	chain, _ := o.Channel.Walk() // With a head there is no fault.
	return chain[len(chain)-1]
}
