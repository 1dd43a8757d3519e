package check

import (
	"fmt"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/solve"
)

var refusedByV1 = &Rule{
	ID:       "refused-by-v1",
	Severity: finding.Error,
	Doc: "With --olm v1, a bundle that OLM v1 does not install: it has dependencies or an APIService, lacks the install mode AllNamespaces, " +
		"or has webhooks before OpenShift 4.21." + severityOfFit,
	perRelease: true,
	run: func(p *pass) {
		if !p.OLM.RefusesAfterChoosing() {
			return
		}
		for pkg, b := range p.bundlesWith(anyBundle) {
			for _, r := range solve.RefusedRequirements(b) {
				o := observation{bundle: b, position: b.Position, cause: "dependencies", detail: r.String(), message: dependenciesUnderV1}
				p.reportByChannel(pkg, o, finding.Error, finding.Warning)
			}
			for _, r := range fit.RefusalsV1(b, nil) {
				if r.Detail.Kind != reason.ConversionUnderV1 { // That is for invalid-webhook, since OLM v0 refuses it too.
					p.reportRefusalByV1(pkg, b, r)
				}
			}
			for _, on := range p.Clusters {
				p.checkWebhooksUnderV1(pkg, b, on)
			}
		}
	},
}

func (p *pass) reportRefusalByV1(pkg *catalog.Package, b *catalog.Bundle, r cluster.Reason) {
	o := observation{bundle: b, position: b.Position, cause: string(r.Code), message: func(all summary) string {
		return fmt.Sprintf("%s %s. %s", all.heads(), all.verb(r.Message), adviceUnderV1)
	}}
	p.reportByChannel(pkg, o, finding.Error, finding.Warning)
}

const adviceUnderV1 = "Change that, or tell users to install it with OLM v0."

func dependenciesUnderV1(all summary) string {
	return fmt.Sprintf("%s %s %s, and OLM v1 installs no dependencies. %s", all.heads(), all.verb("depends on"), all.details(4), adviceUnderV1)
}

func (p *pass) checkWebhooksUnderV1(pkg *catalog.Package, b *catalog.Bundle, on *cluster.Cluster) {
	for _, r := range fit.RefusalsV1(b, on) {
		if r.Detail.Kind != reason.WebhookUnderV1 {
			continue
		}
		o := observation{bundle: b, cluster: on, position: b.Position, cause: "webhooks", message: func(all summary) string {
			return fmt.Sprintf("%s %s. Tell users on %s to install it with OLM v0.", all.heads(), all.verb(r.Message), all.clusters())
		}}
		p.reportByChannel(pkg, o, finding.Error, finding.Warning)
	}
}
