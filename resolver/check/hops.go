package check

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/wording/finding"
)

// Hops applies the rules for upgrade edges to one upgrade at a time. It is safe for concurrent use.
type Hops struct {
	v1      bool
	library *fit.Library
}

// NewHops judges as OLM v1 does if v1 is set.
func NewHops(v1 bool) *Hops { return &Hops{v1, new(fit.Library)} }

// Hop is the verdict on one upgrade.
type Hop struct {
	// Checked is false if the manifests of either bundle were not loaded.
	Checked bool
	// Findings leaves out changed selectors, since deleting the Deployments gets past those.
	Findings []Finding
	// Deployments names those whose selector changes.
	Deployments []string
}

// Check judges an upgrade, for a cluster that has stored only the CRD versions that from stores.
func (h *Hops) Check(from, to *catalog.Bundle) Hop {
	worded := finding.OfHop(from, to, h.library.Upgrade(from, to, h.v1))
	hop := Hop{Checked: worded.Checked, Deployments: worded.Deployments}
	for _, f := range worded.Findings {
		hop.Findings = append(hop.Findings, Finding{
			Rule: f.Rule, Severity: Severity(f.Severity), Message: f.Message, Position: f.Position,
			Package: to.Package, Bundle: to.Name, Bundles: []string{to.Name}, Channels: []string{},
			Occurrences: []Occurrence{{Bundle: to, From: from, Position: f.Position}},
		})
	}
	return hop
}

// Definition is the versions of one of a bundle's CRDs.
type Definition struct {
	Name, Storage string
	Versions      []string
}

// Definitions returns a bundle's CRDs, if its manifests were loaded. The bundle may be nil.
func (h *Hops) Definitions(b *catalog.Bundle) []Definition {
	var all []Definition
	for _, d := range h.library.CRDs(b) {
		all = append(all, Definition{Name: d.Name, Storage: d.Storage, Versions: slices.Clone(d.Versions)})
	}
	return all
}

// MayHaveStored returns, by CRD, the versions that a cluster can have stored on its way to one of
// a package's bundles.
func (h *Hops) MayHaveStored(pkg *catalog.Package, b *catalog.Bundle) map[string][]string {
	return fit.ByCRD(h.library.MayHaveStored(pkg, b))
}
