package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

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
	Commands []string `json:"commands"`
}

// administrator follows the advice of `olmsim diagnose` in the namespaces of a story that has been played.
type administrator struct {
	t      *testing.T
	player *olmtest.Player
	story  story.Story
	// withCatalog passes the namespace's catalog from the start. Otherwise that is done only where diagnose has no remedy without it.
	withCatalog bool
}

// maxRemedies bounds the remedies for one story. A namespace may have several things wrong with it,
// and one that recovers may go on to the next bad release.
const maxRemedies = 5

// remedyTimeout is far above what a remedy needs here, and below the timeouts in its commands.
const remedyTimeout = 3 * time.Minute

// recoverAll applies first remedies until no namespace is stuck, and returns the codes of their problems.
func (a administrator) recoverAll() (codes []string) {
	for {
		i := slices.IndexFunc(a.story.Namespaces, a.stuck)
		if i < 0 {
			break
		}
		if len(codes) == maxRemedies {
			a.t.Fatalf("still stuck after the remedies for %s:\n%s", codes, a.state())
		}
		codes = append(codes, a.recoverFrom(a.firstError(a.story.Namespaces[i])))
	}
	// Only a catalog lets diagnose see ahead, and so find an error in a namespace that works.
	for _, p := range a.errorsIn(nil, a.story.Namespaces...) {
		a.t.Errorf("%s works, and diagnose says: %s\n%s", p.Namespace, p.Message, a.state())
	}
	return codes
}

// catalogOf returns the last content of a namespace's catalog.
func (a administrator) catalogOf(namespace string) (last story.Catalog) {
	for _, action := range a.story.Actions {
		if publish, ok := action.(story.Publish); ok && publish.Where() == namespace {
			last = publish.Catalog
		}
	}
	return last
}

func (a administrator) stuck(namespace string) bool { return a.player.Outcome(namespace).Stuck() }

func (a administrator) firstError(namespace string) diagnosed {
	a.keepEvidence(namespace)
	var problems []diagnosed
	if !a.withCatalog {
		problems = a.errorsIn(nil, namespace)
	}
	if a.withCatalog || len(problems) > 0 && len(problems[0].Remedies) == 0 {
		a.t.Log("with the catalog")
		problems = a.errorsIn(a.catalogOf(namespace), namespace)
	}
	if len(problems) == 0 {
		a.t.Fatalf("%s is stuck, and diagnose finds no error:\n%s", namespace, a.state())
	}
	return problems[0]
}

// keepEvidence saves what diagnose is about to read, for a test that is run with -artifacts.
func (a administrator) keepEvidence(namespace string) {
	dir, err := os.MkdirTemp(a.t.ArtifactDir(), namespace+"-")
	if err == nil {
		err = errors.Join(
			os.WriteFile(filepath.Join(dir, "profile.yaml"), a.run("olmsim profile"), 0o600),
			os.WriteFile(filepath.Join(dir, "catalog.json"), a.catalogOf(namespace).FBC(), 0o600))
	}
	if err != nil {
		a.t.Fatal(err)
	}
}

// recoverFrom applies a problem's first remedy, and checks that the problem is gone without OLM's resync,
// and that the namespaces which worked still do.
func (a administrator) recoverFrom(p diagnosed) (code string) {
	a.t.Logf("%s\n%s, %s: %s", a.state(), p.Code, p.Object, p.Message)
	if len(p.Remedies) == 0 {
		a.t.Fatal("there is no remedy")
	}
	first := p.Remedies[0]
	a.t.Logf("remedy: %s\n%s", first.Text, strings.Join(first.Commands, "\n"))
	working := slices.DeleteFunc(slices.Clone(a.story.Namespaces), a.stuck)
	before := a.player.Outcome(p.Namespace)
	a.doByHand(p.Namespace, first.Text)
	choices := []string{"WATCHED_NAMESPACE=" + elsewhere(p.Namespace), "CHANNEL=" + a.catalogOf(p.Namespace)[0].Channels[0]}
	a.run(strings.Join(append(choices, first.Commands...), "\n"))
	a.player.Rest(a.t, a.story.Namespaces...)
	// OLM may fall asleep after any upgrade. That is no fault of a remedy after which it has gone on to new releases.
	atRest := a.player.Outcome(p.Namespace)
	asleep := atRest.Stuck() && !slices.ContainsFunc(atRest.CSVs, func(csv story.CSV) bool { return !before.Has(csv.Name) })
	a.player.Settle(a.t, a.story.Namespaces...)
	switch same := func(other diagnosed) bool { return other.Code == p.Code && other.Object == p.Object }; {
	case !a.stuck(p.Namespace) && asleep:
		a.t.Error("the namespace has recovered only at OLM's next resync")
	case a.stuck(p.Namespace) && slices.ContainsFunc(a.errorsIn(nil, p.Namespace), same):
		a.t.Fatalf("the problem is still there:\n%s", a.state())
	}
	for _, namespace := range working {
		if a.stuck(namespace) {
			a.t.Errorf("the remedy has broken %s", namespace)
		}
	}
	a.t.Logf("afterwards:\n%s", a.state())
	return p.Code
}

// doByHand does the parts of a remedy that no command can do.
func (a administrator) doByHand(namespace, text string) {
	in := story.In(namespace)
	if strings.Contains(text, "provide ") {
		a.player.Play(story.CreateCRD{In: in, CRD: a.story.AbsentCRD()})
	}
	if strings.Contains(text, "wait for the operator to set Upgradeable=True") {
		a.player.Play(story.SetUpgradeable{In: in, Package: "app", Upgradeable: true})
	}
	if strings.Contains(text, "is not available, and mend that") {
		a.player.MendPods(a.t, namespace)
	}
	if strings.Contains(text, "set WATCHED_NAMESPACE") {
		a.player.CreateNamespaces(a.t, elsewhere(namespace))
	}
}

// elsewhere names a namespace that no story has.
func elsewhere(namespace string) string { return namespace + "-elsewhere" }

func (a administrator) run(script string) []byte {
	ctx, cancel := context.WithTimeout(a.t.Context(), remedyTimeout)
	defer cancel()
	var messages strings.Builder
	cmd := a.player.Shell(ctx, script)
	cmd.Dir, cmd.Stderr = a.t.TempDir(), &messages
	out, err := cmd.Output()
	if err != nil {
		a.t.Fatalf("%s\n%v\n%s%s\n%s", script, err, out, messages.String(), a.state())
	}
	return out
}

// errorsIn returns the problems of severity error that diagnose finds in some namespaces of the live cluster.
// The catalog may be nil.
func (a administrator) errorsIn(catalog story.Catalog, namespaces ...string) []diagnosed {
	command := "olmsim diagnose -o json"
	if catalog != nil {
		file := filepath.Join(a.t.TempDir(), "catalog.json")
		if err := os.WriteFile(file, catalog.FBC(), 0o600); err != nil {
			a.t.Fatal(err)
		}
		command += " --with " + file
	}
	var report struct {
		Problems []diagnosed `json:"problems"`
	}
	if err := json.Unmarshal(a.run(command+" || test $? = 1"), &report); err != nil {
		a.t.Fatal(err)
	}
	return slices.DeleteFunc(report.Problems, func(p diagnosed) bool { return !slices.Contains(namespaces, p.Namespace) || p.Severity != "error" })
}

func (a administrator) state() string {
	var lines []string
	for _, namespace := range a.story.Namespaces {
		for _, line := range a.player.Outcome(namespace).Lines() {
			lines = append(lines, "  "+namespace+" "+line)
		}
	}
	return strings.Join(lines, "\n")
}
