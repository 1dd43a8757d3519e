package resolver

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/wording"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

func profileWith(t *testing.T, fields string) *cluster.Profile {
	t.Helper()
	p, err := cluster.ParseProfile("profile.yaml", []byte("apiVersion: olmsim/v1\nkind: ClusterProfile\n"+fields))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// retrying gives the extension kiln some fields, and a failure that OLM v1 reports.
func retrying(fields, message string) string {
	return fmt.Sprintf("extensions: [{package: kiln, namespace: shop, %s status: {reason: Retrying, message: %q}}]\n", fields, message)
}

const (
	at1       = "installed: {bundle: kiln.v1.0.0, version: 1.0.0},"
	resolved1 = `error for resolved bundle "kiln.v1.0.0" with version "1.0.0": `
	resolved2 = `error for resolved bundle "kiln.v2.0.0" with version "2.0.0": `
	exists    = resolved1 + "CustomResourceDefinition 'widgets.example.com' already exists in namespace '' and cannot be managed by operator-controller"
	widgets   = "crds: [{name: widgets.example.com, kind: Widget, served: [v1], stored: [v1], %s}]\n"
)

// The profiles are parsed, so each message is read as redaction leaves it.
func TestExtensions(t *testing.T) {
	for _, c := range []struct {
		name, catalog, profile string
		// want has CODE for each problem. The first one's first remedy must have all of first, and no remedy may have never.
		want  string
		first []string
		never string
	}{
		{name: "all is well", profile: "extensions: [{package: kiln, " + at1 + "}]"},
		{
			name: "an unknown message is an error", profile: retrying("", "the sky has fallen"),
			want: "extension-retrying",
		}, {
			name:    "a version two edges away",
			profile: retrying(at1+"version: 3.0.0,", `no bundles found for package "kiln" matching version "3.0.0"`),
			want:    "resolution-failed", first: []string{"resource-policy=keep", `"version":"<=3.0.0"`},
		}, {
			name: "the same with the catalog", catalog: "kiln/s: 1.0.0 2.0.0 3.0.0",
			profile: retrying(at1+"version: 3.0.0,", `no bundles found for package "kiln" matching version "3.0.0"`),
			want:    "no-upgrade-edge", first: []string{`"version":"<=3.0.0"`, "installs kiln 3.0.0"},
		}, {
			name: "a failure that the given catalog does not have", catalog: "kiln/s: 1.0.0",
			profile: retrying(at1, `no bundles found for package "kiln"`),
			want:    "extension-retrying", first: []string{"olmsim/woken"},
		}, {
			name:    "a tie",
			profile: retrying("", `found bundles for package "kiln" in multiple catalogs with the same priority [east west]`),
			want:    "catalog-tie", first: []string{`"values":["east"]`},
		}, {
			name: "a catalog that is down and lacks the package", catalog: "kiln/s: 1.0.0 2.0.0",
			profile: "clusterCatalogs: [{name: main}, {name: other, state: NotServing}]\nextensions: [{package: kiln, namespace: shop, " + at1 + "}]",
			want:    "catalog-not-served catalog-not-served", first: []string{"clustercatalog/other"},
		}, {
			name:    "a missing namespace",
			profile: retrying("", resolved1+`failed to create resource: namespaces "shop" not found`),
			want:    "namespace-missing", first: []string{"create namespace shop"},
		}, {
			name:    "a missing API",
			profile: retrying("", resolved1+`no matches for kind "ServiceMonitor" in version "monitoring.coreos.com/v1"`),
			want:    "api-missing", first: []string{"monitoring.coreos.com/v1/ServiceMonitor"},
		}, {
			name: "a selector",
			profile: retrying(at1, resolved2+`cannot patch "kiln" with kind Deployment: Deployment.apps "kiln" is invalid: `+
				`spec.selector: Invalid value: {"matchLabels":{"a":"b"}}: field is immutable`),
			want: "deployment-selector-changed", first: []string{"deployment/kiln", "delete deployment", "pods of the Deployment kiln stop"},
		}, {
			name:    "the preflight, where the installed release is the safe way",
			profile: retrying(at1, resolved2+`validating upgrade for CRD "widgets.example.com": existingFieldRemoval: removed field : v1.^.spec.glaze`),
			want:    "crd-preflight-refused", first: []string{`"version":"1.0.0"`},
		}, {
			name:    "the preflight, where it refuses the installed release",
			profile: retrying(at1+"version: 1.0.0,", resolved1+`validating upgrade for CRD "widgets.example.com": existingFieldRemoval: removed field : v1.^.spec.glaze`),
			want:    "crd-preflight-refused", first: []string{"v1.spec.glaze is dropped", "stays None", `"enforcement":"None"`, `"enforcement":"Strict"`},
		}, {
			name: "a stored version, which turning the preflight off does not get past", catalog: "kiln/s: 1.0.0 2.0.0\nkiln 1.0.0: crd Namespaced v2 v1\nkiln 2.0.0: crd Namespaced v2",
			profile: "extensions: [{package: kiln, " + at1 + "}]",
			want:    "crd-preflight-refused", first: []string{`"version":"1.0.0"`}, never: "enforcement",
		}, {
			name:    "all that OLM v0 has left is adopted at once",
			profile: retrying("", exists) + "crds: [{name: widgets.example.com, kind: Widget}, {name: gadgets.example.com, kind: Gadget, underV0: [kiln]}]",
			want:    "object-exists", first: []string{"annotate crd/widgets.example.com", "annotate crd/gadgets.example.com", "release-namespace=shop"},
		}, {
			name: "another extension's CRD", catalog: "kiln/s: 1.0.0\nkiln 1.0.0: crd Namespaced v1\noven/s: 1.0.0\noven 1.0.0: crd Namespaced v1",
			profile: "extensions: [{package: oven, namespace: a, installed: {bundle: oven.v1.0.0}}, {package: kiln, namespace: b}]",
			want:    "object-exists", first: []string{"delete clusterextension kiln", "deletes every CRD"}, never: "release-name",
		}, {
			name:    "a Helm chart's CRD",
			profile: retrying("", exists) + fmt.Sprintf(widgets, "release: {name: kiln, namespace: charts}"),
			want:    "object-exists", never: "release-name",
		}, {
			name:    "an extension that has a CRD is never deleted",
			profile: retrying("", resolved1+`failed to create resource: Deployment.apps "kiln" is invalid: spec.replicas`) + fmt.Sprintf(widgets, "release: {name: kiln, namespace: shop}"),
			want:    "install-failed", never: "delete",
		}, {
			name:    "two for one package",
			profile: "extensions: [{package: kiln, name: second}, {package: kiln, " + at1 + "}]",
			want:    "extension-duplicate", first: []string{"delete clusterextension second"},
		}, {
			name: "a dropped CRD, of which only olm.gvk tells", catalog: "kiln/s: 1.0.0 2.0.0\nkiln 1.0.0: owns Widget",
			profile: "extensions: [{package: kiln, " + at1 + "}]\n" + fmt.Sprintf(widgets, ""),
			want:    "crd-deleted", first: []string{"annotate crd/widgets.example.com --overwrite helm.sh/resource-policy=keep"},
		}, {
			name: "one that is kept", catalog: "kiln/s: 1.0.0 2.0.0\nkiln 1.0.0: owns Widget",
			profile: "extensions: [{package: kiln, " + at1 + "}]\n" + fmt.Sprintf(widgets, "keep: true"),
		}, {
			name: "a remedy that sets off an upgrade keeps the CRD first", catalog: "kiln/s: 1.0.0 2.0.0 3.0.0\nkiln 1.0.0 2.0.0: owns Widget",
			profile: "extensions: [{package: kiln, version: 3.0.0, " + at1 + "}]\n" + fmt.Sprintf(widgets, ""),
			want:    "no-upgrade-edge", first: []string{"resource-policy=keep", `"version":"<=3.0.0"`},
		}, {
			name: "a CRD that comes and goes on the way", catalog: "kiln/s: 1.0.0 2.0.0 3.0.0\nkiln 2.0.0: owns Widget\nkiln 1.0.0 2.0.0 3.0.0: owns Gadget",
			profile: "extensions: [{package: kiln, version: 3.0.0, " + at1 + "}]",
			want:    "no-upgrade-edge", first: []string{`"version":"<=3.0.0"`}, never: "resource-policy",
		}, {
			name:    "an upgrade with the preflight off already",
			profile: retrying(at1+"skipPreflight: true,", resolved2+`failed to create resource: namespaces "shop" not found`),
			want:    "namespace-missing", first: []string{"is dropped, unchecked", `"$saved/$crd.yaml"`},
		}, {
			name: "a migration back waits until OLM has left the failed release", catalog: "kiln/s: 1.0.0 2.0.0\nkiln 1.0.0: crd Namespaced v1\nkiln 2.0.0: crd Namespaced v1 v2",
			profile: retrying(at1, resolved2+`cannot patch "kiln" with kind Deployment`) +
				"crds: [{name: widgets.example.com, kind: Widget, served: [v1, v2], stored: [v1, v2], storage: v2}]",
			want: "install-failed", first: []string{`"version":"1.0.0"`, "observedGeneration", "storedVersions"},
		}, {
			name: "each extension has its own", catalog: "kiln/s: 1.0.0\noven/s: 1.0.0",
			profile: "extensions: [{package: kiln, channels: [gone]}, {package: oven, version: 2.x}]",
			want:    "resolution-failed resolution-failed", first: []string{`"channels":["s"]`},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var catalogs []*catalog.Catalog
			if c.catalog != "" {
				catalogs = worldtest.Catalogs(t, c.catalog)
			}
			found := worldtest.Must(Diagnose(t.Context(), Input{Catalogs: catalogs, Profile: profileWith(t, c.profile)})).Problems
			if got := strings.Join(group.Map(found, func(p wording.Problem) string { return string(p.Code) }), " "); got != c.want {
				t.Fatalf("the problems are %q, want %q", got, c.want)
			}
			whole := func(r wording.Remedy) string {
				return r.TextWithLosses() + "\n" + strings.Join(r.Procedure.Commands(), "\n")
			}
			for _, p := range found {
				if !p.IsError() || len(p.Remedies)+len(p.Hints) == 0 {
					t.Errorf("%s is no error, or has no way out", p.Code)
				}
				if c.never != "" && slices.ContainsFunc(p.Remedies, func(r wording.Remedy) bool { return strings.Contains(whole(r), c.never) }) {
					t.Errorf("a remedy has %q", c.never)
				}
			}
			for _, part := range c.first {
				if len(found[0].Remedies) == 0 {
					t.Fatal("there is no remedy")
				}
				if got := whole(found[0].Remedies[0]); !strings.Contains(got, part) {
					t.Errorf("the first remedy lacks %q:\n%s", part, got)
				}
			}
		})
	}
}

func TestNoChangeOfARemedyStandsWithoutThoseBefore(t *testing.T) {
	profile := profileWith(t, retrying(at1+"version: 3.0.0,", `no bundles found for package "kiln" matching version "3.0.0"`))
	commands := worldtest.Must(Diagnose(t.Context(), Input{Profile: profile})).Problems[0].Remedies[0].Procedure.Commands()
	for annotation, upgrades := range map[string]bool{"true": true, "false": false} {
		kubectl := `kubectl() { case $1 in get) echo widgets.example.com ;; annotate) ` + annotation + ` ;; *) echo "$*" ;; esac; }`
		out := worldtest.Must(exec.Command("sh", "-c", kubectl+"\n"+strings.Join(commands, "\n")+"\n:").Output())
		if strings.Contains(string(out), "<=3.0.0") != upgrades {
			t.Errorf("where annotating is %s, the commands do this: %s", annotation, out)
		}
	}
}

func TestAMoveLooksAndWaitsBeforeItDeletes(t *testing.T) {
	profile := profileWith(t, retrying("", exists)+fmt.Sprintf(widgets, "")+
		"subscriptions: [{package: kiln, namespace: shop, status: {installedCSV: kiln.v1.0.0, currentCSV: kiln.v1.0.0}}]\n"+
		"installed: [{bundle: kiln.v1.0.0, package: kiln, namespace: shop, phase: Succeeded}]\n"+
		"installPlans: [{name: p, namespace: shop, phase: Installing, bundles: [kiln.v1.0.0]}]")
	found := worldtest.Must(Diagnose(t.Context(), Input{Profile: profile})).Problems
	move := found[slices.IndexFunc(found, func(p wording.Problem) bool { return p.Code == "object-exists" })].Remedies[0]
	before, _, deletes := strings.Cut(strings.Join(move.Procedure.Commands(), "\n"), "kubectl delete")
	if !deletes || !strings.Contains(before, "wait installplan/p") || !strings.Contains(before, "nothing is adopted") {
		t.Errorf("before it deletes anything, the move does this:\n%s", before)
	}
}

func TestACRDIsKeptBeforeAnyOtherRepair(t *testing.T) {
	catalogs := worldtest.Catalogs(t, "kiln/s: 1.0.0 2.0.0\nkiln 1.0.0: owns Widget")
	profile := profileWith(t, "clusterCatalogs: [{name: main, state: NotServing}]\nextensions: [{package: kiln, namespace: shop, "+at1+"}]")
	repairs := worldtest.Must(worldtest.Must(Diagnose(t.Context(), Input{Catalogs: catalogs, Profile: profile})).Repairs(Choice{}))
	got := group.Map(repairs.Steps, func(r Repair) string { return string(r.Problem.Code) })
	if want := []string{"crd-deleted", "catalog-not-served", "catalog-not-served"}; !slices.Equal(got, want) {
		t.Errorf("the repairs are for %v, want %v", got, want)
	}
}

func TestResolveTellsOfADroppedCRD(t *testing.T) {
	in := Input{Catalogs: worldtest.Catalogs(t, "kiln/s: 1.0.0 2.0.0\nkiln 1.0.0: owns Widget"), OLM: olm.V1}
	in.Profile = profileWith(t, "extensions: [{package: kiln, "+at1+"}]")
	problems := worldtest.Must(Resolve(t.Context(), in)).Namespaces[0].Problems
	if len(problems) != 1 || problems[0].Code != "crd-deleted" || !problems[0].IsError() {
		t.Errorf("the problems are %+v", problems)
	}
}

func TestWhatAMoveTakes(t *testing.T) {
	catalogs := worldtest.Catalogs(t, "kiln/s: 1.0.0\nkiln/fast: 1.0.0\nkiln 1.0.0: mode AllNamespaces; crd Namespaced v1")
	profile := profileWith(t, "subscriptions: [{package: kiln, channel: fast, config: [env]}]\ninstalled: [{bundle: kiln.v1.0.0}]")
	move := worldtest.Must(Readiness(t.Context(), Input{Catalogs: catalogs, Profile: profile}))[0].Move
	if move == nil {
		t.Fatal("there is no move")
	}
	if got, want := fmt.Sprint(move.Channel, " ", move.Version, " ", wording.ObjectNames(move.Adopt), " ", move.Config), "fast 1.0.0 the CRD widgets.example.com [env]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
