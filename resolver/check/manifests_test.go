package check

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/shared"
	"github.com/olmsim/olmsim/resolver/finding"
)

const (
	widgetV1 = `{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, maximum: 9}, mode: {type: string, enum: [a, b]}}}}}`
	widgetV2 = `{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}`
	widgets  = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [` + widgetV1 + "]}}\n---\n"
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {selector: {matchLabels: {app: a}},
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}}}` + "\n---\n"
	operatorRole = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: [
  {apiGroups: [""], resources: [configmaps], verbs: [create]}, {apiGroups: [example.com], resources: [widgets], verbs: [list, watch]}]}` + "\n---\n"
	bound = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: op}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: op}]}` + "\n---\n"
)

// Fields of a CSV's spec.
const (
	whole       = "displayName: A, installModes: [{type: AllNamespaces, supported: true}], "
	ownsWidgets = "customresourcedefinitions: {owned: [{name: widgets.example.com, kind: Widget, version: v1}]}, "
	webhook     = "webhookdefinitions: [{type: MutatingAdmissionWebhook, generateName: m.example.com, deploymentName: app, " +
		"sideEffects: None, admissionReviewVersions: [v1], rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]}], "
)

const monitor = "{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: m}}"

func configMap(data string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {d: " + data + "}}"
}

// noise is text that holds some bytes which do not compress.
func noise(size int) string {
	random := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(random))
	return base64.StdEncoding.EncodeToString(random)
}

// embedding returns a catalog whose one bundle embeds a CSV.
func embedding(fields string) string {
	csv := "{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: a.v1.0.0}, spec: {" + fields + "version: 1.0.0}}"
	return fmt.Sprintf("a/s: 1.0.0\na 1.0.0: property olm.bundle.object {\"data\":%q}", base64.StdEncoding.EncodeToString([]byte(csv)))
}

func with(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

var (
	operator    = with(deployment, "containers:", "serviceAccountName: op, containers:")
	bothVersion = with(widgets, widgetV1, with(widgetV1, "storage: true", "storage: false")+","+widgetV2)
	onlyV2      = with(widgets, widgetV1, widgetV2)
	sidecar     = with(deployment, "containers:", "initContainers: [{name: i, image: i, restartPolicy: Always, livenessProbe: {exec: {command: [x]}}}], containers:")
)

// In a bundled example, "===" separates the earlier releases, which become 1.0.0, 2.0.0 and so on.
var manifestExamples = []example{
	{rule: "crd-scope-changed", earlier: widgets, release: widgets},
	{rule: "crd-scope-changed", earlier: widgets, release: with(widgets, "Namespaced", "Cluster"), want: "error new hang the CRD's deletion; then the CRD; then install again"},
	{rule: "crd-scope-changed", earlier: widgets, release: with(widgets, "Namespaced", "Cluster"), bundled: true, want: "error a.v2.0.0 then the Subscription and the CSV; then the CRD"},

	{rule: "crd-scope-changed", release: widgets, bundled: true, on: "crds: [{name: widgets.example.com, kind: Widget, scope: Cluster}]",
		want: "error a.v1.0.0 which is Cluster in the cluster"},
	{rule: "crd-stored-version-removed", earlier: widgets, release: bothVersion, bundled: true, on: "crds: [{name: widgets.example.com, kind: Widget, stored: [v2]}]"},
	{rule: "crd-stored-version-removed", release: onlyV2, bundled: true, on: "crds: [{name: widgets.example.com, kind: Widget, stored: [v1, v2]}]",
		want: "error a.v1.0.0 and the cluster stored it"},

	{rule: "crd-immutable-field", earlier: widgets, release: with(widgets, "kind: Widget", "kind: Widget, singular: thing")},
	{rule: "crd-immutable-field", earlier: widgets, release: with(widgets, "kind: Widget", "kind: Gadget"), want: "error new to Gadget, from Widget"},

	{rule: "crd-stored-version-removed", earlier: bothVersion, release: onlyV2},
	{rule: "crd-stored-version-removed", earlier: widgets, release: onlyV2, want: "error new drops the version v1"},
	{rule: "crd-stored-version-removed", earlier: widgets + "===" + bothVersion + "===" + onlyV2, release: onlyV2, bundled: true, want: "warning a.v3.0.0 and a 1.0.0 stored it"},

	{rule: "crd-schema-narrowed", earlier: widgets, release: with(widgets, "maximum: 9", "maximum: 10", ", enum: [a, b]", ", default: a", "type: object", "type: object, required: [mode]")},
	{rule: "crd-schema-narrowed", earlier: widgets, release: with(widgets, "maximum: 9", "maximum: 5", "[a, b]", "[a]"), want: `warning new v1.mode (enum no longer has "b") and Widget v1.size (maximum was 9, is 5)`},
	{rule: "crd-schema-narrowed", earlier: widgets, release: with(widgets, "size:", "count:", "type: object", "type: object, required: [count]"), bundled: true, generation: olm.V1,
		want: "error a.v2.0.0 Widget v1 (newly required: count) and Widget v1.size (removed)"},

	{rule: "crd-removed", earlier: widgets, release: widgets + deployment},
	{rule: "crd-removed", earlier: widgets, release: deployment, want: "warning new no longer has widgets.example.com"},

	{rule: "crd-copies-differ", release: widgets + widgets},
	{rule: "crd-copies-differ", release: widgets + with(widgets, "maximum: 9", "maximum: 5"), want: "warning new whichever is applied last"},
	{rule: "crd-copies-differ", release: widgets + with(widgets, "Namespaced", "Cluster"), want: "error new refuses to replace"},

	{rule: "deployment-selector-changed", earlier: deployment, release: with(deployment, "app: a", "app: b", "{name: app}", "{name: renamed}")},
	{rule: "deployment-selector-changed", earlier: deployment, release: with(deployment, "app: a", "app: b"), bundled: true, want: "error a.v2.0.0 the selector app=b, and a 1.0.0 had app=a"},

	{rule: "binding-role-changed", earlier: bound, release: with(bound, "name: b}", "name: c}", "name: r}", "name: s}")},
	{rule: "binding-role-changed", earlier: bound, release: with(bound, "name: r}", "name: s}"), want: "error new to the Role s, from the Role r"},

	{rule: "immutable-field-changed", earlier: priority, release: with(priority, "name: p}", "name: q}", "10", "20")},
	{rule: "immutable-field-changed", earlier: priority, release: with(priority, "10", "20"), want: "error new value of the PriorityClass p to 20, from 10"},

	{rule: "invalid-csv", release: deployment, bundled: true, csv: whole},
	{rule: "invalid-csv", release: deployment, bundled: true, csv: with(whole, "true", "false"), want: "error a.v1.0.0 the CSV fails. In the CSV, mend spec.installModes"},
	{rule: "invalid-csv", release: deployment, bundled: true, want: "warning a.v1.0.0 only a sketch"},

	{rule: "invalid-csv", spec: embedding("installModes: [], install: {spec: {deployments: []}}, "), want: "note a.v1.0.0 only a sketch"},

	{rule: "invalid-webhook", release: deployment, bundled: true, csv: whole + webhook},
	{rule: "invalid-webhook", release: deployment, bundled: true, csv: whole + with(webhook, "[example.com]", "['*']"), want: "error a.v1.0.0 every API group"},
	{rule: "refused-by-v1", release: deployment, bundled: true, csv: whole + webhook, generation: olm.V1, on: "openshiftVersion: 4.21"},
	{rule: "refused-by-v1", release: deployment, bundled: true, csv: whole + webhook, generation: olm.V1, on: "openshiftVersion: 4.20", want: "error a.v1.0.0 has webhooks"},

	{rule: "owned-crd-missing", release: widgets + deployment, bundled: true, csv: whole + ownsWidgets},
	{rule: "owned-crd-missing", release: deployment, bundled: true, csv: whole + ownsWidgets, want: "error a.v1.0.0 no CRD widgets.example.com"},

	{rule: "required-crd-unlisted", release: deployment, bundled: true, csv: whole + with(ownsWidgets, "owned", "required")},
	{rule: "required-crd-unlisted", spec: embedding(with(ownsWidgets, "owned", "required")), want: "warning a.v1.0.0 requires widgets.example.com"},

	{rule: "owned-crd-missing", release: widgets + deployment, bundled: true, csv: whole + with(ownsWidgets, "Widget", "Gadget"), want: "error a.v1.0.0 opm cannot render"},

	{rule: "invalid-object", release: operatorRole + bound},
	{rule: "invalid-object", release: with(operatorRole, "[create]", "[]"), want: "error new rules[0].verbs: is required"},

	{rule: "bundle-too-large", release: configMap(strings.Repeat("a", 1<<21)), bundled: true},
	{rule: "bundle-too-large", release: configMap(noise(1 << 20)), bundled: true, want: "error a.v1.0.0 may take 1048576 bytes"},

	{rule: "bundle-validation", release: deployment, bundled: true, csv: with(whole, "true", "false")},
	{rule: "bundle-validation", release: widgets + deployment, bundled: true, csv: whole,
		want: "warning a.v1.0.0 but not defined in CSV\nnote a.v1.0.0 minKubeVersion"},

	{rule: "workload-recreated", earlier: deployment, release: deployment},
	{rule: "workload-recreated", earlier: deployment, release: with(deployment, "selector:", "strategy: {type: Recreate}, selector:"), want: "note new strategy is Recreate"},

	{rule: "rollback-unsafe", earlier: widgets + operatorRole, release: with(widgets, "maximum: 9", "maximum: 5") + operatorRole},
	{rule: "rollback-unsafe", earlier: widgets, release: with(bothVersion, "mode:", "extra: {type: string}, mode:") + operatorRole,
		want: "warning new the stored version v2 of widgets.example.com, the field Widget v1.extra, permissions on configmaps"},

	{rule: "invalid-workload", release: sidecar},
	{rule: "invalid-workload", release: sidecar, kube: "1.27..1.29", bundled: true,
		want: "error a.v1.0.0 Kubernetes 1.27 and 1.28 refuses the Deployment app\nwarning a.v1.0.0 initContainers[0].restartPolicy"},
	{rule: "invalid-workload", release: `{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {spec: {containers: [{name: c, image: i}]}}}}`,
		want: "error new spec.template.spec.restartPolicy: is required"},

	{rule: "invalid-crd", release: widgets},
	{rule: "invalid-crd", release: with(widgets, "type: object", "type: object, x-kubernetes-validations: [{rule: self.nope}]"), kube: "1.24"},
	{rule: "invalid-crd", release: with(widgets, "type: integer, ", ""), want: "error new spec.versions[0].schema.openAPIV3Schema.properties.size.type"},
	{rule: "invalid-crd", release: with(widgets, "served: true", "served: often"), want: "error new spec.versions.served: expected bool, found string"},

	{rule: "unsupported-kind", release: "{apiVersion: batch/v1, kind: Job, metadata: {name: j}}"},
	{rule: "unsupported-kind", release: "{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: j}}", bundled: true, generation: olm.V1},
	{rule: "unsupported-kind", release: "{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: j}}", bundled: true, want: `error a.v1.0.0 "PodMonitor"`},

	{rule: "api-not-served", release: with(operatorRole, "/v1", "/v1beta1"), bundled: true},
	{rule: "api-not-served", release: with(operatorRole, "/v1", "/v1beta1"), want: "error new applying it fails"},

	{rule: "api-not-served", release: monitor, bundled: true, on: "openshiftVersion: 4.18"},
	{rule: "api-not-served", release: monitor, bundled: true, kube: "1.30", want: "warning a.v1.0.0 ServiceMonitor, which Kubernetes 1.30 is not known to serve"},

	{rule: "rbac-finalizers", release: with(operatorRole, "[widgets], verbs: [", "[widgets, widgets/finalizers], verbs: [update, ")},
	{rule: "rbac-finalizers", release: with(operatorRole, "configmaps", "events")},
	{rule: "rbac-finalizers", release: operatorRole, want: "warning new {apiGroups: [example.com], resources: [widgets/finalizers], verbs: [update]}"},
	{rule: "rbac-finalizers", release: widgets + operator + operatorRole + bound, bundled: true, want: "warning a.v1.0.0 cannot set blockOwnerDeletion"},

	{rule: "rbac-incomplete", release: widgets + operator + operatorRole + bound, bundled: true},
	{rule: "rbac-incomplete", release: operator, bundled: true, want: "error a.v1.0.0 the service account op"},
	{rule: "rbac-incomplete", release: operator + bound, want: "warning new binds the Role r"},
	{rule: "rbac-incomplete", release: widgets + operator + with(operatorRole, "list, watch", "get") + bound, want: "warning new list and watch its own widgets.example.com"},
}

func (e example) loadReleases() (checked, base []*catalog.Catalog) {
	options := load.Options{Manifests: true}
	if !e.bundled {
		if e.earlier != "" {
			base = append(base, must(options.Reader(context.Background(), "old", strings.NewReader(e.earlier))))
		}
		return append(checked, must(options.Reader(context.Background(), "new", strings.NewReader(e.release)))), base
	}
	files := fstest.MapFS{"ci.yaml": {Data: []byte("updateGraph: semver-mode")}}
	for i, release := range strings.Split(strings.TrimPrefix(e.earlier+"==="+e.release, "==="), "===") {
		version, deployments := fmt.Sprintf("%d.0.0", i+1), ""
		for j, doc := range strings.Split(release, "---") {
			if _, spec, ok := strings.Cut(doc, "kind: Deployment, metadata: {name: app}, "); ok {
				deployments = "{name: app, " + spec
			} else {
				files[fmt.Sprintf("%s/manifests/%d.yaml", version, j)] = &fstest.MapFile{Data: []byte(doc)}
			}
		}
		files[version+"/manifests/csv.yaml"] = &fstest.MapFile{Data: fmt.Appendf(nil,
			"{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: a.v%s}, "+
				"spec: {%[3]sversion: %[1]s, install: {strategy: deployment, spec: {deployments: [%[2]s]}}}}", version, deployments, e.csv)}
		files[version+"/metadata/annotations.yaml"] = &fstest.MapFile{Data: []byte(
			"annotations: {operators.operatorframework.io.bundle.package.v1: a, operators.operatorframework.io.bundle.channels.v1: s}")}
	}
	dir := must(os.MkdirTemp("", "bundles"))
	defer func() { _ = os.RemoveAll(dir) }()
	must(0, os.CopyFS(dir, files))
	c := must(load.Source(context.Background(), dir, options))
	c.Name = "main"
	return []*catalog.Catalog{c}, nil
}

type serverVerdict struct {
	Accepted bool
	Dropped  []string
}

type serverCase struct {
	ID                      string
	Object, Old, New, Rules json.RawMessage
	Servers                 map[string]serverVerdict
	serverVerdict
}

func serverCases(t *testing.T, file string) (cases []serverCase) {
	for line := range bytes.Lines(must(os.ReadFile(filepath.Join(shared.Path(t, "kube"), file)))) {
		var c serverCase
		must(0, json.Unmarshal(line, &c))
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		t.Fatal("no cases in ", file)
	}
	return cases
}

func TestWorkloadsAgreeWithRealServers(t *testing.T) {
	for _, c := range serverCases(t, "workloads.jsonl") {
		for version, want := range c.Servers {
			report := run(t, example{rule: "invalid-workload", release: string(c.Object), kube: version}.input())
			warnings := strings.Join(describe(slices.DeleteFunc(slices.Clone(report.Findings), func(f finding.Finding) bool { return f.Severity != finding.Warning })), "\n")
			agrees := report.Fails(finding.Error) != want.Accepted
			if want.Accepted { // A server that refuses does not tell what it would have dropped.
				agrees = agrees && (warnings != "") == (len(want.Dropped) > 0) && !slices.ContainsFunc(want.Dropped, func(f string) bool { return !strings.Contains(warnings, f) })
			}
			if !agrees {
				t.Errorf("%s on %s: the server says %+v, and we %q", c.ID, version, want, describe(report.Findings))
			}
		}
	}
}

func TestUpdatesAgreeWithARealServer(t *testing.T) {
	for _, c := range slices.Concat(serverCases(t, "crd-updates.jsonl"), serverCases(t, "deployment-updates.jsonl")) {
		if report := run(t, example{earlier: string(c.Old), release: string(c.New), kube: "1.34"}.input()); report.Fails(finding.Error) == c.Accepted {
			t.Errorf("%s: accepted is %t, and we say %q", c.ID, c.Accepted, describe(report.Findings))
		}
	}
}

func TestOwnerReferencesAgreeWithARealServer(t *testing.T) {
	for _, c := range serverCases(t, "owner-references.jsonl") {
		release := widgets + `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}, rules: ` + string(c.Rules) + "}"
		if report := run(t, example{rule: "rbac-finalizers", release: release}.input()); report.Fails(finding.Warning) == c.Accepted {
			t.Errorf("%s: accepted is %t, and we say %q", c.ID, c.Accepted, describe(report.Findings))
		}
	}
}

const priority = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: p}, value: 10}"
