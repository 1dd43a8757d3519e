package check

import (
	"fmt"
)

var workloadRecreated = &Rule{
	ID:       "workload-recreated",
	Severity: Note,
	Doc:      "An upgrade of a Deployment whose strategy is Recreate, so that the rollout is not rolling.",
	run: func(p *pass) {
		for u := range p.upgrades() {
			for _, next := range u.workloadChanges() {
				if !next.Recreates() {
					continue
				}
				o := u.at(next.position, "", func(all folded) string {
					return fmt.Sprintf("On an upgrade to %s, the Deployment %s stops before its new pods start, since its strategy is Recreate. Use RollingUpdate if it must not be down.",
						all.bundles(), next.Name)
				})
				o.cause = next.Name
				p.report(o)
			}
		}
	},
}
