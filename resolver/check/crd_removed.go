package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
)

var crdRemoved = &Rule{
	ID:       "crd-removed",
	Severity: Warning,
	Doc:      "An upgrade to a release that no longer has a CRD, and does not require it from another operator.",
	run: func(p *pass) {
		for u := range p.upgrades() {
			for old := range u.from.definitions() {
				moved := slices.ContainsFunc(u.to.Requirements, func(r *catalog.Requirement) bool {
					return r.API.Group == old.Spec.Group && r.API.Kind == old.Spec.Names.Kind
				})
				if moved || slices.ContainsFunc(u.to.crds, func(c placedCRD) bool { return c.name == old.name }) {
					continue
				}
				o := u.at(u.to.Position, "", func(all folded) string {
					return fmt.Sprintf("%s no longer has %s, which %s had. What users have of that stays on the cluster with nothing to act on it, and its finalizers hang. "+
						"Keep the CRD until its resources are migrated, or tell users to delete them first.", all.bundles(), phrase.And(phrase.Few(all.details(), 4)), all.sources())
				})
				o.detail = old.name
				p.report(o)
			}
		}
	},
}
