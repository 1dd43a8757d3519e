package check

import (
	"fmt"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/wording"
	"github.com/olmsim/olmsim/resolver/cluster"
)

var refusedByV1 = &Rule{
	ID:       "refused-by-v1",
	Severity: Error,
	Doc: "With --olm v1, a bundle that OLM v1 does not install: it has dependencies or an APIService, or webhooks before OpenShift 4.21." +
		severityOfFit + " A warning too for one without the install mode AllNamespaces, which needs a setting.",
	perRelease: true,
	run: func(p *pass) {
		if !p.V1 {
			return
		}
		for pkg, b := range p.bundlesWith(anyBundle) {
			for _, r := range wording.ObstaclesV1(b, nil) {
				p.reportRefusalByV1(pkg, b, r)
			}
			if csv := p.library.Manifests(b).CSV; csv != nil && len(csv.Webhooks) > 0 && p.hasVersion() {
				p.checkWebhooksUnderV1(pkg, b, csv.Webhooks[0].Position)
			}
		}
	},
}

func (p *pass) reportRefusalByV1(pkg *catalog.Package, b *catalog.Bundle, r cluster.Reason) {
	atHead := Error
	if r.Code == cluster.InstallMode {
		atHead = Warning
	}
	o := observation{bundle: b, position: b.Position, cause: string(r.Code), message: func(all summary) string {
		return fmt.Sprintf("%s %s. Change that, or tell users to install it with OLM v0.", all.heads(), all.verb(r.Message))
	}}
	p.reportByChannel(pkg, o, atHead, Warning)
}

// v1WebhooksSince is the minor of Kubernetes in OpenShift 4.21, the first whose OLM v1 installs webhooks.
const v1WebhooksSince = 34

func (p *pass) checkWebhooksUnderV1(pkg *catalog.Package, b *catalog.Bundle, at catalog.Position) {
	for _, on := range p.clustersFor(b) {
		if !on.IsOpenShift() || on.KubeMinor() >= v1WebhooksSince {
			continue
		}
		o := observation{bundle: b, cluster: on, position: at, cause: "webhooks", message: func(all summary) string {
			return fmt.Sprintf("%s %s, which OLM v1 refuses on %s. Tell users to install it with OLM v0 before OpenShift 4.21.",
				all.heads(), all.verb("has webhooks"), all.clusters())
		}}
		p.reportByChannel(pkg, o, Error, Warning)
	}
}
