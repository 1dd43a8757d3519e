package fit

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/fit/crd"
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
	SelectorChanged                  // a workload's selector cannot be updated
	RoleRefChanged                   // a binding's roleRef cannot be updated
	FieldImmutable                   // another field of an object cannot be updated
	ResourcesInvalid                 // custom resources on the cluster do not fit a CRD's new schema; only Resources.Test finds it
	WorkloadRecreated                // a Deployment stops before its new pods start

	// The kinds from here on lie in one bundle, so they stop a first install too.

	CRDCopiesDiffer     // the release has two different copies of a CRD
	InvalidCSV          // OLM or the API server refuses a field of the CSV
	InvalidWebhook      // OLM or the API server refuses one of the CSV's webhooks
	OwnedCRDMissing     // the CSV owns a CRD, or a version of one, that the bundle does not serve
	RequiredCRDUnlisted // the CSV requires a CRD for which the catalog has no olm.gvk.required
	InvalidObject       // the API server refuses a manifest's metadata, a Service, a role or a binding, or cannot decode it
	InvalidWorkload     // every API server refuses a pod template
	UnsupportedKind     // OLM does not install manifests of this kind
	BundleTooLarge      // the bundle does not fit in the ConfigMap that OLM unpacks it into
	kindCount
)

// InBundle reports whether obstacles of the kind lie in one bundle, whatever it is an upgrade from.
func (k Kind) InBundle() bool { return k >= CRDCopiesDiffer }

// Outcome is where OLM v0 stops when it meets an obstacle.
type Outcome int

// The outcomes.
const (
	PlanFails    Outcome = iota // the InstallPlan fails, or none is made
	StaysPending                // the InstallPlan completes, and the CSV stays Pending
	CSVFails                    // the InstallPlan completes, and the CSV fails
)

// Obstacle is something that stops an install or an upgrade, or makes it risky.
type Obstacle struct {
	Kind Kind
	// Fails is set if the install or upgrade surely fails.
	// Otherwise that depends on the cluster's objects, or the obstacle only does harm.
	Fails bool
	// OLM is the generation that meets it. One that creates no CSVs gives it no Outcome.
	OLM     olm.Generation
	Outcome Outcome
	// Name is that of the object in question.
	Name string
	// ObjectKind is that object's kind. For a CRD it is the kind that the CRD defines.
	ObjectKind string
	// Position is in the new release.
	Position catalog.Position

	// Old and New are the two values of a field that cannot be updated.
	Old, New string
	// Field is set for FieldImmutable.
	Field string
	// Invalid is set for ResourcesInvalid.
	Invalid []InvalidResource
	// Stored is set for StoredVersionDropped.
	Stored StoredVersion
	// Narrowing is set for SchemaNarrowed.
	Narrowing crd.Narrowing
	// OtherCopy is set for CRDCopiesDiffer.
	OtherCopy catalog.Position
	// Refusal is set for the Invalid kinds and for OwnedCRDMissing, as "FIELD: what is wrong".
	Refusal string
	// Omission is set where the refusal is of something that is left out, as it is in a sketch.
	Omission bool
	// API is set for RequiredCRDUnlisted. The CSV stays Pending unless the cluster serves it.
	// For UnsupportedKind it is set where the manifest is a resource of one of the bundle's own CRDs.
	API catalog.API
	// Size is set for BundleTooLarge, in bytes.
	Size int
}

// Destroys reports whether the upgrade goes through, and deletes a CRD with its resources.
func (o Obstacle) Destroys() bool { return o.Kind == CRDRemoved && o.OLM.DeletesDroppedCRDs() }

// FailsPlan reports whether it is the InstallPlan that the obstacle stops, and not the CSV.
func (o Obstacle) FailsPlan() bool { return o.Outcome == PlanFails }

// Verdict says whether an install or an upgrade would go through.
type Verdict struct {
	// Checked is false if the manifests of one of the bundles were not loaded.
	// Obstacles then has those that the other bundle shows by itself.
	Checked   bool
	Obstacles []Obstacle
	// Sketchy is set by Install where a sketch leaves out something that OLM demands, which was let pass.
	Sketchy bool
}

// Fails reports whether the install or upgrade surely fails.
func (v Verdict) Fails() bool {
	return slices.ContainsFunc(v.Obstacles, func(o Obstacle) bool { return o.Fails })
}

type verdictKey struct {
	from, to   *catalog.Bundle
	generation olm.Generation
}

// Install judges a first install under OLM v0 or v1. A sketch is judged on all that it holds, and not on what it leaves out.
// The verdict leaves out RequiredCRDUnlisted, which only the cluster's CRDs can decide.
func (l *Library) Install(b *catalog.Bundle, generation olm.Generation) Verdict {
	if !HasManifests(b) {
		return Verdict{}
	}
	return l.verdicts.Get(verdictKey{nil, b, generation}, func() Verdict {
		verdict, m := Verdict{Checked: true}, l.Manifests(b)
		for kind := CRDCopiesDiffer; kind < kindCount; kind++ {
			// Without a CSV, the manifests are a few of a bundle's, given for their APIs.
			if applies := kind == CRDCopiesDiffer || m.CSV != nil; applies && kind != RequiredCRDUnlisted {
				verdict.Obstacles = append(verdict.Obstacles, l.Obstacles(Upgrade{To: b, OLM: generation}, kind)...)
			}
		}
		isLetPass := func(o Obstacle) bool { return m.Sketch && o.Omission }
		verdict.Sketchy = slices.ContainsFunc(verdict.Obstacles, isLetPass)
		verdict.Obstacles = slices.DeleteFunc(verdict.Obstacles, isLetPass)
		return verdict
	})
}

// Upgrade judges an upgrade under OLM v0 or v1, on a cluster that has stored only what from stores.
// The verdict includes that of Install, and is that alone if from is nil.
func (l *Library) Upgrade(from, to *catalog.Bundle, generation olm.Generation) Verdict {
	if from == nil {
		return l.Install(to, generation)
	}
	if !HasManifests(from) || !HasManifests(to) {
		return Verdict{Obstacles: l.Install(to, generation).Obstacles}
	}
	return l.verdicts.Get(verdictKey{from, to, generation}, func() Verdict {
		var obstacles []Obstacle
		upgrade := Upgrade{From: from, To: to, OLM: generation, Stored: l.Stores(from)}
		for kind := range CRDCopiesDiffer {
			obstacles = append(obstacles, l.Obstacles(upgrade, kind)...)
		}
		return Verdict{Checked: true, Obstacles: append(obstacles, l.Install(to, generation).Obstacles...)}
	})
}

// Fails is Upgrade(from, to, generation).Fails(). It spares OLM v0 the comparison of schemas, which is most
// of the work, and there shows only risks.
func (l *Library) Fails(from, to *catalog.Bundle, generation olm.Generation) bool {
	verdict := Verdict{Obstacles: slices.Clip(l.Install(to, generation).Obstacles)}
	for kind := range CRDCopiesDiffer {
		if HasManifests(from) && HasManifests(to) && (generation.ComparesSchemas() || kind != SchemaNarrowed) {
			verdict.Obstacles = append(verdict.Obstacles, l.Obstacles(Upgrade{From: from, To: to, OLM: generation, Stored: l.Stores(from)}, kind)...)
		}
	}
	return verdict.Fails()
}

// Upgrade is a move from one bundle to another on some cluster.
type Upgrade struct {
	// From may be nil, or lack its manifests. Only what lies in To, or between To and the cluster, is then found.
	From, To *catalog.Bundle
	OLM      olm.Generation
	// Stored is what the cluster has stored.
	Stored []StoredVersion
	// OnceStored is what an earlier release has stored, and a release on the way may have migrated.
	OnceStored []StoredVersion
	// Scopes has the scope of CRDs that are on the cluster, by name.
	Scopes map[string]string
}

// Obstacles returns the obstacles of one kind.
func (l *Library) Obstacles(u Upgrade, kind Kind) []Obstacle {
	found := l.find(u, kind)
	for i := range found {
		found[i].OLM = u.OLM
		if kind == CRDRemoved && WithoutOLM(u.To) { // Applying plain manifests deletes nothing.
			found[i].OLM = olm.V0
		}
	}
	return found
}

func (l *Library) find(u Upgrade, kind Kind) []Obstacle {
	c := comparison{Upgrade: u, library: l, old: l.Manifests(u.From), next: l.Manifests(u.To)}
	switch kind {
	case CRDScopeChanged:
		return append(c.immutableField(kind, func(d *CRD) string { return d.Scope }), c.scopesAgainstCluster()...)
	case CRDKindChanged:
		return c.immutableField(kind, func(d *CRD) string { return d.Kind })
	case StoredVersionDropped:
		return c.droppedVersions()
	case SchemaNarrowed:
		return c.narrowedSchemas()
	case CRDRemoved:
		return c.removedCRDs()
	case SelectorChanged:
		return c.changedSelectors()
	case RoleRefChanged:
		return c.changedRoleRefs()
	case FieldImmutable:
		return c.changedImmutableFields()
	case ResourcesInvalid:
		return nil
	case WorkloadRecreated:
		return c.recreatedWorkloads()
	case CRDCopiesDiffer:
		return c.differingCopies()
	}
	install := installation{bundle: u.To, Manifests: c.next, generation: u.OLM, kind: kind}
	return install.obstacles()
}
