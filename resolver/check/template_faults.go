package check

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

const onlyInTemplate = "opm cannot render a valid catalog from this template. The committed catalog does not have this fault."

// isOnlyInTemplate reports whether a fault is that of a template whose catalog is committed without it.
func (t *target) isOnlyInTemplate(pkg *catalog.Package, f catalog.Fault) bool {
	committed := group.Filter(listings(t.Catalogs, pkg.Name), isCommitted)
	isSame := func(other catalog.Fault) bool {
		return other.Bundle == f.Bundle && cmp.Or(other.Detail, other.Message) == cmp.Or(f.Detail, f.Message)
	}
	hasIt := func(other listing) bool { return slices.ContainsFunc(other.Faults, isSame) }
	return pkg.Template != "" && f.Kind != catalog.FaultUnreadable && len(committed) > 0 && !slices.ContainsFunc(committed, hasIt)
}

// served returns the catalogs in which OLM looks for dependencies. A package that cannot be rendered
// is there as it has been committed, so that its fault does not become that of the packages which need it.
func served(catalogs []*catalog.Catalog) []*catalog.Catalog {
	return group.Map(catalogs, func(c *catalog.Catalog) *catalog.Catalog {
		mended := c
		for i, pkg := range c.Packages {
			if !pkg.Broken() || isCommitted(listing{pkg, c}) {
				continue
			}
			sound := group.Filter(listings(catalogs, pkg.Name), func(other listing) bool { return isCommitted(other) && !other.Broken() })
			if len(sound) == 0 {
				continue
			}
			if mended == c {
				mended = new(*c)
				mended.Packages = slices.Clone(c.Packages)
			}
			mended.Packages[i] = sound[0].Package
		}
		return mended
	})
}
