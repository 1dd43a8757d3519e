package check

import (
	"slices"

	"github.com/olmsim/olmsim/internal/declared"
	"github.com/olmsim/olmsim/resolver/cluster"
)

var minKubeVersion = &Rule{
	ID:       "min-kube-version",
	Severity: Error,
	Doc:      "A minKubeVersion above the cluster's version." + severityOfFit,
	run: func(p *pass) {
		if !p.needsVersion() {
			return
		}
		for pkg, b := range p.bundlesWith(csvMetadata, hasCSV) {
			if _, err := declared.MinKube(b); err == nil || !slices.Contains(p.input.Rules, invalidMinKubeVersion) {
				p.reportUnfit(pkg, b, cluster.MinKubeVersion, b.CSV.Position, "Lower the minKubeVersion, or publish only to catalogs for newer clusters.")
			}
		}
	},
}
