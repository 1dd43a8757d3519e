// Package index answers the questions that depend on catalogs alone: what the head of a channel is,
// what follows a bundle, which bundles are stranded and which channels are dead ends, how far a
// change of channel leads, who provides a requirement, and what a package can reach.
//
// It knows nothing of clusters. Answers are worked out on first use and never change, so an Index
// is cheap to make and safe for concurrent use. Callers must not change the lists that it returns.
//
// Nothing in it is promised.
package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/memo"
)

// Index is a set of catalogs.
type Index struct {
	Catalogs []*catalog.Catalog

	orders    memo.Map[orderKey, *Order]
	owners    memo.Map[*catalog.Catalog, map[catalog.API][]*catalog.Package]
	providers memo.Map[providersKey, *Providers]
	// bundleLookups serve Listing.Near.
	bundleLookups memo.Map[*catalog.Package, *bundleLookup]
	// sortedVersions serve the lookup of skipRanges.
	sortedVersions memo.Map[*catalog.Package, []*catalog.Bundle]
	// faulty has the answers of LeadsToFault, by the requirement's text.
	faulty memo.Map[string, bool]
}

// New returns the index of some catalogs.
func New(catalogs ...*catalog.Catalog) *Index { return &Index{Catalogs: catalogs} }

// Catalog returns the first catalog with the given name, or nil.
func (x *Index) Catalog(name string) *catalog.Catalog {
	for _, c := range x.Catalogs {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Package returns a package of the named catalog, or nil.
func (x *Index) Package(catalogName, name string) *catalog.Package {
	if c := x.Catalog(catalogName); c != nil {
		return c.Package(name)
	}
	return nil
}

// Offer is a bundle in one channel of one catalog.
// An installed bundle is an Offer that has only its Bundle.
type Offer struct {
	Bundle  *catalog.Bundle
	Catalog *catalog.Catalog
	Package *catalog.Package
	// Channel and Entry are nil in a broken package. Its one offer stands for whatever it would have once mended.
	Channel *catalog.Channel
	Entry   *catalog.Entry
}

// Installed reports whether the bundle is on the cluster, and not in a catalog.
func (o Offer) Installed() bool { return o.Catalog == nil }

// Broken reports whether the offer stands for a broken package.
func (o Offer) Broken() bool { return o.Package != nil && o.Package.Broken() }

// Precedence is the rule by which one catalog is searched before another.
type Precedence int

// The rules, in the order in which they apply.
const (
	OwnCatalog Precedence = iota
	HigherPriority
	InNamespace
	ByName
)

// CompareCatalogs orders two catalogs as OLM v0 does when it looks for a dependency, best first.
// Own is the catalog of the dependent, or nil if that is installed.
func CompareCatalogs(a, b, own *catalog.Catalog, namespace string) (int, Precedence) {
	local := func(c *catalog.Catalog) bool { return c.Namespace != "" && c.Namespace == namespace }
	switch {
	case (a == own) != (b == own):
		return firstIf(a == own), OwnCatalog
	case a.Priority != b.Priority:
		return cmp.Compare(b.Priority, a.Priority), HigherPriority
	case local(a) != local(b):
		return firstIf(local(a)), InNamespace
	}
	return strings.Compare(a.Name, b.Name), ByName
}

func firstIf(first bool) int {
	if first {
		return -1
	}
	return 1
}

// SearchOrder returns the catalogs that a namespace sees, in the order of CompareCatalogs.
// The empty namespace sees them all.
func (x *Index) SearchOrder(own *catalog.Catalog, namespace string) []*catalog.Catalog {
	if len(x.Catalogs) == 1 && x.Catalogs[0].Namespace == "" {
		return x.Catalogs
	}
	var visible []*catalog.Catalog
	for _, c := range x.Catalogs {
		if namespace == "" || c.Namespace == "" || c.Namespace == namespace || c == own {
			visible = append(visible, c)
		}
	}
	slices.SortFunc(visible, func(a, b *catalog.Catalog) int {
		order, _ := CompareCatalogs(a, b, own, namespace)
		return order
	})
	return visible
}

// ChannelNames returns the names of the packages' channels.
func ChannelNames(packages ...*catalog.Package) []string {
	var names []string
	for _, pkg := range packages {
		for _, c := range pkg.Channels {
			names = append(names, c.Name)
		}
	}
	return names
}

// BundleNames returns the names of the packages' bundles.
func BundleNames(packages ...*catalog.Package) []string {
	var names []string
	for _, pkg := range packages {
		for _, b := range pkg.Bundles {
			names = append(names, b.Name)
		}
	}
	return names
}
