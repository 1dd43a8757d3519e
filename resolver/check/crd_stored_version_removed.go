package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
)

var crdStoredVersionRemoved = &Rule{
	ID:       "crd-stored-version-removed",
	Severity: Error,
	Doc:      "An upgrade that drops a CRD version which any release that a user can have come from has stored.",
	run: func(p *pass) {
		histories := map[*catalog.Package]map[*catalog.Bundle]storage{}
		for u := range p.upgrades() {
			if histories[u.pkg] == nil {
				histories[u.pkg] = p.library.storageHistory(u.pkg)
			}
			stored := histories[u.pkg][u.from.Bundle]
			if stored == nil {
				stored = ownStorage(u.from)
			}
			for _, version := range slices.SortedFunc(maps.Keys(stored), compareStored) {
				next := u.to.crd(version.crd)
				if next == nil || next.Version(version.name) != nil {
					continue
				}
				by := stored[version]
				o := u.at(next.position, version.name, func(all folded) string {
					crds := all.details()
					return fmt.Sprintf("%s drops the version %s from %s, and %s stored it. A cluster remembers that through later releases, even with no objects left. "+
						"For whoever started there: %s. Keep the version with served: false, or have users migrate and take it out of status.storedVersions first.",
						all.bundles(), version.name, phrase.And(phrase.Few(crds, 4)), explain.Name(by), lowerFirst(u.failure()))
				})
				o.detail = version.crd
				p.report(o)
			}
		}
	},
}

type storedVersion struct{ crd, name string }

func compareStored(a, b storedVersion) int {
	return cmp.Or(cmp.Compare(a.crd, b.crd), cmp.Compare(a.name, b.name))
}

// storage has the versions that a cluster may have stored, each with the newest release that stores it.
type storage map[storedVersion]*catalog.Bundle

func ownStorage(c *contents) storage {
	stored := storage{}
	for d := range c.definitions() {
		if d.Storage() != "" {
			stored[storedVersion{d.name, d.Storage()}] = c.Bundle
		}
	}
	return stored
}

// storageHistory returns what a cluster that runs each bundle may have stored. It follows every
// declared edge of every channel, not only those that OLM takes today: each was the best one once.
func (l *library) storageHistory(pkg *catalog.Package) map[*catalog.Bundle]storage {
	history, successors := map[*catalog.Bundle]storage{}, map[*catalog.Bundle][]*catalog.Bundle{}
	for _, b := range pkg.Bundles {
		if history[b] = (storage{}); hasManifests(b) {
			history[b] = ownStorage(l.contentsOf(b))
		}
		for _, c := range pkg.Channels {
			for _, e := range c.Entries {
				if e.Bundle != nil && e.Bundle != b && e.EdgeFrom(b) != "" {
					successors[b] = append(successors[b], e.Bundle)
				}
			}
		}
	}
	var spread func(from *catalog.Bundle, version storedVersion, by *catalog.Bundle)
	spread = func(from *catalog.Bundle, version storedVersion, by *catalog.Bundle) {
		for _, to := range successors[from] {
			// Nobody with that version stored gets onto a release that lacks it.
			if c := l.contentsOf(to); history[to][version] != nil || c != nil && c.crd(version.crd) != nil && c.crd(version.crd).Version(version.name) == nil {
				continue
			}
			history[to][version] = by
			spread(to, version, by)
		}
	}
	for _, b := range slices.Backward(slices.SortedFunc(slices.Values(pkg.Bundles), catalog.CompareBundles)) {
		if hasManifests(b) {
			for version := range ownStorage(l.contentsOf(b)) {
				spread(b, version, b)
			}
		}
	}
	return history
}
