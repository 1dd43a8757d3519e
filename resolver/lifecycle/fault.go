package lifecycle

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Cause is a reason why a CSV does not succeed.
type Cause int

// The causes, in the order in which OLM comes to them.
const (
	NoCause Cause = iota

	NoOperatorGroup
	TooManyOperatorGroups
	// NoTargets means that the OperatorGroup's selector matches no namespace. Only OLM's status tells that.
	NoTargets
	UnsupportedInstallMode
	// GroupConflict means that a CSV in an intersecting OperatorGroup provides the same API.
	GroupConflict

	// NotUpgradeable means that the predecessor's OperatorCondition says so.
	NotUpgradeable
	// PlanFailed means that its InstallPlan has stopped before creating all that the CSV needs.
	PlanFailed
	// PlanRefused is PlanFailed where an admission policy, an admission webhook or a quota has refused an object.
	PlanRefused
	// LeftoverConversion is PlanFailed where OLM cannot list a CRD's resources, because nothing serves its conversion webhook.
	LeftoverConversion
	KubeVersion
	MissingAPI
	// UnmetRequirement is any other entry of requirementStatus, such as a ServiceAccount.
	UnmetRequirement
	// PredecessorNotRunning means that the old CSV has not succeeded, so it never goes to Replacing.
	PredecessorNotRunning
	// ReplacesCopy means that spec.replaces names the copy of a CSV in another namespace, and OLM waits for that to go to Replacing.
	ReplacesCopy

	SelectorChanged
	// InstallFailed means that OLM, or the API server, refuses something that the CSV describes.
	InstallFailed
	// ConfigInvalid means that the Subscription's spec.config makes a Deployment invalid.
	ConfigInvalid
	// InstallRefused means that an admission policy, an admission webhook or a quota refuses something that the CSV describes.
	InstallRefused
	// PodRefused means that a Deployment's own conditions say why it cannot create a pod.
	PodRefused
	PodUnavailable
	// UnderWay means that nothing is known to be wrong, and OLM has not finished.
	UnderWay
	// Unexplained means that the CSV was seen Pending or Failed, and the evidence does not say why.
	Unexplained
)

// OfGroup reports whether OLM tests this before it looks at a CSV's phase, so that it fails any CSV.
func (c Cause) OfGroup() bool { return NoOperatorGroup <= c && c <= GroupConflict }

// OfPlan reports whether the CSV's InstallPlan has failed.
func (c Cause) OfPlan() bool { return PlanFailed <= c && c <= LeftoverConversion }

// OfPod reports whether the CSV's Deployments are written, and have no pod that is available.
func (c Cause) OfPod() bool { return c == PodRefused || c == PodUnavailable }

// phase is where a CSV with this cause rests. From SelectorChanged to InstallRefused it keeps cycling through Failed.
func (c Cause) phase() v1alpha1.ClusterServiceVersionPhase {
	switch {
	case c == NoCause:
		return v1alpha1.CSVPhaseSucceeded
	case c.OfGroup(), SelectorChanged <= c && c <= PodUnavailable:
		return v1alpha1.CSVPhaseFailed
	case c == UnderWay:
		return v1alpha1.CSVPhaseInstalling
	}
	return v1alpha1.CSVPhasePending
}

// Fault is a cause with the facts behind it. Each of those is set only where it is known.
type Fault struct {
	Cause Cause
	// Reason is the verdict of the cluster on the bundle.
	Reason *cluster.Reason
	// Obstacle is the verdict on its manifests.
	Obstacle *fit.Obstacle
	// Missing is set for MissingAPI.
	Missing []Need
	// Deployments is set for SelectorChanged, ConfigInvalid and PodRefused.
	Deployments []string
	// Config has the keys of the Subscription's spec.config that the API server objects to, for ConfigInvalid.
	// Where a pod is missing it has them all, since any may be why.
	Config []string
	// Refusal is set for PlanRefused and InstallRefused, and for PodRefused where the message tells who refuses.
	Refusal *Refusal
	// CRD is set for LeftoverConversion.
	CRD string
	// Rival is set for GroupConflict, and without its API for ReplacesCopy.
	Rival *Rival
	// Bundle is set where a plan has failed because of another of its bundles.
	Bundle *catalog.Bundle
	// FailedOn names the bundle at which OLM was seen to fail a plan of several.
	FailedOn string
	// Message is what OLM itself has reported.
	Message string
}

// OnlyReported reports whether the lifecycle knows of the fault from OLM alone, and cannot tell which other releases have it.
func (f Fault) OnlyReported() bool {
	reported := []Cause{PlanFailed, UnmetRequirement, InstallFailed, PodRefused, Unexplained}
	return f.Obstacle == nil && f.Reason == nil && (slices.Contains(reported, f.Cause) || f.Outside() || len(f.Config) > 0)
}

// Outside reports whether the cause lies outside the bundle, so that another release must be expected to meet it too.
func (f Fault) Outside() bool {
	return f.Cause == ConfigInvalid || f.Cause == LeftoverConversion || f.Refusal != nil
}

// Refusal says what on the cluster refuses an object.
type Refusal struct {
	By Refuser
	// Name is that of the policy, the webhook or the quota. It may be empty.
	Name string
}

// Refuser is a kind of thing that refuses objects, as people call it.
type Refuser string

// The refusers.
const (
	AdmissionPolicy  Refuser = "admission policy"
	AdmissionWebhook Refuser = "admission webhook"
	Quota            Refuser = "quota"
	LimitRange       Refuser = "LimitRange"
)

// Rival is a CSV in another namespace that provides the same API.
type Rival struct {
	Namespace, CSV string
	API            catalog.API
}

// Need is an API that must be served. Where OLM's status names only the CRD, API is zero.
type Need struct {
	API catalog.API
	// CRD is PLURAL.GROUP, if that is known.
	CRD string
	// Owned is set for a version of one of the CSV's own CRDs.
	Owned bool
	// Unsure is set where the cluster's CRDs were not read, so that it may have this one.
	Unsure bool
}

// Fate is what becomes of a pick once OLM installs it, as far as the cluster's verdict on the bundle tells.
type Fate int

// The fates.
const (
	Runs Fate = iota
	RunsUnlisted
	BlocksClusterUpgrade
	LacksNode
	// UncheckedByV1 means that OLM v1 installs the bundle without looking at what it needs.
	UncheckedByV1
	RefusedByV1
	FailsPlan
	FailsInGroup
	StaysPending
)

// FateOf returns the fate of a pick.
func FateOf(p solve.Pick) Fate {
	if len(p.Fit.Reasons) == 0 {
		return Runs
	}
	switch reason := p.Fit.Reasons[0]; {
	case reason.Unlisted:
		return RunsUnlisted
	case reason.Code == cluster.OpenShiftRelease:
		return BlocksClusterUpgrade
	case reason.Code == cluster.Architecture:
		return LacksNode
	case !p.OLM.CreatesCSVs() && reason.Code == cluster.APINotServed:
		return RefusedByV1
	case !p.OLM.CreatesCSVs():
		return UncheckedByV1
	case reason.Code == cluster.APINotServed:
		return FailsPlan
	case reason.Code == cluster.InstallMode:
		return FailsInGroup
	}
	return StaysPending
}

// Hangs reports whether the fate leaves a CSV that never succeeds.
func (f Fate) Hangs() bool { return f >= FailsPlan }

// Harm is what follows for a namespace once a step is installed.
type Harm int

// The harms.
const (
	Harmless Harm = iota
	// BlocksOnUpgrade means that a new CSV hangs, and its first upgrade will block the namespace.
	BlocksOnUpgrade
	// Stuck means that an upgrade hangs, which blocks the namespace.
	Stuck
)

// HarmOf returns the harm that the fates of some changes do.
func HarmOf(changes []solve.Pick) Harm {
	harm := Harmless
	for _, p := range changes {
		switch {
		case !FateOf(p).Hangs():
		case p.Action == solve.Upgrade:
			return Stuck
		default:
			harm = BlocksOnUpgrade
		}
	}
	return harm
}
