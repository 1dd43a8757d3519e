package resolver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/wording"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// The parts that most states share. In them, the namespace shop subscribes to kiln from the catalog main.
const (
	header = `apiVersion: olmsim/v1
kind: ClusterProfile
kubeVersion: 1.30.2
listed: [{kinds: [CatalogSource, ClusterServiceVersion, CustomResourceDefinition, InstallPlan, OperatorGroup, Subscription]}]
`
	mainCatalog = "catalogs: [{name: main, globalNamespace: olm}]\n"
	ownGroup    = "operatorGroups: [{name: og, namespace: shop, targets: [shop]}]\n"
	usual       = mainCatalog + ownGroup
	kiln        = "{package: kiln, channel: s, namespace: shop, catalog: main"
	subscribed  = "subscriptions: [" + kiln + "}]\n"
	kiln1       = "{bundle: kiln.v1.0.0, namespace: shop, package: kiln, version: 1.0.0, provides: []"
	kiln2       = "{bundle: kiln.v2.0.0, namespace: shop, package: kiln, version: 2.0.0, provides: []"
	atKiln1     = "status: {state: AtLatestKnown, currentCSV: kiln.v1.0.0, installedCSV: kiln.v1.0.0}"
	running     = "installed: [" + kiln1 + ", phase: Succeeded}]\n"
	// upgrading is followed by the status of the new CSV.
	upgrading    = usual + subscribed + "installed: [" + kiln1 + ", phase: Replacing, orphan: true}, " + kiln2 + ", replaces: kiln.v1.0.0, "
	failsForward = mainCatalog + "operatorGroups: [{name: og, namespace: shop, targets: [shop], unsafeFailForward: true}]\n"
	twoKilns     = "kiln/s: 1.0.0 2.0.0\n"
	blamesOrphan = "clusterserviceversion kiln.v0.9.0 exists and is not referenced by a subscription, subscription kiln exists"
	widget       = "example.com/v1/Widget"
)

// unsatisfiable returns a Subscription that has installed kiln 1.0.0, and reports a failed resolution.
func unsatisfiable(message string) string {
	return "subscriptions: [" + kiln + ", status: {state: AtLatestKnown, currentCSV: kiln.v1.0.0, installedCSV: kiln.v1.0.0, " +
		"failures: [{type: ResolutionFailed, reason: ConstraintsNotSatisfiable, message: '" + message + "'}]}}]"
}

var states = []struct {
	name, catalog, profile string
	// want has a line for each error and warning: its severity, its code, and the start of its first remedy.
	want string
	// commands are found among those of the first remedy, in this order.
	commands []string
}{
	{name: "healthy", profile: usual + subscribed + running},
	{name: "two Subscriptions at rest on one CSV", catalog: "kiln/s: 1.0.0", profile: usual + running + "subscriptions: [" + kiln + "}, " + kiln + ", name: again}]"},
	{
		name: "an upgrade under way", profile: upgrading + "phase: InstallReady, reason: AllRequirementsMet}]",
		want: "warning install-under-way: wait for kiln.v2.0.0", commands: []string{"wait csv/kiln.v1.0.0 --for=delete", "annotate"},
	},
	{
		name: "a CSV that waits for its plan to finish",
		profile: upgrading + "phase: Pending, reason: RequirementsNotMet, unmet: [{kind: ServiceAccount, name: kiln, status: NotPresent}]}]\n" +
			"installPlans: [{name: p, namespace: shop, phase: Installing, bundles: [kiln.v2.0.0]}]",
		want: "warning install-under-way: wait",
	},
	{
		name: "a changed selector, in any phase of the cycle",
		profile: upgrading + `phase: InstallReady, reason: AllRequirementsMet, lastFailure: {reason: InstallComponentFailed, ` +
			`message: 'Deployment.apps "burner" is invalid: spec.selector: Invalid value: x: field is immutable'}}]`,
		want: "error deployment-selector-changed: delete the Deployment burner", commands: []string{"--dry-run=server", "mktemp", "delete deployment --field-selector metadata.name=burner", "annotate"},
	},
	{
		name: "a changed selector that only the catalog shows", catalog: twoKilns + "kiln 1.0.0: selector a\nkiln 2.0.0: selector b",
		profile: upgrading + "phase: Pending, reason: NeedsReinstall}]",
		want:    "error deployment-selector-changed: delete the Deployment manager",
	},
	{
		name: "an operator that asks to wait", profile: upgrading + "phase: Pending, reason: OperatorConditionNotUpgradeable}]",
		want: "error not-upgradeable: wait for the operator",
	},
	{
		name:    "a missing CRD",
		profile: upgrading + "phase: Pending, reason: RequirementsNotMet, unmet: [{kind: CustomResourceDefinition, name: clays.example.com, status: NotPresent}]}]",
		want:    "error api-missing: provide the CRD clays.example.com",
	},
	{
		name: "a missing native API",
		profile: upgrading + "phase: Pending, reason: RequirementsNotMet, nativeAPIs: [" + widget + "], " +
			"unmet: [{group: example.com, version: v1, kind: Widget, name: v1.example.com, status: NotPresent}]}]",
		want: "error api-missing: provide the API " + widget,
	},
	{
		name: "a minKubeVersion that does not parse",
		profile: upgrading + "phase: Pending, reason: RequirementsNotMet, minKubeVersion: '1.21', " +
			"unmet: [{kind: ClusterServiceVersion, name: kiln.v2.0.0, status: PresentNotSatisfied, message: CSV version parsing error}]}]",
		want: "error min-kube-version: edit the CSV kiln.v2.0.0",
	},
	{
		name: "an OperatorGroup that selects nothing",
		profile: mainCatalog + subscribed + "operatorGroups: [{name: og, namespace: shop, selectsNothing: true}]\n" +
			"installed: [" + kiln1 + ", phase: Failed, reason: NoTargetNamespaces}]",
		want: "error operator-group-no-targets: change the OperatorGroup to watch this namespace alone", commands: []string{`"selector":null`},
	},
	{
		name: "a minKubeVersion that a later cluster meets", profile: upgrading + "phase: Pending, reason: RequirementsNotMet, minKubeVersion: 1.32.0}]",
		want: "error min-kube-version: upgrade the cluster to Kubernetes 1.32",
	},
	{
		name: "a minKubeVersion that no cluster meets", profile: upgrading + "phase: Pending, reason: RequirementsNotMet, minKubeVersion: 1.90.0}]",
		want: "error min-kube-version: edit the CSV kiln.v2.0.0",
	},
	{
		name: "a dropped install mode", profile: upgrading + "phase: Failed, reason: UnsupportedOperatorGroup, installModes: [AllNamespaces]}]",
		want: "error install-mode: change the OperatorGroup to watch all namespaces", commands: []string{`"targetNamespaces":null`},
	},
	{
		name: "an old CSV that never ran",
		profile: usual + subscribed + "installed: [" + kiln1 + ", phase: Pending, reason: RequirementsNotMet, minKubeVersion: 1.90.0, orphan: true}, " +
			kiln2 + ", replaces: kiln.v1.0.0, phase: Pending, reason: RequirementsUnknown}]",
		want: "error replaced-csv-not-running: delete the CSV kiln.v1.0.0 (",
	},
	{
		name: "three CSVs after failing forward",
		profile: failsForward + subscribed + "installed: [" + kiln1 + ", phase: Replacing, orphan: true}, " +
			kiln2 + ", replaces: kiln.v1.0.0, phase: Failed, reason: UnsupportedOperatorGroup, installModes: [AllNamespaces], orphan: true}, " +
			"{bundle: kiln.v3.0.0, namespace: shop, package: kiln, version: 3.0.0, provides: [], replaces: kiln.v2.0.0, phase: Pending, reason: RequirementsUnknown}]",
		want: "error replaced-csv-not-running: delete the CSV kiln.v1.0.0", commands: []string{"delete csv kiln.v1.0.0", "delete csv kiln.v2.0.0"},
	},
	{
		name: "a failed upgrade whose Subscription was made anew",
		profile: usual + "subscriptions: [" + kiln + ", status: {}}]\ninstalled: [" + kiln1 + ", phase: Replacing, orphan: true}, " +
			kiln2 + ", replaces: kiln.v1.0.0, phase: Failed, reason: InstallComponentFailed, orphan: true}]",
		want: "error install-failed: start again", commands: []string{`"startingCSV":"kiln.v1.0.0","installPlanApproval":"Manual"`},
	},
	{
		name: "a plan that has failed on another bundle",
		profile: usual + "installed: [" + kiln1 + ", phase: Pending, reason: RequirementsNotMet}]\n" +
			"subscriptions: [" + kiln + ", status: {state: AtLatestKnown, currentCSV: kiln.v1.0.0, installedCSV: kiln.v1.0.0, installPlan: first}}]\n" +
			"installPlans: [{name: first, namespace: shop, phase: RequiresApproval, bundles: [kiln.v1.0.0]}, " +
			"{name: second, namespace: shop, phase: Failed, bundles: [clay.v1.0.0, kiln.v1.0.0], failedOn: clay.v1.0.0}]",
		want: "error plan-failed: start again: delete the CSV kiln.v1.0.0 and make the Subscription anew as kiln-anew, with startingCSV kiln.v1.0.0",
	},
	{
		name: "no going back to a release that has failed too",
		profile: usual + subscribed + "installed: [" + kiln1 + ", phase: Failed, reason: InstallComponentFailed, orphan: true}, " +
			kiln2 + ", replaces: kiln.v1.0.0, phase: Pending, reason: RequirementsNotMet}]\n" +
			"installPlans: [{name: p, namespace: shop, phase: Failed, bundles: [kiln.v2.0.0]}]",
		want: "error plan-failed: uninstall kiln",
	},
	{
		name: "no going back that takes a version from another namespace",
		profile: mainCatalog + subscribed + "operatorGroups: [{name: og, namespace: shop, targets: [shop]}, {name: og, namespace: lab, targets: [lab]}]\n" +
			"installed: [{bundle: kiln.v1.0.0, namespace: shop, package: kiln, version: 1.0.0, provides: [example.com/v0/Widget], phase: Pending, reason: RequirementsNotMet}, " +
			"{bundle: kiln.v2.0.0, namespace: lab, phase: Succeeded, provides: [" + widget + "]}]\n" +
			"installPlans: [{name: p, namespace: shop, phase: Failed, bundles: [kiln.v1.0.0]}]\n" +
			"crds: [{name: widgets.example.com, kind: Widget, served: [v0, v1], stored: [v0, v1]}]",
		want: "error plan-failed: uninstall kiln",
	},
	{
		name: "an old CSV that comes back as a copy",
		profile: mainCatalog + subscribed + "operatorGroups: [{name: og, namespace: shop, targets: [shop]}, {name: og, namespace: lab, targets: [shop]}]\n" +
			"installed: [{bundle: kiln.v1.0.0, namespace: lab, phase: Succeeded, provides: []}, " + kiln1 + ", phase: Replacing, orphan: true}, " +
			kiln2 + ", replaces: kiln.v1.0.0, phase: Pending, reason: OperatorConditionNotUpgradeable}]",
		want: "error not-upgradeable: wait", commands: []string{"wait csv --field-selector=metadata.name=kiln.v1.0.0 '--selector=!olm.copiedFrom'"},
	},
	{
		name: "two Subscriptions on a CSV that cannot be installed",
		profile: usual + "installed: [" + kiln1 + ", phase: Failed, reason: InstallComponentFailed}]\n" +
			"subscriptions: [" + kiln + ", " + atKiln1 + "}, " + kiln + ", name: again, " + atKiln1 + "}]",
		want: "error install-failed: remove the subscription", commands: []string{"delete subscription", "delete subscription", "delete csv kiln.v1.0.0"},
	},
	{
		name: "a CSV on which OLM crashes", profile: failsForward + "installed: [" + kiln1 + ", phase: Replacing}]",
		want: "error olm-operator-crash: set the upgradeStrategy", commands: []string{`"upgradeStrategy":"Default"`},
	},
	{
		name: "going back past a moved storage version", catalog: twoKilns + "kiln 1.0.0: crd Namespaced v1\nkiln 2.0.0: crd Namespaced v1 v2",
		profile: upgrading + "phase: Failed, reason: InstallComponentFailed}]\ncrds: [{name: widgets.example.com, kind: Widget, served: [v1, v2], stored: [v1, v2]}]",
		want:    "error install-failed: move the storage version of the CRD widgets.example.com to v1",
		commands: []string{
			"mktemp", "-o yaml -- widgets.example.com", "/storage", "-o json -- widgets.v1.example.com", `"storedVersions":["v1"]`,
			`"name":"kiln-anew"`, `"startingCSV":"kiln.v1.0.0"`, "delete subscription.operators.coreos.com kiln ",
			"delete csv kiln.v1.0.0", "delete csv kiln.v2.0.0", "annotate", `"approved":true`,
		},
	},
	{
		name: "no OperatorGroup", profile: mainCatalog + "subscriptions: [" + kiln + ", status: {}}]",
		want: "error operator-group-missing: create an OperatorGroup that watches this namespace",
	},
	{
		name: "the OperatorGroup that the head runs in", catalog: twoKilns + "kiln 2.0.0: mode AllNamespaces", profile: mainCatalog + "subscriptions: [" + kiln + ", status: {}}]",
		want: "error operator-group-missing: create an OperatorGroup that watches all namespaces",
	},
	{
		name: "two OperatorGroups",
		profile: mainCatalog + subscribed + "operatorGroups: [{name: all, namespace: shop}, {name: own, namespace: shop, targets: [shop]}]\n" +
			"installed: [" + kiln1 + ", phase: Failed, reason: TooManyOperatorGroups, installModes: [OwnNamespace]}]",
		want: "error operator-group-multiple: delete the OperatorGroup all",
	},
	{
		name: "an unreachable catalog that nothing uses", profile: ownGroup + subscribed + running + "catalogs: [{name: main}, {name: old, globalNamespace: olm, state: TRANSIENT_FAILURE}]",
		want: "error catalog-unreachable: find out why the pod of the CatalogSource old", commands: []string{"describe pods", "annotate"},
	},
	{
		name: "an unreachable catalog that is in use", profile: ownGroup + subscribed + running + "catalogs: [{name: main, state: TRANSIENT_FAILURE}]",
		want: "error catalog-unreachable: find out why",
	},
	{name: "an unreachable catalog of another namespace", profile: ownGroup + subscribed + running + "catalogs: [{name: main}, {name: old, namespace: lab, state: TRANSIENT_FAILURE}]"},
	{
		name: "a missing catalog", catalog: "kiln/s: 1.0.0", profile: usual + running + "subscriptions: [{package: kiln, channel: s, namespace: shop, catalog: gone}]",
		want: "error catalog-missing: subscribe to kiln/s from main", commands: []string{`"source":"main","sourceNamespace":"olm"`},
	},
	{
		name: "a deleted CSV", profile: usual + "subscriptions: [" + kiln + ", status: {state: UpgradePending, currentCSV: kiln.v1.0.0, installedCSV: kiln.v1.0.0}}]",
		want: "error csv-deleted: make the Subscription anew as kiln-anew, with startingCSV kiln.v1.0.0",
	},
	{
		name: "an orphan comes back at its own version", catalog: twoKilns,
		profile: usual + "subscriptions: [" + kiln + ", status: {}}]\ninstalled: [" + kiln1 + ", phase: Succeeded, orphan: true}]",
		want:    "error orphan-conflict: set startingCSV kiln.v1.0.0", commands: []string{`"startingCSV":"kiln.v1.0.0"`, "delete csv kiln.v1.0.0", "annotate"},
	},
	{
		name: "an orphan that its channel no longer has", catalog: "kiln/s: 2.0.0",
		profile: usual + "subscriptions: [" + kiln + ", status: {}}]\ninstalled: [" + kiln1 + ", phase: Succeeded, orphan: true}]",
		want:    "error orphan-conflict: delete the CSV kiln.v1.0.0; OLM then installs kiln 2.0.0",
	},
	{
		name: "a failure that is over", profile: usual + running + unsatisfiable(blamesOrphan),
		want: "warning resolution-stale: annotate", commands: []string{"annotate"},
	},
	{
		name: "a failure that blames a CSV which is gone", profile: usual + running + unsatisfiable("@existing/shop//clay.v1.0.0 and main/olm/s/clay.v2.0.0 provide Widget"),
		want: "warning resolution-stale: annotate",
	},
	{
		name:    "a channel that is gone",
		profile: usual + running + unsatisfiable("no operators found in channel s of package kiln in the catalog referenced by subscription kiln, subscription kiln exists"),
		want:    "error resolution-failed: move the Subscription kiln to a channel", commands: []string{`'{"spec":{"channel":"'"${CHANNEL:?}"'"}}'`},
	},
	{
		name: "a startingCSV that is gone",
		profile: usual + "subscriptions: [" + kiln + ", startingCSV: kiln.v0.9.0, status: {failures: [{type: ResolutionFailed, reason: ConstraintsNotSatisfiable, " +
			"message: 'no operators found with name kiln.v0.9.0 in channel s of package kiln in the catalog referenced by subscription kiln'}]}}]",
		want: "error resolution-failed: drop the startingCSV kiln.v0.9.0", commands: []string{`"startingCSV":null`},
	},
	{
		name: "a stale plan", catalog: "kiln/s: 1.0.0 2.0.0 3.0.0\nkiln/s 3.0.0: range <3.0.0",
		profile: usual + running + "installPlans: [{name: p, namespace: shop, phase: RequiresApproval, bundles: [kiln.v2.0.0]}]\n" +
			"subscriptions: [" + kiln + ", approval: Manual, status: {state: UpgradePending, currentCSV: kiln.v2.0.0, installedCSV: kiln.v1.0.0, installPlan: p}}]",
		want: "warning plan-stale: delete the InstallPlan p; OLM then installs kiln 3.0.0", commands: []string{"delete installplan p"},
	},
	{
		name: "an uninstalled dependency", catalog: "kiln/s: 1.0.0\nclay/s: 1.0.0",
		profile: usual + subscribed + "installed: [" + kiln1 + `, phase: Succeeded, properties: [{type: olm.package.required, value: {packageName: clay, versionRange: '>=1.0.0'}}]}]`,
		want:    "warning dependency-missing: subscribe to clay/s", commands: []string{"kubectl create"},
	},
	{name: "no edge out", catalog: "kiln/s: 2.0.0\nkiln/old: 1.0.0 1.5.0", profile: usual + subscribed + running, want: "warning stranded: subscribe to kiln/old"},
	{
		name: "the next release cannot run", catalog: twoKilns + "kiln 2.0.0: kube 1.90.0", profile: usual + subscribed + running,
		want: "warning min-kube-version: set Manual approval and do not approve the InstallPlan for kiln.v2.0.0", commands: []string{`"installPlanApproval":"Manual"`},
	},
	{
		name: "the next release drops a stored version", catalog: twoKilns + "kiln 2.0.0: crd Namespaced v2",
		profile: usual + subscribed + running + "crds: [{name: widgets.example.com, kind: Widget, served: [v1, v2], stored: [v1, v2]}]",
		want:    "error plan-failed: set Manual approval",
	},
	{
		name: "a second owner in an intersecting group", catalog: "kiln/s: 1.0.0\nkiln 1.0.0: owns Widget",
		profile: mainCatalog + "operatorGroups: [{name: og, namespace: shop, targets: [yard]}, {name: og, namespace: lab, targets: [yard]}]\n" +
			"subscriptions: [" + kiln + ", status: {}}]\ninstalled: [{bundle: oven.v1.0.0, namespace: lab, phase: Succeeded, provides: [" + widget + "]}]",
		want: "error operator-group-conflict: change the OperatorGroup to watch this namespace alone",
	},
	{
		name: "a copy of the same CSV", catalog: "kiln/s: 1.0.0",
		profile: mainCatalog + "operatorGroups: [{name: og, namespace: shop, targets: [shop]}, {name: og, namespace: lab}]\n" +
			"subscriptions: [" + kiln + ", status: {}}]\ninstalled: [{bundle: kiln.v1.0.0, namespace: lab, phase: Succeeded, provides: []}]",
		want: "error csv-copied: ",
	},
	{
		name: "an older release takes a version from another namespace", catalog: "kiln/s: 1.0.0\nkiln 1.0.0: crd Namespaced v0",
		profile: mainCatalog + "operatorGroups: [{name: og, namespace: shop, targets: [shop]}, {name: og, namespace: lab, targets: [lab]}]\n" +
			"subscriptions: [" + kiln + ", status: {}}]\ninstalled: [{bundle: oven.v2.0.0, namespace: lab, phase: Succeeded, provides: [" + widget + "]}]\n" +
			"crds: [{name: widgets.example.com, kind: Widget, served: [v0, v1], stored: [v0]}]",
		want: "error api-missing: ",
	},
}

func diagnose(t *testing.T, spec, profile string) []wording.Problem {
	t.Helper()
	return diagnoseWhole(t, spec, header+profile)
}

// diagnoseWhole returns the errors and warnings of a profile that has its own header.
func diagnoseWhole(t *testing.T, spec, profile string) []wording.Problem {
	t.Helper()
	p, err := cluster.ParseProfile("profile", []byte(profile))
	if err != nil {
		t.Fatal(err)
	}
	var catalogs []*catalog.Catalog
	if spec != "" {
		catalogs = worldtest.Catalogs(t, spec)
	}
	report, err := Diagnose(t.Context(), Input{Catalogs: catalogs, Profile: p})
	if err != nil {
		t.Fatal(err)
	}
	var problems []wording.Problem
	for _, problem := range report.Problems {
		if !problem.IsNote() {
			problems = append(problems, problem)
		}
	}
	return problems
}

func TestStates(t *testing.T) {
	for _, state := range states {
		t.Run(state.name, func(t *testing.T) {
			var lines []string
			var commands string
			for _, p := range diagnose(t, state.catalog, state.profile) {
				line := fmt.Sprintf("%s %s: ", p.Severity, p.Code)
				if len(p.Remedies) > 0 {
					line += p.Remedies[0].Text
					commands += strings.Join(p.Remedies[0].Procedure.Commands(), "\n")
				}
				lines = append(lines, line)
			}
			if got := strings.Join(lines, "\n"); !strings.HasPrefix(got, state.want) || len(lines) != min(len(state.want), 1) {
				t.Errorf("got:\n%s\nwant:\n%s", got, state.want)
			}
			rest := commands
			for _, want := range state.commands {
				var found bool
				if _, rest, found = strings.Cut(rest, want); !found {
					t.Fatalf("%q is missing, or out of order, in:\n%s", want, commands)
				}
			}
		})
	}
}

// A remedy may say that it works only if the cause is one that we model, and the catalogs that it needs were given.
func TestRemedySaysWhatItDoesNotKnow(t *testing.T) {
	const tooNew, unexplained = "phase: Pending, reason: RequirementsNotMet, minKubeVersion: 1.90.0}]", "phase: Failed, reason: InstallComponentFailed}]"
	for _, c := range []struct {
		catalog, status string
		proved          bool
	}{{"", tooNew, false}, {twoKilns, tooNew, true}, {twoKilns, unexplained, false}} {
		remedy := last(diagnose(t, c.catalog, upgrading+c.status)[0].Remedies)
		if !strings.HasPrefix(remedy.Text, "start again") || remedy.Proved != c.proved || strings.Contains(remedy.Text, "Not known") == c.proved {
			t.Errorf("%+v: proved is %t: %s", c, remedy.Proved, remedy.Text)
		}
	}
}

func last[T any](items []T) T { return items[len(items)-1] }

func TestAnotherReleaseIsNotProvedAgainstACauseThatOnlyOLMHasSeen(t *testing.T) {
	remedy := diagnose(t, twoKilns, usual+subscribed+"installed: ["+kiln2+", phase: Failed, reason: OwnerConflict}]")[0].Remedies[0]
	if remedy.Proved || !strings.Contains(remedy.Text, "startingCSV kiln.v1.0.0") {
		t.Errorf("proved is %t: %s", remedy.Proved, remedy.Text)
	}
}

func TestResolvingAgainIsNoRemedyForAConflict(t *testing.T) {
	p := diagnose(t, "", usual+running+unsatisfiable("bundle kiln.v1.0.0 requires an operator with package: clay"))[0]
	if !p.IsError() || len(p.Remedies) > 0 || len(p.Hints) == 0 {
		t.Errorf("got %+v, want an error with a hint and no remedy", p)
	}
}

func TestWhatWasNotReadIsNotTakenForAbsent(t *testing.T) {
	const needsClay = `, phase: Succeeded, properties: [{type: olm.package.required, value: {packageName: clay, versionRange: '>=1.0.0'}}]}]`
	for _, c := range []struct{ unread, profile, want string }{
		{"ClusterServiceVersion", "installed: [" + kiln1 + "}]\n" + unsatisfiable(blamesOrphan), "error resolution-failed"},
		{"ClusterServiceVersion", "subscriptions: [" + kiln + ", status: {state: UpgradePending, currentCSV: kiln.v1.0.0}}]", ""},
		{"Subscription", running + "installPlans: [{name: p, namespace: shop, phase: RequiresApproval, bundles: [kiln.v2.0.0]}]", ""},
		{"Subscription", "installed: [" + kiln1 + ", phase: Failed, reason: InstallComponentFailed}]", "error install-failed"},
		{"Subscription", "installed: [" + kiln1 + needsClay, "warning dependency-missing"},
	} {
		var got string
		for _, p := range diagnoseWhole(t, "", strings.Replace(header, ", "+c.unread, "", 1)+usual+c.profile) {
			got += fmt.Sprintf("%s %s", p.Severity, p.Code)
			if len(p.Remedies) > 0 && p.Remedies[0].Proved {
				t.Errorf("without any %s, this is said to work: %s", c.unread, p.Remedies[0].Text)
			}
		}
		if got != c.want {
			t.Errorf("got %q, want %q, for:\n%s", got, c.want, c.profile)
		}
	}
}

// The shell is given a kubectl that does nothing, and no other command that makes the file pwned.
func TestNamesInCommandsStayText(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("needs sh")
	}
	hostile := strings.NewReplacer(
		"namespace: shop", `namespace: "$(touch pwned)"`, "[shop]", `["$(touch pwned)"]`,
		"kiln.v1.0.0", `k;touch pwned;.v1.0.0`, "name: p,", "name: \"`touch pwned`\",", "installPlan: p}", "installPlan: \"`touch pwned`\"}",
	)
	count := 0
	for _, state := range states {
		for _, p := range diagnose(t, "", hostile.Replace(state.profile)) {
			for _, remedy := range p.Remedies {
				commands := strings.Join(remedy.Procedure.Commands(), "\n")
				cmd := exec.CommandContext(t.Context(), shell, "-c", "kubectl() { :; }; sleep() { :; }; WATCHED_NAMESPACE=x CHANNEL=x\n"+commands+"\necho the end")
				cmd.Dir = t.TempDir()
				out, _ := cmd.CombinedOutput()
				if _, err := os.Stat(filepath.Join(cmd.Dir, "pwned")); err == nil || !strings.HasSuffix(string(out), "the end\n") {
					t.Errorf("%s: %s\n%s", state.name, out, commands)
				}
				count += len(remedy.Procedure.Commands())
			}
		}
	}
	if count < 50 {
		t.Errorf("only %d commands were run", count)
	}
}
