package check

import (
	"github.com/olmsim/olmsim/internal/declared"
	"github.com/olmsim/olmsim/resolver/cluster"
)

var openShiftVersion = &Rule{
	ID:       "openshift-version",
	Severity: Error,
	Doc:      "An olm.maxOpenShiftVersion below the cluster's version, or a com.redhat.openshift.versions that leaves it out." + severityOfFit,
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
				at := b.Position
				if len(b.MaxOpenShiftVersion) > 0 {
					at = b.MaxOpenShiftVersion[0].Position
				}
				p.reportUnfit(pkg, b, cluster.OpenShiftRelease, at, "Publish a release for those clusters, or do not offer this one to them.")
				if _, err := declared.OpenShiftVersions(b); err != nil {
					p.report(observation{severity: Warning, pkg: pkg.Name, bundle: b, position: at, cause: err.Error(), say: func(all folded) string {
						return all.bundles() + " " + all.verb(err.Error()) + ", so it is not known which catalogs list it. Use one of those forms."
					}})
				}
			}
		}
	},
}
