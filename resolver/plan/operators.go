package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/advice/why"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// Operator is what becomes of one package in one namespace.
type Operator struct {
	Namespace, Package string
	// Channel and Bundle are where it ends. Bundle is nil if it is never installed.
	Channel string
	Bundle  *catalog.Bundle
	// Head is the head of that channel, or nil. Stop says why Bundle is short of it, as a clause.
	Head *catalog.Bundle
	Stop string
	// PastHead is set where Bundle is deprecated, and newer than the Head that OLM v1 prefers.
	PastHead bool
	// Stranded is set where it is not at that head, and no edge leads on.
	Stranded bool
	// Next is the bundle that OLM offers at the end, and that the plan does not take. It may be nil.
	Next *catalog.Bundle
	// NewerChannels has those with an edge from Bundle whose heads are newer and fit the cluster, the nearest first.
	NewerChannels []string
	// Stays has an element for each stage that the plan reaches, and for the one that it does not.
	Stays []Stay
}

func (w *writer) addOperators(t *search.Track) {
	end := t.Last()
	for i, o := range end.Operators {
		op := &Operator{Namespace: t.Namespace, Package: o.Package, Channel: o.Channel(), Bundle: o.Installed, Stop: w.stop(t, o)}
		op.Head = w.Stages[end.Stage].Head(o.Selection, o.Installed)
		op.Stranded = o.Installed != nil && w.Stages[end.Stage].Strands(o.Selection, o.Installed)
		op.PastHead = w.pastHead(o, op.Head)
		op.Stranded = op.Stranded && !op.PastHead
		if next := end.Offered(o.Package); next != nil {
			op.Next = next.Bundle
		}
		op.NewerChannels = w.newerChannels(t, o, op.Head)
		// Subscriptions are only ever added, so each keeps its index.
		op.Stays = w.stays(t, func(m *search.Moment) *catalog.Bundle {
			if i >= len(m.Operators) {
				return nil
			}
			return m.Operators[i].Installed
		})
		w.plan.Operators = append(w.plan.Operators, op)
	}
	ns := end.State.Namespace(t.Namespace)
	for _, orphan := range end.Next.Request.Orphans {
		// A CSV that waits for its successor is told of with that.
		if ns.Successor(ns.CSV(orphan.Name)) == nil {
			op := &Operator{Namespace: t.Namespace, Package: search.PackageOf(orphan), Bundle: orphan, Stop: "no subscription refers to it"}
			op.Stays = w.stays(t, func(*search.Moment) *catalog.Bundle { return orphan })
			w.plan.Operators = append(w.plan.Operators, op)
		}
	}
}

// newerChannels returns those of the same kind, or with none of those the default one.
func (w *writer) newerChannels(t *search.Track, o search.Operator, head *catalog.Bundle) []string {
	if o.Installed == nil || len(o.Channels) == 0 {
		return nil
	}
	stage, own := t.Last().Stage, o.Channel()
	var candidates []*index.Order
	o.Channels = nil
	for _, listing := range w.Stages[stage].Listings(o.Selection) {
		for _, order := range listing.Orders {
			if order.Head() == nil || order.Channel.Deprecation != "" || order.WayOut(o.Installed) == nil {
				continue
			}
			other := order.Head().Bundle
			newer := other.NewerThan(o.Installed) && (head == nil || other.NewerThan(head))
			akin := index.SameKind(order.Channel.Name, own) || order.Channel.Name == listing.Package.DefaultChannel
			if newer && akin && len(w.Unfit(t.Namespace, stage, other)) == 0 {
				candidates = append(candidates, order)
			}
		}
	}
	if same := group.Filter(candidates, func(c *index.Order) bool { return index.SameKind(c.Channel.Name, own) }); len(same) > 0 {
		candidates = same
	}
	slices.SortStableFunc(candidates, index.CompareHeads)
	return group.Distinct(group.Map(candidates, func(c *index.Order) string { return c.Channel.Name }))
}

// stop says why an operator does not end at its head, or is "".
func (w *writer) stop(t *search.Track, o search.Operator) string {
	end := t.Last()
	e := w.Stages[end.Stage]
	head, next := e.Head(o.Selection, o.Installed), end.Offered(o.Package)
	ns := w.course.End.Namespace(t.Namespace)
	if x := ns.Extension(o.Package); x != nil && x.Failed != nil {
		return "OLM v1 keeps retrying " + x.Failed.Bundle.VersionString()
	}
	if failing := failingCSV(ns, o); failing != nil {
		if len(ns.Predecessors(failing)) > 0 {
			return "OLM is stuck here"
		}
		return "it " + wording.Fault(failing, nil)
	}
	switch {
	case head == nil:
		return w.absence(end.Stage, o)
	case next != nil:
		return w.stopBefore(t, *next)
	case o.Installed != nil && o.Installed.Name == head.Name:
		return ""
	case w.pastHead(o, head):
		return "it is deprecated, and every release that is not is older"
	case w.plan.OLM.ResolvesTogether() && w.halted(end):
		return "the namespace does not resolve"
	case o.Installed == nil:
		return "it cannot be installed"
	case e.Strands(o.Selection, o.Installed):
		return fmt.Sprintf("no edge leads out of %s in %s", o.Installed.VersionString(), cmp.Or(o.Channel(), "any channel"))
	case w.plan.OLM.PinsByVersion() && o.Pin != "":
		return fmt.Sprintf("its version range is %q", o.Pin)
	case !end.Next.Satisfiable:
		return "the extension does not resolve"
	}
	if pick := end.Next.Pick(o.Package); pick != nil && pick.PassedOver != nil {
		v := w.survey(end)
		if subject, found := why.Find(v, "", pick.PassedOver.Name); found {
			reasons := wording.WhyFacts(why.Ask(v, subject), nil)
			return strings.TrimRight(fmt.Sprintf("OLM passes over %s. %s", pick.PassedOver.VersionString(), strings.Join(reasons, " ")), ". ")
		}
	}
	return "OLM prefers it to every release with an edge from it"
}

// pastHead reports whether an operator is on a deprecated release, below which OLM v1 ranks an older one. Head may be nil.
func (w *writer) pastHead(o search.Operator, head *catalog.Bundle) bool {
	return !w.plan.OLM.FollowsReplacesChain() && head != nil && o.Installed != nil && o.Installed.Deprecation != "" && o.Installed.NewerThan(head)
}

// failingCSV returns an operator's CSV if that does not succeed, or else nil.
func failingCSV(ns *lifecycle.Namespace, o search.Operator) *lifecycle.CSV {
	if o.Installed == nil {
		return nil
	}
	if csv := ns.CSV(o.Installed.Name); csv != nil && csv.Fault.Cause != lifecycle.NoCause {
		return csv
	}
	return nil
}

// stopBefore says why the plan ends without a bundle that OLM offers.
func (w *writer) stopBefore(t *search.Track, next solve.Pick) string {
	end, version := t.Last(), next.Bundle.VersionString()
	offer := end.Next.Installs
	if !w.plan.OLM.ResolvesTogether() {
		offer = []solve.Pick{next}
	}
	trial := w.tryOffer(end, offer)
	switch own := trial.Refusal(next.Bundle.Package); {
	case own != nil && own.Held:
		return "it is held"
	case own != nil:
		return fmt.Sprintf("next is %s, which %s", version, refusalPredicate(*own))
	case !trial.Sound():
		return fmt.Sprintf("%s comes in one InstallPlan with %s, which %s", version, trial.Refusals[0].Bundle.Name, refusalPredicate(trial.Refusals[0]))
	case t.Loops(end, trial):
		return fmt.Sprintf("next is %s, in a loop", version)
	}
	return fmt.Sprintf("next is %s, which is held back", version)
}

// absence says what a stage's catalogs lack for an operator.
func (w *writer) absence(stage int, o search.Operator) string {
	listings := w.Stages[stage].Listings(o.Selection)
	switch {
	case len(listings) == 0:
		return "the catalog has no package " + o.Package
	case listings[0].Package.Broken():
		return "the package " + o.Package + " is broken in the catalog: " + listings[0].Package.Faults[0].Error()
	}
	channels := group.Map(listings[0].Package.Channels, func(c *catalog.Channel) string { return c.Name })
	return fmt.Sprintf("%s has no channel %s, only %s", o.Package, o.Channel(), phrase.And(phrase.Few(channels, 6)))
}
