package check

import (
	"fmt"
)

var crdCopiesDiffer = &Rule{
	ID:       "crd-copies-differ",
	Severity: Error,
	Doc:      "Two copies of one CRD in a release that disagree. An error where the second cannot replace the first, otherwise a warning.",
	run: func(p *pass) {
		for c := range p.releases() {
			for _, each := range c.crds {
				last := c.crd(each.name)
				if each.CRD == nil || each.Same(last.CRD) {
					continue
				}
				severity, harm := Warning, "Users get whichever is applied last."
				if each.Spec.Scope != last.Spec.Scope || each.Spec.Names.Kind != last.Spec.Names.Kind || last.Version(each.Storage()) == nil {
					severity, harm = Error, "The API server refuses to replace one with the other, so the install fails."
				}
				p.report(observation{severity: severity, pkg: c.Package, bundle: c.Bundle, position: last.position, cause: each.name, say: func(all folded) string {
					return fmt.Sprintf("%s %s of the CRD %s; the other is at %s. %s Keep one.", all.bundles(), all.verb("has two different copies"), each.name, each.position, harm)
				}})
			}
		}
	},
}
