// Package fit answers whether the install of a bundle, or an upgrade from one bundle to another,
// would go through. It reads only their manifests. Its results are typed values, which other
// packages put into words.
//
// Nothing in it is promised.
package fit

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/resolver/fit/crd"
)

// Library reads each bundle's manifests once, and remembers what it has worked out from them.
// The zero value is ready, and is safe for concurrent use. Callers must not change what it returns.
type Library struct {
	// manifests is keyed by the first of them, since the copies of a bundle in several catalogs share one list.
	manifests  memo.Lazy[*catalog.Manifest, *Manifests]
	parser     crd.Parser
	narrowings memo.Lazy[[2]*crd.CRD, []crd.Narrowing]
	preflights memo.Lazy[[2]*crd.CRD, []crd.Narrowing]
	histories  memo.Lazy[*catalog.Package, storageHistory]
	verdicts   memo.Lazy[verdictKey, Verdict]
}

// HasManifests reports whether the text of a bundle's manifests was loaded. The bundle may be nil.
func HasManifests(b *catalog.Bundle) bool {
	return b != nil && len(b.Manifests) > 0 && b.Manifests[0].HasContent()
}

// WithoutOLM reports whether a release is plain manifests, which users apply themselves.
func WithoutOLM(b *catalog.Bundle) bool { return len(b.Manifests) > 0 && b.Manifests[0].Direct }

// EmbedsOnlyCSV reports whether a catalog has a bundle's CSV alone, and leaves the other manifests to its image.
func EmbedsOnlyCSV(b *catalog.Bundle) bool {
	return b.Image != "" && len(b.Manifests) == 1 && b.EmbedsManifests()
}

var noManifests = &Manifests{}

// Manifests returns what a bundle's manifests hold, which the caller must not change.
// It is empty unless HasManifests(b).
func (l *Library) Manifests(b *catalog.Bundle) *Manifests {
	if !HasManifests(b) {
		return noManifests
	}
	return l.manifests.Get(&b.Manifests[0], func() *Manifests { return l.read(b) })
}

// CRDs returns a bundle's readable CRDs, one for each name.
func (l *Library) CRDs(b *catalog.Bundle) []*CRD { return l.Manifests(b).CRDs }

// Deployments returns the names of a bundle's Deployments.
func (l *Library) Deployments(b *catalog.Bundle) []string {
	var names []string
	for _, w := range l.Manifests(b).Workloads {
		if w.Kind == "Deployment" {
			names = append(names, w.Name)
		}
	}
	return names
}

// ConversionWebhook is a CRD that a CSV converts, and the Service that OLM v0 makes for that.
type ConversionWebhook struct{ CRD, Service string }

// WebhookService returns the name of the Service that OLM v0 makes for a Deployment's webhooks.
func WebhookService(deployment string) string {
	webhook := v1alpha1.WebhookDescription{DeploymentName: deployment}
	return webhook.DomainName() + "-service"
}

// ConversionWebhooks returns those that a bundle's CSV defines.
func (l *Library) ConversionWebhooks(b *catalog.Bundle) []ConversionWebhook {
	csv := l.Manifests(b).CSV
	if csv == nil {
		return nil
	}
	var all []ConversionWebhook
	for _, webhook := range csv.Webhooks {
		if webhook.Value.Type != v1alpha1.ConversionWebhook {
			continue
		}
		for _, name := range webhook.Value.ConversionCRDs {
			all = append(all, ConversionWebhook{CRD: name, Service: WebhookService(webhook.Value.DeploymentName)})
		}
	}
	return all
}

// Narrowings returns the changes from one CRD's schemas to another's that an object may not survive.
func (l *Library) Narrowings(from, to *CRD) []crd.Narrowing {
	pair := [2]*crd.CRD{from.Definition, to.Definition}
	return l.narrowings.Get(pair, func() []crd.Narrowing { return crd.Narrowings(from.Definition, to.Definition) })
}

func (l *Library) preflight(from, to *CRD) []crd.Narrowing {
	pair := [2]*crd.CRD{from.Definition, to.Definition}
	return l.preflights.Get(pair, func() []crd.Narrowing { return crd.Preflight(from.Definition, to.Definition) })
}
