package check

import (
	"fmt"
)

var versionRegression = &Rule{
	ID:       "version-regression",
	Severity: Warning,
	Doc:      "An upgrade to a lower version. OLM follows edges, whatever the versions.",
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			for m := range p.moves(pkg) {
				if m.to.Bundle.Version.GTE(m.from.Version) {
					continue
				}
				aside := ""
				if to, from := m.to.Bundle.Version, m.from.Version; to.FinalizeVersion() == from.FinalizeVersion() && len(from.Pre) == 0 {
					aside = ` (a suffix after "-" makes a pre-release)`
				}
				p.report(observation{pkg: pkg.Name, channel: m.channel.Name, bundle: m.to.Bundle, from: m.from, position: m.to.Position, cause: m.to.Name,
					say: func(all folded) string {
						return fmt.Sprintf("In %s, OLM moves users of %s down to %s%s by its %s, and OLM v1 does not. Remove that edge, or publish the change under a higher version.",
							all.channels(), all.sources(), m.to.Bundle.VersionString(), aside, m.to.EdgeFrom(m.from))
					}})
			}
		}
	},
}
