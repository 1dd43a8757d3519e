package check

import (
	"github.com/olmsim/olmsim/resolver/cluster"
)

var architecture = &Rule{
	ID:       "architecture",
	Severity: Error,
	Doc:      "A bundle that supports none of the cluster's architectures." + severityOfFit,
	run: func(p *pass) {
		if len(p.Clusters) == 0 || !p.Clusters[0].HasArchitectures() {
			p.lack("no architecture was given")
			return
		}
		for pkg, b := range p.bundlesWith(csvMetadata, hasCSV) {
			p.reportUnfit(pkg, b, cluster.Architecture, b.CSV.Position, "Build for that architecture, and label the CSV operatorframework.io/arch.NAME: supported.")
		}
	},
}
