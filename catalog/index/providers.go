package index

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
)

// Providers is what one catalog has for one requirement under OLM v0.
type Providers struct {
	// Packages have a bundle that passes the requirement, or are the package that it names.
	Packages []*catalog.Package
	// Offers is best first: default channels, then by package, then by channel, then in channel order.
	Offers []Offer
	// Unoffered pass the requirement too, but are skipped or off the replaces chain in every channel.
	Unoffered []*catalog.Bundle
	// Faults are those of the channels that list a passing bundle and cannot be ranked.
	Faults []catalog.Fault
}

// Requirements that read the same are passed by the same bundles.
type providersKey struct {
	catalog     *catalog.Catalog
	requirement string
}

// Providers returns what a catalog has for a requirement.
func (x *Index) Providers(c *catalog.Catalog, r *catalog.Requirement) *Providers {
	return x.providers.Get(providersKey{c, r.String()}, func() *Providers { return x.findProviders(c, r) })
}

func (x *Index) findProviders(c *catalog.Catalog, r *catalog.Requirement) *Providers {
	found := &Providers{}
	var inOtherChannels []Offer
	for _, pkg := range x.packagesToSearch(c, r) {
		passes := map[*catalog.Bundle]bool{}
		for _, b := range pkg.Bundles {
			if r.Passes(b) {
				passes[b] = true
			}
		}
		if len(passes) == 0 && pkg.Name != r.Package {
			continue
		}
		found.Packages = append(found.Packages, pkg)
		if pkg.Broken() {
			found.Offers = append(found.Offers, Offer{Bundle: &catalog.Bundle{Name: pkg.Name}, Catalog: c, Package: pkg})
			continue
		}

		offered := map[*catalog.Bundle]bool{}
		for _, channel := range pkg.Channels {
			list := &inOtherChannels
			if channel.Name == pkg.DefaultChannel {
				list = &found.Offers
			}
			order := x.Order(pkg, channel, olm.V0)
			for _, e := range order.Entries {
				if passes[e.Bundle] {
					*list = append(*list, Offer{e.Bundle, c, pkg, channel, e})
					offered[e.Bundle] = true
				}
			}
			if order.Fault != nil && slices.ContainsFunc(channel.Entries, func(e *catalog.Entry) bool { return passes[e.Bundle] }) {
				found.Faults = append(found.Faults, *order.Fault)
			}
		}
		for _, b := range pkg.Bundles {
			if passes[b] && !offered[b] {
				found.Unoffered = append(found.Unoffered, b)
			}
		}
	}
	found.Offers = append(found.Offers, inOtherChannels...)
	return found
}

// packagesToSearch returns, by name, the packages that may have a bundle that passes r.
func (x *Index) packagesToSearch(c *catalog.Catalog, r *catalog.Requirement) []*catalog.Package {
	switch {
	case r.Package != "":
		if pkg := c.Package(r.Package); pkg != nil {
			return []*catalog.Package{pkg}
		}
		return nil
	case r.API == catalog.API{}:
		return c.Packages
	}
	return x.owners.Get(c, func() map[catalog.API][]*catalog.Package { return findOwners(c) })[r.API]
}

func findOwners(c *catalog.Catalog) map[catalog.API][]*catalog.Package {
	owners := map[catalog.API][]*catalog.Package{}
	for _, pkg := range c.Packages {
		for _, b := range pkg.Bundles {
			for _, api := range b.APIs {
				if known := owners[api]; len(known) == 0 || known[len(known)-1] != pkg {
					owners[api] = append(known, pkg)
				}
			}
		}
	}
	return owners
}

// ProvidingPackages returns the Packages of Providers, over all the catalogs.
func (x *Index) ProvidingPackages(r *catalog.Requirement) []*catalog.Package {
	var packages []*catalog.Package
	for _, c := range x.Catalogs {
		packages = append(packages, x.Providers(c, r).Packages...)
	}
	return packages
}
