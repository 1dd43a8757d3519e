package cluster

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

func statusProfile(t *testing.T) (*Profile, string) {
	t.Helper()
	text, err := os.ReadFile("testdata/v1-status.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p, err := ParseProfile("v1-status.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	return p, string(text)
}

// Later releases must go on reading this file as it is.
func TestStatusFieldsSurviveWriting(t *testing.T) {
	p, text := statusProfile(t)
	asJSON, _ := p.JSON()
	p, err := ParseProfile("v1-status.json", asJSON)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := p.YAML(); err != nil || string(again) != text {
		t.Errorf("got %v:\n%s", err, again)
	}
}

func TestScopeIsKnownOnlyWhereCRDsAreListed(t *testing.T) {
	const crds = "crds: [{name: xs.example.com, kind: X}]\n"
	for body, want := range map[string]string{crds: "", crds + "listed: [{kinds: [CustomResourceDefinition]}]": "Namespaced"} {
		if got := mustProfile(t, body).CRDs[0].Scope; got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestNarrowForgetsOtherNamespaces(t *testing.T) {
	whole, text := statusProfile(t)
	narrow := *whole
	narrow.Narrow("b")
	if len(narrow.InstallPlans) != 0 || len(narrow.CopiedCSVs) != 1 {
		t.Errorf("got %v and %v", narrow.InstallPlans, narrow.CopiedCSVs)
	}
	for question, want := range map[string]bool{
		"OperatorGroup b": true, "Subscription b": true, "CatalogSource olm": true, "CustomResourceDefinition ": true,
		"OperatorGroup a": false, "Subscription a": false, "Subscription ": false, "InstallPlan b": false,
	} {
		if kind, namespace, _ := strings.Cut(question, " "); narrow.Listed(kind, namespace) != want {
			t.Errorf("%s: want %t", question, want)
		}
	}
	if after, _ := whole.YAML(); string(after) != text {
		t.Errorf("the original has changed:\n%s", after)
	}
}

func TestInstallModesNeedExactlyOneGroup(t *testing.T) {
	const (
		openShift = "openshiftVersion: 4.18\n"
		kube      = "kubeVersion: 1.31\n"
		own       = "operatorGroups: [{name: own, namespace: openshift-operators, targets: [openshift-operators]}]\n"
	)
	for body, want := range map[string]string{
		kube:            "0 []",
		kube + own:      "1 [OwnNamespace]",
		openShift:       "1 [AllNamespaces]",
		openShift + own: "2 []",
		openShift + own + "listed: [{kinds: [OperatorGroup]}]":                            "1 [OwnNamespace]",
		openShift + "operatorGroups: [{namespace: openshift-operators, targets: [a]}]":    "1 [SingleNamespace]",
		kube + "operatorGroups: [{namespace: openshift-operators, selectsNothing: true}]": "1 []",
	} {
		p := mustProfile(t, body)
		groups := p.OperatorGroupsIn("openshift-operators")
		if got := fmt.Sprint(len(groups), p.Cluster("openshift-operators").installModes); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}

func TestSourceOfSubscription(t *testing.T) {
	p, _ := statusProfile(t)
	for sub, want := range map[*Subscription]string{
		{Catalog: "main.olm"}:                     "olm/main true",
		{Catalog: "main.a"}:                       "a/main true",
		{Catalog: "main.a", SourceNamespace: "b"}: "b/main.a false",
		{Catalog: "gone", SourceNamespace: "olm"}: "olm/gone false",
	} {
		name, namespace, entry := p.Source(*sub)
		if got := fmt.Sprintf("%s/%s %t", namespace, name, entry != nil); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBadStatusFields(t *testing.T) {
	for body, want := range map[string]string{
		"operatorGroups: [{namespace: a}, {namespace: a}]":          "a second OperatorGroup",
		"operatorGroups: [{namespace: a}, {name: g, namespace: a}]": "a second OperatorGroup",
		"operatorGroups: [{name: g}, {name: g}]":                    "a second OperatorGroup",
		"operatorGroups: [{selectsNothing: true, targets: [a]}]":    "has no targets",
		"catalogs: [{name: c, namespace: a, globalNamespace: olm}]": "not both",
		"crds: [{name: xs.example.com, kind: X, scope: cluster}]":   `unknown scope "cluster"`,
		"subscriptions: [{package: a, status: {state: Pending}}]":   `unknown state "Pending"`,
		"installPlans: [{phase: Failed}]":                           "needs its name",
		"installPlans: [{name: p, phase: Waiting}]":                 `unknown phase "Waiting"`,
		"subscriptions: [{package: a, managedBy: {tool: ArgoCD}}]":  `unknown tool "ArgoCD"`,
		"extensions: [{package: a, managedBy: {name: ops}}]":        "names no tool",
		"imageMirrors: [{mirrors: [example.com]}]":                  "names no source",
		"copiedCSVs: [{namespace: a}]":                              "names no bundle",
		"listed: [{kinds: [OperatorGroups]}]":                       `unknown kind "OperatorGroups"`,
	} {
		if _, err := ParseProfile("f", []byte(header+body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}

// A field that is added for a message must be added to Profile.messages too.
func TestEveryMessageOfASavedProfileIsRedacted(t *testing.T) {
	var fill func(v reflect.Value)
	fill = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem())
		case reflect.Slice:
			if v.Type().Elem().PkgPath() == reflect.TypeFor[Profile]().PkgPath() {
				v.Set(reflect.MakeSlice(v.Type(), 1, 1))
				fill(v.Index(0))
			}
		case reflect.Struct:
			for i := range v.NumField() {
				if field := v.Type().Field(i); field.Name == "Message" {
					v.Field(i).SetString("token hunter2")
				} else if field.IsExported() {
					fill(v.Field(i))
				}
			}
		}
	}
	var p Profile
	fill(reflect.ValueOf(&p).Elem())
	text, err := p.JSON()
	if err != nil {
		t.Fatal(err)
	}
	saved, _ := ParseProfile("saved.json", text) // Its entries lack their names.
	again, _ := saved.JSON()
	if want := strings.Count(string(text), "hunter2"); want == 0 || strings.Count(string(again), "token [...]") != want {
		t.Errorf("got %s", again)
	}
}
