package plan

import (
	"cmp"
	"fmt"
	"strconv"

	"al.essio.dev/pkg/shellescape"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/internal/wording/kubectl"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// quote writes strings, and lists of them, as JSON.
func quote[T string | []string](value T) string {
	text, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return string(text)
}

// patch changes fields of a member's subscription, or of its extension's catalog source. The object
// is found by its package, since OLM names those of dependencies itself.
func (u *unit) patch(m member, fields string) string {
	if u.v1 {
		find := kubectl.Command("", "get", "clusterextension", "-o", "jsonpath={.items[?(@.spec.source.catalog.packageName=="+strconv.Quote(m.pkg)+")].metadata.name}")
		return kubectl.On(find, "", "patch", "clusterextension", "--type", "merge", "-p", `{"spec":{"source":{"catalog":{`+fields+`}}}}`)
	}
	words := []string{"--type", "merge", "-p", `{"spec":{` + fields + `}}`}
	if s := u.subscription(m); s.Position.File != "" {
		name := kubectl.Object{Resource: kubectl.Subscription, Name: cmp.Or(s.Name, s.Package)}
		return kubectl.Command(u.base.Namespace, "patch", append([]string{name.String()}, words...)...)
	}
	find := kubectl.Command(u.base.Namespace, "get", kubectl.Subscription, "-o", "jsonpath={.items[?(@.spec.name=="+strconv.Quote(m.pkg)+")].metadata.name}")
	return kubectl.On(find, u.base.Namespace, "patch", kubectl.Subscription, words...)
}

func (u *unit) channelCommand(m member) string {
	if u.v1 {
		return u.patch(m, `"channels":`+quote(m.channels()))
	}
	return u.patch(m, `"channel":`+quote(m.channel))
}

// exists reports whether a member is on the cluster before the plan starts.
func (u *unit) exists(m member) bool {
	if u.v1 {
		return m.installed != nil || u.extension(m).Position.File != ""
	}
	return m.installed != nil || u.subscription(m).Position.File != ""
}

// settings creates or pins the members that differ between two states. At the start it also creates
// those that were asked for, with no pin.
func (t *teller) settings(before, after state, atStart bool) {
	stale := false
	for i, m := range after.members {
		known := i < len(before.members)
		switch end := t.path[len(t.path)-1]; {
		case end.members[i].installed == nil: // Nobody should ask for what can never be installed.
		case t.v1 && atStart && !t.exists(m):
			text := "Create a ClusterExtension for " + m.pkg
			if t.gated {
				text += fmt.Sprintf(", pinned to the version of its first round, since %s", t.gateReason)
			}
			t.add(Setting, text)
		case t.v1:
		case !known || atStart && !t.exists(m):
			keeper, _ := t.gatekeeper()
			t.subscribe(m, t.gated && m.pkg == keeper.pkg || t.subscription(m).Approval == cluster.Manual)
			stale = stale || !known
		case m.pin != before.members[i].pin:
			t.add(Setting, fmt.Sprintf("Set the startingCSV of %s to %s", m.pkg, m.pin), t.patch(m, `"startingCSV":`+quote(m.pin)))
			stale = true
		}
	}
	if stale {
		t.add(Setting, "Delete any waiting InstallPlan, so that OLM makes one with these settings", t.dropCommand())
	}
}

func (t *teller) subscribe(m member, manual bool) {
	source := t.source(m.catalog).Object
	text := "Subscribe to " + resolver.Subscription{Subscription: t.subscription(m)}.String()
	spec := fmt.Sprintf(`"name":%s,"source":%s,"sourceNamespace":%s`, quote(m.pkg), quote(source.Name), quote(t.catalogNamespace(source)))
	if m.channel != "" {
		spec += `,"channel":` + quote(m.channel)
	}
	var with []string
	if m.pin != "" {
		with, spec = append(with, "startingCSV "+m.pin), spec+`,"startingCSV":`+quote(m.pin)
	}
	if manual {
		with, spec = append(with, "Manual approval"), spec+`,"installPlanApproval":"Manual"`
	}
	if len(with) > 0 {
		text += " with " + phrase.And(with)
	}
	if manual && t.gateReason != "" {
		text += ", since " + t.gateReason
	}
	t.add(Setting, text, kubectl.Create(t.base.Namespace,
		`{"apiVersion":"operators.coreos.com/v1alpha1","kind":"Subscription","metadata":{"name":`+quote(m.pkg)+`},"spec":{`+spec+`}}`))
}

// catalogNamespace assumes the usual place of global catalogs.
func (w *world) catalogNamespace(c cluster.Catalog) string {
	if w.Stages[0].Profile.OpenShiftVersion.IsZero() {
		return cmp.Or(c.Namespace, "olm")
	}
	return cmp.Or(c.Namespace, "openshift-marketplace")
}

func (u *unit) dropCommand() string {
	find := kubectl.Command(u.base.Namespace, "get", "installplan", "-o", "jsonpath={.items[?(@.spec.approved==false)].metadata.name}")
	return kubectl.On(find, u.base.Namespace, "delete", "installplan")
}

// upgradeSteps takes the cluster and its catalogs from a stage to the next.
func (w *world) upgradeSteps(p *Plan, stage int) []Step {
	from, to := p.Clusters[stage], p.Clusters[stage+1]
	upgrade := Step{Kind: ClusterUpgrade, Stage: stage, From: from.Minor(), To: to.Minor(), Text: "Upgrade the cluster to " + to.String()}
	if upgrade.Commands = []string{"kubectl version"}; to.IsOpenShift() {
		upgrade.Commands = []string{"oc adm upgrade channel " + shellescape.Quote("stable-"+to.Minor()), "oc adm upgrade --to-latest=true"}
	}
	var switches []Step
	var following []string
	for i, c := range w.Stages[stage+1].Catalogs {
		switch source := w.source(c.Name); {
		case c == w.Stages[stage].Catalogs[i]:
		case source.Follows:
			following = append(following, source.Object.Name)
		default:
			switches = append(switches, Step{Kind: CatalogSwitch, Stage: stage + 1, Name: c.Name, From: from.Minor(), To: to.Minor(),
				Text:     fmt.Sprintf("Switch the catalog %s to its image for %s", source.Object.Name, to.Minor()),
				Commands: []string{w.switchCommand(source.Object, cmp.Or(source.image(stage+1), "IMAGE-FOR-"+to.Minor()))}})
		}
	}
	if len(following) > 0 {
		upgrade.Text += fmt.Sprintf("; %s %s with it", phrase.And(following), phrase.Agree(len(following), "switches", "switch"))
	}
	return append([]Step{upgrade}, switches...)
}

func (w *world) switchCommand(c cluster.Catalog, image string) string {
	if w.v1 {
		return kubectl.Command("", "patch", "clustercatalog/"+c.Name, "--type", "merge", "-p", `{"spec":{"source":{"image":{"ref":`+quote(image)+`}}}}`)
	}
	return kubectl.Command(w.catalogNamespace(c), "patch", "catalogsource/"+c.Name, "--type", "merge", "-p", `{"spec":{"image":`+quote(image)+`}}`)
}

func packageOf(b *catalog.Bundle) string { return cmp.Or(b.Package, b.Name) }
