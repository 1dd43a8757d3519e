package advice

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Unknown is something that a remedy depends on, and that the lifecycle cannot tell.
type Unknown int

// The unknowns.
const (
	// WhatOLMPicks is unknown without the catalogs.
	WhatOLMPicks Unknown = iota
	// CatalogHasRelease is whether the startingCSV is still in the Subscription's channel.
	CatalogHasRelease
	// StoredVersions is whether the release has every version that its CRDs have stored.
	StoredVersions
	PodStarts
	OperatorAgrees
	// WhatAdmits is what a policy or a quota asks for, and AccountRights which rights an install takes.
	WhatAdmits
	AccountRights
	// CauseRemoved is whether what has made a pod, a catalog or an unpack Job fail can be found and mended.
	CauseRemoved
	// RightValues is what custom resources should hold in place of what a schema refuses.
	RightValues
	// SameCatalogs is whether the cluster's catalogs hold what the given ones do.
	SameCatalogs
	InstallModes
	WatchedNamespace
	// SuccessorRuns is whether a release runs that has not run here: the one in a waiting plan, or a channel's head.
	SuccessorRuns
	WhichChannel
	// SameFailure is whether the next install fails as the last one did, for a cause that may not lie in the bundle.
	SameFailure
	// Subscribed is whether a Subscription, which was not read, names a CSV that is deleted.
	Subscribed
	// MeetsCopy is whether a release that OLM then chooses is, or replaces, a CSV that is copied into the namespace.
	MeetsCopy
	// HiddenFault is whether an unfinished upgrade has a fault that the failure of its OperatorGroup hides.
	HiddenFault
	// TakesOver is whether a release can take over what another has left, although no edge joins them.
	TakesOver
	// Saveable is whether the custom resources can be read, and so saved, while their conversion webhook is down.
	Saveable
	WhichVersion
	// NextFault is what mends the fault that an extension meets next.
	NextFault
	// MoreToAdopt is whether a bundle has other objects that exist.
	MoreToAdopt
	// PreflightAccepts is whether OLM v1 lets a release's CRDs replace those on the cluster, whose schemas are not known.
	PreflightAccepts
)

func (p *prover) unknowns(r Remedy) []Unknown {
	var unknowns []Unknown
	loaded := r.After.Namespace(r.Namespace).CatalogsLoaded()
	for _, edit := range r.Edits {
		switch edit := edit.(type) {
		case Wait:
			unknowns = append(unknowns, PodStarts)
		case RepairPod, RepairCatalog, RetryUnpack, UnblockPlan:
			unknowns = append(unknowns, CauseRemoved)
		case MendResources:
			unknowns = append(unknowns, RightValues)
		case Admit:
			unknowns = append(unknowns, WhatAdmits)
		case CreateGroupAccount:
			unknowns = append(unknowns, AccountRights)
		case AllowUpgrade:
			unknowns = appendIf(unknowns, !edit.Override, OperatorAgrees)
		case Wake:
			unknowns = appendIf(unknowns, p.problem.Code == problem.ResolutionFailed && loaded, SameCatalogs)
			unknowns = appendIf(unknowns, !loaded, WhatOLMPicks)
		case CreateCatalog:
			unknowns = appendIf(unknowns, loaded, SameCatalogs)
			unknowns = appendIf(unknowns, !loaded, WhatOLMPicks)
		case Resubscribe, Subscribe, DeletePlan, DeleteCatalog:
			unknowns = appendIf(unknowns, !loaded, WhatOLMPicks)
		case ChooseChannel:
			unknowns = append(unknowns, WhichChannel)
		case ApprovePlan:
			unknowns = appendIf(unknowns, !loaded, SuccessorRuns)
		case SetGroup:
			unknowns = appendIf(unknowns, !knowsInstallModes(r), InstallModes)
			unknowns = appendIf(unknowns, edit.Elsewhere, WatchedNamespace)
		case DeleteGroups:
			unknowns = appendIf(unknowns, !knowsInstallModes(r), InstallModes)
		case DeleteCSV:
			unknowns = appendIf(unknowns, !loaded && edit.Waiting != nil && !edit.ComeBack, WhatOLMPicks)
			unknowns = appendIf(unknowns, p.start.Namespace.SubscriptionsUnread && !edit.GivesWay, Subscribed)
		}
		if sub, b := reinstalls(edit); b != nil {
			unknowns = appendIf(unknowns, !loaded && sub.Offered == nil, CatalogHasRelease)
			unknowns = appendIf(unknowns, !loaded && sub.Offered != nil && b != sub.Head, WhatOLMPicks)
			unknowns = appendIf(unknowns, b == sub.Head, SuccessorRuns)
			unknowns = appendIf(unknowns, !loaded && holdsCopyOf(r.After, r.Namespace, b.Package), MeetsCopy)
		}
		if again, ok := edit.(StartAgain); ok {
			unknowns = appendIf(unknowns, !knowsStoredVersions(r.Before, again), StoredVersions)
		}
	}
	for _, loss := range r.Losses {
		unknowns = appendIf(unknowns, (loss.Kind == LosesUpgradePath || loss.Kind == LosesUnknownPath) && len(r.Uninstalled()) == 0, TakesOver)
		unknowns = appendIf(unknowns, loss.Kind == LosesConversion && anyConversionDown(r.Before, loss.Names), Saveable)
	}
	unknowns = appendIf(unknowns, p.mayFailAlike(r), SameFailure)
	return group.Distinct(appendIf(unknowns, passesHiddenUpgrade(r), HiddenFault))
}

// passesHiddenUpgrade reports whether a remedy counts on an upgrade that was unfinished before the
// number of OperatorGroups went wrong. That failure has overwritten the status which told why.
func passesHiddenUpgrade(r Remedy) bool {
	before, after := r.Before.Namespace(r.Namespace), r.After.Namespace(r.Namespace)
	return slices.ContainsFunc(before.CSVs, func(csv lifecycle.CSV) bool {
		hidden := csv.Fault.Cause == lifecycle.NoOperatorGroup || csv.Fault.Cause == lifecycle.TooManyOperatorGroups
		now := after.CSV(csv.Name())
		return hidden && len(before.Predecessors(&csv)) > 0 && now != nil && now.Running()
	})
}

// mayFailAlike reports whether a remedy counts on a fresh install or another release, against a cause that is not
// known to lie in the failing one. That a release has run before proves nothing: the cluster may have changed since.
func (p *prover) mayFailAlike(r Remedy) bool {
	failing := p.problem.Failing
	if failing == nil || failing.Fault.Outside() || !failing.Fault.OnlyReported() && !failing.Fault.Cause.OfPod() {
		return false
	}
	return slices.ContainsFunc(r.Edits, func(edit Edit) bool {
		_, approves := edit.(ApprovePlan)
		_, b := reinstalls(edit)
		return approves || b != nil
	})
}

func anyConversionDown(s *lifecycle.State, crds []string) bool {
	return slices.ContainsFunc(crds, func(name string) bool { return s.Conversion(s.CRD(name)) == lifecycle.ConversionDown })
}

func appendIf(unknowns []Unknown, applies bool, u Unknown) []Unknown {
	if applies {
		return append(unknowns, u)
	}
	return unknowns
}

// knowsInstallModes reports whether the modes are known of all that is in the namespace, or comes next.
func knowsInstallModes(r Remedy) bool {
	ns := r.After.Namespace(r.Namespace)
	awaited := slices.ContainsFunc(ns.Subscriptions, func(s lifecycle.Subscription) bool { return s.NotLoaded && s.Installed == "" && s.Current == "" })
	bundles := append(ns.Bundles(), solve.Bundles(r.Installs)...)
	return !awaited && !slices.ContainsFunc(bundles, func(b *catalog.Bundle) bool { return b.CSV == nil || b.CSV.InstallModes == nil })
}

// knowsStoredVersions reports whether it is known what the CRDs of a release have stored.
// A release that has failed may have added a version.
func knowsStoredVersions(s *lifecycle.State, again StartAgain) bool {
	if again.Avoid == "" && len(again.CSVs) == 0 {
		return true
	}
	for _, api := range again.At.APIs {
		crd := s.CRDOf(api)
		if crd == nil && !s.AllCRDs || crd != nil && !crd.Read && !fit.HasManifests(again.At) {
			return false
		}
	}
	return true
}
