// Package advice answers what a person should do about a problem.
//
// A remedy is a list of typed edits (edit.go). Each problem suggests some (candidates.go), and
// those are kept with which the lifecycle, run as stock OLM (effect.go), leaves the problem behind (prove.go).
//
// Nothing in it is promised.
package advice

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Advice is what can be done about one problem.
type Advice struct {
	// Remedies has the least harmful first.
	Remedies []Remedy
	Hints    Hints
}

// OnlyUninstalls reports whether no remedy keeps the operator.
func (a Advice) OnlyUninstalls() bool {
	return !slices.ContainsFunc(a.Remedies, func(r Remedy) bool { return r.harm() < endsUpgrades })
}

// Remedy is a way out of a problem.
type Remedy struct {
	Namespace string
	Edits     []Edit
	// Steering keeps stock OLM, after the edits, from bundles that fail.
	Steering Steering

	// Before and After are the states around the edits and the steering, once OLM has dealt with the CSVs that exist.
	Before, After *lifecycle.State
	// Installs is what OLM's next plan then holds.
	Installs []solve.Pick
	// Unknowns has what the lifecycle could not prove. With none, the remedy works.
	Unknowns []Unknown
	// Leaves has the namespace's other errors, which need remedies of their own.
	Leaves []*problem.Problem
	// GoesOnUnchecked is set where OLM is then free to upgrade from catalogs that were not given.
	GoesOnUnchecked bool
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

// Unknown is something that a remedy depends on, and that the lifecycle cannot tell.
type Unknown int

// The unknowns.
const (
	// WhatOLMPicks is unknown without the catalogs.
	WhatOLMPicks Unknown = iota
	// CatalogHasRelease is whether the startingCSV is still in the Subscription's channel.
	CatalogHasRelease
	// StoredVersions is whether the release has every version that its CRDs have stored.
	StoredVersions
	PodStarts
	OperatorAgrees
	// CauseRemoved is whether what has made a pod, a catalog or an unpack Job fail can be found and mended.
	CauseRemoved
	// SameCatalogs is whether the cluster's catalogs hold what the given ones do.
	SameCatalogs
	InstallModes
	WatchedNamespace
	// SuccessorRuns is whether the release in a waiting plan fits the cluster.
	SuccessorRuns
	WhichChannel
	// SameFailure is whether a release that has not run here fails as the last one did, for a cause that only OLM has seen.
	SameFailure
	// Subscribed is whether a Subscription, which was not read, names a CSV that is deleted.
	Subscribed
	// MeetsCopy is whether a release that OLM then chooses is, or replaces, a CSV that is copied into the namespace.
	MeetsCopy
	// HiddenFault is whether an unfinished upgrade has a fault that the failure of its OperatorGroup hides.
	HiddenFault
)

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
	if firstStep != nil && (len(advice.Remedies) == 0 || (Remedy{Edits: firstStep.edits}).harm() < min(stopsOperator, advice.Remedies[0].harm())) {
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

func sortRemedies(remedies []Remedy, p *problem.Problem) {
	slices.SortStableFunc(remedies, func(a, b Remedy) int {
		order := cmp.Compare(a.harm(), b.harm())
		if p.Code == problem.GroupMissing || p.Code == problem.GroupMultiple {
			// The better OperatorGroup is the one in which OLM's own choice runs.
			order = cmp.Or(order, a.Steering.size()-b.Steering.size())
		}
		return cmp.Or(order, a.risk()-b.risk())
	})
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
