package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/runbook"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
	"github.com/olmsim/olmsim/resolver/wording/obstacle"
)

// A stepBuilder writes one namespace's steps, for one generation of OLM.
type stepBuilder interface {
	// begin comes before everything, and end after.
	begin()
	end()
	// prepare closes the gates that must be closed before a moment.
	prepare(m *search.Moment)
	// reach writes the steps that lead from one moment to the next. A cluster upgrade is written already.
	reach(from, to *search.Moment)
	// pins returns the tests that the closed gates of extensions are closed on the cluster.
	pins() []runbook.Precondition
}

func (w *writer) writeSteps() {
	tracks := w.course.Tracks
	builders := group.Map(tracks, func(t *search.Track) stepBuilder {
		if w.plan.OLM.UsesExtensions() {
			return w.newExtensionSteps(t)
		}
		return w.newSubscriptionSteps(t)
	})
	stages := group.Map(tracks, (*search.Track).ByStage)
	for _, b := range builders {
		b.begin()
	}
	for stage := range w.course.Furthest + 1 {
		if stage > 0 {
			var pins []runbook.Precondition
			for i, b := range builders {
				b.prepare(stages[i][stage][0])
				pins = append(pins, b.pins()...)
			}
			w.upgradeCluster(stage, pins)
			for i, b := range builders {
				b.reach(last(stages[i][stage-1]), stages[i][stage][0])
			}
		}
		for i, b := range builders {
			moments := stages[i][stage]
			for j, m := range moments[1:] {
				b.prepare(m)
				b.reach(moments[j], m)
			}
		}
	}
	for _, b := range builders {
		b.end()
	}
}

func last[T any](items []T) T { return items[len(items)-1] }

// A place is where and when steps are added.
type place struct {
	*writer
	track *search.Track
	// now is the moment that the steps so far lead to.
	now *search.Moment
}

func (p *place) add(kind Kind, text string, action runbook.Action, provided ...runbook.Precondition) *Step {
	return p.addStep(Step{Kind: kind, Stage: p.now.Stage, Namespace: p.track.Namespace, Text: text, Action: action}, provided...)
}

// addStep returns the step, which may be changed until the next is added.
func (w *writer) addStep(s Step, provided ...runbook.Precondition) *Step {
	s.Commands = runbook.Provided(s.Action, provided)
	for _, clause := range runbook.Managed(s.Action) {
		w.warn("", "%s, so the plan's changes to it must be made in git", clause)
	}
	w.plan.Steps = append(w.plan.Steps, s)
	return &w.plan.Steps[len(w.plan.Steps)-1]
}

// installs reports whether the plan gets a package installed. Nobody should ask for what never is.
func (p *place) installs(pkg string) bool {
	o := search.Find(p.track.Last().Operators, pkg)
	return o != nil && o.Installed != nil
}

// holds reports whether a person has asked to keep a package on its release.
func (p *place) holds(pkg string) bool {
	return p.Wishes[search.Subject{Namespace: p.track.Namespace, Package: pkg}].Hold
}

// onlyBreaks reports whether all that comes of the settings behind a gate is that OLM does not resolve.
// Nobody should be told to make them.
func (p *place) onlyBreaks(g *gate) bool {
	first := p.track.Moments[0]
	return p.course.Furthest == 0 && !first.Next.Satisfiable && p.halted(p.track.Last()) && p.after(first, g) == nil
}

func (p *place) addChannelChange(pkg, from, to string, action runbook.Action, provided ...runbook.Precondition) {
	text := fmt.Sprintf("Change the channel of %s from %s to %s", pkg, from, to)
	if from == "" {
		text = fmt.Sprintf("Set the channel of %s to %s", pkg, to)
	}
	step := p.add(ChannelChange, text, action, provided...)
	step.Name, step.From, step.To = pkg, from, to
}

func (p *place) addMigrations(round *search.Trial) {
	for _, pick := range round.Picks {
		for _, m := range round.Migrations[pick.Bundle.Package] {
			stored := "an earlier release may have stored"
			if m.Certain {
				stored = "the cluster has stored"
			}
			text := fmt.Sprintf("%s, since %s drops %s, which %s (crd-stored-version-removed)",
				phrase.Capital(wording.MigrationText(m)), pick.Bundle.Name, phrase.And(m.Drop), stored)
			p.add(Manual, text, runbook.MigrateCRD{Migration: m}).Name = pick.Bundle.Package
		}
	}
}

// addRound adds a round that starts from the present moment.
func (p *place) addRound(round *search.Trial, needsApproval bool, action runbook.Action, provided ...runbook.Precondition) {
	p.rounds++
	text := fmt.Sprintf("Round %d: wait for OLM to install", p.rounds)
	if needsApproval {
		text = fmt.Sprintf("Round %d: approve", p.rounds)
	}
	step := p.add(Round, text, action, provided...)
	step.Round, step.NeedsApproval, step.Hops = p.rounds, needsApproval, group.Map(round.Picks, p.hop)
	if p.plan.OLM.ResolvesTogether() && (p.now.Next.Backtracked || p.Varies(p.now.Stage, p.now.Next)) {
		p.warn(p.track.Namespace, "OLM takes competing subscriptions in a random order, so round %d can come out differently: compare its InstallPlan with this one", p.rounds)
	}
}

func (p *place) hop(pick solve.Pick) Hop {
	hop := Hop{Pick: pick}
	if o := search.Find(p.now.Operators, pick.Bundle.Package); o != nil && o.Pin != "" {
		hop.Pinned = !p.plan.OLM.PinsByVersion() || o.Pin != p.Start.Namespace(p.track.Namespace).Extension(o.Package).Version
	}
	for _, doubt := range pick.Fit.Doubts {
		// The table shows where a bundle's limit is reached.
		if !doubt.BlocksClusterUpgrade() {
			p.warn(p.track.Namespace, "%s %s", pick.Bundle.Package, doubt)
		}
	}
	if p.Stages[0].Library.Install(pick.Bundle, p.plan.OLM).Sketchy {
		p.plan.Sketches = append(p.plan.Sketches, pick.Bundle)
	}
	if pick.From == nil {
		return hop
	}
	verdict := obstacle.OfHop(pick.From, pick.Bundle, p.verdictOn(pick))
	hop.Findings, hop.Checked = verdict.Findings, verdict.Checked
	p.plan.Hops++
	if !hop.Checked {
		p.plan.Unchecked++
	}
	return hop
}

// verdictOn judges an upgrade as the plan takes it: with the CRDs kept that OLM v1 would delete.
// Where the preflight is off, a narrowed schema stops nothing, and a warning names the fields.
func (p *place) verdictOn(pick solve.Pick) fit.Verdict {
	verdict := p.Stages[0].Library.Upgrade(pick.From, pick.Bundle, p.plan.OLM)
	x := p.Start.Namespace(p.track.Namespace).Extension(pick.Bundle.Package)
	if x == nil {
		return verdict
	}
	verdict.Obstacles = group.Filter(verdict.Obstacles, func(o fit.Obstacle) bool { return o.Kind != fit.CRDRemoved })
	unchecked := func(o fit.Obstacle) bool { return o.Kind == fit.SchemaNarrowed && x.SkipPreflight }
	if narrowed := group.Filter(verdict.Obstacles, unchecked); len(narrowed) > 0 {
		p.warn(p.track.Namespace, "the preflight of %s is off, so nothing stops %s from changing %s; what resources hold in a removed field is dropped",
			x.ObjectName(), pick.Bundle.Name, phrase.And(group.Map(narrowed, obstacle.Detail)))
	}
	verdict.Obstacles = slices.DeleteFunc(verdict.Obstacles, unchecked)
	return verdict
}

func (p *place) addRepair(pick solve.Pick, repair search.Repair, action runbook.Action, provided ...runbook.Precondition) {
	text := fmt.Sprintf("Once OLM tries to install %s, delete the Deployment %s, whose selector it changes (deployment-selector-changed)",
		pick.Bundle.Name, phrase.And(repair.Deployments))
	if repair.OldCSV {
		text = fmt.Sprintf("Once %s exists, delete the CSV %s, which is not running and so is not removed; "+
			"any ConfigMap, Secret or Service that only its bundle has goes with it, and is saved first", pick.Bundle.Name, pick.From.Name)
	}
	p.add(Manual, text, action, provided...).Name = pick.Bundle.Package
}

// after returns the next moment of the track that concerns a gate, or nil.
func (p *place) after(m *search.Moment, g *gate) *search.Moment {
	later := p.track.Moments[slices.Index(p.track.Moments, m)+1:]
	if i := slices.IndexFunc(later, g.concerns); i >= 0 {
		return later[i]
	}
	return nil
}

// passes reports whether OLM goes on from a moment by itself.
func (p *place) passes(m *search.Moment, g *gate) bool {
	next := p.after(m, g)
	return !g.closed && next != nil && next.Trial != nil
}

// upgradeCluster takes the cluster and its catalogs to a stage.
func (w *writer) upgradeCluster(stage int, pins []runbook.Precondition) {
	from, to := w.version(stage-1), w.version(stage)
	upgrade := runbook.UpgradeCluster{
		OpenShift: to.IsOpenShift(), From: from.Minor(), To: to.Minor(),
		First: w.version(0).Minor(), Last: w.version(w.course.Furthest).Minor(),
		ClusterVersion: w.in.Stages[0].Profile.ClusterVersion,
	}
	var switches []Step
	for i, c := range w.in.Stages[stage].Catalogs {
		source := w.in.source(c.Name)
		if c == w.in.Stages[stage-1].Catalogs[i] || source.RetiredAt > 0 && stage >= source.RetiredAt {
			continue
		}
		action := runbook.SwitchCatalog{OLM: w.plan.OLM, ManagedBy: source.Object.ManagedBy, Minor: to.Minor(), Image: source.image(stage)}
		action.Name, action.Namespace = source.Object.Object()
		if w.plan.OLM.IsNamespaced() {
			action.Namespace = cmp.Or(action.Namespace, to.CatalogNamespace())
		}
		if source.Follows {
			upgrade.Catalogs = append(upgrade.Catalogs, action)
			continue
		}
		text := fmt.Sprintf("Switch the catalog %s to its image for %s", action.Name, to.Minor())
		switches = append(switches, Step{Kind: CatalogSwitch, Stage: stage, Name: c.Name, From: from.Minor(), To: to.Minor(), Text: text, Action: action})
	}

	text := "Upgrade the cluster to " + to.String()
	if following := group.Map(upgrade.Catalogs, func(s runbook.SwitchCatalog) string { return s.Name }); len(following) > 0 {
		text += fmt.Sprintf("; %s %s with it", phrase.And(following), phrase.Agree(len(following), "switches", "switch"))
	}
	w.addStep(Step{Kind: ClusterUpgrade, Stage: stage - 1, From: from.Minor(), To: to.Minor(), Text: text, Action: upgrade}, pins...)
	for _, step := range switches {
		w.addStep(step, pins...)
	}
}

func names(picks []solve.Pick) string { return phrase.And(phrase.Few(wording.BundleNames(picks), 3)) }
