package resolver

import (
	"fmt"
	"strings"
	"testing"
)

func TestCausesAreToldApart(t *testing.T) {
	const (
		configured = "subscriptions: [" + kiln + ", config: [resources]}]\n"
		failed     = "installed: [" + kiln1 + ", phase: Failed, reason: InstallComponentFailed, message: '"
		overLimit  = `Deployment.apps "burner" is invalid: spec.template.spec.containers[0].resources.requests: Invalid value: "2Gi"'}]`
		timedOut   = "installed: [" + kiln1 + ", phase: Failed, reason: InstallCheckFailed, replicaFailure: {deployment: burner, message: '"
		waiting    = usual + "subscriptions: [" + kiln + ", status: {state: UpgradePending, currentCSV: kiln.v1.0.0, installPlan: p}}]\n"
		plan       = "installPlans: [{name: p, namespace: shop, bundles: [kiln.v1.0.0], phase: "
		orphan     = usual + "installed: [" + kiln1 + ", phase: Succeeded, orphan: true}]\n"
		unresolved = ", startingCSV: kiln.v1.0.0, status: {}}]"
	)
	for _, c := range []struct{ profile, want, says string }{
		{usual + configured + failed + overLimit, "error subscription-config-invalid", "spec.config.resources"},
		{usual + subscribed + failed + overLimit, "error install-failed", ""},
		{usual + configured + failed + `Deployment.apps "burner" is invalid: spec.template.spec.containers[0].env[0].name: Required value'}]`, "error install-failed", ""},
		{usual + subscribed + failed + `ValidatingAdmissionPolicy ''no-root'' with binding ''b1'' denied request: no'}]`, "error admission-refused", "policy no-root"},
		{usual + subscribed + failed + `admission webhook "gate.example.com" denied the request: no'}]`, "error admission-refused", "webhook gate.example.com"},
		{usual + subscribed + timedOut + `pods "burner-1" is forbidden: exceeded quota: tight, requested: pods=1'}}]`, "error pod-refused", "quota tight"},
		{usual + subscribed + timedOut + `violates PodSecurity "restricted:latest": runAsNonRoot != true'}}]`, "error pod-refused", "runAsNonRoot"},
		{waiting + plan + `Installing, message: 'configmaps "c" is forbidden: exceeded quota: tight'}]`, "error admission-refused", "have the quota tight admit"},
		{
			waiting + plan + `Failed, message: 'schema for "pots.example.com": conversion webhook for example.com/v1, Kind=Pot failed'}]`,
			"error conversion-webhook-unserved", "pots.example.com",
		},
		{
			strings.Replace(waiting, "[shop]", "[shop], missingServiceAccount: installer", 1) + plan + "Installing, installingSeconds: 900, message: no group}]",
			"error operator-group-account-missing", "installer",
		},
		{waiting + plan + "Installing, installingSeconds: 720}]", "error plan-stalled", "12 minutes"},
		{waiting + plan + "Installing, installingSeconds: 120, message: forbidden}]", "error plan-stalled", "what holds up the InstallPlan p"},
		{orphan + "subscriptions: [" + kiln + unresolved, "error orphan-conflict", ""},

		// A healthy install, seen halfway.
		{orphan + "subscriptions: [" + kiln + ", name: kiln-s-main-olm" + unresolved, "", ""},
		{waiting + plan + "Installing, installingSeconds: 120}]", "", ""},
		{usual + running + unsatisfiable("csv shop/old in phase Deleting instead of Replacing"), "warning resolution-stale", ""},
		{usual + running + unsatisfiable(`chains were found in channel "" of package "kiln": kiln.v1.0.0, old`), "warning resolution-stale", ""},
		{waiting, "warning csv-deleted", "look again"},
		{usual + subscribed + failed + "the object has been modified; please apply your changes'}]", "warning install-under-way", ""},
		{
			usual + subscribed + "installed: [" + kiln1 + ", phase: Pending, reason: RequirementsNotMet, " +
				"unmet: [{kind: ServiceAccount, name: kiln, status: NotPresent, justCreated: true}]}]",
			"warning install-under-way", "",
		},
		{
			strings.Replace(upgrading, "Replacing", "Installing", 1) + "phase: Pending, reason: RequirementsUnknown}]",
			"warning install-under-way", "",
		},
		{
			usual + "installed: [" + kiln1 + ", phase: Replacing, orphan: true}, " + kiln2 + ", phase: Succeeded}]\n" +
				strings.ReplaceAll(unsatisfiable("clusterserviceversion OLD exists and is not referenced by a subscription"), "v1.", "v2."),
			"warning resolution-stale", "",
		},
	} {
		var got, text string
		for _, p := range diagnose(t, "", strings.Replace(c.profile, "OLD", "kiln.v1.0.0", 1)) {
			got += fmt.Sprintf("%s %s", p.Severity, p.Code)
			text += fmt.Sprint(p.Lines, p.Evidence)
			for _, remedy := range p.Remedies {
				text += remedy.Text
			}
		}
		if got != c.want || !strings.Contains(text, c.says) {
			t.Errorf("got %q, want %q and %q in %s, for:\n%s", got, c.want, c.says, text, c.profile)
		}
	}
}
