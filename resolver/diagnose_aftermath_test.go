package resolver

import (
	"strings"
	"testing"
)

// In these the namespace lab runs kiln and watches shop, so that OLM copies its CSV there.
const (
	watchedByLab = mainCatalog + subscribed + "operatorGroups: [{name: og, namespace: shop, targets: [shop]}, {name: og, namespace: lab, targets: [shop]}]\n"
	labKiln1     = "{bundle: kiln.v1.0.0, namespace: lab, package: kiln, version: 1.0.0, phase: Succeeded, provides: []}"
	kiln3        = "{bundle: kiln.v3.0.0, namespace: shop, package: kiln, version: 3.0.0, provides: []"
	threeKilns   = "kiln/s: 1.0.0 2.0.0 3.0.0\n"
	removal      = `patch csv/kiln.v2.0.0 --type merge -p '{"spec":{"replaces":null}}'`
)

func TestFirstRemedyTellsWhatFollows(t *testing.T) {
	const (
		held = kiln1 + ", phase: Replacing, orphan: true}, " + kiln2 + ", replaces: kiln.v1.0.0, phase: Pending, reason: RequirementsNotMet, " +
			"unmet: [{group: example.com, version: v1, kind: Gizmo, status: NotPresent}]}]"
		twoGroups = mainCatalog + subscribed + "operatorGroups: [{name: og, namespace: shop, targets: [shop]}, {name: more, namespace: shop, targets: [shop]}]\n" +
			"installed: [" + kiln1 + ", phase: Failed, reason: TooManyOperatorGroups, orphan: true}, " +
			kiln2 + ", replaces: kiln.v1.0.0, phase: Failed, reason: TooManyOperatorGroups"
		failsToInstall = ", phase: Failed, reason: InstallComponentFailed}]"
	)
	// offering is a failed upgrade to 2.0.0, in a channel whose head is 3.0.0.
	offering := func(bundles, head string) string {
		return usual + "subscriptions: [" + kiln + ", status: {state: AtLatestKnown, currentCSV: kiln.v2.0.0, installedCSV: kiln.v2.0.0, " +
			"offer: {bundles: [" + bundles + "], head: {bundle: kiln.v3.0.0, version: 3.0.0" + head + "}}}}]\n" +
			"installed: [" + kiln1 + ", phase: Replacing, orphan: true}, " + kiln2 + ", replaces: kiln.v1.0.0" + failsToInstall
	}
	// besideOrphan is a new Subscription beside a running 1.0.0, which its channel has lost.
	besideOrphan := func(spec string) string {
		return usual + "subscriptions: [" + kiln + spec + ", status: {offer: {bundles: [kiln.v2.0.0, kiln.v3.0.0], head: {bundle: kiln.v3.0.0, version: 3.0.0}}}}]\n" +
			"installed: [" + kiln1 + ", phase: Succeeded, orphan: true}]"
	}
	for name, c := range map[string]struct {
		catalog, profile string
		// says is found in the text, its losses, and then among the commands, in this order.
		says   []string
		proved bool
	}{
		"a copy takes the place of the old CSV": {
			catalog: threeKilns, profile: watchedByLab + "installed: [" + labKiln1 + ", " + held,
			says: []string{"provide", "remove its spec.replaces", "installs kiln 3.0.0", "--for=delete", removal, "annotate"}, proved: true,
		},
		"the same without the catalog": {
			profile: watchedByLab + "installed: [" + labKiln1 + ", " + held,
			says:    []string{"provide", "goes on to any newer release", "--for=delete", removal, "annotate"}, proved: true,
		},
		"the release to start again at replaces a copy": {
			profile: watchedByLab + "installed: [" + labKiln1 + ", " + kiln2 + ", replaces: kiln.v1.0.0, phase: Replacing, orphan: true}, " +
				kiln3 + ", replaces: kiln.v2.0.0" + failsToInstall,
			says: []string{"start again", "which another namespace copies", `"approved":true`, "installedCSV}=kiln.v2.0.0", removal},
		},
		"the release to hold back is a copy": {
			catalog: twoKilns,
			profile: watchedByLab + "installed: [{bundle: kiln.v2.0.0, namespace: lab, phase: Succeeded, provides: []}, " +
				kiln1 + ", phase: Replacing, orphan: true}, " + kiln2 + ", replaces: kiln.v1.0.0" + failsToInstall,
			says: []string{"uninstall kiln"},
		},
		"a failed plan behind two OperatorGroups": {
			catalog: twoKilns,
			profile: twoGroups + ", unmet: [{kind: ServiceAccount, name: kiln, status: NotPresent}]}]\n" +
				"installPlans: [{name: p, namespace: shop, phase: Failed, bundles: [kiln.v2.0.0], message: refused}]",
			says: []string{"delete the OperatorGroup", "start again"},
		},
		"an unfinished upgrade behind two OperatorGroups": {
			catalog: twoKilns, profile: twoGroups + "}]",
			says: []string{"delete the OperatorGroup", "why the upgrade here was unfinished"},
		},
		"the package server still has the old release": {
			profile: offering("kiln.v1.0.0, kiln.v2.0.0, kiln.v3.0.0", ""),
			says:    []string{"start again", "startingCSV kiln.v1.0.0", "Not known: what OLM resolves to"},
		},
		"the package server has only a newer release": {
			profile: offering("kiln.v2.0.0, kiln.v3.0.0", ""),
			says:    []string{"start again", "startingCSV kiln.v3.0.0", "whether that release runs", "can take over", "packagemanifest", "delete"},
		},
		"that release lacks the install mode": {
			profile: offering("kiln.v2.0.0, kiln.v3.0.0", ", installModes: [AllNamespaces]"),
			says:    []string{"uninstall kiln"},
		},
		"that release needs a CRD that is absent": {
			profile: offering("kiln.v2.0.0, kiln.v3.0.0", ", properties: [{type: olm.gvk.required, value: {group: example.com, version: v1, kind: Gizmo}}]"),
			says:    []string{"uninstall kiln"},
		},
		"the head takes the place of an orphan": {
			profile: besideOrphan(""),
			says:    []string{"delete the CSV kiln.v1.0.0", "an edge leads from kiln.v1.0.0 to kiln.v3.0.0"},
		},
		"a startingCSV takes the place of an orphan": {
			profile: besideOrphan(", startingCSV: kiln.v2.0.0"),
			says:    []string{"delete the CSV kiln.v1.0.0", "an edge leads from kiln.v1.0.0 to the release that OLM picks"},
		},
		"the next upgrade resets a ConfigMap": {
			profile: usual + subscribed + "installed: [" + strings.Replace(held, "phase: Pending", "owns: [{kind: ConfigMap, name: settings}], phase: Pending", 1),
			says:    []string{"provide", "resets the ConfigMap settings", "mktemp", "get configmap/settings"}, proved: true,
		},
		"another error stays": {
			profile: usual + subscribed + "installed: [" + kiln1 + ", phase: Failed, reason: InstallCheckFailed}, " +
				"{bundle: oven.v1.0.0, namespace: shop, package: oven, version: 1.0.0, phase: Failed, reason: InstallCheckFailed}]",
			says: []string{"Still to be mended then: pod-unavailable (oven.v1.0.0)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			remedy := diagnose(t, c.catalog, c.profile)[0].Remedies[0]
			whole := remedy.TextWithLosses() + "\n" + strings.Join(remedy.Procedure.Commands(), "\n")
			rest := whole
			for _, want := range c.says {
				var found bool
				if _, rest, found = strings.Cut(rest, want); !found {
					t.Fatalf("%q is missing, or out of order, in:\n%s", want, whole)
				}
			}
			if remedy.Proved != c.proved {
				t.Errorf("proved is %t: %s", remedy.Proved, remedy.Text)
			}
		})
	}
}

func TestARunningCSVThatReplacesACopy(t *testing.T) {
	const profile = watchedByLab + "installed: [" + labKiln1 + ", " + kiln2 + ", replaces: kiln.v1.0.0, phase: Succeeded}]"
	for spec, want := range map[string]string{"": "warning", twoKilns: "warning", threeKilns: "error"} {
		problems := diagnose(t, spec, profile)
		if len(problems) == 0 {
			t.Fatalf("with the catalog %q, no problem is found", spec)
		}
		p := problems[0]
		if p.Code != "replaces-copied-csv" || p.Severity.String() != want || p.Forecast != p.IsError() || !strings.Contains(strings.Join(p.Remedies[0].Procedure.Commands(), "\n"), removal) {
			t.Errorf("with the catalog %q, want a %s, and got %+v", spec, want, p)
		}
	}
}
