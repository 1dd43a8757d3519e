package resolver

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/internal/olmv1"
)

// Requests ties a profile to the resolver's catalogs, and returns a request for each namespace, by
// name. For OLM v1, a profile with no extensions has its subscriptions read as such. The notes say
// what had to be assumed.
//
// An entry from a file describes a cluster as it is, so its channel may well be gone from the
// catalog. An entry with no position was typed in, and an unknown name in it is an error.
func (r *Resolver) Requests(profile *cluster.Profile, v1 bool) (requests []Request, notes []string, err error) {
	b := &binder{Resolver: r, profile: profile, v1: v1, requests: map[string]*Request{}}
	subscriptions, installed := profile.Subscriptions, profile.Installed
	if v1 && slices.ContainsFunc(profile.Extensions, func(e cluster.Extension) bool { return !typedIn(e.Position) }) {
		if len(subscriptions) > 0 {
			b.notef("the profile's subscriptions belong to OLM v0, and are left out under v1")
		}
		subscriptions = nil
		installed = slices.DeleteFunc(slices.Clone(installed), hasOwnProperties)
	}
	for _, sub := range subscriptions {
		if err := b.subscribe(sub); err != nil {
			return nil, nil, placed(sub.Position, err)
		}
	}
	for _, e := range profile.Extensions {
		if err := b.extend(e); err != nil {
			return nil, nil, placed(e.Position, err)
		}
	}
	for _, each := range installed {
		if err := b.install(each); err != nil {
			return nil, nil, placed(each.Position, err)
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(b.requests)) {
		requests = append(requests, *b.requests[namespace])
	}
	return requests, b.notes, nil
}

func placed(at catalog.Position, err error) error {
	if _, hasPlace := errors.AsType[*document.Error](err); hasPlace || typedIn(at) {
		return err
	}
	return fmt.Errorf("%s: %w", at, err)
}

func typedIn(at catalog.Position) bool { return at == catalog.Position{} }

type binder struct {
	*Resolver
	profile  *cluster.Profile
	v1       bool
	requests map[string]*Request
	notes    []string
}

func (b *binder) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(b.notes, note) {
		b.notes = append(b.notes, note)
	}
}

func (b *binder) request(namespace string) *Request {
	if b.requests[namespace] == nil {
		b.requests[namespace] = &Request{Namespace: namespace, Cluster: b.profile.Cluster(namespace), V1: b.v1, Phases: map[*catalog.Bundle]cluster.Status{}}
	}
	return b.requests[namespace]
}

func (b *binder) subscribe(sub cluster.Subscription) error {
	channels := slices.DeleteFunc([]string{sub.Channel}, func(name string) bool { return name == "" })
	if b.v1 {
		return b.extend(cluster.Extension{Package: sub.Package, Channels: channels, Namespace: sub.Namespace, Position: sub.Position})
	}
	var err error
	if sub.Catalog, err = b.catalogFor(sub.Catalog, sub.Package, sub.Position); err != nil {
		return err
	}
	if typedIn(sub.Position) {
		if err := b.checkNames([]string{sub.Catalog}, sub.Package, channels); err != nil {
			return err
		}
	}
	req := b.request(sub.Namespace)
	req.Subscriptions = append(req.Subscriptions, Subscription{Subscription: sub})
	return nil
}

func (b *binder) extend(e cluster.Extension) error {
	if !b.v1 {
		b.notef("the profile's extensions belong to OLM v1, and are left out under v0")
		return nil
	}
	if _, err := olmv1.ParseRange(e.Version); err != nil {
		return err
	}
	selected := slices.DeleteFunc(slices.Clone(e.Catalogs), func(name string) bool { return b.source(name) == nil })
	if len(selected) == 0 {
		name, err := b.catalogFor(phrase.And(e.Catalogs), e.Package, e.Position)
		if err != nil {
			return err
		}
		if len(e.Catalogs) > 0 {
			selected = []string{name}
		}
	}
	e.Catalogs = selected
	if typedIn(e.Position) {
		if err := b.checkNames(e.Catalogs, e.Package, e.Channels); err != nil {
			return err
		}
	}
	req := b.request(e.Namespace)
	if req.extension(e.Package) != nil {
		return fmt.Errorf("a second extension for %s: OLM v1 installs a package once", e.Package)
	}
	req.Extensions = append(req.Extensions, Extension{Extension: e})
	if e.Installed == nil {
		return nil
	}
	return b.install(cluster.Installed{Bundle: e.Installed.Bundle, Package: e.Package, Version: e.Installed.Version, Namespace: e.Namespace, Position: e.Position})
}

// catalogFor returns the name of the catalog to take a package from, given the name that was asked for.
func (b *binder) catalogFor(name, pkg string, at catalog.Position) (string, error) {
	if b.source(name) != nil {
		return name, nil
	}
	var having []string
	for _, c := range b.catalogs {
		if c.Package(pkg) != nil {
			having = append(having, c.Name)
		}
	}
	switch {
	case name == "" && len(having) > 0:
		return having[0], nil
	case name == "":
		return "", b.checkNames(nil, pkg, nil)
	case typedIn(at):
		return "", b.unknownCatalog(name)
	case len(having) == 1:
		b.notef("no source is named %s, so %s stands in for it", name, having[0])
		return having[0], nil
	case len(having) == 0:
		return "", fmt.Errorf("%s comes from catalog %s, and no source has that name or that package: add %[2]s=SOURCE", pkg, name)
	}
	return "", fmt.Errorf("%s comes from catalog %s; no source has that name, and %s each have the package: add %[2]s=SOURCE", pkg, name, phrase.And(having))
}

func (r *Resolver) unknownCatalog(name string) error {
	var names []string
	for _, c := range r.catalogs {
		names = append(names, c.Name)
	}
	return fmt.Errorf("unknown catalog %q%s", name, phrase.DidYouMean(name, names))
}

// checkNames makes sure that a package and each of its channels is in one of the named catalogs, or in any.
func (b *binder) checkNames(catalogs []string, name string, channels []string) error {
	var packages []*catalog.Package
	var known []string
	for _, c := range b.catalogs {
		if len(catalogs) > 0 && !slices.Contains(catalogs, c.Name) {
			continue
		}
		if pkg := c.Package(name); pkg != nil {
			packages = append(packages, pkg)
		}
		for _, pkg := range c.Packages {
			known = append(known, pkg.Name)
		}
	}
	if len(packages) == 0 {
		where := ""
		if len(catalogs) > 0 {
			where = " in catalog " + phrase.Or(catalogs)
		}
		return fmt.Errorf("unknown package %q%s%s", name, where, phrase.DidYouMean(name, known))
	}
	if slices.ContainsFunc(packages, (*catalog.Package).Broken) {
		return nil // Its fault is the better answer.
	}
	for _, channel := range channels {
		if known := channelNames(packages...); !slices.Contains(known, channel) {
			return fmt.Errorf("package %s has no channel %q%s", name, channel, phrase.DidYouMean(channel, known))
		}
	}
	return nil
}
