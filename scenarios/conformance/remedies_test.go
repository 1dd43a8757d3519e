package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/scenarios/conformance/internal/olmtest"
	"github.com/olmsim/olmsim/scenarios/story"
)

// diagnosed is a problem as `olmsim diagnose -o json` gives it.
type diagnosed struct {
	Code      string   `json:"code"`
	Severity  string   `json:"severity"`
	Namespace string   `json:"namespace"`
	Object    string   `json:"object"`
	Message   string   `json:"message"`
	Remedies  []remedy `json:"remedies"`
}

type remedy struct {
	Text     string   `json:"text"`
	Loses    []string `json:"loses"`
	Proved   bool     `json:"proved"`
	Commands []string `json:"commands"`
}

// A manner is how a remedy is carried out.
type manner string

const (
	asScript   manner = "script"
	asCommands manner = "commands"
	// asFailingScript makes each of the script's calls of kubectl fail in turn.
	asFailingScript manner = "failing script"
)

// administrator follows the advice of `olmsim diagnose` in the namespaces of a story that has been played.
type administrator struct {
	t      *testing.T
	player *olmtest.Player
	story  story.Story
	manner manner
	// withCatalog passes the namespace's catalog. It is set once diagnose has no remedy without that, or one that stops.
	withCatalog bool
	ending      ending
}

// ending is what has come of the advice in one story.
type ending struct {
	// codes has the problem of each remedy that was tried.
	codes []string
	// healthy is set if the first remedy has left all in order, and recovered if the last has.
	healthy, recovered bool
	// byHand is set if a remedy had a part that no command can do.
	byHand                     bool
	namedLosses, unnamedLosses int
	falseErrors                int
}

// maxRemedies bounds the remedies for one story. A namespace may have several things wrong with it,
// and one that recovers may go on to the next bad release.
const maxRemedies = 5

// A script gives up a wait after waitTimeout, which is far above what it needs here.
const (
	waitTimeout   = 5 * time.Minute
	remedyTimeout = 2 * waitTimeout
)

// recoverAll applies first remedies until no namespace is stuck.
func (a *administrator) recoverAll() {
	for {
		i := slices.IndexFunc(a.story.Namespaces, a.stuck)
		if i < 0 {
			break
		}
		if len(a.ending.codes) == maxRemedies {
			a.t.Fatalf("still stuck after the remedies for %s:\n%s", a.ending.codes, a.state())
		}
		a.recoverIn(a.story.Namespaces[i])
	}
	if misread := a.player.Inventory().Misread; len(misread) > 0 {
		a.t.Errorf("the namespaces work, but not all is so: %s", misread)
		return
	}
	a.ending.recovered = true
	inUse := func(namespace string) bool { return len(a.player.Outcome(namespace).Lines()) > 0 }
	a.expectNoErrorIn(group.Filter(a.story.Namespaces, inUse))
}

// expectNoErrorIn is for namespaces that work. Only a catalog lets diagnose see ahead, and so find an error there.
func (a *administrator) expectNoErrorIn(namespaces []string) {
	for _, namespace := range namespaces {
		for _, p := range a.errorsIn(namespace, false) {
			a.ending.falseErrors++
			a.t.Errorf("%s works, and diagnose says: %s\n%s", namespace, p.Message, a.state())
		}
	}
}

func (a *administrator) stuck(namespace string) bool { return a.player.Outcome(namespace).Stuck() }

// recoverIn applies the first remedy, and checks that the problem is gone without OLM's resync,
// and that nothing is lost which the remedy has not named.
func (a *administrator) recoverIn(namespace string) {
	problems := a.diagnose(namespace)
	p := problems[0]
	a.ending.codes = append(a.ending.codes, p.Code)
	before := a.player.Outcome(namespace)
	job := a.newRepair(problems)

	err := job.carryOut()
	a.player.Rest(a.t, a.story.Namespaces...)
	// OLM may fall asleep after any upgrade. That is no fault of a remedy after which it has gone on to new releases.
	atRest := a.player.Outcome(namespace)
	asleep := atRest.Stuck() && !slices.ContainsFunc(atRest.CSVs, func(csv story.CSV) bool { return !before.Has(csv.Name) })
	a.player.Settle(a.t, a.story.Namespaces...)
	a.t.Logf("afterwards:\n%s", a.state())
	after := job.expectOnlyNamedLosses(false)

	if now := a.player.Outcome(namespace); sharesCSV(now) && len(now.Subscriptions) > len(before.Subscriptions) {
		a.t.Error("the remedy has left two Subscriptions to one package")
	}
	stuck := a.stuck(namespace)
	same := func(other diagnosed) bool { return other.Code == p.Code && other.Object == p.Object }
	switch {
	case !stuck && err != nil:
		a.t.Errorf("the namespace has recovered, and yet: %v", err)
	case !stuck && asleep:
		a.t.Error("the namespace has recovered only at OLM's next resync")
	case !stuck:
		if len(a.ending.codes) == 1 {
			a.ending.healthy = a.allInOrder(after)
		}
	case !slices.ContainsFunc(a.errorsIn(namespace, false), same):
		a.t.Logf("there is another problem; the remedy has ended with: %v", err)
	case err != nil && !a.withCatalog && !job.remedies[0].Proved:
		a.t.Logf("the remedy has stopped: %v", err)
		a.withCatalog = true
	default:
		a.t.Fatalf("the problem is still there; the remedy has ended with: %v", err)
	}
}

func sharesCSV(o story.Outcome) bool {
	named := group.Map(o.Subscriptions, func(s story.Subscription) string { return s.CurrentCSV })
	named = slices.DeleteFunc(named, func(csv string) bool { return csv == "" })
	return len(group.Distinct(named)) < len(named)
}

// allInOrder reports whether every operator that the story has subscribed to runs and gets upgrades, and every resource can be read.
func (a *administrator) allInOrder(inventory olmtest.Inventory) bool {
	for _, subscribe := range actionsOf[story.Subscribe](a.story) {
		for _, kind := range []olmtest.AssetKind{olmtest.Subscribed, olmtest.Succeeded, olmtest.Running} {
			if !inventory.Has(kind, subscribe.Where(), subscribe.Package) {
				return false
			}
		}
	}
	return len(inventory.Misread) == 0 && !slices.ContainsFunc(a.story.Namespaces, a.stuck)
}

// diagnose returns the errors of a stuck namespace. The first has a remedy.
func (a *administrator) diagnose(namespace string) []diagnosed {
	a.keepEvidence(namespace)
	problems := a.errorsIn(namespace, a.withCatalog)
	if !a.withCatalog && len(problems) > 0 && len(problems[0].Remedies) == 0 {
		a.withCatalog = true
		problems = a.errorsIn(namespace, true)
	}
	a.t.Logf("stuck (with the catalog: %t):\n%s", a.withCatalog, a.state())
	for _, p := range problems {
		a.t.Logf("%s, %s: %s", p.Code, p.Object, p.Message)
	}
	if len(problems) == 0 || len(problems[0].Remedies) < *nthRemedy {
		a.t.Fatal("diagnose has no remedy")
	}
	return problems
}

// keepEvidence saves what diagnose is about to read, for a test that is run with -artifacts.
func (a *administrator) keepEvidence(namespace string) {
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return
	}
	dir, err := os.MkdirTemp(a.t.ArtifactDir(), namespace+"-")
	if err == nil {
		err = errors.Join(
			os.WriteFile(filepath.Join(dir, "profile.yaml"), a.olmsim("profile"), 0o600),
			os.WriteFile(filepath.Join(dir, "catalog.json"), a.catalogOf(namespace).FBC(), 0o600))
	}
	if err != nil {
		a.t.Fatal(err)
	}
}

// errorsIn returns the problems of severity error that diagnose finds in a namespace of the live cluster.
func (a *administrator) errorsIn(namespace string, withCatalog bool) []diagnosed {
	var report struct {
		Problems []diagnosed `json:"problems"`
	}
	if err := json.Unmarshal(a.report(namespace, withCatalog, "-o json"), &report); err != nil {
		a.t.Fatal(err)
	}
	return slices.DeleteFunc(report.Problems, func(p diagnosed) bool { return p.Namespace != namespace || p.Severity != "error" })
}

func (a *administrator) report(namespace string, withCatalog bool, options string) []byte {
	arguments := fmt.Sprintf("diagnose -n %s %s", namespace, options)
	if withCatalog {
		file := filepath.Join(a.t.TempDir(), "catalog.json")
		if err := os.WriteFile(file, a.catalogOf(namespace).FBC(), 0o600); err != nil {
			a.t.Fatal(err)
		}
		arguments += " --with " + file
	}
	return a.olmsim(arguments)
}

// olmsim returns the output of a command that has an answer, good or bad.
func (a *administrator) olmsim(arguments string) []byte {
	ctx, cancel := context.WithTimeout(a.t.Context(), remedyTimeout)
	defer cancel()
	var messages strings.Builder
	cmd := a.player.Shell(ctx, "olmsim "+arguments+" || test $? = 1")
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		a.t.Fatalf("olmsim %s: %v\n%s", arguments, err, &messages)
	}
	return out
}

// catalogOf returns the last content of a namespace's catalog.
func (a *administrator) catalogOf(namespace string) (last story.Catalog) {
	for _, publish := range actionsOf[story.Publish](a.story) {
		if publish.Where() == namespace {
			last = publish.Catalog
		}
	}
	return last
}

func actionsOf[T story.Action](s story.Story) []T {
	var found []T
	for _, action := range s.Actions {
		if one, ok := action.(T); ok {
			found = append(found, one)
		}
	}
	return found
}

func (a *administrator) state() string {
	var lines []string
	for _, namespace := range a.story.Namespaces {
		for _, line := range a.player.Outcome(namespace).Lines() {
			lines = append(lines, "  "+namespace+" "+line)
		}
	}
	return strings.Join(lines, "\n")
}
