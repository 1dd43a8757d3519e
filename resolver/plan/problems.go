package plan

import (
	"slices"

	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/wording"
)

// Problem is something that is wrong on the cluster, or will be, and what the plan does about it.
type Problem struct {
	wording.Problem
	// Removed is set where the plan has the steps that remove it.
	Removed bool
	// Explained is set where the plan's Explanation tells of it.
	Explained bool
}

// LeavesError reports whether a problem of the severity error outlasts the plan.
func (p *Plan) LeavesError() bool {
	return slices.ContainsFunc(p.Problems, func(each Problem) bool { return !each.Removed && each.IsError() })
}

// LeavesProblem reports whether an error or a warning outlasts the plan.
func (p *Plan) LeavesProblem() bool {
	return slices.ContainsFunc(p.Problems, func(each Problem) bool { return !each.Removed && !each.IsNote() })
}

// addProblems lists what diagnose finds in a namespace now, and then what more it would find after the plan.
func (w *writer) addProblems(t *search.Track) {
	first, found := resolver.FindProblems(w.Stages[0].Engine, w.observed, t.Namespace)
	final, left := resolver.FindProblems(w.Stages[w.course.Furthest].Engine, w.course.End, t.Namespace)
	onFirst, onFinal := advice.On(first), advice.On(final)
	add := func(adviser *advice.Adviser, p *problem.Problem) *Problem {
		var advised advice.Advice
		if !w.in.NoRemedies {
			advised = adviser.For(p)
		}
		each := Problem{Problem: wording.Describe(p, advised, adviser.Catalogs()), Removed: !p.Among(left)}
		each.Explained = p.Forecast != nil || p.Among(w.explained) || w.in.Stock && didHarm(t) && p.Failing != nil
		// The plan keeps OLM from the rounds that it does not take.
		if each.IsError() && p.Forecast != nil && !each.Removed && !w.in.Stock {
			each.Severity = finding.Warning
		}
		w.plan.Problems = append(w.plan.Problems, each)
		return &w.plan.Problems[len(w.plan.Problems)-1]
	}
	for _, p := range found {
		each := add(onFirst, p)
		// The course starts without the plans that wait, but in a namespace that stays blocked no step deletes them.
		if p.Plan != nil && p.Plan.Waiting() && !slices.ContainsFunc(t.Moments, w.resolves) {
			each.Removed = false
		}
		// That an install finishes is only assumed, and a warning says so.
		if p.Failing != nil && p.Forecast == nil && p.Failing.Fault.Cause == lifecycle.UnderWay {
			each.Removed, each.Explained = false, true
		}
	}
	// A namespace that stops resolving for a whole minor on the way has not been spared that.
	stages := t.ByStage()
	for i := 1; i < len(stages)-1 && !w.halted(t.Last()); i++ {
		if end := last(stages[i]); w.halted(end) && !w.halted(last(stages[i-1])) {
			v := w.survey(end)
			each := add(advice.On(v), v.Blocker())
			each.Severity, each.Forecast, each.Removed, each.Explained = finding.Warning, true, false, true
		}
	}
	for _, p := range left {
		if p.Among(found) {
			continue
		}
		// Whether such an end will do is for Feasible to say.
		each := add(onFinal, p)
		each.Forecast = true
		if each.IsError() && w.plan.Feasible {
			each.Severity = finding.Warning
		}
	}
}

func (w *writer) resolves(m *search.Moment) bool { return !w.halted(m) }
