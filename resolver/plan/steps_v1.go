package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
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
}

func (w *writer) newExtensionSteps(t *search.Track) *extensionSteps {
	first := t.Moments[0]
	return &extensionSteps{place{w, t, first}, group.Map(first.Operators, func(o search.Operator) *gate { return w.newGate(t, o.Package) })}
}

// asked returns an extension as it is at the start.
func (b *extensionSteps) asked(pkg string) *lifecycle.Extension {
	return b.Start.Namespace(b.track.Namespace).Extension(pkg)
}

// exists reports whether an extension is on the cluster by now.
func (b *extensionSteps) exists(pkg string) bool {
	return !b.asked(pkg).Typed || search.Find(b.now.Operators, pkg).Installed != nil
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
		if g.before != m {
			continue
		}
		g.closed = true
		// One with nothing installed gets its pin with its first round.
		if installed := search.Find(b.now.Operators, g.pkg).Installed; installed != nil {
			version := solve.VersionPin(installed)
			b.add(Setting, fmt.Sprintf("Pin %s to version %s first, since %s", g.pkg, version, g.reason),
				runbook.SetExtensionVersion{Extension: b.target(g.pkg), Version: version})
		}
	}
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
	b.addChannelChange(pkg, from, to, runbook.SetExtensionChannels{Extension: b.target(pkg), From: split(from), To: split(to)})
}

func (b *extensionSteps) round(to *search.Moment) {
	trial := to.Trial
	b.addMigrations(trial)
	b.keepCRDs(to)
	var action runbook.ExtensionRound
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
		if !b.exists(pkg) {
			b.create(bundle, g)
		}
		action.Bundles = append(action.Bundles, bundle)
	}
	b.addRound(trial, slices.ContainsFunc(action.Bundles, func(each runbook.ExtensionBundle) bool { return each.Pinned }), action)
	for i, pick := range trial.Picks {
		if repair, needed := trial.Repairs[pick.Bundle.Package]; needed {
			b.addRepair(pick, repair, runbook.ExtensionRepair{Bundle: action.Bundles[i]})
		}
	}
}

// keepCRDs saves the CRDs that a round drops. Its gate is closed by then.
func (b *extensionSteps) keepCRDs(to *search.Moment) {
	for _, pick := range to.Trial.Picks {
		if kinds := to.Trial.Kept[pick.Bundle.Package]; len(kinds) > 0 {
			text := fmt.Sprintf("Annotate %s to be kept, since %s lacks %s and OLM v1 would delete all resources; no operator looks after those from then on (crd-removed)",
				wording.CRDNames(kinds), pick.Bundle.Name, phrase.Agree(len(kinds), "it", "them"))
			b.add(Manual, text, runbook.KeepCRDs{Kinds: kinds}).Name = pick.Bundle.Package
		}
	}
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
				runbook.SetExtensionVersion{Extension: b.target(g.pkg), Version: b.asked(g.pkg).Version})
		}
	}
}
