package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/resolver/check"
)

// answers runs a command that must print a result or say why not, and never both.
func answers(t *testing.T, args ...string) string {
	out, errs, code := olmsim(t, args...)
	if (code == exitNoAnswer) != (out == "") || code == exitNoAnswer && !strings.Contains(errs, "olmsim: ") || strings.Contains(out+errs, "\x1b") {
		t.Errorf("%q: exit %d\n%s%s", args, code, out, errs)
	}
	return out
}

func fileOf(t *testing.T, text string) string { return write(t, filepath.Join(t.TempDir(), "f"), text) }

func FuzzFlags(f *testing.F) {
	for flag, seed := range []string{"v1.30.5-gke.1", "4.16.3", "example:app/stable@app.v2.0.0", "example:db.v1.0.0=db@1.0.0", "a.b/v1/K", "1.20..1.22", ">=1.2.x"} {
		f.Add(uint8(flag), seed)
	}
	f.Fuzz(func(t *testing.T, flag uint8, text string) {
		resolve := "resolve --subscribe=app "
		args := strings.Fields([]string{resolve + "--kube", resolve + "--openshift", resolve + "--subscribe", resolve + "--installed", resolve + "--api",
			"matrix --kube", resolve + "--olm=v1 --version"}[flag%7])
		answers(t, append(args, text, example)...)
	})
}

func FuzzProfile(f *testing.F) {
	text, err := os.ReadFile("../../resolver/cluster/testdata/v1.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(text))
	f.Add("{apiVersion: olmsim/v1, kind: ClusterProfile, kubeVersion: 1.19, installed: [{bundle: db.v2.9.0}], subscriptions: [{package: db}]}")
	f.Fuzz(func(t *testing.T, text string) { answers(t, "resolve", example, "--profile", fileOf(t, text)) })
}

// A profile that is made of a dump can be read again.
func FuzzDump(f *testing.F) {
	f.Add("Client Version: v1.34.0\nServer Version: v1.30.5\n")
	f.Add("NAME  SHORTNAMES  APIVERSION  NAMESPACED  KIND\nwidgets  w  example.com/v1  true  Widget\n")
	f.Add(`{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: db.v2.9.0, namespace: ns}, spec: {version: 2.9.0}, status: {phase: Pending}}`)
	f.Add(`{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {name: db, namespace: ns}, spec: {name: db, source: example}, status: {installedCSV: db.v2.9.0}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if profile := answers(t, "profile", fileOf(t, text), "--kube", "1.30"); profile != "" {
			if _, errs, code := olmsim(t, "graph", example, "--profile", fileOf(t, profile)); code != exitGood {
				t.Errorf("%s%s", profile, errs)
			}
		}
	})
}

// All that a catalog declares is parsed somewhere in a check.
func FuzzCheck(f *testing.F) {
	f.Add(fbctest.JSON("a/s: 1.0.0 2.0.0\na 2.0.0: kube 1.30.0; property olm.maxOpenShiftVersion \"4.16\""), "a 1.0.0\n")
	f.Add(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchLabels: {a: b}}, template: {spec: {containers: [{name: c, image: i}]}}}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ws.a.b}, spec: {group: a.b, scope: Cluster, names: {plural: ws, kind: W}, versions: [{name: v1}]}}`, "")
	f.Fuzz(func(t *testing.T, catalog, releases string) {
		args := []string{"check", fileOf(t, catalog), "--openshift", "4.16"}
		if releases != "" {
			args = append(args, "--releases", fileOf(t, releases))
		}
		answers(t, args...)
	})
}

func FuzzCheckConfig(f *testing.F) {
	f.Add("{apiVersion: olmsim/v1, kind: CheckConfig, targets: {kube: 1.27..1.30}, skip: [stranded], severities: {stranded: note}, suppress: [{rule: stranded, reason: x}]}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := check.ParseConfig("the-file", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), "the-file:") {
			t.Error(err)
		}
	})
}
