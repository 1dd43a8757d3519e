package fit

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
)

// StoredVersion is a version in a CRD's status.storedVersions.
type StoredVersion struct {
	CRD, Version string
	// By is the newest release that stores it. It is nil where that is not known.
	By *catalog.Bundle
}

func compareStored(a, b StoredVersion) int {
	return cmp.Or(cmp.Compare(a.CRD, b.CRD), cmp.Compare(a.Version, b.Version))
}

// Stores returns the storage version of each of a bundle's CRDs, sorted.
func (l *Library) Stores(b *catalog.Bundle) []StoredVersion {
	var stored []StoredVersion
	for _, c := range l.CRDs(b) {
		if c.Storage != "" {
			stored = append(stored, StoredVersion{c.Name, c.Storage, b})
		}
	}
	slices.SortFunc(stored, compareStored)
	return stored
}

// MayHaveStored returns the versions that a cluster can have stored on its way to a bundle, sorted.
// For a bundle that the package does not have, these are only its own.
func (l *Library) MayHaveStored(pkg *catalog.Package, b *catalog.Bundle) []StoredVersion {
	history := l.histories.Get(pkg, func() storageHistory { return l.storageHistory(pkg) })
	if stored, known := history[b]; known {
		return stored
	}
	return l.Stores(b)
}

// A storageHistory has, for each bundle of a package, what a cluster that runs it may have stored.
type storageHistory map[*catalog.Bundle][]StoredVersion

// storageHistory follows every declared edge of every channel, not only those that OLM takes today:
// each was the best one once.
func (l *Library) storageHistory(pkg *catalog.Package) storageHistory {
	history := storageHistory{}
	successors := map[*catalog.Bundle][]*catalog.Bundle{}
	for _, b := range pkg.Bundles {
		history[b] = l.Stores(b)
		for _, c := range pkg.Channels {
			for _, e := range c.Entries {
				if e.Bundle != nil && e.Bundle != b && e.EdgeFrom(b) != "" {
					successors[b] = append(successors[b], e.Bundle)
				}
			}
		}
	}

	oldestFirst := slices.SortedFunc(slices.Values(pkg.Bundles), catalog.CompareBundles)
	for _, b := range slices.Backward(oldestFirst) {
		for _, version := range l.Stores(b) {
			// A cluster that has stored the version cannot upgrade to a release that drops it.
			inherits := func(to *catalog.Bundle) bool {
				_, known := slices.BinarySearchFunc(history[to], version, compareStored)
				return !known && !l.Manifests(to).drops(version)
			}
			heirs := func(from *catalog.Bundle) []*catalog.Bundle { return group.Filter(successors[from], inherits) }
			for _, heir := range index.Closure(heirs(b), heirs) {
				history[heir] = append(history[heir], version)
				slices.SortFunc(history[heir], compareStored)
			}
		}
	}
	return history
}

// drops reports whether the manifests have the CRD, but not that version of it.
func (m *Manifests) drops(stored StoredVersion) bool {
	c := m.CRD(stored.CRD)
	return c != nil && c.Drops(stored.Version)
}

// Drops reports whether the API server refuses the manifest for a CRD that has stored a version.
func (c *CRD) Drops(stored string) bool { return !slices.Contains(c.Versions, stored) }

// StoredAfter returns a CRD's stored versions once the manifest has been applied.
func (c *CRD) StoredAfter(stored []string) []string {
	if c.Storage == "" || slices.Contains(stored, c.Storage) {
		return stored
	}
	return append(slices.Clip(stored), c.Storage)
}

// ByCRD lists stored versions by the name of their CRD.
func ByCRD(stored []StoredVersion) map[string][]string {
	versions := map[string][]string{}
	for _, s := range stored {
		versions[s.CRD] = append(versions[s.CRD], s.Version)
	}
	return versions
}
