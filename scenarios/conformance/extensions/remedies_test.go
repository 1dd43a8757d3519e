package extensions

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/scenarios/story"
	"github.com/olmsim/olmsim/scenarios/story/extensions"
)

// problem is what these tests need of `olmsim diagnose -o json`.
type problem struct {
	Code     string   `json:"code"`
	Severity string   `json:"severity"`
	Object   string   `json:"object"`
	Message  string   `json:"message"`
	Remedies []remedy `json:"remedies"`
}

type remedy struct {
	Text     string   `json:"text"`
	Loses    []string `json:"loses"`
	Commands []string `json:"commands"`
}

// diagnose returns the errors of the whole cluster, by object. The arguments may be empty.
func (p *player) diagnose(arguments string) map[string][]problem {
	var report struct {
		Problems []problem `json:"problems"`
	}
	check(p.t, json.Unmarshal(p.olmsim(p.t, "diagnose -o json"+arguments), &report))
	errors := map[string][]problem{}
	for _, found := range report.Problems {
		if found.Severity == "error" {
			errors[found.Object] = append(errors[found.Object], found)
		}
	}
	return errors
}

func objectOf(extension string) string { return extensionKind + "/" + extension }

// withCatalogs returns the arguments that give diagnose the story's catalogs.
func (p *player) withCatalogs() (arguments string) {
	for _, catalog := range p.list(catalogKind) {
		if name := catalog.GetName(); p.digests[name] != "" {
			arguments += fmt.Sprintf(" --with %s=%s", name, p.path(p.contentOf(name)))
		}
	}
	return arguments
}

// A manner is how a person goes about a stuck extension.
type manner struct{ asScript, withCatalogs bool }

// followAdvice holds diagnose to the state in which a story has ended, and carries out the first remedy of each stuck extension.
func (p *player) followAdvice(how manner, note func(figure)) {
	errors := p.diagnose("")
	var stuck []string
	for _, e := range p.outcome().Extensions {
		found := errors[objectOf(e.Name)]
		switch {
		case e.Retrying == "" && len(found) > 0:
			note(falseError)
			p.t.Errorf("%s is in order, and diagnose says: %s", e.Name, found[0].Message)
		case e.Retrying != "" && len(found) == 0:
			note(stuckUnseen)
			p.t.Errorf("%s is stuck, and diagnose has no error", e.Name)
		case e.Retrying != "":
			note(stuckSeen)
			stuck = append(stuck, e.Name)
		}
	}
	for _, name := range stuck {
		if p.isStuck(name) {
			p.repair(name, how, note)
		}
	}
}

func (p *player) isStuck(name string) bool {
	return slices.ContainsFunc(p.outcome().Extensions, func(e extensions.Extension) bool { return e.Name == name && e.Retrying != "" })
}

func (p *player) repair(name string, how manner, note func(figure)) {
	var arguments string
	if how.withCatalogs {
		arguments = p.withCatalogs()
	}
	found := p.diagnose(arguments)[objectOf(name)]
	if len(found) == 0 {
		p.t.Fatalf("%s is stuck, and diagnose%s has no error", name, arguments)
	}
	p.t.Logf("%s, %s: %s", found[0].Object, found[0].Code, found[0].Message)
	if len(found[0].Remedies) == 0 || len(found[0].Remedies[0].Commands) == 0 {
		note(noCommands)
		return
	}
	first := found[0].Remedies[0]
	p.t.Logf("remedy, %+v: %s\nloses: %q", how, first.Text, first.Loses)
	commands := first.Commands
	dir := p.t.TempDir()
	if how.asScript {
		p.olmsim(p.t, fmt.Sprintf("diagnose -o script --problem %s%s > %s/repair.sh", objectOf(name), arguments, dir))
		commands = []string{"sh repair.sh"}
	}

	before := p.resources()
	err := p.run(dir, commands)
	if err != nil && found[0].Code == "catalog-not-served" && p.mendCatalogs() {
		err = p.run(dir, commands)
	}
	p.settle()
	p.t.Logf("afterwards:\n%s", strings.Join(p.outcome().Lines(), "\n"))
	p.expectNoLoss(before, first, note)
	switch stuck := p.isStuck(name); {
	case !stuck && err != nil:
		note(stopped)
		p.t.Errorf("%s has recovered, and yet: %v", name, err)
	case !stuck:
		note(mended)
	case err == nil:
		note(stillStuck)
		p.t.Logf("%s is still stuck, and the remedy has not said so", name)
	default:
		note(stopped)
		p.t.Logf("the remedy has stopped: %v", err)
	}
}

// remedyWait is how long a remedy waits for OLM v1, which needs a few seconds.
const remedyWait = 2 * time.Minute

// choices are the answers to what a remedy may leave to a person.
var choices = []string{"CHANNEL=stable", "VERSION=1.0.0", "OLMSIM_CONFIRM=uninstall"}

// mendCatalogs gives each catalog that is not served an image that can be pulled, which no command can do.
func (p *player) mendCatalogs() (mended bool) {
	for name, digest := range p.digests {
		if digest == "" {
			p.storeContent(name, story.Catalog{{Package: "bystander", Version: "1.0.0", Channels: []string{"stable"}}}.FBC())
			mended = true
		}
	}
	p.serveCatalogs()
	return mended
}

// run runs commands up to the first that fails, and meanwhile reconciles, as OLM v1's watches and retries would.
func (p *player) run(dir string, commands []string) error {
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		defer close(ended)
		for _, command := range commands {
			cmd := p.shell(ctx, command)
			cmd.Dir = dir
			cmd.Env = append(cmd.Env, choices...)
			cmd.Env = append(cmd.Env, "OLMSIM_POLL=2", fmt.Sprintf("OLMSIM_TIMEOUT=%.0f", remedyWait.Seconds()))
			if out, err := cmd.CombinedOutput(); err != nil {
				ended <- fmt.Errorf("%w\n%s", err, out)
				return
			}
		}
	}()
	for {
		select {
		case err := <-ended:
			return err
		case <-time.After(3 * time.Second):
			p.pass()
		}
	}
}

// resources returns the spec of each of the story's custom resources. It leaves out those that a garbage
// collector would delete, because the extension that owns their CRD is gone.
func (p *player) resources() map[types.UID]fields {
	owners := group.Map(p.list(extensionKind), func(e unstructured.Unstructured) types.UID { return e.GetUID() })
	exists := func(owner metav1.OwnerReference) bool { return slices.Contains(owners, owner.UID) }
	specs := map[types.UID]fields{}
	for _, crd := range p.crds() {
		if len(crd.OwnerReferences) > 0 && !slices.ContainsFunc(crd.OwnerReferences, exists) {
			continue
		}
		for _, resource := range p.resourcesOf(crd) {
			specs[resource.GetUID()], _ = resource.Object["spec"].(fields)
		}
	}
	return specs
}

// expectNoLoss lets a remedy lose no resource at all, and a field only if it has said that it may.
func (p *player) expectNoLoss(before map[types.UID]fields, done remedy, note func(figure)) {
	after := p.resources()
	for uid, was := range before {
		switch is, exists := after[uid]; {
		case !exists:
			note(lostResource)
			p.t.Errorf("the remedy has lost the resource with %v", was)
		case maps.Equal(was, is):
		case strings.Contains(strings.Join(done.Loses, " "), "field"):
			note(lostNamedField)
		default:
			note(lostField)
			p.t.Errorf("the remedy has changed a resource from %v to %v, and has named no field", was, is)
		}
	}
}
