package story

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// Outcome is the state of one namespace once OLM has come to rest, and its periodic resync changes nothing.
type Outcome struct {
	// CSVs leaves out copies.
	CSVs          []CSV
	Subscriptions []Subscription
	// Plans are those that wait for approval or have failed.
	Plans []Plan
}

// CSV is the state of a ClusterServiceVersion.
type CSV struct {
	Name  string
	Phase v1alpha1.ClusterServiceVersionPhase
	// Cause is OLM's reason for a phase of Pending or Failed, or WaitsForReplaced.
	// A CSV that cycles through Pending, InstallReady and Failed counts as Failed.
	Cause v1alpha1.ConditionReason
}

// WaitsForReplaced is the cause of a Pending CSV whose predecessor has not gone to Replacing.
// OLM has no reason for that, and leaves whichever one the CSV last had.
const WaitsForReplaced v1alpha1.ConditionReason = "WaitsForReplaced"

// Subscription is the state of a Subscription.
type Subscription struct {
	Name       string
	CurrentCSV string
	// Failure is the reason of the condition ResolutionFailed, or empty.
	Failure string
}

// Plan is an InstallPlan.
type Plan struct {
	Phase   v1alpha1.InstallPlanPhase
	Bundles []string
}

// Stuck reports whether the namespace needs a person for more than an approval.
func (o Outcome) Stuck() bool {
	failing := func(c CSV) bool { return c.Phase != v1alpha1.CSVPhaseSucceeded }
	unserved := func(s Subscription) bool { return s.Failure != "" || !o.Has(s.CurrentCSV) && !o.Awaits(s.CurrentCSV) }
	return slices.ContainsFunc(o.CSVs, failing) || slices.ContainsFunc(o.Subscriptions, unserved)
}

// Has reports whether a CSV exists.
func (o Outcome) Has(csv string) bool {
	return slices.ContainsFunc(o.CSVs, func(c CSV) bool { return c.Name == csv })
}

// Awaits reports whether a plan for a CSV waits for approval.
func (o Outcome) Awaits(csv string) bool {
	return slices.ContainsFunc(o.Plans, func(p Plan) bool {
		return p.Phase == v1alpha1.InstallPlanPhaseRequiresApproval && slices.Contains(p.Bundles, csv)
	})
}

// Lines returns the outcome in a fixed order, an object to a line.
// Plans of the same bundles are one line, since OLM now and then makes a plan twice.
func (o Outcome) Lines() []string {
	var csvs, subscriptions, plans []string
	for _, c := range o.CSVs {
		csvs = append(csvs, words("csv", c.Name, string(c.Phase), string(c.Cause)))
	}
	for _, s := range o.Subscriptions {
		subscriptions = append(subscriptions, words("sub", s.Name, s.CurrentCSV, s.Failure))
	}
	for _, p := range o.Plans {
		plans = append(plans, words("plan", string(p.Phase), words(slices.Sorted(slices.Values(p.Bundles))...)))
	}
	slices.Sort(csvs)
	slices.Sort(subscriptions)
	slices.Sort(plans)
	return slices.Concat(csvs, subscriptions, slices.Compact(plans))
}

// words joins those of its arguments that are not empty.
func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// Player is a cluster, real or simulated, on which a story is played.
type Player interface {
	// Play makes the change, and returns once OLM has come to rest.
	Play(Action)
	Outcome(namespace string) Outcome
}

// Transcript plays the story. It returns each action, followed by the outcome of each namespace in which that has changed.
func (s Story) Transcript(player Player) string {
	var text strings.Builder
	published := map[string]Catalog{}
	last := map[string][]string{}
	for _, action := range s.Actions {
		fmt.Fprintf(&text, "%s: %s\n", action.Where(), action)
		if publish, ok := action.(Publish); ok {
			for _, release := range publish.Catalog {
				if _, known := published[action.Where()].Find(release.Name()); !known {
					fmt.Fprintf(&text, "  + %s\n", release)
				}
			}
			published[action.Where()] = publish.Catalog
		}
		player.Play(action)
		for _, namespace := range s.Namespaces {
			lines := player.Outcome(namespace).Lines()
			if slices.Equal(lines, last[namespace]) {
				continue
			}
			last[namespace] = lines
			if len(lines) == 0 {
				lines = []string{"empty"}
			}
			for _, line := range lines {
				fmt.Fprintf(&text, "    %s %s\n", namespace, line)
			}
		}
	}
	return text.String()
}
