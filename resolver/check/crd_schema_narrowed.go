package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check/internal/crd"
)

var crdSchemaNarrowed = &Rule{
	ID:       "crd-schema-narrowed",
	Severity: Error,
	Doc:      "An upgrade that removes a field of a CRD, changes its type, requires it, or tightens its bounds or enum. A warning under OLM v0, which tests only the resources that exist; an error under v1, which compares the schemas.",
	run: func(p *pass) {
		for u := range p.upgrades() {
			severity, harm := Warning, "The upgrade fails where a custom resource does not fit the new schema, and what a removed field holds is lost."
			if u.to.plain() {
				harm = "Custom resources that do not fit the new schema can no longer be changed, and what a removed field holds is lost."
			} else if p.input.V1 {
				severity, harm = Error, "OLM v1 refuses the upgrade, even where there are no custom resources."
			}
			for old, next := range u.crdChanges() {
				found := slices.DeleteFunc(slices.Clone(p.narrowings(old, next)), func(n crd.Narrowing) bool { return n.Harmless && severity != Error })
				for _, n := range found {
					o := u.at(next.position, "", func(all folded) string {
						changes := all.details()
						return fmt.Sprintf("%s narrows what %s allowed: %s. %s Make such changes in a new version of the API.",
							all.bundles(), all.sources(), phrase.And(phrase.Few(changes, 4)), harm)
					})
					o.severity, o.detail = severity, fmt.Sprintf("%s %s (%.80s)", next.Spec.Names.Kind, n.Field, n.Change)
					p.report(o)
				}
			}
		}
	},
}

// narrowings compares each pair of definitions once.
func (p *pass) narrowings(old, next *placedCRD) []crd.Narrowing {
	pair := [2]*crd.CRD{old.CRD, next.CRD}
	found, known := p.library.compared[pair]
	if !known {
		found = crd.Narrowings(old.CRD, next.CRD)
		p.library.compared[pair] = found
	}
	return found
}
