package scenarios_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/scenarios"
	"github.com/olmsim/olmsim/scenarios/scenariotest"
)

func TestCookbook(t *testing.T)      { scenariotest.Run(t, "cookbook") }
func TestFormatV1Opens(t *testing.T) { scenariotest.Run(t, "testdata/v1.scenario") }

const start = `apiVersion: olmsim/v1
kind: Scenario
catalogs:
  - channels:
      a/stable: [1.0.0, 1.1.0, {version: 2.0.0, minKubeVersion: 1.30.0}]
cluster: 1.29
installed: [a.v1.0.0]
subscriptions: [a]
steps:
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run(t *testing.T, text string) (file string, results []scenarios.Result, err error) {
	file = filepath.Join(t.TempDir(), "s.yaml")
	must(0, os.WriteFile(file, []byte(text), 0o600))
	all, _, err := scenarios.Load(file)
	if err == nil {
		results, err = scenarios.Run(t.Context(), all, load.Options{})
	}
	return file, results, err
}

func TestEachExpectationCanFail(t *testing.T) {
	for step, want := range map[string]string{
		"{do: settle, expect: {bundles: [a.v2.0.0]}}":           "s.yaml:10: step 1: bundles differ",
		"{do: settle, expect: {path: {a: []}}}":                 "the path of a differs",
		"{do: settle, expect: {path: {b: []}}}":                 "no catalog has the package b",
		"{do: settle, expect: {head: [a]}}":                     "a is not at the head",
		"{do: settle, expect: {never: [a.v1.1.0]}}":             "a.v1.1.0 is installed",
		"{do: settle, expect: {never: [a.v2.0.1]}}":             "could never fail",
		"{do: settle, expect: {unfit: [a.v1.1.0]}}":             "unfit differ",
		"{do: resolve, expect: {from: {a.v1.1.0: other}}}":      "comes from main, not other",
		"{do: resolve, expect: {satisfiable: false}}":           "there is a solution",
		"{do: resolve, expect: {reason: anything}}":             "there is a solution",
		"{do: plan, to: 1.30, expect: {steps: [cluster 1.30]}}": "the plan differs",
		"{do: check, expect: {findings: [stranded a.v1.0.0]}}":  "findings differ",
		"{changeChannel: a/stabel, expect: {head: [a]}}":        `the nearest is "stable"`,
		"{upgradeCluster: 1.20, expect: {head: [a]}}":           "can only move to a later minor",
		"{publish: {b/s: [{version: 1.0.0, requires: [c 1.0.0]}]}, subscribe: b, do: resolve, expect: {reason: too old}}":   `does not say "too old"`,
		"{publish: {b/s: [{version: 1.0.0, requires: [c 1.0.0]}]}, subscribe: b, do: resolve, expect: {never: [a.v2.0.0]}}": "there is no solution",
	} {
		_, results, err := run(t, start+"  - "+step)
		if err != nil || len(results[0].Failures) != 1 || !strings.Contains(results[0].Failures[0].String(), want) {
			t.Errorf("%s: got %v, %v", step, results, err)
		}
	}
}

func TestMistakesAreErrors(t *testing.T) {
	const good = start + "  - do: settle\n    expect: {bundles: [a.v1.1.0]}\n"
	for _, c := range [][3]string{
		{"expect:", "expects:", `s.yaml:11: unknown field "steps.0.expects"; the nearest is "expect"`},
		{"bundles:", "bundle:", `s.yaml:11: unknown field`},
		{"minKubeVersion", "minkubeversion", `s.yaml:5: unknown field`},
		{"cluster: 1.29", "cluster: {kubeversion: 1.29}", `s.yaml:6: unknown field`},
		{"cluster: 1.29", "cluster: soon", "s.yaml:6: "},
		{"    expect: {bundles: [a.v1.1.0]}\n", "", "s.yaml:1: the scenario expects nothing"},
		{"{bundles: [a.v1.1.0]}", "{}", "s.yaml:11: expect is empty"},
		{"bundles: [a.v1.1.0]", "never: []", "expects nothing"},
		{"bundles:", "findings:", "findings needs a step with do: check"},
		{"do: settle", "do: setle", "s.yaml:10: do is"},
		{"[1.0.0,", "[1.0,", `s.yaml:5: version "1.0"`},
		{"a/stable:", "a:", "write PKG/CHANNEL"},
		{"kind: Scenario", "kind: Senario", `s.yaml:2: kind is "Senario"`},
		{"olmsim/v1", "olmsim/v2", "reads only olmsim/v1"},
		{"  - channels:", "  - path: gone\n  - name: b\n    channels:", "s.yaml:4: "},
	} {
		if _, _, err := run(t, strings.Replace(good, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c[1], err)
		}
	}
}

func TestNoScenarioIsPassedOver(t *testing.T) {
	const good = start + "  - {do: settle, expect: {bundles: [a.v1.1.0]}}\n"
	headless := strings.TrimPrefix(good, "apiVersion: olmsim/v1\nkind: Scenario\n")
	load := func(text string) error {
		dir := t.TempDir()
		must(0, os.WriteFile(filepath.Join(dir, "good.yaml"), []byte(good), 0o600))
		must(0, os.WriteFile(filepath.Join(dir, "s.yaml"), []byte(text), 0o600))
		_, _, err := scenarios.Load(dir)
		return err
	}
	for text, line := range map[string]string{
		good + "---\n" + headless:                   "12",
		good + "---\napiVersion: v1\n" + headless:   "12",
		good + "---\nname: second\ncluster: 1.30\n": "12",
		"name: first\n---\n" + good:                 "1",
		headless:                                    "1",
	} {
		if err := load(text); err == nil || !strings.Contains(err.Error(), "s.yaml:"+line+": a scenario needs apiVersion") {
			t.Errorf("%q: got %v", text, err)
		}
	}
	for _, text := range []string{good + "---\nschema: olm.package\n---\nkind: ConfigMap\n---\n", "image: olmsim/olmsim\n", "{{ not YAML"} {
		if err := load(text); err != nil {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestUpdateNamesEachFileThatItChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, bundle := range map[string]string{"a.yaml": "a.v1.0.0", "b.yaml": "a.v1.1.0", "c.yaml": "a.v2.0.0"} {
		must(0, os.WriteFile(name, []byte(start+"  - {do: settle, expect: {bundles: ["+bundle+"]}}\n"), 0o600))
	}
	all, _, err := scenarios.Load(".")
	changed := must(scenarios.Update(must(scenarios.Run(t.Context(), must(all, err), load.Options{}))))
	if got := strings.Join(changed, " "); got != "a.yaml c.yaml" {
		t.Errorf("got %s", got)
	}
}

func TestUpdateChangesOnlyWhatFailed(t *testing.T) {
	const before = "---\n# Empty.\n---\n" + start + `  # First.
  - do: resolve   # One step.
    expect:
      bundles:    # All.
        - a.v9.0.0 # Gone.
      head: [a]

      # The way.
      path: {a: [ 'a.v9.0.0' ]} # Kept.
  - {do: settle, expect: {bundles: ["é # x"], never: [a.v2.0.0]}}
`
	const after = "---\n# Empty.\n---\n" + start + `  # First.
  - do: resolve   # One step.
    expect:
      bundles:    # All.
        - a.v1.1.0 # Gone.
      head: [a]

      # The way.
      path: {a: [a.v1.1.0]} # Kept.
  - {do: settle, expect: {bundles: [a.v1.1.0], never: [a.v2.0.0]}}
`
	for _, saved := range []func(string) string{strings.Clone, func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") }} {
		file, results, err := run(t, saved(before))
		must(scenarios.Update(must(results, err)))
		if got := string(must(os.ReadFile(file))); got != saved(after) {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestUpdateLeavesWhatItCannotRewrite(t *testing.T) {
	for _, text := range []string{
		strings.Replace(start, "cluster: 1.29", "cluster: [1.29, 1.30]", 1) + "  - {do: settle, expect: {bundles: []}}",
		start + "  - {do: resolve, expect: {bundles: &b [x]}}\n  - {do: settle, expect: {bundles: *b}}",
		strings.Replace(start, "subscriptions: [a]", "subscriptions: [a/none]", 1) +
			"  - {do: settle, expect: {satisfiable: true, bundles: [a.v1.1.0]}}\n  - {do: resolve, expect: {satisfiable: false, bundles: [x]}}",
	} {
		file, results, err := run(t, text)
		if changed, _ := scenarios.Update(must(results, err)); len(changed) > 0 || string(must(os.ReadFile(file))) != text {
			t.Errorf("changed: %s", text)
		}
	}
}
