package plan

import (
	"context"
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/cluster/support"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// shared is what holds for every cluster. It is safe for concurrent use.
type shared struct {
	library fit.Library
	indexes memo.Map[string, *index.Index]
}

func (s *shared) index(catalogs []*catalog.Catalog) *index.Index {
	addresses := group.Map(catalogs, func(c *catalog.Catalog) string { return fmt.Sprintf("%p", c) })
	return s.indexes.Get(strings.Join(addresses, " "), func() *index.Index { return index.New(catalogs...) })
}

// A writer makes one plan.
type writer struct {
	*search.Planner
	in   Input
	plan *Plan
	// observed is the cluster as it was read. The planner's Start has the installs that are under way finished.
	observed *lifecycle.State
	course   *search.Course
	rounds   int
	// explained has the problems that the notes tell of.
	explained []*problem.Problem
}

func newWriter(ctx context.Context, in Input, common *shared) *writer {
	w := &writer{in: in, Planner: &search.Planner{Wishes: map[search.Subject]search.Wish{}, Halted: map[string]bool{}}}
	w.plan = &Plan{Feasible: true, Stock: in.Stock}
	var catalogs []*catalog.Catalog
	for _, stage := range in.Stages {
		engine := &lifecycle.Engine{Solver: solve.New(ctx, common.index(stage.Catalogs)), Library: &common.library}
		version := stage.Profile.Cluster("")
		w.Stages = append(w.Stages, search.Stage{Engine: engine, Version: version})
		w.plan.Clusters = append(w.plan.Clusters, version)
		catalogs = append(catalogs, stage.Catalogs...)
	}
	catalogs = group.Distinct(catalogs)
	w.All = common.index(catalogs)
	w.Support = support.Table{Given: in.Support, Catalogs: catalogs}
	for _, wish := range in.Wishes {
		if !in.Stock {
			w.Wishes[search.Subject{Namespace: wish.Namespace, Package: wish.Package}] = search.Wish{Hold: wish.Hold, Channel: wish.Channel}
		}
	}

	w.observed = bind.State(w.Stages[0].Engine, in.Requests...)
	w.Namespaces = group.Map(in.Requests, func(req bind.Request) string { return req.Namespace })
	w.plan.OLM = w.observed.OLM
	for _, name := range w.Namespaces {
		// What OLM has reported is about the settings that are to change.
		if len(w.changedSettings(w.observed.Namespace(name))) > 0 {
			w.observed.Wake(name)
		}
	}
	w.Start = w.observed.Clone()
	for _, name := range w.Namespaces {
		w.finishInstalls(name)
		v := problem.Look(w.Stages[0].Engine, w.Start, name, true)
		w.Halted[name] = v.Blocked() && !v.Round.Halt.Blocks()
	}
	return w
}

// finishInstalls assumes that the CSVs succeed which OLM is still installing.
func (w *writer) finishInstalls(namespace string) {
	for _, csv := range w.Start.Namespace(namespace).CSVs {
		if csv.Fault.Cause == lifecycle.UnderWay {
			w.Start.Edit(namespace).CSV(csv.Name()).Mend(lifecycle.UnderWay)
			w.Stages[0].Reconcile(w.Start, namespace)
			w.Start.Wake(namespace)
			w.warn(namespace, "OLM is still installing %s: the plan starts once that has succeeded", csv.Name())
		}
	}
}

func (w *writer) write() *Plan {
	if w.in.Stock {
		w.course = w.Unattended()
	} else {
		w.course = w.Best()
	}
	p := w.plan
	p.Furthest = w.course.Furthest
	w.writeSteps()
	w.explain()
	for _, t := range w.course.Tracks {
		w.addOperators(t)
		w.addWarnings(t)
		w.addProblems(t)
	}
	w.addUnfit()
	w.addNotUpgradeable()
	w.addRetiredCatalogs()
	w.addUnplanned()
	w.warnOfOtherOLM()
	p.Mirror = w.holdings()
	p.Warnings = group.Distinct(p.Warnings)
	p.Proved = !w.Incomplete
	return p
}

func (w *writer) warn(namespace, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if namespace != "" && len(w.Namespaces) > 1 {
		text = "[" + namespace + "] " + text
	}
	w.plan.Warnings = append(w.plan.Warnings, text)
}

func (w *writer) note(n Note) { w.plan.Explanation = append(w.plan.Explanation, n) }

// fail adds a note on why the plan is not feasible.
func (w *writer) fail(n Note) {
	w.plan.Feasible = false
	w.note(n)
}

func (w *writer) version(stage int) *cluster.Cluster { return w.Stages[stage].Version }

// survey looks at a namespace as stock OLM does.
func (w *writer) survey(m *search.Moment) *problem.Survey {
	return problem.Look(w.Stages[m.Stage].Engine, m.State, m.Next.Request.Namespace, true)
}

// tryOffer returns what would come of some of a moment's offer.
func (w *writer) tryOffer(m *search.Moment, picks []solve.Pick) *search.Trial {
	return w.Try(m.Stage, m.State, m.Next.Request.Namespace, picks)
}

// offers returns each round that a moment leaves untaken: one at most, or under OLM v1 one for each extension.
func offers(m *search.Moment) [][]solve.Pick {
	return group.By(m.Next.Installs, func(p solve.Pick) string {
		if !m.State.OLM.ResolvesTogether() {
			return p.Bundle.Package
		}
		return ""
	})
}
