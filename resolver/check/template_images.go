package check

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/finding"
)

var templateImages = &Rule{
	ID:       "template-images",
	Severity: finding.Error,
	Doc:      "A basic template with more or fewer images than its channels have bundles, or with one image twice.",
	run: func(p *pass) {
		for _, pkg := range p.packages() {
			for _, f := range pkg.catalog.Warnings {
				if f.Kind == catalog.FaultImages && f.Position.File == pkg.Template {
					p.reportFault(nil, f, finding.Error, "opm validate refuses the catalog that this renders.")
				}
			}
		}
	},
}
