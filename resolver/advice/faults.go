package advice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// againstFault lists what lets a CSV succeed where it is, and then the ways out that do not depend on the cause.
func (g suggester) againstFault(p *problem.Problem) []alternatives {
	csv, fault := p.Failing, p.Failing.Fault
	var kinds []alternatives
	switch fault.Cause {
	case lifecycle.UnderWay:
		return []alternatives{just(Wait{csv.Name()})}
	case lifecycle.NotUpgradeable:
		return g.allowUpgrade(p)
	case lifecycle.NoOperatorGroup, lifecycle.TooManyOperatorGroups:
		return nil // The OperatorGroups were not read.
	case lifecycle.NoTargets:
		return append(g.groupSettings(g.onlyGroup(), false), g.watchElsewhere(g.onlyGroup()))
	case lifecycle.UnsupportedInstallMode:
		kinds = []alternatives{slices.Concat(append(g.groupSettings(g.onlyGroup(), false), g.watchElsewhere(g.onlyGroup()))...)}
	case lifecycle.GroupConflict:
		kinds = g.groupSettings(g.onlyGroup(), false)
	case lifecycle.KubeVersion:
		kinds = []alternatives{upgrades(g.releasedVersions()), just(RemoveMinKubeVersion{csv.Name()})}
	case lifecycle.MissingAPI:
		kinds = g.provide(fault.Missing)
	case lifecycle.PredecessorNotRunning:
		kinds = []alternatives{just(deletePredecessors(p, true)...)}
	case lifecycle.ReplacesCopy:
		kinds = []alternatives{just(RemoveReplaces{CSV: csv.Name()})}
	case lifecycle.SelectorChanged:
		kinds = []alternatives{just(DeleteDeployments{CSV: csv.Name(), Names: fault.Deployments})}
	case lifecycle.PodUnavailable, lifecycle.PodRefused:
		kinds = []alternatives{just(RepairPod{CSV: csv.Name(), Deployments: csv.Deployments})}
	}
	if fault.Outside() {
		return []alternatives{g.againstOutsideCause(p)}
	}
	if p.Subscription == nil {
		return append(kinds, g.againstFailingOrphan(p)...)
	}
	return slices.Concat([]alternatives{g.approveSuccessor(p)}, kinds, g.reinstall(p))
}

// againstOutsideCause mends what would stop any release. Neither another release nor uninstalling is then of use.
func (g suggester) againstOutsideCause(p *problem.Problem) alternatives {
	csv, fault := p.Failing, p.Failing.Fault
	var edit Edit
	switch {
	case fault.Refusal != nil:
		edit = Admit{CSV: *csv}
	case p.Subscription == nil:
		return nil
	case fault.Cause == lifecycle.LeftoverConversion:
		edit = ResetConversion{fault.CRD}
	case len(fault.Config) > 0:
		edit = RemoveConfig{Subscription: *p.Subscription, Keys: fault.Config}
	default:
		edit = RemoveConfig{Subscription: *p.Subscription, Keys: p.Subscription.Config}
	}
	if !fault.Cause.OfPlan() {
		return just(edit)
	}
	if p.Subscription == nil {
		return nil
	}
	// OLM does not try a failed plan again.
	again := g.startAgain(StartAgain{Subscription: *p.Subscription, CSVs: chainOf(g.Namespace, csv), At: csv.Bundle})
	return group.Map(again, func(edits []Edit) []Edit { return append([]Edit{edit}, edits...) })
}

// againstFailingOrphan deletes a chain of CSVs that no Subscription refers to. Where one to their
// package waits, that installs something in their place: if it can be, the release that last ran.
func (g suggester) againstFailingOrphan(p *problem.Problem) []alternatives {
	last := DeleteCSV{CSV: *p.Failing}
	var kinds []alternatives
	if sub := g.Namespace.Subscription(p.Failing.Bundle.Package); sub != nil && sub.Current == "" {
		adopted := *p
		adopted.Subscription, last.Waiting = sub, sub
		kinds = g.reinstall(&adopted)
	}
	return append(kinds, just(append(deletePredecessors(p, last.Waiting != nil), last)...))
}

// deletePredecessors deletes the oldest first. In any other order one would be left in Replacing
// with no successor, on which OLM crashes under UnsafeFailForward.
func deletePredecessors(p *problem.Problem, giveWay bool) []Edit {
	deletions := group.Map(p.Predecessors, func(old *lifecycle.CSV) Edit { return DeleteCSV{CSV: *old, GivesWay: giveWay} })
	slices.Reverse(deletions)
	return deletions
}

// approveSuccessor takes the release that waits to replace a failing one. Unless the namespace
// fails forward, the failing CSV must then be deleted, because it never gives way.
func (g suggester) approveSuccessor(p *problem.Problem) alternatives {
	sub, round := p.Subscription, g.StockRound()
	if sub.Plan == nil || !sub.Plan.Waiting() || slices.Contains(round.Stale, sub.Plan) {
		return nil
	}
	successor := &catalog.Bundle{Name: sub.Current, Package: sub.Package}
	approve := ApprovePlan{Plan: sub.Plan, Successor: solve.Pick{Bundle: successor, Action: solve.Upgrade, From: p.Failing.Bundle}}
	if len(p.Predecessors) > 0 {
		return just(approve)
	}
	return alternatives{{approve}, {approve, DeleteCSV{CSV: *p.Failing, GivesWay: true}}}
}

func (g suggester) onlyGroup() cluster.OperatorGroup {
	if len(g.Namespace.Groups) == 1 {
		return g.Namespace.Groups[0]
	}
	return cluster.OperatorGroup{}
}

// releasedVersions returns the later versions of the cluster that are known to exist.
func (g suggester) releasedVersions() []*cluster.Cluster { return g.Namespace.Cluster.Newer(nil) }

func (g suggester) allowUpgrade(p *problem.Problem) []alternatives {
	if len(p.Predecessors) == 0 {
		return nil
	}
	old := p.Predecessors[0]
	wait := AllowUpgrade{CSV: old.Name(), Successor: p.Failing.Name()}
	override := wait
	override.Override = true
	if old.NotUpgradeable != nil && old.NotUpgradeable.Override { // An administrator has said so, and not the operator.
		return []alternatives{just(override)}
	}
	return []alternatives{just(wait), just(override)}
}

// provide lists the ways to get APIs served. Kubernetes' own come only with a cluster version,
// and a CSV's own CRD only with the CSV.
func (g suggester) provide(missing []lifecycle.Need) []alternatives {
	if slices.ContainsFunc(missing, func(need lifecycle.Need) bool { return need.Owned }) {
		return nil
	}
	if g.anyBuiltIn(missing) {
		return []alternatives{upgrades(g.releasedVersions())}
	}
	return []alternatives{just(ProvideAPIs{missing})}
}

// anyBuiltIn reports whether one of some APIs is in a group of Kubernetes' own.
func (g suggester) anyBuiltIn(missing []lifecycle.Need) bool {
	asNative := &catalog.Bundle{CSV: &catalog.CSV{}}
	for _, need := range missing {
		if need.CRD == "" {
			asNative.CSV.NativeAPIs = append(asNative.CSV.NativeAPIs, need.API)
		}
	}
	return slices.ContainsFunc(g.Namespace.Cluster.Fit(asNative).Reasons, func(r cluster.Reason) bool { return r.Detail.Absence.Builtin })
}

// reinstall lists the ways to start again: back at the release that last ran, at the failing one
// if a fresh plan would mend it, or at another. Uninstalling is for when no release will do.
func (g suggester) reinstall(p *problem.Problem) []alternatives {
	csv := p.Failing
	again := StartAgain{Subscription: *p.Subscription, CSVs: chainOf(g.Namespace, csv), At: csv.Bundle}
	var same alternatives
	switch csv.Fault.Cause {
	case lifecycle.UnmetRequirement, lifecycle.MissingAPI:
		if csv.Fault.Cause != lifecycle.MissingAPI || slices.ContainsFunc(csv.Fault.Missing, func(need lifecycle.Need) bool { return need.Owned }) {
			same = g.startAgain(again)
		}
	case lifecycle.PlanFailed:
		if len(g.Migrations(g.State, g.inCatalog(again))) > 0 || csv.Bystander() {
			same = g.startAgain(again)
		}
	}

	again.Avoid = csv.Name()
	if len(p.Predecessors) == 0 {
		if csv.Fault.Cause.OfPod() { // Nothing says that another release would do better.
			return nil
		}
		return []alternatives{same, slices.Concat(g.startAgainElsewhere(again), g.uninstall(p))}
	}
	oldest := p.Predecessors[len(p.Predecessors)-1]
	again.At, again.Avoid = oldest.Bundle, again.CSVs[1]
	var back alternatives
	if !oldest.Fault.OnlyReported() { // It would fail again, and the lifecycle would not see that.
		back = g.startAgain(again)
	}
	return []alternatives{slices.Concat(back, g.startAgainElsewhere(again), g.uninstall(p)), same}
}

// uninstall deletes a failing CSV with its predecessors, and every Subscription to its package.
func (g suggester) uninstall(p *problem.Problem) alternatives {
	var edits []Edit
	for _, other := range g.Namespace.Subscriptions {
		if other.Package == p.Subscription.Package && !sameAs(*p.Subscription)(other) {
			edits = append(edits, Unsubscribe{Subscription: other})
		}
	}
	return just(append(edits, Unsubscribe{Subscription: *p.Subscription, CSVs: chainOf(g.Namespace, p.Failing)})...)
}

// inCatalog returns the release that OLM would install for an edit, which has its manifests if any has.
func (g suggester) inCatalog(again StartAgain) *catalog.Bundle {
	if pkg := g.Package(again.Subscription.Catalog, again.Subscription.Package); pkg != nil {
		return cmp.Or(pkg.Bundle(again.At.Name), again.At)
	}
	return again.At
}

// startAgain returns the edit with the migrations that must come before it, or nothing if it cannot work.
// OLM applies a release's CRDs even if its CSV then fails, so the release before it may now drop a stored version.
func (g suggester) startAgain(again StartAgain) alternatives {
	if !offers(g.Engine, again.Renewed(), again.At.Name) {
		return nil
	}
	again.At, again.Name = g.inCatalog(again), g.newName(again.Subscription)
	var edits []Edit
	for _, m := range g.Migrations(g.State, again.At) {
		if m.Impossible {
			return nil
		}
		edits = append(edits, MigrateCRD{Migration: m, For: again.At})
	}
	return just(append(edits, again)...)
}

// newName returns the name under which a Subscription is made anew. It must be another, because
// OLM finds a Subscription by its name when it writes the status that it has worked out for the old one.
func (g suggester) newName(sub lifecycle.Subscription) string {
	const suffix = "-anew"
	name, renewedBefore := strings.CutSuffix(sub.ObjectName(), suffix)
	if !renewedBefore {
		name += suffix
	}
	for slices.ContainsFunc(g.Namespace.Subscriptions, func(other lifecycle.Subscription) bool { return other.ObjectName() == name }) {
		name += suffix
	}
	return name
}

// maxOtherReleases bounds the search for a release to start again at.
const maxOtherReleases = 16

// startAgainElsewhere lists the other releases of the Subscription's channel, best first.
func (g suggester) startAgainElsewhere(again StartAgain) alternatives {
	if again.Subscription.Head != nil {
		return g.startAgainAtHead(again)
	}
	var found alternatives
	tried := again.At.Name
	for _, order := range g.Orders(solve.SelectionV0(again.Subscription.Subscription)) {
		for _, e := range order.Entries {
			if g.fits(e.Bundle) && e.Name != tried && e.Name != again.Avoid && len(found) < maxOtherReleases {
				again.At = e.Bundle
				found = append(found, g.startAgain(again)...)
			}
		}
	}
	return found
}

// startAgainAtHead is for a channel of which only the package server tells. A CSV need not list every
// version of its CRDs, so a migration for it could drop fields for nothing, and is never offered.
func (g suggester) startAgainAtHead(again StartAgain) alternatives {
	head := again.Subscription.Head
	isTried := head.Name == again.At.Name || head.Name == again.Avoid || slices.Contains(again.CSVs, head.Name)
	lacksAPI := slices.ContainsFunc(head.Requirements, func(r *catalog.Requirement) bool { return g.State.CRDOf(r.API) == nil })
	if isTried || lacksAPI || !g.fits(head) || len(g.Migrations(g.State, head)) > 0 {
		return nil
	}
	again.At = head
	return g.startAgain(again)
}

// mendResources returns an edit for each CRD of a pick that refuses existing resources.
func (g suggester) mendResources(pick solve.Pick) []Edit {
	var edits []Edit
	for _, manifest := range g.Library.CRDs(pick.Bundle) {
		if obstacle := g.InvalidResources(g.State, pick, manifest); obstacle != nil {
			edits = append(edits, MendResources{Obstacle: *obstacle, For: pick.Bundle})
		}
	}
	return edits
}

// againstForecast lists what can be done beforehand. With no edit at all, steering may still avoid the problem.
func (g suggester) againstForecast(p *problem.Problem) []alternatives {
	var kinds []alternatives
	culprit := p.Culprit()
	if p.CSV != nil && replacesCopy(g.State, g.Namespace, g.Namespace.CSV(p.CSV.Name())) {
		return []alternatives{just(RemoveReplaces{CSV: p.CSV.Name()})}
	}
	if p.Failing != nil {
		switch fault := p.Failing.Fault; fault.Cause {
		case lifecycle.KubeVersion:
			kinds = append(kinds, upgrades(g.releasedVersions()))
		case lifecycle.MissingAPI:
			kinds = g.provide(fault.Missing)
		case lifecycle.GroupConflict:
			kinds = g.groupSettings(g.onlyGroup(), false)[:1]
		case lifecycle.PlanFailed, lifecycle.InstallFailed:
			edits := g.mendResources(culprit)
			for _, m := range g.Migrations(g.State, culprit.Bundle) {
				if !m.Impossible {
					edits = append(edits, MigrateCRD{Migration: m, For: culprit.Bundle})
				}
			}
			if len(edits) > 0 {
				kinds = append(kinds, just(edits...))
			}
		}
	}
	if sub := g.Namespace.Subscription(culprit.Bundle.Package); sub != nil && culprit.From == nil {
		kinds = append(kinds, g.resubscribe(*sub, nil))
	}
	return append([]alternatives{just()}, kinds...)
}
