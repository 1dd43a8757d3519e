package advice

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Steering is the settings that keep stock OLM from bundles that fail. It is zero where OLM needs none.
type Steering struct {
	Pins []Pin
	Hold *Hold
}

func (s Steering) size() int {
	if s.Hold != nil {
		return len(s.Pins) + 1
	}
	return len(s.Pins)
}

// Pin asks for exactly one bundle: by startingCSV with Manual approval, or under OLM v1 by version.
type Pin struct {
	solve.Pick
	// Subscription is the one that gets the setting, and Extension that under OLM v1.
	Subscription lifecycle.Subscription
	Extension    solve.Extension
	// New is set for a dependency, which must be subscribed to in order to pin it.
	New bool
}

// Hold keeps a bundle from being installed: by not approving its plan, or under OLM v1 by a version range.
type Hold struct {
	solve.Pick
	// Subscription is the one to switch to Manual approval. It is nil if the namespace is Manual already.
	Subscription *lifecycle.Subscription
}

// A way is a steering, the state with its settings, and the round that a person then lets happen.
type way struct {
	Steering
	state *lifecycle.State
	round lifecycle.Round
}

// remedy returns the way as a remedy. Some edits have led from the state before to the survey's.
func (w way) remedy(v *problem.Survey, before *lifecycle.State, edits []Edit) Remedy {
	name := v.Namespace.Name
	r := Remedy{Namespace: name, Edits: edits, Steering: w.Steering, Before: before, After: w.state, Installs: w.round.Installs}
	if w.Hold != nil && w.Hold.Subscription != nil {
		r.After = w.state.Clone()
		target{Engine: v.Engine, state: r.After, namespace: name}.subscription(*w.Hold.Subscription).Approval = cluster.Manual
	}
	// With a stale plan in the way, OLM would not act.
	for _, stale := range w.round.Stale {
		if w.round.Hindered || w.state.Namespace(name).Awaits(stale) {
			r.Edits = append(slices.Clip(r.Edits), DeletePlan{stale})
		}
	}
	return r
}

// Pinned returns the state with the pins under which stock OLM installs only bundles that run.
// The survey must be of the default behaviour.
func Pinned(v *problem.Survey) (_ *lifecycle.State, ok bool) {
	if len(v.Round.Changes()) == 0 {
		return nil, false
	}
	found, ok := steer(v, false)
	return found.state, ok
}

// PinnedUnproved returns the state with a pin for each first install on which stock OLM differs. Unlike
// Pinned it does not try the round, so that suits a caller who would repair what else goes wrong in it.
func PinnedUnproved(v *problem.Survey) (_ *lifecycle.State, ok bool) {
	stock := v.StockRound()
	pinned, pins := pin(v.State, v.Namespace.Name, group.Filter(v.Round.Picks, func(p solve.Pick) bool { return !stock.Has(p) }))
	return pinned, len(pins) > 0
}

// steer looks for settings under which stock OLM does as well as the survey's round, which is a
// satisfiable one of the default behaviour. With mayHoldAll, it is enough that what is installed stays.
func steer(v *problem.Survey, mayHoldAll bool) (way, bool) {
	name, ours, stock := v.Namespace.Name, v.Round, v.StockRound()
	harmful := firstHarmful(v, v.State, stock)
	if stock.Satisfiable && harmful == nil {
		return way{Steering{Hold: holdLater(v)}, v.State, stock}, true
	}

	// Pinning one bundle can move another. So if pinning those that differ fails, all are pinned.
	differing := group.Filter(ours.Picks, func(p solve.Pick) bool { return !stock.Has(p) })
	for _, picks := range [][]solve.Pick{differing, ours.Picks} {
		pinned, pins := pin(v.State, name, picks)
		if len(pins) == 0 {
			continue
		}
		if round := v.Next(pinned, name, true); round.Satisfiable && firstHarmful(v, pinned, round) == nil {
			return way{Steering{Pins: pins}, pinned, round}, true
		}
	}

	allInstalled := !slices.ContainsFunc(ours.Request.Subscriptions, func(s solve.Subscription) bool { return s.Installed == nil })
	if !v.State.OLM.PinsByVersion() && stock.Satisfiable && (len(ours.Changes()) == 0 || mayHoldAll && allInstalled) {
		return way{Steering{Hold: hold(v, *harmful)}, v.State, lifecycle.Round{}}, true
	}
	return way{}, false
}

// firstHarmful returns the first change of a round that is unfit or brings a problem, or nil.
func firstHarmful(v *problem.Survey, s *lifecycle.State, round lifecycle.Round) *solve.Pick {
	if unfit := round.Unfit(); len(unfit) > 0 {
		return &unfit[0]
	}
	there := problem.Survey{Engine: v.Engine, State: s, Namespace: s.Namespace(v.Namespace.Name)}
	if problems := there.AfterRound(round); len(problems) > 0 {
		return new(problems[0].Culprit())
	}
	return nil
}

// holdLater guards against the first bundle that does harm in a later round of stock OLM.
func holdLater(v *problem.Survey) *Hold {
	name := v.Namespace.Name
	before, after := v.State, v.State.Clone()
	for taken := range v.Rounds(after, name, lifecycle.Options{Stock: true}) {
		if unfit := taken.Unfit(); len(unfit) > 0 {
			return hold(v, unfit[0])
		}
		if problems := problem.Brought(before, after, &problem.Forecast{Namespace: name, Installs: taken.Installs}); len(problems) > 0 {
			return hold(v, problems[0].Culprit())
		}
		before = after.Clone()
	}
	return nil
}

func hold(v *problem.Survey, harmful solve.Pick) *Hold {
	h := &Hold{Pick: harmful}
	if ns := v.Namespace; !v.State.OLM.PinsByVersion() && !ns.Manual() && len(ns.Subscriptions) > 0 {
		h.Subscription = &ns.Subscriptions[0]
		if own := ns.Subscription(harmful.Bundle.Package); own != nil {
			h.Subscription = own
		}
	}
	return h
}

// pin returns the state that asks for exactly these picks, as far as OLM has a setting for that.
func pin(s *lifecycle.State, namespace string, picks []solve.Pick) (*lifecycle.State, []Pin) {
	s = s.Clone()
	ns := s.Edit(namespace)
	pins := make([]Pin, 0, len(picks))
	for _, p := range picks {
		if e := ns.Extension(p.Bundle.Package); e != nil {
			e.Version = p.Bundle.Version.String()
			pins = append(pins, Pin{Pick: p, Extension: e.Extension})
		}
		if s.OLM.PinsByVersion() || p.Action != solve.Install { // A startingCSV does not count once something is installed.
			continue
		}
		isNew := ns.Subscription(p.Bundle.Package) == nil
		if isNew {
			ns.Subscriptions = append(ns.Subscriptions, subscriptionFor(s, ns, p))
		}
		sub := ns.Subscription(p.Bundle.Package)
		sub.StartingCSV, sub.Approval = p.Bundle.Name, cluster.Manual
		pins = append(pins, Pin{Pick: p, Subscription: *sub, New: isNew})
	}
	return s, pins
}

// subscriptionFor returns a Subscription that a person would create for a dependency.
func subscriptionFor(s *lifecycle.State, ns *lifecycle.Namespace, p solve.Pick) lifecycle.Subscription {
	sub := lifecycle.Subscription{Subscription: cluster.Subscription{Package: p.Bundle.Package, Channel: p.Channel, Catalog: p.Catalog}}
	sub.Source, sub.SourceNamespace = catalogSource(s, ns, p.Catalog).Object()
	sub.Typed = !slices.ContainsFunc(ns.Subscriptions, func(other lifecycle.Subscription) bool { return !other.Typed })
	return sub
}

// catalogSource returns the CatalogSource that a loaded catalog is, or stands in for.
func catalogSource(s *lifecycle.State, ns *lifecycle.Namespace, name string) cluster.Catalog {
	for _, c := range s.CatalogsSeenFrom(ns.Name) {
		if c.Name == name {
			return c.Catalog
		}
	}
	for _, sub := range ns.Subscriptions {
		if sub.Catalog == name && !sub.SourceMissing {
			return cluster.Catalog{Name: name, ObjectName: sub.Source, GlobalNamespace: sub.SourceNamespace}
		}
	}
	return cluster.Catalog{Name: name}
}

// Comparison sets an answer beside that of stock OLM.
type Comparison struct {
	Request     solve.Request
	Ours, Stock solve.Step
	Differs     bool
	// StockFailure is set where stock OLM v1 has no answer.
	StockFailure *solve.Failure
	// ServedNeed is a required API that only the cluster provides, where stock OLM v0 has no answer.
	ServedNeed *catalog.Requirement

	// Avoidance says how a real cluster gets an answer that runs, where stock OLM's differs and does not.
	Avoidance Avoidance
	// Remedy is set for BySteering. It has no edits.
	Remedy *Remedy
}

// Avoidance is a way to avoid stock OLM's answer, or why there is none.
type Avoidance int

// The avoidances.
const (
	NotNeeded Avoidance = iota
	BySteering
	// AllOrNothing means that the harmful upgrade comes in one plan with sound changes.
	AllOrNothing
	NoSetting
)

// Agrees reports whether stock OLM gives the same answer, and all of that fits the cluster.
func (c Comparison) Agrees() bool { return !c.Differs && len(c.Stock.Unfit()) == 0 }

// Compare sets a survey's round beside that of stock OLM.
func Compare(v *problem.Survey) Comparison { return compare(v, true) }

func compare(v *problem.Survey, withAvoidance bool) Comparison {
	stock := v.StockRound()
	c := Comparison{Request: v.Round.Request, Ours: v.Round.Step, Stock: stock.Step}
	c.Differs = !c.Stock.Equal(c.Ours)
	if !c.Differs {
		return c
	}
	switch {
	case c.Stock.Satisfiable:
	case v.State.OLM.UsesExtensions():
		c.StockFailure = new(v.Explain(stock.Request))
	default:
		c.ServedNeed = servedNeed(c.Ours, c.Request.Cluster)
	}

	runs := c.Stock.Satisfiable && len(c.Stock.Unfit()) == 0
	if !withAvoidance || runs || !c.Ours.Satisfiable {
		return c
	}
	isUpgrade := func(p solve.Pick) bool { return p.Action == solve.Upgrade }
	switch found, ok := steer(v, false); {
	case ok:
		c.Avoidance, c.Remedy = BySteering, new(found.remedy(v, v.State, nil))
		c.Remedy.Losses = lossesOf(v, *c.Remedy)
	case v.State.OLM.ResolvesTogether() && slices.ContainsFunc(c.Stock.Unfit(), isUpgrade):
		c.Avoidance = AllOrNothing
	default:
		c.Avoidance = NoSetting
	}
	return c
}

func servedNeed(step solve.Step, on *cluster.Cluster) *catalog.Requirement {
	bundles := solve.Bundles(step.Picks)
	for _, b := range bundles {
		for _, need := range b.Requirements {
			if !slices.ContainsFunc(bundles, need.Passes) && on.Serves(need.API) {
				return need
			}
		}
	}
	return nil
}
