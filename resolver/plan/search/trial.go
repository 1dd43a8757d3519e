package search

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Trial is what comes of a round if a person does the work that it needs.
type Trial struct {
	Picks []solve.Pick
	After *lifecycle.State
	// Migrations come before the round, and Repairs once it has begun. Both are by package.
	Migrations map[string][]lifecycle.Migration
	Repairs    map[string]Repair
	// Kept has, by package, the CRDs that must be annotated before the round, or OLM v1 deletes them.
	Kept map[string][]fit.CustomKind
	// Refusals say why the round must not be let through.
	Refusals []Refusal
}

// Repair is what must be deleted for an upgrade to finish.
type Repair struct {
	Deployments []string
	OldCSV      bool
}

// Refusal is why one bundle of a round must not be installed.
type Refusal struct {
	solve.Pick
	// Reasons are the cluster's verdict on the bundle. Problem is what the lifecycle says comes of it.
	Reasons []cluster.Reason
	Problem *problem.Problem
	// Held is set where a person has asked to keep the installed bundle.
	Held bool
	// Rebuild is a harmful bundle of the same version, to which OLM v1 goes on in spite of any pin.
	Rebuild *catalog.Bundle
}

// Sound reports whether the round does no harm.
func (t *Trial) Sound() bool { return len(t.Refusals) == 0 }

// Passable reports whether the round can be taken, as long as the plan does not end on it.
func (t *Trial) Passable() bool {
	return !slices.ContainsFunc(t.Refusals, func(r Refusal) bool { return !r.Passable() })
}

// Passable reports whether the bundle is only above its olm.maxOpenShiftVersion. It then installs and runs.
func (r Refusal) Passable() bool {
	return r.Problem == nil && !r.Held && r.Rebuild == nil && onlyAboveLimit(r.Reasons)
}

func onlyAboveLimit(reasons []cluster.Reason) bool {
	return solve.OnlyAboveLimit(cluster.Fit{Reasons: reasons})
}

// Pick returns the round's bundle of a package, or nil.
func (t *Trial) Pick(pkg string) *solve.Pick { return solve.Step{Picks: t.Picks}.Pick(pkg) }

// Refusal returns the refusal of a package's bundle, or nil.
func (t *Trial) Refusal(pkg string) *Refusal {
	if i := slices.IndexFunc(t.Refusals, func(r Refusal) bool { return r.Bundle.Package == pkg }); i >= 0 {
		return &t.Refusals[i]
	}
	return nil
}

func (t *Trial) refuse(p solve.Pick) *Refusal {
	if t.Refusal(p.Bundle.Package) == nil {
		t.Refusals = append(t.Refusals, Refusal{Pick: p})
	}
	return t.Refusal(p.Bundle.Package)
}

// Try installs some picks of stock OLM in a copy of a state.
func (p *Planner) Try(stage int, s *lifecycle.State, namespace string, picks []solve.Pick) *Trial {
	e := p.Stages[stage].Engine
	t := &Trial{Picks: picks, After: s.Clone()}
	t.migrate(e)
	t.keep(e, namespace)
	for _, csv := range e.Install(t.After, namespace, picks) {
		t.repair(e, namespace, csv.Bundle)
	}
	p.judge(t, stage, s, namespace)
	if s.OLM.UsesExtensions() {
		p.finishExtensions(stage, namespace, t)
	}
	return t
}

// Refuses reports whether the manifests of a round keep a plan from taking it, on a cluster that has only what a request says.
func Refuses(e *lifecycle.Engine, req solve.Request, picks []solve.Pick) bool {
	fails := func(p solve.Pick) bool { return e.Library.Fails(p.From, p.Bundle, req.OLM) }
	if !slices.ContainsFunc(picks, fails) {
		return false
	}
	// A migration, or deleting a Deployment, may get past that.
	p := &Planner{Start: bind.State(e, bind.Request{Request: req}), Stages: []Stage{{e, req.Cluster}}}
	return !p.Try(0, p.Start, req.Namespace, picks).Passable()
}

// judge adds the refusals to a trial whose picks have been installed.
func (p *Planner) judge(t *Trial, stage int, before *lifecycle.State, namespace string) {
	// OLM has resolved again, so what it reported of earlier resolutions is gone.
	t.After.Wake(namespace)
	for _, pick := range t.Picks {
		if reasons := p.Unfit(namespace, stage, pick.Bundle); len(reasons) > 0 {
			t.refuse(pick).Reasons = reasons
		}
		if pick.From != nil && p.Wishes[Subject{namespace, pick.Bundle.Package}].Hold {
			t.refuse(pick).Held = true
		}
	}
	forecast := &problem.Forecast{Namespace: namespace, Installs: t.Picks, Round: 1, Stock: true}
	for _, brought := range problem.Brought(before, t.After, forecast) {
		if refusal := t.refuse(brought.Culprit()); refusal.Problem == nil {
			refusal.Problem = brought
		}
	}
}

// migrate takes out of storedVersions what the picks drop. Without manifests that is not known.
func (t *Trial) migrate(e *lifecycle.Engine) {
	for _, pick := range t.Picks {
		if !fit.HasManifests(pick.Bundle) {
			continue
		}
		for _, m := range e.Migrations(t.After, pick.Bundle) {
			// A first install is no reason to move the storage version of a CRD that is someone else's.
			if m.Impossible || m.Storage != "" && pick.From == nil {
				continue
			}
			t.After.Migrate(m)
			if t.Migrations == nil {
				t.Migrations = map[string][]lifecycle.Migration{}
			}
			t.Migrations[pick.Bundle.Package] = append(t.Migrations[pick.Bundle.Package], m)
		}
	}
}

// keep saves the CRDs that the picks of extensions lack.
func (t *Trial) keep(e *lifecycle.Engine, namespace string) {
	for _, pick := range t.Picks {
		x := t.After.Namespace(namespace).Extension(pick.Bundle.Package)
		if x == nil {
			continue
		}
		for _, kind := range e.Doomed(t.After, x, pick.Bundle) {
			t.After.KeepCRD(kind.Group, kind.Kind)
			if t.Kept == nil {
				t.Kept = map[string][]fit.CustomKind{}
			}
			t.Kept[x.Package] = append(t.Kept[x.Package], kind)
		}
	}
}

// repair deletes what keeps a new bundle from succeeding, where that is all it takes.
func (t *Trial) repair(e *lifecycle.Engine, namespace string, b *catalog.Bundle) {
	var repair Repair
	s := t.After
	if x := s.Namespace(namespace).Extension(b.Package); x != nil && x.Failed.Cause == lifecycle.SelectorRefused {
		repair.Deployments = x.Failed.Deployments
		s.DeleteDeployments(namespace, b.Package, repair.Deployments)
		e.Install(s, namespace, []solve.Pick{*t.Pick(b.Package)})
	}
	if csv := s.Namespace(namespace).CSV(b.Name); csv != nil {
		switch csv.Fault.Cause {
		case lifecycle.PredecessorNotRunning:
			// Under UnsafeFailForward the old CSV has a predecessor of its own, which would be left an orphan.
			if len(s.Namespace(namespace).Predecessors(csv)) > 1 {
				return
			}
			repair.OldCSV = true
			s.DeleteCSV(namespace, csv.Replaces)
		case lifecycle.SelectorChanged:
			repair.Deployments = csv.Fault.Deployments
			s.Edit(namespace).CSV(b.Name).Mend(lifecycle.SelectorChanged)
		}
	}
	if !repair.OldCSV && len(repair.Deployments) == 0 {
		return
	}
	e.Reconcile(s, namespace)
	if t.Repairs == nil {
		t.Repairs = map[string]Repair{}
	}
	t.Repairs[b.Package] = repair
}

// finishExtensions gives each extension its own version range back, and looks at where OLM v1 goes in spite of a pin.
func (p *Planner) finishExtensions(stage int, namespace string, t *Trial) {
	for _, pick := range t.Picks {
		pkg := pick.Bundle.Package
		t.After.Edit(namespace).Extension(pkg).Version = p.Start.Namespace(namespace).Extension(pkg).Version
		if t.Refusal(pkg) != nil {
			continue
		}
		if rebuild := p.Unstoppable(stage, t.After, namespace, pkg); rebuild != nil && !p.Try(stage, t.After, namespace, []solve.Pick{*rebuild}).Sound() {
			t.refuse(pick).Rebuild = rebuild.Bundle
		}
	}
}

// Unstoppable returns the later build to which OLM v1 moves an extension that is pinned to its installed version, or nil.
func (p *Planner) Unstoppable(stage int, s *lifecycle.State, namespace, pkg string) *solve.Pick {
	req := s.Request(namespace, true)
	extension := req.Extension(pkg)
	if extension == nil || extension.Installed == nil {
		return nil
	}
	extension.Version = solve.VersionPin(extension.Installed)
	req.Extensions = []solve.Extension{*extension}
	for _, pick := range p.Stages[stage].Step(req).Changes() {
		if index.CompareReleases(pick.Bundle, extension.Installed) > 0 {
			return &pick
		}
	}
	return nil
}
