package runbook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"

	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Book is a plan as commands for one POSIX shell. Each of them can be run again, at any later
// point of the plan: it finds out from the cluster whether its work is done.
type Book struct {
	// Setup defines the functions that the tasks call. It changes nothing.
	Setup string
	// Start checks that the cluster is the one that the plan is for. It changes nothing either.
	Start []string
	// Tasks has one for each action.
	Tasks []Task
}

// Task is the work of one action.
type Task struct {
	// ByPerson is what no script may do. Check then succeeds once a person has done that.
	ByPerson []Instruction
	Check    string
	// Commands follow, each only if the one before has succeeded.
	Commands []string
	// Afterwards is for a person too, and nothing waits for it.
	Afterwards []Instruction
}

func (t Task) calls() []string { return append([]string{t.Check}, t.Commands...) }

// Instruction is some sentences, and what goes with them.
type Instruction struct {
	Text string
	// Commands need nothing of the Setup.
	Commands []string
	// Sample has lines that a person must adapt, or put in a file.
	Sample []string
}

// Subject is what a plan is made for.
type Subject struct {
	// Cluster is the one on which the plan starts, or nil.
	Cluster *cluster.Cluster
	OLM     olm.Generation
	// Operators has those that are installed at the end.
	Operators []Operator
}

// Operator is an operator, and the name of the bundle on which it ends.
type Operator struct{ Namespace, Package, Bundle string }

// Write returns the book for the actions of a whole plan, in order. An action may be nil.
func Write(subject Subject, actions []Action) Book {
	if len(actions) == 0 {
		return Book{}
	}
	routes := routesOf(actions)
	book := Book{Start: subject.checks(routes)}
	calls := slices.Clone(book.Start)
	for i := range actions {
		w := writer{actions: actions, at: i}
		task := w.orRefusal(w.task())
		book.Tasks = append(book.Tasks, task)
		calls = append(calls, task.calls()...)
	}
	book.Setup = setup(calls, routes)
	return book
}

// A writer writes the task of one action.
type writer struct {
	actions []Action
	at      int
	// unusable says which name cannot go into a command, if there is one.
	unusable string
}

// orRefusal returns a task that the writer has written, or one that only stops if a name was unusable.
func (w *writer) orRefusal(task Task) Task {
	if w.unusable != "" {
		return Task{Commands: []string{call("refuse", w.unusable)}}
	}
	return task
}

func (w *writer) task() Task {
	switch a := w.actions[w.at].(type) {
	case Round:
		return w.round(a)
	case Repair:
		return w.repair(a)
	case DeletePlan:
		return w.deletePlan(a)
	case MigrateCRD:
		return w.migrate(a)
	case Subscribe:
		return w.subscribe(a)
	case SwitchCatalog:
		return w.switchCatalog(a)
	case UpgradeCluster:
		return w.upgradeCluster(a)
	case ExtensionRound:
		return w.extensionRound(a)
	case ExtensionRepair:
		return w.extensionRepair(a)
	case CreateExtension:
		return w.createExtension(a)
	case repairAction:
		return a.task(w)
	default:
		return w.apply(settingsOf(a))
	}
}

func call(function string, arguments ...string) string {
	return shellescape.QuoteCommand(append([]string{function}, arguments...))
}

// unless returns a command that runs only if a test fails, and that is one link of an && list.
func unless(test, command string) string {
	if test == "" {
		return command
	}
	return "{ " + test + " || " + command + "; }"
}

// together returns some links of an && list as one.
func together(links ...string) string {
	if len(links) == 1 {
		return links[0]
	}
	return "{ " + strings.Join(links, " && ") + "; }"
}

// plainName admits the name of every object of the kinds that we handle. The shell functions split
// lists at spaces and build templates, which is safe for such names alone.
var plainName = regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9._+-]*)?$`)

// names returns its arguments, which must be the names of objects, or empty.
func (w *writer) names(names ...string) []string {
	for _, name := range names {
		if !plainName.MatchString(name) {
			w.unusable = fmt.Sprintf("nothing on a cluster can have the name %+q.", name)
		}
	}
	return names
}

// texts returns its arguments, which may be anything that a person can read and paste.
func (w *writer) texts(texts ...string) []string {
	for _, text := range texts {
		if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
			w.unusable = fmt.Sprintf("%+q has a character that cannot go into a command.", text)
		}
	}
	return texts
}
