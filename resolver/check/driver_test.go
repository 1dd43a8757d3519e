package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
)

// series returns a target for each catalog, from OpenShift 4.16 on.
func series(specs ...string) []Target {
	var targets []Target
	for i, spec := range specs {
		profile := must(new(cluster.Profile).Range("", fmt.Sprint("4.", 16+i)))[0]
		targets = append(targets, Target{Catalogs: catalogs(fmt.Sprint("v", i), spec), Clusters: []*cluster.Cluster{profile.Cluster("")}})
	}
	return targets
}

func only(ids ...string) []*Rule { return must(Select(ids, nil, nil)) }

func TestOneCauseIsOneFindingAcrossVersions(t *testing.T) {
	const stranding = three + "a/s 3.0.0: skips 2.0.0\n"
	report := run(t, Input{Rules: only("stranded"), Targets: series(stranding, stranding+"a/t: 1.0.0 2.0.0 4.0.0\na/t 4.0.0: skips 2.0.0", stranding, three)})
	expect(t, "stranded", report.Findings, "error a.v1.0.0 This holds in the catalogs for 4.16 to 4.18.")
	f := report.Findings[0]
	if len(f.Occurrences) != 4 || f.Position.File != "v2" || f.Occurrences[2].Channel != "t" || f.Occurrences[2].Target != 1 {
		t.Errorf("got %+v", f)
	}

	const tooNew = two + "a 2.0.0: kube 1.32.0"
	report = run(t, Input{Rules: only("min-kube-version"), Targets: series(tooNew, tooNew, tooNew, tooNew)})
	expect(t, "min-kube-version", report.Findings, "error a.v2.0.0 On OpenShift 4.16 to 4.18, OLM picks")
}

func TestAStandaloneTargetIsNoPartOfTheSeries(t *testing.T) {
	targets := series(two, "b/s: 1.0.0", two)
	targets[1].Standalone = true
	expect(t, "gaps", run(t, Input{Rules: only("next-catalog-gap"), Targets: targets}).Findings, "")
}

func TestReleasesThatNobodyIsSentToAreQuiet(t *testing.T) {
	const unfit = "a 2.0.0: kube 1.30.0\n"
	for spec, quiet := range map[string]bool{
		three + unfit: false,
		three + unfit + "a/s 3.0.0: range <3.0.0":                                      true,
		three + unfit + "a/s 3.0.0: range <3.0.0\nb/s: 1.0.0\nb 1.0.0: needs a <3.0.0": false,
	} {
		findings := run(t, example{rule: "min-kube-version", spec: spec, kube: "1.29"}.input()).Findings
		if len(findings) != 1 || findings[0].Quiet != quiet {
			t.Errorf("%s: got %+v", spec, findings)
		}
	}
}

func TestALostPathIsListedOnce(t *testing.T) {
	report := run(t, example{rule: "stranded upgrade-path-lost", base: three, spec: three + "a/s 3.0.0: skips 2.0.0"}.input())
	got := group.Map(report.Findings, func(f finding.Finding) string { return fmt.Sprint(f.Rule, " ", f.Quiet) })
	slices.Sort(got)
	if strings.Join(got, ", ") != "stranded true, upgrade-path-lost false" {
		t.Errorf("got %q", got)
	}
}

func TestOneNarrowingIsOneFindingThroughEveryEdge(t *testing.T) {
	narrowed := with(widgets, "maximum: 9", "maximum: 5")
	in := example{rule: "crd-schema-narrowed", earlier: widgets + "===" + narrowed, release: narrowed, bundled: true}.input()
	pkg := in.Targets[0].Catalogs[0].Packages[0]
	shortcut := &catalog.Entry{Name: "a.v3.0.0", Replaces: "a.v1.0.0", Bundle: pkg.Bundle("a.v3.0.0")}
	pkg.Channels = append(pkg.Channels, &catalog.Channel{Name: "t", Entries: []*catalog.Entry{shortcut}})
	expect(t, "narrowing", run(t, in).Findings, "warning a.v3.0.0 a 2.0.0 and 3.0.0 narrow what a 1.0.0 allowed")
}

func TestANewHeadDoesNotMakeAnOldFindingNew(t *testing.T) {
	const skip = "a/s 3.0.0: skips 2.0.0"
	report := run(t, example{rule: "stranded", base: three + skip, spec: "a/s: 1.0.0 2.0.0 3.0.0 4.0.0\n" + skip}.input())
	if len(report.Findings) != 0 || len(report.Existing) != 1 {
		t.Errorf("got %q", describe(report.Findings))
	}
}

func TestNarrowedToNoPackageJudgesNone(t *testing.T) {
	in := example{spec: "a/s: 1.0.0 +2.0.0"}.input()
	in.Narrowed = true
	in.Suppressions = []Suppression{{Rule: "stranded", Package: "a", Reason: "x"}}
	if report := run(t, in); len(report.Findings)+len(report.Unused)+report.Judged != 0 {
		t.Errorf("got %+v", report)
	}
}

func TestRunContextStops(t *testing.T) {
	const packages = 500
	var spec strings.Builder
	for i := range packages {
		fmt.Fprintf(&spec, "p%d/s: 1.0.0\n", i)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("enough")
	var ran atomic.Int64
	in := example{spec: spec.String()}.input()
	in.Rules = []*Rule{{ID: "count", run: func(*pass) {
		ran.Add(1)
		cancel(cause)
	}}}
	// Each core may have begun a package.
	if report, err := Run(ctx, in); !errors.Is(err, cause) || ran.Load() >= packages || int(ran.Load())+len(report.Left) < packages {
		t.Errorf("after %d packages: %v", ran.Load(), err)
	}
}

func TestABuildMayBeTakenBackWhereNoReleaseIsPromised(t *testing.T) {
	for channel, want := range map[string]finding.Severity{
		"fast: 1.0.0 2.0.0": finding.Error, "candidate: 1.0.0 2.0.0": finding.Warning, "1.0-nightly: 1.0.0 2.0.0": finding.Warning,
		"beta: 1.0.0 2.0.0": finding.Error, "beta: 1.0.0 3.0.0-ea.1": finding.Warning,
	} {
		withoutHead := channel[:strings.LastIndex(channel, " ")]
		report := run(t, example{rule: "upgrade-path-lost", base: two + "a/" + channel, spec: two + "a/" + withoutHead}.input())
		if len(report.Findings) != 1 || report.Findings[0].Severity != want {
			t.Errorf("%s: got %q", channel, describe(report.Findings))
		}
		report = run(t, Input{Rules: only("next-catalog-gap"), Targets: series("a/s: 1.0.0\na/"+channel, "a/s: 1.0.0\na/"+withoutHead)})
		if len(report.Findings) != 1 || report.Findings[0].Severity != want {
			t.Errorf("%s in the next catalog: got %q", channel, describe(report.Findings))
		}
	}
}

func TestALastingWarningIsNotNewInEachRelease(t *testing.T) {
	rule := &Rule{ID: "lasting", Severity: finding.Warning, run: func(p *pass) {
		for _, b := range p.bundlesWith(anyBundle) {
			p.report(observation{bundle: b, lasting: true, message: summary.bundles})
		}
	}}
	in := example{base: two, spec: three}.input()
	in.Rules = []*Rule{rule}
	if report := run(t, in); len(report.Findings) != 0 || len(report.Existing) != 1 {
		t.Errorf("got %q", describe(report.Findings))
	}
}

func TestAPlaceholderInTheNextCatalogIsNoNewGap(t *testing.T) {
	targets := series("a/s: 1.0.0\na/t: 2.0.0", "a/s: 1.0.0")
	targets[0].Base = catalogs("v0", "a/s: 1.0.0")
	placeholder := targets[1].Catalogs[0].Package("a")
	placeholder.Channels, placeholder.Bundles = nil, nil
	targets[1].Base = targets[1].Catalogs
	report := run(t, Input{Rules: only("next-catalog-gap"), Targets: targets})
	expect(t, "new", report.Findings, "")
	expect(t, "existing", report.Existing, "error - lacks package a")
}
