package check

import (
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

// Hops applies the rules for upgrade edges to one upgrade at a time. It is not safe for concurrent use.
type Hops struct {
	v1      bool
	library *library
	known   map[[2]*catalog.Bundle]Hop
}

// NewHops judges as OLM v1 does if v1 is set.
func NewHops(v1 bool) *Hops { return &Hops{v1, newLibrary(), map[[2]*catalog.Bundle]Hop{}} }

// Hop is the verdict on one upgrade.
type Hop struct {
	// Checked is false where either bundle's manifests are not at hand.
	Checked bool
	// Findings has no error that deleting the Deployments does away with.
	Findings    []Finding
	Deployments []string
}

var edgeRules = []*Rule{
	crdScopeChanged, crdImmutableField, crdStoredVersionRemoved, crdSchemaNarrowed, crdRemoved, crdCopiesDiffer,
	deploymentSelectorChanged, workloadRecreated,
}

// Check judges an upgrade, for a cluster that has stored only the CRD versions that from stores.
func (h *Hops) Check(from, to *catalog.Bundle) Hop {
	hop, known := h.known[[2]*catalog.Bundle{from, to}]
	if known || !hasManifests(from) || !hasManifests(to) {
		return hop
	}
	lone := func(b *catalog.Bundle) []*catalog.Catalog {
		return []*catalog.Catalog{{Form: catalog.FormBundle, Packages: []*catalog.Package{{Name: b.Package, Bundles: []*catalog.Bundle{b}}}}}
	}
	in := Input{Targets: []Target{{Catalogs: lone(to), Base: lone(from)}}, V1: h.v1, Rules: edgeRules, library: h.library}
	observations, _ := observe(in)
	observations = slices.DeleteFunc(observations, func(o *observation) bool {
		if o.rule == deploymentSelectorChanged {
			hop.Deployments = append(hop.Deployments, o.detail)
		}
		return o.rule == deploymentSelectorChanged
	})
	hop.Checked, hop.Findings = true, group.Map(fold(observations, in.Targets), func(f finding) Finding { return f.Finding })
	h.known[[2]*catalog.Bundle{from, to}] = hop
	return hop
}

// Definition is the versions of one of a bundle's CRDs.
type Definition struct {
	Name, Storage string
	Versions      []string
}

// Definitions returns a bundle's CRDs, as far as its manifests are at hand. The bundle may be nil.
func (h *Hops) Definitions(b *catalog.Bundle) []Definition {
	if b == nil || !hasManifests(b) {
		return nil
	}
	var all []Definition
	for d := range h.library.contentsOf(b).definitions() {
		each := Definition{Name: d.name, Storage: d.Storage()}
		for _, v := range d.Spec.Versions {
			each.Versions = append(each.Versions, v.Name)
		}
		all = append(all, each)
	}
	return all
}

// MayHaveStored returns, by CRD, the versions that a cluster can have stored on its way to one of
// a package's bundles.
func (h *Hops) MayHaveStored(pkg *catalog.Package, b *catalog.Bundle) map[string][]string {
	stored := map[string][]string{}
	for _, v := range slices.SortedFunc(maps.Keys(h.library.storageHistory(pkg)[b]), compareStored) {
		stored[v.crd] = append(stored[v.crd], v.name)
	}
	return stored
}
