package index

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
)

// Order is a channel as one generation of OLM ranks it.
type Order struct {
	Channel *catalog.Channel
	// Entries are those that OLM chooses from, best first. Under v0 that is the replaces chain
	// without the skipped entries. Under v1 it is every entry, in the order of CompareV1.
	Entries []*catalog.Entry
	// Fault is why OLM v0 cannot rank the channel. Entries then has what comes before the fault.
	Fault *catalog.Fault

	generation olm.Generation
	byName     map[string]*catalog.Entry
	ranked     map[*catalog.Entry]bool
	// incomplete is set where an entry lacks its bundle, which happens only in a broken package.
	incomplete bool

	edges       func() *edgeLookup
	reachesHead func() map[*catalog.Entry]bool
}

type orderKey struct {
	channel    *catalog.Channel
	generation olm.Generation
}

// Order returns one of a package's channels as a generation ranks it.
func (x *Index) Order(pkg *catalog.Package, c *catalog.Channel, generation olm.Generation) *Order {
	return x.orders.Get(orderKey{c, generation}, func() *Order { return x.newOrder(pkg, c, generation) })
}

func (x *Index) newOrder(pkg *catalog.Package, c *catalog.Channel, generation olm.Generation) *Order {
	o := &Order{Channel: c, generation: generation, byName: make(map[string]*catalog.Entry, len(c.Entries))}
	for _, e := range c.Entries {
		o.byName[e.Name] = e
		o.incomplete = o.incomplete || e.Bundle == nil
	}
	if generation.FollowsReplacesChain() {
		o.Entries, o.Fault = c.Chain()
	} else {
		for _, b := range pkg.Bundles { // Among equals, the first in the files wins.
			if e := o.byName[b.Name]; e != nil && e.Bundle == b {
				o.Entries = append(o.Entries, e)
			}
		}
		slices.SortStableFunc(o.Entries, func(a, b *catalog.Entry) int { return CompareV1(b.Bundle, a.Bundle) })
	}
	o.ranked = make(map[*catalog.Entry]bool, len(o.Entries))
	for _, e := range o.Entries {
		o.ranked[e] = true
	}
	o.edges = sync.OnceValue(func() *edgeLookup { return newEdgeLookup(o.Entries, x.versions(pkg)) })
	o.reachesHead = sync.OnceValue(o.findRoutes)
	return o
}

// Entry returns the channel's entry with the given name, ranked or not, or nil.
func (o *Order) Entry(name string) *catalog.Entry { return o.byName[name] }

// Ranks reports whether an entry is among Entries.
func (o *Order) Ranks(e *catalog.Entry) bool { return o.ranked[e] }

// Head returns the best entry, or nil if OLM cannot rank the channel.
func (o *Order) Head() *catalog.Entry {
	if o.Fault != nil || o.incomplete || len(o.Entries) == 0 {
		return nil
	}
	return o.Entries[0]
}

// Successors returns those of Entries that have an edge from an installed bundle, best first.
// The bundle need not be in the channel. It is its own successor if its skipRange holds its version.
func (o *Order) Successors(installed *catalog.Bundle) []*catalog.Entry {
	return slices.Collect(o.EachSuccessor(installed))
}

// EachSuccessor yields the Successors one at a time, so that a caller pays only for those that it reads.
func (o *Order) EachSuccessor(installed *catalog.Bundle) iter.Seq[*catalog.Entry] {
	return func(yield func(*catalog.Entry) bool) {
		for rank := range o.successorRanks(o.edges(), installed) {
			if !yield(o.Entries[rank]) {
				return
			}
		}
	}
}

func (o *Order) successorRanks(edges *edgeLookup, installed *catalog.Bundle) iter.Seq[int] {
	return func(yield func(int) bool) {
		for rank := edges.next(installed, 0); rank < len(o.Entries); rank = edges.next(installed, rank+1) {
			if o.Entries[rank].EdgeFrom(installed) != "" && !yield(rank) {
				return
			}
		}
	}
}

// NewSuccessors returns Successors for one Closure. It may leave out an entry that it has returned
// before, so that the walk does not visit every edge of every skipRange.
func (o *Order) NewSuccessors() func(installed *catalog.Bundle) []*catalog.Bundle {
	edges := *o.edges()
	edges.tree = slices.Clone(edges.tree)
	return func(installed *catalog.Bundle) []*catalog.Bundle {
		var found []*catalog.Bundle
		for rank := range o.successorRanks(&edges, installed) {
			found = append(found, o.Entries[rank].Bundle)
			edges.forget(rank)
		}
		return found
	}
}

// WayOut returns the best successor of an installed bundle other than itself, or nil.
func (o *Order) WayOut(installed *catalog.Bundle) *catalog.Entry {
	for e := range o.EachSuccessor(installed) {
		if e.Name != installed.Name {
			return e
		}
	}
	return nil
}

// Next returns the entry to which the edges alone move an installed bundle, or nil if it stays.
// Clusters and dependencies play no part.
func (o *Order) Next(installed *catalog.Bundle) *catalog.Entry {
	if o.Head() == nil {
		return nil
	}
	var best *catalog.Entry
	for best = range o.EachSuccessor(installed) {
		break
	}
	if best == nil || best.Name == installed.Name {
		return nil
	}
	// OLM v1 ranks the installed bundle among its successors, if the channel has it.
	if own := o.Entry(installed.Name); !o.generation.FollowsReplacesChain() && own != nil && CompareV1(own.Bundle, best.Bundle) > 0 {
		return nil
	}
	return best
}

// ReachesHead reports whether an installed bundle is the head, or gets there by following Next.
func (o *Order) ReachesHead(installed *catalog.Bundle) bool {
	head := o.Head()
	if head == nil {
		return false
	}
	// Under OLM v1 a deprecated release ranks below an older one.
	pastHead := !o.generation.FollowsReplacesChain() && installed.Deprecation != "" && installed.NewerThan(head.Bundle)
	return head.Name == installed.Name || pastHead || o.reachesHead()[o.Next(installed)]
}

func (o *Order) findRoutes() map[*catalog.Entry]bool {
	arrivals := map[*catalog.Entry][]*catalog.Entry{}
	for _, e := range o.Entries {
		next := o.Next(e.Bundle)
		arrivals[next] = append(arrivals[next], e)
	}
	reaches := map[*catalog.Entry]bool{}
	for _, e := range Closure([]*catalog.Entry{o.Head()}, func(e *catalog.Entry) []*catalog.Entry { return arrivals[e] }) {
		reaches[e] = true
	}
	return reaches
}

// CompareV1 orders the bundles of one catalog as OLM v1 does, worst first:
// deprecated ones, then by version, then by release.
func CompareV1(a, b *catalog.Bundle) int {
	return cmp.Or(CompareDeprecation(a, b), CompareReleases(a, b))
}

// CompareDeprecation puts a deprecated bundle before one that is not.
func CompareDeprecation(a, b *catalog.Bundle) int {
	if (a.Deprecation == "") == (b.Deprecation == "") {
		return 0
	}
	return firstIf(a.Deprecation != "")
}

// CompareReleases orders bundles by version, and then by the release that OLM v1 reads from build metadata.
func CompareReleases(a, b *catalog.Bundle) int {
	if order := a.Version.Compare(b.Version); order != 0 {
		return order
	}
	return slices.CompareFunc(release(a), release(b), semver.PRVersion.Compare)
}

// release is empty for build metadata that would not do as a pre-release.
func release(b *catalog.Bundle) []semver.PRVersion {
	var parts []semver.PRVersion
	for _, text := range b.Version.Build {
		part, err := semver.NewPRVersion(text)
		if err != nil {
			return nil
		}
		parts = append(parts, part)
	}
	return parts
}
