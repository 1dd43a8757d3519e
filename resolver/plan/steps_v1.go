package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/runbook"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// extensionSteps is the stepBuilder of OLM v1.
type extensionSteps struct {
	place
	// gates has one for each extension.
	gates []*gate
	// kept has the CRDs that the steps so far annotate.
	kept []fit.CustomKind
}

func (w *writer) newExtensionSteps(t *search.Track) *extensionSteps {
	first := t.Moments[0]
	return &extensionSteps{place: place{w, t, first}, gates: group.Map(first.Operators, func(o search.Operator) *gate { return w.newGate(t, o.Package) })}
}

// asked returns an extension as it is at the start.
func (b *extensionSteps) asked(pkg string) *lifecycle.Extension {
	return b.Start.Namespace(b.track.Namespace).Extension(pkg)
}

// exists reports whether an extension is on the cluster by now.
func (b *extensionSteps) exists(pkg string) bool {
	return !b.asked(pkg).Typed || b.installed(pkg) != nil
}

func (b *extensionSteps) installed(pkg string) *catalog.Bundle {
	return search.Find(b.now.Operators, pkg).Installed
}

func (b *extensionSteps) pins() []runbook.Precondition {
	return slices.Concat(group.Map(b.gates, b.pin)...)
}

// pin returns the test of a gate's pin, if it has one by now.
func (b *extensionSteps) pin(g *gate) []runbook.Precondition {
	if !g.closed || b.installed(g.pkg) == nil {
		return nil
	}
	return []runbook.Precondition{b.target(g.pkg).PinnedTo(solve.VersionPin(b.installed(g.pkg)))}
}

func (b *extensionSteps) target(pkg string) runbook.Extension {
	e := b.asked(pkg)
	target := runbook.Extension{Package: pkg, Namespace: b.track.Namespace, Name: e.Name, ManagedBy: e.ManagedBy}
	if old := b.currentExtension(pkg); old != nil {
		target.Name, target.ManagedBy = cmp.Or(old.Name, pkg), old.ManagedBy
	}
	return target
}

func (b *extensionSteps) gateOf(pkg string) *gate {
	return b.gates[slices.IndexFunc(b.gates, func(g *gate) bool { return g.pkg == pkg })]
}

func (b *extensionSteps) begin() {
	b.prepare(b.now)
	for _, change := range b.changedSettings(b.Start.Namespace(b.track.Namespace)) {
		if b.onlyBreaks(b.gateOf(change.pkg)) {
			continue
		}
		e := b.asked(change.pkg)
		if change.channel {
			b.changeChannels(change.pkg, change.oldChannel, strings.Join(e.Channels, ","))
		}
		if change.pin && !b.gateOf(change.pkg).closed {
			text := fmt.Sprintf("Set the version range of %s to %q", change.pkg, e.Version)
			if e.Version == "" {
				text = "Remove the version range of " + change.pkg + ", since none was asked for"
			}
			b.add(Setting, text, runbook.SetExtensionVersion{Extension: b.target(change.pkg), Version: e.Version})
		}
	}
}

func (b *extensionSteps) prepare(m *search.Moment) {
	for _, g := range b.gates {
		g.closed = g.closed || g.before == m
		installed := b.installed(g.pkg)
		if installed == nil { // It gets its pin with its first round.
			continue
		}
		if g.before == m {
			version := solve.VersionPin(installed)
			b.add(Setting, fmt.Sprintf("Pin %s to version %s first, since %s", g.pkg, version, g.reason),
				runbook.SetExtensionVersion{Extension: b.target(g.pkg), Version: version})
		}
		for _, trial := range b.rebuildsAfter(m, g) {
			lacking := b.Stages[0].Library.Lacking(installed, trial.Kept[g.pkg])
			b.keepCRDs(trial.Pick(g.pkg).Bundle, group.Filter(trial.Kept[g.pkg], func(k fit.CustomKind) bool { return !slices.Contains(lacking, k) }))
		}
	}
}

// rebuildsAfter returns the rounds that follow a moment with later builds of one version. No pin holds those back.
func (b *extensionSteps) rebuildsAfter(m *search.Moment, g *gate) []*search.Trial {
	var trials []*search.Trial
	for next := b.after(m, g); next != nil && next.Trial != nil; next = b.after(next, g) {
		if pick := next.Trial.Pick(g.pkg); pick.From == nil || solve.VersionPin(pick.From) != solve.VersionPin(pick.Bundle) {
			break
		}
		trials = append(trials, next.Trial)
	}
	return trials
}

func (b *extensionSteps) reach(from, to *search.Moment) {
	switch e := to.Edit; {
	case to.Trial != nil:
		b.round(to)
	case e != nil && e.Channel != "": // A pin is set by its round.
		b.changeChannels(e.Package, search.Find(from.Operators, e.Package).Channel(), e.Channel)
	}
	b.now = to
}

func (b *extensionSteps) changeChannels(pkg, from, to string) {
	split := func(channels string) []string {
		return strings.FieldsFunc(channels, func(r rune) bool { return r == ',' })
	}
	b.addChannelChange(pkg, from, to, runbook.SetExtensionChannels{Extension: b.target(pkg), From: split(from), To: split(to)}, b.pin(b.gateOf(pkg))...)
}

func (b *extensionSteps) round(to *search.Moment) {
	trial := to.Trial
	b.addMigrations(trial)
	for _, pick := range trial.Picks {
		b.keepCRDs(pick.Bundle, trial.Kept[pick.Bundle.Package])
	}
	var action runbook.ExtensionRound
	var provided []runbook.Precondition
	for _, pick := range trial.Picks {
		pkg := pick.Bundle.Package
		g := b.gateOf(pkg)
		bundle := runbook.ExtensionBundle{
			Extension: b.target(pkg), Name: pick.Bundle.Name, Version: solve.VersionPin(pick.Bundle),
			Pinned: g.closed, Passing: b.passes(to, g), Deployments: trial.Repairs[pkg].Deployments,
		}
		if pick.From != nil {
			bundle.Replaces = pick.From.Name
		}
		if g.closed && pick.From != nil && solve.VersionPin(pick.From) != bundle.Version {
			provided = append(provided, bundle.Extension.At(bundle.Replaces))
		}
		if kinds := b.droppedAtVersion(to, g); len(kinds) > 0 {
			provided = append(provided, runbook.KeepCRDs{Kinds: kinds}.Done())
		}
		if !b.exists(pkg) {
			b.create(bundle, g)
		}
		action.Bundles = append(action.Bundles, bundle)
	}
	b.addRound(trial, slices.ContainsFunc(action.Bundles, func(each runbook.ExtensionBundle) bool { return each.Pinned }), action, provided...)
	for i, pick := range trial.Picks {
		if repair, needed := trial.Repairs[pick.Bundle.Package]; needed {
			b.addRepair(pick, repair, runbook.ExtensionRepair{Bundle: action.Bundles[i]}, action.Bundles[i].Extension.SelectorRefused())
		}
	}
}

// droppedAtVersion returns the CRDs that must be annotated before a round, for its sake or that of the later builds.
func (b *extensionSteps) droppedAtVersion(to *search.Moment, g *gate) []fit.CustomKind {
	trials := append([]*search.Trial{to.Trial}, b.rebuildsAfter(to, g)...)
	kinds := slices.Concat(group.Map(trials, func(t *search.Trial) []fit.CustomKind { return t.Kept[g.pkg] })...)
	return group.Filter(kinds, b.keeps)
}

func (b *extensionSteps) keeps(k fit.CustomKind) bool { return slices.ContainsFunc(b.kept, k.Is) }

// keepCRDs saves the CRDs that a release drops, unless an earlier step has.
func (b *extensionSteps) keepCRDs(release *catalog.Bundle, kinds []fit.CustomKind) {
	if kinds = group.Filter(kinds, func(k fit.CustomKind) bool { return !b.keeps(k) }); len(kinds) == 0 {
		return
	}
	b.kept = append(b.kept, kinds...)
	text := fmt.Sprintf("Annotate %s to be kept, since %s lacks %s and OLM v1 would delete all resources; no operator looks after those from then on (crd-removed)",
		wording.CRDNames(kinds), release.Name, phrase.Agree(len(kinds), "it", "them"))
	b.add(Manual, text, runbook.KeepCRDs{Kinds: kinds}).Name = release.Package
}

func (b *extensionSteps) create(first runbook.ExtensionBundle, g *gate) {
	e := b.asked(g.pkg)
	action := runbook.CreateExtension{Extension: first.Extension, Channels: e.Channels, Version: e.Version, SelfCertified: e.SelfCertified}
	action.Catalogs = group.Map(e.Catalogs, func(name string) string { return b.in.source(name).Object.Name })
	text := "Create a ClusterExtension for " + g.pkg
	if g.closed {
		action.Version = first.Version
		text += fmt.Sprintf(", pinned to version %s, since %s", first.Version, g.reason)
	}
	b.add(Setting, text, action)
}

func (b *extensionSteps) end() {
	for _, g := range b.gates {
		if g.closed && b.installs(g.pkg) && len(g.offer(b.now)) == 0 && !b.holds(g.pkg) {
			b.add(Setting, "Lift the pin on "+g.pkg+", if it is to follow its channel again",
				runbook.SetExtensionVersion{Extension: b.target(g.pkg), Version: b.asked(g.pkg).Version}, b.target(g.pkg).At(b.installed(g.pkg).Name))
		}
	}
}
