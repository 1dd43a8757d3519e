package story

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// reasons gives OLM's reason for each of the lifecycle's causes.
var reasons = map[lifecycle.Cause]v1alpha1.ConditionReason{
	lifecycle.NoOperatorGroup:        v1alpha1.CSVReasonNoOperatorGroup,
	lifecycle.TooManyOperatorGroups:  v1alpha1.CSVReasonTooManyOperatorGroups,
	lifecycle.UnsupportedInstallMode: v1alpha1.CSVReasonUnsupportedOperatorGroup,
	lifecycle.GroupConflict:          v1alpha1.CSVReasonInterOperatorGroupOwnerConflict,
	lifecycle.NotUpgradeable:         v1alpha1.CSVReasonOperatorConditionNotUpgradeable,
	lifecycle.PlanFailed:             v1alpha1.CSVReasonRequirementsNotMet,
	lifecycle.KubeVersion:            v1alpha1.CSVReasonRequirementsNotMet,
	lifecycle.MissingAPI:             v1alpha1.CSVReasonRequirementsNotMet,
	lifecycle.UnmetRequirement:       v1alpha1.CSVReasonRequirementsNotMet,
	lifecycle.ReplacesCopy:           v1alpha1.CSVReasonRequirementsUnknown,
	lifecycle.SelectorChanged:        v1alpha1.CSVReasonComponentFailed,
	lifecycle.InstallFailed:          v1alpha1.CSVReasonComponentFailed,
	lifecycle.PodUnavailable:         v1alpha1.CSVReasonInstallCheckFailed,
}

// The reasons of the condition ResolutionFailed.
const (
	notSatisfiable = "ConstraintsNotSatisfiable"
	prevented      = "ErrorPreventedResolution"
)

// Outcome returns the state of a namespace.
func (r *Replay) Outcome(namespace string) Outcome {
	var outcome Outcome
	ns := r.state.Namespace(namespace)
	for _, csv := range ns.CSVs {
		cause := reasons[csv.Fault.Cause]
		if old := ns.CSV(csv.Replaces); csv.Phase == v1alpha1.CSVPhasePending && old != nil && old.Phase != v1alpha1.CSVPhaseReplacing {
			cause = WaitsForReplaced
		}
		outcome.CSVs = append(outcome.CSVs, CSV{Name: csv.Name(), Phase: csv.Phase, Cause: cause})
	}
	for _, sub := range ns.Subscriptions {
		failure := r.failures[subscriptionKey{namespace, sub.ObjectName()}]
		outcome.Subscriptions = append(outcome.Subscriptions, Subscription{Name: sub.ObjectName(), CurrentCSV: sub.Current, Failure: failure})
	}
	for _, plan := range ns.Plans {
		outcome.Plans = append(outcome.Plans, Plan{Phase: plan.Phase, Bundles: plan.Bundles})
	}
	return outcome
}

// noteResolution sets or clears the condition ResolutionFailed of a namespace's Subscriptions.
// Where OLM does not resolve, it stays as it was.
func (r *Replay) noteResolution(round lifecycle.Round) {
	ns := r.state.Namespace(round.Request.Namespace)
	if round.Halt == lifecycle.WrongGroups || round.Halt.Blocks() && !r.state.Resolves(ns) {
		return
	}
	var failure string
	switch {
	case round.Halt == lifecycle.CatalogUnreachable, round.Halt == lifecycle.BrokenChain:
		failure = prevented
	case round.Halt.Blocks() && r.dependencyInstalledTwice(round.Request):
		failure = prevented
	case round.Halt.Blocks():
		failure = notSatisfiable
	}
	for _, sub := range ns.Subscriptions {
		r.failures[subscriptionKey{ns.Name, sub.ObjectName()}] = failure
	}
}

// dependencyInstalledTwice reports whether two CSVs meet a requirement of a CSV, or of a bundle that a Subscription could move to.
// OLM then fails to put the two in order, before it comes to find that they conflict.
func (r *Replay) dependencyInstalledTwice(req solve.Request) bool {
	installed := req.Installed()
	dependents := slices.Clone(installed)
	for _, sub := range req.Subscriptions {
		for _, order := range r.engine.Orders(solve.SelectionV0(sub.Subscription)) {
			for _, entry := range order.Entries {
				if sub.Installed == nil || entry.Replaces == sub.Installed.Name || slices.Contains(entry.Skips, sub.Installed.Name) {
					dependents = append(dependents, entry.Bundle)
				}
			}
		}
	}
	metTwice := func(need *catalog.Requirement) bool { return len(group.Filter(installed, need.Passes)) > 1 }
	return slices.ContainsFunc(dependents, func(b *catalog.Bundle) bool { return slices.ContainsFunc(b.Requirements, metTwice) })
}
