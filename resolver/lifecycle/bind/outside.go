package bind

// This file recognises, in OLM's messages, the causes that lie outside a bundle.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// refusals have the API server's words for each. The group, if there is one, is the refuser's name.
var refusals = []struct {
	by      lifecycle.Refuser
	pattern *regexp.Regexp
}{
	{lifecycle.AdmissionPolicy, regexp.MustCompile(`[Pp]olicy '([^']+)'(?: with binding '[^']+')? denied request`)},
	{lifecycle.AdmissionWebhook, regexp.MustCompile(`(?:admission|failed calling) webhook "([^"]+)"`)},
	{lifecycle.Quota, regexp.MustCompile(`(?:exceeded|failed) quota: ([a-z0-9.-]*)`)},
	{lifecycle.LimitRange, regexp.MustCompile(`(?:maximum|minimum) \S+ usage per (?:Container|Pod)()`)},
}

// refusalIn returns who has refused an object, or nil.
func refusalIn(message string) *lifecycle.Refusal {
	for _, each := range refusals {
		if match := each.pattern.FindStringSubmatch(message); match != nil {
			return &lifecycle.Refusal{By: each.by, Name: match[1]}
		}
	}
	return nil
}

var failedConversion = regexp.MustCompile(`schema for "([^"]+)": .*conversion webhook for .* failed`)

// planFault returns the cause behind the message of a plan that has failed, or that keeps running into an error.
func planFault(message string) lifecycle.Fault {
	fault := lifecycle.Fault{Cause: lifecycle.PlanFailed, Message: message, Refusal: refusalIn(message)}
	if match := failedConversion.FindStringSubmatch(message); match != nil {
		fault.Cause, fault.CRD, fault.Refusal = lifecycle.LeftoverConversion, match[1], nil
	} else if fault.Refusal != nil {
		fault.Cause = lifecycle.PlanRefused
	}
	return fault
}

// markFailedConversions notes on each CRD that its conversion has failed a CSV's plan.
// A plan that has left no failing CSV behind may be old, and the webhook well again.
func markFailedConversions(s *lifecycle.State, ns *lifecycle.Namespace) {
	for _, csv := range ns.CSVs {
		if crd := s.CRD(csv.Defect.CRD); crd != nil && crd.Conversion != nil {
			marked := *crd
			marked.ConversionFailed = true
			s.PutCRD(marked)
		}
	}
}

var (
	invalidDeployment = regexp.MustCompile(`Deployment\.apps "([^"]+)" is invalid: (.*)`)
	// configuredField matches the fields of a Deployment that OLM fills from the key of that name in spec.config.
	configuredField = regexp.MustCompile(`\.(resources|envFrom|env|volumeMounts|volumes|tolerations|nodeSelector|affinity|annotations)\b`)
)

// invalidConfig returns the Deployment that the API server finds invalid, and those keys of a
// Subscription's spec.config that set a field to which it objects. The Subscription may be nil.
func invalidConfig(sub *lifecycle.Subscription, message string) (deployment string, keys []string) {
	match := invalidDeployment.FindStringSubmatch(message)
	if match == nil || sub == nil {
		return "", nil
	}
	var fields []string
	for _, field := range configuredField.FindAllStringSubmatch(match[2], -1) {
		fields = append(fields, field[1])
	}
	for _, key := range sub.Config {
		// A mount is refused for what its volume lacks, too.
		if slices.Contains(fields, key) || key == "volumes" && strings.Contains(match[2], ".volumeMounts") {
			keys = append(keys, key)
		}
	}
	return match[1], keys
}

// withPodEvidence adds to a fault what tells why the CSV has no pod. The Subscription may be nil.
func withPodEvidence(fault lifecycle.Fault, sub *lifecycle.Subscription, failure *cluster.ReplicaFailure) lifecycle.Fault {
	if failure != nil && (fault.Cause == lifecycle.PodUnavailable || fault.Cause == lifecycle.UnderWay) {
		// A new service account takes a moment to reach the admission plugins.
		passing := fault.Cause == lifecycle.UnderWay && strings.Contains(failure.Message, "serviceaccount")
		if !passing {
			fault = lifecycle.Fault{Cause: lifecycle.PodRefused, Message: failure.Message, Refusal: refusalIn(failure.Message)}
			fault.Deployments = []string{failure.Deployment}
		}
	}
	if fault.Cause.OfPod() && sub != nil {
		fault.Config = sub.Config
	}
	return fault
}
