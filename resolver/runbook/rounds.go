package runbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

func csvsOf(bundles []Bundle) []string {
	return group.Map(bundles, func(b Bundle) string { return b.CSV })
}

// inNamespace returns a call whose arguments are a namespace and the names of objects.
func (w *writer) inNamespace(function, namespace string, names ...string) string {
	return call(function, w.names(append([]string{namespace}, names...)...)...)
}

func (w *writer) round(r Round) Task {
	var commands, running []string
	for _, b := range r.Bundles {
		if b.Replaces != "" && !b.DeleteReplaced && !b.FailsForward {
			running = append(running, b.Replaces)
		}
	}
	if len(running) > 0 {
		commands = append(commands, w.inNamespace("await_csv", r.Namespace, running...))
	}
	follow := "await_plan"
	if r.NeedsApproval {
		follow = "approve_plan"
	}
	commands = append(commands, w.inNamespace(follow, r.Namespace, csvsOf(r.Bundles)...))
	if !slices.ContainsFunc(r.Bundles, Bundle.NeedsRepair) {
		commands = append(commands, w.inNamespace("await_csv", r.Namespace, csvsOf(r.Bundles)...))
	}
	task := Task{Commands: commands, Afterwards: policyVersions(r.Bundles)}
	var tested []string
	for _, b := range r.narrowing() {
		w.names(b.Narrows...)
		step := b.testResources(r.Namespace)
		task.ByPerson = append(task.ByPerson, step.Instruction)
		tested = append(tested, unless(w.inNamespace("reached", r.Namespace, b.CSV), step.done))
	}
	task.Check = strings.Join(tested, " && ")
	return task
}

// narrowing returns the bundles that must not be approved until the custom resources have been tested.
func (r Round) narrowing() []Bundle {
	return group.Filter(r.Bundles, func(b Bundle) bool { return r.NeedsApproval && len(b.Narrows) > 0 })
}

// testResources is for a person, since it takes the catalog. It counts as done if there are no resources.
func (b Bundle) testResources(namespace string) byPerson {
	step := confirmation(b.CSV, fmt.Sprintf("%s narrows the schema of %s. If a resource does not fit that, the upgrade fails and blocks the namespace. "+
		"Test them with olmsim diagnose -n %s --with CATALOG, and mend those that it names.", b.CSV, phrase.And(b.Narrows), namespace))
	list := kubectl.Command("", "get", strings.Join(b.Narrows, ","), "--all-namespaces", "-o", "name")
	step.done = unless(together("found=$("+list+")", `[ -z "$found" ]`), step.done)
	return step
}

// policyVersions reminds that an OperatorPolicy with a list of versions is not compliant with any other.
func policyVersions(bundles []Bundle) []Instruction {
	listed := group.Filter(bundles, func(b Bundle) bool { return b.Subscription.ManagedBy.Kind == operatorPolicyKind })
	return group.Map(listed, func(b Bundle) Instruction {
		return Instruction{Text: fmt.Sprintf("%s. If that policy has spec.versions, add %s to them in git.",
			b.Subscription.target().management(), b.CSV)}
	})
}

func (w *writer) repair(r Repair) Task {
	var commands []string
	b := r.Bundle
	if b.DeleteReplaced {
		remove := append(r.saving().command(), w.inNamespace("delete_old_csv", r.Namespace, b.Replaces, b.CSV))
		commands = append(commands, unless(w.inNamespace("gone", r.Namespace, b.Replaces), together(remove...)))
	}
	if len(b.Deployments) > 0 {
		commands = append(commands, w.inNamespace("delete_old_deployment", r.Namespace, append([]string{b.Replaces}, b.Deployments...)...))
	}
	if repaired := w.repairedRound(); len(repaired) > 0 {
		commands = append(commands, w.inNamespace("await_csv", r.Namespace, repaired...))
	}
	return Task{Commands: commands}
}

// saving keeps what goes with the old CSV.
func (r Repair) saving() save {
	return save{objects: []target{csvTarget(r.Namespace, r.Bundle.Replaces)}, allOwnedIn: []string{r.Namespace}}
}

// repairedRound returns the CSVs of the round before, if this is the last of its repairs.
// Until then, one CSV may wait for another.
func (w *writer) repairedRound() []string {
	if w.at+1 < len(w.actions) {
		if _, more := w.actions[w.at+1].(Repair); more {
			return nil
		}
	}
	for _, action := range slices.Backward(w.actions[:w.at]) {
		if round, ok := action.(Round); ok {
			return csvsOf(round.Bundles)
		}
	}
	return nil
}

func (w *writer) deletePlan(d DeletePlan) Task {
	if d.Name == "" {
		return Task{Commands: []string{w.inNamespace("delete_waiting_plans", d.Namespace, d.Bundles...)}}
	}
	remove := w.inNamespace("if_spare", d.Namespace, d.Name, "delete", "installplan", d.Name) + " --ignore-not-found"
	return Task{Commands: []string{remove}}
}

// subscribe takes a Subscription that is already there only if that has the plan's settings.
func (w *writer) subscribe(s Subscribe) Task {
	w.names(s.Subscription.Namespace, s.Subscription.Name, s.Source, s.SourceNamespace)
	w.texts(s.Subscription.Package, s.Channel, s.StartingCSV)
	commands := []string{
		call("expect_operator_group", s.Subscription.Namespace),
		unless(call("subscribed", s.Subscription.Namespace, s.Subscription.Package), s.create()),
	}
	for _, each := range settingsOf(s) {
		commands = append(commands, w.onField("expect_field", each))
	}
	return Task{Commands: commands}
}

func (s Subscribe) create() string {
	spec := objectOf(
		text("name", s.Subscription.Package), text("source", s.Source), text("sourceNamespace", s.SourceNamespace),
		text("channel", s.Channel), text("startingCSV", s.StartingCSV), text("installPlanApproval", string(s.Approval)))
	name := cmp.Or(s.Subscription.Name, s.Subscription.Package)
	return kubectl.Create(s.Subscription.Namespace, kubectl.Manifest("v1alpha1", subscriptionKind, name, spec))
}

func (w *writer) extensionRound(r ExtensionRound) Task {
	task := w.apply(settingsOf(r))
	var before []string
	for _, b := range r.Bundles {
		if b.Replaces != "" {
			before = append(before, w.onExtension("expect_extension", b.Extension, b.Replaces))
		}
		if len(b.Deployments) == 0 {
			task.Commands = append(task.Commands, w.onExtension("await_extension", b.Extension, b.Name))
		}
	}
	task.Commands = append(before, task.Commands...)
	return task
}

func (w *writer) extensionRepair(r ExtensionRepair) Task {
	b := r.Bundle
	return Task{Commands: []string{
		w.onExtension("delete_refused_deployment", b.Extension, append([]string{b.Name}, b.Deployments...)...),
		w.onExtension("await_extension", b.Extension, b.Name),
	}}
}

func (w *writer) onExtension(function string, e Extension, names ...string) string {
	return function + " " + w.object(e.target()) + " " + call(names[0], w.names(names...)[1:]...)
}

func (w *writer) createExtension(c CreateExtension) Task {
	task := Task{Check: call("extension_for", w.texts(c.Extension.Package)...), ByPerson: []Instruction{{
		Text: fmt.Sprintf("OLM v1 installs %s with the rights of a ServiceAccount, which only a person can grant. Create one, and then this, with its name%s:",
			c.Extension.Package, phrase.If(c.Extension.Namespace == "", " and namespace")),
		Sample: c.manifest(),
	}}}
	for _, each := range settingsOf(c) {
		task.Commands = append(task.Commands, w.onField("expect_field", each))
	}
	return task
}
