package fit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/kubetest"
	"github.com/olmsim/olmsim/resolver/fit"
)

const service = "{apiVersion: v1, kind: Service, metadata: {name: metrics}, spec: {ports: [{port: 8080}]}}"

func inWebhook(field string) string { return "NoneOnDryRun, => NoneOnDryRun, " + field + "," }

// fieldEdits has, for each edit of the sound bundle, the field that is then refused, or "".
var fieldEdits = map[string]string{
	`certified: "false" => "bad key!": a`:                                      "metadata.annotations",
	`certified: "false" => big: ` + strings.Repeat("a", 270_000):               "metadata.annotations",
	`annotations: {certified: "false"} => labels: {a: "not valid!"}`:           "metadata.labels",
	`annotations: {certified: "false"} => labels: {example.com/a: b}`:          "",
	`, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}] => `:        "permissions[0].rules",
	`rules: [{apiGroups: [""], resources: [pods], verbs: [get]}] => rules: []`: "",
	"serviceAccountName: lamp, => ":                                            "permissions[0].serviceAccountName",
	"serviceAccountName: lamp => serviceAccountName: Lamp":                     "permissions[0].serviceAccountName",
	"- name: lamp\n => - name: lamp\n        label: {a: b c}\n":                "deployments[0].label",
	"- name: lamp\n => - name: lamp\n        label: {a: b}\n":                  "",

	inWebhook("failurePolicy: Maybe"):                                         "failurePolicy",
	inWebhook("failurePolicy: Ignore"):                                        "",
	inWebhook("matchPolicy: Maybe"):                                           "matchPolicy",
	inWebhook("webhookPath: admit"):                                           "webhookPath",
	inWebhook("webhookPath: /admit"):                                          "",
	inWebhook("containerPort: 70000"):                                         "containerPort",
	inWebhook("targetPort: 70000"):                                            "targetPort",
	inWebhook("targetPort: https"):                                            "",
	inWebhook("objectSelector: {matchLabels: {a: b c}}"):                      "objectSelector",
	"admissionReviewVersions: [v1beta1] => admissionReviewVersions: [v2]":     "admissionReviewVersions",
	"admissionReviewVersions: [v1beta1] => admissionReviewVersions: [v2, v1]": "",
	"[CREATE] => [PATCH]":                                                     "rules[0].operations",
	"[CREATE] => ['*', CREATE]":                                               "rules[0].operations",
	`apiVersions: ["*"], => `:                                                 "rules[0].apiVersions",
	`resources: ["*"] => resources: ["*", bulbs/status]`:                      "",
	`resources: ["*"] => resources: ["*"], scope: Galaxy`:                     "rules[0].scope",

	"{name: metrics} => {}":                                       "metadata.name",
	"{name: metrics} => {generateName: m-}":                       "",
	"{name: metrics} => {name: m, labels: {a: b c}}":              "metadata.labels",
	"{name: metrics} => {name: m, labels: {a: 1}}":                "metadata.labels",
	"{ports: [{port: 8080}]} => {}":                               "spec.ports",
	"{ports: [{port: 8080}]} => {clusterIP: None}":                "",
	"{port: 8080} => {port: 0}":                                   "spec.ports[0].port",
	"{port: 8080} => {port: 1, name: a}, {port: 2}":               "spec.ports[1].name",
	"{port: 8080} => {port: 1, name: Web}":                        "spec.ports[0].name",
	"kind: ClusterRole, => kind: ClusterRole, apiGroup: x,":       "roleRef.apiGroup",
	"kind: ServiceAccount, name: lamp => kind: Robot, name: lamp": "subjects[0].kind",
	"kind: ServiceAccount, name: lamp => kind: ServiceAccount":    "subjects[0].name",

	service + " => {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: 1}}":                       "data",
	service + " => {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: '1'}}":                     "",
	service + " => {apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: no good}}":                    "base64",
	service + " => {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: {a: b}}": "rules",
}

func TestRefusalsNameTheField(t *testing.T) {
	for edit, field := range fieldEdits {
		verdict := new(fit.Library).Install(bundle(t, edit), olm.V0)
		agrees := len(verdict.Obstacles) == 0
		if field != "" {
			agrees = verdict.Fails() && len(verdict.Obstacles) == 1 && strings.Contains(verdict.Obstacles[0].Refusal, field)
		}
		if !agrees {
			t.Errorf("%.100s: got %+v", edit, verdict.Obstacles)
		}
	}
}

func TestARealAPIServerRefusesTheSameFields(t *testing.T) {
	config := kubetest.Start(t).Config
	config.QPS = -1
	server, err := client.New(config, client.Options{DryRun: new(true)})
	if err != nil {
		t.Fatal(err)
	}
	for edit, field := range fieldEdits {
		var refusals []error
		for _, m := range bundle(t, edit).Manifests {
			for _, object := range objectsOf(t, m) {
				object.SetNamespace(metav1.NamespaceDefault)
				refusals = append(refusals, server.Create(t.Context(), object))
			}
		}
		if refusal := errors.Join(refusals...); (refusal != nil) != (field != "") {
			t.Errorf("%.100s: the server says %.300v", edit, refusal)
		}
	}
}

func TestUpdatesAgreeWithARealServer(t *testing.T) {
	server, err := client.New(kubetest.Start(t).Config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, u := range updates {
		object := func(fields string) client.Object {
			manifests := bundle(t, service+" => "+objectOf(u.kind, fmt.Sprint("a", i), fields)).Manifests
			o := objectsOf(t, manifests[len(manifests)-1])[0]
			o.SetNamespace(metav1.NamespaceDefault)
			return o
		}
		old, next := object(u.old), object(u.next)
		if err := server.Create(t.Context(), old); err != nil {
			t.Fatal(err)
		}
		next.SetResourceVersion(old.GetResourceVersion())
		if refusal := server.Update(t.Context(), next); (refusal != nil) != (u.refused != "") {
			t.Errorf("%+v: the server says %v", u, refusal)
		}
	}
}

// objectsOf returns what OLM v0 sends to the API server for a manifest, as far as the edits bear on it.
func objectsOf(t *testing.T, m catalog.Manifest) []client.Object {
	read := func(text []byte) client.Object {
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(text); err != nil {
			t.Fatal(err)
		}
		return object
	}
	if m.API.Kind != v1alpha1.ClusterServiceVersionKind {
		return []client.Object{read(m.JSON())}
	}
	csv, err := fit.DecodeCSV(m.JSON())
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(csv)
	objects := []client.Object{read(encoded)}
	named := metav1.ObjectMeta{Name: "lamp"}

	strategy := csv.Spec.InstallStrategy.StrategySpec
	objects = append(objects, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: strategy.Permissions[0].ServiceAccountName}})
	deployment := &appsv1.Deployment{ObjectMeta: named, Spec: strategy.DeploymentSpecs[0].Spec}
	deployment.Labels = strategy.DeploymentSpecs[0].Label
	deployment.Spec.Template.Spec.Containers[0].VolumeMounts = nil // OLM supplies that volume.
	objects = append(objects, deployment)

	webhook := csv.Spec.WebhookDefinitions[1]
	if webhook.ContainerPort == 0 {
		webhook.ContainerPort = 443
	}
	port := corev1.ServicePort{Port: webhook.ContainerPort}
	if webhook.TargetPort != nil {
		port.TargetPort = *webhook.TargetPort
	}
	return append(objects,
		&corev1.Service{ObjectMeta: named, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{port}}},
		&admissionv1.ValidatingWebhookConfiguration{
			ObjectMeta: named, Webhooks: []admissionv1.ValidatingWebhook{webhook.GetValidatingWebhook(metav1.NamespaceDefault, nil, nil)},
		})
}
