package runbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/wording/kubectl"
)

// A target is an object that a plan changes. One without a name is found by its package.
type target struct {
	kind                 string
	namespace, name, pkg string
	managedBy            cluster.Manager
}

const (
	subscriptionKind   = "Subscription"
	extensionKind      = "ClusterExtension"
	operatorPolicyKind = "OperatorPolicy"
)

func (s Subscription) target() target {
	return target{subscriptionKind, s.Namespace, s.Name, s.Package, s.ManagedBy}
}

func (e Extension) target() target { return target{extensionKind, "", e.Name, e.Package, e.ManagedBy} }

func (s SwitchCatalog) target() target {
	if s.V1 {
		return target{kind: "ClusterCatalog", name: s.Name, managedBy: s.ManagedBy}
	}
	return target{kind: "CatalogSource", namespace: s.Namespace, name: s.Name, managedBy: s.ManagedBy}
}

// is reports whether two targets are one object, although only one of them may have its name.
func (t target) is(other target) bool {
	return t.kind == other.kind && t.namespace == other.namespace && cmp.Or(t.pkg, t.name) == cmp.Or(other.pkg, other.name)
}

func (t target) String() string {
	return fmt.Sprintf("the %s %s%s", t.kind, cmp.Or(t.name, "of "+t.pkg), phrase.If(t.namespace != "", " in "+t.namespace))
}

// object returns the shell word that names a target to kubectl.
func (w *writer) object(t target) string {
	w.names(t.namespace, t.name)
	switch {
	case t.name == "" && t.kind == subscriptionKind:
		return `"$(` + call("subscription_to", w.texts(t.namespace, t.pkg)...) + `)"`
	case t.name == "":
		return `"$(` + call("extension_for", w.texts(t.pkg)...) + `)"`
	case t.kind == subscriptionKind:
		return shellescape.Quote(kubectl.Subscription + "/" + t.name)
	}
	return shellescape.Quote(strings.ToLower(t.kind) + "/" + t.name)
}

// The fields that a plan sets.
const (
	channelField     = "spec.channel"
	approvalField    = "spec.installPlanApproval"
	startingCSVField = "spec.startingCSV"
	channelsField    = "spec.source.catalog.channels"
	versionField     = "spec.source.catalog.version"
)

// A setting is a new value for one field.
type setting struct {
	target
	field string
	// from is the value before, where that is known. An empty value removes the field.
	from, value string
	// restores is set where the value may be the one from before the plan.
	restores bool
}

func settingsOf(action Action) []setting {
	var all []setting
	switch a := action.(type) {
	case ChangeChannel:
		all = append(all, setting{target: a.Subscription.target(), field: channelField, from: a.From, value: a.To})
	case Pin:
		all = append(all, setting{target: a.Subscription.target(), field: startingCSVField, value: a.StartingCSV})
	case SetApproval:
		all = append(all, setting{target: a.Subscription.target(), field: approvalField, value: string(a.Approval), restores: true})
	case Subscribe:
		if a.Channel != "" {
			all = append(all, setting{target: a.Subscription.target(), field: channelField, value: a.Channel})
		}
		if a.Approval == cluster.Manual {
			all = append(all, setting{target: a.Subscription.target(), field: approvalField, value: string(a.Approval)})
		}
	case SwitchCatalog:
		if a.Image != "" {
			all = append(all, setting{target: a.target(), field: a.imageField(), value: a.Image})
		}
	case SetExtensionChannels:
		all = append(all, setting{target: a.Extension.target(), field: channelsField, from: jsonList(a.From), value: jsonList(a.To)})
	case SetExtensionVersion:
		all = append(all, setting{target: a.Extension.target(), field: versionField, value: a.Version, restores: true})
	case CreateExtension:
		if a.Version != "" {
			all = append(all, setting{target: a.Extension.target(), field: versionField, value: a.Version})
		}
	case ExtensionRound:
		for _, b := range a.Bundles {
			if b.Pinned {
				all = append(all, setting{target: b.Extension.target(), field: versionField, value: b.Version})
			}
		}
	}
	return all
}

func jsonList(items []string) string { return phrase.If(len(items) > 0, kubectl.JSON(items)) }

// apply makes the settings, or has a person make those that a tool would undo.
func (w *writer) apply(settings []setting) Task {
	var task Task
	var checks []string
	for _, s := range settings {
		if s.managedBy.Tool != "" {
			task.ByPerson, checks = append(task.ByPerson, s.inGit()), append(checks, w.onField("expect_field", s))
			continue
		}
		if s.from != "" {
			task.Commands = append(task.Commands, w.onField("expect_field", s, s.from))
		}
		task.Commands = append(task.Commands, w.onField("set_field", s))
	}
	if task.Check = strings.Join(checks, " && "); len(checks) > 1 {
		task.Check = "{ " + task.Check + "; }"
	}
	return task
}

// onField calls set_field or expect_field, so that it does nothing once the plan has gone on.
// The values are accepted besides the setting's own.
func (w *writer) onField(function string, s setting, values ...string) string {
	later, passed := w.signsOfPassing(s)
	values = group.Distinct(slices.Concat(values, []string{s.value}, later))
	if function == "set_field" && len(values) > 1 {
		values = slices.Insert(values, 1, "unless")
	}
	return unless(passed, call(function, s.namespace)+" "+w.object(s.target)+" "+call(s.field, w.texts(values...)...))
}

// signsOfPassing returns the values that later actions give to the same field. Where the plan puts
// the old value back, the field does not tell before from after. The test is then for all that
// happens in between.
func (w *writer) signsOfPassing(s setting) (values []string, test string) {
	var lastRound, lastUpgrade string
	for _, action := range w.actions[w.at:] {
		for _, later := range settingsOf(action) {
			switch {
			case !later.is(s.target) || later.field != s.field || later.value == s.value:
			case !later.restores && later.value != s.from:
				values = append(values, later.value)
			case test == "":
				test = strings.Join(group.Filter([]string{lastRound, lastUpgrade}, func(t string) bool { return t != "" }), " && ")
			}
		}
		switch a := action.(type) {
		case Round:
			if s.kind == subscriptionKind && a.Namespace == s.namespace {
				lastRound = w.inNamespace("reached", a.Namespace, a.Bundles[0].CSV)
			}
		case ExtensionRound:
			for _, b := range a.Bundles {
				if b.Extension.target().is(s.target) {
					lastRound = w.onExtension("extension_reached", b.Extension, b.Name)
				}
			}
		case UpgradeCluster:
			lastUpgrade = a.reachedTest()
		}
	}
	return values, test
}

// inGit says what to change in the source from which a tool keeps the object.
func (s setting) inGit() Instruction {
	where, field, value := "its manifest", s.field, s.value
	if s.managedBy.Kind == operatorPolicyKind && s.kind == subscriptionKind {
		// That policy holds the Subscription's spec, except for the approval, which it derives.
		where, field = "the OperatorPolicy", strings.Replace(field, "spec.", "spec.subscription.", 1)
		if s.field == approvalField {
			field, value = "spec.upgradeApproval", strings.Replace(value, string(cluster.Manual), "None", 1)
		}
	}
	text := fmt.Sprintf("%s manages %s, and would undo a patch. In git, ", managerText(s.managedBy), s.target)
	if value == "" {
		return Instruction{Text: text + fmt.Sprintf("remove %s from %s, and let that sync.", field, where)}
	}
	if s.field != channelsField {
		value = kubectl.JSON(value)
	}
	return Instruction{Text: text + fmt.Sprintf("set this in %s, and let that sync:", where), Sample: nested(field, value)}
}

func managerText(m cluster.Manager) string {
	if m.Name == "" {
		return string(m.Tool)
	}
	return fmt.Sprintf("%s (%s %s%s)", m.Tool, m.Kind, phrase.If(m.Namespace != "", m.Namespace+"/"), m.Name)
}

// nested returns the lines of YAML that give a field its value.
func nested(field, value string) []string {
	var lines []string
	for depth, key := range strings.Split(field, ".") {
		lines = append(lines, strings.Repeat("  ", depth)+key+":")
	}
	lines[len(lines)-1] += " " + value
	return lines
}

// manifest returns the lines of the ClusterExtension, with capitals for what a person must choose.
func (c CreateExtension) manifest() []string {
	lines := []string{
		"apiVersion: olm.operatorframework.io/v1",
		"kind: ClusterExtension",
		"metadata:",
		"  name: " + kubectl.JSON(cmp.Or(c.Extension.Name, c.Extension.Package)),
		"spec:",
		"  namespace: " + kubectl.JSON(cmp.Or(c.Extension.Namespace, "NAMESPACE")),
		"  serviceAccount:",
		`    name: "SERVICE-ACCOUNT"`,
		"  source:",
		"    sourceType: Catalog",
		"    catalog:",
	}
	add := func(wanted bool, key, value string) {
		if wanted {
			lines = append(lines, "      "+key+": "+value)
		}
	}
	add(true, "packageName", kubectl.JSON(c.Extension.Package))
	add(len(c.Channels) > 0, "channels", kubectl.JSON(c.Channels))
	add(c.Version != "", "version", kubectl.JSON(c.Version))
	add(c.SelfCertified, "upgradeConstraintPolicy", "SelfCertified")
	add(len(c.Catalogs) > 0, "selector",
		"{matchExpressions: [{key: olm.operatorframework.io/metadata.name, operator: In, values: "+kubectl.JSON(c.Catalogs)+"}]}")
	return lines
}
