package runbook

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/wording/kubectl"
)

// Commands returns lines that carry out an action once, each of which stands alone. Unlike a Book,
// they neither check the cluster's state nor know whether their work is done.
func Commands(action Action) []string {
	if managed := group.Filter(settingsOf(action), func(s setting) bool { return s.managedBy.Tool != "" }); len(managed) > 0 {
		return group.Map(managed, func(s setting) string { return s.inGit().asFailure() })
	}
	switch a := action.(type) {
	case Round:
		return a.commands()
	case Repair:
		return a.commands()
	case ChangeChannel:
		return []string{a.Subscription.patch(kubectl.SubscriptionSpec{Channel: a.To})}
	case Subscribe:
		return a.commands()
	case Pin:
		return []string{a.Subscription.patch(kubectl.SubscriptionSpec{StartingCSV: &a.StartingCSV})}
	case SetApproval:
		return []string{a.Subscription.patch(kubectl.SubscriptionSpec{Approval: a.Approval})}
	case DeletePlan:
		return a.commands()
	case MigrateCRD:
		show := kubectl.Command("", "get", "crd/"+a.CRD, "-o", "jsonpath={.status.storedVersions}")
		return append([]string{show}, kubectl.Migrate(a.CRD, a.Storage, a.Keep)...)
	case SwitchCatalog:
		return a.commands()
	case UpgradeCluster:
		return a.commands()
	case ExtensionRound:
		return a.commands()
	case ExtensionRepair:
		return deleteDeployments(a.Bundle.Extension.Namespace, a.Bundle.Deployments)
	case SetExtensionVersion:
		return []string{a.Extension.setVersion(a.Version)}
	case SetExtensionChannels:
		return []string{a.Extension.patch(`{"channels":` + kubectl.JSON(a.To) + `}`)}
	}
	return nil // A ClusterExtension needs a ServiceAccount, which only a person can choose.
}

// asFailure returns a command that prints the instruction, and fails.
func (i Instruction) asFailure() string {
	return call("printf", append([]string{`%s\n`, i.Text}, i.Sample...)...) + " >&2; false"
}

func (s Subscription) patch(spec kubectl.SubscriptionSpec) string {
	if s.Name != "" {
		return kubectl.PatchSubscription(s.Namespace, s.Name, spec)
	}
	find := kubectl.Command(s.Namespace, "get", kubectl.Subscription, "-o", "jsonpath={.items[?(@.spec.name=="+strconv.Quote(s.Package)+")].metadata.name}")
	return kubectl.On(find, s.Namespace, "patch", kubectl.Subscription, "--type", "merge", "-p", `{"spec":`+kubectl.JSON(spec)+`}`)
}

// untilItPrints returns a command that waits, for at most ten minutes, until another has some output.
func untilItPrints(command string) string {
	return fmt.Sprintf(`for _ in $(seq 300); do [ -z "$(%s)" ] || break; sleep 2; done`, command)
}

// findWaitingPlan returns a command that prints the plans that wait for approval of exactly these CSVs.
func findWaitingPlan(namespace string, csvs []string) string {
	template := fmt.Sprintf(`{{range .items}}{{$ours := eq (len .spec.clusterServiceVersionNames) %d}}`+
		`{{range .spec.clusterServiceVersionNames}}{{if not (eq . %s)}}{{$ours = false}}{{end}}{{end}}`+
		`{{if and $ours .status (not .spec.approved)}}{{.metadata.name}} {{end}}{{end}}`,
		len(csvs), strings.Join(group.Map(csvs, strconv.Quote), " "))
	return kubectl.Command(namespace, "get", kubectl.InstallPlan, "-o", "go-template="+template)
}

func (r Round) commands() []string {
	if r.Passing {
		return []string{kubectl.Command(r.Namespace, "get", kubectl.CSV)}
	}
	var commands []string
	if first := r.Bundles[0]; first.Subscription.Name != "" && !first.Generated {
		commands = append(commands, kubectl.Wake(r.Namespace, first.Subscription.Name))
	}
	if r.NeedsApproval {
		find := findWaitingPlan(r.Namespace, csvsOf(r.Bundles))
		commands = append(commands, untilItPrints(find),
			kubectl.On(find, r.Namespace, "patch", kubectl.InstallPlan, "--type", "merge", "-p", `{"spec":{"approved":true}}`))
	}
	if slices.ContainsFunc(r.Bundles, Bundle.NeedsRepair) {
		return commands
	}
	for _, b := range r.Bundles {
		commands = append(commands, untilCreated(r.Namespace, b.CSV), untilPhase(r.Namespace, b.CSV, "Succeeded"))
	}
	return commands
}

func csvNamed(name string) kubectl.Object { return kubectl.Object{Resource: kubectl.CSV, Name: name} }

func untilCreated(namespace, csv string) string {
	return untilItPrints(kubectl.Command(namespace, "get", csvNamed(csv).String(), "--ignore-not-found", "-o", "name"))
}

func untilPhase(namespace, csv, phase string) string {
	return kubectl.WaitFor(namespace, csvNamed(csv), ".status.phase", phase)
}

func (r Repair) commands() []string {
	b := r.Bundle
	commands := []string{untilCreated(r.Namespace, b.CSV)}
	if b.DeleteReplaced {
		commands = append(commands, kubectl.Delete(r.Namespace, csvNamed(b.Replaces))) // Its Deployments go with it.
	} else {
		commands = append(append(commands, untilPhase(r.Namespace, b.Replaces, "Replacing")), deleteDeployments(r.Namespace, b.Deployments)...)
	}
	return append(commands, untilPhase(r.Namespace, b.CSV, "Succeeded"))
}

func deleteDeployments(namespace string, names []string) []string {
	return group.Map(names, func(name string) string {
		return kubectl.Delete(namespace, kubectl.Object{Resource: "deployment", Name: name})
	})
}

func (d DeletePlan) commands() []string {
	if d.Name != "" {
		return []string{kubectl.Delete(d.Namespace, kubectl.Object{Resource: kubectl.InstallPlan, Name: d.Name}) + " --ignore-not-found"}
	}
	find := kubectl.Command(d.Namespace, "get", kubectl.InstallPlan, "-o", "jsonpath={.items[?(@.spec.approved==false)].metadata.name}")
	return []string{fmt.Sprintf(`for plan in $(%s); do %s "$plan"; done`, find, kubectl.Command(d.Namespace, "delete", kubectl.InstallPlan))}
}

func (s SwitchCatalog) commands() []string {
	image := kubectl.JSON(cmp.Or(s.Image, "IMAGE-FOR-"+s.Minor))
	if s.V1 {
		return []string{kubectl.Merge("", kubectl.Object{Resource: "clustercatalog", Name: s.Name}, `{"spec":{"source":{"image":{"ref":`+image+`}}}}`)}
	}
	return []string{kubectl.Merge(s.Namespace, kubectl.Object{Resource: "catalogsource", Name: s.Name}, `{"spec":{"image":`+image+`}}`)}
}

func (u UpgradeCluster) commands() []string {
	if !u.OpenShift {
		return []string{"kubectl version"}
	}
	const wait = `oc wait clusterversion/version --timeout=4h --for=jsonpath='{.status.history[0].%s}'=%s`
	return []string{
		u.channelCommand(),
		showGates,
		u.startCommand() + " && " + fmt.Sprintf(wait, "version", `"$version"`) + " && " + fmt.Sprintf(wait, "state", "Completed"),
	}
}

func (r ExtensionRound) commands() []string {
	var commands []string
	for _, b := range r.Bundles {
		if b.Pinned {
			commands = append(commands, b.Extension.setVersion(b.Version))
		}
		if b.Extension.Name != "" && !b.Passing && len(b.Deployments) == 0 {
			commands = append(commands, kubectl.WaitFor("", b.Extension.object(), ".status.install.bundle.name", b.Name))
		}
	}
	return append(commands, kubectl.Command("", "get", "clusterextension"))
}

func (e Extension) object() kubectl.Object {
	return kubectl.Object{Resource: "clusterextension", Name: e.Name}
}

func (e Extension) setVersion(version string) string {
	if version == "" {
		return e.patch(`{"version":null}`)
	}
	return e.patch(`{"version":` + kubectl.JSON(version) + `}`)
}

// patch merges some JSON into spec.source.catalog.
func (e Extension) patch(source string) string {
	patch := `{"spec":{"source":{"catalog":` + source + `}}}`
	if e.Name != "" {
		return kubectl.Merge("", e.object(), patch)
	}
	find := kubectl.Command("", "get", "clusterextension", "-o", "jsonpath={.items[?(@.spec.source.catalog.packageName=="+strconv.Quote(e.Package)+")].metadata.name}")
	return kubectl.On(find, "", "patch", "clusterextension", "--type", "merge", "-p", patch)
}
