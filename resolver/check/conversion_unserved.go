package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
)

var conversionUnserved = &Rule{
	ID:       "conversion-unserved",
	Severity: finding.Warning,
	Doc: "A CRD with several versions whose conversion goes to a Service that neither the bundle nor OLM makes, " +
		"since no ConversionWebhook of the CSV lists it.",
	needs:      []*need{needsManifests},
	perRelease: true,
	run: func(p *pass) {
		for r := range p.wholeBundles() {
			for _, d := range r.objects.CRDs {
				if service := conversionService(d); service != "" && !p.servesConversion(r, d, service) {
					p.report(observation{bundle: r.Bundle, position: d.Position, cause: service, detail: d.Name, message: func(all summary) string {
						return fmt.Sprintf("In %s, conversion of %s goes to the Service %s, which neither the bundle nor OLM makes. "+
							"Every request that needs another version fails. List it in the conversionCRDs of a ConversionWebhook in the CSV.",
							all.bundles(), all.details(3), service)
					}})
				}
			}
		}
	},
}

// conversionService returns "" for a CRD that has none, or has nothing to convert.
func conversionService(d *fit.CRD) string {
	conversion := d.Definition.Spec.Conversion
	if len(d.Versions) < 2 || conversion == nil || conversion.Webhook == nil {
		return ""
	}
	if client := conversion.Webhook.ClientConfig; client != nil && client.Service != nil {
		return client.Service.Name
	}
	return ""
}

func (p *pass) servesConversion(r release, d *fit.CRD, service string) bool {
	return slices.ContainsFunc(p.library.ConversionWebhooks(r.Bundle), func(w fit.ConversionWebhook) bool { return w.CRD == d.Name }) ||
		slices.ContainsFunc(r.objects.CSV.Serving(), func(deployment string) bool { return fit.WebhookService(deployment) == service }) ||
		slices.ContainsFunc(r.Manifests, func(m catalog.Manifest) bool { return m.API.Kind == "Service" && m.Name == service })
}
