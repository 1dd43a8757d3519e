package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

var csvEdgeIgnored = &Rule{
	ID:       "csv-edge-ignored",
	Severity: Warning,
	Doc:      "A CSV whose olm.skipRange its channel entry lacks. OLM reads only the entry.",
	run: func(p *pass) {
		p.countLacking(csvMetadata, hasCSV)
		for _, pkg := range p.soundPackages() {
			for _, c := range pkg.Channels {
				chain := p.routesOf(c).chain // OLM moves to no other entry, whatever its edges.
				for _, e := range chain {
					if !ignoresCSVRange(pkg, e) {
						continue
					}
					p.report(observation{pkg: pkg.Name, channel: c.Name, bundle: e.Bundle, position: e.Position, say: func(all folded) string {
						return fmt.Sprintf("%s %s in the CSV (%q for %s), but not in %s. OLM never sees it, so users in that range take a longer way or have none. "+
							"Copy it into the channel entry's skipRange.", all.bundles(), all.verb("declares an olm.skipRange"), e.Bundle.CSV.SkipRange, e.Bundle.VersionString(), all.channels())
					}})
				}
			}
		}
	},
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
	return e.SkipRange.String() == "" || slices.ContainsFunc(pkg.Bundles, func(b *catalog.Bundle) bool {
		return b != e.Bundle && inCSV.Contains(b.Version) && e.EdgeFrom(b) == ""
	})
}
