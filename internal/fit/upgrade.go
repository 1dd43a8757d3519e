package fit

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/manifest/crd"
)

// Kind is a kind of obstacle.
type Kind int

// The kinds of obstacle, in the order in which a Verdict lists them.
const (
	CRDScopeChanged      Kind = iota // spec.scope cannot be updated
	CRDKindChanged                   // spec.names.kind cannot be updated
	StoredVersionDropped             // a version in status.storedVersions is no longer in the CRD
	SchemaNarrowed                   // a CRD's schema allows less than it did
	CRDRemoved                       // the new release neither has nor requires a CRD of the old one
	CRDCopiesDiffer                  // the new release has two different copies of a CRD
	SelectorChanged                  // a workload's selector cannot be updated
	WorkloadRecreated                // a Deployment stops before its new pods start
	kindCount
)

// Obstacle is something that stops an upgrade, or makes it risky.
type Obstacle struct {
	Kind Kind
	// Fails is set if the upgrade surely fails. Otherwise that depends on the cluster's objects, or it only does harm.
	Fails bool
	// Name is that of the CRD or the workload.
	Name string
	// ObjectKind is the workload's kind, or the kind that the CRD defines.
	ObjectKind string
	// Position is in the new release.
	Position catalog.Position

	// Old and New are the two values of the field, for CRDScopeChanged and CRDKindChanged.
	Old, New string
	// Stored is set for StoredVersionDropped.
	Stored StoredVersion
	// Narrowing is set for SchemaNarrowed.
	Narrowing crd.Narrowing
	// OtherCopy is set for CRDCopiesDiffer.
	OtherCopy catalog.Position
}

// Verdict says whether an upgrade would go through.
type Verdict struct {
	// Checked is false if the manifests of either bundle were not loaded.
	Checked   bool
	Obstacles []Obstacle
}

// Fails reports whether the upgrade surely fails.
func (v Verdict) Fails() bool {
	return slices.ContainsFunc(v.Obstacles, func(o Obstacle) bool { return o.Fails })
}

type verdictKey struct {
	from, to *catalog.Bundle
	v1       bool
}

// Upgrade judges an upgrade under OLM v0 or v1, on a cluster that has stored only what from stores.
func (l *Library) Upgrade(from, to *catalog.Bundle, v1 bool) Verdict {
	if !HasManifests(from) || !HasManifests(to) {
		return Verdict{}
	}
	return l.verdicts.get(verdictKey{from, to, v1}, func() Verdict {
		verdict := Verdict{Checked: true}
		upgrade := Upgrade{From: from, To: to, V1: v1, Stored: l.Stores(from)}
		for kind := range kindCount {
			verdict.Obstacles = append(verdict.Obstacles, l.Obstacles(upgrade, kind)...)
		}
		return verdict
	})
}

// Upgrade is a move from one bundle to another on some cluster.
type Upgrade struct {
	// From may be nil, or lack its manifests. Only StoredVersionDropped and CRDCopiesDiffer are then found.
	From, To *catalog.Bundle
	V1       bool
	// Stored is what the cluster has stored.
	Stored []StoredVersion
}

// Obstacles returns the obstacles of one kind.
func (l *Library) Obstacles(u Upgrade, kind Kind) []Obstacle {
	c := comparison{Upgrade: u, library: l, old: l.Manifests(u.From), next: l.Manifests(u.To)}
	switch kind {
	case CRDScopeChanged:
		return c.immutableField(kind, func(d *CRD) string { return d.Scope })
	case CRDKindChanged:
		return c.immutableField(kind, func(d *CRD) string { return d.Kind })
	case StoredVersionDropped:
		return c.droppedVersions()
	case SchemaNarrowed:
		return c.narrowedSchemas()
	case CRDRemoved:
		return c.removedCRDs()
	case CRDCopiesDiffer:
		return c.differingCopies()
	case SelectorChanged:
		return c.changedSelectors()
	case WorkloadRecreated:
		return c.recreatedWorkloads()
	}
	return nil
}

// A comparison is an upgrade with the manifests of its two ends.
type comparison struct {
	Upgrade
	library   *Library
	old, next *Manifests
}

func (d *CRD) obstacle(kind Kind, fails bool) Obstacle {
	return Obstacle{Kind: kind, Fails: fails, Name: d.Name, ObjectKind: d.Kind, Position: d.Position}
}

func (w Workload) obstacle(kind Kind, fails bool) Obstacle {
	return Obstacle{Kind: kind, Fails: fails, Name: w.Name, ObjectKind: w.Kind, Position: w.Position}
}

// updatedCRDs yields the old and the new form of each CRD that both releases have.
func (c comparison) updatedCRDs() iter.Seq2[*CRD, *CRD] {
	return func(yield func(old, next *CRD) bool) {
		for _, next := range c.next.CRDs {
			if old := c.old.CRD(next.Name); old != nil && !yield(old, next) {
				return
			}
		}
	}
}

// updatedWorkloads yields the old and the new form of each workload that keeps its kind and name.
func (c comparison) updatedWorkloads() iter.Seq2[Workload, Workload] {
	return func(yield func(old, next Workload) bool) {
		for _, next := range c.next.Workloads {
			for _, old := range c.old.Workloads {
				if old.Kind == next.Kind && old.Name == next.Name && !yield(old, next) {
					return
				}
			}
		}
	}
}

func (c comparison) immutableField(kind Kind, field func(*CRD) string) (found []Obstacle) {
	for old, next := range c.updatedCRDs() {
		if field(old) != field(next) {
			o := next.obstacle(kind, true)
			o.Old, o.New = field(old), field(next)
			found = append(found, o)
		}
	}
	return found
}

func (c comparison) droppedVersions() (found []Obstacle) {
	for _, stored := range c.Stored {
		if c.next.drops(stored) {
			o := c.next.CRD(stored.CRD).obstacle(StoredVersionDropped, true)
			o.Stored = stored
			found = append(found, o)
		}
	}
	return found
}

func (c comparison) narrowedSchemas() (found []Obstacle) {
	// OLM v1 compares the schemas. OLM v0 only tests the custom resources that exist.
	refused := c.V1 && !WithoutOLM(c.To)
	for old, next := range c.updatedCRDs() {
		for _, narrowing := range c.library.Narrowings(old, next) {
			if refused || !narrowing.Harmless {
				o := next.obstacle(SchemaNarrowed, refused)
				o.Narrowing = narrowing
				found = append(found, o)
			}
		}
	}
	return found
}

func (c comparison) removedCRDs() (found []Obstacle) {
	for _, old := range c.old.CRDs {
		kept := slices.ContainsFunc(c.next.CRDCopies, func(d *CRD) bool { return d.Name == old.Name })
		required := slices.ContainsFunc(c.To.Requirements, func(r *catalog.Requirement) bool {
			return r.API.Group == old.Group && r.API.Kind == old.Kind
		})
		if !kept && !required {
			o := old.obstacle(CRDRemoved, false)
			o.Position = c.To.Position
			found = append(found, o)
		}
	}
	return found
}

func (c comparison) differingCopies() (found []Obstacle) {
	for _, earlier := range c.next.CRDCopies {
		last := c.next.CRD(earlier.Name)
		if earlier.Err != nil || earlier.Definition.Same(last.Definition) {
			continue
		}
		replaceable := earlier.Scope == last.Scope && earlier.Kind == last.Kind && slices.Contains(last.Versions, earlier.Storage)
		o := last.obstacle(CRDCopiesDiffer, !replaceable)
		o.OtherCopy = earlier.Position
		found = append(found, o)
	}
	return found
}

func (c comparison) changedSelectors() (found []Obstacle) {
	for old, next := range c.updatedWorkloads() {
		if old.Selector != nil && next.Selector != nil && !equality.Semantic.DeepEqual(old.Selector, next.Selector) {
			found = append(found, next.obstacle(SelectorChanged, true))
		}
	}
	return found
}

func (c comparison) recreatedWorkloads() (found []Obstacle) {
	for _, next := range c.updatedWorkloads() {
		if next.Recreates() {
			found = append(found, next.obstacle(WorkloadRecreated, false))
		}
	}
	return found
}
