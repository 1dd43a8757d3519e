package advice

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// alternatives are attempts of one kind, best first. Each is a list of edits. Only the first that works is offered.
type alternatives [][]Edit

func just(edits ...Edit) alternatives { return alternatives{edits} }

// A suggester lists what is worth trying in one namespace.
type suggester struct{ *problem.Survey }

// candidates returns what is worth trying against a problem.
func candidates(v *problem.Survey, p *problem.Problem) []alternatives {
	g := suggester{v}
	switch {
	case p.Forecast != nil:
		return g.againstForecast(p)
	case p.Failing != nil:
		return g.againstFault(p)
	case p.Failure != nil && p.Code == problem.ResolutionFailed:
		return g.againstFailure(*p.Failure)
	}
	switch p.Code {
	case problem.GroupMissing:
		return g.groupSettings(cluster.OperatorGroup{Name: p.Namespace}, true)
	case problem.GroupMultiple:
		return group.Map(p.Groups, func(keep cluster.OperatorGroup) alternatives {
			others := group.Filter(p.Groups, func(other cluster.OperatorGroup) bool { return other.Name != keep.Name })
			return just(DeleteGroups{Keep: keep, Delete: others})
		})
	case problem.GroupAccountMissing:
		return []alternatives{just(CreateGroupAccount{p.Groups[0]}), just(RemoveGroupAccount{p.Groups[0]})}
	case problem.CatalogUnreachable:
		return g.againstUnreachable(p.Catalog)
	case problem.CatalogMissing:
		return g.againstMissingCatalog(*p.Subscription)
	case problem.UnpackFailed:
		return []alternatives{just(RetryUnpack{*p.Subscription})}
	case problem.ResolutionFailed:
		return g.againstReport(*p.Subscription, p.Report)
	case problem.ResolutionStale:
		return []alternatives{just(Wake{*p.Subscription})}
	case problem.PlanStale, problem.PlanFailed:
		return g.againstPlan(p.Plan)
	case problem.PlanStalled, problem.Refused, problem.LeftoverConversion:
		return g.againstBlockedPlan(p.Plan)
	case problem.CSVDeleted:
		return g.againstDeletedCSV(p)
	case problem.CSVCopied:
		return []alternatives{just(Unsubscribe{Subscription: *p.Subscription})}
	case problem.ReplacesCopy:
		return []alternatives{just(RemoveReplaces{CSV: p.CSV.Name()})}
	case problem.CrashesOLM:
		return []alternatives{just(EndFailForward{g.onlyGroup()})}
	case problem.OrphanConflict:
		return []alternatives{g.deleteOrphan(p.CSV), just(g.unsubscribe(*p.Subscription))}
	case problem.DependencyMissing:
		return g.againstMissingDependency(p)
	case problem.Stranded:
		return []alternatives{g.resubscribe(*p.Subscription, p.Installed), g.installAnew(*p.Subscription, p.Installed)}
	}
	return nil
}

// groupSettings lists the two usual targets of an OperatorGroup, the narrower first.
func (g suggester) groupSettings(base cluster.OperatorGroup, create bool) []alternatives {
	base.Namespace, base.SelectsNothing = g.Namespace.Name, false
	own, all := base, base
	own.Targets, all.Targets = []string{base.Namespace}, nil
	return []alternatives{just(SetGroup{Group: own, Create: create}), just(SetGroup{Group: all, Create: create})}
}

// watchElsewhere is for an operator that supports neither of the usual targets.
func (g suggester) watchElsewhere(base cluster.OperatorGroup) alternatives {
	base.Namespace, base.SelectsNothing, base.Targets = g.Namespace.Name, false, []string{"another namespace"}
	return just(SetGroup{Group: base, Elsewhere: true})
}

func (g suggester) againstUnreachable(c cluster.Catalog) []alternatives {
	name, _ := c.Object()
	for _, ns := range g.State.Namespaces {
		seesIt := c.Namespace == "" || c.Namespace == ns.Name
		if seesIt && slices.ContainsFunc(ns.Subscriptions, func(s lifecycle.Subscription) bool { return s.Source == name }) {
			return []alternatives{just(RepairCatalog{c})}
		}
	}
	return []alternatives{just(RepairCatalog{c}), just(DeleteCatalog{c})}
}

func (g suggester) againstMissingCatalog(sub lifecycle.Subscription) []alternatives {
	var loaded, others alternatives
	for _, c := range g.State.CatalogsSeenFrom(g.Namespace.Name) {
		edit := Resubscribe{Subscription: sub, Catalog: c.Catalog, Channel: sub.Channel, StartingCSV: sub.StartingCSV}
		if g.Catalog(c.Name) != nil {
			loaded = append(loaded, []Edit{edit})
		} else {
			others = append(others, []Edit{edit})
		}
	}
	if len(others) > 1 { // Any one of them would be a guess.
		others = nil
	}
	return []alternatives{loaded, just(CreateCatalog{sub}), others}
}

// againstReport is for a failed resolution that only OLM tells of.
func (g suggester) againstReport(sub lifecycle.Subscription, report lifecycle.Report) []alternatives {
	mayBeOver := report.Kind == lifecycle.ErrorPreventedResolution || len(report.Orphans) > 0
	switch {
	case g.Namespace.CatalogsLoaded(), mayBeOver:
		return []alternatives{just(Wake{sub})}
	case report.Lacks == lifecycle.LacksChannel:
		return []alternatives{just(ChooseChannel{sub})}
	case report.Lacks == lifecycle.LacksStartingCSV:
		return []alternatives{just(Resubscribe{Subscription: sub, Catalog: cluster.Catalog{Name: sub.Catalog}, Channel: sub.Channel})}
	}
	return nil
}

func (g suggester) againstPlan(plan *lifecycle.Plan) []alternatives {
	if !plan.Waiting() && !g.Namespace.Awaits(plan) {
		return nil
	}
	return []alternatives{just(DeletePlan{plan})}
}

// againstBlockedPlan mends the cause first. A plan that is still Installing then goes on, and one that has failed is made anew.
func (g suggester) againstBlockedPlan(plan *lifecycle.Plan) []alternatives {
	switch {
	case !plan.Failed():
		return []alternatives{just(UnblockPlan{plan})}
	case g.Namespace.CSVsUnread: // If its CSV is there, a new plan does not help.
		return nil
	case plan.Fault.Cause == lifecycle.LeftoverConversion && g.State.CRD(plan.Fault.CRD) != nil:
		return []alternatives{just(ResetConversion{plan.Fault.CRD}, DeletePlan{plan})}
	}
	return []alternatives{just(UnblockPlan{plan}, DeletePlan{plan})}
}

func (g suggester) againstDeletedCSV(p *problem.Problem) []alternatives {
	sub := *p.Subscription
	again := StartAgain{Subscription: sub, At: &catalog.Bundle{Name: sub.Current, Package: sub.Package}}
	if p.CSV == nil {
		return []alternatives{slices.Concat(g.startAgain(again), g.startAgainElsewhere(again))}
	}
	// The release before it is still there, and is what has last run.
	again.CSVs, again.At, again.Avoid = []string{p.CSV.Name()}, p.CSV.Bundle, sub.Current
	return []alternatives{slices.Concat(g.startAgain(again), g.startAgainElsewhere(again))}
}

func (g suggester) againstMissingDependency(p *problem.Problem) []alternatives {
	var edits []Edit
	for _, pick := range p.Due {
		edits = append(edits, Subscribe{subscriptionFor(g.State, g.Namespace, pick)})
	}
	if len(edits) == 0 && p.Subscription != nil && p.Requirement.Package != "" {
		// OLM looks for a dependency in its dependent's catalog first.
		sub := subscriptionFor(g.State, g.Namespace, solve.Pick{Bundle: &catalog.Bundle{Package: p.Requirement.Package}, Catalog: p.Subscription.Catalog})
		sub.NotLoaded, sub.Current = p.Subscription.NotLoaded, ""
		edits = append(edits, Subscribe{sub})
	}
	if len(edits) == 0 {
		return nil
	}
	return []alternatives{just(edits...)}
}

// againstFailure lists the changes to the cluster, and then those to the demands that conflict.
func (g suggester) againstFailure(f solve.Failure) []alternatives {
	kinds := g.clusterChanges(f.Unfit())
	subscriptions := group.Map(f.Subscriptions, g.subscriptionOf)
	for i, sub := range subscriptions {
		installed := f.Subscriptions[i].Installed
		kinds = append(kinds, g.resubscribe(sub, installed), g.installAnew(sub, installed))
	}
	for _, orphan := range f.Orphans {
		kinds = append(kinds, g.deleteOrphan(g.Namespace.CSV(orphan.Name)))
	}
	for _, sub := range subscriptions {
		kinds = append(kinds, just(g.unsubscribe(sub)))
	}
	return kinds
}

func (g suggester) subscriptionOf(bound solve.Subscription) lifecycle.Subscription {
	subscriptions := g.Namespace.Subscriptions
	return subscriptions[slices.IndexFunc(subscriptions, sameAs(lifecycle.Subscription{Subscription: bound.Subscription}))]
}

// clusterChanges lists the upgrades of the cluster, and the APIs that could be added to it.
func (g suggester) clusterChanges(unfit []solve.Bar) []alternatives {
	if len(unfit) == 0 {
		return nil
	}
	var additions alternatives
	var all []lifecycle.Need
	for _, bar := range unfit {
		var needs []lifecycle.Need
		for _, reason := range bar.Reasons {
			if reason.Missing != (catalog.API{}) {
				needs = append(needs, lifecycle.Need{API: reason.Missing})
			}
		}
		same := func(edits []Edit) bool { return slices.Equal(edits[0].(ProvideAPIs).Needs, needs) }
		if len(needs) > 0 && !slices.ContainsFunc(additions, same) {
			additions = append(additions, []Edit{ProvideAPIs{needs}})
			all = append(all, needs...)
		}
	}
	if len(additions) > 1 {
		additions = append(additions, []Edit{ProvideAPIs{group.Distinct(all)}})
	}
	bundles := group.Map(unfit, func(bar solve.Bar) *catalog.Bundle { return bar.Bundle })
	return []alternatives{upgrades(g.Namespace.Cluster.Newer(bundles)), additions}
}

func upgrades(clusters []*cluster.Cluster) alternatives {
	return group.Map(clusters, func(newer *cluster.Cluster) []Edit { return []Edit{UpgradeCluster{newer}} })
}

// deleteOrphan has an operator come back at its own version where it can. Otherwise OLM installs
// the head over its data, whether or not any edge leads there.
func (g suggester) deleteOrphan(orphan *lifecycle.CSV) alternatives {
	plain := DeleteCSV{CSV: *orphan}
	sub := g.Namespace.Subscription(orphan.Bundle.Package)
	if sub == nil || g.Namespace.CSV(sub.Installed) != nil {
		return just(plain)
	}
	plain.Waiting = sub
	comeBack := plain
	comeBack.ComeBack = true
	if !offers(g.Engine, *sub, orphan.Name()) {
		return just(plain)
	}
	return alternatives{{comeBack}, {plain}}
}

// offers reports whether a Subscription can start with a bundle, or may for all that is known.
func offers(e *lifecycle.Engine, sub lifecycle.Subscription, name string) bool {
	if sub.NotLoaded {
		return sub.Offered == nil || slices.Contains(sub.Offered, name)
	}
	orders := e.Orders(solve.SelectionV0(sub.Subscription))
	return slices.ContainsFunc(orders, func(order *index.Order) bool { return order.Entry(name) != nil })
}

func (g suggester) unsubscribe(sub lifecycle.Subscription) Unsubscribe {
	ns := g.Namespace
	edit := Unsubscribe{Subscription: sub}
	sharesCSV := len(group.Filter(ns.Subscriptions, func(s lifecycle.Subscription) bool { return s.Installed == sub.Installed })) > 1
	switch csv := ns.CSV(sub.Installed); {
	case csv == nil:
		edit.LeavesOrphan = slices.ContainsFunc(ns.CSVs, func(c lifecycle.CSV) bool { return c.Bundle.Package == sub.Package })
	case !sharesCSV:
		edit.CSVs = chainOf(ns, cmp.Or(ns.Successor(csv), csv))
	}
	return edit
}

// chainOf names a CSV's predecessors, oldest first, and then itself.
func chainOf(ns *lifecycle.Namespace, csv *lifecycle.CSV) []string {
	names := []string{csv.Name()}
	for _, old := range ns.Predecessors(csv) {
		names = slices.Insert(names, 0, old.Name())
	}
	return names
}
