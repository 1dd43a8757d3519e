package check

import (
	"fmt"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/resolver/finding"
)

var invalidMinKubeVersion = &Rule{
	ID:         "invalid-min-kube-version",
	Severity:   finding.Error,
	Doc:        "A minKubeVersion that is not MAJOR.MINOR.PATCH. 1.21 passes opm validate, and hangs in OLM.",
	needs:      []*need{needsCSV},
	perRelease: true,
	run: func(p *pass) {
		for _, b := range p.bundlesWith(hasCSV) {
			if _, err := b.MinKube(); err == nil {
				continue
			}
			written, right := b.CSV.MinKubeVersion, "MAJOR.MINOR.PATCH"
			if meant, err := semver.ParseTolerant(written); err == nil {
				right = meant.String()
			}
			o := observation{bundle: b, position: b.CSV.Position, cause: written}
			if !p.OLM.CreatesCSVs() {
				o.severity = finding.Warning
			}
			o.message = func(all summary) string {
				if !p.OLM.CreatesCSVs() {
					return fmt.Sprintf("%s %q. OLM v1 does not read it, but OLM v0 cannot parse it. Write %s.", all.sentence("has the minKubeVersion"), written, right)
				}
				return fmt.Sprintf("%s %q, which OLM cannot parse. "+
					"Whoever installs or upgrades to %s gets a CSV that stays Pending, on any cluster. Write %s.",
					all.sentence("has the minKubeVersion"), written, all.them(), right)
			}
			p.report(o)
		}
	},
}
