package advice

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// An extensionProver tries edits on one extension. The others bear on it only through the objects that they have.
type extensionProver struct {
	*Adviser
	problem *problem.Problem
	x       *lifecycle.Extension
}

// maxFurtherFaults bounds how many faults, each hidden behind the one before, a remedy deals with.
const maxFurtherFaults = 3

// ForProfile returns the advice on one of problem.OfProfile.
func ForProfile(p *problem.Problem) Advice {
	if p.Object.Kind != problem.KindClusterCatalog {
		return Advice{}
	}
	remedies := []Remedy{{Problem: p, Edits: []Edit{RepairClusterCatalog{p.Catalog}}, Unknowns: []Unknown{CauseRemoved}}}
	if p.Catalog.State == cluster.NotServing {
		remedies = append(remedies, Remedy{Problem: p, Edits: []Edit{DisableClusterCatalog{p.Catalog}}, Losses: []Loss{{Kind: LosesClusterCatalog, Of: p.Catalog.Name}}})
	}
	return Advice{Remedies: remedies}
}

func (a *Adviser) forExtension(p *problem.Problem) Advice {
	v := a.start
	prover := extensionProver{a, p, p.Extension}
	advice := Advice{Hints: hintsFor(v, p)}
	if p.Code == problem.CRDDeleted { // That saves them whatever else becomes of the extension.
		advice.Remedies = []Remedy{prover.unfollowed([]Edit{KeepCRDs{p.Hop.Deleted}})}
	}
	for _, kind := range prover.suggester(v.State).against(p) {
		if remedy := prover.firstOf(kind); remedy != nil {
			advice.Remedies = append(advice.Remedies, *remedy)
		}
	}
	if f := p.Fault; len(advice.Remedies) == 0 && f != nil && (f.Cause == lifecycle.CatalogNotServed || f.Cause.Outside()) {
		advice.Remedies = prover.firstSteps()
	}
	// An extension that has installed nothing has nothing to fall back on, so only the data of resources changes the order.
	slices.SortStableFunc(advice.Remedies, func(a, b Remedy) int {
		if p.Extension.Installed == nil {
			return falseFirst(a.risksData(), b.risksData())
		}
		return max(a.gravity(), 1) - max(b.gravity(), 1)
	})
	advice.Remedies = advice.Remedies[:min(len(advice.Remedies), maxRemedies)]

	if p.Code != problem.ExtensionDuplicate { // The CRDs that a duplicate would have are the first extension's.
		advice.Hints.CRDs = v.CRDsOf(v.State, p.Extension)
	}
	if prover.isSuperfluous() && len(advice.Hints.CRDs) == 0 {
		deletion := Remedy{Namespace: a.namespace(), Problem: p, Edits: []Edit{DeleteExtension{}}, Before: v.State, After: v.State}
		deletion.Losses = []Loss{{Kind: LosesExtensionCRDs, Of: p.Extension.ObjectName()}}
		advice.Remedies = append(advice.Remedies, deletion)
	}
	return advice
}

// firstSteps returns what mends a cause outside the bundle, where another fault lies behind it that nothing mends.
func (p extensionProver) firstSteps() []Remedy {
	return group.Map(slices.Concat(p.suggester(p.start.State).mends(p.problem.Fault)...), func(edits []Edit) Remedy {
		r := p.unfollowed(edits)
		r.Unknowns = append(r.Unknowns, NextFault)
		return r
	})
}

// unfollowed returns some edits as a remedy, with no word on what OLM v1 then installs.
func (p extensionProver) unfollowed(edits []Edit) Remedy {
	r := Remedy{Namespace: p.namespace(), Problem: p.problem, Edits: edits, Before: p.start.State, After: p.start.State}
	r.Losses, r.Unknowns = p.losses(&r), p.unknowns(&r)
	return r
}

// isSuperfluous reports whether the extension has written nothing, and asks for what something else has.
func (p extensionProver) isSuperfluous() bool {
	if p.x.Current() != nil || p.x.Typed {
		return false
	}
	if f := p.problem.Fault; f != nil && f.Conflict != nil {
		return f.Conflict.Extension != "" || len(f.Conflict.UnderV0) > 0
	}
	return p.problem.Code == problem.ExtensionDuplicate
}

func (p extensionProver) suggester(s *lifecycle.State) extensionSuggester {
	return extensionSuggester{suggester{p.start}, s, cmp.Or(s.Namespace(p.namespace()).Extension(p.x.Package), p.x)}
}

// firstOf returns the first of some attempts that works, among those that need the fewest further edits.
func (p extensionProver) firstOf(kind alternatives) *Remedy {
	for depth := range maxFurtherFaults + 1 {
		for _, edits := range kind {
			if remedy := p.complete(edits, []*lifecycle.ExtensionFault{p.problem.Fault}, depth); remedy != nil {
				return remedy
			}
		}
	}
	return nil
}

// complete runs some edits, and adds what it takes for stock OLM v1 to come to rest and destroy nothing.
// They are meant to have dealt with some faults, and may deal with depth more.
func (p extensionProver) complete(edits []Edit, dealtWith []*lifecycle.ExtensionFault, depth int) *Remedy {
	edited := p.start.State.Clone()
	for _, edit := range edits {
		edit.apply(target{p.start.Engine, edited, p.namespace(), p.x.Package})
	}
	after := edited.Clone()
	course := p.start.Follow(after, p.namespace(), p.x.Package)
	if course.Fault != nil && slices.ContainsFunc(dealtWith, course.Fault.Same) {
		return nil
	}
	g := p.suggester(edited)
	pinned := slices.ContainsFunc(EditsOf[EditExtension](edits), func(e EditExtension) bool { return e.Version != "" })

	sound := p.soundHops(course)
	switch stopsShort := course.Fault != nil || len(sound) < len(course.Hops); {
	case stopsShort && len(sound) > 0 && !pinned:
		last := sound[len(sound)-1].Bundle
		version := solve.VersionPin(last)
		if len(sound) > 1 {
			version = "<=" + version
		}
		return p.complete(slices.Concat(edits, g.edit(EditExtension{Version: version, To: last})), dealtWith, depth)
	case stopsShort && (len(sound) > 0 || depth == 0):
		return nil
	case stopsShort:
		var further []alternatives
		if f := course.Fault; f != nil && len(course.Hops) == 0 {
			if further = g.mends(f); f.Cause == lifecycle.CatalogTie {
				further = append(further, g.catalogs())
			}
		}
		if !pinned {
			further = append(further, g.versions(nil))
		}
		for _, more := range slices.Concat(further...) {
			if remedy := p.complete(slices.Concat(edits, more), append(slices.Clip(dealtWith), course.Fault), depth-1); remedy != nil {
				return remedy
			}
		}
		return nil
	}

	if deleted := slices.Concat(group.Map(course.Hops, func(h lifecycle.Hop) []fit.CustomKind { return h.Deleted })...); len(deleted) > 0 {
		return p.complete(slices.Concat([]Edit{KeepCRDs{deleted}}, edits), dealtWith, depth)
	}
	if !p.reaches(edits, after, course) {
		return nil
	}
	r := &Remedy{Namespace: p.namespace(), Problem: p.problem, Edits: edits, Before: p.start.State, After: after, Hops: course.Hops}
	if p.mayDropUnseen(r) {
		r.Edits = slices.Concat([]Edit{KeepCRDs{}}, edits)
	}
	if n := len(course.Hops); n > 0 && course.Hops[n-1].Action != solve.Keep {
		r.Installs = []solve.Pick{course.Hops[n-1].Pick}
	}
	r.Losses, r.Unknowns = p.losses(r), p.unknowns(r)
	return r
}

// soundHops returns those before the first that installs a bundle which does not fit the cluster.
// OLM v1 does not mind that, so for stock OLM it counts only against a release that a remedy names.
func (p extensionProver) soundHops(course lifecycle.Course) []lifecycle.Hop {
	unfit := slices.IndexFunc(course.Hops, func(h lifecycle.Hop) bool { return h.Action != solve.Keep && len(h.Fit.Reasons) > 0 })
	if unfit < 0 || p.start.Round.Request.Stock {
		return course.Hops
	}
	return course.Hops[:unfit]
}

// reaches reports whether the extension ends where the edits mean it to.
func (p extensionProver) reaches(edits []Edit, after *lifecycle.State, course lifecycle.Course) bool {
	x := after.Namespace(p.namespace()).Extension(p.x.Package)
	if p.problem.Code == problem.Stranded && len(course.Hops) == 0 {
		return false
	}
	return x.NotLoaded || !slices.ContainsFunc(EditsOf[EditExtension](edits), func(e EditExtension) bool {
		return e.To != nil && solve.VersionPin(e.To) != solve.VersionPin(x.Installed)
	})
}

// staysPut reports whether a remedy pins the installed release.
func (p extensionProver) staysPut(r *Remedy) bool {
	return slices.ContainsFunc(EditsOf[EditExtension](r.Edits), func(e EditExtension) bool { return e.To != nil && e.To == p.x.Installed })
}

// mayDropUnseen reports whether a remedy frees OLM to change releases, where it is not known which CRDs that deletes.
func (p extensionProver) mayDropUnseen(r *Remedy) bool {
	current := p.x.Current()
	if current == nil || p.staysPut(r) {
		return false
	}
	return p.x.NotLoaded || len(r.Hops) > 0 && len(current.APIs)+len(current.Manifests) == 0 && !r.Before.AllCRDs
}

func (p extensionProver) losses(r *Remedy) []Loss {
	l := &ledger{Survey: p.start, Remedy: *r}
	for _, edit := range r.Edits {
		switch e := edit.(type) {
		case EditExtension:
			l.addSettings(e, p.x)
		case ChooseRelease:
			if !e.ByChannel && p.x.Version == "" {
				l.add(LosesAutomaticUpgrades, "", p.x.Package)
			}
		case Adopt:
			l.add(LosesOwnership, p.x.ObjectName())
		case LeaveV0:
			l.addDeparture(e.Removal, p.x.Package)
		case SkipPreflight:
			l.add(LosesUnseenFields, "")
		case RecreateDeployments:
			l.add(LosesPods, "", e.Names...)
		case DisableClusterCatalog:
			l.add(LosesClusterCatalog, e.Catalog.Name)
		case KeepCRDs:
			if len(e.Kinds) > 0 {
				l.add(LosesController, p.x.ObjectName(), group.Map(e.Kinds, fit.CustomKind.String)...)
			}
		default:
			l.addEdit(edit)
		}
	}
	l.addUnchecked(r.Unchecked())
	if p.x.SkipPreflight && (p.mayDropUnseen(r) || Has[Adopt](r.Edits)) {
		l.add(LosesUnseenFields, "")
	}
	return l.sorted()
}

func (l *ledger) addSettings(e EditExtension, x *lifecycle.Extension) {
	if e.Version != "" && x.Version == "" && !x.Typed {
		l.add(LosesAutomaticUpgrades, "", x.Package)
	}
	if !e.SelfCertified {
		return
	}
	l.add(LosesVouchedEdges, x.Package)
	to := cmp.Or(e.To, &catalog.Bundle{Name: "the release that OLM then takes"})
	if e.To == nil || !l.hasEdge(x.Installed, to) {
		l.add(LosesUpgradePath, to.Name, x.Installed.Name)
	}
}

// addDeparture takes the losses of a removal from OLM v0, after which the operator comes back under v1.
func (l *ledger) addDeparture(removal Remedy, pkg string) {
	for _, loss := range removal.Losses {
		if loss.Kind == LosesOperator {
			loss.Kind = LosesUptime
		}
		l.losses = append(l.losses, loss)
	}
	if sub := removal.Before.Namespace(removal.Namespace).Subscription(pkg); sub != nil && len(sub.Config) > 0 {
		l.add(LosesConfig, sub.ObjectName(), sub.Config...)
	}
	csvs := removal.DeletedCSVs()
	if ran := csvs[len(csvs)-1].Bundle; len(l.Hops) > 0 {
		if first := l.Hops[0].Bundle; first.Name != ran.Name && !l.hasEdge(ran, first) {
			l.add(LosesUpgradePath, first.Name, ran.Name)
		}
	}
}

// addUnchecked names every field that the preflight would have protected.
func (l *ledger) addUnchecked(refused []fit.Obstacle) {
	for _, ofCRD := range group.By(refused, func(o fit.Obstacle) string { return o.Name }) {
		var removed, narrowed []string
		for _, o := range ofCRD {
			if o.Narrowing.Removed {
				removed = append(removed, o.Narrowing.Field)
			} else if o.Kind == fit.SchemaNarrowed {
				narrowed = append(narrowed, o.Narrowing.Field)
			}
		}
		if len(removed) > 0 {
			l.add(LosesFields, ofCRD[0].Name, removed...)
		}
		if len(narrowed) > 0 {
			l.add(LosesValidity, ofCRD[0].Name, narrowed...)
		}
	}
}

func (p extensionProver) unknowns(r *Remedy) []Unknown {
	var unknowns []Unknown
	loaded := !p.x.NotLoaded
	for _, edit := range r.Edits {
		switch e := edit.(type) {
		case RepairClusterCatalog:
			unknowns = append(unknowns, CauseRemoved)
		case MendCause:
			byCause := map[lifecycle.ExtensionCause]Unknown{lifecycle.NotAdmitted: WhatAdmits, lifecycle.RightsMissing: AccountRights, lifecycle.PullFailed: CauseRemoved}
			if unknown, ok := byCause[e.Fault.Cause]; ok {
				unknowns = append(unknowns, unknown)
			}
		case Retry:
			unknowns = appendIf(unknowns, loaded, SameCatalogs)
		case ChooseRelease:
			unknowns = appendIf(unknowns, e.ByChannel, WhichChannel)
			unknowns = appendIf(unknowns, !e.ByChannel, WhichVersion)
		case Adopt:
			unknowns = appendIf(unknowns, e.Partial, MoreToAdopt)
			unknowns = appendIf(unknowns, slices.ContainsFunc(e.Objects, func(o lifecycle.Object) bool { return p.schemaUnknown(o, r) }), PreflightAccepts)
		}
	}
	f := p.problem.Fault
	halfApplied := p.x.HalfApplied != nil && !fit.HasManifests(p.x.HalfApplied)
	unknowns = appendIf(unknowns, halfApplied && p.staysPut(r), PreflightAccepts)
	vague := f != nil && f.Reported && (f.Cause == lifecycle.Unrecognised || f.Cause == lifecycle.ApplyFailed || f.Cause == lifecycle.PullFailed)
	unknowns = appendIf(unknowns, vague && Has[EditExtension](r.Edits) && !p.staysPut(r), SameFailure)
	unknowns = appendIf(unknowns, slices.ContainsFunc(r.Losses, func(l Loss) bool { return l.Kind == LosesUpgradePath }), TakesOver)
	return group.Distinct(appendIf(unknowns, !loaded && !Has[ChooseRelease](r.Edits), WhatOLMPicks))
}

// schemaUnknown reports whether an object is a CRD with which the preflight could not be simulated.
// One that OLM v0 has just had for the same release is taken to be that release's.
func (p extensionProver) schemaUnknown(o lifecycle.Object, r *Remedy) bool {
	crd := r.Before.CRD(o.Name)
	return o.Kind == fit.CRDKind && !p.x.NotLoaded && (crd == nil || crd.Manifest == nil) && !Has[LeaveV0](r.Edits)
}
