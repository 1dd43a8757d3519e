package fit

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmsim/olmsim/catalog"
)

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
		if field(old) != field(next) && field(old) != "" && field(next) != "" { // A sketch may leave it out.
			o := next.obstacle(kind, true)
			o.Old, o.New = field(old), field(next)
			found = append(found, o)
		}
	}
	return found
}

func (c comparison) scopesAgainstCluster() (found []Obstacle) {
	for _, next := range c.next.CRDs {
		if scope := c.Scopes[next.Name]; scope != "" && scope != next.Scope {
			o := next.obstacle(CRDScopeChanged, true)
			o.Old, o.New = scope, next.Scope
			found = append(found, o)
		}
	}
	return found
}

func (c comparison) droppedVersions() (found []Obstacle) {
	add := func(stored StoredVersion, fails bool) {
		if c.next.drops(stored) {
			o := c.next.CRD(stored.CRD).obstacle(StoredVersionDropped, fails)
			o.Stored = stored
			found = append(found, o)
		}
	}
	for _, stored := range c.Stored {
		add(stored, true)
	}
	for _, stored := range c.OnceStored {
		if !slices.ContainsFunc(c.Stored, func(sure StoredVersion) bool { return compareStored(sure, stored) == 0 }) {
			add(stored, false)
		}
	}
	return found
}

func (c comparison) narrowedSchemas() (found []Obstacle) {
	// OLM v1 compares the schemas. OLM v0 only tests the custom resources that exist.
	preflight := c.OLM.ComparesSchemas() && !WithoutOLM(c.To)
	compare := c.library.Narrowings
	if preflight {
		compare = c.library.preflight
	}
	for old, next := range c.updatedCRDs() {
		for _, narrowing := range compare(old, next) {
			defaultMends := narrowing.Defaulted && (narrowing.Untested || WithoutOLM(c.To))
			if !narrowing.Harmless && !defaultMends {
				o := next.obstacle(SchemaNarrowed, preflight)
				o.Narrowing = narrowing
				found = append(found, o)
			}
		}
	}
	return found
}

func (c comparison) removedCRDs() (found []Obstacle) {
	if c.OLM.DeletesDroppedCRDs() {
		return c.deletedCRDs()
	}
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
		refusesAnyCopy := !c.OLM.CreatesCSVs() && !WithoutOLM(c.To) && earlier != last
		if earlier.Err != nil || earlier.Definition.Same(last.Definition) && !refusesAnyCopy {
			continue
		}
		sameNames := earlier.Scope == last.Scope && earlier.Kind == last.Kind
		replaceable := sameNames && slices.Contains(last.Versions, earlier.Storage)
		o := last.obstacle(CRDCopiesDiffer, !replaceable || refusesAnyCopy)
		o.OtherCopy = earlier.Position
		found = append(found, o)
	}
	return found
}

func (c comparison) changedSelectors() (found []Obstacle) {
	for old, next := range c.updatedWorkloads() {
		if old.Selector != nil && next.Selector != nil && !equality.Semantic.DeepEqual(old.Selector, next.Selector) {
			o := next.obstacle(SelectorChanged, true)
			o.Outcome = CSVFails
			o.Old, o.New = selectorText(old.Selector), selectorText(next.Selector)
			found = append(found, o)
		}
	}
	return found
}

// selectorText spells a selector as kubectl does, which tells a label from an expression that means the same.
func selectorText(selector *metav1.LabelSelector) string { return metav1.FormatLabelSelector(selector) }

func (c comparison) changedRoleRefs() (found []Obstacle) {
	for _, next := range c.next.Bindings {
		for _, old := range c.old.Bindings {
			if old.Kind == next.Kind && old.Name == next.Name && old.Role() != next.Role() {
				found = append(found, Obstacle{
					Kind: RoleRefChanged, Fails: true, Name: next.Name, ObjectKind: next.Kind, Position: next.Position,
					Old: old.Role(), New: next.Role(),
				})
			}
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
