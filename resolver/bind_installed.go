package resolver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// install adds an installed bundle to its namespace. Of several that one subscription could refer
// to, it refers to the newest: OLM moves a subscription on as soon as it creates the next CSV.
func (b *binder) install(installed cluster.Installed) error {
	req := b.request(installed.Namespace)
	bundle, err := b.identify(req, installed)
	if err != nil {
		return err
	}
	req.Phases[bundle] = installed.Status
	var slot **catalog.Bundle
	if sub := req.subscription(bundle.Package); sub != nil {
		slot = &sub.Installed
	} else if e := req.extension(bundle.Package); e != nil {
		slot = &e.Installed
	}
	same := func(other *catalog.Bundle) bool { return other != nil && other.Name == bundle.Name }
	if slices.ContainsFunc(req.Orphans, same) || slot != nil && same(*slot) {
		return fmt.Errorf("%s is given as installed twice", bundle.Name)
	}
	if slot != nil && !installed.Orphan && (*slot == nil || catalog.CompareBundles(bundle, *slot) > 0) {
		bundle, *slot = *slot, bundle
	}
	if bundle != nil {
		req.Orphans = append(req.Orphans, bundle)
	}
	return nil
}

// identify finds an installed bundle in the catalog that it names, else in one that its namespace
// subscribes to it from, else in any. Failing that, it makes up one from what is known.
func (b *binder) identify(req *Request, installed cluster.Installed) (*catalog.Bundle, error) {
	if installed.Catalog != "" && b.source(installed.Catalog) == nil && typedIn(installed.Position) {
		return nil, b.unknownCatalog(installed.Catalog)
	}
	var best *catalog.Bundle
	bestRank := 0
	for _, c := range b.catalogs {
		for _, pkg := range c.Packages {
			found := pkg.Bundle(installed.Bundle)
			if found == nil || installed.Package != "" && installed.Package != pkg.Name {
				continue
			}
			rank := 1
			if sub := req.subscription(pkg.Name); sub != nil && sub.Catalog == c.Name {
				rank += 2
			} else if sub != nil || req.extension(pkg.Name) != nil {
				rank++
			}
			if c.Name == installed.Catalog {
				rank += 4
			}
			if rank > bestRank {
				best, bestRank = found, rank
			}
		}
	}
	switch {
	case hasOwnProperties(installed):
		return asInstalled(installed, best)
	case best != nil:
		return best, nil
	}
	return b.makeUp(req, installed)
}

func hasOwnProperties(installed cluster.Installed) bool {
	return installed.Provides != nil || installed.Properties != nil
}

// asInstalled builds a bundle from the properties that its CSV has. Listed, which may be nil, is
// its namesake in a catalog, and only tells what a profile does not keep.
func asInstalled(installed cluster.Installed, listed *catalog.Bundle) (*catalog.Bundle, error) {
	bundle := &catalog.Bundle{Name: installed.Bundle, Package: installed.Package, Position: installed.Position}
	if listed != nil {
		bundle.Version, bundle.Manifests, bundle.Deprecation = listed.Version, listed.Manifests, listed.Deprecation
		if listed.CSV != nil {
			bundle.CSV = new(*listed.CSV)
		}
	}
	if bundle.CSV != nil || installed.MinKubeVersion != "" || installed.NativeAPIs != nil {
		bundle.CSV = cmp.Or(bundle.CSV, &catalog.CSV{})
		bundle.CSV.MinKubeVersion, bundle.CSV.NativeAPIs = installed.MinKubeVersion, installed.NativeAPIs
	}
	if version, err := semver.Parse(installed.Version); err == nil {
		bundle.Version = version
	} else if listed == nil && installed.Package != "" {
		return nil, fmt.Errorf("no catalog has %s, so it needs its version", installed.Bundle)
	}
	var properties []cluster.Property
	if bundle.Package != "" {
		properties = append(properties, cluster.Property(property.MustBuildPackage(bundle.Package, bundle.Version.String())))
	}
	for _, api := range installed.Provides {
		properties = append(properties, cluster.Property(property.MustBuildGVK(api.Group, api.Version, api.Kind)))
	}
	for _, p := range append(properties, installed.Properties...) {
		if err := bundle.AddProperty(catalog.Property{Type: p.Type, Value: p.Value, Position: installed.Position}); err != nil {
			return nil, err
		}
	}
	return bundle, nil
}

func (b *binder) makeUp(req *Request, installed cluster.Installed) (*catalog.Bundle, error) {
	stem, guessed := catalog.SplitName(installed.Bundle)
	pkg := cmp.Or(installed.Package, b.packageOf(req, stem))
	version, err := semver.Parse(cmp.Or(installed.Version, guessed))
	if err != nil || pkg == "" {
		return nil, fmt.Errorf("no catalog has %s, and its name does not tell its package and version: give them as %[1]s=PACKAGE@VERSION%s",
			installed.Bundle, b.nearestBundle(installed.Bundle))
	}
	if installed.Package == "" || installed.Version == "" {
		b.notef("no catalog has %s, so it is taken to be %s %s, with no APIs or requirements; it may be a typo%s",
			installed.Bundle, pkg, version, b.nearestBundle(installed.Bundle))
	}
	installed.Package, installed.Version = pkg, version.String()
	return asInstalled(installed, nil)
}

// packageOf guesses the package of a bundle whose name starts with stem, from its siblings' names.
// Two packages can name their bundles alike; one that the namespace asks for then wins.
func (b *binder) packageOf(req *Request, stem string) string {
	guess := ""
	for _, c := range b.catalogs {
		for _, pkg := range c.Packages {
			if !slices.ContainsFunc(pkg.Bundles, func(sibling *catalog.Bundle) bool {
				other, _ := catalog.SplitName(sibling.Name)
				return stem != "" && other == stem
			}) {
				continue
			}
			if req.subscription(pkg.Name) != nil || req.extension(pkg.Name) != nil {
				return pkg.Name
			}
			guess = cmp.Or(guess, pkg.Name)
		}
	}
	return cmp.Or(guess, stem)
}

func (r *Resolver) nearestBundle(name string) string {
	var known []string
	for _, c := range r.catalogs {
		known = append(known, bundleNames(c.Packages...)...)
	}
	return phrase.DidYouMean(name, known)
}
