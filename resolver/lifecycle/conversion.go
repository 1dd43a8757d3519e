package lifecycle

import (
	"slices"

	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
)

// Conversion is the state of a CRD's conversion between versions.
type Conversion int

// The states.
const (
	// NoConversion means that no webhook is called.
	NoConversion Conversion = iota
	// ConversionServed means that a CSV which defines the webhook runs.
	ConversionServed
	// ConversionDown means that a call was seen to fail, or that no CSV which defines the webhook answers it.
	ConversionDown
	// ConversionForeign means that no CSV defines the webhook, so that its state is not known.
	ConversionForeign
)

// Conversion returns the state of the conversion of a CRD, which may be nil.
func (s *State) Conversion(crd *CRD) Conversion {
	switch {
	case crd == nil || crd.Conversion == nil:
		return NoConversion
	case crd.ConversionFailed:
		return ConversionDown
	}
	state := ConversionForeign
	for _, ns := range s.Namespaces {
		for i := range ns.CSVs {
			csv := &ns.CSVs[i]
			if !slices.Contains(csv.Converts, crd.Name) {
				continue
			}
			if ns.answers(csv, *crd.Conversion) {
				return ConversionServed
			}
			state = ConversionDown
		}
	}
	return state
}

// answers reports whether a CSV's pod answers the calls to a conversion webhook.
func (ns *Namespace) answers(csv *CSV, called cluster.Conversion) bool {
	// A successor's plan overwrites the CRD, and with it the certificate that OLM had put there.
	if next := ns.Successor(csv); !csv.Running() || next != nil && !next.Fault.Cause.OfPlan() {
		return false
	}
	behindIt := func(deployment string) bool { return fit.WebhookService(deployment) == called.Service }
	return called.Namespace == ns.Name && (len(csv.Deployments) == 0 || slices.ContainsFunc(csv.Deployments, behindIt))
}

// lacksConversion reports whether a CRD's resources need a webhook that is down, or that the CRD no longer calls.
func (s *State) lacksConversion(crd *CRD) bool {
	if crd.Conversion != nil {
		return s.Conversion(crd) == ConversionDown
	}
	converts := func(csv CSV) bool { return slices.Contains(csv.Converts, crd.Name) }
	return crd.Read && slices.ContainsFunc(s.Namespaces, func(ns *Namespace) bool { return slices.ContainsFunc(ns.CSVs, converts) })
}

// ResetConversion sets the conversion strategy of a CRD to None.
func (s *State) ResetConversion(name string) { s.setConversion(name, nil) }

func (s *State) setConversion(name string, to *cluster.Conversion) {
	if old := s.CRD(name); old != nil {
		updated := *old
		updated.Conversion, updated.ConversionFailed = to, false
		s.PutCRD(updated)
	}
}

// serveConversions points CRDs at a CSV's webhooks, as OLM does once it writes the CSV's Deployments.
func (e *Engine) serveConversions(s *State, namespace string, csv *CSV) {
	for _, webhook := range e.Library.ConversionWebhooks(csv.Bundle) {
		s.setConversion(webhook.CRD, &cluster.Conversion{Namespace: namespace, Service: webhook.Service})
	}
}

// conversionOf returns the conversion that a manifest itself asks for, or nil.
func conversionOf(manifest *fit.CRD) *cluster.Conversion {
	if !manifest.Definition.Converts() {
		return nil
	}
	webhook := manifest.Definition.Spec.Conversion.Webhook
	if webhook == nil || webhook.ClientConfig == nil || webhook.ClientConfig.Service == nil {
		return &cluster.Conversion{}
	}
	return &cluster.Conversion{Namespace: webhook.ClientConfig.Service.Namespace, Service: webhook.ClientConfig.Service.Name}
}
