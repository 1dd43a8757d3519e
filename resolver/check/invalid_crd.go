package check

import (
	"fmt"

	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/check/internal/crdvalidation"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
)

var invalidCRD = &Rule{
	ID:         "invalid-crd",
	Severity:   finding.Error,
	Doc:        "A CRD that the API server refuses, by that server's own validation. Of a v1beta1 CRD, the schema is not judged.",
	needs:      []*need{needsManifests},
	perRelease: true,
	run: func(p *pass) {
		for r := range p.releases() {
			for _, d := range r.objects.CRDCopies {
				p.checkCRD(r, d)
			}
		}
	},
}

func (p *pass) checkCRD(r release, d *fit.CRD) {
	for _, refusal := range p.refusalsOf(d) {
		for _, on := range p.serversFor(r.Bundle) {
			if on.KubeMinor() < refusal.Since {
				continue
			}
			p.report(observation{
				bundle: r.Bundle, cluster: on, position: d.Position, cause: d.Name, detail: refusal.Text,
				message: func(all summary) string {
					return fmt.Sprintf("%s refuses the CRD %s of %s, so the install or upgrade fails. Mend %s.",
						all.clusters(), d.Name, all.bundles(), all.details(3))
				},
			})
		}
	}
}

func (p *pass) refusalsOf(d *fit.CRD) []crdvalidation.Refusal {
	if d.Err != nil {
		return []crdvalidation.Refusal{{Text: d.Err.Error()}}
	}
	refusals := p.library.validator.Refusals(p.ctx, d.Definition)
	interrupt.Check(p.ctx) // A validation that is cut short refuses for that.
	return refusals
}
