package check

import (
	"fmt"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
	"github.com/olmsim/olmsim/resolver/finding"
)

var openShiftVersion = &Rule{
	ID:       "openshift-version",
	Severity: finding.Warning,
	Doc: "A head whose olm.maxOpenShiftVersion is below the cluster's version: it runs, and holds the cluster back. " +
		"A note for a release that users only pass through. Also a bundle whose com.redhat.openshift.versions leaves out every given cluster, or does not parse.",
	needs:      []*need{needsVersion, needsOpenShift},
	perRelease: true,
	run: func(p *pass) {
		for pkg, b := range p.bundlesWith(anyBundle) {
			for _, on := range p.clustersFor(b) {
				p.checkOpenShiftLimit(pkg, b, on)
			}
			p.checkOpenShiftRange(pkg, b)
		}
	},
}

func (p *pass) checkOpenShiftLimit(pkg *catalog.Package, b *catalog.Bundle, on *cluster.Cluster) {
	if len(b.MaxOpenShiftVersion) == 0 {
		return
	}
	for _, r := range on.Fit(b).Reasons {
		if r.Detail.Kind != reason.OpenShiftTooNew {
			continue
		}
		o := observation{bundle: b, cluster: on, position: positionOf(b, r.Detail), cause: "limit", advice: r.Detail.Wants}
		o.message = func(all summary) string {
			advice := "Publish a release with a higher limit for those clusters."
			if all.newest().severity == finding.Note {
				advice = "That ends with the upgrade to a release with a higher limit."
			}
			return fmt.Sprintf("%s %s %s. On %s the operator runs, and blocks the cluster's next upgrade. %s",
				all.heads(), all.verb("has the olm.maxOpenShiftVersion"), phrase.Or(phrase.Few(all.adviceList(), 4)), all.clusters(), advice)
		}
		o.quiet = len(p.channelsHeadedBy(pkg, b)) == 0
		p.reportByChannel(pkg, o, finding.Warning, finding.Note)
	}
}

// checkOpenShiftRange says nothing of a range that only keeps a bundle out of some catalogs, which is what it is for.
func (p *pass) checkOpenShiftRange(pkg *catalog.Package, b *catalog.Bundle) {
	if _, err := b.OpenShiftRange(); err != nil {
		p.report(observation{bundle: b, position: b.Position, cause: err.Error(), message: func(all summary) string {
			return all.sentence(err.Error()) + ", so it is not known which catalogs list it. Use one of those forms."
		}})
	}
	if len(pkg.Bundles) == 1 && len(p.clustersFor(b)) == 0 {
		for _, on := range p.Clusters {
			p.report(observation{bundle: b, cluster: on, position: b.Position, cause: b.OpenShiftVersions, message: func(all summary) string {
				return fmt.Sprintf("%s for OpenShift %s, so the catalogs for %s do not list it, and it is not checked against those clusters. "+
					"Widen its com.redhat.openshift.versions, or give other versions.", all.sentence("is published"), b.OpenShiftVersions, all.clusters())
			}})
		}
	}
}
