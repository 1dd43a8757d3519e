package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/finding"
)

var invalidRange = &Rule{
	ID:       "invalid-range",
	Severity: finding.Error,
	Doc:      "A skipRange, or the range of a required package, that does not parse.",
	run: func(p *pass) {
		for _, pkg := range p.packages() {
			for _, f := range pkg.Faults {
				if f.Kind == catalog.FaultRange {
					p.report(observation{bundle: bundleOf(pkg.Package, f), position: f.Position, detail: f.Message, message: badRanges})
				}
			}
		}
		p.reportRequirements(catalog.FaultRange, finding.Error)
	},
}

// badRanges spells out only the last, since one mistake is most often copied from release to release.
func badRanges(all summary) string {
	message := all.newest().detail + ". "
	if n := len(all.bundleList()); n > 1 {
		message += fmt.Sprintf("In all, %s such a skipRange. ", all.sentence("has"))
	}
	return message + refusedByServer
}

func hasBadRange(c *catalog.Channel) bool {
	return slices.ContainsFunc(c.Entries, func(e *catalog.Entry) bool {
		if e.SkipRange.String() == "" {
			return false
		}
		_, err := catalog.ParseRange(e.SkipRange.String())
		return err != nil
	})
}
