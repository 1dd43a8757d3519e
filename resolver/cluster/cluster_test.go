package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/shared"
)

const header = "apiVersion: olmsim/v1\nkind: ClusterProfile\n"

func mustProfile(t *testing.T, body string) *Profile {
	t.Helper()
	p, err := ParseProfile("f", []byte(header+body))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFit(t *testing.T) {
	const pdb = "manifest policy/v1beta1/PodDisruptionBudget"
	const limit = "property olm.maxOpenShiftVersion "
	for _, c := range []struct{ profile, facts, want string }{
		{"kubeVersion: v1.19.0+7070803", "kube 1.20.0", "min-kube-version: needs Kubernetes 1.20.0, cluster is 1.19.0"},
		{"kubeVersion: v1.32.3-eks-bc803b4", "kube v1.32.3", ""},
		{"kubeVersion: v1.30.5-gke.1014001", "kube 1.30.6", "min-kube-version"},
		{"kubeVersion: 1.30", "kube 1.30.0-0", ""},
		{"kubeVersion: 1.30", "kube 1.30.2", "doubt: needs Kubernetes 1.30.2; the cluster's patch was not given"},
		{"kubeVersion: 1.30", "kube 1.21", `min-kube-version: has the minKubeVersion "1.21"`},
		{"openshiftVersion: 4.10", "kube 1.24.0", "min-kube-version: needs Kubernetes 1.24.0, cluster is 1.23"},
		{"architectures: [amd64]", "kube 1.99.0; native Route", ""},

		{"kubeVersion: 1.30", "native route.openshift.io/v1/Route", "native-api"},
		{"openshiftVersion: 4.17", "native route.openshift.io/v1/Route", ""},
		{"kubeVersion: 1.30\napis: [example.com/v1/X]", "native X; native /v1/Pod", ""},
		{"kubeVersion: 1.30\napiVersions: [example.com/v1]", "native X", "doubt: needs the API example.com/v1/X; the cluster serves example.com/v1"},
		{"kubeVersion: 1.30\ncrds: [{name: xs.example.com, kind: X, served: [v1]}]", "native X", ""},
		{"kubeVersion: 1.24", pdb, ""},
		{"kubeVersion: 1.25", pdb + ";" + pdb, "api-not-served: has a manifest of policy/v1beta1/PodDisruptionBudget, which Kubernetes 1.25 removed in favour of policy/v1"},
		{"kubeVersion: 1.15", "manifest apiextensions.k8s.io/v1/CustomResourceDefinition", "api-not-served: has a manifest of apiextensions.k8s.io/v1/CustomResourceDefinition, which came with Kubernetes 1.16"},
		{"kubeVersion: 1.99", "manifest policy/v1/PodDisruptionBudget; manifest rbac.authorization.k8s.io/v1beta1/ClusterRole", ""},
		{"kubeVersion: 1.30", "manifest monitoring.coreos.com/v1/ServiceMonitor", "doubt: has a manifest"},

		{"kubeVersion: 1.30", limit + `"4.12"`, ""},
		{"openshiftVersion: 4.17", limit + `"v4.16.0"`, "openshift-version: needs OpenShift 4.16 or older, cluster is 4.17"},
		{"openshiftVersion: 4.16", limit + `4.16`, "doubt: has the olm.maxOpenShiftVersion 4.16, which blocks the cluster's next"},
		{"openshiftVersion: 4.9", limit + `4.10`, "openshift-version: needs OpenShift 4.1 or older (its unquoted 4.10 reaches OLM as 4.1)"},
		{"openshiftVersion: 5.0", limit + `"4.23"`, "doubt: has the olm.maxOpenShiftVersion 4.23"},
		{"openshiftVersion: 4.17", limit + `"4.16.1"`, `doubt: has the olm.maxOpenShiftVersion "4.16.1", not MAJOR.MINOR, which blocks every`},

		{"architectures: [ppc64le]", "kube 1.0.0", "architecture: needs amd64 nodes, cluster has ppc64le"},
		{"architectures: [amd64, ppc64le]", "arch ppc64le", ""},
		{"architectures: [amd64]", "arch s390x", "architecture"},

		{"operatorGroups: [{namespace: ns}]", "mode OwnNamespace", "install-mode: lacks the install mode AllNamespaces"},
		{"operatorGroups: [{namespace: ns}]", "kube 1.0.0", ""},
		{"operatorGroups: [{namespace: other}]", "mode OwnNamespace", ""},
		{"operatorGroups: [{namespace: ns, targets: [ns]}]", "mode OwnNamespace", ""},
		{"operatorGroups: [{namespace: ns, targets: [b]}]", "mode OwnNamespace", "install-mode: lacks the install mode SingleNamespace"},
		{"operatorGroups: [{namespace: ns, targets: [b, ns]}]", "mode MultiNamespace", "install-mode: lacks the install mode OwnNamespace"},
	} {
		loaded, err := (load.Options{}).Reader(context.Background(), "f", strings.NewReader(fbctest.JSON("a/s: 1.0.0\na 1.0.0: "+c.facts)))
		if err != nil {
			t.Fatal(err)
		}
		fit := mustProfile(t, c.profile).Cluster("ns").Fit(loaded.Packages[0].Bundles[0])
		var got []string
		for _, r := range fit.Reasons {
			got = append(got, fmt.Sprintf("%s: %s", r.Code, r.Message))
		}
		for _, d := range fit.Doubts {
			got = append(got, "doubt: "+d.String())
		}
		if len(got) != min(len(c.want), 1) || c.want != "" && !strings.HasPrefix(got[0], c.want) {
			t.Errorf("%s on %s:\n got %q\nwant %q", c.facts, c.profile, got, c.want)
		}
	}
}

func TestBuiltinAPIsAgreeWithRealServers(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(shared.Path(t, "kube/served"), "*.json"))
	if len(files) == 0 {
		t.Fatal("no recordings")
	}
	for _, file := range files {
		var recorded struct {
			GitVersion KubeVersion
			APIs       []catalog.API
		}
		text, _ := os.ReadFile(file)
		if err := json.Unmarshal(text, &recorded); err != nil {
			t.Fatal(err)
		}
		c := &Cluster{kube: recorded.GitVersion}
		all := slices.Clone(recorded.APIs)
		for api := range builtin().spans {
			all = append(all, api)
		}
		for _, api := range all {
			if want := slices.Contains(recorded.APIs, api); c.Serves(api) != want {
				t.Errorf("%s on %s: served is %t", api, c, want)
			}
		}
	}
}

func TestBuiltinAPIsOfUnrecordedMinors(t *testing.T) {
	for name, want := range map[string]span{
		"apiextensions.k8s.io/v1/CustomResourceDefinition": {16, builtin().newest},
		"apps/v1beta2/Deployment":                          {13, 15},
		"autoscaling/v2beta2/HorizontalPodAutoscaler":      {13, 25},
		"extensions/v1beta1/PodSecurityPolicy":             {13, 15},
		"flowcontrol.apiserver.k8s.io/v1beta2/FlowSchema":  {23, 28},
		"flowcontrol.apiserver.k8s.io/v1beta3/FlowSchema":  {26, 31},
		"networking.k8s.io/v1/Ingress":                     {19, builtin().newest},
		"storage.k8s.io/v1beta1/CSIStorageCapacity":        {21, 26},
	} {
		if api, _ := catalog.ParseAPI(name); builtin().spans[api] != want {
			t.Errorf("%s: got %v, want %v", name, builtin().spans[api], want)
		}
	}
}

func TestOpenShiftRunsKubernetes(t *testing.T) {
	for openShift, kube := range map[string]string{"4.1": "1.13", "4.2": "1.14", "4.3": "1.16", "v4.16.3": "1.29", "4.23": "1.36", "5.0": "1.36", "5.1": "1.37"} {
		v, err := ParseOpenShiftVersion(openShift)
		if err != nil || v.Kube().String() != kube || compareOpenShift(v.Kube().openShift().release, v.release) != 0 {
			t.Errorf("%s: got %s, %v; want %s", openShift, v.Kube(), err, kube)
		}
	}
}

func TestMoveToKeepsVersionsTogether(t *testing.T) {
	for flags, want := range map[[2]string]string{
		{"", ""}:     "OpenShift 4.16 1.29.5",
		{"", "4.16"}: "OpenShift 4.16 1.29.5",
		{"", "4.18"}: "OpenShift 4.18 1.31",
		{"1.30", ""}: "OpenShift 4.17 1.30",
	} {
		p := mustProfile(t, "kubeVersion: v1.29.5\nopenshiftVersion: 4.16")
		kube, _ := ParseKubeVersion(flags[0])
		openShift, _ := ParseOpenShiftVersion(flags[1])
		p.moveTo(kube, openShift)
		if c := p.Cluster(""); fmt.Sprint(c, c.kube) != want {
			t.Errorf("%q: got %s %s, want %s", flags, c, c.kube, want)
		}
	}
}

func TestBadProfiles(t *testing.T) {
	for text, want := range map[string]string{
		"":           "f: the file is empty",
		"kind: List": `f:1: kind is "List"`,
		"apiVersion: olmsim/v2\nkind: ClusterProfile\nnew: 1":   `f:1: apiVersion is "olmsim/v2"`,
		header + "kubeVerison: 1.30":                            `f:3: unknown field "kubeVerison"; the nearest is "kubeVersion"`,
		header + "kubeVersion: 1.3":                             "f:3: kubeVersion: 1.3 is older than 1.13, the oldest Kubernetes known; if 1.30 was meant",
		header + "kubeVersion: 4.16":                            "f:3: kubeVersion: 4.16 looks like an OpenShift version",
		header + "kubeVersion: [1]":                             `f:3: kubeVersion: "[1]" is not a Kubernetes version`,
		header + "apis:\n- a/v1/A\n- apps/v1":                   `f:5: apis.1: "apps/v1" is not an API`,
		header + "architectures: [x86_64]":                      `f:3: unknown architecture "x86_64"`,
		header + "installed:\n- {bundle: a}\n- {package: b}":    "f:5: an installed entry names no bundle",
		header + "installed:\n- {bundle: a, version: 1.10}":     `f:4: version "1.10" of a is not MAJOR.MINOR.PATCH`,
		header + "subscriptions:\n- {package: a, approval: ok}": `f:4: approval is "ok"`,
		header + "---\n" + header:                               "f:4: a second document",
	} {
		if _, err := ParseProfile("f", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestUnquotedChannelKeepsItsDigits(t *testing.T) {
	if got := mustProfile(t, "subscriptions: [{package: a, channel: 3.10}]").Subscriptions[0].Channel; got != "3.10" {
		t.Errorf("got %q", got)
	}
}

// Every field of the format is in this file, which later releases must go on reading as it is.
func TestFormatV1SurvivesWriting(t *testing.T) {
	text, err := os.ReadFile("testdata/v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p, err := ParseProfile("v1.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	asJSON, _ := p.JSON()
	if p, err = ParseProfile("v1.json", asJSON); err != nil {
		t.Fatal(err)
	}
	if again, err := p.YAML(); err != nil || string(again) != string(text) {
		t.Errorf("got %v:\n%s", err, again)
	}
}

func TestSetServedLeavesOutWhatIsBuiltIn(t *testing.T) {
	var apis []catalog.API
	for _, name := range []string{"batch/v1beta1/CronJob", "route.openshift.io/v1/Route", "a.io/v1/A", "a.io/v1/A"} {
		api, _ := catalog.ParseAPI(name)
		apis = append(apis, api)
	}
	for version, want := range map[string]string{
		"":                      "[a.io/v1/A route.openshift.io/v1/Route] [a.io/v2]",
		"kubeVersion: 1.21":     "[a.io/v1/A route.openshift.io/v1/Route] [a.io/v2]",
		"kubeVersion: 1.25":     "[a.io/v1/A batch/v1beta1/CronJob route.openshift.io/v1/Route] [a.io/v2]",
		"openshiftVersion: 4.8": "[a.io/v1/A] [a.io/v2]",
	} {
		p := mustProfile(t, version)
		if p.SetServed(apis, []string{"apps/v1", "a.io/v1", "a.io/v2"}); fmt.Sprint(p.APIs, p.APIVersions) != want {
			t.Errorf("%s: got %v %v", version, p.APIs, p.APIVersions)
		}
	}
}

func TestRange(t *testing.T) {
	for flags, want := range map[[2]string]string{
		{"", ""}:               "[]",
		{"1.27.3..1.29", ""}:   "[Kubernetes 1.27.3 Kubernetes 1.28 Kubernetes 1.29]",
		{"1.30..1.30", ""}:     "[Kubernetes 1.30]",
		{"", "4.9..4.10"}:      "[OpenShift 4.9 OpenShift 4.10]",
		{"", "4.22..5.1"}:      "[OpenShift 4.22 OpenShift 5.0 OpenShift 5.1]",
		{"", "4.23..5.1"}:      "[OpenShift 4.23 OpenShift 5.1]",
		{"1.30..1.29", ""}:     "the range 1.30..1.29 must run upwards, over at most 100 minors",
		{"", "4.1..4.9999"}:    "the range 4.1..4.9999 must run upwards, over at most 100 minors",
		{"1.29..1.30", "4.16"}: "give a range of Kubernetes or of OpenShift versions, not 1.29..1.30 and 4.16",
	} {
		profiles, err := new(Profile).Range(flags[0], flags[1])
		var clusters []string
		for _, p := range profiles {
			clusters = append(clusters, p.Cluster("").String())
		}
		if got := fmt.Sprint(clusters); err == nil && got != want || err != nil && err.Error() != want {
			t.Errorf("%q: got %s, %v", flags, got, err)
		}
	}
}
