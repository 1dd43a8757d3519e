package check

import (
	"github.com/olmsim/olmsim/resolver/cluster"
)

var openShiftVersion = &Rule{
	ID:       "openshift-version",
	Severity: Error,
	Doc:      "An olm.maxOpenShiftVersion below the cluster's version." + severityOfFit,
	run: func(p *pass) {
		if !p.needsVersion() {
			return
		}
		if !p.Clusters[0].IsOpenShift() {
			p.lack("the cluster is not OpenShift")
			return
		}
		for _, pkg := range p.packages() {
			for _, b := range pkg.Bundles {
				if len(b.MaxOpenShiftVersion) > 0 {
					p.reportUnfit(pkg, b, cluster.OpenShiftRelease, b.MaxOpenShiftVersion[0].Position, "Publish a release with a higher limit, or keep this one out of those clusters' catalogs.")
				}
			}
		}
	},
}
