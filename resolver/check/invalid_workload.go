package check

import (
	"fmt"

	"github.com/olmsim/olmsim/internal/phrase"
)

var invalidWorkload = &Rule{
	ID:       "invalid-workload",
	Severity: Error,
	Doc:      "A Deployment, Job or other pod template that the cluster's API server refuses. A warning for a field that it does not know, and drops.",
	run: func(p *pass) {
		for c := range p.releases() {
			for _, w := range c.objects.Workloads {
				for _, on := range p.servers(c.Bundle) {
					verdict := w.Judge(on.KubeMinor())
					report := func(severity Severity, details []string, format string) {
						for _, detail := range details {
							p.report(observation{severity: severity, pkg: c.Package, bundle: c.Bundle, cluster: on, position: w.Position, cause: w.Name + phrase.And(details), detail: detail,
								say: func(all folded) string {
									return fmt.Sprintf(format, all.clusters(), w.Kind, w.Name, all.bundles(), phrase.And(phrase.Few(all.details(), 4)))
								}})
						}
					}
					report(Error, verdict.Problems, "%s refuses the %s %s of %s, so it never runs. Mend %s.")
					report(Warning, verdict.Dropped, "%s silently drops a field of the %s %s of %s, which then runs without it: %s. Check its spelling and place, or require a newer cluster.")
				}
			}
		}
	},
}
