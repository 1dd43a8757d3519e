package check

import (
	"fmt"
)

var crdImmutableField = &Rule{
	ID:       "crd-immutable-field",
	Severity: Error,
	Doc:      "An upgrade that changes a CRD's kind. Its group and plural are fixed by its name.",
	run: func(p *pass) {
		for u := range p.upgrades() {
			for old, next := range u.crdChanges() {
				if was, now := old.Spec.Names.Kind, next.Spec.Names.Kind; was != now {
					p.report(u.at(next.position, next.name, func(all folded) string {
						return fmt.Sprintf("%s changes spec.names.kind of the CRD %s to %s, from %s in %s. %s. %s",
							all.bundles(), next.name, now, was, all.sources(), u.failure(), u.recreateCRD())
					}))
				}
			}
		}
	},
}
