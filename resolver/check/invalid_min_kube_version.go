package check

import (
	"fmt"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/internal/declared"
)

var invalidMinKubeVersion = &Rule{
	ID:       "invalid-min-kube-version",
	Severity: Error,
	Doc:      "A minKubeVersion that is not MAJOR.MINOR.PATCH. 1.21 passes opm validate, and hangs in OLM.",
	run: func(p *pass) {
		for pkg, b := range p.bundlesWith(csvMetadata, hasCSV) {
			if _, err := declared.MinKube(b); err == nil {
				continue
			}
			written, mend := b.CSV.MinKubeVersion, "MAJOR.MINOR.PATCH"
			if meant, err := semver.ParseTolerant(written); err == nil {
				mend = meant.String()
			}
			p.report(observation{pkg: pkg.Name, bundle: b, position: b.CSV.Position, cause: written, say: func(all folded) string {
				return fmt.Sprintf("%s %s %q, which OLM cannot parse. Whoever installs or upgrades to %s gets a CSV that stays Pending, on any cluster. Write %s.",
					all.bundles(), all.verb("has the minKubeVersion"), written, all.them(), mend)
			}})
		}
	},
}
