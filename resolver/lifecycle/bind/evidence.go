package bind

// This file turns OLM's status into typed causes. Only it and outside.go read OLM's messages,
// and they do so only for the facts that OLM reports in no other form.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
)

var (
	blamedOrphan = regexp.MustCompile(`clusterserviceversion (\S+) exists and is not referenced by a subscription`)
	blamedCSV    = regexp.MustCompile(`@existing/[^/]*//([^\s,]+)`)
	// These two fail a resolution that catches an old CSV as it is deleted.
	blamedPhase     = regexp.MustCompile(`csv [^/\s]+/(\S+) in phase \w+ instead of Replacing`)
	blamedChains    = regexp.MustCompile(`were found in channel "" of package \S+ (.*)`)
	changedSelector = regexp.MustCompile(`Deployment\.apps "([^"]+)" is invalid: .*spec\.selector: .*field is immutable`)
	missingSource   = regexp.MustCompile(`targeted catalogsource \S+ missing`)
)

// condition returns a Subscription's failure of one type, or nil. The status may be nil.
func condition(status *cluster.SubscriptionStatus, kind v1alpha1.SubscriptionConditionType) *cluster.Condition {
	if status == nil {
		return nil
	}
	if i := slices.IndexFunc(status.Failures, func(c cluster.Condition) bool { return c.Type == string(kind) }); i >= 0 {
		return &status.Failures[i]
	}
	return nil
}

func reportsMissingSource(status *cluster.SubscriptionStatus) bool {
	unhealthy := condition(status, v1alpha1.SubscriptionCatalogSourcesUnhealthy)
	return unhealthy != nil && missingSource.MatchString(unhealthy.Message)
}

const (
	errorPreventedResolution = "ErrorPreventedResolution"
	// lostRace is the API server's answer to one of two writers. The next attempt gets through.
	lostRace = "the object has been modified"
)

// blamedIn returns the installed CSVs that a failed resolution names, other than as orphans.
func blamedIn(message string) []string {
	var names []string
	for _, pattern := range []*regexp.Regexp{blamedCSV, blamedPhase} {
		for _, match := range pattern.FindAllStringSubmatch(message, -1) {
			names = append(names, match[1])
		}
	}
	if match := blamedChains.FindStringSubmatch(message); match != nil {
		names = append(names, strings.Split(strings.ReplaceAll(match[1], "...", ", "), ", ")...)
	}
	return names
}

func reportsOf(sub lifecycle.Subscription) []lifecycle.Report {
	var reports []lifecycle.Report
	status := sub.Status
	if failure := condition(status, v1alpha1.SubscriptionResolutionFailed); failure != nil {
		report := lifecycle.Report{Kind: lifecycle.ConstraintsNotSatisfiable, Message: failure.Message, Lacks: lackOf(sub, failure.Message)}
		if failure.Reason == errorPreventedResolution {
			report.Kind = lifecycle.ErrorPreventedResolution
		}
		for _, match := range blamedOrphan.FindAllStringSubmatch(failure.Message, -1) {
			report.Orphans = append(report.Orphans, match[1])
		}
		report.Blamed = slices.Concat(report.Orphans, blamedIn(failure.Message))
		reports = append(reports, report)
	}
	if failure := condition(status, v1alpha1.SubscriptionBundleUnpackFailed); failure != nil {
		report := lifecycle.Report{Kind: lifecycle.UnpackFailed, Message: failure.Message}
		if failure.Reason == "EnsureInstallPlanFailed" {
			report.Kind = lifecycle.PlanNotMade
		}
		reports = append(reports, report)
	}
	return reports
}

// lackOf finds what a failed resolution says of one Subscription. OLM puts the same message on all of them.
func lackOf(sub lifecycle.Subscription, message string) lifecycle.Lack {
	says := func(what string) bool {
		return strings.Contains(message+",", "no operators found "+what+" in the catalog referenced by subscription "+sub.ObjectName()+",")
	}
	inChannel := "in channel " + sub.Channel + " of package " + sub.Package
	switch {
	case says("in package " + sub.Package):
		return lifecycle.LacksPackage
	case says(inChannel):
		return lifecycle.LacksChannel
	case says("with name " + sub.StartingCSV + " " + inChannel):
		return lifecycle.LacksStartingCSV
	}
	return lifecycle.LacksNothing
}

// unreachable reports whether OLM cannot list a catalog's bundles. A connection is CONNECTING for a
// moment whenever the catalog's pod is replaced, so that counts only beside a failed resolution.
func unreachable(profile *cluster.Profile, c cluster.Catalog) bool {
	switch c.State {
	case "TRANSIENT_FAILURE", "SHUTDOWN":
		return true
	case "CONNECTING":
		return slices.ContainsFunc(profile.Subscriptions, func(sub cluster.Subscription) bool {
			failure := condition(sub.Status, v1alpha1.SubscriptionResolutionFailed)
			seesIt := c.Namespace == "" || c.Namespace == sub.Namespace
			return seesIt && failure != nil && failure.Reason == errorPreventedResolution
		})
	}
	return false
}

func planOf(ns *lifecycle.Namespace, read cluster.InstallPlan) *lifecycle.Plan {
	plan := &lifecycle.Plan{Name: read.Name, Phase: read.Phase, Bundles: read.Bundles}
	plan.Installing = time.Duration(read.InstallingSeconds) * time.Second
	// For want of the OperatorGroup's service account OLM keeps trying, and gets on once that exists.
	if plan.Failed() || read.Message != "" && ns.MissingAccount() == "" {
		plan.Fault = planFault(read.Message)
		plan.Fault.FailedOn = read.FailedOn
	}
	return plan
}

// readCSV fills in a CSV's phase, and the cause that the evidence gives for it.
func (r reader) readCSV(ns *lifecycle.Namespace, csv *lifecycle.CSV) {
	evidence := cluster.Installed{Status: csv.Seen}
	for _, each := range r.profile.Installed {
		if each.Namespace == ns.Name && each.Bundle == csv.Name() && each.Status == csv.Seen {
			evidence = each
		}
	}
	csv.Phase, csv.Replaces = evidence.Phase, evidence.Replaces
	csv.NotUpgradeable, csv.Deployments = evidence.NotUpgradeable, evidence.Deployments
	csv.Converts, csv.Owns = evidence.Converts, evidence.Owns
	switch {
	case csv.Phase == v1alpha1.CSVPhaseDeleting:
		csv.Phase = v1alpha1.CSVPhaseReplacing
	case csv.Phase == "" && ns.CSV(csv.Replaces) != nil:
		csv.Phase, csv.Defect = v1alpha1.CSVPhasePending, lifecycle.Fault{Cause: lifecycle.UnderWay}
	case csv.Phase == "":
		csv.Phase = v1alpha1.CSVPhaseSucceeded
	case !csv.Running():
		csv.Defect = withPodEvidence(r.faultOf(ns, csv, evidence), ns.Subscription(csv.Bundle.Package), evidence.ReplicaFailure)
		// A failure of the OperatorGroup overwrites the reason, and leaves the requirementStatus.
		if fault, failed := failedPlan(ns, csv); failed && csv.Defect.Cause.OfGroup() && len(evidence.Unmet) > 0 {
			csv.Hidden = fault
		}
	}
}

var groupCauses = map[v1alpha1.ConditionReason]lifecycle.Cause{
	v1alpha1.CSVReasonNoOperatorGroup:                 lifecycle.NoOperatorGroup,
	v1alpha1.CSVReasonTooManyOperatorGroups:           lifecycle.TooManyOperatorGroups,
	v1alpha1.CSVReasonNoTargetNamespaces:              lifecycle.NoTargets,
	v1alpha1.CSVReasonUnsupportedOperatorGroup:        lifecycle.UnsupportedInstallMode,
	v1alpha1.CSVReasonInterOperatorGroupOwnerConflict: lifecycle.GroupConflict,
}

func (r reader) faultOf(ns *lifecycle.Namespace, csv *lifecycle.CSV, evidence cluster.Installed) lifecycle.Fault {
	reason := v1alpha1.ConditionReason(evidence.Reason)
	if cause, known := groupCauses[reason]; known {
		return lifecycle.Fault{Cause: cause, Message: evidence.Message}
	}
	if fault, failed := failedPlan(ns, csv); failed {
		return fault
	}
	sub := ns.Subscription(csv.Bundle.Package)
	switch {
	case reason == v1alpha1.CSVReasonOperatorConditionNotUpgradeable:
		return lifecycle.Fault{Cause: lifecycle.NotUpgradeable, Message: evidence.Message}
	case reason == v1alpha1.CSVReasonRequirementsNotMet && len(evidence.Unmet) > 0:
		return r.unmetRequirements(ns, csv, evidence.Unmet)
	case reason == "" && evidence.Failing(), reason == v1alpha1.CSVReasonRequirementsNotMet:
		return lifecycle.Fault{Cause: lifecycle.Unexplained, Message: evidence.Message}
	case evidence.Phase == v1alpha1.CSVPhaseFailed:
		return failure(sub, cluster.Condition{Reason: evidence.Reason, Message: evidence.Message})
	}
	// OLM retries some failures for ever, through Pending and InstallReady. Installing shows that it
	// got past all but an unavailable pod.
	if evidence.LastFailure != nil {
		last := failure(sub, *evidence.LastFailure)
		if last.Cause == lifecycle.PodUnavailable || last.Cause != lifecycle.UnderWay && evidence.Phase != v1alpha1.CSVPhaseInstalling {
			return last
		}
	}
	return lifecycle.Fault{Cause: lifecycle.UnderWay, Message: evidence.Message}
}

// failure reads a Failed condition of a CSV, whose Subscription may be nil.
// One that OLM leaves by itself once its cause is gone gives UnderWay.
func failure(sub *lifecycle.Subscription, c cluster.Condition) lifecycle.Fault {
	fault := lifecycle.Fault{Cause: lifecycle.InstallFailed, Message: c.Message}
	reason := v1alpha1.ConditionReason(c.Reason)
	deployment, configKeys := invalidConfig(sub, c.Message)
	refusal := refusalIn(c.Message)
	switch selector := changedSelector.FindStringSubmatch(c.Message); {
	case len(configKeys) > 0: // It goes before a selector: with that Deployment deleted, there would be none.
		fault.Cause, fault.Deployments, fault.Config = lifecycle.ConfigInvalid, []string{deployment}, configKeys
	case refusal != nil:
		fault.Cause, fault.Refusal = lifecycle.InstallRefused, refusal
	case selector != nil:
		fault.Cause, fault.Deployments = lifecycle.SelectorChanged, selector[1:]
	case reason == v1alpha1.CSVReasonInstallCheckFailed, reason == v1alpha1.CSVReasonComponentUnhealthy:
		fault.Cause = lifecycle.PodUnavailable
	case reason == v1alpha1.CSVReasonRequirementsNotMet, groupCauses[reason] != lifecycle.NoCause, strings.Contains(c.Message, lostRace):
		fault.Cause = lifecycle.UnderWay
	}
	return fault
}

// failedPlan looks for a failure of the plan that has created a CSV. An older plan for the same bundle does not count.
func failedPlan(ns *lifecycle.Namespace, csv *lifecycle.CSV) (_ lifecycle.Fault, failed bool) {
	sub := ns.SubscriptionOf(csv.Name())
	var creator string
	if sub != nil && sub.Status != nil && sub.Current == csv.Name() {
		creator = sub.Status.InstallPlan
	}
	// A Subscription goes on naming its waiting plan when a later one, for more bundles, is approved.
	if slices.ContainsFunc(ns.Plans, func(p *lifecycle.Plan) bool { return p.Name == creator && p.Waiting() }) {
		creator = ""
	}
	for _, plan := range ns.Plans {
		if plan.Failed() && cmp.Or(creator, plan.Name) == plan.Name && slices.Contains(plan.Bundles, csv.Name()) {
			return plan.Fault, true
		}
	}
	if sub != nil && sub.Current == csv.Name() {
		if c := condition(sub.Status, v1alpha1.SubscriptionInstallPlanFailed); c != nil {
			return planFault(c.Message), true
		}
	}
	return lifecycle.Fault{}, false
}

// unmetRequirements reads a CSV's requirementStatus, and adds the APIs in it to the CSV's needs.
func (r reader) unmetRequirements(ns *lifecycle.Namespace, csv *lifecycle.CSV, unmet []cluster.UnmetRequirement) lifecycle.Fault {
	// While its plan runs, a CSV lacks what that has yet to create.
	installing := slices.ContainsFunc(ns.Plans, func(p *lifecycle.Plan) bool {
		return !p.Failed() && !p.Waiting() && slices.Contains(p.Bundles, csv.Name())
	})
	fault := lifecycle.Fault{Cause: lifecycle.UnderWay}
	found := func(cause lifecycle.Cause, message string) {
		if cause < fault.Cause || fault.Message == "" {
			fault.Cause, fault.Message = min(cause, fault.Cause), message
		}
	}
	for _, u := range unmet {
		message := strings.TrimSpace(u.Kind+" "+u.Name) + ": " + u.Message
		switch {
		case u.Kind == v1alpha1.ClusterServiceVersionKind:
			found(lifecycle.KubeVersion, u.Message)
		case isNativeAPI(u):
			csv.Needs = append(csv.Needs, lifecycle.Need{API: catalog.API{Group: u.Group, Version: u.Version, Kind: u.Kind}})
			found(lifecycle.MissingAPI, message)
		case installing, u.JustCreated:
			found(lifecycle.UnderWay, message)
		case u.Kind == "CustomResourceDefinition" && u.Status == v1alpha1.RequirementStatusReasonNotPresent:
			csv.Needs = append(csv.Needs, r.neededCRD(csv.Bundle, u.Name))
			found(lifecycle.MissingAPI, message)
		case r.listed(v1alpha1.InstallPlanKind) && !unnoticed(ns, csv):
			found(lifecycle.UnmetRequirement, message)
		default:
			found(lifecycle.UnderWay, message)
		}
	}
	fault.Missing = csv.Needs
	return fault
}

// unnoticed reports whether a CSV is so new that its Subscription still waits for it.
func unnoticed(ns *lifecycle.Namespace, csv *lifecycle.CSV) bool {
	sub := ns.SubscriptionOf(csv.Name())
	return sub != nil && sub.Status != nil && sub.Status.State == v1alpha1.SubscriptionStateUpgradePending &&
		sub.Status.CurrentCSV == csv.Name() && sub.Status.InstalledCSV != csv.Name()
}

// isNativeAPI reports whether a requirement is an entry of spec.nativeAPIs. OLM names those VERSION.GROUP.
func isNativeAPI(u cluster.UnmetRequirement) bool {
	return u.Name == "" || u.Name == u.Version+"."+u.Group
}

// neededCRD returns the need behind an unmet CRD, with the version if the bundle tells it.
func (r reader) neededCRD(b *catalog.Bundle, name string) lifecycle.Need {
	need := lifecycle.Need{CRD: name}
	plural, apiGroup, _ := strings.Cut(name, ".")
	crd := r.state.CRD(name)
	for _, api := range b.APIs {
		switch {
		case api.Group != apiGroup:
		case crd != nil && crd.Kind == api.Kind && !slices.Contains(crd.Served, api.Version):
			return lifecycle.Need{API: api, CRD: name, Owned: true}
		case crd == nil && strings.HasPrefix(plural, strings.TrimSuffix(strings.ToLower(api.Kind), "y")):
			need.Owned = true
		}
	}
	return need
}
