package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/finding"
)

var csvEdgeIgnored = &Rule{
	ID:       "csv-edge-ignored",
	Severity: finding.Warning,
	Doc:      "A CSV whose olm.skipRange its channel entry lacks. OLM reads only the entry.",
	needs:    []*need{needsCSV, needsSoundPackage},
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			for _, order := range p.orders(pkg.Package) {
				for _, e := range order.Entries { // OLM moves to no other entry, whatever its edges.
					if ignoresCSVRange(pkg.Package, e) {
						p.report(observation{channel: order.Channel.Name, bundle: e.Bundle, position: e.Position, message: ignoredRange})
					}
				}
			}
		}
	},
}

func ignoredRange(all summary) string {
	newest := all.newest().bundle
	return fmt.Sprintf("%s in the CSV (%q for %s), but not in %s. OLM never sees it, so users in that range take a longer way or have none. "+
		"Copy it into the channel entry's skipRange.",
		all.sentence("declares an olm.skipRange"), newest.CSV.SkipRange, newest.VersionString(), all.channels())
}

// ignoresCSVRange lets an entry spell its range another way, as long as no release is lost by that.
func ignoresCSVRange(pkg *catalog.Package, e *catalog.Entry) bool {
	if e.Bundle.CSV == nil || e.Bundle.CSV.SkipRange == e.SkipRange.String() {
		return false
	}
	inCSV, err := catalog.ParseRange(e.Bundle.CSV.SkipRange)
	if err != nil {
		return false
	}
	lost := func(b *catalog.Bundle) bool { return b != e.Bundle && inCSV.Contains(b.Version) && e.EdgeFrom(b) == "" }
	return e.SkipRange.String() == "" || slices.ContainsFunc(pkg.Bundles, lost)
}
