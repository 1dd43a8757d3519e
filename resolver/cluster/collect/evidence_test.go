package collect

import (
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// dumpOf writes a dump from lines of the form "KIND NAMESPACE/NAME FIELDS". The name may be
// followed by more metadata, without spaces: "a/app,labels:{k:v}".
func dumpOf(lines ...string) string {
	return strings.Join(group.Map(lines, func(line string) string {
		parts := strings.SplitN(line+" ", " ", 3)
		var api catalog.API
		for _, k := range kinds {
			if k.api.Kind == parts[0] {
				api = k.api
			}
		}
		id, more, _ := strings.Cut(parts[1], ",")
		namespace, name, _ := strings.Cut(id, "/")
		metadata := "namespace: '" + namespace + "', name: " + name + ", " + strings.NewReplacer(":{", ": {", ":[", ": [", "=", ": ").Replace(more)
		return "---\n{apiVersion: " + api.GroupVersion() + ", kind: " + api.Kind + ", metadata: {" + metadata + "}, " + parts[2] + "}\n"
	}), "")
}

func snapshotOf(t *testing.T, dump string) *Snapshot {
	t.Helper()
	var s Snapshot
	must(t, s.Read("dump", strings.NewReader(dump)))
	return &s
}

func profileOf(t *testing.T, lines ...string) *cluster.Profile {
	t.Helper()
	p, err := snapshotOf(t, dumpOf(lines...)).Profile()
	must(t, err)
	return p
}

// expectEntries compares without regard to how YAML is laid out.
func expectEntries(t *testing.T, p *cluster.Profile, want ...string) {
	t.Helper()
	text, err := p.JSON()
	must(t, err)
	flat := strings.NewReplacer(`"`, "", "{ ", "{", " }", "}", "[ ", "[", " ]", "]").Replace(strings.Join(strings.Fields(string(text)), " "))
	for _, entry := range want {
		if unwanted, ok := strings.CutPrefix(entry, "!"); strings.Contains(flat, unwanted) == ok {
			t.Errorf("want %s in %s", entry, flat)
		}
	}
}

const (
	appSpec    = "spec: {name: app, source: main, sourceNamespace: olm}"
	healthySub = "Subscription a/app " + appSpec + ", status: {state: AtLatestKnown, currentCSV: app.v1, installedCSV: app.v1}"
	healthyCSV = "ClusterServiceVersion a/app.v1 spec: {replaces: app.v0}, status: {phase: Succeeded, reason: InstallSucceeded, message: done}"
	ownGroup   = "OperatorGroup a/own status: {namespaces: ['']}"
	readyMain  = "CatalogSource olm/main status: {message: old news, connectionState: {lastObservedState: READY}}"
)

// created returns a step of an InstallPlan that has created an object named x.
func created(bundle, kind string) string {
	return "{resolving: " + bundle + ", status: Created, resource: {kind: " + kind + ", name: x}}, "
}

func TestEvidence(t *testing.T) {
	for name, test := range map[string]struct{ dump, want []string }{
		"a healthy namespace has none": {
			[]string{healthySub, healthyCSV, ownGroup, readyMain, "InstallPlan a/done status: {phase: Complete}"},
			[]string{"!status", "!message", "!reason", "!replaces", "!installPlans", "!gaps", "{name: main, globalNamespace: olm}"},
		},
		"a CSV that cycles": {
			[]string{`ClusterServiceVersion a/app.v2 spec: {replaces: app.v1, install: {spec: {deployments: [{name: web}]}},
				installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: false}]},
				status: {phase: Pending, reason: NeedsReinstall, message: again,
				conditions: [{phase: Failed, reason: First}, {phase: Failed, reason: Second, message: immutable}, {phase: Pending}],
				requirementStatus: [{kind: A, status: Present}, {kind: B, name: b, status: NotPresent}]}`},
			[]string{"reason: NeedsReinstall", "message: again, replaces: app.v1, unmet: [{kind: B, name: b, status: NotPresent}]",
				"lastFailure: {reason: Second, message: immutable}, deployments: [web], installModes: [OwnNamespace]"},
		},
		"a failure before a success is over": {
			[]string{"ClusterServiceVersion a/app.v1 status: {phase: Replacing, conditions: [{phase: Failed}, {phase: Succeeded}]}"},
			[]string{"!lastFailure"},
		},
		"only true failures count": {
			[]string{healthyCSV, "Subscription a/app " + appSpec + `, status: {state: AtLatestKnown, installedCSV: app.v1, conditions: [
				{type: CatalogSourcesUnhealthy, status: "False"}, {type: BundleUnpacking, status: "True"}, {type: ResolutionFailed, status: True, reason: R}]}`},
			[]string{"sourceNamespace: olm", "unpacking: true, failures: [{type: ResolutionFailed, reason: R}]"},
		},
		"currentCSV is no orphan": {
			[]string{healthyCSV, "Subscription a/app " + appSpec + ", status: {state: UpgradePending, currentCSV: app.v1}"},
			[]string{"!orphan", "bundle: app.v1, namespace: a, package: app"},
		},
		"a deleted CSV is not installed": {
			[]string{"Subscription a/app " + appSpec + ", status: {state: UpgradePending, currentCSV: app.v1, installedCSV: app.v1}"},
			[]string{"!installed:", "state: UpgradePending"},
		},
		"an unresolved Subscription": {[]string{"Subscription a/app,resourceVersion=1 " + appSpec}, []string{"status: {}"}},
		"a manifest":                 {[]string{"Subscription a/app " + appSpec + ", status: {}"}, []string{"!status", "!listed"}},
		"plans": {
			[]string{
				"InstallPlan a/p spec: {clusterServiceVersionNames: [b, a]}, status: {phase: Failed, conditions: [{status: 'False', message: why}]}",
				"InstallPlan a/q status: {phase: Installing, bundleLookups: [{conditions: [{type: BundleLookupFailed, status: 'True', message: late}]}]}",
			},
			[]string{"phase: Failed, bundles: [a, b], message: why}", "message: late, unpackFailed: true"},
		},
		"a plan's age is by the newest timestamp": {
			[]string{
				"InstallPlan a/p status: {phase: Installing, startTime: '2030-01-01T00:00:00Z'}",
				"OperatorGroup a/g status: {lastUpdated: '2030-01-01T00:10:00Z'}",
			},
			[]string{"installingSeconds: 600"},
		},
		"an object goes with the CSV whose plan wrote it last": {
			[]string{
				healthyCSV, "ClusterServiceVersion a/app.v2", "ClusterServiceVersion a/db.v1 spec: {webhookdefinitions: [{type: ConversionWebhook, conversionCRDs: [xs.a.b]}]}",
				"InstallPlan a/p spec: {generation: 1}, status: {phase: Complete, plan: [" + created("app.v1", "ConfigMap") + created("app.v1", "BundleSecret") + "]}",
				"InstallPlan a/q spec: {generation: 2}, status: {phase: Complete, plan: [" + created("app.v2", "ConfigMap") + created("app.v2", "Secret") + "]}",
			},
			[]string{"owns: [{kind: Secret, name: x}]}, {bundle: app.v2", "owns: [{kind: ConfigMap, name: x}]}", "converts: [xs.a.b]}"},
		},
		"a requirement that the plan has only just met": {
			[]string{
				"ClusterServiceVersion a/app.v1 status: {phase: Pending, requirementStatus: [{kind: ServiceAccount, name: x}, {kind: ServiceAccount, name: z}]}",
				"InstallPlan a/p spec: {clusterServiceVersionNames: [app.v1]}, status: {phase: Complete, plan: [" + created("app.v1", "ServiceAccount") +
					"], conditions: [{type: Installed, lastTransitionTime: '2030-01-01T00:00:00Z'}]}",
			},
			[]string{"name: x, justCreated: true}", "name: z}"},
		},
		"a generated Subscription that OLM has yet to look at": {
			[]string{healthyCSV, "Subscription a/app,resourceVersion=1,annotations:{olm.generated-by=p} spec: {name: app, startingCSV: app.v1}"},
			[]string{"!orphan", "currentCSV: app.v1"},
		},
		"the bundle that has failed a plan": {
			[]string{"InstallPlan a/p spec: {clusterServiceVersionNames: [a, b]}, status: {phase: Failed, " +
				"plan: [{resolving: a, status: Created}, {resolving: b, status: Unknown}, {resolving: a, status: Unknown}]}"},
			[]string{"failedOn: b"},
		},
		"catalogs of one name": {
			[]string{readyMain, "CatalogSource a/main status: {message: no pod, connectionState: {lastObservedState: TRANSIENT_FAILURE}}",
				"Subscription b/app spec: {name: app, source: main, sourceNamespace: b}"},
			[]string{"{name: main.a, namespace: a, objectName: main, state: TRANSIENT_FAILURE, message: no pod}", "catalog: main, sourceNamespace: b"},
		},
		"a catalog that OLM says is out of sight": {
			[]string{"CatalogSource c/main", "CatalogSource shared/other", `Subscription a/app spec: {name: app, source: main, sourceNamespace: c},
				status: {catalogHealth: [{catalogSourceRef: {name: other, namespace: shared}}]}`},
			[]string{"{name: main, namespace: c}", "{name: other, globalNamespace: shared}"},
		},
		"two groups": {
			[]string{ownGroup, "OperatorGroup a/second spec: {upgradeStrategy: TechPreviewUnsafeFailForward, selector: {matchLabels: {k: v}}}"},
			[]string{"{name: own, namespace: a}, {name: second, namespace: a, selectsNothing: true, unsafeFailForward: true}"},
		},
		"copies": {
			[]string{healthyCSV, "OperatorGroup b/g", "OperatorGroup c/g", "Subscription b/app " + appSpec + ", status: {installedCSV: app.v1}",
				"ClusterServiceVersion b/app.v1,labels:{olm.copiedFrom=a}", "ClusterServiceVersion c/app.v1,labels:{olm.copiedFrom=a}",
				"ClusterServiceVersion c/db.v1,labels:{olm.copiedFrom=z}", "ClusterServiceVersion d/db.v1,labels:{olm.copiedFrom=z}"},
			[]string{"copiedCSVs: [{bundle: app.v1, namespace: b, from: a}, {bundle: db.v1, namespace: c, from: z}]", "!was not read"},
		},
		"a CSV that runs and replaces a copy": {
			[]string{healthyCSV, "ClusterServiceVersion a/app.v0,labels:{olm.copiedFrom=z}"},
			[]string{"replaces: app.v0"},
		},
		"copies turned off": {
			[]string{"OLMConfig /cluster spec: {features: {disableCopiedCSVs: true}}"},
			[]string{"disableCopiedCSVs: true"},
		},
		"a CRD whose storage was moved back": {
			[]string{`CustomResourceDefinition /xs.example.com spec: {names: {kind: X}, scope: Cluster,
				versions: [{name: v1, served: true, storage: true}, {name: v2}]}, status: {storedVersions: [v1, v2]}`},
			[]string{"served: [v1], stored: [v1, v2], storage: v1, scope: Cluster"},
		},
		"OpenShift": {
			[]string{
				"ClusterVersion /version spec: {channel: eus-4.18}, status: {conditions: [{type: Upgradeable, status: 'False', reason: AdminAckRequired}]}",
				"OperatorHub /cluster spec: {disableAllDefaultSources: true, sources: [{name: kept}]}",
				"ImageDigestMirrorSet /d spec: {imageDigestMirrors: [{source: s/a, mirrors: [m/a], mirrorSourcePolicy: NeverContactSource}]}",
				"ImageContentSourcePolicy /p spec: {repositoryDigestMirrors: [{source: s/a, mirrors: [m/a, n/a]}]}",
				"ImageTagMirrorSet /t spec: {imageTagMirrors: [{source: s/a, mirrors: [t/a]}]}",
			},
			[]string{"{channel: eus-4.18, notUpgradeable: {reason: AdminAckRequired}}", "{disableAllDefaultSources: true, sources: [{name: kept}]}",
				"[{source: s/a, mirrors: [m/a, n/a], neverContactSource: true}, {source: s/a, mirrors: [t/a], byTag: true}]"},
		},
		"an extension's name": {
			[]string{"ClusterExtension /mine,labels:{argocd.argoproj.io/instance=ops} spec: {source: {catalog: {packageName: app, version: 1.30}}}"},
			[]string{"version: 1.30, name: mine, managedBy: {tool: Argo CD, kind: Application, name: ops}"},
		},
	} {
		t.Run(name, func(t *testing.T) { expectEntries(t, profileOf(t, test.dump...), test.want...) })
	}
}

func TestOperatorConditionIsReadAsOLMDoes(t *testing.T) {
	const yes, no = "[{type: Upgradeable, status: 'True'}]", "[{type: Upgradeable, status: 'False', message: busy}]"
	for fields, want := range map[string]string{
		"spec: {conditions: " + no + "}":                            "notUpgradeable: {message: busy}",
		"status: {conditions: " + no + "}":                          "notUpgradeable: {message: busy}",
		"spec: {conditions: " + no + ", overrides: " + yes + "}":    "!notUpgradeable",
		"spec: {conditions: " + yes + ", overrides: " + no + "}":    "notUpgradeable: {message: busy, override: true}",
		"status: {conditions: " + yes + "}":                         "is outdated",
		"spec: {conditions: " + yes + "}, status: {conditions: []}": "!notUpgradeable",
	} {
		expectEntries(t, profileOf(t, healthyCSV, "OperatorCondition a/app.v1,generation=2 "+fields), want)
	}
}

func TestManagers(t *testing.T) {
	const tracking = "annotations:{argocd.argoproj.io/tracking-id="
	for metadata, want := range map[string]cluster.Manager{
		tracking + "'team_ops:operators.coreos.com/Subscription:a/app'}":                      {Tool: cluster.ArgoCD, Kind: "Application", Namespace: "team", Name: "ops"},
		tracking + "'ops:example.com/Widget:a/app'}":                                          {},
		"labels:{app.kubernetes.io/instance=ops}":                                             {Tool: cluster.ArgoCD, Kind: "Application", Name: "ops", Unsure: true},
		"labels:{app.kubernetes.io/instance=ops},managedFields:[{manager=kubectl}]":           {},
		"labels:{app.kubernetes.io/instance=ops},annotations:{meta.helm.sh/release-name=ops}": {},
		"labels:{app.kubernetes.io/instance=ops},managedFields:[{manager=argocd-controller}]": {
			Tool: cluster.ArgoCD, Kind: "Application", Name: "ops"},
		"labels:{kustomize.toolkit.fluxcd.io/name=ops,kustomize.toolkit.fluxcd.io/namespace=flux}": {
			Tool: cluster.Flux, Kind: "Kustomization", Namespace: "flux", Name: "ops"},
		"labels:{helm.toolkit.fluxcd.io/name=ops}": {Tool: cluster.Flux, Kind: "HelmRelease", Name: "ops"},
		"annotations:{operatorpolicy.policy.open-cluster-management.io/managed=edge.ops.v2}": {
			Tool: cluster.ACM, Kind: "OperatorPolicy", Namespace: "edge", Name: "ops.v2"},
		"managedFields:[{manager=config-policy-controller}]": {Tool: cluster.ACM},
	} {
		if got := profileOf(t, "Subscription a/app,"+metadata+" "+appSpec).Subscriptions[0].ManagedBy; got != want {
			t.Errorf("%s: got %+v", metadata, got)
		}
	}
}

func TestListedInDumps(t *testing.T) {
	const (
		otherGroup = "OperatorGroup b/g status: {namespaces: [b]}"
		unresolved = "Subscription a/app " + appSpec + ", status: {}"
		seesTwo    = "Subscription a/app " + appSpec + ", status: {installPlanRef: {name: p}, catalogHealth: [{catalogSourceRef: {name: two, namespace: olm}}]}"
		widgets    = "CustomResourceDefinition /widgets.example.com,resourceVersion=1 spec: {names: {kind: Widget}}"
		olmsOwn    = "CustomResourceDefinition /subscriptions.operators.coreos.com,resourceVersion=1 spec: {names: {kind: Subscription}}"
	)
	for _, test := range []struct {
		kind, namespace string
		want            bool
		dump            []string
	}{
		{operatorGroupKind, "a", true, []string{unresolved, otherGroup}},
		{subscriptionKind, "a", true, []string{unresolved, otherGroup}},
		{operatorGroupKind, "c", false, []string{unresolved, otherGroup}},
		{operatorGroupKind, "", false, []string{unresolved, otherGroup}},
		{operatorGroupKind, "a", false, []string{unresolved, readyMain}},
		{operatorGroupKind, "a", false, []string{healthyCSV, otherGroup}}, // It could not run without one.
		{operatorGroupKind, "b", false, []string{"OperatorGroup b/g"}},    // a manifest
		{csvKind, "a", false, []string{healthySub, "ClusterServiceVersion b/db.v1 status: {phase: Succeeded}"}},
		{catalogSourceKind, "olm", true, []string{healthySub, readyMain}},
		{catalogSourceKind, "olm", false, []string{seesTwo, readyMain}},
		{installPlanKind, "a", false, []string{seesTwo, "InstallPlan b/q status: {phase: Complete}"}},
		{crdKind, "", false, []string{widgets}},
		{crdKind, "", true, []string{widgets, olmsOwn}},
	} {
		if got := profileOf(t, test.dump...).Listed(test.kind, test.namespace); got != test.want {
			t.Errorf("%s in %q: got %t for %q", test.kind, test.namespace, got, test.dump)
		}
	}
}

func TestConfigStaysOutOfTheProfile(t *testing.T) {
	p := profileOf(t,
		"Subscription a/app spec: {name: app, config: {env: [{name: LICENCE_KEY, value: hunter2}]}}",
		"CatalogSource a/main spec: {image: 'bob:hunter2@example.com/catalog:v1'}",
		"ClusterServiceVersion a/app.v1 status: {phase: Failed, message: hunter2 is not valid}",
		"InstallPlan a/p status: {phase: Failed, message: hunter2}")
	expectEntries(t, p, "!hunter2", "[...] is not valid", "config: [env]", "image: example.com/catalog:v1")
}

func TestPackageManifestsTellWhatAChannelHolds(t *testing.T) {
	manifest := func(source, channels string) string {
		return "---\n{apiVersion: " + packageManifestAPI.GroupVersion() + ", kind: PackageManifest, metadata: {name: app, namespace: a}, " +
			"status: {packageName: app, catalogSource: " + source + ", catalogSourceNamespace: olm, defaultChannel: s, channels: [" + channels + "]}}\n"
	}
	const stable = "{name: s, currentCSV: app.v3, entries: [{name: app.v3}, {name: app.v2}], currentCSVDesc: {version: 3.0.0, minKubeVersion: 1.30.0, " +
		"customresourcedefinitions: {owned: [{name: ws.example.com, version: v1, kind: W}]}}}"
	stuck := dumpOf("Subscription a/app " + appSpec + ", status: {state: UpgradePending, currentCSV: app.v2, installedCSV: app.v1}")
	for dump, want := range map[string]string{
		stuck + manifest("main", stable) + manifest("other", "{name: s, currentCSV: x, entries: [{name: x}]}"): "offer: {bundles: [app.v2, app.v3], " +
			"head: {bundle: app.v3, version: 3.0.0, provides: [example.com/v1/W], minKubeVersion: 1.30.0}}",
		stuck + manifest("other", stable):                         "!offer",
		stuck + manifest("main", "{name: s, currentCSV: app.v3}"): "!offer",
		dumpOf(healthySub, healthyCSV) + manifest("main", stable): "!offer",
	} {
		p, err := snapshotOf(t, dump).Profile()
		must(t, err)
		expectEntries(t, p, want)
	}
}
