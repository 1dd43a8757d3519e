package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/kubetest"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
)

// apiServer is a real server, and the cluster that we take it for.
type apiServer struct {
	client  *discovery.DiscoveryClient
	cluster *cluster.Cluster
}

func TestAgreesWithARealAPIServer(t *testing.T) {
	config := rest.CopyConfig(kubetest.Start(t).Config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	s := apiServer{client: discovery.NewDiscoveryClientForConfigOrDie(config)}
	info := must(s.client.ServerVersion())
	s.cluster = must(new(cluster.Profile).Range(info.Major+"."+strings.TrimSuffix(info.Minor, "+"), ""))[0].Cluster("")
	t.Log(s.cluster)
	t.Run("served APIs", s.testServed)
	t.Run("workloads", s.testWorkloads)
	t.Run("CRDs", s.testCRDs)
}

func (s apiServer) testServed(t *testing.T) {
	_, lists, err := s.client.ServerGroupsAndResources()
	if err != nil {
		t.Fatal(err)
	}
	served := map[catalog.API]bool{}
	for _, list := range lists {
		for _, r := range list.APIResources {
			if api := catalog.APIOf(list.GroupVersion, r.Kind); !strings.Contains(r.Name, "/") && api.Group != "operators.coreos.com" {
				served[api] = true
			}
		}
	}
	t.Logf("%d are served", len(served))
	for line := range strings.Lines(string(must(os.ReadFile("../../resolver/cluster/builtin.txt")))) {
		if api, err := catalog.ParseAPI(strings.Fields(line)[0]); err == nil && !served[api] {
			served[api] = false
		}
	}
	for api, want := range served {
		if s.cluster.Serves(api) != want {
			t.Errorf("%s: the server says %t", api, want)
		}
	}
}

// try sends an object, and returns why the server refuses it.
func (s apiServer) try(t *testing.T, request *rest.Request, object string) error {
	err := request.Body([]byte(object)).Do(t.Context()).Error()
	if err != nil && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
		t.Fatalf("%v: %s", err, object)
	}
	return err
}

func (s apiServer) create(path string) *rest.Request {
	return s.client.RESTClient().Post().AbsPath(path).SetHeader("Content-Type", "application/yaml")
}

// agree compares check's verdict on a manifest, and the one before it if any, with the server's.
func (s apiServer) agree(t *testing.T, refusal error, before, object string) {
	read := func(text string) []*catalog.Catalog {
		return []*catalog.Catalog{must(load.Options{Manifests: true}.Reader(t.Context(), "object", bytes.NewReader([]byte(text))))}
	}
	target := check.Target{Catalogs: read(object), Clusters: []*cluster.Cluster{s.cluster}}
	if before != "" {
		target.Base = read(before)
	}
	report := must(check.Run(t.Context(), check.Input{Targets: []check.Target{target}, Rules: must(check.Select(nil, nil, nil))}))
	if report.Fails(finding.Error) != (refusal != nil) {
		t.Errorf("%s\nthe server: %v\nolmsim: %+v", object, refusal, report.Findings)
	}
}

// Each variant replaces the first text with the second.
type variant [2]string

func (v variant) of(t *testing.T, text string) string {
	if !strings.Contains(text, v[0]) {
		t.Fatalf("%q is not in %s", v[0], text)
	}
	return strings.ReplaceAll(text, v[0], v[1])
}

func inSpec(field string) variant      { return variant{"selector:", field + ", selector:"} }
func inPod(field string) variant       { return variant{"containers:", field + ", containers:"} }
func inContainer(field string) variant { return variant{"image: app", "image: app, " + field} }
func inInit(field string) variant {
	return inPod("initContainers: [{name: i, image: i, " + field + "}]")
}

const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {selector: {matchLabels: {app: a}},
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}}}`

var deploymentVariants = []variant{
	{"", ""}, {"{labels: {app: a}}", "{labels: {app: b}}"}, {"name: app, image", "name: App, image"}, {", image: app", ""},
	inSpec("replicas: 3"), inSpec("replicas: -1"), inSpec(`replicas: "1"`), inSpec("minReadySeconds: 700"), inSpec("revisionHistoryLimit: -1"),
	inSpec("strategy: {type: Recreate}"), inSpec("strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}"),
	inSpec("strategy: {rollingUpdate: {maxSurge: 0}}"), inSpec("strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}"),
	inPod("restartPolicy: Never"), inPod("hostname: A"), inPod("os: {name: linux}"), inPod("os: {name: mac}"), inPod("dnsPolicy: None"),
	inPod("securityContext: {fsGroup: -1}"), inPod("volumes: [{name: v, emptyDir: {}}]"), inPod("volumes: [{name: v, hostPath: {}}]"),
	inPod("volumes: [{name: v, secret: {secretName: s, defaultMode: 644}}]"), inPod("topologySpreadConstraints: [{topologyKey: k}]"),
	inPod("tolerations: [{operator: Exists}]"), inPod("tolerations: [{key: k, operator: Exists, value: v}]"), inPod("ephemeralContainers: [{name: e, image: i}]"),
	inContainer("ports: [{containerPort: 8080, name: metrics}]"), inContainer("ports: [{containerPort: 70000}]"), inContainer("ports: [{containerPort: 1, name: webhook-server-port}]"),
	inContainer("volumeMounts: [{name: nowhere, mountPath: /x}]"), inContainer("imagePullPolicy: always"), inContainer("livenessProbe: {exec: {}}"),
	inContainer("livenessProbe: {httpGet: {port: 8081}}"), inContainer("livenessProbe: {httpGet: {port: 8081}, successThreshold: 2}"),
	inContainer("env: [{name: A, value: 1}]"), inContainer("env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"),
	inContainer("env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.nme}}}]"), inContainer("resources: {limits: {memory: 1GB}}"),
	inContainer("resources: {limits: {cpu: 1}, requests: {cpu: 2}}"), inContainer("resources: {limits: {cpu: 2}, requests: {cpu: 100m}}"),
	inContainer("securityContext: {privileged: true, allowPrivilegeEscalation: false}"), inContainer("securityContext: {seccompProfile: {type: Localhost}}"),
	inInit("command: [x]"), inInit("readinessProbe: {exec: {command: [x]}}"), inInit("lifecycle: {preStop: {exec: {command: [x]}}}"),
	inInit("restartPolicy: Always, readinessProbe: {exec: {command: [x]}}"), inPod("initContainers: [{name: app, image: i}]"),
}

func (s apiServer) testWorkloads(t *testing.T) {
	const path = "/apis/apps/v1/namespaces/default/deployments"
	refused := 0
	for _, v := range deploymentVariants {
		object := v.of(t, deployment)
		err := s.try(t, s.create(path).Param("dryRun", metav1.DryRunAll), object)
		if s.agree(t, err, "", object); err != nil {
			refused++
		}
	}
	t.Logf("%d of %d are refused", refused, len(deploymentVariants))
	if err := s.try(t, s.create(path), deployment); err != nil {
		t.Fatal(err)
	}
	for _, v := range []variant{inSpec("replicas: 2"), {"{app: a}", "{app: b}"}, {"{app: a}", "{app: a, tier: b}"}, {"{labels: {app: a}}", "{labels: {app: a, tier: b}}"}} {
		object := v.of(t, deployment)
		s.agree(t, s.try(t, s.replace(path+"/app"), object), deployment, object)
	}
}

func (s apiServer) replace(path string) *rest.Request {
	return s.client.RESTClient().Put().AbsPath(path).SetHeader("Content-Type", "application/yaml").Param("dryRun", metav1.DryRunAll)
}

const (
	firstVersion = `{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, maximum: 9}}}}}`
	nextVersion  = `{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}`
	widgets      = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [` + firstVersion + "]}}"
)

var (
	newCRDs = []variant{
		{"", ""}, {"type: integer, ", ""}, {"storage: true", "storage: false"}, {firstVersion, firstVersion + "," + nextVersion}, {"Namespaced", "Global"},
		{"plural: widgets", "plural: gadgets"}, {"maximum: 9", "maximum: 9, default: 10"}, {"maximum: 9", "maximum: 9, default: 1"},
		{"maximum: 9", "x-kubernetes-validations: [{rule: self > 1}]"}, {"maximum: 9", "x-kubernetes-validations: [{rule: self.nope}]"},
		{"type: integer, maximum: 9", "type: array"}, {"example.com", "example.k8s.io"},
	}
	changedCRDs = []variant{
		{"Namespaced", "Cluster"}, {"kind: Widget", "kind: Gadget"}, {"kind: Widget", "kind: Widget, shortNames: [w]"}, {"kind: Widget", "kind: Widget, singular: thing"},
		{"maximum: 9", "maximum: 5"}, {"type: integer, maximum: 9", "type: string"}, {firstVersion, nextVersion},
		{firstVersion, strings.Replace(firstVersion, "storage: true", "storage: false", 1) + "," + nextVersion}, {"served: true", "served: false"},
	}
)

func (s apiServer) testCRDs(t *testing.T) {
	const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	for _, v := range newCRDs {
		object := v.of(t, widgets)
		s.agree(t, s.try(t, s.create(path).Param("dryRun", metav1.DryRunAll), object), "", object)
	}
	if err := s.try(t, s.create(path), widgets); err != nil {
		t.Fatal(err)
	}
	// Some fields are fixed only once the CRD is established.
	var stored struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	must(0, wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		err := json.Unmarshal(must(s.client.RESTClient().Get().AbsPath(path, "widgets.example.com").DoRaw(ctx)), &stored)
		return slices.ContainsFunc(stored.Status.Conditions, func(c metav1.Condition) bool { return c.Type == "Established" && c.Status == metav1.ConditionTrue }), err
	}))
	for _, v := range changedCRDs {
		object := variant{"metadata: {", fmt.Sprintf("metadata: {resourceVersion: %q, ", stored.Metadata.ResourceVersion)}.of(t, v.of(t, widgets))
		s.agree(t, s.try(t, s.replace(path+"/widgets.example.com"), object), widgets, object)
	}
}
