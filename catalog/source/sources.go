// Package source answers one question for every command: what do these arguments load, for this
// cluster version?
//
// A Spec holds the arguments. A Set turns it into catalogs, and reads each location only once.
// The kinds of input that a location can be are the table in package load.
//
// Nothing in it is promised.
package source

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source/gitfs"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
)

// Options say how every source is read.
type Options struct {
	load.Options
	// Stdin is what the source of that name is read from.
	Stdin io.Reader
}

// A Set loads specs. A catalog that is the same for two of them, or on two clusters, is the same
// value, and must not be changed. A Set stops when its context ends, and is safe for concurrent use.
type Set struct {
	ctx     context.Context
	options Options
	loader  *load.Loader
	// inline reads the catalogs that are given as text, which always keep their manifests.
	inline *load.Loader

	inputs       memo.Once[locationKey, load.Input]
	catalogs     memo.Once[catalogKey, *catalog.Catalog]
	mirrored     memo.Map[mirrorKey, mirrored]
	completed    memo.Map[string, map[*catalog.Catalog]*catalog.Catalog]
	git          gitfs.Revisions
	revisions    memo.Once[revisionKey, *gitfs.FS]
	repositories memo.Lazy[load.Path, *repository]
}

// New returns an empty Set.
func New(ctx context.Context, options Options) *Set {
	return &Set{
		ctx:     ctx,
		options: options,
		loader:  load.New(ctx, options.Options),
		inline:  load.New(ctx, load.Options{Manifests: true}),
	}
}

// Loaded is a Spec for one cluster.
type Loaded struct {
	// Catalogs has one for each of Sources, with the bundle of Spec.Add published. One has no
	// packages if its source has none for this cluster.
	Catalogs []*catalog.Catalog
	// Sources are those of the spec, with what was found in place of each root.
	Sources []Source
	With    []*catalog.Catalog
	// Base is nil if there is nothing to compare with. With Spec.Add alone, it is Catalogs without
	// the bundle. Each has the name of the catalog that it was, if there still is one.
	Base []*catalog.Catalog
	// BaseWith is what With were then. It is nil if they have not changed.
	BaseWith []*catalog.Catalog
	// History returns a package of a catalog of Base, as the last commits that changed it left it, newest first.
	// It is nil unless the base is a git revision, and reads nothing until it is called.
	History func(catalog, pkg string) []catalog.Revision
	// NewMinor is set if there are catalogs of the cluster's own minor, and the base has none.
	NewMinor bool
	// Notes says what was assumed.
	Notes []string

	// absent is set for each of Catalogs that a repository has only for other minors.
	absent []bool
	// mirrored is set if Spec.ImageSet has an entry for one of Sources.
	mirrored bool
}

// Existing returns Catalogs without those that a repository has only for other minors.
func (l Loaded) Existing() []*catalog.Catalog {
	var existing []*catalog.Catalog
	for i, c := range l.Catalogs {
		if l.absent == nil || !l.absent[i] {
			existing = append(existing, c)
		}
	}
	return existing
}

// Error is why one source could not be loaded.
type Error struct {
	// Source is its name.
	Source string
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Load returns the catalogs of a spec for one cluster.
func (s *Set) Load(spec Spec, on Cluster) (Loaded, error) {
	all, err := s.LoadEach(spec, []Cluster{on})
	if err != nil {
		return Loaded{}, err
	}
	return all[0], nil
}

// LoadEach returns the catalogs of a spec for each version of a cluster.
func (s *Set) LoadEach(spec Spec, clusters []Cluster) ([]Loaded, error) {
	var all []Loaded
	for _, on := range clusters {
		loaded, err := s.load(spec, on)
		if err != nil {
			return nil, err
		}
		all = append(all, loaded)
	}
	if err := checkAnyMirrored(spec, all); err != nil {
		return nil, err
	}
	return all, s.checkAnyRead(spec, all)
}

// ShareManifests gives each bundle that lacks manifests those that another version's catalog has for it.
func (s *Set) ShareManifests(all []Loaded) {
	var catalogs []*catalog.Catalog
	for _, loaded := range all {
		catalogs = append(catalogs, loaded.Catalogs...)
	}
	catalogs = group.Distinct(catalogs)
	addresses := group.Map(catalogs, func(c *catalog.Catalog) string { return fmt.Sprintf("%p", c) })
	replaced := s.completed.Get(strings.Join(addresses, " "), func() map[*catalog.Catalog]*catalog.Catalog {
		bundles, replaced := load.SharedManifests(catalogs), map[*catalog.Catalog]*catalog.Catalog{}
		for _, c := range catalogs {
			replaced[c] = load.ReplaceBundles(c, bundles)
		}
		return replaced
	})
	for i := range all {
		all[i].Catalogs = group.Map(all[i].Catalogs, func(c *catalog.Catalog) *catalog.Catalog { return replaced[c] })
	}
}

func (s *Set) load(spec Spec, on Cluster) (loaded Loaded, err error) {
	where, err := s.locate(spec, on)
	if err != nil {
		return loaded, err
	}
	current := spec.Change.narrow(slices.Concat(where.sources, where.with))
	now, err := s.render(current, on, nil)
	if err != nil {
		return loaded, err
	}
	n := len(where.sources)
	for i, each := range now {
		mayHaveOnlyFaults := s.options.KeepGoing && i < n && len(each.catalog.Faults) > 0
		if len(each.catalog.Packages) == 0 && !each.mayBeEmpty && !mayHaveOnlyFaults {
			return loaded, &Error{current[i].Name, noPackages(current[i].at.Name, each.catalog)}
		}
		loaded.Notes = append(loaded.Notes, each.notes...)
	}
	catalogs := catalogsOf(now)
	loaded.Catalogs, loaded.With = slices.Clip(catalogs[:n]), catalogs[n:]
	loaded.Sources = group.Map(where.sources, func(l located) Source { return l.Source })
	loaded.absent = group.Map(where.sources, func(l located) bool { return l.absent })

	if spec.Add != "" {
		var note string
		loaded.Base = loaded.Catalogs
		if loaded.Catalogs, note, err = s.Add(loaded.Catalogs, spec.Add, spec.Placement); err != nil {
			return loaded, err
		}
		for i, c := range loaded.Catalogs { // The bundle may be the first in its catalog.
			loaded.absent[i] = loaded.absent[i] && len(c.Packages) == 0
		}
		loaded.Notes = append(loaded.Notes, note)
	}
	if where.base != nil {
		loaded.NewMinor = where.isNewMinor()
		loaded.Notes = append(loaded.Notes, where.notes...)
		err = s.loadBase(&loaded, where, spec.Change, on, now)
	}
	if err == nil && spec.ImageSet != nil && spec.Group == "" {
		err = s.mirror(&loaded, spec.ImageSet, group.Map(where.with, func(l located) Source { return l.Source }), on)
	}
	return loaded, err
}

func (s *Set) loadBase(loaded *Loaded, where layout, change *Change, on Cluster, now []rendered) error {
	base := change.narrow(where.base)
	before, err := s.render(base, on, now)
	if err != nil {
		return err
	}
	loaded.Base = catalogsOf(before)
	if slices.ContainsFunc(base, func(l located) bool { return l.at.FS != nil }) {
		loaded.History = s.history(where.base, on, now)
	}
	if slices.ContainsFunc(where.baseWith, func(l located) bool { return l.wasProvider }) {
		providers, err := s.render(change.narrow(where.baseWith), on, now)
		if err != nil {
			return err
		}
		loaded.BaseWith = catalogsOf(providers)
	}
	// A revision may have the very mistake that the change mends. A path is more likely the wrong one.
	if len(base) == 1 && base[0].at.FS == nil && base[0].at.Parts == nil {
		return unreadable(loaded.Base)
	}
	return nil
}

func noPackages(location string, c *catalog.Catalog) error {
	if len(c.Faults) > 0 {
		return fmt.Errorf("%w, and catalog %s has no package", c.Faults[0], c.Name)
	}
	return fmt.Errorf("%s: no packages: expected olm.package, olm.channel and olm.bundle objects", location)
}

// checkAnyRead returns an error if there is nothing to answer for on any of the clusters.
func (s *Set) checkAnyRead(spec Spec, all []Loaded) error {
	var catalogs []*catalog.Catalog
	var notes []string
	for _, loaded := range all {
		catalogs, notes = append(catalogs, loaded.Catalogs...), append(notes, loaded.Notes...)
	}
	switch hasPackages := func(c *catalog.Catalog) bool { return len(c.Packages) > 0 }; {
	case spec.Change != nil || spec.Group != "": // There is more, which was not loaded.
		return nil
	case s.options.KeepGoing:
		return unreadable(catalogs)
	case slices.ContainsFunc(catalogs, hasPackages) || spec.Sources[0].Text != "":
		return nil
	}
	causes := append([]string{"no packages"}, group.Distinct(notes)...)
	if set := spec.ImageSet; set != nil {
		causes[0] += " that " + set.Place.File + " keeps"
	}
	return fmt.Errorf("%s: %s", spec.Sources[0].Path, strings.Join(causes, ": "))
}

// unreadable returns the first file that does not parse, if nothing else was read.
func unreadable(catalogs []*catalog.Catalog) error {
	var faults []catalog.Fault
	for _, c := range catalogs {
		faults = append(faults, c.Faults...)
		for _, pkg := range c.Packages {
			if len(pkg.Bundles) > 0 || len(pkg.Channels) > 0 {
				return nil
			}
			faults = append(faults, pkg.Faults...)
		}
	}
	if i := slices.IndexFunc(faults, func(f catalog.Fault) bool { return f.Kind == catalog.FaultUnreadable }); i >= 0 {
		return faults[i]
	}
	return nil
}

// Add returns the catalogs with a bundle directory published in one of them. The note says how.
func (s *Set) Add(catalogs []*catalog.Catalog, dir string, at load.Placement) (_ []*catalog.Catalog, note string, _ error) {
	return s.loader.Add(catalogs, dir, at)
}
