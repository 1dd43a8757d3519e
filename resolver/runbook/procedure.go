package runbook

import (
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Procedure is a remedy as a list of actions. It looks first, then saves what is at risk, and only then changes anything.
type Procedure struct {
	remedy  advice.Remedy
	actions []Action
	// returning has the packages that it installs, and waits for.
	returning []string
	// The actions from chainStart up to chainEnd make one command, so that none runs after one that has failed.
	// A script stops there anyway.
	chainStart, chainEnd int
}

// Commands returns lines that each stand alone. Whoever runs them stops at the first that fails.
func (p Procedure) Commands() []string { return group.Map(p.commands(), command.String) }

// Links returns the same as the parts of one && list.
func (p Procedure) Links() []string { return linksOf(p.commands()) }

func (p Procedure) commands() []command {
	each := group.Map(p.actions, commandsOf)
	if links := linksOf(slices.Concat(each[p.chainStart:p.chainEnd]...)); len(links) > 0 {
		each = slices.Replace(each, p.chainStart, p.chainEnd, []command{links})
	}
	return slices.Concat(each...)
}

// A builder gathers the actions of one remedy.
type builder struct {
	advice.Remedy
	before, after *lifecycle.Namespace

	looks, changes []Action
	save           save
	// chained counts the first changes, which must be one command.
	chained int
	// renamed has the new name of each Subscription that has been made anew so far.
	renamed map[string]string
	// awaited has the releases that the remedy has a Subscription start with.
	awaited []getRelease
}

// ProcedureOf returns the actions of a remedy. There are none if it would delete the CSV of a Subscription
// that was only described: nothing is known of that object, so it can be neither saved nor tested.
func ProcedureOf(r advice.Remedy) Procedure {
	if r.OfV1() {
		return procedureV1(r)
	}
	b := &builder{Remedy: r, before: r.Before.Namespace(r.Namespace), after: r.After.Namespace(r.Namespace), renamed: map[string]string{}}
	for _, csv := range r.DeletedCSVs() {
		if sub := b.before.Subscription(csv.Bundle.Package); sub != nil && sub.Typed {
			return Procedure{remedy: r}
		}
	}

	b.steer() // That comes first, while the namespace is still blocked.
	for _, edit := range r.Edits {
		b.edit(edit)
	}
	for _, name := range r.ConfigMapsAtRisk() {
		b.keep(target{kind: "ConfigMap", namespace: b.Namespace, name: name})
	}
	b.awaitReplacement()
	b.unlinkUpgraded()
	b.wake()
	b.awaitReleases()
	return b.procedure()
}

func (b *builder) procedure() Procedure {
	p := Procedure{remedy: b.Remedy, actions: b.looks}
	if !b.save.isEmpty() {
		p.actions = append(p.actions, b.save)
	}
	p.chainStart, p.chainEnd = len(p.actions), len(p.actions)+b.chained
	p.actions = append(p.actions, b.changes...)
	p.returning = group.Map(b.awaited, func(g getRelease) string { return g.subscription.pkg })
	return p
}

func (b *builder) add(actions ...Action) { b.changes = append(b.changes, actions...) }

// subscription returns the object that a Subscription is by now.
func (b *builder) subscription(sub lifecycle.Subscription) target {
	t := Subscription{Namespace: b.Namespace, Package: sub.Package, Name: sub.ObjectName(), ManagedBy: sub.ManagedBy}.target()
	if name, ok := b.renamed[t.name]; ok {
		t.name = name
	}
	return t
}

// set changes one object.
func (b *builder) set(t target, settings ...setting) {
	if len(settings) > 0 {
		b.add(change{settings: on(t, settings...)})
	}
}

func on(t target, settings ...setting) []setting {
	return group.Map(settings, func(s setting) setting {
		s.target = t
		return s
	})
}

// setSpec changes a Subscription, unless it was only described and so is not on the cluster.
func (b *builder) setSpec(sub lifecycle.Subscription, settings ...setting) {
	if !sub.Typed {
		b.set(b.subscription(sub), settings...)
	}
}

// takeSettings removes the changes so far to an object that is to be deleted, and returns them.
// A script that is run again could not make them.
func (b *builder) takeSettings(t target) []setting {
	var taken []setting
	b.changes = slices.DeleteFunc(b.changes, func(action Action) bool {
		c, ok := action.(change)
		if ok = ok && c.variable == "" && c.settings[0].target == t; ok {
			taken = append(taken, c.settings...)
		}
		return ok
	})
	return taken
}

var manualApproval = setting{field: approvalField, value: string(cluster.Manual)}

func startingCSV(name string) setting { return setting{field: startingCSVField, value: name} }

func (b *builder) steer() {
	steering := b.FurtherSteering()
	if h := steering.Hold; h != nil && h.Subscription != nil {
		b.setSpec(*h.Subscription, manualApproval)
	}
	for _, pin := range steering.Pins {
		switch {
		case pin.OLM.PinsByVersion():
			if !pin.Extension.Typed {
				b.set(extensionTarget(pin.Extension), setting{field: versionField, value: pin.Bundle.Version.String()})
			}
			continue
		case pin.New:
			b.subscribe(pin.Subscription)
		default:
			b.setSpec(pin.Subscription, manualApproval, startingCSV(pin.Bundle.Name))
		}
		b.await(pin.Subscription, pin.Bundle.Name)
	}
}

// await notes that a Subscription is to install a release.
func (b *builder) await(sub lifecycle.Subscription, csv string) {
	if !sub.Typed {
		b.awaited = slices.DeleteFunc(b.awaited, func(g getRelease) bool { return g.subscription.pkg == sub.Package })
		b.awaited = append(b.awaited, getRelease{subscription: b.subscription(sub), csv: csv})
	}
}

// replacedByOLM names the CSVs that OLM deletes once the remedy has let their successors succeed.
func (b *builder) replacedByOLM() []string {
	var names []string
	for _, csv := range b.before.CSVs {
		if b.before.Successor(&csv) != nil && csv.Running() && b.after.CSV(csv.Name()) == nil && !b.DeletesCSV(csv.Name()) {
			names = append(names, csv.Name())
		}
	}
	return names
}

func (b *builder) awaitReplacement() {
	for _, name := range b.replacedByOLM() {
		b.awaitGone(name)
	}
}

// awaitGone waits until OLM has deleted a CSV. Where another namespace has one of the same name, a copy takes its place.
func (b *builder) awaitGone(csv string) {
	_, copied := b.After.CopiedFrom(b.after, csv)
	if slices.ContainsFunc(b.after.Subscriptions, isOnCluster) {
		b.add(scripted{"await_gone", []string{b.Namespace, csv}, single(kubectl.WaitUntilGone(b.Namespace, csv, copied))})
	}
}

func isOnCluster(sub lifecycle.Subscription) bool { return !sub.Typed }

// wake annotates a Subscription, because an object that goes away does not set off a resolution.
func (b *builder) wake() {
	gone := func(csv lifecycle.CSV) bool { return b.after.CSV(csv.Name()) == nil }
	sleeps := slices.ContainsFunc(b.before.CSVs, gone) || slices.ContainsFunc(b.Edits, func(e advice.Edit) bool {
		switch e.(type) {
		case advice.Wake, advice.DeleteCatalog, advice.RepairCatalog, advice.CreateCatalog, advice.RetryUnpack,
			advice.DeletePlan, advice.DeleteGroups, advice.Unsubscribe:
			return true
		}
		return false
	})
	if i := slices.IndexFunc(b.after.Subscriptions, isOnCluster); i >= 0 && sleeps {
		b.add(perform(single(wakeCommand(b.subscription(b.after.Subscriptions[i])))))
	}
}

// awaitReleases brings back the operators that the remedy has taken away, or pinned. They share one InstallPlan.
func (b *builder) awaitReleases() {
	unlinked := b.unlinked(true)
	for i, release := range b.awaited {
		release.approve = i == 0 && b.after.Manual()
		release.judged = group.Map(b.Installs, func(p solve.Pick) string { return p.Bundle.Name })
		if release.approve || slices.Contains(unlinked, release.csv) {
			b.add(release)
		}
	}
	for _, name := range unlinked {
		b.removeReplaces(name)
	}
}

func (b *builder) removeReplaces(csv string) {
	b.set(csvTarget(b.Namespace, csv), setting{field: "spec.replaces"})
}

// unlinked names the CSVs that lose their spec.replaces after the other edits: those that are installed afresh, or those that stay.
func (b *builder) unlinked(afresh bool) []string {
	var names []string
	for _, edit := range b.Edits {
		if e, ok := edit.(advice.RemoveReplaces); ok && e.Afterwards && b.DeletesCSV(e.CSV) == afresh {
			names = append(names, e.CSV)
		}
	}
	return names
}

// unlinkUpgraded waits for the real predecessor to go first, since that would be left in Replacing with no successor.
func (b *builder) unlinkUpgraded() {
	for _, name := range b.unlinked(false) {
		if csv := b.before.CSV(name); csv != nil && !slices.Contains(b.replacedByOLM(), csv.Replaces) && !b.DeletesCSV(csv.Replaces) {
			b.awaitGone(csv.Replaces)
		}
		b.removeReplaces(name)
	}
}
