package runbook

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

// A repairAction is one that only remedies take. Its task has the same commands, and differs only
// where it waits, or where it must know that its work is done.
type repairAction interface {
	Action
	commands() []command
	task(w *writer) Task
}

func (save) isAction()       {}
func (perform) isAction()    {}
func (scripted) isAction()   {}
func (change) isAction()     {}
func (byPerson) isAction()   {}
func (renew) isAction()      {}
func (remove) isAction()     {}
func (getRelease) isAction() {}

func linksOf(commands []command) []string { return slices.Concat(commands...) }

// A perform is commands that do no harm if they are run again.
type perform []command

func (p perform) commands() []command { return p }
func (p perform) task(*writer) Task   { return Task{Commands: linksOf(p)} }

// A scripted action is a call of a script's function, whose arguments are names. Without a script the
// commands stand in for it. There are none for a test that the cluster is as it was diagnosed.
type scripted struct {
	function  string
	arguments []string
	instead   []command
}

func (s scripted) commands() []command { return s.instead }

func (s scripted) task(w *writer) Task {
	return Task{Commands: []string{call(s.function, w.names(s.arguments...)...)}}
}

// A change sets some fields of one object at once, so that OLM never acts on half of them.
type change struct {
	settings []setting
	// variable, if set, is the one from which the shell fills in its own name among the values.
	variable string
}

func (c change) commands() []command {
	if c.variable == "" {
		return settingCommands(c.settings)
	}
	if s := c.settings[len(c.settings)-1]; s.managedBy.Tool != "" {
		return single(asFailure(s.inGit()))
	}
	before, after, _ := strings.Cut(patchCommand(c.settings...), `"`+c.variable+`"`)
	return single(before + `"'"${` + c.variable + `:?}"'"` + after)
}

func (c change) task(w *writer) Task {
	if c.variable != "" {
		return Task{Commands: linksOf(c.commands())}
	}
	if c.settings[0].managedBy.Tool != "" {
		return w.apply(c.settings)
	}
	var expectations []string
	for _, s := range c.settings {
		if s.from != "" {
			expectations = append(expectations, w.onField("expect_field", s, s.from))
		}
	}
	return Task{Commands: append(expectations, linksOf(c.commands())...)}
}

// A byPerson action is what no command can do.
type byPerson struct {
	Instruction
	// done tests that it has been done.
	done string
	// gates is set where commands that follow would do harm without it. Otherwise only a script tests it.
	gates bool
}

// confirmation returns a step that a person vouches for by a word in OLMSIM_CONFIRM.
func confirmation(word, text string) byPerson {
	return byPerson{
		Instruction: Instruction{Text: fmt.Sprintf("%s To go on, add the word %s to the variable OLMSIM_CONFIRM.", text, word)},
		done:        `echo "${OLMSIM_CONFIRM-}" | ` + call("grep", "-qw", word),
	}
}

func (b byPerson) orStop() string { return unless(b.done, asFailure(b.Instruction)) }

func (b byPerson) commands() []command {
	if b.gates {
		return single(b.orStop())
	}
	return single(b.Commands...)
}

func (b byPerson) task(*writer) Task {
	return Task{ByPerson: []Instruction{b.Instruction}, Check: b.done}
}

// A renew action copies a Subscription to a new name, with its spec.config and without its status.
// The old one is deleted only afterwards, so the cluster has the spec at every moment.
type renew struct {
	old, fresh target
	settings   []setting
}

func (r renew) commands() []command {
	if r.old.managedBy.Tool != "" {
		return single(r.inGit().orStop())
	}
	members := []member{
		{[]string{"metadata", "name"}, kubectl.JSON(r.fresh.name)},
		// With this annotation OLM would tie the new Subscription to the plan that created the old one.
		removal("metadata", "annotations", "olm.generated-by"),
		removal("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"),
		removal("status"),
	}
	return single(createCopy(r.old.run("get", "-o", "json"), append(members, group.Map(r.settings, setting.member)...)))
}

// createCopy creates what another command prints, after a merge patch. The API server gives it an identity of its own.
func createCopy(get string, patch []member, flags ...string) string {
	return get + " | " + kubectl.Command("", "patch", "--local", "-f", "-", "--type", "merge", "-p", objectOf(patch...), "-o", "json") +
		" | " + kubectl.Command("", "create", append(flags, "-f", "-")...)
}

func (r renew) task(w *writer) Task {
	if r.old.managedBy.Tool != "" {
		return r.inGit().task(w)
	}
	return Task{Commands: []string{unless(r.fresh.exists()+" 2>&1", linksOf(r.commands())[0])}}
}

// unlessHalfDone runs a command, unless both the old Subscription and its copy exist.
func (r renew) unlessHalfDone(otherwise string) string {
	find := func(t target) string { return "$(" + t.run("get", "--ignore-not-found", "-o", "name") + ")" }
	return together("old="+find(r.old), "copy="+find(r.fresh), unless(together(`[ -n "$old" ]`, `[ -n "$copy" ]`), otherwise))
}

func (r renew) inGit() byPerson {
	how := fmt.Sprintf("In git, rename it to %s, give it these settings, and let that sync:", r.fresh.name)
	if r.old.managedBy.Kind == operatorPolicyKind {
		how = fmt.Sprintf("Set that policy to inform, and create a copy of the Subscription under the name %s, with these settings:", r.fresh.name)
	}
	step := byPerson{Instruction: Instruction{Text: fmt.Sprintf("%s, and would put it back. %s", r.old.management(), how)}}
	var tests []string
	for _, s := range r.settings {
		step.Sample = append(step.Sample, s.field+": "+s.member().json)
		tests = append(tests, r.fresh.has(s.field, s.value))
	}
	step.done = together(tests...)
	return step
}

// A remove action deletes an object.
type remove struct {
	target
	// provided has the tests that must succeed first.
	provided command
}

func (r remove) commands() []command {
	if r.managedBy.Tool != "" {
		return single(r.inGit().orStop())
	}
	return []command{append(slices.Clip(r.provided), kubectl.Delete(r.namespace, r.object()))}
}

func (r remove) task(w *writer) Task {
	if r.managedBy.Tool != "" {
		return r.inGit().task(w)
	}
	return Task{Commands: linksOf(r.commands())}
}

func (r remove) inGit() byPerson {
	text := fmt.Sprintf("%s, and would put it back. Remove it in git, let that sync, and delete it if the tool leaves it.", r.management())
	return byPerson{Instruction: Instruction{Text: text}, done: r.isGone()}
}

// deleteOrphans deletes each CSV only if no Subscription names it. So it spares one that OLM has installed since under the same name.
func deleteOrphans(namespace string, csvs []string) command {
	links := command{readNamed(namespace)}
	for _, csv := range csvs {
		links = append(links, unlessNamed(csv, kubectl.Delete(namespace, csvTarget(namespace, csv).object())))
	}
	return links
}

// readNamed notes the CSVs that Subscriptions name, for unlessNamed.
func readNamed(namespace string) string {
	return "named=$(" + kubectl.Field(namespace, kubectl.Subscription, "{.items[*].status.currentCSV} {.items[*].status.installedCSV}") + ")"
}

func unlessNamed(csv, action string) string {
	return fmt.Sprintf(`case " $named " in *%s*) ;; *) %s ;; esac`, shellescape.Quote(" "+csv+" "), action)
}

// A getRelease action waits until a Subscription has installed a CSV.
type getRelease struct {
	subscription target
	// before is the CSV that it has installed so far, if any.
	csv, before string
	approve     bool
	// judged has all that the InstallPlan may hold, where that is known.
	judged []string
}

func (g getRelease) commands() []command {
	ns, object := g.subscription.namespace, g.subscription.object()
	installed := kubectl.WaitFor(ns, object, ".status.installedCSV", g.csv)
	if !g.approve {
		return single(installed)
	}
	// One read gives both, so a plan for any later release is never taken for this one's.
	plan := g.subscription.run("get", "-o", "go-template={{if eq (print .status.currentCSV) "+strconv.Quote(g.csv)+"}}{{.status.installPlanRef.name}}{{end}}")
	return single(kubectl.WaitFor(ns, object, ".status.currentCSV", g.csv), approveFound(ns, plan), installed)
}

func (g getRelease) task(w *writer) Task {
	wait := scripted{function: "await_release", arguments: []string{g.subscription.namespace, g.subscription.name, g.csv, g.before}}
	if g.approve {
		wait = scripted{function: "approve_release", arguments: append(wait.arguments, g.judged...)}
	}
	return wait.task(w)
}
