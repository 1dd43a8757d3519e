package advice

import (
	"sync"

	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
)

// An effect is what some edits do to the adviser's namespace, whichever problem they are meant for.
type effect struct {
	// survey is of the state after the edits, once OLM has dealt with the CSVs that exist.
	survey *problem.Survey
	// unlinks are edits that must follow, and have been applied too.
	unlinks []Edit
	// breaksCSV is set if a CSV now fails that did not.
	breaksCSV bool

	steering func() (way, bool)
	ahead    memo.Map[lifecycle.Options, bool]
}

// effectOf runs some edits. Every unfit bundle suggests no edit at all and the same upgrades of the
// cluster, so those are run only once.
func (a *Adviser) effectOf(edits []Edit) *effect {
	run := func() *effect { return a.run(edits) }
	if len(edits) == 0 {
		return a.byClusterVersion.Get("", run)
	}
	if upgrade, ok := edits[0].(UpgradeCluster); ok && len(edits) == 1 {
		return a.byClusterVersion.Get(upgrade.To.String(), run)
	}
	return run()
}

func (a *Adviser) run(edits []Edit) *effect {
	e, after := a.start.Engine, a.start.State.Clone()
	for _, edit := range edits {
		edit.apply(target{Engine: e, state: after, namespace: a.namespace()})
	}
	e.Reconcile(after, a.namespace())
	after.Wake(a.namespace())
	unlinks := a.unlinkCopies(after, edits)

	survey := problem.Look(e, after, a.namespace(), false)
	return &effect{
		survey:    survey,
		unlinks:   unlinks,
		breaksCSV: len(problem.NewlyFailing(a.start.State, after)) > 0,
		steering:  sync.OnceValues(func() (way, bool) { return steer(survey, true) }),
	}
}

// hasProblemAhead reports whether the rounds up to that of a forecast still bring a problem.
func (f *effect) hasProblemAhead(forecast *problem.Forecast) bool {
	options := lifecycle.Options{Stock: forecast.Stock, Rounds: forecast.Round}
	return f.ahead.Get(options, func() bool {
		return len(problem.Ahead(f.survey.Engine, f.survey.State, f.survey.Namespace.Name, options)) > 0
	})
}
