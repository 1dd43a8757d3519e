package collect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/resolver/cluster"
)

type installPlan struct {
	Object
	Spec struct {
		Bundles    []string         `json:"clusterServiceVersionNames"`
		Generation int              `json:"generation"`
		Approval   cluster.Approval `json:"approval"`
		Approved   bool             `json:"approved"`
	} `json:"spec"`
	Status struct {
		Phase         v1alpha1.InstallPlanPhase `json:"phase"`
		Message       string                    `json:"message"`
		Conditions    []condition               `json:"conditions"`
		BundleLookups []struct {
			Conditions []condition `json:"conditions"`
		} `json:"bundleLookups"`
		Steps   []step    `json:"plan"`
		Started timestamp `json:"startTime"`
	} `json:"status"`
}

type step struct {
	Bundle   string              `json:"resolving"`
	Resource cluster.Object      `json:"resource"`
	Status   v1alpha1.StepStatus `json:"status"`
}

func (s step) done() bool {
	return s.Status == v1alpha1.StepStatusCreated || s.Status == v1alpha1.StepStatusPresent
}

// failedOn returns the bundle at which a plan of several has failed, or "". OLM takes the steps in order.
func (plan installPlan) failedOn() string {
	if plan.Status.Phase != v1alpha1.InstallPlanPhaseFailed || len(sortedSet(plan.Spec.Bundles)) < 2 {
		return ""
	}
	for _, step := range plan.Status.Steps {
		if step.Status == v1alpha1.StepStatusUnknown || step.Status == v1alpha1.StepStatusUnsupportedResource {
			return step.Bundle
		}
	}
	return ""
}

func (s *Snapshot) addInstallPlans(p *cluster.Profile) {
	for _, plan := range s.installPlans.sorted() {
		if plan.Status.Phase == v1alpha1.InstallPlanPhaseComplete {
			continue
		}
		entry := cluster.InstallPlan{
			Name:      plan.Metadata.Name,
			Namespace: plan.Metadata.Namespace,
			Phase:     plan.Status.Phase,
			Bundles:   sortedSet(plan.Spec.Bundles),
			FailedOn:  plan.failedOn(),

			InstallingSeconds: int(s.installingFor(plan).Seconds()),
		}
		if plan.Spec.Approved && entry.Phase == v1alpha1.InstallPlanPhaseRequiresApproval { // The status is behind.
			entry.Phase = v1alpha1.InstallPlanPhaseInstalling
		}
		message := plan.Status.Message
		for _, c := range plan.Status.Conditions {
			if c.Status == "False" {
				message = cmp.Or(message, c.Message)
			}
		}
		for _, lookup := range plan.Status.BundleLookups {
			if c, _ := findCondition(lookup.Conditions, string(v1alpha1.BundleLookupFailed)); c.Status == "True" {
				entry.UnpackFailed = true
				message = cmp.Or(message, c.Message)
			}
		}
		entry.Message = message
		s.check(plan.Object, cluster.Profile{InstallPlans: []cluster.InstallPlan{entry}})
		p.InstallPlans = append(p.InstallPlans, entry)
	}
}

// ownedObjects returns the objects that go with each CSV whose InstallPlan was read.
// An object belongs to the CSV whose plan wrote it last.
func (s *Snapshot) ownedObjects() map[key][]cluster.Object {
	type placed struct {
		namespace string
		cluster.Object
	}
	newestFirst := s.installPlans.sorted()
	slices.SortStableFunc(newestFirst, func(a, b installPlan) int { return b.Spec.Generation - a.Spec.Generation })
	owned := map[key][]cluster.Object{}
	taken := map[placed]bool{}
	for _, plan := range newestFirst {
		for _, step := range plan.Status.Steps {
			if !step.done() {
				continue
			}
			csv := key{plan.Metadata.Namespace, step.Bundle}
			if owned[csv] == nil {
				owned[csv] = []cluster.Object{}
			}
			object := placed{csv.namespace, step.Resource}
			if object.Kind == "Secret" { // It is a catalog's pull secret. A bundle's own is a BundleSecret.
				continue
			}
			object.Kind = strings.TrimPrefix(object.Kind, "Bundle")
			if object.GoesWithCSV() && !taken[object] {
				taken[object] = true
				owned[csv] = append(owned[csv], object.Object)
			}
		}
	}
	return owned
}
