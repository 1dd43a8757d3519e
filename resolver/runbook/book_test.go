package runbook

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/kubetest"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// hostile would leave a file behind if any part of it ran.
const hostile = `a b'"; touch pwned #$(touch pwned)` + "`touch pwned`" + `\ * {{end}} !! \`

// script returns the book as one script, which ends with 3 where a person must act.
func script(actions ...Action) string {
	book := Write(Subject{}, actions)
	lines := []string{"#!/bin/sh", "# shellcheck disable=SC2016,SC1003", book.Setup, strings.Join(book.Start, " && ") + " || exit"}
	for _, task := range book.Tasks {
		if task.Check != "" {
			lines = append(lines, task.Check+" || exit 3")
		}
		if len(task.Commands) > 0 {
			lines = append(lines, strings.Join(task.Commands, " && ")+" || exit")
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// oneOfEach has every kind of action, with one text wherever any may stand, and one name for every object.
func oneOfEach(text, name string) []Action {
	sub, extension := Subscription{Namespace: name, Package: text}, Extension{Package: text}
	managed := Subscription{Namespace: name, Name: name, Package: "other", ManagedBy: cluster.Manager{Tool: cluster.Flux, Kind: "Kustomization", Name: text}}
	bundle := Bundle{CSV: name + "2", Replaces: name, Subscription: sub, Deployments: []string{name}, DeleteReplaced: true}
	next := ExtensionBundle{Extension: extension, Name: name + "2", Replaces: name, Version: text, Pinned: true, Deployments: []string{name}}
	eus := cluster.UpgradeState{Channel: "eus-4.18"}
	return []Action{
		Subscribe{Subscription: sub, Channel: text, StartingCSV: text, Source: name, Approval: cluster.Manual},
		SetApproval{managed, cluster.Manual},
		ChangeChannel{sub, text, text + "2"},
		Pin{sub, text},
		DeletePlan{Namespace: name, Name: name},
		DeletePlan{Namespace: name, Bundles: []string{name}},
		MigrateCRD{Migration: lifecycle.Migration{CRD: name, Drop: []string{name}}},
		Round{Namespace: name, Bundles: []Bundle{bundle}, NeedsApproval: true},
		Repair{name, bundle},
		Round{Namespace: name, Bundles: []Bundle{{CSV: name + "3", Replaces: name + "2", Subscription: sub}}},
		UpgradeCluster{From: "1.30", To: "1.31", Catalogs: []SwitchCatalog{{Namespace: name, Name: name}}},
		UpgradeCluster{OpenShift: true, From: "4.18", To: "4.19", Last: "4.20", ClusterVersion: eus},
		UpgradeCluster{OpenShift: true, From: "4.19", To: "4.20", Last: "4.20", ClusterVersion: eus},
		SwitchCatalog{Namespace: name, Name: name, Minor: "4.20"},
		SwitchCatalog{Name: name, OLM: olm.V1, Minor: "4.20", Image: text},
		SetApproval{managed, cluster.Automatic},
		CreateExtension{Extension: extension, Version: text},
		SetExtensionChannels{extension, nil, []string{text}},
		ExtensionRound{[]ExtensionBundle{next}},
		ExtensionRepair{next},
		SetExtensionVersion{extension, ""},
	}
}

func TestShellcheckPassesEachActionAloneAndAll(t *testing.T) {
	if _, err := exec.LookPath("shellcheck"); err != nil {
		t.Skip("needs shellcheck")
	}
	actions := oneOfEach(hostile, "app")
	scripts := []string{script(actions...)}
	for _, action := range actions {
		scripts = append(scripts, script(action))
	}
	var files []string
	dir := t.TempDir()
	for i, text := range scripts {
		files = append(files, writeFile(t, dir, fmt.Sprintf("%d.sh", i), text))
	}
	if out, err := exec.CommandContext(t.Context(), "shellcheck", files...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestEveryShellFunctionIsUsed(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	var named []string
	for _, file := range group.Filter(files, func(name string) bool { return !strings.HasSuffix(name, "_test.go") }) {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		named = append(named, regexp.MustCompile(`"\w+"`).FindAllString(string(source), -1)...)
	}
	setups := setup(named, nil)
	for _, f := range functions() {
		if !strings.Contains(setups, f.text) {
			t.Errorf("nothing calls %s", f.name)
		}
	}
}

// Each command runs, whatever became of the one before, with a kubectl that finds nothing.
func TestHostileNamesStayText(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	for _, actions := range [][]Action{oneOfEach(hostile, "app"), oneOfEach(hostile, hostile), oneOfEach("a\ntouch pwned", "a\ntouch pwned")} {
		book := Write(Subject{}, actions)
		lines := []string{"kubectl() { :; }; oc() { :; }; sleep() { :; }; seq() { echo 1; }; OLMSIM_TIMEOUT=0 OLMSIM_CLUSTER_TIMEOUT=0", book.Setup}
		lines = append(lines, book.Start...)
		for i, task := range book.Tasks {
			lines = append(append(append(lines, task.Check), task.Commands...), Commands(actions[i])...)
		}
		cmd := exec.CommandContext(t.Context(), "sh", "-c", strings.Join(lines, "\n")+"\necho the end")
		cmd.Dir = t.TempDir()
		out, err := cmd.CombinedOutput()
		if left, _ := filepath.Glob(filepath.Join(cmd.Dir, "pwned*")); err != nil || len(left) > 0 || !strings.HasSuffix(string(out), "the end\n") {
			t.Errorf("%v, and files %v:\n%s", err, left, out)
		}
	}
}

// An interactive bash expands history and completes at a tab, so it may not read what a script does.
func TestPastedFunctionsAreThoseOfTheScript(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	text := strings.Join(group.Map(functions(), func(f function) string { return f.text }), "\n")
	defined := func(flags ...string) string {
		cmd := exec.CommandContext(t.Context(), "bash", flags...)
		cmd.Stdin, cmd.Env = strings.NewReader(text+"\ndeclare -f\n"), []string{"HISTFILE="}
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	if pasted := defined("--norc", "-i"); pasted != defined() || !strings.Contains(pasted, "approve_plan ()") || strings.Contains(text, "\t") {
		t.Errorf("pasting defines:\n%s", pasted)
	}
}

func TestAWaitEndsWithItsCause(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	const stubs = `cause() { printf 'the \033cause\n'; }; answer() { return "$1"; }; slow() { [ "$polls" -gt 45 ]; }; OLMSIM_POLL=0; `
	for command, want := range map[string]string{
		"await it cause answer 0":                    "",
		"await it cause slow":                        "Waiting for it\nStill waiting for it\nthe cause\n",
		"await it cause answer 2":                    "Waiting for it\nthe cause\nStopped: something keeps failing in the wait for it.\n",
		"OLMSIM_TIMEOUT=0; await it cause answer 1":  "the cause\nStopped: waited 0 seconds for it.\n",
		"OLMSIM_TIMEOUT=5m; await it cause answer 1": "Stopped: a timeout is a number of seconds, and 5m is not.\n",
	} {
		out, err := exec.CommandContext(t.Context(), "sh", "-c", setup([]string{command}, nil)+"\n"+stubs+command).CombinedOutput()
		if string(out) != want || (err != nil) != strings.Contains(want, "Stopped") {
			t.Errorf("%s: %v, and %q, want %q", command, err, out, want)
		}
	}
}

func TestUpdateChannels(t *testing.T) {
	for _, c := range []struct {
		channel, from, to, last, want string
		pauses                        bool
	}{
		{"", "4.18", "4.19", "4.20", "stable-4.19", false},
		{"fast-4.18", "4.18", "4.19", "4.20", "fast-4.19", false},
		{"eus-4.18", "4.18", "4.19", "4.20", "eus-4.20", true},
		{"eus-4.18", "4.19", "4.20", "4.22", "eus-4.20", false},
		{"eus-4.18", "4.20", "4.21", "4.21", "eus-4.22", false},
		{"eus-4.22", "4.22", "5.0", "5.1", "stable-5.0", false},
	} {
		u := UpgradeCluster{OpenShift: true, From: c.from, To: c.to, Last: c.last, ClusterVersion: cluster.UpgradeState{Channel: c.channel}}
		if u.channel() != c.want || u.startsEUSUpgrade() != c.pauses {
			t.Errorf("%+v: got %s, pausing %t", c, u.channel(), u.startsEUSUpgrade())
		}
	}
}

func TestManagedObjectsAreChangedInGit(t *testing.T) {
	policy := cluster.Manager{Tool: cluster.ACM, Kind: "OperatorPolicy", Namespace: "hub", Name: "ops"}
	for _, c := range []struct {
		action Action
		want   string
	}{
		{ChangeChannel{Subscription{Package: "a", ManagedBy: cluster.Manager{Tool: cluster.ArgoCD}}, "x", "1.10"}, `spec:|  channel: "1.10"`},
		{ChangeChannel{Subscription{Package: "a", ManagedBy: policy}, "x", "y"}, `spec:|  subscription:|    channel: "y"`},
		{SetApproval{Subscription{Package: "a", ManagedBy: policy}, cluster.Manual}, `spec:|  upgradeApproval: "None"`},
		{SwitchCatalog{Name: "c", Image: "i", ManagedBy: cluster.Manager{Tool: cluster.Flux}}, `spec:|  image: "i"`},
	} {
		task := Write(Subject{}, []Action{c.action}).Tasks[0]
		if got := strings.Join(task.ByPerson[0].Sample, "|"); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
		if all := fmt.Sprint(task.Commands, Commands(c.action)); strings.Contains(all, "set_field") || strings.Contains(all, "kubectl patch") {
			t.Errorf("a managed object is patched: %s", all)
		}
	}
}

func TestARoundNamesTheVersionsOfAnOperatorPolicy(t *testing.T) {
	sub := Subscription{Name: "a", ManagedBy: cluster.Manager{Tool: cluster.ACM, Kind: "OperatorPolicy", Namespace: "hub", Name: "ops"}}
	task := Write(Subject{}, []Action{Round{Bundles: []Bundle{{CSV: "a.v2", Subscription: sub}, {CSV: "b.v2"}}}}).Tasks[0]
	const want = "ACM (OperatorPolicy hub/ops) manages the Subscription a. If that policy has spec.versions, add a.v2 to them in git."
	if len(task.Afterwards) != 1 || task.Afterwards[0].Text != want {
		t.Errorf("got %v", task.Afterwards)
	}
}

func writeFile(t *testing.T, dir, name, text string) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// A server is an API server without controllers. The tests write the status that those would.
type server struct {
	*testing.T
	sh func(string) string
}

// run runs a book, which must end with that status and say that.
func (s server) run(status int, says string, actions ...Action) {
	s.Helper()
	out := s.sh("cd " + s.TempDir() + " && OLMSIM_TIMEOUT=0 sh " + writeFile(s.T, s.TempDir(), "book.sh", script(actions...)) + ` || echo "exit $?"`)
	if failed := strings.Contains(out, "exit "); failed != (status != 0) || failed && !strings.HasSuffix(out, fmt.Sprintf("exit %d\n", status)) || !strings.Contains(out, says) {
		s.Fatalf("want status %d and %q:\n%s", status, says, out)
	}
}

func (s server) expect(object, field, want string) {
	s.Helper()
	if got := s.sh("kubectl get " + object + " -o jsonpath='{." + field + "}'"); got != want {
		s.Fatalf("%s of %s is %q, want %q", field, object, got, want)
	}
}

func (s server) create(manifest string) {
	s.sh("kubectl create -f " + writeFile(s.T, s.TempDir(), "manifest.yaml", manifest))
}

// createCRD creates one without a schema, whose first version is stored.
func (s server) createCRD(kind, group, scope string, versions ...string) {
	name := strings.ToLower(kind) + "s"
	manifest := fmt.Sprintf("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: %s.%s}\n"+
		"spec:\n  group: %[2]s\n  scope: %s\n  names: {kind: %s, plural: %[1]s}\n  versions:\n", name, group, scope, kind)
	for i, v := range versions {
		manifest += fmt.Sprintf("  - {name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}\n", v, i == 0)
	}
	s.create(manifest)
	s.sh("kubectl wait --for condition=Established crd/" + name + "." + group)
}

func TestOnAnAPIServer(t *testing.T) {
	sh := kubetest.Shell(t, kubetest.Start(t))
	for name, test := range map[string]func(server){
		"start": testStart, "channels": testChannels, "gate": testGate, "storage": testStorage, "mirror": testMirror, "extension": testExtension,
	} {
		t.Run(name, func(t *testing.T) { test(server{t, sh}) })
	}
}

func (s server) subscribe(pkg string) Subscription {
	s.create(fmt.Sprintf("apiVersion: operators.coreos.com/v1alpha1\nkind: Subscription\nmetadata: {generateName: sub-}\n"+
		"spec: {name: %q, channel: first, source: main, sourceNamespace: olm}", pkg))
	return Subscription{Package: pkg}
}

// Nothing is changed on a cluster that is not as the plan has it.
func testStart(s server) {
	sub := s.subscribe("app")
	defer s.sh("kubectl delete sub --all")
	round := Round{Bundles: []Bundle{{CSV: "app.v2", Replaces: "app.v1", Subscription: sub}}}
	s.run(1, "the plan expects the CSV app.v1 in the current namespace", ChangeChannel{sub, "first", "last"}, round)
	s.run(1, "has 0 OperatorGroups", Subscribe{Subscription: Subscription{Package: "other"}, Source: "main", SourceNamespace: "olm"})
	s.expect("sub", "items[*].spec.channel", "first")

	for version, want := range map[string]string{"1.20": "has Kubernetes v1.", "1.99": "the plan starts on Kubernetes 1.99"} {
		kube, err := cluster.ParseKubeVersion(version)
		if err != nil {
			s.Fatal(err)
		}
		book := Write(Subject{Cluster: new(cluster.Cluster).At(kube)}, []Action{nil})
		out := s.sh(book.Setup + "\n" + book.Start[0] + " || :")
		if !strings.Contains(out, want) || strings.Contains(out, "Stopped") != (version == "1.99") {
			s.Errorf("for %s, want %q:\n%s", version, want, out)
		}
	}
}

func testChannels(s server) {
	sub := s.subscribe(hostile)
	defer s.sh("kubectl delete sub --all")
	s.run(1, "is 'first', and the plan expects 'other'", ChangeChannel{sub, "other", "last"})
	s.run(0, "patched", ChangeChannel{sub, "first", hostile})
	s.expect("sub", "items[0].spec.channel", hostile)
	both := []Action{ChangeChannel{sub, "first", hostile}, ChangeChannel{sub, hostile, "last"}}
	s.run(0, "patched", both...)
	s.run(0, "", both...)
	s.expect("sub", "items[0].metadata.generation", "3")
	s.run(1, "no subscription.operators.coreos.com has spec.name absent", ChangeChannel{Subscription{Package: "absent"}, "first", "last"})
}

// The approval ends as it began, so only the cluster's version tells that the gate is no longer needed.
func testGate(s server) {
	sub := s.subscribe("app")
	defer s.sh("kubectl delete sub --all")
	gateUntil := func(minor string) []Action {
		return []Action{SetApproval{sub, cluster.Manual}, UpgradeCluster{To: minor}, SetApproval{sub, cluster.Automatic}}
	}
	s.run(3, "not on Kubernetes 1.100", gateUntil("1.100")...)
	s.expect("sub", "items[0].spec.installPlanApproval", "Manual")
	s.run(0, "patched", gateUntil("1.9")...)
	s.run(0, "", gateUntil("1.9")...)
	s.expect("sub", "items[0].spec.installPlanApproval", "Automatic")
	s.expect("sub", "items[0].metadata.generation", "3")
}

func testStorage(s server) {
	s.createCRD("Widget", "example.com", "Namespaced", "v1", "v2")
	s.create("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}\n---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: b, namespace: kube-public}}")
	revisions := func() []string {
		return strings.Fields(s.sh("kubectl get widgets -A -o jsonpath='{.items[*].metadata.resourceVersion}'"))
	}
	before := revisions()
	migration := lifecycle.Migration{CRD: "widgets.example.com", Drop: []string{"v1"}, Keep: []string{"v2"}}
	s.run(1, "does not store new resources as v2", MigrateCRD{Migration: migration})
	migration.Storage, migration.Through, migration.Converted = "v2", "v2", true
	s.run(1, "does not call its conversion webhook", MigrateCRD{Migration: migration})
	s.expect("crd/widgets.example.com", "status.storedVersions", `["v1"]`)
	migration.Converted = false
	s.run(0, "patched", MigrateCRD{Migration: migration})
	s.expect("crd/widgets.example.com", "status.storedVersions", `["v2"]`)
	if after := revisions(); len(after) != 2 || after[0] == before[0] || after[1] == before[1] {
		s.Errorf("the resources were not all written anew: %v, then %v", before, after)
	}
}

func testMirror(s server) {
	s.create("{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource, metadata: {name: main}, spec: {sourceType: grpc, image: 'mirror.example.com/index:v4.1'}}\n---\n" +
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}\n---\n" +
		"{apiVersion: v1, kind: Pod, metadata: {name: main, labels: {olm.catalogSource: main}}, spec: {containers: [{name: c, image: 'mirror.example.com/index:v4.1'}]}}")
	s.sh(`kubectl patch catsrc main --subresource status --type merge -p '{"status":{"connectionState":{"lastObservedState":"READY"}}}'`)
	setReady := func(status string) {
		s.sh(`kubectl patch pod main --subresource status --type merge -p '{"status":{"conditions":[{"type":"Ready","status":"` + status + `"}]}}'`)
	}
	setReady("True")
	unknown := SwitchCatalog{Name: "main", Minor: "4.19"}
	s.run(3, "expects one for 4.19", unknown)
	known := SwitchCatalog{Name: "main", Minor: "4.19", Image: "mirror.example.com/index:v4.19"}
	following := UpgradeCluster{From: "4.1", To: "1.9", Catalogs: []SwitchCatalog{unknown}}
	s.run(1, "Its image is still mirror.example.com/index:v4.1.", following)
	s.run(1, "waited 0 seconds for the catalog main", known) // The old pod still serves.
	s.expect("catsrc/main", "spec.image", known.Image)
	s.sh("kubectl set image pod/main c=" + known.Image)
	setReady("False")
	s.run(1, "waited 0 seconds for the catalog main", known)
	setReady("True")
	s.run(0, "", following, known, unknown)
	s.run(3, "expects one for 4.1.", SwitchCatalog{Name: "main", Minor: "4.1"})
}

func testExtension(s server) {
	const group = "olm.operatorframework.io"
	s.createCRD("ClusterExtension", group, "Cluster", "v1")
	s.createCRD("ClusterCatalog", group, "Cluster", "v1")
	e := Extension{Package: "app", Namespace: "default"}
	create := CreateExtension{Extension: e, Channels: []string{"stable"}, Catalogs: []string{"main"}, Version: "1.0.0"}
	last := ExtensionBundle{Extension: e, Name: "app.v3.0.0", Version: "3.0.0", Replaces: "app.v2.0.0", Pinned: true, Deployments: []string{"app"}}
	plan := []Action{
		create,
		ExtensionRound{[]ExtensionBundle{{Extension: e, Name: "app.v1.0.0", Version: "1.0.0"}}},
		SetExtensionChannels{e, []string{"stable"}, []string{"stable", "fast"}},
		ExtensionRound{[]ExtensionBundle{{Extension: e, Name: "app.v2.0.0", Version: "2.0.0", Replaces: "app.v1.0.0", Pinned: true}}},
		ExtensionRound{[]ExtensionBundle{last}},
		ExtensionRepair{last},
		SetExtensionVersion{e, ""},
	}
	report := func(bundle, message string) {
		s.sh(fmt.Sprintf(`kubectl patch clusterextension app --type merge -p '{"status":{"install":{"bundle":{"name":%q}},`+
			`"conditions":[{"type":"Installed","status":"True"},{"type":"Progressing","status":"True","message":%q}]}}'`, bundle, message))
	}
	s.run(3, "no clusterextension has", plan...)
	s.create(strings.Join(create.manifest(), "\n"))
	s.sh("kubectl create deployment app --image example.com/app")
	report("app.v1.0.0", "no image")
	s.run(1, "no image", plan...)
	s.expect("clusterextension/app", "spec.source.catalog.version", "2.0.0")
	s.expect("clusterextension/app", "spec.source.catalog.channels", `["stable","fast"]`)
	report("app.v2.0.0", "")
	s.run(1, "for OLM to try app.v3.0.0", plan...)
	report("app.v2.0.0", "spec.selector: field is immutable")
	s.run(1, `"app" deleted`, plan...)
	s.sh("kubectl create deployment app --image example.com/app")
	report("app.v3.0.0", "")
	s.run(0, "patched", plan...)
	s.run(0, "", plan...)
	s.expect("clusterextension/app", "spec.source.catalog.version", "")
	s.expect("deployment/app", "metadata.name", "app")

	s.create("{apiVersion: " + group + "/v1, kind: ClusterCatalog, metadata: {name: main}, spec: {}}")
	toNext := SwitchCatalog{Name: "main", OLM: olm.V1, Image: "example.com/index:v4.19"}
	s.run(1, "for the catalog main", toNext)
	s.expect("clustercatalog/main", "spec.source.image.ref", toNext.Image)
	// This CRD has no status subresource, so the patch itself counts as a generation.
	s.sh(`kubectl patch clustercatalog main --type merge -p '{"status":{"conditions":[{"type":"Progressing","reason":"Succeeded","observedGeneration":3}]}}'`)
	s.run(0, "", toNext)
}
