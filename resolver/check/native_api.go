package check

import (
	"github.com/olmsim/olmsim/resolver/cluster"
)

var nativeAPI = &Rule{
	ID:       "native-api",
	Severity: Error,
	Doc:      "An entry of nativeAPIs that the cluster does not serve." + severityOfFit,
	run: func(p *pass) {
		if !p.needsVersion() {
			return
		}
		for pkg, b := range p.bundlesWith(csvMetadata, hasCSV) {
			p.reportUnfit(pkg, b, cluster.NativeAPI, b.CSV.Position, "Take it out of nativeAPIs or, if your clusters serve it, say so with --api.")
		}
	},
}
