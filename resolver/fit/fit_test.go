package fit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/fit"
)

const sound = `
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: lamp.v1.0.0, annotations: {certified: "false"}}
spec:
  displayName: Lamp
  installModes: [{type: AllNamespaces, supported: true}, {type: OwnNamespace, supported: false}]
  customresourcedefinitions: {owned: [{name: bulbs.example.com, kind: Bulb, version: v1}]}
  apiservicedefinitions: {}
  webhookdefinitions:
  - {type: ConversionWebhook, generateName: convert.example.com, deploymentName: lamp, sideEffects: None,
     admissionReviewVersions: [v1], conversionCRDs: [bulbs.example.com]}
  - {type: ValidatingAdmissionWebhook, generateName: admit.example.com, deploymentName: "lamp", sideEffects: NoneOnDryRun,
     admissionReviewVersions: [v1beta1], rules: [{apiGroups: [example.com], apiVersions: ["*"], operations: [CREATE], resources: ["*"]}]}
  install:
    strategy: deployment
    spec:
      permissions: [{serviceAccountName: lamp, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}]
      deployments:
      - name: lamp
        spec:
          selector: {matchLabels: {app: lamp}}
          template:
            metadata: {labels: {app: lamp}}
            spec: {containers: [{name: c, image: i, volumeMounts: [{name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}]}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: "bulbs.example.com"}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Bulb, plural: bulbs}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {watts: {type: string, description: a}}}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: lamp, namespace: shop}]
---
{apiVersion: v1, kind: Service, metadata: {name: metrics}, spec: {ports: [{port: 8080}]}}
`

// bundle returns the sound bundle after some edits, each of the form "OLD => NEW".
func bundle(t *testing.T, edits ...string) *catalog.Bundle {
	t.Helper()
	text := sound
	for _, edit := range edits {
		old, next, _ := strings.Cut(edit, " => ")
		if !strings.Contains(text, old) {
			t.Fatalf("there is no %q to edit", old)
		}
		text = strings.ReplaceAll(text, old, next)
	}
	b := &catalog.Bundle{Name: "lamp.v1.0.0", Package: "lamp"}
	err := document.Each("lamp.yaml", []byte(text), func(doc document.Value) error {
		field := func(v document.Value) string { s, _ := document.Decode[string](v); return s }
		b.Manifests = append(b.Manifests, catalog.Manifest{
			API:      catalog.APIOf(field(doc.Field("apiVersion")), field(doc.Field("kind"))),
			Name:     field(doc.Field("metadata").Field("name")),
			Position: catalog.Position{File: doc.File, Line: doc.Line},
			Content:  doc.Lined(),
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestWhatStopsAnInstall(t *testing.T) {
	const both, onlyV0, onlyV1 = "v0 v1", "v0", "v1"
	for _, c := range []struct {
		edit, under string
		kind        fit.Kind
		refusal     string
	}{
		{"lamp.v1.0.0 => lamp.v1.0.0+b1", onlyV0, fit.InvalidCSV, "metadata.name"},
		{"lamp.v1.0.0 => " + strings.Repeat("l", 64), onlyV0, fit.InvalidCSV, "63"},
		{`certified: "false" => certified: false`, both, fit.InvalidCSV, "metadata.annotations: expected string, found bool"},
		{"strategy: deployment => strategy: helm", onlyV0, fit.InvalidCSV, "spec.install.strategy"},
		{"supported: true => supported: false", both, fit.InvalidCSV, "no install mode"},
		{"installModes: => otherModes:", both, fit.InvalidCSV, "spec.installModes: is required"},
		{"type: OwnNamespace => type: AllNamespaces", onlyV0, fit.InvalidCSV, "twice"},
		{"apiservicedefinitions: {} => apiservicedefinitions: {owned: [{deploymentName: x}]}", both, fit.InvalidCSV, `no Deployment "x"`},
		{"supported: false => supported: true", both, fit.InvalidWebhook, "AllNamespaces and no other"},
		{"conversionCRDs: [bulbs => conversionCRDs: [fuses", both, fit.InvalidWebhook, "does not own"},
		{"conversionCRDs: => other:", onlyV0, fit.InvalidWebhook, "conversionCRDs: is required"},
		{"apiGroups: [example.com] => apiGroups: ['*']", both, fit.InvalidWebhook, "spec.webhookdefinitions[1].rules[0].apiGroups"},
		{"apiGroups: [example.com] => apiGroups: [operators.coreos.com]", both, fit.InvalidWebhook, "OLM's own group"},
		{"apiGroups: [example.com] => apiGroups: [admissionregistration.k8s.io]", both, fit.InvalidWebhook, "configurations"},
		{`deploymentName: "lamp" => deploymentName: other`, both, fit.InvalidWebhook, `no Deployment "other"`},
		{"admit.example.com => convert.example.com", onlyV0, fit.InvalidWebhook, "used twice"},
		{"admit.example.com => admit", both, fit.InvalidWebhook, "three parts"},
		{"NoneOnDryRun => Some", both, fit.InvalidWebhook, "sideEffects"},
		{"admissionReviewVersions: [v1beta1] => timeoutSeconds: 5", both, fit.InvalidWebhook, "admissionReviewVersions"},
		{`name: "bulbs.example.com" => name: fuses.example.com`, both, fit.OwnedCRDMissing, "no CRD bulbs.example.com"},
		{"served: true => served: false", onlyV0, fit.OwnedCRDMissing, "not served"},
		{"name: metrics => name: Metrics", both, fit.InvalidObject, "metadata.name"},
		{", namespace: shop => ", both, fit.InvalidObject, "subjects[0].namespace"},
		{"kind: ClusterRole, => kind: Role,", both, fit.InvalidObject, "roleRef.kind"},
		{`apiGroups: [""], resources: [pods] => nonResourceURLs: [/metrics]`, onlyV0, fit.InvalidObject, "spec.install.spec.permissions[0].rules[0].nonResourceURLs"},
		{"/tmp/k8s-webhook-server/serving-certs => /certs", both, fit.InvalidWorkload, "spec.install.spec.deployments[0].spec.template.spec.containers[0].volumeMounts[0].name"},
		{"v1, kind: Service, => v1, kind: PodMonitor,", onlyV0, fit.UnsupportedKind, ""},
		{"      deployments:\n =>       deployments:\n      - {name: lamp, spec: {selector: {matchLabels: {a: b}}, " +
			"template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}}\n", onlyV1, fit.InvalidCSV, "second Deployment"},
	} {
		for _, generation := range []string{"v0", "v1"} {
			verdict := new(fit.Library).Install(bundle(t, c.edit), olm.Named(generation))
			agrees := len(verdict.Obstacles) == 0
			if strings.Contains(c.under, generation) {
				agrees = verdict.Fails() && len(verdict.Obstacles) == 1
				for _, o := range verdict.Obstacles {
					agrees = agrees && o.Kind == c.kind && strings.Contains(o.Refusal, c.refusal) && o.Position.Line > 0
				}
			}
			if !agrees {
				t.Errorf("%s under %s: got %+v", c.edit, generation, verdict.Obstacles)
			}
		}
	}
}

func TestSizeCountsOnlyUnderV0(t *testing.T) {
	for size, fails := range map[int]bool{fit.ConfigMapLimit: false, fit.ConfigMapLimit + 1: true} {
		b := bundle(t)
		b.ConfigMapSize = size
		if library := new(fit.Library); library.Install(b, olm.V0).Fails() != fails || library.Install(b, olm.V1).Fails() {
			t.Errorf("%d bytes: got %+v", size, library.Install(b, olm.V0))
		}
	}
}

func TestASketchIsNotHeldToAWholeBundle(t *testing.T) {
	sketch := bundle(t, "displayName: Lamp => ", "installModes: => otherModes:", "strategy: deployment => ")
	if verdict := new(fit.Library).Install(sketch, olm.V0); !verdict.Checked || len(verdict.Obstacles) > 0 {
		t.Errorf("got %+v", verdict)
	}
}

func TestAnUpgradeFailsOnItsTargetAlone(t *testing.T) {
	verdict := new(fit.Library).Upgrade(&catalog.Bundle{}, bundle(t, "supported: false => supported: true"), olm.V0)
	if verdict.Checked || !verdict.Fails() || verdict.Obstacles[0].FailsPlan() {
		t.Errorf("got %+v", verdict)
	}
}

func TestWhatStopsAnUpgrade(t *testing.T) {
	const (
		conversion = "  scope: Namespaced =>   scope: Namespaced\n  conversion: {strategy: Webhook}"
		pattern    = "description: a => pattern: '^[0-9]+$'"
		newVersion = "  versions: =>   versions:\n  - {name: v2, served: true, schema: {openAPIV3Schema: " +
			"{type: object, required: [watts], properties: {watts: {type: string}}}}}"
	)
	for _, c := range []struct {
		edits  []string
		v0, v1 string
	}{
		{edits: []string{"description: a => description: b"}},
		{[]string{"name: view => name: edit"}, "fails ClusterRole view ClusterRole edit", "fails ClusterRole view ClusterRole edit"},
		{[]string{"app: lamp => app: torch"}, "fails app=lamp app=torch", "fails app=lamp app=torch"},
		{[]string{"description: a => default: x"}, "", `fails v1.watts default added: "x"`},
		{[]string{"description: a => format: date"}, `risks v1.watts format added: "date"`, `fails v1.watts format added: "date"`},
		{[]string{pattern}, `risks v1.watts pattern added: "^[0-9]+$"`, `fails v1.watts pattern added: "^[0-9]+$"`},
		{[]string{pattern, conversion}, `untested v1.watts pattern added: "^[0-9]+$"`, `fails v1.watts pattern added: "^[0-9]+$"`},
		{[]string{"type: string, description: a => type: array, items: {type: string}"},
			`risks v1.watts type was "string", is "array"`, `fails v1.watts type was "string", is "array"`},
		{[]string{"watts: => volts:"}, "untested v1.watts removed", "fails v1.watts removed"},
		{[]string{newVersion}, "untested v2 newly required: watts", "fails v2 newly required: watts"},
		{edits: []string{newVersion, conversion}},
	} {
		for generation, want := range map[olm.Generation]string{olm.V0: c.v0, olm.V1: c.v1} {
			var got []string
			for _, o := range new(fit.Library).Upgrade(bundle(t), bundle(t, c.edits...), generation).Obstacles {
				harm := "risks"
				if o.Fails {
					harm = "fails"
				} else if o.Narrowing.Untested {
					harm = "untested"
				}
				got = append(got, strings.Fields(fmt.Sprintln(harm, o.Old, o.New, o.Narrowing.Field, o.Narrowing.Change))...)
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%q, %s: got %q, want %q", c.edits, generation, got, want)
			}
		}
	}
}
