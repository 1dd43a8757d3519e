package collect

// A dump can catch OLM halfway through an install. This file tells that from an install that has stopped.

import (
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// lag is how far the status of one object can be behind that of another, while OLM is busy.
const lag = 30 * time.Second

// A timestamp is as Kubernetes writes it. One that does not parse counts as absent.
type timestamp string

func (t timestamp) time() time.Time {
	parsed, _ := time.Parse(time.RFC3339, string(t))
	return parsed
}

// noteTimes moves the snapshot's present on to an object's newest timestamp.
func (s *Snapshot) noteTimes(object document.Value) {
	status := object.Field("status")
	stamps := []document.Value{
		object.Field("metadata").Field("creationTimestamp"),
		status.Field("lastUpdated"), status.Field("lastUpdateTime"), status.Field("latestImageRegistryPoll"),
		status.Field("connectionState").Field("lastConnect"),
	}
	conditions, _ := status.Field("conditions").Items()
	for _, c := range conditions {
		stamps = append(stamps, c.Field("lastUpdateTime"), c.Field("lastTransitionTime"), c.Field("lastHeartbeatTime"))
	}
	for _, stamp := range stamps {
		if !stamp.IsText() {
			continue
		}
		if t := timestamp(textOf(stamp)).time(); t.After(s.now) {
			s.now = t
		}
	}
}

// installingFor returns how long a plan has been Installing. It is 0 in any other phase, and where that is not known.
func (s *Snapshot) installingFor(plan installPlan) time.Duration {
	if plan.Status.Phase != v1alpha1.InstallPlanPhaseInstalling {
		return 0
	}
	installed, _ := findCondition(plan.Status.Conditions, string(v1alpha1.InstallPlanInstalled))
	starts := []timestamp{plan.Status.Started, installed.Since}
	if plan.Spec.Approval != cluster.Manual { // Otherwise it has waited for some of its age.
		starts = append(starts, plan.Metadata.Created)
	}
	for _, start := range starts {
		if !start.time().IsZero() {
			return max(0, s.now.Sub(start.time()))
		}
	}
	return 0
}

// justRan reports whether a plan is running, or has only just completed.
func (s *Snapshot) justRan(plan installPlan) bool {
	installed, _ := findCondition(plan.Status.Conditions, string(v1alpha1.InstallPlanInstalled))
	if plan.Status.Phase == v1alpha1.InstallPlanPhaseComplete {
		return s.now.Sub(installed.Since.time()) < lag && !s.now.IsZero()
	}
	return plan.Status.Phase == v1alpha1.InstallPlanPhaseInstalling
}

// justCreated reports whether the plan of a CSV has only just written what the CSV says it lacks.
func (s *Snapshot) justCreated(c csv, unmet cluster.UnmetRequirement) bool {
	hasRun := slices.ContainsFunc(c.Status.Conditions, func(state csvState) bool { return state.Phase != v1alpha1.CSVPhasePending })
	if hasRun || unmet.Message == "CRD version not served" {
		return false
	}
	for _, plan := range s.installPlans {
		isOwn := plan.Metadata.Namespace == c.Metadata.Namespace && slices.Contains(plan.Spec.Bundles, c.Metadata.Name)
		if !isOwn || !s.justRan(plan) {
			continue
		}
		for _, step := range plan.Status.Steps {
			if step.done() && step.Resource == (cluster.Object{Kind: unmet.Kind, Name: unmet.Name}) {
				return true
			}
		}
	}
	return false
}

// anticipateStatuses gives a Subscription the currentCSV that OLM is about to write. Until it has,
// that CSV would look like an orphan.
func (s *Snapshot) anticipateStatuses() {
	for k, sub := range s.subscriptions {
		if sub.status().CurrentCSV != "" || !s.isOnCluster(sub) {
			continue
		}
		if coming := s.comingCSV(sub); coming != "" {
			status := sub.status()
			status.CurrentCSV = coming
			sub.Status = &status
			s.subscriptions[k] = sub
		}
	}
}

// comingCSV returns the CSV that a plan has just created for a Subscription, or "".
func (s *Snapshot) comingCSV(sub subscription) string {
	namespace := sub.Metadata.Namespace
	// OLM has generated it for a dependency, and takes its startingCSV as soon as it finds the plan.
	if generator := sub.Metadata.Annotations.GeneratedBy; generator != "" {
		planIsGone := len(s.installPlans) > 0 && !s.installPlans.has(key{namespace, generator})
		if !planIsGone && s.csvs.has(key{namespace, sub.Spec.StartingCSV}) {
			return sub.Spec.StartingCSV
		}
	}
	if sub.Metadata.UID == "" || sub.has(v1alpha1.SubscriptionResolutionFailed) {
		return ""
	}
	// A plan is owned by the Subscriptions that it was made for.
	var coming []string
	for _, plan := range s.installPlans {
		if !slices.Contains(plan.Metadata.Owners, owner{sub.Metadata.UID}) || !s.justRan(plan) {
			continue
		}
		for _, name := range plan.Spec.Bundles {
			if entry, err := s.installedEntry(s.csvs[key{namespace, name}]); err == nil && entry.Package == sub.Spec.Package {
				coming = append(coming, name)
			}
		}
	}
	if coming = sortedSet(coming); len(coming) == 1 {
		return coming[0]
	}
	return ""
}
