package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/shared"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// An example is catalogs in fbctest's shorthand, and the start of what one rule finds in them.
type example struct {
	rule, spec           string
	with, base, previous string
	// release and earlier are plain manifests, in place of spec and base. With bundled set they
	// are put in bundle directories instead.
	release, earlier string
	bundled          bool
	generation       olm.Generation
	// files are those of a package directory or a template, which is checked along with spec.
	files map[string]string
	// csv has more fields for the spec of each bundle's CSV.
	csv string
	// on is a profile's body, and kube a range.
	on, kube, releases string
	// policy is as in a configuration.
	policy string
	// want has a line for each finding: its severity, its bundle, and part of its message.
	want string
}

const (
	two      = "a/s: 1.0.0 2.0.0\n"
	three    = "a/s: 1.0.0 2.0.0 3.0.0\n"
	until416 = `property olm.maxOpenShiftVersion "4.16"`
	limit    = two + "a 2.0.0: property olm.maxOpenShiftVersion "
)

var examples = []example{
	{rule: "invalid-catalog", spec: two},
	{rule: "invalid-catalog", spec: two + "a 1.0.0 2.0.0: property olm.gvk 5", want: "error a.v2.0.0 In all, that holds for a.v1.0.0 and a.v2.0.0. A catalog server refuses"},
	{rule: "invalid-catalog", spec: "a/s: 1.0.0 2.0.0 3.0.0 4.0.0\na/t: 1.0.0 2.0.0 3.0.0 4.0.0\na/s 4.0.0: skips 3.0.0\na/t 4.0.0: skips 3.0.0",
		want: "error a.v2.0.0 In all, that holds for a.v1.0.0 and a.v2.0.0"},
	{rule: "invalid-catalog", spec: "a/s: 1.0.0 +2.0.0", want: "error - 2 heads"},
	{rule: "invalid-catalog", spec: two + "a 1.0.0 2.0.0: property olm.constraint {}", want: "warning a.v2.0.0 a 1.0.0 and 2.0.0 have an unreadable olm.constraint"},

	{rule: "channel-heads", spec: "a/s: 1.0.0 +2.0.0\na/s 2.0.0: skips 1.0.0"},
	{rule: "channel-heads", spec: "a/s: 1.0.0 +2.0.0\na/s 2.0.0: range <2.0.0", want: "error - a skipRange does not count"},
	{rule: "channel-heads", spec: "a/s: 1.0.0 +2.0.0\na/t: 1.0.0 +3.0.0", previous: "a/s: 1.0.0 +1.5.0", want: "error - that holds for channels s and t"},

	{rule: "channel-cycle", spec: three},
	{rule: "channel-cycle", spec: three + "a/s 1.0.0: replaces 2.0.0", want: "error a.v1.0.0 through a.v2.0.0 and a.v1.0.0"},
	{rule: "channel-cycle", spec: three + "a/s 2.0.0: skips 3.0.0", want: "error a.v2.0.0 through a.v2.0.0 and a.v3.0.0"},
	{rule: "channel-cycle", spec: three + "a/s 1.0.0: replaces 2.0.0\na/s 3.0.0: skips 1.0.0 2.0.0", want: "warning a.v1.0.0 opm accepts this"},

	{rule: "invalid-range", spec: three + "a/s 2.0.0: range <v2.0.0\na/s 3.0.0: range <v3.0.0", want: "error a.v3.0.0 In all, a 2.0.0 and 3.0.0 have"},
	{rule: "invalid-range", spec: two + "a/s 2.0.0: range >=1.0.x <2.0.0"},
	{rule: "invalid-range", spec: two + "a/s 2.0.0: range <2.0\na 1.0.0: needs b ^1.0.0", want: "error a.v2.0.0 skipRange of a.v2.0.0\nerror a.v1.0.0 olm.package.required"},

	{rule: "invalid-min-kube-version", spec: three + "a 2.0.0: kube 1.21\na/s 3.0.0: skips 1.0.0 2.0.0", want: "warning a.v2.0.0 Write 1.21.0."},
	{rule: "invalid-min-kube-version", spec: two + "a 2.0.0: kube v1.21.0"},
	{rule: "invalid-min-kube-version", spec: two + "a 1.0.0 2.0.0: kube 1.21", want: "error a.v2.0.0 Write 1.21.0."},

	{rule: "invalid-max-openshift-version", spec: limit + "4.16"},
	{rule: "invalid-max-openshift-version", spec: limit + `"4.20"`},
	{rule: "invalid-max-openshift-version", spec: limit + "4.20", want: "error a.v2.0.0 reaches OLM as 4.2"},
	{rule: "invalid-max-openshift-version", spec: limit + `"4.16.1"`, want: "error a.v2.0.0 blocks every minor upgrade"},
	{rule: "invalid-max-openshift-version", spec: limit + `"v4.16"`, want: "warning a.v2.0.0 Under OLM v1"},

	{rule: "stranded", spec: three + "a/s 3.0.0: skips 2.0.0; range <2.0.0"},
	{rule: "stranded", spec: three + "a/s 3.0.0: skips 2.0.0; range <v2.0.0"},
	{rule: "stranded", spec: three + "a/t: 1.0.0 2.0.0 3.0.0\na/s 3.0.0: skips 2.0.0\na/t 3.0.0: skips 2.0.0", want: "error a.v1.0.0 the head of channels s and t"},
	{rule: "stranded", spec: three + "a/s 3.0.0: skips 2.0.0", want: "error a.v1.0.0 never reach the head of channel s"},
	{rule: "stranded", spec: "a/s: 1.0.0 2.0.0 3.0.0 4.0.0\na/s 4.0.0: skips 3.0.0\na/s 1.0.0: range 2.0.0", want: "error a.v2.0.0 Users of a 1.0.0 and 2.0.0"},

	{rule: "unresolvable", spec: two + "a 2.0.0: needs b >=1.0.0; uses X", with: "b/s: 1.0.0\nb 1.0.0: owns X"},
	{rule: "unresolvable", spec: two + "a 1.0.0: needs b >=1.0.0"},
	{rule: "unresolvable", spec: two + "a 2.0.0: needs b >=1.0.0; uses X", want: "warning a.v2.0.0 needs b >=1.0.0 and the API example.com/v1/X, which no input has"},
	{rule: "unresolvable", spec: two + "a 1.0.0: owns X\na 2.0.0: uses X", want: "warning a.v2.0.0 which no input has"},
	{rule: "unresolvable", spec: two + "a 2.0.0: needs b 1.0.0", with: "b/s: 1.0.0\nb 1.0.0: uses X", want: "warning a.v2.0.0 (through b 1.0.0)"},
	{rule: "unresolvable", spec: two + "a 2.0.0: needs b >=2.0.0; uses X", with: "b/s: 1.0.0", want: "error a.v2.0.0 no b in the catalogs meets that"},
	{rule: "unresolvable", spec: two + "a 1.0.0: needs b 1.0", want: "error a.v2.0.0 Every new subscription"},
	{rule: "unresolvable", spec: two + "a 2.0.0: needs b 1.0.0", with: "b/s: 1.0.0\nb 1.0.0: kube 1.30.0", kube: "1.27..1.31",
		want: "error a.v2.0.0 on Kubernetes 1.27 to 1.29: OLM picks the dependency b 1.0.0, which needs Kubernetes 1.30.0 and stays Pending"},
	{rule: "unresolvable", spec: two + "a 2.0.0: needs b 1.0.0", with: "b/s: 1.0.0\nb 1.0.0: " + until416, on: "openshiftVersion: 4.17"},

	{rule: "channel-dead-end", spec: "a/old: 1.0.0\na/new: 2.0.0\na/new 2.0.0: range <2.0.0"},
	{rule: "channel-dead-end", spec: "a/old: 1.0.0 1.1.0 1.2.0\na/new: 2.0.0\na/new 2.0.0: range <1.2.0",
		want: "warning a.v1.2.0 The last exit is from old at 1.1.0 to new."},
	{rule: "channel-dead-end", spec: "a/old: 1.0.0\na/mid: 1.5.0\na/new: 2.0.0", want: "warning a.v1.5.0 at the head of channels old and mid"},

	{rule: "csv-edge-ignored", spec: three + "a 3.0.0: csv-range <3.0.0\na/s 3.0.0: range >=1.0.0 <3.0.0"},
	{rule: "csv-edge-ignored", spec: three + "a 2.0.0 3.0.0: csv-range <2.0.0", want: "warning a.v3.0.0 a 2.0.0 and 3.0.0 declare"},
	{rule: "csv-edge-ignored", spec: three + "a 3.0.0: csv-range <3.0.0\na/s 3.0.0: range 2.x", want: "warning a.v3.0.0 OLM never sees it"},

	{rule: "install-mode-dropped", spec: two + "a 1.0.0 2.0.0: mode OwnNamespace\na 2.0.0: mode AllNamespaces"},
	{rule: "install-mode-dropped", spec: "a/s: 1.0.0\na/t: 2.0.0\na/t 2.0.0: range <2.0.0\na 1.0.0: mode OwnNamespace\na 2.0.0: mode AllNamespaces",
		want: "warning a.v2.0.0 drops OwnNamespace, which a 1.0.0 had"},

	{rule: "version-regression", spec: "a/s: 1.0.0+2 1.0.0+1 2.0.0"},
	{rule: "version-regression", spec: "a/s: 1.0.1 1.0.1-1", want: "warning a.v1.0.1-1 makes a pre-release"},

	{rule: "version-gap", spec: "a/s: 1.0.0 1.1.0 2.4.0 25.2.0 25.6.0+1", releases: "v1.1.0\n# none\na 25.6.0\r\n- a@2.4\na.v1.0.0"},
	{rule: "version-gap", spec: "a/s: 1.0.0 1.2.0 1.6.0\na/t: 1.0.0 1.2.0", releases: "1.0.0\n1.1.0", want: "error - The release 1.1.0 of a\nnote a.v1.6.0 pass over 1.1 and 1.3 to 1.5."},

	{rule: "related-image-empty", spec: two + "a 2.0.0: image example.com/a:2"},
	{rule: "related-image-empty", spec: two + "a 2.0.0: image", want: "warning a.v2.0.0 oc-mirror fails on it"},

	{rule: "refused-by-v1", spec: two + "a 2.0.0: uses X"},
	{rule: "refused-by-v1", spec: two + "a 2.0.0: uses X", generation: olm.V1, want: "error a.v2.0.0 OLM v1 installs no dependencies"},
	{rule: "refused-by-v1", spec: two + "a 2.0.0: uses X; needs b 1.0.0", generation: olm.V1, want: "error a.v2.0.0 depends on the API example.com/v1/X and b 1.0.0"},
	{rule: "refused-by-v1", spec: two + "a 2.0.0: mode OwnNamespace", generation: olm.V1, want: "error a.v2.0.0 AllNamespaces"},

	{rule: "deprecated-default", spec: two + "a/t: 1.0.0\na: deprecate t; deprecate 1.0.0"},
	{rule: "deprecated-default", spec: two + "a: deprecate package; deprecate s"},
	{rule: "deprecated-default", spec: two + "a: deprecate s", want: "warning - The default channel of a, s, is deprecated"},
	{rule: "deprecated-default", spec: two + "a: deprecate 2.0.0", want: "warning a.v2.0.0 the head of the default channel"},

	{rule: "min-kube-version", spec: two + "a 2.0.0: kube 1.27.0", kube: "1.27..1.34"},
	{rule: "min-kube-version", spec: three + "a 1.0.0 2.0.0 3.0.0: kube 1.29.0", kube: "1.27..1.34",
		want: "error a.v3.0.0 at the head of channel s\nwarning a.v2.0.0 a 1.0.0 and 2.0.0 need Kubernetes 1.29.0. On Kubernetes 1.27 and 1.28,"},

	{rule: "native-api", spec: two + "a 2.0.0: native X", on: "apis: [example.com/v1/X]", kube: "1.30"},
	{rule: "native-api", spec: two + "a 2.0.0: native X", kube: "1.30", want: "error a.v2.0.0 stays Pending"},

	{rule: "api-not-served", spec: two + "a 2.0.0: manifest batch/v1beta1/CronJob", kube: "1.24"},
	{rule: "api-not-served", spec: two + "a 2.0.0: manifest batch/v1beta1/CronJob", kube: "1.24..1.28",
		want: "error a.v2.0.0 which Kubernetes 1.25 removed in favour of batch/v1. On Kubernetes 1.25 to 1.28"},

	{rule: "openshift-version", spec: limit + `"4.16"`, on: "openshiftVersion: 4.16"},
	{rule: "openshift-version", spec: limit + `"4.16"`, on: "openshiftVersion: 4.17", want: "warning a.v2.0.0 runs, and blocks the cluster's next upgrade"},
	{rule: "openshift-version", spec: two + "a 1.0.0: " + until416, on: "openshiftVersion: 4.17", want: "note a.v1.0.0 That ends with the upgrade"},

	{rule: "architecture", spec: two + "a 1.0.0 2.0.0: arch s390x", on: "architectures: [s390x]"},
	{rule: "architecture", spec: two + "a 2.0.0: arch s390x", on: "architectures: [s390x]", want: "warning a.v1.0.0 needs amd64 nodes"},

	{rule: "blocked-upgrade", spec: three + "a 2.0.0: " + until416, on: "openshiftVersion: 4.18"},
	{rule: "blocked-upgrade", spec: two + "a 1.0.0 2.0.0: kube 1.30.0", kube: "1.29"},
	{rule: "blocked-upgrade", spec: three + "a 2.0.0: kube 1.30.0; uses X", kube: "1.29..1.30",
		want: "error a.v2.0.0 On Kubernetes 1.29, OLM moves users of a 1.0.0 in channel s to 2.0.0, which needs Kubernetes 1.30.0 and stays Pending; the namespace is then stuck"},
	{rule: "blocked-upgrade", spec: two + "a 2.0.0: needs b 1.0.0", with: "b/s: 1.0.0\nb 1.0.0: kube 1.30.0", kube: "1.29", want: "error a.v2.0.0 whose dependency b 1.0.0"},

	{rule: "next-catalog-gap", previous: two, spec: "a/s: 3.0.0\na/s 3.0.0: range <3.0.0"},
	{rule: "next-catalog-gap", previous: two + "a/t: 5.0.0\nb/s: 1.0.0", spec: two, want: "error - lacks channel t of a\nerror - lacks package b"},
	{rule: "next-catalog-gap", previous: two + "a/t: 1.0.0", spec: two, want: "warning - t is gone in 1.30 (change to s)"},
	{rule: "next-catalog-gap", previous: two + "a/t: 1.0.0", spec: "a/s: 2.0.0", want: "warning - t is gone in 1.30 (change to s)\nwarning a.v1.0.0 upgrade the operator first"},
	{rule: "next-catalog-gap", previous: two + "b/s: 1.0.0\nb 1.0.0: " + until416, spec: two, on: "openshiftVersion: 4.16", want: "warning - keeps clusters on 4.16"},
	{rule: "next-catalog-gap", previous: two, spec: "a/t: 3.0.0\na/t 3.0.0: range <v3.0.0"},
	{rule: "next-catalog-gap", previous: two, spec: "a/s: 3.0.0", want: "error a.v2.0.0 Publish that release for 1.30\nwarning a.v1.0.0 upgrade the operator first"},

	{rule: "published-bundle-changed", base: two + "a 1.0.0: owns X; owns Y", spec: three + "a 1.0.0: owns Y; owns X; manifest X"},
	{rule: "published-bundle-changed", base: two, spec: two + "a 1.0.0: owns X; kube 1.30.0", want: "error a.v1.0.0 olm.gvk and minKubeVersion"},
	{rule: "published-bundle-changed", base: two, spec: two + "a 2.0.0: owns X", releases: "1.0.0", want: "warning a.v2.0.0 fine before its release"},
	{rule: "published-bundle-changed", base: two, spec: two + "a 2.0.0: owns X", releases: "2.0.0", want: "error a.v2.0.0 since being published"},

	{rule: "published-bundle-removed", base: two + "b/s: 1.0.0", spec: three, with: "b/s: 1.0.0"},
	{rule: "published-bundle-removed", base: three, spec: "a/s: 3.0.0", want: "warning a.v2.0.0 a 1.0.0 and 2.0.0 are gone"},

	{rule: "channel-removed", base: two, spec: two + "a/t: 2.0.0"},
	{rule: "channel-removed", base: two + "a/t: 5.0.0\nb/s: 1.0.0", spec: two, want: "error - a has lost channel t\nerror - Package b is gone"},
	{rule: "channel-removed", base: two + "a/t: 1.0.0", spec: two, want: "warning - change to s"},

	{rule: "upgrade-path-lost", base: two, spec: "a/s: 3.0.0\na/s 3.0.0: range <3.0.0"},
	{rule: "upgrade-path-lost", base: two, spec: "a/s: 3.0.0\na/s 3.0.0: range <v3.0.0"},
	{rule: "upgrade-path-lost", base: three, spec: three + "a/s 3.0.0: skips 2.0.0", want: "error a.v1.0.0 can no longer"},
	{rule: "upgrade-path-lost", base: two, spec: "a/s: 3.0.0\na/s 3.0.0: replaces 2.0.0", want: "error a.v1.0.0 can no longer reach the head"},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func catalogs(name, spec string) []*catalog.Catalog {
	if spec == "" {
		return nil
	}
	c := must((load.Options{Manifests: true}).Reader(context.Background(), name, strings.NewReader(fbctest.JSON(spec))))
	c.Name = name
	return []*catalog.Catalog{c}
}

func (e example) input() Input {
	profile := must(cluster.ParseProfile("p", []byte("apiVersion: olmsim/v1\nkind: ClusterProfile\n"+e.on)))
	clusters := func(kube string) (all []*cluster.Cluster) {
		if profile.Cluster("").IsOpenShift() && kube != "" {
			return []*cluster.Cluster{profile.Cluster("").At(must(cluster.ParseKubeVersion(kube)))}
		}
		for _, p := range must(profile.Range(kube, "")) {
			if c := p.Cluster(""); c != nil {
				all = append(all, c)
			}
		}
		return all
	}
	in := Input{Rules: must(Select(strings.Fields(e.rule), nil, nil)), CRDs: profile.CRDs}
	in.Policy = must(ParseConfig("config", []byte("{apiVersion: olmsim/v1, kind: CheckConfig, policy: {"+e.policy+"}}"))).Policy
	if e.previous != "" {
		in.Targets, e.kube = []Target{{Catalogs: catalogs("main", e.previous), Clusters: clusters("1.29")}}, "1.30"
	}
	in.Targets = append(in.Targets, Target{Catalogs: catalogs("main", e.spec), With: catalogs("with", e.with), Base: catalogs("main", e.base), Clusters: clusters(e.kube)})
	if in.OLM = e.generation; e.release != "" {
		in.Targets[0].Catalogs, in.Targets[0].Base = e.loadReleases()
	}
	if e.files != nil {
		in.Targets[0].Catalogs = append(in.Targets[0].Catalogs, e.loadFiles(in.Targets[0].Catalogs))
	}
	if e.releases != "" {
		in.Releases = must(ParseReleases("releases", []byte(e.releases), []string{"a"}))
	}
	return in
}

func describe(findings []finding.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s %s %s", f.Severity, cmp.Or(f.Bundle, "-"), f.Message))
	}
	return lines
}

func expect(t *testing.T, name string, findings []finding.Finding, want string) {
	t.Helper()
	got := describe(findings)
	if !slices.EqualFunc(got, slices.Collect(strings.Lines(want)), func(got, want string) bool {
		words := strings.SplitN(strings.TrimSpace(want), " ", 3)
		return strings.HasPrefix(got, words[0]+" "+words[1]+" ") && strings.Contains(got, words[2])
	}) {
		t.Errorf("%s:\n got %s\nwant %s", name, strings.Join(got, "\n     "), want)
	}
}

func TestExamples(t *testing.T) {
	passes, fails := map[string]bool{}, map[string]bool{}
	for _, e := range slices.Concat(examples, manifestExamples, templateExamples, policyExamples, installedExamples) {
		report := worldtest.Must(Run(t.Context(), e.input()))
		expect(t, e.rule+" of "+e.spec+e.release, report.Findings, e.want)
		passes[e.rule], fails[e.rule] = passes[e.rule] || e.want == "", fails[e.rule] || e.want != ""
		for _, f := range report.Findings {
			if f.Position.Line == 0 || f.Severity > report.Rules[0].Severity {
				t.Errorf("%s: %+v has no line, or is graver than its rule", e.rule, f)
			}
		}
		e.rule = "" // All of the rules must cope with every example.
		worldtest.Must(Run(t.Context(), e.input()))
	}
	for _, rule := range Rules() {
		if !passes[rule.ID] || !fails[rule.ID] {
			t.Errorf("%s needs a passing and a failing example", rule.ID)
		}
	}
}

func TestOnlyNewFindingsCount(t *testing.T) {
	const unfit = "a 1.0.0 2.0.0: kube 1.30.0\n"
	report := worldtest.Must(Run(t.Context(), example{rule: "min-kube-version", kube: "1.29", base: two + unfit, spec: three + unfit + "a 3.0.0: kube 1.30.0"}.input()))
	expect(t, "new", report.Findings, "error a.v3.0.0 at the head")
	expect(t, "existing", report.Existing, "warning a.v2.0.0 a 1.0.0 and 2.0.0")
	want := []string{"New bundle a 3.0.0.", "New subscribers to a/s get 3.0.0, not 2.0.0.", "In a/s, users of a 2.0.0 now go to 3.0.0."}
	if !slices.Equal(report.Changes, want) {
		t.Errorf("changes: %q", report.Changes)
	}

	// A fault is the same one wherever in the file it has moved to.
	const broken = "z/s: 1.0.0 +2.0.0\n"
	if report := worldtest.Must(Run(t.Context(), example{rule: "channel-heads", base: broken, spec: two + broken}.input())); report.Fails(finding.Note) || len(report.Existing) != 1 {
		t.Errorf("got %q", describe(report.Findings))
	}
}

func TestRulesSayWhatTheyLack(t *testing.T) {
	in := example{spec: two + "z/s: 1.0.0 +2.0.0", kube: "1.30"}.input()
	in.Targets[0].Catalogs[0].Packages[0].Bundles[0].CSV = nil
	got := fmt.Sprint(run(t, in).Unchecked)
	for _, want := range []string{
		"min-kube-version native-api] 1 of 4 bundles lacks CSV metadata", "rbac-incomplete] no bundle has manifests", "z is not well-formed",
		"[openshift-version] the cluster is not OpenShift", "[architecture] no architecture", "release-below-head] no base was given",
	} {
		if strings.Count(got, want) != 1 {
			t.Errorf("%q should be said once in %s", want, got)
		}
	}
}

func TestRefusesExactlyWhatOperatorRegistryRefuses(t *testing.T) {
	rules := must(Select([]string{"invalid-catalog", "channel-heads", "channel-cycle", "invalid-range"}, nil, nil))
	for _, c := range shared.Cases(t, "validate.jsonl") {
		loaded := must((load.Options{}).Reader(context.Background(), c.ID, strings.NewReader(string(c.Catalogs[0].Blobs.Stream()))))
		in := example{kube: "1.20"}.input()
		in.Targets[0].Catalogs, in.Targets[0].Base = []*catalog.Catalog{loaded}, catalogs("", two)
		run(t, in) // All of the rules must cope with every broken catalog.
		if report := worldtest.Must(Run(t.Context(), Input{Rules: rules, Targets: []Target{{Catalogs: []*catalog.Catalog{loaded}}}})); report.Fails(finding.Error) != (c.Refused != "") {
			t.Errorf("%s: we find %q, and operator-registry %q", c.ID, describe(report.Findings), c.Refused)
		}
	}
}

func run(t testing.TB, in Input) *Report { return worldtest.Must(Run(t.Context(), in)) }
