package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/phrase"
)

var installModeDropped = &Rule{
	ID:       "install-mode-dropped",
	Severity: Warning,
	Doc:      "An upgrade to a bundle that lacks an install mode of the one before.",
	run: func(p *pass) {
		p.countLacking(csvMetadata, hasCSV)
		for _, pkg := range p.soundPackages() {
			for m := range p.moves(pkg) {
				from, to := m.from.CSV, m.to.Bundle.CSV
				if from == nil || to == nil || to.InstallModes == nil {
					continue
				}
				dropped := slices.DeleteFunc(slices.Sorted(slices.Values(from.InstallModes)), func(mode string) bool { return slices.Contains(to.InstallModes, mode) })
				if len(dropped) == 0 {
					continue
				}
				p.report(observation{pkg: pkg.Name, channel: m.channel.Name, bundle: m.to.Bundle, from: m.from, position: m.to.Position, cause: phrase.And(dropped),
					say: func(all folded) string {
						return fmt.Sprintf("%s %s %s, which %s had. Users who upgrade in such a mode get a Failed CSV, which blocks their namespace. "+
							"Keep the mode, or have them change their OperatorGroup first.", all.bundles(), all.verb("drops"), phrase.And(dropped), all.sources())
					}})
			}
		}
	},
}
