package problem

import (
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Ahead returns the problems that the next rounds in a namespace bring, there or in any other.
// Where one blocks the rest, it stops at the first round that brings any. The state is not changed.
func Ahead(e *lifecycle.Engine, s *lifecycle.State, namespace string, options lifecycle.Options) []*Problem {
	if !s.OLM.ResolvesTogether() {
		return extensionsAhead(e, s, namespace)
	}
	before, after := s, s.Clone()
	count := 0
	for taken := range e.Rounds(after, namespace, options) {
		count++
		forecast := &Forecast{Namespace: namespace, Installs: taken.Installs, Round: count, Stock: options.Stock}
		if problems := Brought(before, after, forecast); len(problems) > 0 {
			return problems
		}
		before = after.Clone()
	}
	return nil
}

// AfterRound returns the problems that installing a round of the survey brings.
func (v *Survey) AfterRound(round lifecycle.Round) []*Problem {
	if len(round.Installs) == 0 {
		return nil
	}
	after := v.State.Clone()
	v.Install(after, v.Namespace.Name, round.Installs)
	return Brought(v.State, after, &Forecast{Namespace: v.Namespace.Name, Installs: round.Installs, Round: 1, Stock: round.Request.Stock})
}

// Brought returns the problems that one round has brought, given the states before and after it.
func Brought(before, after *lifecycle.State, forecast *Forecast) []*Problem {
	problems := NewlyFailing(before, after)
	ns := after.Namespace(forecast.Namespace)
	for _, pick := range forecast.Installs {
		if original, copied := after.CopiedFrom(ns, pick.Bundle.Name); copied && after.OLM.CreatesCSVs() && !after.ServedByCopy(ns, ns.Subscription(pick.Bundle.Package)) {
			sub := ns.Subscription(pick.Bundle.Package)
			problems = append(problems, &Problem{Code: CSVCopied, Severity: finding.Error, Namespace: ns.Name, Object: objectOf(sub), Subscription: sub, Original: original})
		}
		if pick.From == nil || ns.CSV(pick.From.Name) == nil {
			continue
		}
		if p := replacingCopy(after, ns, ns.CSV(pick.From.Name)); p != nil && p.Blocks {
			problems = append(problems, p)
		}
	}
	for _, p := range problems {
		p.Forecast = forecast
		if p.Failing != nil && p.Namespace == forecast.Namespace && inBundleAlone(before, p.Failing.Fault) {
			p.Severity = finding.Warning
		}
	}
	// A plan that fails does so for all of its CSVs. The one that is to blame stands for them.
	return slices.DeleteFunc(problems, func(p *Problem) bool {
		return p.Failing != nil && p.Failing.Fault.Bundle != nil && p.Failing.Fault.Bundle != p.Failing.Bundle &&
			ns.CSV(p.Failing.Fault.Bundle.Name) != nil
	})
}

// NewlyFailing returns the problems of the CSVs and extensions that fail in one state, and did not in an earlier one.
func NewlyFailing(before, after *lifecycle.State) []*Problem {
	var problems []*Problem
	for i, ns := range after.Namespaces {
		if i < len(before.Namespaces) && before.Namespaces[i] == ns { // A namespace that changes is copied.
			continue
		}
		was := before.Namespace(ns.Name)
		for i := range ns.CSVs {
			csv := &ns.CSVs[i]
			old := was.CSV(csv.Name())
			if csv.Fault.Cause != lifecycle.NoCause && (old == nil || old.Fault.Cause == lifecycle.NoCause) {
				problems = append(problems, failing(ns, csv))
			}
		}
		problems = append(problems, newlyStopped(was, ns)...)
	}
	return problems
}

// inBundleAlone reports whether a fault comes from a bundle that cannot run or cannot be upgraded
// to, and not from what else was found on the cluster.
func inBundleAlone(s *lifecycle.State, fault lifecycle.Fault) bool {
	if fault.Obstacle == nil {
		return fault.Reason != nil || slices.ContainsFunc(fault.Missing, func(need lifecycle.Need) bool { return need.Unsure })
	}
	if fault.Obstacle.Kind == fit.ResourcesInvalid {
		return false
	}
	ofCRD := slices.Contains([]fit.Kind{fit.StoredVersionDropped, fit.CRDScopeChanged, fit.CRDKindChanged}, fault.Obstacle.Kind)
	crd := s.CRD(fault.Obstacle.Name)
	return !ofCRD || crd == nil || !crd.Read
}

// Culprit returns the pick that brings a forecast problem. Where that is not known, it is the round's first.
func (p *Problem) Culprit() solve.Pick {
	for _, pick := range p.Forecast.Installs {
		switch {
		case p.Extension != nil:
			if pick.Bundle == p.chosen() {
				return pick
			}
		case p.CSV != nil:
			if pick.From != nil && pick.From.Name == p.CSV.Name() {
				return pick
			}
		case p.Failing == nil:
			if pick.Bundle.Package == p.Subscription.Package {
				return pick
			}
		case pick.Bundle == p.Failing.Bundle, pick.Bundle.Package == p.Failing.Bundle.Package:
			return pick
		}
	}
	return p.Forecast.Installs[0]
}

// Coming returns the problems that the survey's round brings, and then those of stock OLM's where
// that differs. What only stock OLM runs into is a warning.
func (v *Survey) Coming() []*Problem {
	problems := v.AfterRound(v.Round)
	if stock := v.StockRound(); !stock.Equal(v.Round.Step) {
		for _, p := range v.AfterRound(stock) {
			if !p.Among(problems) {
				p.Severity = finding.Warning
				problems = append(problems, p)
			}
		}
	}
	// What OLM v1 is failing at already is not to come.
	problems = group.Filter(problems, func(p *Problem) bool { return p.Extension == nil || !p.Among(v.Problems) })
	return append(problems, v.droppedFields()...)
}

// OfUnfit reports whether the problem is yet to come, from a bundle that does not fit the cluster.
func (p *Problem) OfUnfit() bool {
	if p.Extension != nil && (p.Fault == nil || p.Fault.Cause != lifecycle.APIUnserved) { // OLM v1 minds no other way of not fitting.
		return false
	}
	return p.Forecast != nil && len(p.Culprit().Fit.Reasons) > 0
}
