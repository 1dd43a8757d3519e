package advice

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// A prover tries edits on the state in which a problem was found.
type prover struct {
	*Adviser
	problem *problem.Problem
}

// A trial is how some edits turn out. At most one of remedy, next and futile is set.
type trial struct {
	edits  []Edit
	remedy *Remedy
	// next is a problem that still blocks the namespace, or that the edits have brought to light. Survey has found it.
	next   *problem.Problem
	survey *problem.Survey
	futile *Futile
}

// isStepFrom reports whether the edits, which are no remedy by themselves, have dealt with a problem.
// A failed resolution may hide any number of conflicts, and only a removal is sure to deal with one.
func (t trial) isStepFrom(p *problem.Problem) bool {
	if t.next == nil {
		return false
	}
	if p.Code == problem.ResolutionFailed {
		return Remedy{Edits: t.edits}.harm() >= stopsOperator
	}
	return !t.next.Same(p) && (t.next.Code != problem.ResolutionFailed || p.Code != problem.OrphanConflict || !t.comesBackInVain())
}

// comesBackInVain reports whether the edits name a startingCSV that the channel does not have.
func (t trial) comesBackInVain() bool {
	return slices.ContainsFunc(t.edits, func(e Edit) bool {
		sub, b := reinstalls(e)
		return b != nil && !offers(t.survey.Engine, *sub, b.Name)
	})
}

func (p *prover) try(edits []Edit) trial {
	effect := p.effectOf(edits)
	before, after := p.start.State, effect.survey.State
	t := trial{edits: edits, survey: effect.survey}
	if effect.breaksCSV {
		return t
	}
	if t.next = p.remaining(t.survey); t.next != nil {
		return t
	}
	remedy := Remedy{Namespace: p.namespace(), Edits: edits, Before: before, After: after}
	switch ours := t.survey.Round; {
	case ours.Halt == lifecycle.NotLoaded:
		if !p.reinstallsRun(after, edits) {
			return t
		}
	case len(ours.Picks) == 0 && p.problem.Code == problem.ResolutionFailed: // Removing everything is no remedy.
		return t
	case p.problem.Forecast != nil && len(edits) > 0 && effect.hasProblemAhead(p.problem.Forecast):
		return t
	default:
		way, ok := effect.steering()
		if !ok {
			if p.problem.Forecast == nil {
				t.futile = &Futile{Edits: edits, Comparison: compare(t.survey, false)}
			}
			return t
		}
		if way.holdsBackCopy(p.namespace()) {
			return t
		}
		remedy = way.remedy(t.survey, before, edits)
	}
	if len(remedy.Edits)+remedy.Steering.size() > 0 {
		remedy.Problem, remedy.Edits = p.problem, slices.Concat(remedy.Edits, effect.unlinks)
		remedy.Losses = lossesOf(p.start, remedy)
		remedy.Unknowns = p.unknowns(remedy)
		remedy.Leaves = p.leaves(remedy, t.survey)
		remedy.GoesOnUnchecked = p.problem.Stuck() && !t.survey.Namespace.CatalogsLoaded() && !t.survey.Namespace.Manual()
		t.remedy = &remedy
	}
	return t
}

// remaining returns the problem itself if it is still there, or else one that blocks the namespace or is new.
func (p *prover) remaining(after *problem.Survey) *problem.Problem {
	if i := slices.IndexFunc(after.Problems, p.problem.Same); i >= 0 {
		return after.Problems[i]
	}
	for _, other := range after.Problems {
		if other.Blocks || other.Severity == finding.Error && !other.Among(p.start.Problems) || other.Code == problem.ResolutionFailed {
			return other
		}
	}
	return nil
}

// leaves returns the other errors that outlast a remedy, whose edits have led to the survey.
func (p *prover) leaves(r Remedy, after *problem.Survey) []*problem.Problem {
	left := group.Filter(after.Problems, func(other *problem.Problem) bool {
		replaced := slices.ContainsFunc(r.Installs, func(pick solve.Pick) bool { return slices.Contains(other.Packages(), pick.Bundle.Package) })
		return other.Severity == finding.Error && !replaced
	})
	// Without the catalog, a trial forgets what OLM has found lacking in it. OLM will find that again.
	for _, other := range p.start.Problems {
		if other.Report.Lacks == lifecycle.LacksNothing || other.Same(p.problem) || after.Namespace.CatalogsLoaded() {
			continue
		}
		was := other.Subscription
		unchanged := func(sub lifecycle.Subscription) bool {
			return sameAs(*was)(sub) && sub.Catalog == was.Catalog && sub.Channel == was.Channel && sub.StartingCSV == was.StartingCSV
		}
		if slices.ContainsFunc(after.Namespace.Subscriptions, unchanged) && !slices.Contains(r.Unknowns, WhichChannel) {
			left = append(left, other)
		}
	}
	return left
}

// reinstalls returns the release that an edit has OLM install afresh, and the Subscription that does so. Both may be nil.
func reinstalls(edit Edit) (*lifecycle.Subscription, *catalog.Bundle) {
	switch edit := edit.(type) {
	case StartAgain:
		return new(edit.Renewed()), edit.At
	case DeleteCSV:
		if edit.ComeBack {
			return edit.Waiting, edit.CSV.Bundle
		}
		if sub := edit.Waiting; sub != nil && sub.Head != nil && sub.StartingCSV == "" {
			return sub, sub.Head
		}
	}
	return nil, nil
}

// reinstallsRun stands in for the resolver where the catalogs are not at hand: it installs what
// the edits name as startingCSV, and reports whether that succeeds.
func (p *prover) reinstallsRun(after *lifecycle.State, edits []Edit) bool {
	var picks []solve.Pick
	for _, edit := range edits {
		if _, b := reinstalls(edit); b != nil {
			picks = append(picks, solve.Pick{Bundle: b, Action: solve.Install})
		}
	}
	if len(picks) == 0 {
		return true
	}
	end := after.Clone()
	p.start.Install(end, p.namespace(), picks)
	return len(problem.NewlyFailing(after, end)) == 0 && !breaksRequirement(p.start.Namespace, end.Namespace(p.namespace()))
}

// breaksRequirement reports whether a requirement that the CSVs of a namespace have met is no longer met.
// OLM would then have found no solution, and installed nothing.
func breaksRequirement(before, after *lifecycle.Namespace) bool {
	was, is := before.Bundles(), after.Bundles()
	return slices.ContainsFunc(is, func(b *catalog.Bundle) bool {
		return slices.ContainsFunc(b.Requirements, func(r *catalog.Requirement) bool {
			return r.Invalid == nil && slices.ContainsFunc(was, r.Passes) && !slices.ContainsFunc(is, r.Passes)
		})
	})
}

// complete adds to a first step, for each problem that is left, the first edits that deal with it.
// It then drops those that the remedy can do without.
func (p *prover) complete(t trial) *Remedy {
	const maxSteps = 12
	steps := [][]Edit{t.edits}
	for t.remedy == nil {
		if len(steps) == maxSteps {
			return nil
		}
		t.next.Explain(p.start.Solver)
		more, next, ok := p.nextStep(t)
		if !ok {
			return nil
		}
		steps, t = append(steps, more), next
	}
	best := t.remedy
	for i := len(steps) - 2; i >= 0; i-- {
		fewer := slices.Concat(steps[:i], steps[i+1:])
		if remedy := p.try(slices.Concat(fewer...)).remedy; remedy != nil {
			best, steps = remedy, fewer
		}
	}
	best.Compound = true
	// No operator should be down while a person has yet to do what it needs.
	best.Edits = slices.Clone(best.Edits)
	slices.SortStableFunc(best.Edits, func(a, b Edit) int { return falseFirst(!prepares(a), !prepares(b)) })
	return best
}

// prepares reports whether an edit is a person's work that depends on no other edit.
func prepares(edit Edit) bool {
	switch edit.(type) {
	case UpgradeCluster, ProvideAPIs, CreateGroupAccount, RepairCatalog, CreateCatalog:
		return true
	}
	return false
}

func (p *prover) nextStep(from trial) (more []Edit, after trial, ok bool) {
	for _, edits := range slices.Concat(candidates(from.survey, from.next)...) {
		t := p.try(slices.Concat(from.edits, edits))
		if t.remedy != nil {
			return edits, t, true
		}
		if !ok && (trial{edits: edits, next: t.next, survey: t.survey}).isStepFrom(from.next) {
			more, after, ok = edits, t, true
		}
	}
	return more, after, ok
}
