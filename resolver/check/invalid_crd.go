package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/phrase"
)

var invalidCRD = &Rule{
	ID:       "invalid-crd",
	Severity: Error,
	Doc:      "A CRD that the API server refuses, by that server's own validation. Of a v1beta1 CRD, the schema is not judged.",
	run: func(p *pass) {
		// All are read first, so that they can be validated side by side.
		releases := slices.Collect(p.releases())
		p.library.validateAll()
		for _, c := range releases {
			for _, each := range c.crds {
				for _, refusal := range each.refusals() {
					for _, on := range p.servers(c.Bundle) {
						if on.KubeMinor() < refusal.Since {
							continue
						}
						p.report(observation{pkg: c.Package, bundle: c.Bundle, cluster: on, position: each.position, cause: each.name, detail: refusal.Text, say: func(all folded) string {
							return fmt.Sprintf("%s refuses the CRD %s of %s, so the install or upgrade fails. Mend %s.",
								all.clusters(), each.name, all.bundles(), phrase.And(phrase.Few(all.details(), 3)))
						}})
					}
				}
			}
		}
	},
}
