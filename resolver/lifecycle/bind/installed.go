package bind

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/solve"
)

// install adds an installed bundle to its namespace. Of several that one subscription could refer
// to, it refers to the newest: OLM moves a subscription on as soon as it creates the next CSV.
func (b *binder) install(installed cluster.Installed) error {
	req := b.request(installed.Namespace)
	bundle, err := b.identify(req.Request, installed)
	if err != nil && !b.Lenient {
		return err
	}
	if err != nil {
		bundle = &catalog.Bundle{Name: installed.Bundle, Package: installed.Package}
	}
	before := req.Installed()
	if slices.ContainsFunc(before, func(other *catalog.Bundle) bool { return other.Name == bundle.Name }) {
		return fmt.Errorf("%s is given as installed twice", bundle.Name)
	}
	req.Phases[bundle] = installed.Status

	for i := range req.Subscriptions {
		if sub := &req.Subscriptions[i]; b.adopts(sub.Subscription, bundle) {
			sub.Installed = bundle
		}
	}
	if !installed.Orphan {
		for _, slot := range b.referrers(req, bundle) {
			if *slot == nil || catalog.CompareBundles(bundle, *slot) > 0 {
				*slot = bundle
			}
		}
	}
	after := req.Installed()
	for _, each := range append(before, bundle) {
		if !slices.Contains(after, each) {
			req.Orphans = append(req.Orphans, each)
		}
	}
	return nil
}

// adopts reports whether OLM has generated a Subscription for a bundle, and has yet to look at it.
func (b *binder) adopts(sub cluster.Subscription, bundle *catalog.Bundle) bool {
	if sub.Status == nil || sub.Status.CurrentCSV != "" || len(sub.Status.Failures) > 0 || sub.StartingCSV != bundle.Name {
		return false
	}
	return slices.ContainsFunc(b.profile.Subscriptions, func(written cluster.Subscription) bool {
		return written.Namespace == sub.Namespace && written.Name == sub.Name && b.profile.Generated(written)
	})
}

// referrers returns the Installed field of each subscription or extension that can refer to a bundle.
func (b *binder) referrers(req *Request, bundle *catalog.Bundle) []**catalog.Bundle {
	if e := req.Extension(bundle.Package); e != nil {
		if e.Status != nil && e.Extension.Installed == nil { // OLM v1 says that it has installed nothing.
			return nil
		}
		return []**catalog.Bundle{&e.Installed}
	}
	// A Subscription that was read from a cluster, and has no status in the profile, is at rest on its package's CSV.
	read := b.profile.Listed(v1alpha1.SubscriptionKind, req.Namespace)
	var first, known []**catalog.Bundle
	for i := range req.Subscriptions {
		sub := &req.Subscriptions[i]
		namesIt := sub.Status != nil && (sub.Status.CurrentCSV == bundle.Name || sub.Status.InstalledCSV == bundle.Name)
		samePackage := sub.Package == bundle.Package
		if namesIt || samePackage && read && sub.Status == nil && !sub.Typed {
			known = append(known, &sub.Installed)
		}
		if samePackage && first == nil {
			first = append(first, &sub.Installed)
		}
	}
	if len(known) > 0 {
		return known
	}
	return first
}

// identify finds an installed bundle in the catalogs. Failing that, it makes one up from what is known.
func (b *binder) identify(req solve.Request, installed cluster.Installed) (*catalog.Bundle, error) {
	if installed.Typed && installed.Catalog != "" && b.Catalog(installed.Catalog) == nil {
		return nil, UnknownCatalog(b.Index, installed.Catalog)
	}
	listed := b.lookUp(req, installed)
	switch {
	case hasOwnProperties(installed):
		return asInstalled(installed, listed)
	case listed != nil:
		return listed, nil
	}
	return b.makeUp(req, installed)
}

// lookUp prefers the catalog that the entry names, then the one that its namespace subscribes to
// the package from, then any. It returns nil if no catalog has the bundle.
func (b *binder) lookUp(req solve.Request, installed cluster.Installed) *catalog.Bundle {
	var best *catalog.Bundle
	bestRank := 0
	for _, c := range b.Catalogs {
		for _, pkg := range c.Packages {
			if installed.Package != "" && installed.Package != pkg.Name {
				continue
			}
			found := pkg.Bundle(installed.Bundle)
			if found == nil {
				continue
			}
			rank := 1
			if sub := req.Subscription(pkg.Name); sub != nil && sub.Catalog == c.Name {
				rank += 2
			} else if asksFor(req, pkg.Name) {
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
	return best
}

func asksFor(req solve.Request, pkg string) bool {
	return req.Subscription(pkg) != nil || req.Extension(pkg) != nil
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
	if bundle.CSV != nil || installed.MinKubeVersion != "" || installed.NativeAPIs != nil || installed.InstallModes != nil {
		bundle.CSV = cmp.Or(bundle.CSV, &catalog.CSV{})
		bundle.CSV.MinKubeVersion, bundle.CSV.NativeAPIs = installed.MinKubeVersion, installed.NativeAPIs
		if installed.InstallModes != nil {
			bundle.CSV.InstallModes = installed.InstallModes
		}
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

// headOf returns nil if the head's version or properties cannot be read.
func headOf(pkg string, head cluster.Head) *catalog.Bundle {
	bundle, _ := asInstalled(cluster.Installed{
		Bundle: head.Bundle, Package: pkg, Version: head.Version, Provides: head.Provides, Properties: head.Properties,
		MinKubeVersion: head.MinKubeVersion, NativeAPIs: head.NativeAPIs, InstallModes: head.InstallModes,
	}, nil)
	return bundle
}

func (b *binder) makeUp(req solve.Request, installed cluster.Installed) (*catalog.Bundle, error) {
	stem, versionInName := catalog.SplitName(installed.Bundle)
	pkg := cmp.Or(installed.Package, b.guessPackage(req, stem))
	version, err := semver.Parse(cmp.Or(installed.Version, versionInName))
	if err != nil || pkg == "" {
		return nil, fmt.Errorf("no catalog has %s, and its name does not tell its package and version: give them as %[1]s=PACKAGE@VERSION%s",
			installed.Bundle, NearestBundle(b.Index, installed.Bundle))
	}
	if !b.Lenient && (installed.Package == "" || installed.Version == "") {
		b.note(fmt.Sprintf("no catalog has %s, so it is taken to be %s %s, with no APIs or requirements; it may be a typo%s",
			installed.Bundle, pkg, version, NearestBundle(b.Index, installed.Bundle)))
	}
	installed.Package, installed.Version = pkg, version.String()
	return asInstalled(installed, nil)
}

// guessPackage returns the package whose bundles' names start with stem, or else the stem.
// Two packages can name their bundles alike. One that the namespace asks for then wins.
func (b *binder) guessPackage(req solve.Request, stem string) string {
	hasStem := func(sibling *catalog.Bundle) bool {
		other, _ := catalog.SplitName(sibling.Name)
		return stem != "" && other == stem
	}
	guess := ""
	for _, c := range b.Catalogs {
		for _, pkg := range c.Packages {
			if !slices.ContainsFunc(pkg.Bundles, hasStem) {
				continue
			}
			if asksFor(req, pkg.Name) {
				return pkg.Name
			}
			guess = cmp.Or(guess, pkg.Name)
		}
	}
	return cmp.Or(guess, stem)
}

// NearestBundle returns a clause that names the bundle most like an unknown one.
func NearestBundle(x *index.Index, name string) string {
	var known []string
	for _, c := range x.Catalogs {
		if c.Unfiltered != nil && slices.Contains(index.BundleNames(c.Unfiltered.Packages...), name) {
			return ": the mirror set leaves it out, so OLM never sees it"
		}
		known = append(known, index.BundleNames(c.Packages...)...)
	}
	return phrase.DidYouMean(name, known)
}
