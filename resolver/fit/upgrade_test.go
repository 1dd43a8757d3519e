package fit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
)

// updates are pairs of one object's fields, and the field for which the API server refuses the update.
var updates = []struct{ kind, old, next, refused string }{
	{"PriorityClass", "value: 1", "value: 2", "value"},
	{"PriorityClass", "value: 1", "value: 1, preemptionPolicy: Never", "preemptionPolicy"},
	{"PriorityClass", "value: 1", "value: 1, preemptionPolicy: PreemptLowerPriority, description: more", ""},
	{"Service", "spec: {ports: [{port: 1}]}", "spec: {ports: [{port: 1}], clusterIP: None}", "spec.clusterIP"},
	{"Service", "spec: {ports: [{port: 1}], clusterIP: None}", "spec: {ports: [{port: 2}]}", ""},
	{"Service", "spec: {ports: [{port: 1}]}", "spec: {type: ExternalName, externalName: example.com}", ""},
	{"Service", "spec: {ports: [{port: 1}], type: LoadBalancer}", "spec: {ports: [{port: 1}], type: LoadBalancer, loadBalancerClass: example.com/a}",
		"spec.loadBalancerClass"},
	{"ConfigMap", "data: {a: b}", "data: {a: c}, immutable: true", ""},
	{"ConfigMap", "data: {a: b}, immutable: true", "data: {a: c}, immutable: true", "data"},
	{"ConfigMap", "data: {a: b}, immutable: true", "data: {a: b}", "immutable"},
	{"Secret", "stringData: {a: b}", "stringData: {a: c}, type: Opaque", ""},
	{"Secret", "stringData: {a: b}", "stringData: {a: b}, type: example.com/other", "type"},
	{"Secret", "stringData: {a: b}, immutable: true", "data: {a: Yg==}, immutable: true", ""},
	{"Secret", "stringData: {a: b}, immutable: true", "stringData: {a: c}, immutable: true", "data"},
}

func objectOf(kind, name, fields string) string {
	apiVersion := "v1"
	if kind == "PriorityClass" {
		apiVersion = "scheduling.k8s.io/v1"
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, name, fields)
}

func TestImmutableFields(t *testing.T) {
	for _, u := range updates {
		from, to := bundle(t, service+" => "+objectOf(u.kind, "a", u.old)), bundle(t, service+" => "+objectOf(u.kind, "a", u.next))
		var got string
		for _, o := range new(fit.Library).Obstacles(fit.Upgrade{From: from, To: to}, fit.FieldImmutable) {
			got += o.Field
		}
		if got != u.refused {
			t.Errorf("%+v: got %q", u, got)
		}
	}
}

const watts = "properties: {watts: {type: string, description: a}} => "

func TestSchemasThatMayRefuse(t *testing.T) {
	const anything = "x-kubernetes-preserve-unknown-fields: true"
	for _, c := range []struct {
		old, next string
		refuses   bool
	}{
		{anything, anything + ", properties: {watts: {type: string}}", true},
		{anything, anything + ", properties: {kind: {type: string}, watts: {" + anything + "}}", false},
		{"properties: {a: {type: string}}", "properties: {a: {type: string}, watts: {type: string}}", false},
		{"properties: {a: {type: string, nullable: true}}", "properties: {a: {type: string}}", true},
		{"properties: {}", "required: [a], properties: {a: {type: string, default: x}}", true},
		{"properties: {a: {type: string, default: x}}", "required: [a], properties: {a: {type: string, default: x}}", false},
	} {
		var library fit.Library
		if got := library.MayRefuse(library.CRDs(bundle(t, watts+c.old))[0], library.CRDs(bundle(t, watts+c.next))[0]); got != c.refuses {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestResourcesAreTestedAsOLMDoes(t *testing.T) {
	const (
		small   = watts + "properties: {watts: {type: string, maxLength: 2}}"
		webhook = "  scope: Namespaced =>   scope: Namespaced\n  conversion: {strategy: Webhook}"
	)
	bulb := func(name, version, fields string) cluster.Resource {
		return cluster.Resource{API: catalog.APIOf("example.com/"+version, "Bulb"), Name: name, JSON: []byte("{" + fields + "}")}
	}
	resources := fit.NewResources([]cluster.Resource{
		bulb("dim", "v1", `"watts": "9"`), bulb("bright", "v1", `"watts": "100"`), bulb("older", "v0", `"watts": "100", "lumen": 1`),
	})
	serves := cluster.CRD{Served: []string{"v0", "v1"}}
	for _, c := range []struct {
		onCluster cluster.CRD
		edits     []string
		want      string
	}{
		{serves, nil, ""},
		{serves, []string{small}, "bright watts older watts"},
		{serves, []string{small, webhook}, ""},
		{cluster.CRD{Served: []string{"v0"}}, []string{small}, ""},
		{cluster.CRD{Served: serves.Served, Conversion: &cluster.Conversion{}}, []string{small}, "bright watts"},
		{serves, []string{watts + "properties: {lumen: {type: string}}"}, ""}, // The old schema has pruned it.
		{serves, []string{watts + "required: [a], properties: {a: {type: string, default: x}}"}, "bright a dim a older a"},
		{serves, []string{watts + "x-kubernetes-validations: [{rule: 'false'}]"}, ""},
	} {
		var library fit.Library
		var got []string
		if o := resources.Test(c.onCluster, library.CRDs(bundle(t))[0], library.CRDs(bundle(t, c.edits...))[0]); o != nil {
			for _, r := range o.Invalid {
				got = append(got, r.Name, r.Violations[0].Field)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q: got %q, want %q", c.edits, got, c.want)
		}
	}
}
