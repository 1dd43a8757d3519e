package runbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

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
	// isJSON is set where the value is a list or an object.
	isJSON bool
	// restores is set where the value may be the one from before the plan.
	restores bool
}

func settingsOf(action Action) []setting {
	var all []setting
	switch a := action.(type) {
	case change:
		all = a.settings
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
			all = append(all, setting{target: a.target(), field: a.OLM.Words().CatalogImageField, value: a.Image})
		}
	case SetExtensionChannels:
		all = append(all, setting{target: a.Extension.target(), field: channelsField, from: jsonList(a.From), value: jsonList(a.To), isJSON: true})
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
	if len(checks) > 0 {
		task.Check = together(checks...)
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
	if s.managedBy.Kind == operatorPolicyKind && s.kind == groupKind {
		where, field = "the OperatorPolicy", strings.Replace(field, "spec.", "spec.operatorGroup.", 1)
	}
	text := s.management() + ", and would undo a patch. " + phrase.If(s.managedBy.Unsure, "If it does not, make the change on the cluster. ") + "In git, "
	if value == "" {
		return Instruction{Text: text + fmt.Sprintf("remove %s from %s, and let that sync.", field, where)}
	}
	if !s.isJSON {
		value = kubectl.JSON(value)
	}
	return Instruction{Text: text + fmt.Sprintf("set this in %s, and let that sync:", where), Sample: nested(field, value)}
}

// management says which tool manages the target.
func (t target) management() string {
	m := t.managedBy
	own := fmt.Sprintf(" (%s %s%s)", m.Kind, phrase.If(m.Namespace != "", m.Namespace+"/"), m.Name)
	return fmt.Sprintf("%s%s %s %s", m.Tool, phrase.If(m.Name != "", own), m.Verb(), t)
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
