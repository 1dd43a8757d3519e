package advice

// The edits of OLM v1. The extension that they are about is their remedy's.

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

func (t target) extension() *lifecycle.Extension { return t.edit().Extension(t.pkg) }

// forgetResolution drops OLM's report of a resolution that has failed, since it now resolves something else.
func (t target) forgetResolution() {
	if x := t.extension(); x.Seen != nil && x.Seen.Cause.OfResolution() && x.Seen.Cause != lifecycle.CatalogNotServed {
		x.Seen = nil
	}
}

// EditExtension changes what a ClusterExtension asks for. The fields that are zero stay as they are.
type EditExtension struct {
	Extension                 solve.Extension
	Catalog, Channel, Version string
	SelfCertified             bool
	// To is the release that it is meant to end on, or nil.
	To *catalog.Bundle
}

func (EditExtension) harm() harm { return changesSettings }

func (e EditExtension) apply(t target) {
	x := t.extension()
	if e.Catalog != "" {
		x.Catalogs, x.Selects, x.NoCatalog = []string{e.Catalog}, []string{e.Catalog}, false
	}
	if e.Channel != "" {
		x.Channels = []string{e.Channel}
	}
	x.Version = cmp.Or(e.Version, x.Version)
	x.SelfCertified = x.SelfCertified || e.SelfCertified
	t.forgetResolution()
}

// ChooseRelease sets a version, or else a channel, that only a person can name, since the catalogs are not at hand.
type ChooseRelease struct{ ByChannel bool }

func (ChooseRelease) harm() harm { return changesSettings }

func (ChooseRelease) apply(t target) { t.extension().Seen = nil }

// Retry has OLM v1 try again now. It may otherwise back off for a quarter of an hour.
type Retry struct{}

func (Retry) harm() harm   { return harmless }
func (Retry) apply(target) {}

// MendCause is a person's mending of what only OLM's message tells of.
type MendCause struct{ Fault *lifecycle.ExtensionFault }

func (MendCause) harm() harm       { return harmless }
func (e MendCause) apply(t target) { t.state.MendExtension(t.namespace, t.pkg, e.Fault.Cause) }

// CreateNamespace creates the extension's spec.namespace.
type CreateNamespace struct{}

func (CreateNamespace) harm() harm { return harmless }

func (CreateNamespace) apply(t target) {
	t.edit().Missing = false
	t.state.MendExtension(t.namespace, t.pkg, lifecycle.NamespaceMissing)
}

// KeepCRDs annotates CRDs, so that they outlast a release which lacks them. With no kinds, it takes all of the extension's.
type KeepCRDs struct{ Kinds []fit.CustomKind }

func (KeepCRDs) harm() harm { return harmless }

func (e KeepCRDs) apply(t target) {
	for _, k := range e.Kinds {
		t.state.KeepCRD(k.Group, k.Kind)
	}
}

// Adopt gives the extension some objects that exist, and those of Likely that do.
type Adopt struct {
	Objects, Likely []lifecycle.Object
	// Partial is set where there may be more.
	Partial bool
}

func (Adopt) harm() harm       { return changesSettings }
func (e Adopt) apply(t target) { t.state.Adopt(t.namespace, t.pkg, slices.Concat(e.Objects, e.Likely)) }

// LeaveV0 takes an operator away from OLM v0, so that its extension can take over.
type LeaveV0 struct {
	// Removal is a remedy for the state that OLM v0 has.
	Removal Remedy
	// Unfinished names the InstallPlans to wait for first.
	Unfinished []string
}

func (LeaveV0) harm() harm       { return stopsOperator }
func (e LeaveV0) apply(t target) { t.state.Beside = e.Removal.After }

// SkipPreflight turns off the comparison of CRDs, until the upgrade is through.
type SkipPreflight struct{ Refused []fit.Obstacle }

func (SkipPreflight) harm() harm     { return changesSettings }
func (SkipPreflight) apply(t target) { t.extension().SkipPreflight = true }

// Unchecked returns what the preflight would refuse of a remedy's releases, as far as that is known.
func (r Remedy) Unchecked() []fit.Obstacle {
	var refused []fit.Obstacle
	for _, e := range EditsOf[SkipPreflight](r.Edits) {
		refused = append(refused, e.Refused...)
	}
	for _, hop := range r.Hops {
		refused = append(refused, hop.Unchecked...)
	}
	return refused
}

// RecreateDeployments deletes some of the extension's Deployments, so that OLM v1 creates them with their new selectors.
type RecreateDeployments struct{ Names []string }

func (RecreateDeployments) harm() harm       { return changesSettings }
func (e RecreateDeployments) apply(t target) { t.state.DeleteDeployments(t.namespace, t.pkg, e.Names) }

// RepairClusterCatalog has a ClusterCatalog serve its image.
type RepairClusterCatalog struct{ Catalog cluster.Catalog }

func (RepairClusterCatalog) harm() harm       { return harmless }
func (e RepairClusterCatalog) apply(t target) { t.state.ServeClusterCatalog(e.Catalog.Name) }

// DisableClusterCatalog makes a ClusterCatalog Unavailable.
type DisableClusterCatalog struct{ Catalog cluster.Catalog }

func (DisableClusterCatalog) harm() harm { return changesSettings }

func (e DisableClusterCatalog) apply(t target) {
	t.state.DisableClusterCatalog(e.Catalog.Name)
	if x := t.extension(); !x.NotLoaded && t.Catalog(e.Catalog.Name) != nil {
		if len(x.Catalogs) == 0 {
			x.Catalogs = group.Map(t.Catalogs, func(c *catalog.Catalog) string { return c.Name })
		}
		// No catalog has the empty name. An empty list would select them all.
		x.Catalogs = append(group.Filter(x.Catalogs, func(name string) bool { return name != e.Catalog.Name }), "")
	}
}

// DeleteExtension deletes an extension that has installed nothing, and is seen to have no CRD.
type DeleteExtension struct{}

func (DeleteExtension) harm() harm   { return endsUpgrades }
func (DeleteExtension) apply(target) {}

// EditsOf returns those of some edits that have one type.
func EditsOf[T Edit](edits []Edit) []T {
	var found []T
	for _, edit := range edits {
		if e, ok := edit.(T); ok {
			found = append(found, e)
		}
	}
	return found
}

// Has reports whether some edits have one of a type.
func Has[T Edit](edits []Edit) bool { return len(EditsOf[T](edits)) > 0 }
