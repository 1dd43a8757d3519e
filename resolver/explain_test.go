package resolver

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

func account(r Result) string {
	if r.Cause == nil {
		return ""
	}
	lines := r.Cause.Lines
	for _, remedy := range r.Cause.Remedies {
		lines = append(lines, "- "+remedy.Text)
	}
	for _, hint := range r.Cause.Hints {
		lines = append(lines, "? "+hint)
	}
	return strings.Join(lines, "\n")
}

func TestExplanations(t *testing.T) {
	forty := "app/s:"
	var facts string
	for v := range 40 {
		forty += fmt.Sprintf(" 1.%d.0", v)
		facts += fmt.Sprintf("\napp 1.%d.0: needs db >=2.%[1]d.0", v)
	}
	for _, c := range []struct{ name, spec, request, want string }{
		{"forty versions are one line", forty + facts + `
			app/lts: 0.9.0
			db/s: 1.0.0 3.0.0 3.1.0 3.2.0
			db 3.0.0 3.1.0: kube 1.29.0
			db 3.2.0: kube 1.31.0`, "app/s kube=1.27", `
app cannot be installed on Kubernetes 1.27.
The subscription to app/s can take app 1.0.0 to 1.39.0.
app 1.0.0 to 1.39.0 need a version of db (40 different ranges), met only by db 3.0.0 to 3.2.0.
db 3.0.0 to 3.2.0 need Kubernetes 1.29.0 or later, cluster is 1.27.
- subscribe to app/lts; OLM then installs app 0.9.0
- upgrade the cluster to Kubernetes 1.29, and subscribe to db/s at the same time, and set startingCSV db.v3.1.0 with Manual approval, approving only that InstallPlan; OLM then installs app 1.39.0 and db 3.1.0`},

		{"an orphan", "a/s: 1.0.0 2.0.0\nb/s: 1.0.0", "a b !a.v1.0.0", `
a cannot be installed: the CSV a.v1.0.0 exists and is not referenced by a subscription.
The CSV a.v1.0.0 is installed and no subscription refers to it, so OLM must keep it.
The subscription to a does not adopt that CSV: it installs a copy of its own.
A namespace can hold only one copy of a.
This conflict blocks b too: OLM resolves a namespace as a whole.
- set startingCSV a.v1.0.0 and delete the CSV a.v1.0.0; OLM then installs a 1.0.0 and b 1.0.0 (its CRDs and custom resources stay)
- remove the subscription to a; OLM then installs b 1.0.0`},

		{"two conflicts take two changes", "a/s: 1.0.0\nb/s: 1.0.0", "a b !a.v1.0.0 !b.v1.0.0", `
The CSV a.v1.0.0 exists and is not referenced by a subscription.
The Subscription a does not adopt it, and a namespace can hold only one copy of a.
Nothing in the namespace can install or upgrade.
- set startingCSV a.v1.0.0 and delete the CSV a.v1.0.0, then set startingCSV b.v1.0.0 and delete the CSV b.v1.0.0; OLM then installs a 1.0.0 and b 1.0.0 (its CRDs and custom resources stay)`},

		{"a missing provider is a hint", `
			a/s: 1.0.0
			a 1.0.0: property olm.constraint {"failureMessage":"Install X\nfirst","gvk":{"group":"g","version":"v1","kind":"X"}}`, "a", `
a cannot be installed.
The subscription to a can only take a 1.0.0.
a 1.0.0 needs the API g/v1/X (it says: "Install X first"), which nothing in the catalogs provides.
? a catalog that was not given may provide the API g/v1/X`},

		{"a native API can be provided", "a/s: 1.0.0\na 1.0.0: native X", "a kube=1.30", `
a cannot be installed on Kubernetes 1.30.
The subscription to a can only take a 1.0.0.
a 1.0.0 needs the API example.com/v1/X, which the cluster does not serve.
- provide the API example.com/v1/X on the cluster; OLM then installs a 1.0.0`},

		{"what stock OLM cannot follow is no remedy", "a/s: 1.0.0\na 1.0.0: uses X; kube 1.31.2", "a openshift=4.17 api=X", `
a cannot be installed on OpenShift 4.17.
The subscription to a can only take a 1.0.0.
a 1.0.0 needs Kubernetes 1.31.2, cluster is 1.30.
? it is not enough to upgrade the cluster to OpenShift 4.18 with Kubernetes 1.31.2 or later: stock OLM then finds no solution: it wants an operator for the API example.com/v1/X, although the cluster serves it, and nothing avoids that`},

		{"clusters do not go back", "a/s: 1.0.0\na 1.0.0: manifest batch/v1beta1/CronJob", "a kube=1.30", `
a cannot be installed on Kubernetes 1.30.
The subscription to a can only take a 1.0.0.
a 1.0.0 has a manifest of batch/v1beta1/CronJob, which Kubernetes 1.25 removed in favour of batch/v1.
? the newest earlier version on which this resolves is Kubernetes 1.24`},

		{"a skipped provider", "a/s: 1.0.0\na 1.0.0: needs b 1.0.0\nb/s: 1.0.0 2.0.0\nb/s 2.0.0: skips 1.0.0", "a", `
a cannot be installed.
The subscription to a can only take a 1.0.0.
a 1.0.0 needs b 1.0.0, met only by b 1.0.0, which OLM never picks (skipped, or off the replaces chain).
? a catalog that was not given may provide b 1.0.0`},

		{"a channel that is gone", "a/stable: 1.0.0 2.0.0", "a/stabel +a.v1.0.0", `
a can be neither kept nor upgraded.
The subscription to a/stabel finds nothing: catalog main has no such channel; the nearest is "stable".
- subscribe to a/stable; OLM then installs a 2.0.0`},

		{"a broken package", "a/s: 1.0.0 +2.0.0\nb/s: 1.0.0", "a b", `
a cannot be installed.
The catalog is faulty:
main:3: channel s has 2 heads, a.v1.0.0 and a.v2.0.0: all but one must be replaced or skipped
The subscription to a blocks b too: OLM resolves a namespace as a whole.
- remove the subscription to a; OLM then installs b 1.0.0
? mend the catalog at the place named`},

		{"OLM v1 and a dependency", "a/s: 1.0.0 2.0.0\na 2.0.0: uses X", "v1 a", `
a cannot be installed by OLM v1.
The best match, a 2.0.0, needs the API example.com/v1/X; OLM v1 refuses a bundle with dependencies, and tries no other.
- set the version of a to 1.0.0; OLM then installs a 1.0.0`},

		{"OLM v1 and a tie", "a/s: 1.0.0\n== other 0\na/s: 2.0.0", "v1 a", `
a cannot be installed by OLM v1.
Catalog main offers a 1.0.0 and other offers a 2.0.0, at the same priority (0); OLM v1 does not choose between catalogs that tie.
- select only catalog main for a; OLM then installs a 1.0.0
- set the version of a to 2.0.0; OLM then installs a 2.0.0
? a higher spec.priority on one ClusterCatalog ends the tie too, for every extension`},
	} {
		r := world(t, c.spec)
		if got := account(resolve(r, ask(t, r, c.request))); got != c.want[1:] {
			t.Errorf("%s:\n%s\nwant:%s", c.name, got, c.want)
		}
	}
}

func TestCommandsKeepNamesAsText(t *testing.T) {
	for name, want := range map[string]string{
		"a; rm -rf $HOME": `kubectl delete csv 'a; rm -rf $HOME' --ignore-not-found -n ns`,
		"--all":           "kubectl delete csv/--all --ignore-not-found -n ns",
	} {
		if got := kubectl.Delete("ns", kubectl.Object{Resource: kubectl.CSV, Name: name}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhy(t *testing.T) {
	r := world(t, `
		a/s: 1.0.0 1.1.0 +1.1.1 2.0.0 3.0.0
		a/s 2.0.0: skips 1.1.1
		a/fast: 4.0.0
		a 3.0.0: kube 1.30.0
		b/s: 1.0.0
		b 1.0.0: needs a <2.0.0
		c/s: 1.0.0
		c 1.0.0: needs d >0.0.0
		s/s: 1.0.0 2.0.0
		s/s 2.0.0: skips 1.0.0
		s: deprecate 2.0.0
		== high 5
		d/s: 1.0.0
		== low 0
		d/s: 2.0.0`)
	for _, c := range []struct {
		bundle, request string
		cause           Cause
		says            string
	}{
		{"a.v3.0.0", "a", CauseSubscribed, "takes the head of s"},
		{"a.v2.0.0", "a kube=1.29", CauseSubscribed, "a 3.0.0 needs Kubernetes 1.30.0"},
		{"a.v1.1.0", "b", CauseRequired, "b 1.0.0 needs a <2.0.0"},
		{"a.v1.1.0", "!a.v1.1.0", CauseInstalled, "No subscription refers to it"},
		{"a.v0.1.0", "a +a.v0.1.0", CauseInstalled, "finds no upgrade"},
		{"a.v1.0.0", "a +a.v1.0.0", CauseUpgraded, "upgrades it to 1.1.0"},
		{"a.v3.0.0", "a kube=1.29", CauseUnfit, "Stock OLM installs a.v3.0.0, which stays Pending"},
		{"s.v1.0.0", "s", CauseSkipped, "skipped by s.v2.0.0"},
		{"s.v2.0.0", "s", CauseSubscribed, "s.v2.0.0 is deprecated: Support for 2.0.0 has ended."},
		{"a.v1.1.1", "a", CauseOffChain, "off the replaces chain"},
		{"a.v1.1.1", "b", CauseOffChain, "skipped by a.v2.0.0"},
		{"a.v4.0.0", "a/s", CauseNotRequested, "only in fast"},
		{"a.v4.0.0", "a", CauseOutranked, "default channel"},
		{"a.v2.0.0", "a", CauseOutranked, "nearer the head"},
		{"d.v2.0.0", "c", CauseOutranked, "catalog high has priority 5, and low has 0"},
		{"a.v3.0.0", "a/s +a.v1.0.0", CauseNoEdge, "1.1.0 → 2.0.0 → 3.0.0"},
		{"a.v2.0.0", "a b +a.v1.1.0 +b.v1.0.0", CauseHeldBack, "The installed b 1.0.0 needs a <2.0.0"},
		{"a.v2.0.0", "b", CauseHeldBack, "which this version does not meet"},
		{"c.v1.0.0", "a", CauseNotRequested, "no subscription to c"},
		{"a.v3.0.0", "a !a.v1.0.0", CauseUnsatisfiable, "not referenced by a subscription"},
		{"a.v4.0.0", "v1 a", CauseSubscribed, "highest version"},
		{"a.v3.0.0", "v1 a", CauseOutranked, "that is a 4.0.0"},
		{"a.v3.0.0", "v1 a range=<3.0.0", CauseNotRequested, "outside the range"},
		{"a.v3.0.0", "v1 a +a.v1.0.0", CauseNoEdge, "not SelfCertified"},
		{"s.v2.0.0", "v1 s", CauseDeprecated, "and s 1.0.0 is not"},
		{"d.v2.0.0", "v1 d", CauseOutranked, "versions play no part"},
	} {
		a := askWhy(r, ask(t, r, c.request), "", c.bundle)
		chosen := c.cause == CauseSubscribed || c.cause == CauseRequired || c.cause == CauseInstalled
		if text := strings.Join(a.Lines, "\n"); a.Cause != c.cause || a.Chosen != chosen || !strings.Contains(text, c.says) {
			t.Errorf("%s in %s: got %s:\n%s\nwant %s: %s", c.bundle, c.request, a.Cause, text, c.cause, c.says)
		}
	}
}
