package olmtest

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/scenarios/story"
)

// Outcome returns the state of a namespace.
func (p *Player) Outcome(namespace string) story.Outcome {
	var outcome story.Outcome
	csvs := p.csvs(namespace)
	for _, csv := range csvs {
		outcome.CSVs = append(outcome.CSVs, csvOutcome(csv, csvs))
	}
	var subscriptions v1alpha1.SubscriptionList
	check(p.t, p.Client.List(p.t.Context(), &subscriptions, client.InNamespace(namespace)))
	for _, s := range subscriptions.Items {
		failure := s.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Reason
		outcome.Subscriptions = append(outcome.Subscriptions, story.Subscription{Name: s.Name, CurrentCSV: s.Status.CurrentCSV, Failure: failure})
	}
	for _, plan := range p.plans(namespace) {
		if plan.Status.Phase != v1alpha1.InstallPlanPhaseComplete {
			outcome.Plans = append(outcome.Plans, story.Plan{Phase: plan.Status.Phase, Bundles: plan.Spec.ClusterServiceVersionNames})
		}
	}
	return outcome
}

func csvOutcome(csv v1alpha1.ClusterServiceVersion, all []v1alpha1.ClusterServiceVersion) story.CSV {
	outcome := story.CSV{Name: csv.Name, Phase: csv.Status.Phase}
	waits := slices.ContainsFunc(all, func(old v1alpha1.ClusterServiceVersion) bool {
		return old.Name == csv.Spec.Replaces && old.Status.Phase != v1alpha1.CSVPhaseReplacing
	})
	switch {
	case cycles(csv):
		outcome.Phase, outcome.Cause = v1alpha1.CSVPhaseFailed, v1alpha1.CSVReasonComponentFailed
	case csv.Status.Phase == v1alpha1.CSVPhasePending && waits:
		outcome.Cause = story.WaitsForReplaced
	case csv.Status.Phase == v1alpha1.CSVPhasePending || csv.Status.Phase == v1alpha1.CSVPhaseFailed:
		outcome.Cause = csv.Status.Reason
	}
	return outcome
}

// cycles reports whether a CSV at rest is on its way round from one failure to install to the next.
func cycles(csv v1alpha1.ClusterServiceVersion) bool {
	return csv.Status.Phase == v1alpha1.CSVPhaseInstallReady || csv.Status.Reason == v1alpha1.CSVReasonNeedsReinstall ||
		csv.Status.Reason == v1alpha1.CSVReasonAPIServiceResourcesNeedReinstall || csv.Status.Reason == v1alpha1.CSVReasonNeedsCertRotation
}

// csvs returns the CSVs of a namespace that are not copies.
func (p *Player) csvs(namespace string) []v1alpha1.ClusterServiceVersion {
	var list v1alpha1.ClusterServiceVersionList
	check(p.t, p.Client.List(p.t.Context(), &list, client.InNamespace(namespace)))
	return slices.DeleteFunc(list.Items, func(csv v1alpha1.ClusterServiceVersion) bool { return csv.IsCopied() })
}

func (p *Player) plans(namespace string) []v1alpha1.InstallPlan {
	var list v1alpha1.InstallPlanList
	check(p.t, p.Client.List(p.t.Context(), &list, client.InNamespace(namespace)))
	return list.Items
}
