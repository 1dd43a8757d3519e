package check

import (
	"fmt"

	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var versionRegression = &Rule{
	ID:       "version-regression",
	Severity: finding.Warning,
	Doc:      "An upgrade to a lower version. OLM follows edges, whatever the versions.",
	needs:    []*need{needsSoundPackage},
	run: func(p *pass) {
		if !p.OLM.FollowsReplacesChain() {
			return // OLM v1 goes by versions.
		}
		for _, pkg := range p.soundPackages() {
			for _, e := range p.edges(pkg.Package) {
				if e.To.Bundle.Version.LT(e.From.Version) {
					p.reportRegression(e)
				}
			}
		}
	},
}

func (p *pass) reportRegression(e index.Upgrade) {
	from, to := e.From.Version, e.To.Bundle.Version
	onlySuffix := to.FinalizeVersion() == from.FinalizeVersion() && len(from.Pre) == 0
	hint := phrase.If(onlySuffix, ` (a suffix after "-" makes a pre-release)`)
	p.report(observation{
		channel: e.Channel.Name, bundle: e.To.Bundle, from: e.From, position: e.To.Position, cause: e.To.Name,
		message: func(all summary) string {
			return fmt.Sprintf("In %s, OLM moves users of %s down to %s%s by its %s, and OLM v1 does not. "+
				"Remove that edge, or publish the change under a higher version.",
				all.channels(), all.origins(), e.To.Bundle.VersionString(), hint, e.To.EdgeFrom(e.From))
		},
	})
}
