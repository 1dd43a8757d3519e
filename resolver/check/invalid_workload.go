package check

import (
	"fmt"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/wording/obstacle"
)

// invalidWorkload judges by each cluster's version, and so finds more than fit.InvalidWorkload does.
var invalidWorkload = &Rule{
	ID:       obstacle.RuleID(fit.InvalidWorkload),
	Severity: finding.Error,
	Doc: "A Deployment, Job or other pod template that the cluster's API server refuses. " +
		"A warning for a field that it does not know, and drops.",
	needs:      []*need{needsManifests},
	perRelease: true,
	run: func(p *pass) {
		for r := range p.releases() {
			for _, w := range r.objects.Workloads {
				for _, on := range p.serversFor(r.Bundle) {
					p.checkWorkload(r, w, on)
				}
			}
		}
	},
}

func (p *pass) checkWorkload(r release, w fit.Workload, on *cluster.Cluster) {
	const (
		refused = "%s refuses the %s %s of %s, so it never runs. Mend %s."
		dropped = "%s silently drops a field of the %s %s of %s, which then runs without it: %s. " +
			"Check its spelling and place, or require a newer cluster."
	)
	report := func(severity finding.Severity, fields []string, format string) {
		for _, field := range fields {
			p.report(observation{
				severity: severity, bundle: r.Bundle, cluster: on, position: w.Position, cause: w.Name + phrase.And(fields), detail: field,
				message: func(all summary) string {
					return fmt.Sprintf(format, all.clusters(), w.Kind, w.Name, all.bundles(), all.details(4))
				},
			})
		}
	}
	verdict := w.Judge(on.KubeMinor())
	report(finding.Error, verdict.Problems, refused)
	report(finding.Warning, verdict.Dropped, dropped)
}
