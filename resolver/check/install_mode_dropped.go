package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var installModeDropped = &Rule{
	ID:       "install-mode-dropped",
	Severity: finding.Warning,
	Doc:      "An upgrade to a bundle that lacks an install mode of the one before.",
	needs:    []*need{needsCSV, needsSoundPackage},
	run: func(p *pass) {
		if !p.OLM.IsNamespaced() {
			return // The one mode that OLM v1 needs is for refused-by-v1.
		}
		for _, pkg := range p.soundPackages() {
			for _, e := range p.edges(pkg.Package) {
				dropped := phrase.And(droppedModes(e.From.CSV, e.To.Bundle.CSV))
				if dropped == "" {
					continue
				}
				p.report(observation{
					channel: e.Channel.Name, bundle: e.To.Bundle, from: e.From, position: e.To.Position, cause: dropped,
					message: func(all summary) string {
						return fmt.Sprintf("%s %s, which %s had. Users who upgrade in such a mode get a Failed CSV, which blocks their namespace. "+
							"Keep the mode, or have them change their OperatorGroup first.", all.sentence("drops"), dropped, all.origins())
					},
				})
			}
		}
	},
}

func droppedModes(from, to *catalog.CSV) []string {
	if from == nil || to == nil || to.InstallModes == nil {
		return nil
	}
	modes := slices.Sorted(slices.Values(from.InstallModes))
	return slices.DeleteFunc(modes, func(mode string) bool { return slices.Contains(to.InstallModes, mode) })
}
