package runbook

// The actions for the remedies of OLM v1, and the preconditions of its plans.

import (
	"cmp"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
	"github.com/olmsim/olmsim/resolver/solve"
)

const (
	clusterCatalogKind = "ClusterCatalog"
	enforcementField   = "spec.install.preflight.crdUpgradeSafety.enforcement"
	progressField      = `.status.conditions[?(@.type=="Progressing")].reason`
	progressMessage    = `jsonpath={.status.conditions[?(@.type=="Progressing")].message}`
	// extensionLabel is on all that an extension has written, and keepAnnotation spares an object that the next release lacks.
	extensionLabel = "olm.operatorframework.io/owner-name"
	keepAnnotation = "helm.sh/resource-policy=keep"
)

// An extensionBuilder gathers the actions of a remedy for one extension, or for a ClusterCatalog.
type extensionBuilder struct {
	*builder
	// x is nil for a ClusterCatalog.
	x *lifecycle.Extension
}

func extensionTarget(x solve.Extension) target {
	return Extension{Package: x.Package, Name: x.ObjectName(), ManagedBy: x.ManagedBy}.target()
}

func clusterCatalog(c cluster.Catalog) target {
	return target{kind: clusterCatalogKind, name: c.Name, managedBy: c.ManagedBy}
}

// procedureV1 first protects, then says what OLM is to install, and only then takes away what holds it back.
// OLM v1 retries by itself, so it may act after any one step.
func procedureV1(r advice.Remedy) Procedure {
	b := extensionBuilder{&builder{Remedy: r}, r.Problem.Extension}
	if b.x != nil && b.x.Status != nil && r.Problem.Forecast == nil {
		known := []string{cmp.Or(b.x.Extension.Extension.Installed, &cluster.InstalledBundle{}).Bundle}
		known = append(known, group.Map(r.Hops, func(h lifecycle.Hop) string { return h.Bundle.Name })...)
		b.looks = append(b.looks, scripted{function: "expect_extension_at", arguments: append([]string{b.x.ObjectName()}, known...)})
	}
	for _, edit := range r.Edits {
		b.protect(edit)
	}
	if b.x != nil && (b.x.SkipPreflight || advice.Has[advice.SkipPreflight](r.Edits)) {
		b.saveUnchecked()
	}
	if b.x != nil && !b.x.Typed {
		b.setSpec()
	}
	for _, edit := range r.Edits {
		b.free(edit)
	}
	b.chained = len(b.changes)
	b.finish()
	return b.procedure()
}

func (b extensionBuilder) target() target { return extensionTarget(b.x.Extension) }

// protect takes the edits that must come before OLM gets any further.
func (b extensionBuilder) protect(edit advice.Edit) {
	switch e := edit.(type) {
	case advice.KeepCRDs:
		b.add(KeepCRDs{Extension: b.x.ObjectName(), Kinds: e.Kinds})
	case advice.Adopt:
		b.expectUnowned(e)
	case advice.EditExtension:
		if e.SelfCertified && !b.x.Typed {
			b.keep(b.target())
			b.save.ofExtension = b.x.ObjectName()
		}
	case advice.UpgradeCluster:
		b.edit(edit)
	}
}

// saveUnchecked saves the resources whose fields may be dropped while the preflight is off.
func (b extensionBuilder) saveUnchecked() {
	refused := b.Unchecked()
	for _, o := range refused {
		b.keepResources(o.Name)
	}
	unseen := slices.ContainsFunc(b.Losses, func(l advice.Loss) bool { return l.Kind == advice.LosesUnseenFields })
	if unseen && (b.x.NotLoaded || len(refused) == 0) {
		b.save.ofExtension = b.x.ObjectName()
	}
}

// setSpec makes all the changes to the extension at once.
func (b extensionBuilder) setSpec() {
	var settings []setting
	var variable string
	for _, edit := range b.Edits {
		switch e := edit.(type) {
		case advice.EditExtension:
			if settings = append(settings, extensionSettings(e)...); e.Catalog != "" {
				b.keep(b.target())
			}
		case advice.SkipPreflight:
			settings = append(settings, setting{field: enforcementField, value: "None"})
		case advice.ChooseRelease:
			chosen := setting{field: versionField, value: "VERSION"}
			if variable = chosen.value; e.ByChannel {
				variable = "CHANNEL"
				chosen = setting{field: channelsField, value: jsonList([]string{variable}), isJSON: true}
			}
			settings = append(settings, chosen)
		}
	}
	if len(settings) > 0 {
		b.add(change{on(b.target(), settings...), variable})
	}
	// While OLM is still trying the release that has failed, it writes that release's storage version back.
	if len(settings) > 0 && b.x.HalfApplied != nil && advice.Has[advice.MigrateCRD](b.Edits) {
		generation := "generation=$(" + b.target().run("get", "-o", "jsonpath={.metadata.generation}") + ")"
		seen := b.target().run("wait", "--timeout=10m", `--for=jsonpath={.status.conditions[?(@.type=="Progressing")].observedGeneration}=`) + `"$generation"`
		b.add(perform{{generation, seen}})
	}
}

func extensionSettings(e advice.EditExtension) []setting {
	var settings []setting
	if e.Catalog != "" {
		const selector = "spec.source.catalog.selector"
		byName := `[{"key":"olm.operatorframework.io/metadata.name","operator":"In","values":` + jsonList([]string{e.Catalog}) + `}]`
		settings = append(settings, setting{field: selector + ".matchLabels"}, setting{field: selector + ".matchExpressions", value: byName, isJSON: true})
	}
	if e.Channel != "" {
		settings = append(settings, setting{field: channelsField, from: jsonList(e.Extension.Channels), value: jsonList([]string{e.Channel}), isJSON: true})
	}
	if e.Version != "" {
		settings = append(settings, setting{field: versionField, from: e.Extension.Version, value: e.Version})
	}
	if e.SelfCertified {
		settings = append(settings, setting{field: "spec.source.catalog.upgradeConstraintPolicy", value: "SelfCertified"})
	}
	return settings
}

// free takes the edits after which OLM can go on.
func (b extensionBuilder) free(edit advice.Edit) {
	switch e := edit.(type) {
	case advice.ProvideAPIs, advice.MigrateCRD:
		b.edit(edit)
	case advice.MendCause:
		b.mendCause(e.Fault)
	case advice.CreateNamespace:
		namespace := target{kind: "Namespace", name: b.Namespace}
		// kubectl create takes no name after "--".
		b.add(perform(single(unless(namespace.exists()+" 2>&1", kubectl.Command("", "create", "namespace", b.Namespace)))))
	case advice.LeaveV0:
		for _, name := range e.Unfinished {
			plan := target{kind: "InstallPlan", namespace: e.Removal.Namespace, name: name}
			b.add(perform(single(unless(plan.isGone(), kubectl.WaitFor(plan.namespace, plan.object(), ".status.phase", "Complete")))))
		}
		b.add(ProcedureOf(e.Removal).actions...)
	case advice.Adopt:
		b.adopt(e)
	case advice.RecreateDeployments:
		b.recreateDeployments(e.Names)
	case advice.RepairClusterCatalog:
		c := clusterCatalog(e.Catalog)
		look := c.run("get", "-o", progressMessage)
		text := fmt.Sprintf("Find out why %s does not serve its image, and mend that.", c)
		b.add(byPerson{Instruction: Instruction{Text: text, Commands: []string{look}}, done: c.has(progressField[1:], "Succeeded")})
	case advice.DisableClusterCatalog:
		b.set(clusterCatalog(e.Catalog), setting{field: "spec.availabilityMode", value: "Unavailable"})
	case advice.DeleteExtension:
		b.deleteExtension()
	}
}

// mendCause leaves it to a person. Nothing on the cluster shows that they have, before OLM tries again.
func (b extensionBuilder) mendCause(f *lifecycle.ExtensionFault) {
	if f.Cause.Outside() || f.Cause == lifecycle.PullFailed {
		step := confirmation("mended", fmt.Sprintf("Mend what OLM reports of %s.", b.target()))
		step.Commands = []string{b.target().run("get", "-o", progressMessage)}
		b.add(step)
	}
}

// expectUnowned stops if an object to adopt has another Helm release, or an owner that the remedy does not delete.
func (b extensionBuilder) expectUnowned(e advice.Adopt) {
	release := b.x.Release()
	isOther := func(kind, name string) string { return fmt.Sprintf(`(or (ne .kind %q) (ne .name %q))`, kind, name) }
	foreign := isOther(extensionKind, release.Name)
	for _, leave := range advice.EditsOf[advice.LeaveV0](b.Edits) {
		for _, csv := range leave.Removal.DeletedCSVs() {
			foreign += " " + isOther(csvKind, csv.Name())
		}
	}
	others := fmt.Sprintf(`{{with .metadata.annotations}}{{with index . "meta.helm.sh/release-name"}}{{if ne . %q}}{{.}}{{end}}{{end}}`+
		`{{with index . "meta.helm.sh/release-namespace"}}{{if ne . %q}}{{.}}{{end}}{{end}}{{end}}`+
		`{{range .metadata.ownerReferences}}{{if and %s}}{{.name}}{{end}}{{end}}`, release.Name, release.Namespace, foreign)
	var tests command
	for _, o := range slices.Concat(e.Objects, e.Likely) {
		t := objectTarget(o)
		taken := Instruction{Text: fmt.Sprintf("Something else has %s, so nothing is adopted.", t)}
		tests = append(tests, "owner=$("+t.run("get", "--ignore-not-found", "-o")+` go-template="$others")`, unless(`[ -z "$owner" ]`, asFailure(taken)))
	}
	if len(tests) > 0 {
		b.add(perform{append(command{"others=" + shellescape.Quote(others)}, tests...)})
	}
}

func objectTarget(o lifecycle.Object) target {
	return target{kind: o.Kind, namespace: o.Namespace, name: o.Name}
}

func (b extensionBuilder) adopt(e advice.Adopt) {
	release := b.x.Release()
	var marks command
	for _, o := range slices.Concat(e.Objects, e.Likely) {
		t := objectTarget(o)
		if b.keep(t); o.Kind == fit.CRDKind && slices.Contains(e.Objects, o) {
			b.keepResources(o.Name)
		}
		mark := t.run("annotate", "--overwrite", "meta.helm.sh/release-name="+release.Name, "meta.helm.sh/release-namespace="+release.Namespace)
		label := t.run("label", "--overwrite", "app.kubernetes.io/managed-by=Helm")
		if slices.Contains(e.Objects, o) {
			marks = append(marks, mark, label)
		} else {
			marks = append(marks, unless(t.isGone(), together(mark, label)))
		}
	}
	if len(marks) > 0 {
		b.add(perform{marks})
	}
}

// recreateDeployments deletes them only while OLM reports that it cannot change them.
func (b extensionBuilder) recreateDeployments(names []string) {
	own := extensionLabel + "=" + b.x.ObjectName()
	for _, name := range names {
		b.looks = append(b.looks, perform{b.expectAdmitted(own, "--field-selector", "metadata.name="+name)})
		b.keep(target{kind: "Deployment", namespace: b.Namespace, name: name})
	}
	deletion := together(linksOf(deleteDeployments(b.Namespace, own, names))...)
	message := b.target().run("get", "-o", progressMessage)
	if f := b.Problem.Fault; f == nil || f.Cause != lifecycle.SelectorRefused { // The other edits must first bring OLM that far.
		b.add(perform(single(wakeCommand(b.target()))))
		b.add(perform(single(untilItPrints(b.target().run("get", "-o", "jsonpath={"+progressField+"} {.status.conditions[*].message}") + " | " + call("grep", "-E", "^Succeeded|field is immutable")))))
	}
	b.add(perform{{"message=$(" + message + ")", `case $message in *'field is immutable'*) ` + deletion + " ;; esac"}})
}

// deleteExtension stops if the extension has a CRD, which would go with all its resources.
func (b extensionBuilder) deleteExtension() {
	name := b.x.ObjectName()
	b.looks = append(b.looks, confirmation("uninstall", "This remedy deletes the extension "+name+"."))
	b.keep(b.target())
	hasCRDs := Instruction{Text: "The extension " + name + " has CRDs, which would be deleted with their resources. Diagnose again."}
	installed := Instruction{Text: "The extension " + name + " has installed a bundle by now. Diagnose again."}
	harmless := command{
		"crds=$(" + crdsOfExtension(name) + ")", unless(`[ -z "$crds" ]`, asFailure(hasCRDs)),
		"bundle=$(" + b.target().run("get", "--ignore-not-found", "-o", "jsonpath={.status.install.bundle.name}") + ")", unless(`[ -z "$bundle" ]`, asFailure(installed)),
	}
	if b.x.ManagedBy.Tool != "" { // The tests must then come before a person is asked.
		b.add(perform{harmless})
	}
	b.add(remove{b.target(), harmless})
}

// crdsOfExtension returns a command that prints the names of the CRDs that an extension has written.
func crdsOfExtension(name string) string {
	return kubectl.Command("", "get", "crd", "-l", extensionLabel+"="+name, "-o", "jsonpath={.items[*].metadata.name}")
}

// finish has OLM try again now, and turns the preflight back on once it has succeeded.
func (b extensionBuilder) finish() {
	if b.x == nil || b.x.Typed || advice.Has[advice.DeleteExtension](b.Edits) {
		return
	}
	changesSpec := false
	if n := len(b.changes); n > 0 {
		last, ok := b.changes[n-1].(change)
		changesSpec = ok && last.settings[0].kind == extensionKind
	}
	if !changesSpec && b.Problem.Forecast == nil {
		b.add(perform(single(wakeCommand(b.target()))))
	}
	if !advice.Has[advice.SkipPreflight](b.Edits) {
		return
	}
	var waits []string
	if len(b.Installs) > 0 {
		waits = append(waits, kubectl.WaitFor("", b.target().object(), ".status.install.bundle.name", b.Installs[0].Bundle.Name))
	}
	waits = append(waits, kubectl.WaitFor("", b.target().object(), progressField, "Succeeded"))
	b.add(scripted{"await_extension_mended", b.goal(), single(waits...)})
	b.set(b.target(), setting{field: enforcementField, value: "Strict"})
}

// goal returns the extension's name and, if that is known, the bundle that it is to end on.
func (b extensionBuilder) goal() []string {
	return append([]string{b.x.ObjectName()}, group.Map(b.Installs, func(p solve.Pick) string { return p.Bundle.Name })...)
}

// chapterV1 returns the Recovery and the End of a Chapter.
func (p Procedure) chapterV1(w *writer) (recovery, end string) {
	r := p.remedy
	b := extensionBuilder{&builder{Remedy: r}, r.Problem.Extension}
	switch {
	case b.x == nil:
		name := w.names(r.Problem.Catalog.Name)
		if advice.Has[advice.DisableClusterCatalog](r.Edits) {
			return call("cluster_catalog_recovery", name...), ":"
		}
		return "", call("await_cluster_catalog", name...)
	case advice.Has[advice.DeleteExtension](r.Edits):
		return "", b.target().isGone()
	case r.Problem.Forecast != nil: // The cluster may not have the catalog yet, so there is nothing to wait for.
		return "", ":"
	}
	// A remedy that turns the preflight off has more to do once the extension has got on.
	if b.x.Seen != nil && !advice.Has[advice.SkipPreflight](r.Edits) {
		recovery = call("extension_recovery", w.names(b.x.ObjectName())...)
	}
	return recovery, call("await_extension_mended", w.names(b.goal()...)...)
}

// KeepCRDs annotates CRDs, so that they outlast a release which lacks them. With no Kinds, it takes all that the extension has written.
type KeepCRDs struct {
	Extension string
	Kinds     []fit.CustomKind
}

func (KeepCRDs) isAction()           {}
func (k KeepCRDs) task(*writer) Task { return Task{Commands: linksOf(k.commands())} }

func (k KeepCRDs) commands() []command {
	// Each name that is found is one word.
	annotateFound := func(find string) command {
		return command{"crds=$(" + find + ")", unless(`[ -z "$crds" ]`, kubectl.On(`echo "$crds"`, "", "annotate", "crd", "--overwrite", keepAnnotation))}
	}
	if len(k.Kinds) == 0 {
		return []command{annotateFound(crdsOfExtension(k.Extension))}
	}
	return group.Map(k.Kinds, func(kind fit.CustomKind) command {
		if kind.CRD != "" {
			return command{target{kind: crdKind, name: kind.CRD}.run("annotate", "--overwrite", keepAnnotation)}
		}
		template := fmt.Sprintf(`{{range .items}}{{if and (eq .spec.group %q) (eq .spec.names.kind %q)}}{{.metadata.name}}{{end}}{{end}}`, kind.Group, kind.Kind)
		return annotateFound(kubectl.Command("", "get", "crd", "-o", "go-template="+template))
	})
}

// saveAllOf writes every CRD of an extension, and its resources, into the directory of a save.
func saveAllOf(extension string) []string {
	each := `kubectl get "crd/$crd" -o yaml > "$saved/crd-$crd.yaml" && kubectl get --all-namespaces -o yaml -- "$crd" > "$saved/$crd.yaml"`
	return []string{"crds=$(" + crdsOfExtension(extension) + ")", "(for crd in $crds; do " + each + " || exit; done)"}
}

// A Precondition is what an earlier step of a plan has brought about, and a later one would do harm without.
type Precondition struct{ links command }

// Provided returns the commands of an action as one, which changes nothing unless some preconditions hold.
func Provided(action Action, preconditions []Precondition) []string {
	if len(preconditions) == 0 {
		return Commands(action)
	}
	links := slices.Concat(group.Map(preconditions, func(p Precondition) command { return p.links })...)
	return []string{append(links, linksOf(commandsOf(action))...).String()}
}

// Done holds once the CRDs are annotated, which it does again.
func (k KeepCRDs) Done() Precondition { return Precondition{linksOf(k.commands())} }

// PinnedTo holds while the extension asks for one version.
func (e Extension) PinnedTo(version string) Precondition {
	t := e.target()
	unpinned := Instruction{Text: fmt.Sprintf("The plan expects %s to be pinned to %s. Take the steps in order.", t, version)}
	return Precondition{command{unless(t.has(versionField, version), asFailure(unpinned))}}
}

// At waits until the extension has installed a bundle.
func (e Extension) At(bundle string) Precondition {
	return Precondition{command{e.target().run("wait", "--for=jsonpath={.status.install.bundle.name}="+bundle, "--timeout=10m")}}
}

// SelectorRefused waits until OLM has failed to change a selector of the extension's.
func (e Extension) SelectorRefused() Precondition {
	t := e.target()
	refused := t.run("get", "-o", progressMessage) + " | " + call("grep", "field is immutable")
	otherwise := Instruction{Text: fmt.Sprintf("OLM reports no refused selector for %s, so nothing is deleted.", t)}
	return Precondition{command{untilItPrints(refused), unless(refused+" >/dev/null", asFailure(otherwise))}}
}
