package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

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
	// These catalogs lack a dependency of shipwright-operator, and no step mends that.
	if code != exitBad || !strings.HasPrefix(text, "OpenShift 4.16 reaches 4.18") {
		t.Fatal(text, stderr)
	}
	checkWidth(t, text)
	for _, want := range []string{"delete the Deployment kube-green-controller-manager", "koku-metrics-operator.v0.9.5 drops v1alpha1", "resolution fails", "No step removes 1 error"} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("lacks %q", want)
		}
	}
}
