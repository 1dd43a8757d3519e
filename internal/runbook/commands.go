package runbook

import (
	"cmp"
	"slices"
	"strconv"

	"al.essio.dev/pkg/shellescape"

	"github.com/olmsim/olmsim/internal/wording/kubectl"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Commands returns the shell commands that carry out an action.
func Commands(action Action) []string {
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

func (s Subscription) patch(spec kubectl.SubscriptionSpec) string {
	if s.Name != "" {
		return kubectl.PatchSubscription(s.Namespace, s.Name, spec)
	}
	find := kubectl.Command(s.Namespace, "get", kubectl.Subscription, "-o", "jsonpath={.items[?(@.spec.name=="+strconv.Quote(s.Package)+")].metadata.name}")
	return kubectl.On(find, s.Namespace, "patch", kubectl.Subscription, "--type", "merge", "-p", `{"spec":`+kubectl.JSON(spec)+`}`)
}

func (r Round) commands() []string {
	if r.Passing {
		return []string{kubectl.Command(r.Namespace, "get", kubectl.CSV)}
	}
	var commands []string
	if r.NeedsApproval {
		template := "go-template={{range $p := .items}}{{range .spec.clusterServiceVersionNames}}" +
			"{{if and (eq . " + strconv.Quote(r.Bundles[0].CSV) + ") (not $p.spec.approved)}}{{$p.metadata.name}} {{end}}{{end}}{{end}}"
		find := kubectl.Command(r.Namespace, "get", kubectl.InstallPlan, "-o", template)
		commands = append(commands, kubectl.On(find, r.Namespace, "patch", kubectl.InstallPlan, "--type", "merge", "-p", `{"spec":{"approved":true}}`))
	}
	if slices.ContainsFunc(r.Bundles, Bundle.NeedsRepair) {
		return commands
	}
	return append(commands, waitFor(r.Namespace, r.Bundles...))
}

func waitFor(namespace string, bundles ...Bundle) string {
	words := []string{"--for=jsonpath={.status.phase}=Succeeded"}
	for _, b := range bundles {
		words = append(words, kubectl.Object{Resource: kubectl.CSV, Name: b.CSV}.String())
	}
	return "until " + kubectl.Command(namespace, "wait", words...) + "; do sleep 10; done"
}

func (r Repair) commands() []string {
	commands := deleteDeployments(r.Namespace, r.Bundle.Deployments)
	if r.Bundle.DeleteReplaced {
		commands = append(commands, kubectl.Delete(r.Namespace, kubectl.Object{Resource: kubectl.CSV, Name: r.Bundle.Replaces}))
	}
	return append(commands, waitFor(r.Namespace, r.Bundle))
}

func deleteDeployments(namespace string, names []string) []string {
	var commands []string
	for _, name := range names {
		commands = append(commands, kubectl.Delete(namespace, kubectl.Object{Resource: "deployment", Name: name}))
	}
	return commands
}

func (s Subscribe) commands() []string {
	spec := cluster.Subscription{Package: s.Subscription.Package, Name: s.Subscription.Name, Channel: s.Channel,
		StartingCSV: s.StartingCSV, Approval: s.Approval, SourceNamespace: s.SourceNamespace}
	return []string{kubectl.CreateSubscription(s.Subscription.Namespace, spec, s.Source)}
}

func (d DeletePlan) commands() []string {
	if d.Name != "" {
		return []string{kubectl.Delete(d.Namespace, kubectl.Object{Resource: kubectl.InstallPlan, Name: d.Name})}
	}
	find := kubectl.Command(d.Namespace, "get", kubectl.InstallPlan, "-o", "jsonpath={.items[?(@.spec.approved==false)].metadata.name}")
	return []string{kubectl.On(find, d.Namespace, "delete", kubectl.InstallPlan)}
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
	return []string{"oc adm upgrade channel " + shellescape.Quote("stable-"+u.To), "oc adm upgrade --to-latest=true"}
}

func (r ExtensionRound) commands() []string {
	var commands []string
	for _, b := range r.Bundles {
		if b.Pinned {
			commands = append(commands, b.Extension.setVersion(b.Version))
		}
	}
	return append(commands, kubectl.Command("", "get", "clusterextension"))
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
		return kubectl.Merge("", kubectl.Object{Resource: "clusterextension", Name: e.Name}, patch)
	}
	find := kubectl.Command("", "get", "clusterextension", "-o", "jsonpath={.items[?(@.spec.source.catalog.packageName=="+strconv.Quote(e.Package)+")].metadata.name}")
	return kubectl.On(find, "", "patch", "clusterextension", "--type", "merge", "-p", patch)
}
