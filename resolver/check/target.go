package check

import (
	"slices"
	"sync"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
)

// A target is a Target with what has been worked out from its catalogs. It is safe for concurrent use.
type target struct {
	Target
	// number is its place in Input.Targets. A base has that of its target.
	number     int
	generation olm.Generation
	// index covers Catalogs and With.
	index *index.Index
	// base is the same target before the change, and previous that of the cluster version before. Either may be nil.
	base, previous *target
	// before has the findings that do not count as new. It is base, a target of Input.Before,
	// a repository's bundle as it was, or nil.
	before *target
	// revisions has the results of History, by catalog and package.
	revisions memo.Lazy[[2]string, []catalog.Revision]
	// dependents has the bundle of each requirement.
	dependents func() map[*catalog.Requirement]*catalog.Bundle
	// preferredProviders has the result of findPreferredProviders.
	preferredProviders func() map[*catalog.Package][]*catalog.Bundle
}

func newTarget(number int, generation olm.Generation, given Target) *target {
	t := &target{Target: given, number: number, generation: generation, index: index.New(served(slices.Concat(given.Catalogs, given.With))...)}
	baseWith := given.With
	if given.BaseWith != nil {
		baseWith = given.BaseWith
	}
	t.dependents = sync.OnceValue(t.findDependents)
	t.preferredProviders = sync.OnceValue(t.findPreferredProviders)
	if given.hasBaseCatalog() {
		t.base = newTarget(number, generation, Target{Catalogs: given.Base, With: baseWith, Clusters: given.Clusters, Standalone: given.Standalone})
	}
	t.before = t.base
	if given.Standalone && given.Base != nil && t.base == nil {
		// As an upgrade from itself, it has what every upgrade to it has.
		was := Target{Catalogs: given.Base, With: baseWith, Clusters: given.Clusters}
		t.before = newTarget(number, generation, was)
		t.before.Base = given.Base
	}
	return t
}

func (t *target) hasVersion() bool { return len(t.Clusters) > 0 && t.Clusters[0].Minor() != "" }

// minor is the cluster version of a target in a series.
func (t *target) minor() string { return t.Clusters[0].Minor() }

// A listing is a package in one catalog.
type listing struct {
	*catalog.Package
	catalog *catalog.Catalog
}

func listings(catalogs []*catalog.Catalog, name string) []listing {
	var found []listing
	for _, c := range catalogs {
		if pkg := c.Package(name); pkg != nil {
			found = append(found, listing{pkg, c})
		}
	}
	return found
}

// isCommitted tells a file-based catalog from a template, and from bundle directories, which have no images.
func isCommitted(pkg listing) bool {
	return pkg.Template == "" && slices.ContainsFunc(pkg.Bundles, func(b *catalog.Bundle) bool { return b.Image != "" })
}

// order returns a channel as OLM ranks it.
func (t *target) order(pkg *catalog.Package, c *catalog.Channel) *index.Order {
	// A channel with no replaces chain is a fault under either OLM: opm does not serve it.
	if chain := t.index.Order(pkg, c, olm.V0); chain.Head() == nil {
		return chain
	}
	return t.index.Order(pkg, c, t.generation)
}

// orders returns those of a package's channels that OLM can rank.
func (t *target) orders(pkg *catalog.Package) []*index.Order {
	return group.Map(t.index.Ranked(pkg, olm.V0), func(chain *index.Order) *index.Order { return t.index.Order(pkg, chain.Channel, t.generation) })
}

// channelsHeadedBy returns the channels of which a bundle is the head.
func (t *target) channelsHeadedBy(pkg *catalog.Package, b *catalog.Bundle) []*catalog.Channel {
	var channels []*catalog.Channel
	for _, order := range t.orders(pkg) {
		if order.Head().Bundle == b {
			channels = append(channels, order.Channel)
		}
	}
	return channels
}

// edges returns the upgrades that OLM makes in a package, changes of channel included.
func (t *target) edges(pkg *catalog.Package) []index.Upgrade {
	return t.index.Upgrades(pkg, t.generation)
}

// absent reports whether none of the catalogs has the package, the API or whatever else is required.
// A package that is there in the wrong version is not absent.
func (t *target) absent(r *catalog.Requirement) bool {
	dependent := t.dependents()[r]
	for _, pkg := range t.index.ProvidingPackages(r) {
		// The dependent's other releases cannot be installed beside it.
		onlySiblings := dependent != nil && pkg.Name == dependent.Package && pkg.Name != r.Package && !r.Passes(dependent)
		if !onlySiblings {
			return false
		}
	}
	return true
}

func (t *target) findDependents() map[*catalog.Requirement]*catalog.Bundle {
	dependents := map[*catalog.Requirement]*catalog.Bundle{}
	for _, c := range t.index.Catalogs {
		for _, pkg := range c.Packages {
			for _, b := range pkg.Bundles {
				for _, r := range b.Requirements {
					dependents[r] = b
				}
			}
		}
	}
	return dependents
}
