package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

const severityOfFit = " An error on a channel's head, otherwise a warning."

var minKubeVersion = &Rule{
	ID:         "min-kube-version",
	Severity:   finding.Error,
	Doc:        "A minKubeVersion above the cluster's version." + severityOfFit,
	needs:      []*need{needsVersion, needsCSV},
	perRelease: true,
	run: func(p *pass) {
		const advice = "Lower the minKubeVersion, or publish only to catalogs for newer clusters."
		kinds := []reason.Kind{reason.KubeTooOld}
		if !p.runs(invalidMinKubeVersion) {
			kinds = append(kinds, reason.KubeUnreadable)
		}
		for pkg, b := range p.bundlesWith(hasCSV) {
			p.reportUnfit(pkg, b, p.clustersFor(b), advice, kinds...)
		}
	},
}

var nativeAPI = &Rule{
	ID:         "native-api",
	Severity:   finding.Error,
	Doc:        "An entry of nativeAPIs that the cluster does not serve." + severityOfFit,
	needs:      []*need{needsVersion, needsCSV},
	perRelease: true,
	run: func(p *pass) {
		const advice = "Take it out of nativeAPIs or, if your clusters serve it, say so with --api."
		for pkg, b := range p.bundlesWith(hasCSV) {
			p.reportUnfit(pkg, b, p.clustersFor(b), advice, reason.NativeAPI)
		}
	},
}

var apiNotServed = &Rule{
	ID:       "api-not-served",
	Severity: finding.Error,
	Doc: "A manifest of a built-in API that the cluster does not serve, not yet or no longer, or of a kind that its OpenShift is too old to install." + severityOfFit +
		" A warning too for an API that the cluster is not known to have, such as ServiceMonitor on plain Kubernetes.",
	needs:      []*need{needsManifestList},
	perRelease: true,
	run: func(p *pass) {
		const advice = "Move the manifest to an API that is served, or do not publish it for those clusters."
		for pkg, b := range p.bundlesWith(listsManifests) {
			p.reportUnfit(pkg, b, p.clustersFor(b), advice, reason.ManifestAPI)
			p.reportUnfit(pkg, b, p.clustersFor(b), "Have the operator create it, or do not publish it for those clusters.", reason.KindTooNew)
			if p.hasVersion() && !fit.WithoutOLM(b) {
				p.reportUnknownAPIs(b)
			}
		}
	},
}

var architecture = &Rule{
	ID:         "architecture",
	Severity:   finding.Error,
	Doc:        "A bundle that supports none of the cluster's architectures." + severityOfFit,
	needs:      []*need{needsArchitecture, needsCSV},
	perRelease: true,
	run: func(p *pass) {
		const advice = "Build for that architecture, and label the CSV operatorframework.io/arch.NAME: supported."
		for pkg, b := range p.bundlesWith(hasCSV) {
			p.reportUnfit(pkg, b, p.Clusters, advice, reason.Architecture)
		}
	},
}

// reportUnfit reports the reasons of some kinds for which a bundle does not fit some clusters.
func (p *pass) reportUnfit(pkg *catalog.Package, b *catalog.Bundle, clusters []*cluster.Cluster, advice string, kinds ...reason.Kind) {
	for _, on := range clusters {
		for _, r := range on.Fit(b).Reasons {
			if !slices.Contains(kinds, r.Detail.Kind) {
				continue
			}
			o := observation{bundle: b, cluster: on, position: positionOf(b, r.Detail), cause: causeOf(r.Detail)}
			o.message = func(all summary) string {
				fate := fateOf(solve.Pick{OLM: p.OLM, Fit: cluster.Fit{Reasons: []cluster.Reason{r}}})
				harm := fmt.Sprintf("OLM picks %s all the same, and the operator %s", all.them(), fate)
				if fit.WithoutOLM(b) {
					harm = "applying it fails"
				}
				return fmt.Sprintf("%s %s. On %s, %s. %s", all.heads(), all.verb(r.Detail.General()), all.clusters(), harm, advice)
			}
			p.reportByChannel(pkg, o, finding.Error, finding.Warning)
		}
	}
}

// reportByChannel reports an observation for each channel of which its bundle is the head, or else once.
func (p *pass) reportByChannel(pkg *catalog.Package, o observation, atHead, elsewhere finding.Severity) {
	channels := p.channelsHeadedBy(pkg, o.bundle)
	o.severity = atHead
	for _, c := range channels {
		o.channel = c.Name
		p.report(o)
	}
	if len(channels) > 0 {
		return
	}
	if len(pkg.Channels) > 0 {
		o.severity = elsewhere
	}
	p.report(o)
}

// causeOf leaves out what differs from one cluster version to the next.
func causeOf(d reason.Detail) string {
	d.Absence.Successor = ""
	return d.General()
}

// fateOf says what becomes of a pick, as a predicate: "stays Pending".
func fateOf(pick solve.Pick) string { return wording.Fate(lifecycle.FateOf(pick)) }

// positionOf returns where a bundle declares what a detail is about.
func positionOf(b *catalog.Bundle, d reason.Detail) catalog.Position {
	switch d.Kind {
	case reason.ManifestAPI, reason.ManifestUnknown, reason.KindTooNew:
		for _, m := range b.Manifests {
			if m.API == d.API {
				return m.Position
			}
		}
	case reason.OpenShiftTooNew:
		return b.MaxOpenShiftVersion[0].Position
	case reason.KubeTooOld, reason.KubeUnreadable, reason.NativeAPI, reason.Architecture:
		return b.CSV.Position
	}
	return b.Position
}

// reportUnknownAPIs reports the manifests of APIs that neither the cluster nor a dependency is known to provide.
func (p *pass) reportUnknownAPIs(b *catalog.Bundle) {
	for _, on := range p.clustersFor(b) {
		for _, d := range on.Fit(b).Doubts {
			required := slices.ContainsFunc(b.Requirements, func(r *catalog.Requirement) bool { return r.API == d.API })
			if d.Kind != reason.ManifestUnknown || required || !fit.Installs(d.API.Kind, p.OLM) {
				continue
			}
			p.report(observation{
				severity: finding.Warning, bundle: b, cluster: on, position: positionOf(b, d), cause: "unknown API", detail: d.API.String(),
				message: func(all summary) string {
					return fmt.Sprintf("%s of %s, which %s is not known to serve. The install fails on a cluster that lacks it. "+
						"Have the operator create it where it can or, if your clusters serve it, say so with --api.",
						all.sentence("has a manifest"), all.details(4), all.clusters())
				},
			})
		}
	}
}
