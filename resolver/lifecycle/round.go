package lifecycle

import (
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Engine moves states on, over one set of catalogs. It belongs to one goroutine.
type Engine struct {
	*solve.Solver
	// Library may be shared between engines.
	Library *fit.Library
	// Unforeseen, which may be nil, tells what no manifest does: PlanFailed for a bundle whose CRD
	// refuses a resource on the cluster, and PodUnavailable for one whose pod crashes.
	Unforeseen func(*catalog.Bundle) Cause
}

func (e *Engine) unforeseen(b *catalog.Bundle, cause Cause) bool {
	return e.Unforeseen != nil && e.Unforeseen(b) == cause
}

// New returns an Engine. Once ctx ends, its methods leave the enclosing interrupt.Run.
func New(ctx context.Context, x *index.Index) *Engine {
	return &Engine{Solver: solve.New(ctx, x), Library: &fit.Library{}}
}

// Round is what OLM does next in a namespace.
type Round struct {
	Request solve.Request
	// Step is the resolver's answer, whether or not OLM acts on it. It is zero if Halt is NotLoaded.
	solve.Step
	Halt Halt
	// Installs is what the next plan holds. Under OLM v1 it has the changes of the extensions that
	// resolve, even if others do not.
	Installs []solve.Pick

	// Ready is the plan that exists already for Installs, or nil.
	Ready *Plan
	// Stale has the waiting plans that hold something else. If Hindered is set, OLM makes no plan
	// for Installs until they are deleted.
	Stale    []*Plan
	Hindered bool
}

// Halt is why OLM makes no plan.
type Halt int

// The reasons to halt. From WrongGroups on, the namespace is blocked.
const (
	NoHalt Halt = iota
	// NotLoaded means that the answer is not known, because a Subscription's catalog was not given.
	NotLoaded
	// NoSubscriptionChanges means that the resolver wants something installed, and that OLM makes no
	// plan for it because no Subscription would move to another CSV.
	NoSubscriptionChanges

	// WrongGroups means that the namespace has no OperatorGroup, or several.
	WrongGroups
	// GroupAccountMissing means that the OperatorGroup's service account does not exist, so that every plan stays Installing.
	GroupAccountMissing
	CatalogUnreachable
	CatalogMissing
	// BrokenChain means that UnsafeFailForward has left a CSV that has a successor and is not Replacing.
	BrokenChain
	Unsatisfiable
)

// Blocks reports whether nothing can be installed or upgraded in the namespace.
func (h Halt) Blocks() bool { return h >= WrongGroups }

// OfGroup reports whether the namespace's OperatorGroups are why.
func (h Halt) OfGroup() bool { return h == WrongGroups || h == GroupAccountMissing }

// Request returns a namespace as the resolver sees it.
func (s *State) Request(namespace string, stock bool) solve.Request {
	ns := s.Namespace(namespace)
	req := solve.Request{Namespace: namespace, Cluster: ns.Cluster, Stock: stock, OLM: s.OLM}
	for _, e := range ns.Extensions {
		req.Extensions = append(req.Extensions, e.Extension)
	}
	referred := map[string]bool{}
	for _, sub := range ns.Subscriptions {
		bound := solve.Subscription{Subscription: sub.Subscription}
		// A CSV that Current names is no orphan: OLM updates Installed before it resolves.
		for _, name := range []string{sub.Installed, sub.Current} {
			if csv := ns.CSV(name); csv != nil {
				bound.Installed = csv.Bundle
			}
		}
		// It does so even if Current names a copy, which the resolver does not see.
		if _, copied := s.CopiedFrom(ns, sub.Current); copied {
			bound.Installed, bound.ServedByCopy = nil, sub.Generated
		}
		if bound.Installed != nil {
			referred[bound.Installed.Name] = true
		}
		req.Subscriptions = append(req.Subscriptions, bound)
	}
	for i := range ns.CSVs {
		if csv := &ns.CSVs[i]; !referred[csv.Name()] && !ns.failsForwardFrom(csv) {
			req.Orphans = append(req.Orphans, csv.Bundle)
		}
	}
	return req
}

// FailsForward reports whether the namespace's OperatorGroup has the strategy UnsafeFailForward.
func (ns *Namespace) FailsForward() bool {
	return len(ns.Groups) == 1 && ns.Groups[0].UnsafeFailForward
}

// CrashesOLM reports whether the olm-operator of v0.46.0 panics each time it syncs a CSV.
// Under UnsafeFailForward it takes for granted that the oldest CSV in Replacing has a successor.
func (ns *Namespace) CrashesOLM(csv *CSV) bool {
	return csv.Phase == v1alpha1.CSVPhaseReplacing && ns.FailsForward() && ns.Successor(csv) == nil && len(ns.Predecessors(csv)) == 0
}

// failsForwardFrom reports whether the resolver overlooks a CSV, because its replacement has failed.
func (ns *Namespace) failsForwardFrom(csv *CSV) bool {
	return ns.FailsForward() && csv.Phase == v1alpha1.CSVPhaseReplacing && ns.lastSuccessor(csv).Phase == v1alpha1.CSVPhaseFailed
}

// lastSuccessor follows replacements to their end.
func (ns *Namespace) lastSuccessor(csv *CSV) *CSV {
	for range ns.CSVs { // That bounds a cycle.
		if next := ns.Successor(csv); next != nil {
			csv = next
		}
	}
	return csv
}

// Next returns the next round of a namespace, for stock OLM or with the cluster's constraints.
func (e *Engine) Next(s *State, namespace string, stock bool) Round {
	round := Round{Request: s.Request(namespace, stock)}
	e.controller(s).next(s, s.Namespace(namespace), &round)
	return round
}

func (e subscriptionController) next(s *State, ns *Namespace, round *Round) {
	if ns.CatalogsLoaded() {
		round.Step = e.Step(round.Request)
	}
	round.Halt = s.halt(ns, round.Step)
	if round.Halt == NoHalt {
		round.Installs = s.planned(ns, round.Changes())
		s.compareWithPlans(ns, round)
	}
}

func (s *State) halt(ns *Namespace, step solve.Step) Halt {
	subscribed := len(ns.Subscriptions) > 0
	switch {
	case subscribed && ns.groupCause() != NoCause:
		return WrongGroups
	case subscribed && ns.MissingAccount() != "":
		return GroupAccountMissing
	case subscribed && slices.ContainsFunc(s.CatalogsSeenFrom(ns.Name), func(c CatalogSource) bool { return c.Unreachable }):
		return CatalogUnreachable
	case ns.chainBroken():
		return BrokenChain
	case slices.ContainsFunc(ns.Subscriptions, func(sub Subscription) bool { return sub.SourceMissing }):
		return CatalogMissing
	case !ns.CatalogsLoaded():
		return NotLoaded
	case !step.Satisfiable:
		return Unsatisfiable
	case len(step.Changes()) > 0 && !s.makesPlan(ns, step.Changes()):
		return NoSubscriptionChanges
	}
	return NoHalt
}

func (ns *Namespace) chainBroken() bool {
	return ns.FailsForward() && slices.ContainsFunc(ns.CSVs, func(csv CSV) bool {
		return csv.Phase != v1alpha1.CSVPhaseReplacing && ns.Successor(&csv) != nil
	})
}

// makesPlan reports whether OLM makes a plan for some changes, once no earlier plan waits.
func (s *State) makesPlan(ns *Namespace, changes []solve.Pick) bool {
	// OLM does not resolve while every Subscription is UpgradePending, as one is whose CSV was deleted.
	resolves := slices.ContainsFunc(ns.Subscriptions, func(sub Subscription) bool { return sub.Plan != nil || !s.UpgradePending(ns, sub) })
	return resolves && ns.moves(changes, func(sub Subscription) bool { return sub.Plan != nil })
}

// moves reports whether some changes give a Subscription another current CSV, or concern one for which also holds.
func (ns *Namespace) moves(changes []solve.Pick, also func(Subscription) bool) bool {
	for _, sub := range ns.Subscriptions {
		for _, p := range changes {
			if p.Bundle.Package == sub.Package && (p.Bundle.Name != sub.Current || also(sub)) {
				return true
			}
		}
	}
	return false
}

// Resolves reports whether OLM resolves a namespace at all. It does not while every Subscription is UpgradePending.
func (s *State) Resolves(ns *Namespace) bool {
	return slices.ContainsFunc(ns.Subscriptions, func(sub Subscription) bool { return !s.UpgradePending(ns, sub) })
}

// UpgradePending reports whether a Subscription names a current CSV that does not exist, not even as a copy.
func (s *State) UpgradePending(ns *Namespace, sub Subscription) bool {
	if sub.Current == "" || ns.CSV(sub.Current) != nil {
		return false
	}
	_, copied := s.CopiedFrom(ns, sub.Current)
	return !copied
}

// planned leaves out the changes that OLM takes for done, because their Subscription names a copied CSV.
func (s *State) planned(ns *Namespace, changes []solve.Pick) []solve.Pick {
	return group.Filter(changes, func(p solve.Pick) bool {
		sub := ns.Subscription(p.Bundle.Package)
		return sub == nil || sub.Current != p.Bundle.Name || s.UpgradePending(ns, *sub)
	})
}

func (s *State) compareWithPlans(ns *Namespace, round *Round) {
	// OLM then makes a new plan, even beside one of the same bundles.
	plansAnew := s.Resolves(ns) && ns.moves(round.Installs, func(Subscription) bool { return false })
	for _, plan := range ns.Plans {
		switch {
		case plan.Failed():
		case plan.holds(round.Installs) && plan.Waiting() && plansAnew:
		case plan.holds(round.Installs):
			if round.Ready == nil || ns.Awaits(plan) {
				round.Ready = plan
			}
		case plan.Waiting():
			round.Stale = append(round.Stale, plan)
		}
	}
	if round.Ready != nil || len(round.Installs) == 0 || len(round.Stale) == 0 {
		return
	}
	round.Hindered = !plansAnew
}

// Awaits reports whether a Subscription waits for a plan.
func (ns *Namespace) Awaits(plan *Plan) bool {
	return slices.ContainsFunc(ns.Subscriptions, func(sub Subscription) bool { return sub.Plan == plan })
}

// holds reports whether a plan is for exactly these picks, as far as is known.
func (p *Plan) holds(picks []solve.Pick) bool {
	for _, name := range p.Bundles {
		if !slices.ContainsFunc(picks, func(pick solve.Pick) bool { return pick.Bundle.Name == name }) {
			return false
		}
	}
	return len(picks) > 0 && (p.Partial || len(group.Distinct(p.Bundles)) == len(picks))
}
