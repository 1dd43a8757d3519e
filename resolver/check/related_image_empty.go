package check

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/finding"
)

var relatedImageEmpty = &Rule{
	ID:         "related-image-empty",
	Severity:   finding.Warning,
	Doc:        "A related image with no name of an image. opm accepts it, and oc-mirror fails on it.",
	perRelease: true,
	run: func(p *pass) {
		for _, pkg := range p.packages() {
			for _, f := range pkg.catalog.Warnings {
				if f.Kind != catalog.FaultEmptyImage || pkg.Bundle(f.Bundle) == nil {
					continue
				}
				p.report(observation{bundle: pkg.Bundle(f.Bundle), position: f.Position, message: func(all summary) string {
					return all.sentence("has an empty related image") + ". opm accepts this, and oc-mirror fails on it. Give the image, or remove the element."
				}})
			}
		}
	},
}
