package plan

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// addWarnings comes after addOperators.
func (w *writer) addWarnings(t *search.Track) {
	stages := t.ByStage()
	for _, moments := range stages[1:] {
		for _, o := range moments[0].Operators {
			w.warnOfCatalog(t.Namespace, moments[0].Stage, o)
		}
	}
	for _, op := range w.plan.Operators {
		if op.Namespace == t.Namespace {
			w.warnOfSupport(op)
		}
	}
	end := t.Last()
	on := w.Cluster(t.Namespace, end.Stage)
	present := group.Filter(end.Next.Picks, func(p solve.Pick) bool { return p.Action != solve.Install })
	kept := solve.Step{Picks: group.Map(present, func(p solve.Pick) solve.Pick { return p.Kept(on) })}
	for _, warning := range wording.Warnings(kept, on, nil) {
		w.warn(t.Namespace, "%s", warning)
	}
}

// warnOfOtherOLM tells of the operators of the generation that was not planned, where the plan upgrades the cluster under them.
func (w *writer) warnOfOtherOLM() {
	p := w.in.Stages[0].Profile
	hasExtensions := slices.ContainsFunc(p.Extensions, func(e cluster.Extension) bool { return !e.Typed })
	switch {
	case w.course.Furthest == 0 || !hasExtensions:
	case !w.plan.OLM.UsesExtensions():
		w.warn("", "the cluster's extensions can block its upgrade too, and were not looked at: plan with --olm v1 as well")
	case len(p.Subscriptions) > 0:
		w.warn("", "the cluster's subscriptions can block its upgrade too, and were not looked at: plan with --olm v0 as well")
	}
}

// warnOfCatalog tells what an operator loses as the cluster arrives at a stage's catalogs.
func (w *writer) warnOfCatalog(namespace string, stage int, o search.Operator) {
	if o.Installed == nil || slices.Equal(w.in.Stages[stage].Catalogs, w.in.Stages[stage-1].Catalogs) {
		return
	}
	e, before := w.Stages[stage], w.Stages[stage-1]
	where := "In the catalog for " + e.Version.Minor()
	head := e.Head(o.Selection, o.Installed)
	switch {
	case head == nil && before.Head(o.Selection, o.Installed) == nil:
	case len(e.Listings(o.Selection)) == 0:
		w.warn(namespace, "%s, the package %s is missing: %s keeps running, and gets no upgrades", where, o.Package, o.Installed.Name)
	case head == nil:
		w.warn(namespace, "%s, %s", where, w.absence(stage, o))
	case e.Strands(o.Selection, o.Installed):
		w.warn(namespace, "%s, no edge leads out of %s in %s, whose head is %s: it gets no upgrades there",
			where, o.Installed.Name, cmp.Or(o.Channel(), "any channel"), head.VersionString())
	}
}

// warnOfSupport tells of the releases that a cluster upgrade meets, or that the plan ends on, where their maker does not support them.
func (w *writer) warnOfSupport(op *Operator) {
	type lapse struct {
		bundle *catalog.Bundle
		stage  int
	}
	var lapses []lapse
	for stage, stay := range op.Stays[:min(len(op.Stays), w.course.Furthest+1)] {
		for i, b := range stay.Bundles {
			if stay.Marks[i] == Unsupported && (i == len(stay.Bundles)-1 || i == 0 && stage > 0) {
				lapses = append(lapses, lapse{b, stage})
			}
		}
	}
	statement := func(l lapse) catalog.Support { return w.Support.Of(l.bundle, w.version(l.stage)).Support }
	for _, ofRelease := range group.By(lapses, func(l lapse) string { return statement(l).Release }) {
		minors := group.Distinct(group.Map(ofRelease, func(l lapse) string { return w.version(l.stage).Minor() }))
		s := statement(ofRelease[0])
		w.warn(op.Namespace, "%s %s runs on OpenShift %s, and its maker supports it only on %s", op.Package, s.Release, phrase.And(minors), phrase.And(s.OpenShift))
	}
}
