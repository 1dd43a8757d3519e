package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/runbook"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// subscriptionSteps is the stepBuilder of OLM v0.
type subscriptionSteps struct {
	place
	gate *gate
	// keeper is the package whose Subscription the plan has given Manual approval, or empty.
	keeper string
	// created has the packages whose Subscriptions the plan creates.
	created []string
	// waiting has the InstallPlans that may be waiting for approval by now.
	waiting []runbook.DeletePlan
}

func (w *writer) newSubscriptionSteps(t *search.Track) *subscriptionSteps {
	return &subscriptionSteps{place: place{w, t, t.Moments[0]}, gate: w.newGate(t, "")}
}

func (b *subscriptionSteps) start() *lifecycle.Namespace { return b.Start.Namespace(b.track.Namespace) }

// exists reports whether a Subscription is on the cluster before the plan starts.
func (b *subscriptionSteps) exists(sub lifecycle.Subscription) bool {
	return !sub.Typed || sub.Installed != "" || b.currentSubscription(b.track.Namespace, sub.Package) != nil
}

// target names the Subscription to a package. The name is known where a person has chosen it, or it was read.
func (b *subscriptionSteps) target(pkg string) runbook.Subscription {
	target := runbook.Subscription{Namespace: b.track.Namespace, Package: pkg}
	if sub := b.start().Subscription(pkg); sub != nil && (!sub.Typed || sub.Name != "") {
		target.Name, target.ManagedBy = sub.ObjectName(), sub.ManagedBy
	} else if slices.Contains(b.created, pkg) {
		target.Name = pkg
	}
	return target
}

func (b *subscriptionSteps) begin() {
	b.gate.closed = b.start().Manual()
	b.prepare(b.now)
	for _, change := range b.changedSettings(b.start()) {
		if !b.onlyBreaks(b.gate) {
			b.resubscribe(change)
		}
	}

	// A Subscription that is yet to be created gets its first pin at once.
	first := b.now
	for next := b.after(first, b.gate); next != nil && next.Edit != nil && next.Edit.Pin != "" && b.isToCreate(next.Edit.Package); next = b.after(next, b.gate) {
		first = next
	}
	for _, sub := range first.State.Namespace(b.track.Namespace).Subscriptions {
		if b.isToCreate(sub.Package) && b.installs(sub.Package) {
			b.subscribe(sub)
		}
	}
	for _, plan := range b.start().Plans {
		if plan.Waiting() && b.mayDelete(plan) {
			b.waiting = append(b.waiting, runbook.DeletePlan{Namespace: b.track.Namespace, Name: plan.Name, Bundles: b.bundlesOf(plan)})
		}
	}
	b.now = first
	b.deleteStalePlans()
}

func (b *subscriptionSteps) isToCreate(pkg string) bool {
	sub := b.start().Subscription(pkg)
	return sub != nil && !b.exists(*sub)
}

// mayDelete reports whether a waiting InstallPlan is the plan's business. In a namespace that stays
// blocked, it may be the way out.
func (b *subscriptionSteps) mayDelete(plan *lifecycle.Plan) bool {
	done := !slices.ContainsFunc(plan.Bundles, func(name string) bool { return b.start().CSV(name) == nil })
	return !done && slices.ContainsFunc(b.track.Moments, b.resolves)
}

// bundlesOf returns what a plan holds. One that was read only in part may be the one that is due.
func (b *subscriptionSteps) bundlesOf(plan *lifecycle.Plan) []string {
	round := b.Stages[0].Next(b.Start, b.track.Namespace, true)
	if plan == round.Ready {
		return wording.BundleNames(round.Installs)
	}
	return plan.Bundles
}

func (b *subscriptionSteps) prepare(m *search.Moment) {
	if m != b.gate.before || b.gate.closed {
		return
	}
	present := group.Filter(b.now.State.Namespace(b.track.Namespace).Subscriptions, func(sub lifecycle.Subscription) bool {
		return !b.isToCreate(sub.Package) || slices.Contains(b.created, sub.Package)
	})
	if len(present) == 0 {
		return // The first Subscription is created with the setting.
	}
	// Any one will do, and a patch is less work than a change in git.
	unmanaged := slices.IndexFunc(present, func(sub lifecycle.Subscription) bool { return sub.ManagedBy.Tool == "" })
	b.keeper, b.gate.closed = present[max(unmanaged, 0)].Package, true
	b.add(Setting, fmt.Sprintf("Switch %s to Manual approval first, since %s", b.keeper, b.gate.reason),
		runbook.SetApproval{Subscription: b.target(b.keeper), Approval: cluster.Manual})
}

func (b *subscriptionSteps) subscribe(sub lifecycle.Subscription) {
	b.created = append(b.created, sub.Package)
	source, sourceNamespace := b.in.source(sub.Catalog).Object.Object()
	action := runbook.Subscribe{
		Subscription: b.target(sub.Package), Channel: sub.Channel, StartingCSV: sub.StartingCSV, Approval: sub.Approval,
		Source: source, SourceNamespace: cmp.Or(sourceNamespace, b.version(0).CatalogNamespace()),
	}
	reason := ""
	if b.gate.before == b.track.Moments[0] && !b.gate.closed {
		b.keeper, b.gate.closed = sub.Package, true
		action.Approval, reason = cluster.Manual, ", since "+b.gate.reason
	}
	var with []string
	if sub.StartingCSV != "" {
		with = append(with, "startingCSV "+sub.StartingCSV)
	}
	if action.Approval == cluster.Manual {
		with = append(with, "Manual approval")
	}
	text := "Subscribe to " + solve.Subscription{Subscription: sub.Subscription}.String()
	b.add(Setting, text+phrase.If(len(with) > 0, " with "+phrase.And(with))+reason, action)
}

func (b *subscriptionSteps) reach(from, to *search.Moment) {
	if slices.Index(b.track.Moments, to) <= slices.Index(b.track.Moments, b.now) {
		return // It is a pin that begin has set.
	}
	if to.Trial != nil {
		b.round(to)
	} else if to.Edit != nil {
		b.edit(from, to)
	}
	b.now = to
	b.deleteStalePlans()
}

func (b *subscriptionSteps) edit(from, to *search.Moment) {
	switch e := to.Edit; {
	case e.New != nil:
		b.subscribe(*to.State.Namespace(b.track.Namespace).Subscription(e.Package))
	case e.Pin != "":
		b.add(Setting, fmt.Sprintf("Set the startingCSV of %s to %s", e.Package, e.Pin), runbook.Pin{Subscription: b.target(e.Package), StartingCSV: e.Pin})
	default:
		old := search.Find(from.Operators, e.Package).Channel()
		b.addChannelChange(e.Package, old, e.Channel, runbook.ChangeChannel{Subscription: b.target(e.Package), From: old, To: e.Channel})
	}
}

// deleteStalePlans takes note of the InstallPlan that OLM makes now. Once a run of edits is over, it deletes the others.
func (b *subscriptionSteps) deleteStalePlans() {
	due := slices.Sorted(slices.Values(wording.BundleNames(b.now.Next.Installs)))
	isDue := func(plan runbook.DeletePlan) bool {
		return slices.Equal(slices.Sorted(slices.Values(plan.Bundles)), due)
	}
	if b.gate.closed && len(due) > 0 && !slices.ContainsFunc(b.waiting, isDue) {
		b.waiting = append(b.waiting, runbook.DeletePlan{Namespace: b.track.Namespace, Bundles: due})
	}
	if next := b.after(b.now, b.gate); next != nil && next.Edit != nil {
		return
	}
	var unnamed []runbook.DeletePlan
	for _, plan := range b.waiting {
		switch {
		case isDue(plan):
		case plan.Name == "":
			unnamed = append(unnamed, plan)
		default:
			b.add(Setting, fmt.Sprintf("Delete the InstallPlan %s, for %s, which is stale: OLM may make no new one while it waits",
				plan.Name, phrase.And(phrase.Few(plan.Bundles, 3))), plan)
		}
	}
	if len(unnamed) == 1 {
		b.add(Setting, fmt.Sprintf("Delete the waiting InstallPlan for %s, or OLM may make no new one", phrase.And(phrase.Few(unnamed[0].Bundles, 3))), unnamed[0])
	} else if len(unnamed) > 1 {
		b.add(Setting, "Delete any waiting InstallPlan, so that OLM makes one with these settings", runbook.DeletePlan{Namespace: b.track.Namespace})
	}
	b.waiting = group.Filter(b.waiting, isDue)
}

func (b *subscriptionSteps) round(to *search.Moment) {
	trial := to.Trial
	action := runbook.Round{Namespace: b.track.Namespace, NeedsApproval: b.gate.closed || len(b.waiting) > 0}
	action.Passing = !action.NeedsApproval && b.passes(to, b.gate)
	for _, pick := range trial.Picks {
		pkg := pick.Bundle.Package
		bundle := runbook.Bundle{
			CSV: pick.Bundle.Name, Subscription: b.target(pkg), Generated: search.Find(b.now.Operators, pkg) == nil,
			Deployments: trial.Repairs[pkg].Deployments, DeleteReplaced: trial.Repairs[pkg].OldCSV,
		}
		if pick.From != nil {
			bundle.Replaces, bundle.Narrows = pick.From.Name, b.narrowedCRDs(pick)
			bundle.FailsForward = !bundle.DeleteReplaced && !b.now.State.Namespace(b.track.Namespace).CSV(pick.From.Name).Running()
		}
		if len(bundle.Narrows) > 0 && action.NeedsApproval {
			b.warn(b.track.Namespace, "before approving a narrowed schema, test the custom resources with olmsim diagnose --with; the script stops for that if there are any")
		}
		action.Bundles = append(action.Bundles, bundle)
	}
	b.addMigrations(trial)
	b.addRound(trial, action.NeedsApproval, action)
	for i, pick := range trial.Picks {
		if bundle := action.Bundles[i]; bundle.NeedsRepair() {
			b.addRepair(pick, trial.Repairs[pick.Bundle.Package], runbook.Repair{Namespace: b.track.Namespace, Bundle: bundle})
		}
	}
	b.waiting = nil
}

func (b *subscriptionSteps) end() {
	holds := slices.ContainsFunc(b.now.Operators, func(o search.Operator) bool { return b.holds(o.Package) })
	if b.keeper != "" && len(b.now.Next.Installs) == 0 && !holds {
		b.add(Setting, "Switch "+b.keeper+" back to Automatic approval, if you wish",
			runbook.SetApproval{Subscription: b.target(b.keeper), Approval: cluster.Automatic})
	}
}

// resubscribe gives a Subscription the settings that were asked for.
func (b *subscriptionSteps) resubscribe(change settingsChange) {
	sub, target := b.start().Subscription(change.pkg), b.target(change.pkg)
	if change.catalog {
		source, _ := b.in.source(sub.Catalog).Object.Object()
		b.warn(b.track.Namespace, "the plan starts once the Subscription of %s has the source %s", change.pkg, source)
	}
	if change.pin {
		b.add(Setting, fmt.Sprintf("Set the startingCSV of %s to %s", change.pkg, cmp.Or(sub.StartingCSV, "nothing")),
			runbook.Pin{Subscription: target, StartingCSV: sub.StartingCSV})
	}
	if change.channel {
		b.addChannelChange(change.pkg, change.oldChannel, sub.Channel, runbook.ChangeChannel{Subscription: target, From: change.oldChannel, To: sub.Channel})
	}
}

func (*subscriptionSteps) pins() []runbook.Precondition { return nil }
