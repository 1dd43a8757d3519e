package index

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
)

// Selection is the channels that a Subscription or a ClusterExtension draws from.
type Selection struct {
	OLM olm.Generation
	// Catalogs and Channels may be empty, which selects them all.
	Catalogs []string
	Package  string
	Channels []string
}

// Listing is the selected part of a package in one catalog.
type Listing struct {
	Catalog *catalog.Catalog
	Package *catalog.Package
	// Orders has the selected channels in OLM's order. It is empty for a broken package.
	Orders []*Order

	index *Index
}

// Listings returns the package in each selected catalog that has it.
func (x *Index) Listings(s Selection) []Listing {
	var listings []Listing
	for _, c := range x.Catalogs {
		pkg := c.Package(s.Package)
		if pkg == nil || !selects(s.Catalogs, c.Name) {
			continue
		}
		listing := Listing{Catalog: c, Package: pkg, index: x}
		for _, channel := range pkg.Channels {
			if !pkg.Broken() && selects(s.Channels, channel.Name) {
				listing.Orders = append(listing.Orders, x.Order(pkg, channel, s.OLM))
			}
		}
		listings = append(listings, listing)
	}
	return listings
}

func selects(names []string, name string) bool {
	return len(names) == 0 || slices.Contains(names, name)
}

// Orders returns the Orders of all the Listings.
func (x *Index) Orders(s Selection) []*Order {
	var orders []*Order
	for _, listing := range x.Listings(s) {
		orders = append(orders, listing.Orders...)
	}
	return orders
}

// Offer returns a bundle in the first selected channel that lists it. If none does, its Channel is nil.
func (l Listing) Offer(b *catalog.Bundle) Offer {
	for _, order := range l.Orders {
		if e := order.Entry(b.Name); e != nil && e.Bundle == b {
			return Offer{Bundle: b, Catalog: l.Catalog, Package: l.Package, Channel: order.Channel, Entry: e}
		}
	}
	return Offer{Bundle: b, Catalog: l.Catalog, Package: l.Package}
}

// HasEdge reports whether a selected channel has an edge from an installed bundle to another.
func (l Listing) HasEdge(installed, to *catalog.Bundle) bool {
	return slices.ContainsFunc(l.Orders, func(order *Order) bool {
		e := order.Entry(to.Name)
		return e != nil && e.EdgeFrom(installed) != ""
	})
}

// Near returns the successors and the Builds of an installed bundle, in the order of the files. OLM v1 can go to no other.
func (l Listing) Near(installed *catalog.Bundle) []*catalog.Bundle {
	near, lookup := l.Builds(installed), l.lookup()
	for _, order := range l.Orders {
		for _, e := range order.Successors(installed) {
			near = append(near, e.Bundle)
		}
	}
	slices.SortFunc(near, func(a, b *catalog.Bundle) int { return lookup.place[a] - lookup.place[b] })
	return slices.Compact(near)
}

// Builds returns the bundles that have the major, minor and patch of an installed one.
func (l Listing) Builds(installed *catalog.Bundle) []*catalog.Bundle {
	return slices.Clone(l.lookup().byVersion[coreVersion(installed)])
}

func (l Listing) lookup() *bundleLookup {
	return l.index.bundleLookups.Get(l.Package, func() *bundleLookup { return newBundleLookup(l.Package) })
}

type bundleLookup struct {
	place     map[*catalog.Bundle]int
	byVersion map[[3]uint64][]*catalog.Bundle
}

func newBundleLookup(pkg *catalog.Package) *bundleLookup {
	lookup := &bundleLookup{place: map[*catalog.Bundle]int{}, byVersion: map[[3]uint64][]*catalog.Bundle{}}
	for i, b := range pkg.Bundles {
		lookup.place[b] = i
		lookup.byVersion[coreVersion(b)] = append(lookup.byVersion[coreVersion(b)], b)
	}
	return lookup
}

func coreVersion(b *catalog.Bundle) [3]uint64 {
	return [3]uint64{b.Version.Major, b.Version.Minor, b.Version.Patch}
}

// CompareCatalogsV1 orders the best offers of different catalogs as OLM v1 does, worst first.
// Versions play no part.
func CompareCatalogsV1(a, b Offer) int {
	return cmp.Or(CompareDeprecation(a.Bundle, b.Bundle), cmp.Compare(a.Catalog.Priority, b.Catalog.Priority))
}

// Head returns the bundle that a selection ends in, or nil if OLM can rank none of its channels.
//
// Under OLM v1 it is the best of all the selected channels. Under v0 it is the head of the first,
// unless the installed bundle, which may be nil, is newer than that and the head of another.
func (x *Index) Head(s Selection, installed *catalog.Bundle) *catalog.Bundle {
	var best Offer
	for _, listing := range x.Listings(s) {
		head := listing.head(s.OLM, installed)
		offer := Offer{Bundle: head, Catalog: listing.Catalog}
		if head != nil && (best.Bundle == nil || CompareCatalogsV1(offer, best) > 0) {
			best = offer
		}
	}
	return best.Bundle
}

func (l Listing) head(generation olm.Generation, installed *catalog.Bundle) *catalog.Bundle {
	var best *catalog.Bundle
	for _, order := range l.Orders {
		head := order.Head()
		switch {
		case head == nil:
		case best == nil:
			best = head.Bundle
		case !generation.FollowsReplacesChain() && l.beats(head.Bundle, best):
			best = head.Bundle
		case generation.FollowsReplacesChain() && installed != nil && head.Name == installed.Name && catalog.CompareBundles(installed, best) > 0:
			best = head.Bundle
		}
	}
	return best
}

// beats reports whether OLM v1 prefers one bundle to another. Among equals, the first in the files wins.
func (l Listing) beats(a, b *catalog.Bundle) bool {
	if order := CompareV1(a, b); order != 0 {
		return order > 0
	}
	return slices.Index(l.Package.Bundles, a) < slices.Index(l.Package.Bundles, b)
}

// ChannelsByHead returns a package's default channel, and then the others, that with the newest head first.
// A broken package has none.
func (x *Index) ChannelsByHead(pkg *catalog.Package) []*catalog.Channel {
	if pkg.Broken() || len(pkg.Channels) == 0 {
		return nil
	}
	heads := map[*catalog.Channel]*catalog.Bundle{}
	for _, c := range pkg.Channels {
		heads[c] = c.Heads()[0].Bundle
	}
	channels := slices.Clone(pkg.Channels)
	slices.SortStableFunc(channels[1:], func(a, b *catalog.Channel) int { return catalog.CompareBundles(heads[b], heads[a]) })
	return channels
}
