package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
	"github.com/olmsim/olmsim/resolver/wording/obstacle"
)

// explain says why the plan is not feasible, and then what keeps each stage from ending at rest.
func (w *writer) explain() {
	for _, t := range w.course.Tracks {
		if w.in.Stock {
			w.explainHarm(t)
		}
		w.explainUnmet(t)
	}
	if w.course.Furthest < len(w.Stages)-1 {
		w.explainBlockers()
	}
	for _, t := range w.course.Tracks {
		var previous *search.Moment
		for _, moments := range t.ByStage() {
			end := last(moments)
			// A round that waits over several stages is told of once, and again if it outlasts the plan.
			toldAlready := previous != nil && end != t.Last() && slices.Equal(wording.BundleNames(previous.Next.Installs), wording.BundleNames(end.Next.Installs))
			endsInHarm := w.in.Stock && didHarm(t)
			if !toldAlready && !endsInHarm {
				for _, offer := range offers(end) {
					w.explainUntaken(t, end, offer)
				}
			}
			w.explainHalt(t, end)
			previous = end
		}
	}
}

func didHarm(t *search.Track) bool {
	return slices.ContainsFunc(t.Moments, func(m *search.Moment) bool { return m.Trial != nil && !m.Trial.Passable() })
}

// explainHarm tells of the bundles that stock OLM installs, and should not.
func (w *writer) explainHarm(t *search.Track) {
	for _, m := range t.Moments {
		if m.Trial == nil {
			continue
		}
		for _, r := range m.Trial.Refusals {
			if o := search.Find(t.Last().Operators, r.Bundle.Package); r.Passable() && o != nil && o.Installed != r.Bundle {
				continue
			}
			fate := "fails"
			if r.Fit.Reasons = r.Reasons; len(r.Reasons) > 0 {
				fate = wording.Fate(lifecycle.FateOf(r.Pick))
			}
			note := Note{Namespace: t.Namespace, Headline: fmt.Sprintf("OLM installs %s, which %s.", r.Bundle.Name, fate), Lines: []string{refusalSentence(r)}}
			if r.Problem != nil && r.Problem.Blocks {
				note.Lines = append(note.Lines, phrase.Capital(wording.Harm(lifecycle.Stuck))+".")
			}
			w.fail(note)
		}
	}
}

// explainUnmet tells of what was asked for, and is not so at the end.
func (w *writer) explainUnmet(t *search.Track) {
	end := t.Last()
	var missing []string
	for _, o := range end.Operators {
		if o.Installed == nil {
			missing = append(missing, o.Package)
		}
		if wanted := w.Wishes[search.Subject{Namespace: t.Namespace, Package: o.Package}].Channel; wanted != "" && wanted != o.Channel() {
			w.fail(Note{Namespace: t.Namespace, Headline: fmt.Sprintf("%s does not get onto the channel %s.", o.Package, wanted),
				Lines: []string{w.whyNotOn(wanted, end.Stage, o)}})
		}
		reasons, requirements := w.RefusedByV1(t.Namespace, end.Stage, o)
		var lines []string
		for _, reason := range reasons {
			lines = append(lines, o.Installed.Name+" "+reason.Message+".")
		}
		for _, r := range requirements {
			lines = append(lines, fmt.Sprintf("%s requires %s, and OLM v1 refuses every bundle with a dependency.", o.Installed.Name, r))
		}
		if len(lines) > 0 {
			w.fail(Note{Namespace: t.Namespace, Headline: fmt.Sprintf("OLM v1 cannot install %s, which the plan ends on.", o.Installed.Name), Lines: lines})
		}
	}
	switch {
	case len(missing) == 0 || w.in.Stock && didHarm(t):
	case w.halted(end):
		w.fail(w.haltNote(end))
	default:
		w.fail(w.uninstalledNote(end, missing))
	}
}

// whyNotOn says what keeps an operator from a channel up to a stage.
func (w *writer) whyNotOn(channel string, stage int, o search.Operator) string {
	o.Channels = []string{channel}
	switch {
	case o.Installed == nil:
		return "Nothing is installed whose channel could change."
	case w.Stages[stage].Head(o.Selection, o.Installed) == nil:
		return w.onStage(stage, "the catalog lacks it: "+w.absence(stage, o)+".")
	}
	return "No order of steps was found that ends on that channel."
}

func (w *writer) uninstalledNote(m *search.Moment, missing []string) Note {
	namespace := m.Next.Request.Namespace
	stock := w.survey(m)
	for _, p := range stock.Problems {
		if p.Severity == finding.Error && p.Subscription != nil && slices.Contains(missing, p.Subscription.Package) {
			return w.problemNote(stock, p)
		}
	}
	// Where no release fits, the resolver has the better account of it.
	if v := problem.Look(w.Stages[m.Stage].Engine, m.State, namespace, false); !v.Round.Satisfiable && !w.in.Stock {
		return w.problemNote(v, v.Cause())
	}
	note := Note{Namespace: namespace, Headline: phrase.And(missing) + " cannot be installed without harm."}
	for _, offer := range offers(m) {
		if refusals := w.tryOffer(m, offer).Refusals; len(refusals) > 0 {
			note.Lines = append(note.Lines, "OLM offers "+names(offer)+phrase.If(len(offer) > 1, ", and takes all of that or nothing")+".")
			note.Lines = append(note.Lines, group.Map(refusals, refusalSentence)...)
		}
	}
	if len(note.Lines) == 0 {
		note.Headline = "OLM does not install " + phrase.And(missing) + "."
	}
	return note
}

// halted reports whether OLM does not resolve at a moment.
func (w *writer) halted(m *search.Moment) bool {
	return m.Next.Halt.Blocks() || w.Halted[m.Next.Request.Namespace] && w.survey(m).Blocked()
}

// haltNote says why OLM does not resolve at a moment.
func (w *writer) haltNote(m *search.Moment) Note {
	v := w.survey(m)
	return w.problemNote(v, v.Blocker())
}

func (w *writer) problemNote(v *problem.Survey, p *problem.Problem) Note {
	w.explained = append(w.explained, p)
	told := wording.Describe(p, advice.On(v).For(p), v.Catalogs)
	note := Note{Namespace: v.Namespace.Name, Headline: told.Lines[0], Lines: slices.Clone(told.Lines[1:])}
	note.Remedies, note.Hints = told.Remedies, told.Hints
	return note
}

// explainHalt tells of a stage that ends with OLM not resolving.
func (w *writer) explainHalt(t *search.Track, end *search.Moment) {
	if !w.halted(end) || w.in.Stock && didHarm(t) {
		return
	}
	blocker := w.survey(end).Blocker()
	isBlocker := func(p *problem.Problem) bool {
		return p.Same(blocker) && slices.Equal(p.Packages(), blocker.Packages())
	}
	if slices.ContainsFunc(w.explained, isBlocker) {
		return
	}
	note := w.haltNote(end)
	if len(w.Stages) == 1 {
		w.fail(note)
		return
	}
	note.Lines = slices.Insert(note.Lines, 0, note.Headline)
	if !w.halted(t.Last()) {
		note.Lines, note.Remedies = append(note.Lines, "It resolves again later in the plan."), nil
	}
	note.Headline = w.onStage(end.Stage, "resolution fails: what is installed keeps running, and gets no upgrades.")
	w.note(note)
}

func (w *writer) onStage(stage int, clause string) string {
	return phrase.Capital(phrase.If(len(w.Stages) > 1, "on "+w.version(stage).String()+", ") + clause)
}

// explainUntaken tells of a round that a stage ends without.
func (w *writer) explainUntaken(t *search.Track, end *search.Moment, offer []solve.Pick) {
	isMissing := func(p solve.Pick) bool { return p.From == nil && p.RequiredBy == nil }
	if end == t.Last() && slices.ContainsFunc(offer, isMissing) {
		return // explainUnmet has told of it.
	}
	note := Note{Namespace: t.Namespace}
	switch trial := w.tryOffer(end, offer); {
	case !trial.Sound():
		note.Headline = "the plan stops before " + names(offer) + ", which OLM offers next."
		note.Lines = group.Map(trial.Refusals, refusalSentence)
		switch harm := harmOf(trial); harm {
		case lifecycle.Stuck:
			note.Lines = append(note.Lines, "If that is installed, "+wording.Harm(harm)+".")
		case lifecycle.BlocksOnUpgrade:
			note.Lines = append(note.Lines, "It would never start, and its next upgrade would block the whole namespace.")
		case lifecycle.Harmless:
		}
	case t.Loops(end, trial):
		note.Headline = "the upgrades go round in a loop: OLM offers " + names(offer) + " again."
		note.Lines = []string{"Left to itself, it never comes to rest. Only a change to the catalog's edges ends that."}
		w.plan.Feasible = w.plan.Feasible && len(w.Stages) > 1 && !w.in.Stock
	default:
		note.Headline = "the plan holds back " + names(offer) + ", which could run."
		note.Lines = []string{"Taking that round leaves no way to the target, or only one on which a namespace stops resolving."}
	}
	if !w.in.Stock {
		note.Lines = append(note.Lines, w.plan.OLM.Words().KeepHeld)
	}
	note.Headline = w.onStage(end.Stage, note.Headline)
	w.note(note)
}

func harmOf(t *search.Trial) lifecycle.Harm {
	if slices.ContainsFunc(t.Refusals, func(r search.Refusal) bool { return r.Problem != nil && r.Problem.Blocks }) {
		return lifecycle.Stuck
	}
	return lifecycle.HarmOf(t.Picks)
}

// refusalSentence says why a bundle must not be let through.
func refusalSentence(r search.Refusal) string {
	subject := r.Bundle.Name
	if r.RequiredBy != nil {
		subject += ", which " + r.RequiredBy.Name + " requires,"
	}
	if p := r.Problem; !r.Held && len(r.Reasons) == 0 && p != nil && p.Failing != nil && p.Failing.Bundle == r.Bundle {
		return subject + " " + wording.Fault(p.Failing, p.Predecessors) + "."
	}
	if p := r.Problem; !r.Held && len(r.Reasons) == 0 && p != nil && p.Fault != nil {
		return subject + " " + wording.ExtensionFault(p.Fault) + "."
	}
	return subject + " " + refusalPredicate(r) + "."
}

// refusalPredicate is short enough for a table.
func refusalPredicate(r search.Refusal) string {
	switch p := r.Problem; {
	case r.Held:
		return "would replace " + r.From.Name + ", which is to be held"
	case len(r.Reasons) > 0:
		return r.Reasons[0].Message
	case r.Rebuild != nil:
		return "leads on to " + r.Rebuild.Name + ", which fails: a pin ignores build metadata, so none keeps that out"
	case p.Fault != nil && len(p.Fault.Obstacles) > 0:
		return "fails to install (" + obstacle.RuleID(p.Fault.Obstacles[0].Kind) + ")"
	case p.Fault != nil:
		return wording.ExtensionFault(p.Fault)
	case p.CSV != nil:
		return fmt.Sprintf("would leave %s in Replacing, since that replaces a CSV which is copied from %s", p.CSV.Name(), p.Original)
	case p.Failing == nil:
		return "would install nothing, since the namespace holds a copy of that CSV from " + p.Original
	case p.Failing.Bundle != r.Bundle:
		return fmt.Sprintf("would stop %s%s", p.Failing.Name(), phrase.If(p.Namespace != "", " in "+p.Namespace))
	case p.Failing.Fault.Obstacle != nil:
		return "fails to install (" + obstacle.RuleID(p.Failing.Fault.Obstacle.Kind) + ")"
	default:
		return wording.Fault(p.Failing, p.Predecessors)
	}
}

// explainBlockers says what keeps the cluster from the next stage, and what would from later ones.
func (w *writer) explainBlockers() {
	stage := w.course.Furthest
	explained := !w.plan.Feasible
	var later []Note
	for _, t := range w.course.Tracks {
		for _, blocker := range w.culprits(t) {
			note := Note{Namespace: t.Namespace, Lines: []string{blocker.Bundle.Name + " " + blocker.Reason.Message + "."}}
			note.Headline = fmt.Sprintf("%s blocks the upgrade from %s to %s.", search.PackageOf(blocker.Bundle), w.version(stage), w.version(stage+1).Minor())
			if !w.in.Stock {
				note.Lines = append(note.Lines, w.whyBlocked(t, blocker)...)
			}
			// The two CSVs of an upgrade that hangs are one culprit.
			if !slices.ContainsFunc(w.plan.Blockers, func(b Blocker) bool {
				return b.Namespace == t.Namespace && b.Package == search.PackageOf(blocker.Bundle)
			}) {
				w.fail(note)
			}
			w.plan.Blockers = append(w.plan.Blockers, Blocker{t.Namespace, search.PackageOf(blocker.Bundle), blocker.Bundle, blocker.Reason, stage})
			explained = true
		}
		lost := w.OutOfReach(t.Namespace)
		for _, pkg := range slices.Sorted(maps.Keys(lost)) {
			if lost[pkg] > stage+1 && !w.in.Stock {
				later = append(later, Note{Namespace: t.Namespace, Headline: fmt.Sprintf(
					"Further on, %s blocks the upgrade from %s to %s: no release that it can reach runs on both.", pkg, w.version(lost[pkg]-1), w.version(lost[pkg]).Minor())})
			}
		}
	}
	if !explained {
		w.fail(Note{Headline: fmt.Sprintf("No order of steps was found that leads on to %s.", w.version(stage+1))})
	}
	w.plan.Explanation = append(w.plan.Explanation, later...)
}

// culprits returns the bundles that keep a namespace from the next stage, and that no step gets out of the way.
func (w *writer) culprits(t *search.Track) []lifecycle.Blocker {
	stage := w.course.Furthest
	blockers := w.Blockers(w.course.End.Namespace(t.Namespace), stage)
	if w.in.Stock || len(blockers) == 0 {
		return blockers
	}
	if w.Schedule(t.Namespace, stage+1) != nil && !w.Incomplete {
		return nil
	}
	// One that cannot get through by itself is to blame before those that it may be holding up.
	lost := w.OutOfReach(t.Namespace)
	if own := group.Filter(blockers, func(b lifecycle.Blocker) bool { return lost[search.PackageOf(b.Bundle)] == stage+1 }); len(own) > 0 {
		return own
	}
	alone := w.BlockedAlone(t.Namespace, stage+1)
	if own := group.Filter(blockers, func(b lifecycle.Blocker) bool { return slices.Contains(alone, search.PackageOf(b.Bundle)) }); len(own) > 0 {
		return own
	}
	return blockers
}

func (w *writer) whyBlocked(t *search.Track, blocker lifecycle.Blocker) []string {
	end, pkg := t.Last(), blocker.Bundle.Package
	o := search.Find(end.Operators, pkg)
	if o == nil || o.Installed != blocker.Bundle {
		return []string{"No subscription refers to it, so it is never upgraded."}
	}
	wish := w.Wishes[search.Subject{Namespace: t.Namespace, Package: pkg}]
	if wish.Hold {
		return []string{"It is to be held on that release."}
	}
	var lines []string
	if stop := w.stop(t, *o); stop != "" {
		lines = append(lines, "It goes no further: "+stop+".")
	} else if o.Channel() != "" {
		lines = append(lines, "It is the head of "+o.Channel()+".")
	}
	both := w.version(end.Stage).Minor() + " and " + w.version(end.Stage+1).Minor()
	switch {
	case w.plan.OLM.PinsByVersion() && o.Pin != "":
		return append(lines, fmt.Sprintf("No release in its version range, %q, that it can reach runs on both %s. To try another range, give --subscribe with --version.", o.Pin, both))
	case w.OutOfReach(t.Namespace)[pkg] == end.Stage+1:
		return append(lines, "No release that it can reach, in any channel, runs on both "+both+".")
	}
	return append(lines, "No change of channel gets it onto a release that runs on both "+both+", with what else is in the namespace.")
}
