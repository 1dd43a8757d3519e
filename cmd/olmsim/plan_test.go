package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/internal/fbctest"
	"github.com/olmsim/olmsim/internal/kubetest"
	"github.com/olmsim/olmsim/internal/shared"
)

func write(t testing.TB, file, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// The server has no OLM, so the test lays out what OLM would have made, and looks at what the commands do to it.
func TestRunbookWorksOnARealServer(t *testing.T) {
	sh := kubetest.Shell(t, kubetest.Start(t))
	dir := t.TempDir()
	write(t, filepath.Join(dir, "cat", "1.34", "c.json"), fbctest.JSON("a/t: 1.0.0 3.0.0\na 3.0.0: crd Namespaced v1; selector new\na 1.0.0: crd Namespaced v1alpha1 v1; selector old\nb/s: 1.0.0"))
	write(t, filepath.Join(dir, "cat", "1.33", "c.json"), fbctest.JSON("a/s: 1.0.0 2.0.0\na 2.0.0: kube 1.34.0\na 1.0.0: crd Namespaced v1alpha1 v1; selector old\nb/s: 1.0.0"))
	profile := write(t, filepath.Join(dir, "p.yaml"), `{apiVersion: olmsim/v1, kind: ClusterProfile, kubeVersion: "1.33",
  crds: [{name: widgets.example.com, kind: Widget, served: [v1], stored: [v1alpha1, v1]}],
  catalogs: [{name: cat, namespace: default, image: "example.com/index:v1.33"}],
  installed: [{bundle: a.v1.0.0, namespace: default}], subscriptions: [{package: a, channel: s, name: mine, namespace: default}]}`)
	object := func(kind, name, spec string) string {
		return fmt.Sprintf(`echo '{"apiVersion":"operators.coreos.com/v1alpha1","kind":%q,"metadata":{"name":%q},"spec":%s}' | kubectl create -f -`, kind, name, spec)
	}
	crd := `echo '{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"},"spec":{"group":"example.com",` +
		`"scope":"Namespaced","names":{"kind":"Widget","plural":"widgets"},"versions":[%s]}}' | kubectl apply -f -`
	version := func(name string, storage bool) string {
		return fmt.Sprintf(`{"name":%q,"served":true,"storage":%t,"schema":{"openAPIV3Schema":{"type":"object"}}}`, name, storage)
	}
	sh(object("Subscription", "mine", `{"name":"a","channel":"s","source":"cat","sourceNamespace":"default"}`))
	sh(object("CatalogSource", "cat", `{"sourceType":"grpc","image":"example.com/index:v1.33"}`))
	sh(fmt.Sprintf(crd, version("v1alpha1", true)) + "; kubectl wait --for=condition=Established crd/widgets.example.com")
	sh(`echo '{"apiVersion":"example.com/v1alpha1","kind":"Widget","metadata":{"name":"w"}}' | kubectl create -f -`)
	sh(fmt.Sprintf(crd, version("v1alpha1", false)+","+version("v1", true)))
	sh("kubectl create deployment manager --image=x")
	waiting := func(name, csv string) {
		sh(object("InstallPlan", name, `{"approval":"Manual","approved":false,"clusterServiceVersionNames":["`+csv+`"]}`))
	}

	runbook, stderr, code := olmsim(t, "plan", filepath.Join(dir, "cat", "{version}"), "--profile", profile, "--to", "1.34", "--subscribe", "b", "-o", "markdown")
	if code != exitGood {
		t.Fatal(runbook, stderr)
	}
	for _, m := range regexp.MustCompile(`(?m)^ +((?:kubectl|printf|until) .*)$`).FindAllStringSubmatch(runbook, -1) {
		switch command := m[1]; {
		case strings.HasPrefix(command, "until"):
			for _, csv := range regexp.MustCompile(`csv/(\S+?);? `).FindAllStringSubmatch(command, -1) {
				sh(object("ClusterServiceVersion", csv[1], `{"displayName":"x","install":{"strategy":"deployment"}}`))
				sh("kubectl patch csv " + csv[1] + ` --subresource status --type merge -p '{"status":{"phase":"Succeeded"}}'`)
			}
			sh("timeout 60 sh -c " + quoteForShell(command))
		case strings.Contains(command, "delete installplan"):
			waiting("stale", "a.v2.0.0")
			sh(command)
		case strings.Contains(command, "patch installplan"):
			waiting("other", "z.v1.0.0")
			waiting("due", regexp.MustCompile(`eq \. "(.*?)"`).FindStringSubmatch(command)[1])
			sh(command)
			if got := sh("kubectl get installplan -o jsonpath='{.items[*].spec.approved}'; kubectl delete installplan --all >/dev/null"); got != "true false" {
				t.Errorf("after %s, approved is %s", command, got)
			}
		default:
			sh(command)
		}
	}
	sh(fmt.Sprintf(crd, version("v1", true))) // The server refuses this unless the migration has worked.
	state := sh(`kubectl get subscription,catalogsource,deployment,installplan -o jsonpath='{range .items[*]}{.metadata.name} {.spec.channel}{.spec.image} {.spec.installPlanApproval};{end}'`)
	if want := "b  ;mine t Automatic;cat example.com/index:v1.34 ;"; state != want {
		t.Errorf("the cluster has %q, want %q, after:\n%s", state, want, runbook)
	}
}

func quoteForShell(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func TestCorpusPlans(t *testing.T) {
	root := shared.Path(t, "corpus/community")
	text, _, _ := olmsim(t, "graph", filepath.Join(root, "v4.16"), "-o", "json")
	var g struct {
		Packages []struct {
			Name     string
			Channels []struct {
				Name    string
				Bundles []struct{ Name string }
			}
		}
	}
	if err := json.Unmarshal([]byte(text), &g); err != nil {
		t.Fatal(err)
	}
	installed, subscriptions := "", ""
	for _, p := range g.Packages {
		if c := p.Channels[0]; p.Name != "openstack-lightspeed-operator" { // It cannot run on 4.16 or 4.17.
			installed += fmt.Sprintf("- {bundle: %s, namespace: %s}\n", c.Bundles[len(c.Bundles)-1].Name, p.Name)
			subscriptions += fmt.Sprintf("- {package: %s, channel: %q, namespace: %[1]s}\n", p.Name, c.Name)
		}
	}
	profile := write(t, filepath.Join(t.TempDir(), "p.yaml"),
		"apiVersion: olmsim/v1\nkind: ClusterProfile\nopenshiftVersion: 4.16\ninstalled:\n"+installed+"subscriptions:\n"+subscriptions)
	text, stderr, code := olmsim(t, "plan", filepath.Join(root, "v{version}"), "--profile", profile, "--to", "4.18")
	if code != exitGood {
		t.Fatal(text, stderr)
	}
	checkWidth(t, text)
	for _, want := range []string{"delete the Deployment kube-green-controller-manager", "koku-metrics-operator.v0.9.5 drops v1alpha1", "resolution fails"} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("lacks %q", want)
		}
	}
}
