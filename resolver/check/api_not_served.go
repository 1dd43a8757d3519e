package check

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

var apiNotServed = &Rule{
	ID:       "api-not-served",
	Severity: Error,
	Doc:      "A manifest of a built-in API that the cluster does not serve, not yet or no longer." + severityOfFit,
	run: func(p *pass) {
		for pkg, b := range p.bundlesWith(manifestsAtHand, func(b *catalog.Bundle) bool { return len(b.Manifests) > 0 }) {
			p.reportUnfit(pkg, b, cluster.APINotServed, b.Position, "Move the manifest to an API that is served, or do not publish it for those clusters.")
		}
	},
}
