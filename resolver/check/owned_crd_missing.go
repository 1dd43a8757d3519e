package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/wording/obstacle"
)

var ownedCRDMissing = &Rule{
	ID:       obstacle.RuleID(fit.OwnedCRDMissing),
	Severity: finding.Error,
	Doc: "A CSV that owns a CRD which the bundle lacks, or a version that is not served. " +
		"In a bundle directory, also a kind that is not the CRD's.",
	needs:      []*need{needsManifests},
	perRelease: true,
	run: func(p *pass) {
		for r := range p.releases() {
			before := len(p.observations)
			p.reportObstacles(upgrade{to: r.Bundle}, fit.OwnedCRDMissing)
			if len(p.observations) == before && !r.objects.Sketch && !r.Manifests[0].Embedded && !fit.WithoutOLM(r.Bundle) {
				p.checkRenders(r)
			}
		}
	},
}

// checkRenders finds what OLM would let pass, and opm does not, so that the bundle gets into no catalog.
func (p *pass) checkRenders(r release) {
	for _, owned := range r.objects.CSV.OwnedCRDs {
		want := owned.Value
		d := r.objects.CRD(want.Name)
		if d == nil || d.Kind == want.Kind && slices.Contains(d.Versions, want.Version) {
			continue
		}
		detail := fmt.Sprintf("the CRD %s does not define %s in version %s", want.Name, want.Kind, want.Version)
		p.report(observation{bundle: r.Bundle, position: owned.Position, cause: "opm", detail: detail, message: func(all summary) string {
			return fmt.Sprintf("opm cannot render %s into a catalog: the CSV owns an API that the bundle lacks, since %s. Mend %s.",
				all.bundles(), all.details(4), owned.Field)
		}})
	}
}
