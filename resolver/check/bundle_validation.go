package check

import (
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check/internal/validators"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
)

var bundleValidation = &Rule{
	ID:       "bundle-validation",
	Severity: finding.Warning,
	Doc: "What operator-sdk bundle validate says of a bundle that OLM installs all the same: " +
		"its errors are warnings, and its warnings are notes. It is silent on a bundle that another rule finds OLM to refuse.",
	needs:      []*need{needsManifests},
	perRelease: true,
	run: func(p *pass) {
		for r := range p.releases() {
			if r.objects.Sketch || fit.WithoutOLM(r.Bundle) || p.library.Install(r.Bundle, olm.V0).Fails() {
				continue
			}
			validate := func() []validators.Complaint { return validators.Run(r.Bundle, r.objects) }
			for _, complaint := range p.library.complaints.Get(r.objects, validate) {
				p.reportComplaint(r, complaint)
			}
		}
	},
}

func (p *pass) reportComplaint(r release, complaint validators.Complaint) {
	o := observation{severity: finding.Note, quiet: true, bundle: r.Bundle, position: complaint.Position, detail: complaint.Text}
	verdict := "warns of"
	if complaint.IsError {
		o.severity, o.quiet, verdict = finding.Warning, false, "refuses"
	}
	o.message = func(all summary) string {
		return fmt.Sprintf("operator-sdk bundle validate %s %s, although OLM installs %s: %s.",
			verdict, all.bundles(), all.them(), strings.Join(phrase.Few(all.detailList(), 4), "; "))
	}
	p.report(o)
}
