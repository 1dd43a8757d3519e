package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/scenarios/conformance/internal/olmtest"
	"github.com/olmsim/olmsim/scenarios/story"
)

// A repair is one go at a stuck namespace.
type repair struct {
	*administrator
	// namespace and code are those of the first problem.
	namespace, code string
	// remedies are those that are carried out. A script has one for each error.
	remedies []remedy
	// before is what there was to lose.
	before olmtest.Inventory
	// dir is where the commands are run.
	dir string
	// confirmed is a risk that a command has asked about.
	confirmed string
}

func (a *administrator) newRepair(problems []diagnosed) *repair {
	r := &repair{administrator: a, namespace: problems[0].Namespace, code: problems[0].Code, before: a.player.Inventory(), dir: a.t.TempDir()}
	if a.manner == asCommands || *nthRemedy > 1 {
		problems = problems[:1]
	}
	for _, p := range problems {
		if len(p.Remedies) >= *nthRemedy {
			chosen := p.Remedies[*nthRemedy-1]
			a.t.Logf("remedy, as %s: %s\nproved: %t, loses: %q", a.manner, chosen.Text, chosen.Proved, chosen.Loses)
			r.remedies = append(r.remedies, chosen)
		}
	}
	return r
}

// carryOut returns the error of the command at which the repair has stopped, if any.
func (r *repair) carryOut() error {
	if r.manner != asCommands {
		options := "-o script"
		if *nthRemedy > 1 {
			options += fmt.Sprintf(" --problem %s --remedy %d", r.code, *nthRemedy)
		}
		if err := os.WriteFile(filepath.Join(r.dir, "repair.sh"), r.report(r.namespace, r.withCatalog, options), 0o600); err != nil {
			r.t.Fatal(err)
		}
	}
	r.doByHand()
	err := r.attempt()
	if err != nil && r.manner != asFailingScript && strings.Contains(err.Error(), "\nCannot save ") {
		r.t.Log("going on without a copy of the resources, as a person with a backup of etcd would")
		r.confirmed, r.ending.byHand = "unsaved", true
		err = r.attempt()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == forAPerson && r.ending.byHand {
		r.t.Log("running it again, as it asks, once OLM has had time to act on the step by hand")
		r.player.Settle(r.t, r.story.Namespaces...)
		err = r.attempt()
	}
	return err
}

// forAPerson is the exit code of a script that waits for a step by hand.
const forAPerson = 3

func (r *repair) attempt() error {
	switch r.manner {
	case asScript:
		return r.run("exec sh repair.sh")
	case asFailingScript:
		return r.failEachCall()
	}
	for _, command := range r.remedies[0].Commands {
		if err := r.run(`exec sh -c "$COMMAND"`, "COMMAND="+command); err != nil {
			return fmt.Errorf("%s: %w", command, err)
		}
	}
	return nil
}

// run runs shell commands, with the choices that a remedy may leave to a person. An error has their output.
func (r *repair) run(script string, environment ...string) error {
	ctx, cancel := context.WithTimeout(r.t.Context(), remedyTimeout)
	defer cancel()
	cmd := r.player.Shell(ctx, script)
	cmd.Dir = r.dir
	cmd.Env = append(append(cmd.Env, environment...),
		"WATCHED_NAMESPACE="+elsewhere(r.namespace), "CHANNEL="+r.catalogOf(r.namespace)[0].Channels[0],
		"OLMSIM_CONFIRM=uninstall admitted "+r.confirmed, "OLMSIM_POLL=1", fmt.Sprintf("OLMSIM_TIMEOUT=%.0f", waitTimeout.Seconds()))
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}

// says reports whether the text of a remedy has a phrase.
func (r *repair) says(phrase string) bool {
	return slices.ContainsFunc(r.remedies, func(one remedy) bool { return strings.Contains(one.Text, phrase) })
}

// doByHand does the parts of the remedies that no command can do.
func (r *repair) doByHand() {
	in := story.In(r.namespace)
	asks := func(phrase string) bool {
		r.ending.byHand = r.ending.byHand || r.says(phrase)
		return r.says(phrase)
	}
	if asks("provide ") {
		r.player.Play(story.CreateCRD{In: in, CRD: r.story.AbsentCRD()})
	}
	if asks("wait for the operator to set Upgradeable=True") {
		r.player.Play(story.SetUpgradeable{In: in, Package: "app", Upgradeable: true})
	}
	if asks("is not available, and mend that") {
		r.player.MendPods(r.t, r.namespace)
	}
	if asks("admit what it refuses") {
		for _, policy := range actionsOf[story.AddPolicy](r.story) {
			r.player.LiftPolicy(policy)
		}
	}
	for _, dead := range actionsOf[story.AddUnreachableCatalog](r.story) {
		if asks("the CatalogSource " + dead.Name + " does not serve") {
			r.player.Publish(r.t, dead.Where(), dead.Name, nil)
		}
	}
	if asks("set WATCHED_NAMESPACE") {
		r.player.CreateNamespaces(r.t, elsewhere(r.namespace))
	}
}

// elsewhere names a namespace that no story has.
func elsewhere(namespace string) string { return namespace + "-elsewhere" }
