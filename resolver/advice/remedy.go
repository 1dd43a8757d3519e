// Package advice answers what a person should do about a problem.
//
// A remedy is a list of typed edits (edit.go). Each problem suggests some (candidates.go), and
// those are kept with which the lifecycle, run as stock OLM (effect.go), leaves the problem behind (prove.go).
// What a remedy costs is in loss.go, and what it depends on in unknown.go. OLM v1 has the same in the
// files whose names start with extension.
//
// Nothing in it is promised.
package advice

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Advice is what can be done about one problem.
type Advice struct {
	// Remedies has first those that lose least, and last those that give up.
	Remedies []Remedy
	Hints    Hints
}

// OnlyUninstalls reports whether no remedy keeps the operator.
func (a Advice) OnlyUninstalls() bool {
	return !slices.ContainsFunc(a.Remedies, func(r Remedy) bool { return !r.GivesUp() })
}

// Remedy is a way out of a problem.
type Remedy struct {
	Namespace string
	// Problem is nil for a steering that is offered beside an answer.
	Problem *problem.Problem
	Edits   []Edit
	// Compound is set where the edits deal with more problems than that one.
	Compound bool
	// Steering keeps stock OLM, after the edits, from bundles that fail.
	Steering Steering

	// Before and After are the states around the edits and the steering, once OLM has dealt with the CSVs that exist.
	Before, After *lifecycle.State
	// Installs is what OLM's next plan then holds.
	Installs []solve.Pick
	// Hops has, under OLM v1, all that is then installed. Installs has the last of it.
	Hops []lifecycle.Hop
	// Losses has the gravest first.
	Losses []Loss
	// Unknowns has what the lifecycle could not prove.
	Unknowns []Unknown
	// Leaves has the namespace's other errors, which need remedies of their own.
	Leaves []*problem.Problem
	// GoesOnUnchecked is set where OLM is then free to upgrade from catalogs that were not given.
	GoesOnUnchecked bool
}

// Proved reports whether the remedy is known to work. Uninstalling is no way to make an operator work.
func (r Remedy) Proved() bool {
	return len(r.Unknowns) == 0 && len(r.Uninstalled()) == 0 && !Has[DeleteExtension](r.Edits)
}

// OfV1 reports whether the remedy is for a problem of OLM v1. That of a ClusterCatalog has no states.
func (r Remedy) OfV1() bool { return r.Problem != nil && r.Problem.OfV1() }

// GivesUp reports whether an operator gets no more upgrades after the remedy.
func (r Remedy) GivesUp() bool { return r.harm() == endsUpgrades || len(r.Uninstalled()) > 0 }

// Uninstalled names the packages whose CSVs the remedy deletes for good.
func (r Remedy) Uninstalled() []string {
	var packages []string
	for _, edit := range r.Edits {
		switch e := edit.(type) {
		case Unsubscribe:
			if len(e.CSVs) > 0 {
				packages = append(packages, e.Subscription.Package)
			}
		case DeleteCSV:
			if e.Waiting == nil && !e.GivesWay {
				packages = append(packages, e.CSV.Bundle.Package)
			}
		}
	}
	return group.Distinct(packages)
}

// DeletesCSV reports whether the remedy's own edits delete the CSV of a name.
func (r Remedy) DeletesCSV(name string) bool {
	return slices.ContainsFunc(r.DeletedCSVs(), func(csv *lifecycle.CSV) bool { return csv.Name() == name })
}

// DeletedCSVs returns those that the remedy's own edits delete, in that order.
func (r Remedy) DeletedCSVs() []*lifecycle.CSV {
	var names []string
	for _, edit := range r.Edits {
		switch e := edit.(type) {
		case DeleteCSV:
			names = append(names, e.CSV.Name())
		case StartAgain:
			names = append(names, e.CSVs...)
		case Unsubscribe:
			names = append(names, e.CSVs...)
		}
	}
	if len(names) == 0 {
		return nil
	}
	csvs := group.Map(group.Distinct(names), r.Before.Namespace(r.Namespace).CSV)
	return group.Filter(csvs, func(csv *lifecycle.CSV) bool { return csv != nil })
}

// FurtherSteering leaves out the pins that the remedy's edits make anyway.
func (r Remedy) FurtherSteering() Steering {
	s := r.Steering
	s.Pins = group.Filter(s.Pins, func(pin Pin) bool {
		return !slices.ContainsFunc(r.Edits, func(e Edit) bool {
			again, ok := e.(StartAgain)
			return ok && again.At.Name == pin.Bundle.Name && again.Avoid != ""
		})
	})
	return s
}

func (r Remedy) harm() harm {
	worst := harmless
	for _, e := range r.Edits {
		worst = max(worst, e.harm())
	}
	return worst
}

// risk is 1 if the remedy gives up a CSV for a release of which nothing is known, and otherwise 0.
// That release may be the very one that has failed before.
func (r Remedy) risk() int {
	if r.harm() == stopsOperator && slices.Contains(r.Unknowns, SuccessorRuns) {
		return 1
	}
	return 0
}

// Hints are what may help, and is no remedy.
type Hints struct {
	MendCatalog bool
	// ReadCSVs is set where OLM blames a CSV, and those were not read.
	ReadCSVs bool
	// Unprovided has the requirements that a catalog which was not given may meet.
	Unprovided []*catalog.Requirement
	// OlderCluster is the newest earlier version on which the namespace resolves. Clusters do not go back.
	OlderCluster *cluster.Cluster
	// Futile has edits that would do, if only stock OLM could be brought to the same answer.
	Futile *Futile
	// CRDs has those that would be deleted with an extension.
	CRDs []fit.CustomKind
}

// Futile is some edits, and what stock OLM does after them.
type Futile struct {
	Edits      []Edit
	Comparison Comparison
}

// maxRemedies keeps the list short enough to choose from.
const maxRemedies = 4

// Adviser gives advice on the problems of one survey.
type Adviser struct {
	start *problem.Survey
	// byClusterVersion has the effects of upgrades of the cluster, and under "" that of no edit.
	byClusterVersion memo.Map[string, *effect]
}

// On returns the adviser for a survey.
func On(v *problem.Survey) *Adviser { return &Adviser{start: v} }

// Catalogs returns those of the survey.
func (a *Adviser) Catalogs() []*catalog.Catalog { return a.start.Catalogs }

func (a *Adviser) namespace() string { return a.start.Namespace.Name }

// For returns the advice on one of the survey's problems, or on one that its next rounds bring.
func (a *Adviser) For(p *problem.Problem) Advice {
	if p.Extension != nil {
		return a.forExtension(p)
	}
	v := a.start
	p.Explain(v.Solver)
	prover := &prover{Adviser: a, problem: p}
	advice := Advice{Hints: hintsFor(v, p)}

	var firstStep *trial
	for _, kind := range candidates(v, p) {
		for _, edits := range kind {
			t := prover.try(edits)
			if t.remedy != nil {
				advice.Remedies = append(advice.Remedies, *t.remedy)
				break
			}
			advice.Hints.Futile = cmp.Or(advice.Hints.Futile, t.futile)
			if firstStep == nil && t.isStepFrom(p) {
				firstStep = &t
			}
		}
	}
	sortRemedies(advice.Remedies, p)

	// Where there is more than one thing wrong, it takes more than one edit.
	if firstStep != nil && advice.mayGainBy(Remedy{Edits: firstStep.edits}) {
		if remedy := prover.complete(*firstStep); remedy != nil {
			advice.Remedies = slices.Insert(advice.Remedies, 0, *remedy)
			sortRemedies(advice.Remedies, p)
		}
	}
	if len(advice.Remedies) > 0 {
		advice.Hints.Futile = nil
	}
	advice.Remedies = advice.Remedies[:min(len(advice.Remedies), maxRemedies)]
	return advice
}

// mayGainBy reports whether a remedy that starts with some edits may be better than those at hand.
func (a Advice) mayGainBy(start Remedy) bool {
	if len(a.Remedies) == 0 || a.OnlyUninstalls() && !start.GivesUp() {
		return true
	}
	return start.harm() < min(stopsOperator, a.Remedies[0].harm())
}

func sortRemedies(remedies []Remedy, p *problem.Problem) {
	slices.SortStableFunc(remedies, func(a, b Remedy) int {
		order := cmp.Or(falseFirst(a.GivesUp(), b.GivesUp()), a.gravity()-b.gravity(), cmp.Compare(a.harm(), b.harm()))
		if p.Code == problem.GroupMissing || p.Code == problem.GroupMultiple {
			// The better OperatorGroup is the one in which OLM's own choice runs.
			order = cmp.Or(order, a.Steering.size()-b.Steering.size())
		}
		return cmp.Or(order, a.risk()-b.risk())
	})
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func hintsFor(v *problem.Survey, p *problem.Problem) Hints {
	hints := Hints{ReadCSVs: v.Namespace.CSVsUnread && len(p.Report.Orphans) > 0}
	failure := p.Failure
	if failure == nil {
		return hints
	}
	hints.MendCatalog = len(failure.Faults) > 0 || slices.ContainsFunc(failure.Extensions, func(s solve.Selection) bool { return len(s.Faults) > 0 })
	if failure.Conflict != nil {
		for _, need := range failure.Conflict.Needs {
			same := func(r *catalog.Requirement) bool { return r.String() == need.Requirement.String() }
			if len(need.Providers) == 0 && !slices.ContainsFunc(hints.Unprovided, same) {
				hints.Unprovided = append(hints.Unprovided, need.Requirement)
			}
		}
	}
	if len(failure.Unfit()) > 0 {
		req := failure.Request
		for _, req.Cluster = range failure.Request.Cluster.Older() {
			if v.Step(req).Satisfiable {
				hints.OlderCluster = req.Cluster
				break
			}
		}
	}
	return hints
}
