package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/solve"
)

// CRD is a CustomResourceDefinition. All namespaces share it.
type CRD struct {
	cluster.CRD
	// Read is set if its stored versions were read from the cluster, and not worked out from manifests.
	Read bool
	// MaybeStored has the versions that an earlier release may have stored, where Read is not set.
	MaybeStored []string
	// ConversionFailed is set where OLM has reported that a call of its conversion webhook fails.
	ConversionFailed bool
	// Manifest is what OLM v1 compares the next release with. It is nil where the schema is not known.
	Manifest *fit.CRD
	// applied is set once a plan has written it.
	applied bool
}

func (c *CRD) defines(api catalog.API) bool {
	if c.Kind != api.Kind {
		return false
	}
	_, apiGroup, _ := strings.Cut(c.Name, ".")
	return apiGroup == api.Group
}

func (s *State) findCRD(name string) (int, bool) {
	return slices.BinarySearchFunc(s.CRDs, name, func(c *CRD, name string) int { return strings.Compare(c.Name, name) })
}

// CRD returns the CRD with the given name, or nil.
func (s *State) CRD(name string) *CRD {
	if i, found := s.findCRD(name); found {
		return s.CRDs[i]
	}
	return nil
}

// CRDOf returns the CRD of an API's group and kind, or nil.
func (s *State) CRDOf(api catalog.API) *CRD {
	if i := slices.IndexFunc(s.CRDs, func(c *CRD) bool { return c.defines(api) }); i >= 0 {
		return s.CRDs[i]
	}
	return nil
}

// PutCRD adds a CRD, or replaces the one of the same name.
func (s *State) PutCRD(c CRD) {
	i, found := s.findCRD(c.Name)
	rest := s.CRDs[i:]
	if found {
		rest = rest[1:]
	}
	s.CRDs = slices.Concat(s.CRDs[:i], []*CRD{&c}, rest)
}

// applyCRDs writes a pick's CRDs, up to the first that the API server refuses. It returns why, or nil.
func (e *Engine) applyCRDs(s *State, p solve.Pick) *fit.Obstacle {
	if !fit.HasManifests(p.Bundle) {
		s.assumeServed(p.Bundle.APIs)
		return nil
	}
	for _, manifest := range e.Library.CRDs(p.Bundle) {
		if manifest.Name == "" || manifest.Scope == "" { // It is only a sketch.
			continue
		}
		var updated CRD
		if old := s.CRD(manifest.Name); old != nil {
			if obstacle := e.InvalidResources(s, p, manifest); obstacle != nil {
				return obstacle
			}
			if obstacle := refusal(old, manifest); obstacle != nil {
				return obstacle
			}
			updated = *old
		}
		updated.update(manifest)
		updated.Conversion = conversionOf(manifest)
		updated.applied = true
		s.PutCRD(updated)
	}
	return nil
}

// InvalidResources returns the obstacle that the cluster's resources are to one of a pick's CRDs, or nil.
func (e *Engine) InvalidResources(s *State, p solve.Pick, manifest *fit.CRD) *fit.Obstacle {
	old := s.CRD(manifest.Name)
	if old == nil || s.Resources == nil {
		return nil
	}
	return s.Resources.Test(old.CRD, e.Library.Manifests(p.From).CRD(old.Name), manifest)
}

// refusal returns why the API server does not let a manifest replace a CRD, or nil.
func refusal(old *CRD, manifest *fit.CRD) *fit.Obstacle {
	obstacle := &fit.Obstacle{Fails: true, Name: manifest.Name, ObjectKind: manifest.Kind, Position: manifest.Position}
	dropped := group.Filter(old.Stored, manifest.Drops)
	switch {
	case len(dropped) > 0:
		obstacle.Kind, obstacle.Stored = fit.StoredVersionDropped, fit.StoredVersion{CRD: old.Name, Version: dropped[0]}
	case old.Scope != "" && old.Scope != manifest.Scope:
		obstacle.Kind, obstacle.Old, obstacle.New = fit.CRDScopeChanged, old.Scope, manifest.Scope
	case old.Kind != manifest.Kind:
		obstacle.Kind, obstacle.Old, obstacle.New = fit.CRDKindChanged, old.Kind, manifest.Kind
	default:
		return nil
	}
	return obstacle
}

func (c *CRD) update(manifest *fit.CRD) {
	c.Name, c.Kind, c.Scope = manifest.Name, manifest.Kind, manifest.Scope
	c.Served, c.Storage = manifest.Served, manifest.Storage
	c.Stored = manifest.StoredAfter(c.Stored)
	c.MaybeStored = slices.DeleteFunc(slices.Clone(c.MaybeStored), manifest.Drops)
}

// assumeServed stands in for the CRDs of a bundle whose manifests are not at hand.
func (s *State) assumeServed(apis []catalog.API) {
	for _, api := range apis {
		if old := s.CRDOf(api); old != nil && !slices.Contains(old.Served, api.Version) {
			updated := *old
			updated.Storage = old.StorageVersion()
			updated.Served = append(slices.Clip(old.Served), api.Version)
			s.PutCRD(updated)
		}
	}
}

// AssumeOnlyVersionsOf stands in for the CRDs of a release to go back to, whose manifests are not at hand.
// They are taken to serve no version that it does not provide, which another namespace may need.
func (s *State) AssumeOnlyVersionsOf(b *catalog.Bundle) {
	if fit.HasManifests(b) {
		return
	}
	for _, api := range b.APIs {
		if old := s.CRDOf(api); old != nil {
			updated := *old
			updated.Storage = old.StorageVersion()
			updated.Served = group.Filter(old.Served, func(version string) bool {
				return slices.Contains(b.APIs, catalog.API{Group: api.Group, Version: version, Kind: api.Kind})
			})
			s.PutCRD(updated)
		}
	}
}

// assumeCRDs adds what an installed bundle's manifests say of the CRDs whose stored versions were not read.
// Home is the bundle's package in a catalog, or nil.
func (e *Engine) assumeCRDs(s *State, b *catalog.Bundle, home *catalog.Package) {
	var history map[string][]string
	if home != nil && home.Bundle(b.Name) != nil && fit.HasManifests(b) {
		history = fit.ByCRD(e.Library.MayHaveStored(home, home.Bundle(b.Name)))
	}
	for _, manifest := range e.Library.CRDs(b) {
		var assumed CRD
		if known := s.CRD(manifest.Name); known != nil {
			assumed = *known
		}
		if !assumed.Read && manifest.Name != "" {
			assumed.update(manifest)
			assumed.MaybeStored = without(history[manifest.Name], assumed.Stored)
			s.PutCRD(assumed)
		}
	}
}

// Migration is what must be done to a CRD before a bundle that drops some of its stored versions can be installed.
type Migration struct {
	CRD string
	// Drop has the versions that must leave status.storedVersions, and Keep those that stay.
	Drop, Keep []string
	// Storage is set where the storage version itself is dropped. It must be moved to this one first.
	Storage string
	// Certain is false where only an earlier release may have stored the versions.
	Certain bool
	// Through is the version that the resources end up stored in, if that is served. In any other they could lose fields on the way.
	Through string
	// Converted is set where the resources go through a conversion webhook.
	Converted bool
	// Impossible is set where the CRD serves no version that the bundle has, so there is none to migrate to,
	// or where its conversion webhook would not be called, or not answer.
	Impossible bool
}

// Migrations returns what a bundle needs done first. Without its manifests, it is taken to have
// the versions of the APIs that it provides.
func (e *Engine) Migrations(s *State, b *catalog.Bundle) []Migration {
	versions := map[*CRD][]string{}
	for _, manifest := range e.Library.CRDs(b) {
		versions[s.CRD(manifest.Name)] = manifest.Versions
	}
	if !fit.HasManifests(b) {
		for _, api := range b.APIs {
			crd := s.CRDOf(api)
			versions[crd] = append(versions[crd], api.Version)
		}
	}
	delete(versions, nil)

	var needed []Migration
	for crd, has := range versions {
		if m := crd.migrationTo(has); len(m.Drop) > 0 {
			m.Certain = m.Certain && fit.HasManifests(b)
			if into := cmp.Or(m.Storage, crd.StorageVersion()); slices.Contains(crd.Served, into) {
				m.Through = into
			}
			m.Converted = crd.Conversion != nil
			m.Impossible = m.Impossible || s.lacksConversion(crd)
			needed = append(needed, m)
		}
	}
	slices.SortFunc(needed, func(a, b Migration) int { return strings.Compare(a.CRD, b.CRD) })
	return needed
}

func (c *CRD) migrationTo(versions []string) Migration {
	surely := without(c.Stored, versions)
	m := Migration{CRD: c.Name, Keep: without(c.Stored, surely), Certain: len(surely) > 0}
	m.Drop = slices.Sorted(slices.Values(slices.Concat(surely, without(c.MaybeStored, versions))))
	if !slices.Contains(m.Drop, c.StorageVersion()) {
		return m
	}
	common := group.Filter(slices.Concat(m.Keep, c.Served), func(v string) bool { return slices.Contains(versions, v) })
	if len(common) == 0 {
		m.Impossible = true
		return m
	}
	m.Storage = common[0]
	m.Keep = group.Distinct(append(m.Keep, m.Storage))
	return m
}

// MigrationDropping returns the migration for a release of which only is known that it lacks some versions of a CRD.
func (c *CRD) MigrationDropping(versions []string) Migration {
	m := c.migrationTo(without(slices.Concat(c.Served, c.Stored), versions))
	if into := cmp.Or(m.Storage, c.StorageVersion()); slices.Contains(c.Served, into) {
		m.Through = into
	}
	m.Converted = c.Conversion != nil
	return m
}

// Migrate carries out a migration that is not Impossible.
func (s *State) Migrate(m Migration) {
	migrated := *s.CRD(m.CRD)
	migrated.Storage = migrated.StorageVersion()
	if m.Storage != "" {
		migrated.Storage = m.Storage
	}
	migrated.Stored = m.Keep
	migrated.MaybeStored = without(migrated.MaybeStored, m.Drop)
	s.PutCRD(migrated)
}

func without(items, others []string) []string {
	return group.Filter(items, func(item string) bool { return !slices.Contains(others, item) })
}

// needsOf returns the APIs that a bundle's CSV needs, as far as they can be judged.
func (e *Engine) needsOf(s *State, ns *Namespace, b *catalog.Bundle) []Need {
	var needs []Need
	if b.CSV != nil && ns.Cluster.KubeMinor() != 0 {
		for _, api := range b.CSV.NativeAPIs {
			needs = append(needs, Need{API: api})
		}
	}
	for _, required := range e.Library.Manifests(b).RequiredCRDs {
		_, apiGroup, _ := strings.Cut(required.Name, ".")
		need := Need{API: catalog.API{Group: apiGroup, Version: required.Version, Kind: required.Kind}, CRD: required.Name}
		need.Unsure = !s.AllCRDs && s.CRD(required.Name) == nil
		if !need.Unsure || ns.Cluster != nil {
			needs = append(needs, need)
		}
	}
	// Another release, in another namespace, can take one of these away.
	for _, api := range b.APIs {
		if crd := s.CRDOf(api); crd != nil && slices.Contains(crd.Served, api.Version) {
			needs = append(needs, Need{API: api, CRD: crd.Name, Owned: true})
		}
	}
	return needs
}

// serves reports whether a need of a CSV in a namespace is met.
func (s *State) serves(ns *Namespace, need Need) bool {
	if slices.Contains(s.Provided, need) {
		return true
	}
	if need.API == (catalog.API{}) {
		crd := s.CRD(need.CRD)
		return crd != nil && crd.applied
	}
	if crd := s.CRDOf(need.API); crd != nil {
		return slices.Contains(crd.Served, need.API.Version)
	}
	if ns.Cluster.Serves(need.API) {
		return true
	}
	return slices.ContainsFunc(s.Namespaces, func(other *Namespace) bool {
		return slices.ContainsFunc(other.CSVs, func(csv CSV) bool { return slices.Contains(csv.Bundle.APIs, need.API) })
	})
}
