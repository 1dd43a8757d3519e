package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/catalog/fbctest"
)

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func shell(t *testing.T, dir, script string, env ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
	cmd.Dir = dir
	cmd.Env = append(append(os.Environ(), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull), env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

type action struct {
	Inputs map[string]map[string]string
	Runs   struct{ Steps []map[string]any }
}

func readAction(t *testing.T) (a action) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(readDoc(t, "../../action.yml")), &a); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestActionlintPassesTheActionAndTheWorkflow(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("needs actionlint on PATH")
	}
	// actionlint holds a workflow to the metadata of a local action, but does not read that action's
	// steps. So they are linted as the steps of a workflow with the same inputs.
	a := readAction(t)
	for _, input := range a.Inputs {
		input["type"] = "string"
	}
	steps, _ := yaml.Marshal(map[string]any{
		"on":   map[string]any{"workflow_call": map[string]any{"inputs": a.Inputs}},
		"jobs": map[string]any{"action": map[string]any{"runs-on": "ubuntu-latest", "steps": a.Runs.Steps}},
	})
	documented := regexp.MustCompile("(?s)```yaml\n(name: catalog.*?)```").FindStringSubmatch(readDoc(t, "../../docs/check.md"))[1]
	local := strings.Replace(documented, "olmsim/olmsim@main", "./", 1)

	dir := t.TempDir()
	writeFile(t, dir+"/.git/HEAD", "")
	writeFile(t, dir+"/action.yml", readDoc(t, "../../action.yml"))
	for name, text := range map[string]string{"steps": string(steps), "documented": documented, "local": local} {
		writeFile(t, dir+"/.github/workflows/"+name+".yml", text)
	}
	if out, err := shell(t, dir, "actionlint"); err != nil {
		t.Errorf("%v: %s", err, out)
	}

	writeFile(t, dir+"/.github/workflows/local.yml", strings.Replace(local, "args:", "arguments:", 1))
	if out, _ := shell(t, dir, "actionlint"); !strings.Contains(out, `input "arguments" is not defined`) {
		t.Errorf("actionlint does not read the Action: %s", out)
	}
}

// brokenClone returns a shallow clone of a repository whose last commit strands a release, and the commit before that.
func brokenClone(t *testing.T) (clone, base string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	dir := t.TempDir()
	commit := func(spec string) string {
		writeFile(t, dir+"/origin/catalog/a/catalog.json", fbctest.JSON(spec))
		out, err := shell(t, dir+"/origin", "git init -q && git add . && "+
			"git -c user.name=test -c user.email=test@example.com commit -qm change && git rev-parse HEAD")
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return strings.TrimSpace(out)
	}
	base = commit("a/s: 1.0.0 2.0.0")
	commit("a/s: 3.0.0\na/s 3.0.0: replaces 2.0.0")
	if out, err := shell(t, dir, `git clone -q --depth 1 "file://$PWD/origin" clone`); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return dir + "/clone", base
}

// runAction runs the Action's last step in a clone. Its summary is written to temp.
func runAction(t *testing.T, clone, temp string, env ...string) (string, error) {
	t.Helper()
	program, err := exec.LookPath("olmsim") // testscript has put this test's own binary on PATH.
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Dir(program), temp+"/olmsim"); err != nil {
		t.Fatal(err)
	}
	steps := readAction(t).Runs.Steps
	env = append(env, "RUNNER_TEMP="+temp, "GITHUB_STEP_SUMMARY="+temp+"/summary", "CHECK_PATH=.")
	return shell(t, clone, steps[len(steps)-1]["run"].(string), env...)
}

func TestTheActionDoesNotBlameAPullRequestForItsBase(t *testing.T) {
	clone, lagging := brokenClone(t)
	dir := filepath.Dir(clone)
	head, err := shell(t, dir+"/origin", `git() { command git -c user.name=test -c user.email=test@example.com "$@"; }
		git checkout -q -b pull HEAD~ && git commit -q --allow-empty -m harmless && git rev-parse HEAD &&
		git checkout -q - && git merge -q --no-ff -m merge pull && git clone -q --depth 1 "file://$PWD" ../merge`)
	if err != nil {
		t.Fatalf("%v: %s", err, head)
	}
	if out, err := runAction(t, dir+"/merge", t.TempDir(), "CHECK_BASE="+lagging, "CHECK_PULL_HEAD="+strings.TrimSpace(head)); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestTheActionFetchesTheBaseAndFails(t *testing.T) {
	clone, base := brokenClone(t)
	temp := t.TempDir()
	out, err := runAction(t, clone, temp, "CHECK_BASE="+base, "CHECK_ARGS=--kube 1.30\n--skip version-gap", "CHECK_SARIF="+temp+"/sarif")
	if err == nil || !strings.Contains(out, "::error file=catalog/a/catalog.json,line=2,title=upgrade-path-lost::") {
		t.Errorf("%v: %s", err, out)
	}
	for _, file := range []string{"summary", "sarif"} {
		if text := readDoc(t, temp+"/"+file); !strings.Contains(text, "can no longer reach the head") {
			t.Errorf("the %s is %s", file, text)
		}
	}
}

func TestThePreCommitHookFailsABreakingChange(t *testing.T) {
	clone, _ := brokenClone(t)
	var hooks []struct{ Entry string }
	if err := yaml.Unmarshal([]byte(readDoc(t, "../../.pre-commit-hooks.yaml")), &hooks); err != nil {
		t.Fatal(err)
	}
	hook := hooks[0].Entry
	if out, err := shell(t, clone, hook); err != nil {
		t.Errorf("with no change: %v: %s", err, out)
	}
	writeFile(t, clone+"/catalog/a/catalog.json", fbctest.JSON("a/s: 4.0.0"))
	if out, err := shell(t, clone, hook); err == nil || !strings.Contains(out, "[upgrade-path-lost]") {
		t.Errorf("%v: %s", err, out)
	}
	commit := "git -c user.name=test -c user.email=test@example.com commit -qam change && "
	if out, err := shell(t, clone, commit+hook, "PRE_COMMIT_FROM_REF=HEAD~"); err == nil || !strings.Contains(out, "[upgrade-path-lost]") {
		t.Errorf("with a range: %v: %s", err, out)
	}
	writeFile(t, clone+"/catalog/a/catalog.json", fbctest.JSON("a/s: 1.0.0 +2.0.0"))
	if out, err := shell(t, clone, commit+hook); err == nil || !strings.Contains(out, "catalog.json") {
		t.Errorf("on a clean checkout: %v: %s", err, out)
	}
}

func TestPathsForGitHubStartAtTheRepositorysRoot(t *testing.T) {
	clone, _ := brokenClone(t)
	writeFile(t, clone+"/catalog/a/catalog.json", fbctest.JSON("b/s: 1.0.0 +2.0.0"))
	for format, want := range map[string]string{"github": "file=%s,", "sarif": `"uri": "%s"`, "markdown": "| %s:"} {
		// One finding is in the file, and the others are in the base's. A fix names the file too.
		out, _ := shell(t, clone+"/catalog", "olmsim check a --base HEAD -o "+format)
		const path = "catalog/a/catalog.json"
		if strings.Count(out, fmt.Sprintf(want, path)) < 3 || strings.Count(out, "catalog.json") != strings.Count(out, path) {
			t.Errorf("%s: %s", format, out)
		}
	}
}

func TestSARIFFitsItsSchema(t *testing.T) {
	file := os.Getenv("SARIF_SCHEMA")
	if _, err := os.Stat(file); err != nil {
		t.Skip("needs the JSON Schema of SARIF 2.1.0, named by SARIF_SCHEMA")
	}
	schema, err := jsonschema.NewCompiler().Compile(file)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(log string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(log))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	for _, kube := range []string{"1.30", "1.19"} {
		log, _, _ := olmsim(t, "check", "../../scenarios/example", "--kube", kube, "-o", "sarif")
		if err := validate(log); err != nil {
			t.Error(err)
		}
		if validate(strings.Replace(log, `"level": "error"`, `"level": "fatal"`, 1)) == nil {
			t.Error("the schema takes a level that does not exist")
		}
	}
	log, _, _ := olmsim(t, "check", "../../docs/stranded.yaml", "--rule", "stranded", "-o", "sarif")
	if err := validate(log); err != nil || !strings.Contains(log, `"fixes"`) {
		t.Errorf("with a fix: %v", err)
	}
}

func TestACleanRunIsShortAndACommentFits(t *testing.T) {
	out, errs, code := olmsim(t, "check", "../../scenarios/example", "--base", "../../scenarios/example")
	if code != 0 || strings.Count(out+errs, "\n") > 3 {
		t.Errorf("exit %d: %s%s", code, errs, out)
	}

	var spec strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&spec, "p%d/s: 1.0.0 +2.0.0\n", i)
	}
	file := t.TempDir() + "/catalog.json"
	writeFile(t, file, fbctest.JSON(spec.String()))
	comment, _, _ := olmsim(t, "check", file, "-v", "-o", "markdown")
	if len(comment) > 65536 || !strings.Contains(comment, "more are left out") {
		t.Errorf("the comment has %d bytes", len(comment))
	}
}
