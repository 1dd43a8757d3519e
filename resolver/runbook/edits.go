package runbook

// The actions for each kind of edit that advice makes.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
	"github.com/olmsim/olmsim/resolver/solve"
)

func (b *builder) edit(edit advice.Edit) {
	if step, ok := b.forPerson(edit); ok {
		step.gates = len(b.DeletedCSVs()) > 0
		b.add(step)
		return
	}
	switch e := edit.(type) {
	case advice.Wait:
		if len(b.replacedByOLM()) == 0 {
			b.add(scripted{"await_csv", []string{b.Namespace, e.CSV}, single(untilPhase(b.Namespace, e.CSV, "Succeeded"))})
		}
	case advice.AllowUpgrade:
		const override = `[{"type":"Upgradeable","status":"True","reason":"AllowedByAdministrator","message":"The upgrade may go ahead."}]`
		b.overwrite(b.condition(e.CSV), setting{field: "spec.overrides", value: override, isJSON: true})
	case advice.RemoveMinKubeVersion:
		b.overwrite(csvTarget(b.Namespace, e.CSV), setting{field: "spec.minKubeVersion"})
	case advice.RemoveReplaces:
		if !e.Afterwards {
			b.removeReplaces(e.CSV)
		}
	case advice.RemoveConfig:
		b.removeConfig(e)
	case advice.DeleteDeployments:
		b.deleteDeployments(e)
	case advice.MigrateCRD:
		b.keepResources(e.CRD)
		b.add(MigrateCRD{Migration: e.Migration, saved: true})
	case advice.ResetConversion:
		b.resetConversion(e.CRD)

	case advice.SetGroup:
		b.setGroup(e)
	case advice.EndFailForward:
		b.set(b.group(e.Group), setting{field: "spec.upgradeStrategy", value: "Default"})
	case advice.RemoveGroupAccount:
		b.overwrite(b.group(e.Group), setting{field: "spec.serviceAccountName"})
	case advice.DeleteGroups:
		for _, t := range group.Map(e.Delete, b.group) {
			b.keep(t)
			b.add(remove{t, command{b.group(e.Keep).exists()}})
		}

	case advice.DeleteCatalog:
		b.deleteCatalog(b.catalog(e.Catalog))
	case advice.RetryUnpack:
		where := b.catalog(cluster.Catalog{GlobalNamespace: e.Subscription.SourceNamespace}).namespace
		b.add(perform(single(kubectl.Command(where, "delete", "job", "-l", "operatorframework.io/bundle-unpack-ref", "--field-selector", "status.successful=0"))))
	case advice.ApprovePlan:
		b.approvePlan(e)
	case advice.DeletePlan:
		b.deletePlan(e.Plan)

	case advice.Resubscribe:
		b.resubscribe(e)
	case advice.ChooseChannel:
		const variable = "CHANNEL"
		b.add(change{on(b.subscription(e.Subscription), setting{field: channelField, value: variable}), variable})
	case advice.Subscribe:
		b.subscribe(e.Subscription)
	case advice.DeleteCSV:
		b.deleteCSV(e)
	case advice.StartAgain:
		b.startAgain(e)
	case advice.Unsubscribe:
		b.unsubscribe(e)
	}
}

// overwrite changes fields whose old values a person may want back.
func (b *builder) overwrite(t target, settings ...setting) {
	b.keep(t)
	b.set(t, settings...)
}

func (b *builder) condition(csv string) target {
	return target{kind: "OperatorCondition", namespace: b.Namespace, name: csv}
}

func (b *builder) group(g cluster.OperatorGroup) target {
	return target{kind: groupKind, namespace: b.Namespace, name: g.Name, managedBy: g.ManagedBy}
}

func (b *builder) catalog(c cluster.Catalog) target {
	name, namespace := c.Object()
	return target{kind: catalogKind, namespace: cmp.Or(namespace, b.after.Cluster.CatalogNamespace()), name: name, managedBy: c.ManagedBy}
}

func (b *builder) removeConfig(e advice.RemoveConfig) {
	settings := group.Map(e.Keys, func(key string) setting { return setting{field: "spec.config." + key} })
	if len(settings) == 0 {
		settings = []setting{{field: "spec.config"}}
	}
	b.overwrite(b.subscription(e.Subscription), settings...)
}

// deleteDeployments spares those that OLM has created for the new CSV.
func (b *builder) deleteDeployments(e advice.DeleteDeployments) {
	old := "olm.owner!=" + e.CSV
	for _, name := range e.Names {
		b.looks = append(b.looks, perform{b.expectAdmitted(old, "--field-selector", "metadata.name="+name)})
		b.keep(target{kind: "Deployment", namespace: b.Namespace, name: name})
	}
	// Until the old CSV is Replacing, OLM would put them back as they were.
	if csv := b.before.CSV(e.CSV); csv != nil && b.before.CSV(csv.Replaces) != nil && !b.DeletesCSV(csv.Replaces) {
		b.add(scripted{"delete_old_deployment", append([]string{b.Namespace, csv.Replaces}, e.Names...), deleteDeployments(b.Namespace, old, e.Names)})
	} else {
		b.add(perform(deleteDeployments(b.Namespace, old, e.Names)))
	}
}

// resetConversion spares a webhook that answers by now, and that of the release with which the remedy starts again.
func (b *builder) resetConversion(crd string) {
	b.keepResources(crd)
	var lists []string
	for _, version := range b.Before.CRD(crd).Served {
		lists = append(lists, listAll(inVersion(crd, version), "name")+" >/dev/null")
	}
	reset := unless(together(lists...), switchOffConversion(crd))
	for _, edit := range b.Edits {
		if again, ok := edit.(advice.StartAgain); ok {
			reset = unless(target{kind: subscriptionKind, namespace: b.Namespace, name: again.Name}.exists()+" 2>&1", reset)
		}
	}
	b.add(perform(single(reset)))
}

func (b *builder) setGroup(e advice.SetGroup) {
	t := b.group(e.Group)
	targets := setting{field: "spec.targetNamespaces", value: jsonList(e.Group.Targets), isJSON: true}
	selector := setting{field: "spec.selector"}
	switch {
	case e.Create:
		spec := "{}"
		if targets.value != "" {
			spec = objectOf(member{[]string{"targetNamespaces"}, targets.value})
		}
		// A second OperatorGroup would fail every CSV.
		found := "found=$(" + kubectl.Command(b.Namespace, "get", "operatorgroup", "-o", "name") + ")"
		b.add(perform{{found, unless(`[ -n "$found" ]`, kubectl.Create(b.Namespace, kubectl.Manifest("v1", groupKind, t.name, spec)))}})
	case e.Elsewhere:
		const variable = "WATCHED_NAMESPACE"
		targets.value = jsonList([]string{variable})
		b.keep(t)
		b.add(change{on(t, selector, targets), variable})
	default:
		b.overwrite(t, selector, targets)
	}
}

// deleteCatalog stops if a Subscription uses the catalog by now. OpenShift would put a default one back, so that is disabled.
func (b *builder) deleteCatalog(c target) {
	template := fmt.Sprintf(`{{range .items}}{{if and (eq .spec.source %q) (eq .spec.sourceNamespace %q)}}{{.metadata.name}}{{end}}{{end}}`, c.name, c.namespace)
	unused := command{
		"users=$(" + listAll(kubectl.Subscription, "go-template="+template) + ")",
		unless(`[ -z "$users" ]`, asFailure(Instruction{Text: "A Subscription uses " + c.String() + "."})),
	}
	b.keep(c)
	if c.namespace != cluster.MarketplaceNamespace || !b.after.Cluster.HasDefaultCatalog(c.name) {
		b.add(remove{c, unused})
		return
	}
	const others = `{{range .spec.sources}}{{if ne .name $name}}{"name":"{{.name}}","disabled":{{or .disabled false}}},{{end}}{{end}}`
	sources := `{{$name := ` + strconv.Quote(c.name) + `}}{"spec":{"sources":[` + others + `{"name":"{{$name}}","disabled":true}]}}`
	b.add(perform{append(unused, target{kind: "OperatorHub", name: "cluster"}.patchFromTemplate("merge", sources))})
}

func (b *builder) approvePlan(e advice.ApprovePlan) {
	sub := *b.before.Subscription(e.Successor.Bundle.Package)
	release := getRelease{subscription: b.subscription(sub), csv: e.Successor.Bundle.Name, before: sub.Installed, approve: true}
	if !e.Plan.Partial {
		release.judged = e.Plan.Bundles
	}
	b.add(release)
}

func (b *builder) deletePlan(plan *lifecycle.Plan) {
	switch {
	case plan.Name == "":
	case plan.Waiting():
		b.add(DeletePlan{Namespace: b.Namespace, Name: plan.Name})
	default: // It has failed, and a Subscription still waits for it.
		b.add(remove{target: target{kind: "InstallPlan", namespace: b.Namespace, name: plan.Name}})
	}
}

func (b *builder) resubscribe(e advice.Resubscribe) {
	var settings []setting
	if e.Channel != e.Subscription.Channel {
		settings = append(settings, setting{field: channelField, from: e.Subscription.Channel, value: e.Channel})
	}
	if e.MovesCatalog() {
		c := b.catalog(e.Catalog)
		settings = append(settings, setting{field: "spec.source", value: c.name}, setting{field: "spec.sourceNamespace", value: c.namespace})
	}
	pinned := slices.ContainsFunc(b.Steering.Pins, func(p advice.Pin) bool { return p.Bundle.Package == e.Subscription.Package })
	if e.StartingCSV != e.Subscription.StartingCSV && !pinned {
		settings = append(settings, startingCSV(e.StartingCSV))
	}
	b.setSpec(e.Subscription, settings...)
}

func (b *builder) subscribe(sub lifecycle.Subscription) {
	if !sub.Typed {
		b.add(Subscribe{
			Subscription: Subscription{Namespace: b.Namespace, Package: sub.Package, Name: sub.ObjectName()},
			Channel:      sub.Channel, StartingCSV: sub.StartingCSV, Approval: sub.Approval,
			Source: sub.Source, SourceNamespace: cmp.Or(sub.SourceNamespace, b.after.Cluster.CatalogNamespace()),
		})
	}
}

func (b *builder) deleteCSV(e advice.DeleteCSV) {
	switch {
	case e.ComeBack:
		b.expectReturn(*e.Waiting, e.CSV.Name())
		b.keep(b.subscription(*e.Waiting))
		b.setSpec(*e.Waiting, startingCSV(e.CSV.Name()))
		b.await(*e.Waiting, e.CSV.Name())
	case e.Waiting != nil:
		b.expectReturn(*e.Waiting, "")
		if pick := (solve.Step{Picks: b.Installs}).Pick(e.Waiting.Package); pick != nil {
			b.await(*e.Waiting, pick.Bundle.Name)
		}
	case !e.GivesWay:
		b.confirmUninstall(e.CSV.Bundle.Package)
	}
	if !e.ComeBack && !e.CSV.Running() {
		b.expect("expect_failing", e.CSV.Name())
	}
	b.deleteCSVs(e.CSV.Name())
}

// deleteCSVs takes them oldest first.
func (b *builder) deleteCSVs(names ...string) {
	if len(names) == 0 {
		return
	}
	for _, name := range names {
		if csv := b.before.CSV(name); csv != nil {
			b.keepAllOf(csv)
		}
	}
	b.add(scripted{function: "await_plans_at_rest", arguments: append([]string{b.Namespace}, names...)})
	b.endLeftoverConversions(names)
	b.add(perform{deleteOrphans(b.Namespace, names)})
}

// startAgain makes the Subscription anew before it deletes the CSVs. Until they are gone they
// conflict with it, so OLM makes no plan for a state that is half done.
func (b *builder) startAgain(e advice.StartAgain) {
	if e.Subscription.Typed {
		return
	}
	old := b.subscription(e.Subscription)
	b.expectUnmoved(e.Subscription, e.CSVs)
	b.expectReturn(e.Renewed(), e.At.Name)
	if len(e.CSVs) > 0 && slices.Contains(b.Unknowns, advice.StoredVersions) {
		b.looks = append(b.looks, perform{expectStoredVersions(e.At)})
	}
	b.keep(old)

	settings := append(b.takeSettings(old), startingCSV(e.At.Name))
	if e.Avoid != "" {
		settings = append(settings, manualApproval)
	}
	if e.Channel != "" {
		settings = append(settings, setting{field: channelField, value: e.Channel})
	}
	b.renamed[e.Subscription.ObjectName()] = e.Name
	fresh := b.subscription(e.Subscription)
	b.add(renew{old, fresh, settings})

	old.managedBy = cluster.Manager{} // It is out of git by then.
	b.add(remove{old, command{fresh.exists()}})
	b.deleteCSVs(e.CSVs...)
	b.await(e.Subscription, e.At.Name)
}

// unsubscribe deletes the Subscription first, or OLM would put its CSVs back.
func (b *builder) unsubscribe(e advice.Unsubscribe) {
	if e.Subscription.Typed {
		return
	}
	t := b.subscription(e.Subscription)
	if len(e.CSVs) > 0 {
		b.confirmUninstall(e.Subscription.Package)
	}
	b.expectUnmoved(e.Subscription, e.CSVs)
	b.keep(t)
	b.takeSettings(t)
	b.add(remove{target: t})
	b.deleteCSVs(e.CSVs...)
}

// confirmUninstall keeps a script from giving up on an operator by itself. Whoever pastes the commands has chosen them.
func (b *builder) confirmUninstall(pkg string) {
	b.looks = append(b.looks, confirmation("uninstall", "This remedy uninstalls "+pkg+"."))
}
