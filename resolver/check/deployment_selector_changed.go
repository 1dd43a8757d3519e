package check

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
)

var deploymentSelectorChanged = &Rule{
	ID:       "deployment-selector-changed",
	Severity: Error,
	Doc:      "An upgrade in which a Deployment, StatefulSet or DaemonSet keeps its name and changes its selector, even to one that means the same.",
	run: func(p *pass) {
		for u := range p.upgrades() {
			for old, next := range u.workloadChanges() {
				if old.Selector == nil || next.Selector == nil || equality.Semantic.DeepEqual(old.Selector, next.Selector) {
					continue
				}
				o := u.at(next.position, next.Name, func(all folded) string {
					return fmt.Sprintf("%s gives the %s %s another selector than it has in %s. %s. Keep the selector or rename the %[2]s; users who are stuck must delete it.",
						all.bundles(), next.Kind, next.Name, all.sources(), u.failure())
				})
				o.detail = next.Name
				p.report(o)
			}
		}
	},
}
