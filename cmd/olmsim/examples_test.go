package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/fbctest"
)

// needACluster are tested against a real API server and a real registry elsewhere.
var needACluster = regexp.MustCompile(`^olmsim ((profile|diagnose)( --context \S+)?( >|$)|(resolve|v1-readiness) --profile)`)

// exampleFiles are what the commands in the docs refer to, beside copies of the example catalog.
var exampleFiles = map[string]string{
	"cluster.yaml":                     "{apiVersion: olmsim/v1, kind: ClusterProfile, openshiftVersion: 4.16, subscriptions: [{package: app}]}",
	"dump/version.json":                `{"serverVersion": {"gitVersion": "v1.30.5"}}`,
	"version.json":                     `{"serverVersion": {"gitVersion": "v1.30.5"}}`,
	"must-gather/api-versions.txt":     "apps/v1\nexample.com/v1\nv1\n",
	"must-gather/subscriptions.yaml":   "{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {name: app, namespace: shop}, spec: {name: app}}",
	"old.yaml":                         "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
	"new.yaml":                         "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}",
	"catalog/my-operator/catalog.json": fbctest.JSON("my-operator/stable: 1.0.0"),
	"operators/app/2.3.0/manifests/csv.yaml": "{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: app.v2.3.0}, " +
		"spec: {version: 2.3.0, replaces: app.v2.2.0}}",
	"operators/app/2.3.0/metadata/annotations.yaml": "annotations: {operators.operatorframework.io.bundle.package.v1: app, operators.operatorframework.io.bundle.channels.v1: stable}",
}

// Every command in the docs and in the help gives an answer.
func TestExampleCommandsRun(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	var commands []string
	docs, _ := filepath.Glob("../../docs/*.md")
	for _, doc := range append(docs, "../../README.md") {
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(readDoc(t, doc), -1) {
			commands = append(commands, strings.Split(block[1], "\n")...)
		}
	}
	for _, cmd := range rootCommand(&console{}).Commands() {
		commands = append(commands, strings.Split(strings.ReplaceAll(cmd.Example, "  olmsim", "olmsim"), "\n")...)
	}
	commands = slices.DeleteFunc(commands, func(line string) bool { return !strings.HasPrefix(line, "olmsim ") || needACluster.MatchString(line) })

	dir := t.TempDir()
	for _, name := range []string{"scenarios/example", "catalog", "other-catalog", "catalogs/v4.16", "catalogs/v4.17", "catalogs/v4.18", "catalog-4-16", "catalog-4-18"} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(example)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.CopyFS(filepath.Join(dir, "scenarios/cookbook"), os.DirFS("../../scenarios/cookbook")); err != nil {
		t.Fatal(err)
	}
	for name, text := range exampleFiles {
		write(t, filepath.Join(dir, name), text)
	}
	write(t, filepath.Join(dir, "clusters/edge.yaml"), exampleFiles["cluster.yaml"])
	t.Chdir(dir)
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm Add", "branch origin/main"} {
		if out, err := exec.CommandContext(t.Context(), "git", strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatal(err, string(out))
		}
	}
	for _, command := range commands {
		line, file, _ := strings.Cut(strings.ReplaceAll(command, "'", ""), " > ")
		out, errs, code := olmsim(t, strings.Fields(line)[1:]...)
		if code == exitNoAnswer {
			t.Errorf("%s\n%s", command, errs)
		}
		if file == "imageset.yaml" { // The next command reads it.
			write(t, file, out)
		}
	}
	if len(commands) < 25 {
		t.Errorf("only %d commands were found", len(commands))
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	docs, _ := filepath.Glob("../../docs/*.md")
	for _, doc := range append(docs, "../../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^:#)]*)#?([\w-]*)\)`).FindAllStringSubmatch(readDoc(t, doc), -1) {
			target := doc
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(doc), link[1])
			}
			_, err := os.Stat(target)
			if err != nil || link[2] != "" && !strings.Contains(strings.ToLower(strings.ReplaceAll(readDoc(t, target), " ", "-")), "#-"+link[2]+"\n") {
				t.Errorf("%s: %s", doc, link[0])
			}
		}
	}
}
