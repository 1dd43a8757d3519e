package resolver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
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
	if best != nil {
		return best, nil
	}
	return b.makeUp(req, installed)
}

var versionedName = regexp.MustCompile(`^(.+?)[.-]v?(\d+\.\d+\.\d+.*)$`)

func splitName(name string) (stem, version string) {
	if m := versionedName.FindStringSubmatch(name); m != nil {
		return m[1], m[2]
	}
	return "", ""
}

func (b *binder) makeUp(req *Request, installed cluster.Installed) (*catalog.Bundle, error) {
	stem, guessed := splitName(installed.Bundle)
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
	bundle := &catalog.Bundle{Name: installed.Bundle, Package: pkg, Version: version, Position: installed.Position}
	value, _ := json.Marshal(property.Package{PackageName: pkg, Version: version.String()})
	return bundle, bundle.AddProperty(catalog.Property{Type: property.TypePackage, Value: value})
}

// packageOf guesses the package of a bundle whose name starts with stem, from its siblings' names.
// Two packages can name their bundles alike; one that the namespace asks for then wins.
func (b *binder) packageOf(req *Request, stem string) string {
	guess := ""
	for _, c := range b.catalogs {
		for _, pkg := range c.Packages {
			if !slices.ContainsFunc(pkg.Bundles, func(sibling *catalog.Bundle) bool {
				other, _ := splitName(sibling.Name)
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
