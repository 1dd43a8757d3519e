package runbook

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

// A command is the links of one && list. It needs no function and no variable from another, and
// whatever it destroys, it first tests what that depends on.
type command []string

func (c command) String() string { return strings.Join(c, " && ") }

// single returns a command for each link.
func single(links ...string) []command {
	return group.Map(links, func(link string) command { return command{link} })
}

// Commands returns lines that carry out an action once, each of which stands alone. Whoever runs
// them stops at the first that fails. Unlike a Book, they do not know whether the plan has gone past them.
func Commands(action Action) []string { return group.Map(commandsOf(action), command.String) }

func commandsOf(action Action) []command {
	switch a := action.(type) {
	case interface{ commands() []command }:
		return a.commands()
	case Subscribe:
		return single(a.create())
	case CreateExtension:
		return nil // It needs a ServiceAccount, which only a person can choose.
	}
	return settingCommands(settingsOf(action))
}

// settingCommands patches each object once. For one that a tool keeps from git, it fails until the change has come from there.
func settingCommands(settings []setting) []command {
	var links []string
	for _, ofObject := range group.By(settings, func(s setting) target { return s.target }) {
		if ofObject[0].managedBy.Tool == "" {
			links = append(links, patchCommand(ofObject...))
			continue
		}
		for _, s := range ofObject {
			links = append(links, unless(s.has(s.field, s.value), asFailure(s.inGit())))
		}
	}
	return single(links...)
}

// asFailure returns a link that prints some instructions, and fails.
func asFailure(instructions ...Instruction) string {
	words := []string{`%s\n`}
	for _, each := range instructions {
		words = slices.Concat(words, []string{each.Text}, each.Commands, each.Sample)
	}
	return "{ " + call("printf", words...) + " >&2; false; }"
}

// untilItPrints returns a command that waits, for at most ten minutes, until another has some output.
func untilItPrints(command string) string { return nudgeUntilItPrints("", command) }

// nudgeUntilItPrints also runs nudge, unless that is empty, at the start of the wait and every 20 seconds.
func nudgeUntilItPrints(nudge, command string) string {
	if nudge != "" {
		nudge = "[ $((i % 10)) != 1 ] || " + nudge + "; "
	}
	return fmt.Sprintf(`for i in $(seq 300); do [ -z "$(%s)" ] || break; %ssleep 2; done`, command, nudge)
}

// findWaitingPlans returns a command that prints the plans that wait for approval of exactly these CSVs, or with none given, of any.
func findWaitingPlans(namespace string, csvs []string) string {
	if len(csvs) == 0 {
		return kubectl.Field(namespace, kubectl.InstallPlan, "{.items[?(@.spec.approved==false)].metadata.name}")
	}
	template := fmt.Sprintf(`{{range .items}}{{$ours := eq (len .spec.clusterServiceVersionNames) %d}}`+
		`{{range .spec.clusterServiceVersionNames}}{{if not (eq . %s)}}{{$ours = false}}{{end}}{{end}}`+
		`{{if and $ours .status (not .spec.approved)}}{{.metadata.name}} {{end}}{{end}}`,
		len(csvs), strings.Join(group.Map(csvs, strconv.Quote), " "))
	return kubectl.Command(namespace, "get", kubectl.InstallPlan, "-o", "go-template="+template)
}

// approveFound approves the plans that another command prints.
func approveFound(namespace, find string) string {
	return kubectl.On(find, namespace, "patch", kubectl.InstallPlan, "--type", "merge", "-p", `{"spec":{"approved":true}}`)
}

// wakeCommand has OLM resolve a Subscription's namespace.
func wakeCommand(subscription target) string {
	return subscription.run("annotate", "--overwrite") + ` "olmsim/woken=$(date +%s)"`
}

func (r Round) commands() []command {
	if r.Passing {
		return single(kubectl.Command(r.Namespace, "get", kubectl.CSV))
	}
	links := group.Map(r.narrowing(), func(b Bundle) string { return b.testResources(r.Namespace).orStop() })
	// Once is not enough: OLM may resolve before it has deleted the CSV of the round before, and then sleep.
	var wake string
	if first := r.Bundles[0]; first.Subscription.Name != "" && !first.Generated {
		wake = wakeCommand(first.Subscription.target())
	}
	if r.NeedsApproval {
		find := findWaitingPlans(r.Namespace, csvsOf(r.Bundles))
		links = append(links, nudgeUntilItPrints(wake, find), approveFound(r.Namespace, find))
	}
	needsRepair := slices.ContainsFunc(r.Bundles, Bundle.NeedsRepair)
	for _, b := range r.Bundles {
		links = append(links, untilCreated(r.Namespace, b.CSV, phrase.If(!r.NeedsApproval, wake)))
		if !needsRepair {
			links = append(links, untilPhase(r.Namespace, b.CSV, "Succeeded"))
		}
	}
	return single(links...)
}

func untilCreated(namespace, csv, nudge string) string {
	return nudgeUntilItPrints(nudge, csvTarget(namespace, csv).run("get", "--ignore-not-found", "-o", "name"))
}

func untilPhase(namespace, csv, phase string) string {
	return kubectl.WaitFor(namespace, csvTarget(namespace, csv).object(), ".status.phase", phase)
}

func (r Repair) commands() []command {
	b := r.Bundle
	commands := single(untilCreated(r.Namespace, b.CSV, ""))
	if b.DeleteReplaced { // Its Deployments go with it.
		remove := command{csvTarget(r.Namespace, b.CSV).exists(), kubectl.Delete(r.Namespace, csvTarget(r.Namespace, b.Replaces).object())}
		commands = append(commands, r.saving().command(), remove)
	} else {
		commands = append(commands, command{untilPhase(r.Namespace, b.Replaces, "Replacing")})
		commands = append(commands, deleteDeployments(r.Namespace, "olm.owner="+b.Replaces, b.Deployments)...)
	}
	return append(commands, command{untilPhase(r.Namespace, b.CSV, "Succeeded")})
}

// deleteDeployments deletes those of some Deployments that have the labels of a selector.
func deleteDeployments(namespace, selector string, names []string) []command {
	return group.Map(names, func(name string) command {
		return command{kubectl.Command(namespace, "delete", "deployment", "--field-selector", "metadata.name="+name, "-l", selector)}
	})
}

func (d DeletePlan) commands() []command {
	if d.Name != "" {
		plan := target{kind: "InstallPlan", namespace: d.Namespace, name: d.Name}
		approved := "approved=$(" + plan.run("get", "--ignore-not-found", "-o", "jsonpath={.spec.approved}") + ")"
		return []command{{approved, unless(`[ "$approved" != false ]`, kubectl.Delete(d.Namespace, plan.object()))}}
	}
	remove := kubectl.On(`echo "$plans"`, d.Namespace, "delete", kubectl.InstallPlan)
	return []command{{"plans=$(" + findWaitingPlans(d.Namespace, d.Bundles) + ")", unless(`[ -z "$plans" ]`, remove)}}
}

func (s SwitchCatalog) commands() []command {
	if s.Image != "" {
		return settingCommands(settingsOf(s))
	}
	switched := s.target().run("get", "-o", "jsonpath={."+s.OLM.Words().CatalogImageField+"}") + " | " + call("grep", "-Eq", "[^0-9]"+regexp.QuoteMeta(s.Minor)+"([^0-9]|$)")
	return single(unless(switched, asFailure(s.askForImage())))
}

func (r ExtensionRound) commands() []command {
	commands := settingCommands(settingsOf(r))
	for _, b := range r.Bundles {
		if b.Extension.Name != "" && !b.Passing && len(b.Deployments) == 0 {
			commands = append(commands, command{kubectl.WaitFor("", b.Extension.target().object(), ".status.install.bundle.name", b.Name)})
		}
	}
	return append(commands, command{kubectl.Command("", "get", "clusterextension")})
}

func (r ExtensionRepair) commands() []command {
	return deleteDeployments(r.Bundle.Extension.Namespace, "olm.operatorframework.io/owner-kind=ClusterExtension", r.Bundle.Deployments)
}
