package check

import (
	"path/filepath"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/finding"
)

var releasePipeline = &Rule{
	ID:       "release-pipeline",
	Severity: finding.Error,
	Doc: "What the release pipeline fails on in a package directory: updateGraph beside fbc, or a new release's release-config.yaml " +
		"with a template that ci.yaml lacks, no channels, or a defaultChannel that is not among them.",
	run: func(p *pass) {
		for _, pkg := range p.packages() {
			packageDir := filepath.Dir(filepath.Dir(pkg.Template))
			for _, f := range pkg.catalog.Warnings {
				if within, err := filepath.Rel(packageDir, f.Position.File); f.Kind == catalog.FaultPipeline && pkg.Template != "" && err == nil && filepath.IsLocal(within) {
					p.reportFault(pkg.Package, f, finding.Error, "The release pipeline fails on this, and publishes nothing.")
				}
			}
		}
	},
}
