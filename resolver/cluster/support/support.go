// Package support answers whether an operator's maker supports a release on an OpenShift version.
//
// That is never a hard limit: some products list one minor alone for each release.
//
// Nothing in it is promised.
package support

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Table has the makers' statements.
type Table struct {
	// Given is by package. It comes before what the catalogs say.
	Given map[string][]catalog.Support
	// Catalogs has the newest last. That counts where they differ.
	Catalogs []*catalog.Catalog
}

// Verdict is what is known of one bundle on one cluster. It is zero if nothing is.
type Verdict struct {
	catalog.Support
	Supported bool
}

// Unsupported reports whether the maker lists other versions, and not this one.
func (v Verdict) Unsupported() bool { return v.Release != "" && !v.Supported }

// Of returns the verdict on a bundle. The cluster may be nil.
func (t Table) Of(b *catalog.Bundle, on *cluster.Cluster) Verdict {
	if !on.IsOpenShift() {
		return Verdict{}
	}
	statement, found := find(t.Given[b.Package], b)
	for _, c := range slices.Backward(t.Catalogs) {
		if pkg := c.Package(b.Package); pkg != nil && !found {
			statement, found = find(pkg.Support, b)
		}
	}
	if !found {
		return Verdict{}
	}
	return Verdict{Support: statement, Supported: slices.Contains(statement.OpenShift, on.Minor())}
}

func find(statements []catalog.Support, b *catalog.Bundle) (catalog.Support, bool) {
	if len(statements) == 0 {
		return catalog.Support{}, false
	}
	release := fmt.Sprintf("%d.%d", b.Version.Major, b.Version.Minor)
	for _, s := range statements {
		if s.Release == release {
			return s, true
		}
	}
	return catalog.Support{}, false
}
