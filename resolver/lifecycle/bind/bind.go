// Package bind ties a cluster profile to loaded catalogs, and makes the lifecycle's state from it.
//
// Nothing in it is promised.
package bind

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Request is a namespace as the resolver sees it, with what more is known of it.
type Request struct {
	solve.Request
	// Phases has the state of those installed bundles for which it is known.
	Phases map[*catalog.Bundle]cluster.Status
	// Origin is nil for a request that was not made from a profile.
	Origin *Origin

	// Only Lenient leaves these: the packages of the extensions whose catalogs are not at hand,
	// and the further extensions for a package.
	notLoaded  []string
	duplicates []cluster.Extension
}

// Options says how to read a profile.
type Options struct {
	// OLM is the generation to read it for. Under v1, a profile with no extensions has its subscriptions read as such.
	OLM olm.Generation
	// Lenient takes a profile whose catalogs are not all loaded.
	Lenient bool
	// Whole is the profile before it was narrowed to a namespace, or nil. Its other namespaces get
	// no requests, but they share the cluster.
	Whole *cluster.Profile
}

// Requests returns a request for each namespace of a profile, by name. The notes say what had to be assumed.
//
// An entry that describes a cluster may well name a channel that is gone from the catalog.
// In one that is Typed, an unknown name is an error.
func Requests(x *index.Index, profile *cluster.Profile, options Options) (requests []Request, notes []string, err error) {
	b := &binder{Index: unfiltered(x), Options: options, profile: profile, requests: map[string]*Request{}}
	if err := b.bindAll(); err != nil {
		return nil, nil, err
	}
	from := &Origin{profile: profile, whole: options.Whole}
	for _, namespace := range slices.Sorted(maps.Keys(b.requests)) {
		b.requests[namespace].Origin = from
		requests = append(requests, *b.requests[namespace])
	}
	from.requests = slices.Clone(requests)
	return requests, b.notes, nil
}

// LeavesOut reports whether a profile asks for operators that only the other generation of OLM installs.
func LeavesOut(profile *cluster.Profile, generation olm.Generation) bool {
	return hasExtensions(profile) && (!generation.UsesExtensions() || len(profile.Subscriptions) > 0)
}

// unfiltered puts the whole catalogs in place of mirrored ones. What a cluster has and asks for
// means the same whether or not its mirror holds that.
func unfiltered(x *index.Index) *index.Index {
	whole := group.Map(x.Catalogs, func(c *catalog.Catalog) *catalog.Catalog { return cmp.Or(c.Unfiltered, c) })
	if slices.Equal(whole, x.Catalogs) {
		return x
	}
	return index.New(whole...)
}

type binder struct {
	*index.Index
	Options
	profile  *cluster.Profile
	requests map[string]*Request
	notes    []string
}

func (b *binder) bindAll() error {
	subscriptions, installed := b.profile.Subscriptions, b.profile.Installed
	if b.OLM.UsesExtensions() && hasExtensions(b.profile) {
		subscriptions = nil
		installed = slices.DeleteFunc(slices.Clone(installed), hasOwnProperties)
	}
	for _, sub := range subscriptions {
		if err := b.subscribe(sub); err != nil && !b.Lenient {
			return withPosition(sub.Position, err)
		}
	}
	for _, e := range installedFirst(b.profile.Extensions) {
		switch err := b.extend(e); {
		case err == nil:
		case b.Lenient:
			b.addLeniently(e)
		default:
			return withPosition(e.Position, err)
		}
	}
	for _, each := range installed {
		if err := b.install(each); err != nil && !b.Lenient {
			return withPosition(each.Position, err)
		}
	}
	return nil
}

func withPosition(at catalog.Position, err error) error {
	if _, hasOne := errors.AsType[*document.Error](err); hasOne || at.File == "" {
		return err
	}
	return fmt.Errorf("%s: %w", at, err)
}

func (b *binder) note(text string) {
	if !slices.Contains(b.notes, text) {
		b.notes = append(b.notes, text)
	}
}

func (b *binder) request(namespace string) *Request {
	if b.requests[namespace] == nil {
		b.requests[namespace] = &Request{
			Request: solve.Request{Namespace: namespace, Cluster: b.profile.Cluster(namespace), OLM: b.OLM},
			Phases:  map[*catalog.Bundle]cluster.Status{},
		}
	}
	return b.requests[namespace]
}

func (b *binder) subscribe(sub cluster.Subscription) error {
	selection := solve.SelectionV0(sub)
	if b.OLM.UsesExtensions() {
		return b.extend(cluster.Extension{Package: sub.Package, Channels: selection.Channels, Namespace: sub.Namespace, Position: sub.Position, Typed: sub.Typed})
	}
	name, err := b.catalogFor(sub.Catalog, sub.Package, sub.Typed)
	switch {
	case err == nil:
		sub.Catalog = name
	case !b.Lenient && !sourceMissing(b.profile, sub):
		return err
	}
	if sub.Typed {
		if err := b.checkNames([]string{sub.Catalog}, sub.Package, selection.Channels); err != nil {
			return err
		}
	}
	req := b.request(sub.Namespace)
	req.Subscriptions = append(req.Subscriptions, solve.Subscription{Subscription: sub})
	return nil
}

func (b *binder) extend(e cluster.Extension) error {
	if !b.OLM.UsesExtensions() {
		return nil
	}
	if _, err := solve.ParseRange(e.Version); err != nil {
		return err
	}
	loaded := group.Filter(e.Catalogs, func(name string) bool { return b.Catalog(name) != nil })
	if len(loaded) == 0 {
		name, err := b.catalogFor(phrase.And(e.Catalogs), e.Package, e.Typed)
		if err != nil {
			return err
		}
		if len(e.Catalogs) > 0 {
			loaded = []string{name}
		}
	}
	e.Catalogs = loaded
	if e.Typed {
		if err := b.checkNames(e.Catalogs, e.Package, e.Channels); err != nil {
			return err
		}
	}

	req := b.request(e.Namespace)
	if req.Extension(e.Package) != nil {
		return fmt.Errorf("a second extension for %s: OLM v1 installs a package once", e.Package)
	}
	if err := b.add(req, e); err != nil && !b.Lenient {
		return err
	}
	return nil
}

func (b *binder) add(req *Request, e cluster.Extension) error {
	req.Extensions = append(req.Extensions, solve.Extension{Extension: e})
	if e.Installed == nil {
		return nil
	}
	return b.install(cluster.Installed{
		Bundle:    e.Installed.Bundle,
		Package:   e.Package,
		Version:   e.Installed.Version,
		Namespace: e.Namespace,
		Position:  e.Position,
	})
}

// catalogFor returns the name of the catalog to take a package from, given the name that was asked for.
func (b *binder) catalogFor(name, pkg string, typed bool) (string, error) {
	if b.Catalog(name) != nil {
		return name, nil
	}
	having := group.Map(b.Listings(index.Selection{Package: pkg}), func(l index.Listing) string { return l.Catalog.Name })
	switch {
	case name == "" && len(having) > 0:
		return having[0], nil
	case name == "":
		return "", b.checkNames(nil, pkg, nil)
	case typed:
		return "", UnknownCatalog(b.Index, name)
	case len(having) == 1:
		b.note(fmt.Sprintf("no source is named %s, so %s stands in for it", name, having[0]))
		return having[0], nil
	case len(having) == 0:
		return "", fmt.Errorf("%s comes from catalog %s, and no source has that name or that package: add %[2]s=SOURCE", pkg, name)
	}
	return "", fmt.Errorf("%s comes from catalog %s; no source has that name, and %s each have the package: add %[2]s=SOURCE",
		pkg, name, phrase.And(having))
}

// UnknownCatalog is the error for a name that no loaded catalog has.
func UnknownCatalog(x *index.Index, name string) error {
	names := group.Map(x.Catalogs, func(c *catalog.Catalog) string { return c.Name })
	return fmt.Errorf("unknown catalog %q%s", name, phrase.DidYouMean(name, names))
}

// checkNames makes sure that a package and each of its channels is in one of the named catalogs, or in any.
func (b *binder) checkNames(catalogs []string, name string, channels []string) error {
	listings := b.Listings(index.Selection{Catalogs: catalogs, Package: name})
	if len(listings) == 0 {
		return b.unknownPackage(catalogs, name)
	}
	packages := group.Map(listings, func(l index.Listing) *catalog.Package { return l.Package })
	if slices.ContainsFunc(packages, (*catalog.Package).Broken) {
		return nil // Its fault is the better answer.
	}
	known := index.ChannelNames(packages...)
	for _, channel := range channels {
		if !slices.Contains(known, channel) {
			return fmt.Errorf("package %s has no channel %q%s", name, channel, phrase.DidYouMean(channel, known))
		}
	}
	return nil
}

func (b *binder) unknownPackage(catalogs []string, name string) error {
	searched := group.Filter(b.Catalogs, func(c *catalog.Catalog) bool { return len(catalogs) == 0 || slices.Contains(catalogs, c.Name) })
	known := catalog.PackageNames(searched...)
	where := phrase.If(len(catalogs) > 0, " in catalog "+phrase.Or(catalogs))
	return fmt.Errorf("unknown package %q%s%s", name, where, phrase.DidYouMean(name, known))
}
