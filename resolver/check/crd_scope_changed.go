package check

import (
	"fmt"
)

var crdScopeChanged = &Rule{
	ID:       "crd-scope-changed",
	Severity: Error,
	Doc:      "An upgrade that changes a CRD from Namespaced to Cluster, or back.",
	run: func(p *pass) {
		for u := range p.upgrades() {
			for old, next := range u.crdChanges() {
				if old.Spec.Scope != next.Spec.Scope {
					p.report(u.at(next.position, next.name, func(all folded) string {
						return fmt.Sprintf("%s makes the CRD %s %s, which is %s in %s. %s. %s",
							all.bundles(), next.name, next.Spec.Scope, old.Spec.Scope, all.sources(), u.failure(), u.recreateCRD())
					}))
				}
			}
		}
	},
}
