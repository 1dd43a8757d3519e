package plan

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/fit"
	"github.com/olmsim/olmsim/resolver"
)

// A ledger follows the versions that the cluster has stored of each CRD, as a path goes on.
type ledger struct {
	*unit
	// stored is by CRD. Possible has what may be stored besides, where the profile does not say.
	stored, possible map[string][]string
}

// A migration must come before a hop that drops a stored version.
type migration struct {
	crd          string
	drop, remain []string
	certain      bool
}

func (u *unit) newLedger() *ledger {
	l := &ledger{u, map[string][]string{}, map[string][]string{}}
	for _, m := range u.start.members {
		for _, listed := range u.listings(0, m) {
			if m.installed == nil || len(u.library.CRDs(listed.Bundle(m.installed.Name))) == 0 {
				continue
			}
			for crd, versions := range fit.ByCRD(u.library.MayHaveStored(listed.Package, listed.Bundle(m.installed.Name))) {
				l.possible[crd] = versions
			}
		}
	}
	for _, crd := range u.Stages[0].Profile.CRDs {
		if len(crd.Stored) > 0 {
			l.stored[crd.Name], l.possible[crd.Name] = crd.Stored, nil
		}
	}
	for _, b := range u.running(u.start) {
		l.store(b)
	}
	return l
}

func (l *ledger) store(b *catalog.Bundle) {
	for _, d := range l.library.CRDs(b) {
		if !slices.Contains(l.stored[d.Name], d.Storage) {
			l.stored[d.Name] = append(slices.Clip(l.stored[d.Name]), d.Storage)
		}
	}
}

// take records a hop, and returns the migrations that it needs first.
func (l *ledger) take(p resolver.Pick) []migration {
	var needed []migration
	for _, d := range l.library.CRDs(p.Bundle) {
		split := func(versions []string) (kept, dropped []string) {
			for _, v := range versions {
				if slices.Contains(d.Versions, v) {
					kept = append(kept, v)
				} else {
					dropped = append(dropped, v)
				}
			}
			return kept, dropped
		}
		var surely, perhaps []string
		l.stored[d.Name], surely = split(l.stored[d.Name])
		l.possible[d.Name], perhaps = split(l.possible[d.Name])
		if drop := slices.Compact(slices.Sorted(slices.Values(slices.Concat(surely, perhaps)))); len(drop) > 0 {
			needed = append(needed, migration{d.Name, drop, l.stored[d.Name], len(surely) > 0})
		}
	}
	l.store(p.Bundle)
	return needed
}
