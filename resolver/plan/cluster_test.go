package plan_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/runbook"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

func planFor(t *testing.T, specs, profile, to string) *plan.Plan {
	t.Helper()
	p, err := cluster.ParseProfile("profile", []byte("apiVersion: olmsim/v1\nkind: ClusterProfile\nkubeVersion: 1.30.2\n"+profile))
	must(t, err)
	return worldtest.Must(plan.Make(t.Context(), withStages(t, plan.Input{}, specs, p, to, olm.V0)))
}

// problemsOf gives the errors and warnings in short. One that the plan removes starts with "-".
func problemsOf(p *plan.Plan) string {
	var words []string
	for _, each := range p.Problems {
		if !each.IsNote() {
			words = append(words, fmt.Sprintf("%s%s:%s", map[bool]string{true: "-"}[each.Removed], each.Severity, each.Code))
		}
	}
	return strings.Join(words, " ")
}

const (
	inShop     = "subscriptions: [{package: a, channel: s, namespace: shop}]\n"
	a1         = "{bundle: a.v1.0.0, namespace: shop"
	waitsForA2 = "installed: [" + a1 + "}]\ninstallPlans: [{name: p, namespace: shop, phase: RequiresApproval, bundles: [a.v2.0.0]}]\n" +
		"subscriptions: [{package: a, channel: s, namespace: shop, approval: Manual, " +
		"status: {state: UpgradePending, currentCSV: a.v2.0.0, installedCSV: a.v1.0.0, installPlan: p}}]\n"
	upgrading      = inShop + "installed: [" + a1 + ", phase: Replacing, orphan: true}, {bundle: a.v2.0.0, namespace: shop, replaces: a.v1.0.0, "
	reportsFailure = "subscriptions: [{package: a, channel: s, namespace: shop, status: {state: AtLatestKnown, currentCSV: a.v2.0.0, installedCSV: a.v2.0.0, " +
		"failures: [{type: ResolutionFailed, reason: ConstraintsNotSatisfiable, message: failed}]}}]\n" +
		"installed: [" + a1 + ", phase: Replacing, orphan: true}, {bundle: a.v2.0.0, namespace: shop, replaces: a.v1.0.0, phase: Pending}]"
	forward = "operatorGroups: [{name: og, namespace: shop, targets: [shop], unsafeFailForward: true}]\n"
)

func TestPlansForClustersAsTheyAre(t *testing.T) {
	for _, c := range []struct{ name, catalogs, profile, to, steps, problems, says string }{
		{"the waiting plan is the right one", "a/s: 1.0.0 2.0.0", waitsForA2, "", "a.v2!", "", ""},
		{"a stale plan", "a/s: 1.0.0 2.0.0 3.0.0\na/s 3.0.0: range <3.0.0", waitsForA2, "", "Delete a.v3!", "-warning:plan-stale", ""},
		{"an upgrade under way", "a/s: 1.0.0 2.0.0 3.0.0", upgrading + "phase: InstallReady, reason: AllRequirementsMet}]", "",
			"a.v3", "warning:install-under-way", "still installing a.v2.0.0"},
		{"stuck", "a/s: 1.0.0 2.0.0 3.0.0\na 2.0.0: kube 1.31.0", upgrading + "phase: Pending}]", "", "NO", "error:min-kube-version", "stuck"},
		{"the cluster's upgrade frees it", "a/s: 1.0.0 2.0.0 3.0.0\na 2.0.0: kube 1.31.0", upgrading + "phase: Pending}]", "1.31",
			"1.31 a.v3", "-error:min-kube-version", ""},
		{"what OLM has reported ends with the upgrade", "a/s: 1.0.0 2.0.0\na 2.0.0: kube 1.31.0", reportsFailure, "1.31", "1.31", "-error:min-kube-version", "resolves again later"},
		{"fails forward", "a/s: 1.0.0 2.0.0 3.0.0", forward + upgrading + "phase: Failed, reason: InstallCheckFailed}]", "", "a.v3", "-error:pod-unavailable", ""},
		{"no OperatorGroup", "a/s: 1.0.0 2.0.0", inShop + "installed: [" + a1 + "}]\nlisted: [{kinds: [OperatorGroup]}]", "",
			"NO", "error:operator-group-missing", "no OperatorGroup"},
		{"a problem that comes with the next catalog", "a/s: 1.0.0==b/s: 1.0.0", inShop + "installed: [" + a1 + "}]", "1.31", "1.31", "warning:resolution-failed", ""},
		{"a problem that comes and goes", "a/s: 1.0.0==b/s: 1.0.0==a/s: 1.0.0", inShop + "installed: [" + a1 + "}]", "1.32",
			"1.31 1.32", "warning:resolution-failed", "resolves again later"},
		{"a dependency that would not start", "a/s: 1.0.0 2.0.0\nb/s: 1.0.0\nb 1.0.0: kube 1.31.0\n" +
			`a 2.0.0: property olm.package.required {"packageName":"b","versionRange":">=1.0.0"}`, inShop + "installed: [" + a1 + "}]", "",
			"Switch", "warning:min-kube-version", "It would never start, and its next upgrade would block the whole namespace."},
		{"a problem that the plan keeps off", "a/s: 1.0.0 2.0.0\na 2.0.0: kube 1.31.0", inShop + "installed: [" + a1 + "}]", "", "Switch", "warning:min-kube-version", ""},
		{
			"an upgrade would stop an operator in another namespace",
			"a/s: 1.0.0 2.0.0\na 1.0.0: crd Namespaced v1 v2\na 2.0.0: crd Namespaced v2",
			inShop + "installed: [" + a1 + "}, {bundle: b.v1.0.0, namespace: lab, phase: Succeeded, provides: [example.com/v1/Widget]}]\n" +
				"crds: [{name: widgets.example.com, kind: Widget, served: [v1, v2], stored: [v2]}]",
			"", "Switch", "warning:api-missing", "would stop b.v1.0.0 in lab",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := planFor(t, c.catalogs, c.profile, c.to)
			if told(p) != c.steps || problemsOf(p) != c.problems || !strings.Contains(said(p), c.says) || !p.Proved {
				t.Errorf("steps %q, want %q; problems %q, want %q; proved %t; and %q in:\n%s", told(p), c.steps, problemsOf(p), c.problems, p.Proved, c.says, said(p))
			}
		})
	}
}

func TestAStalePlanIsDeletedByName(t *testing.T) {
	p := planFor(t, "a/s: 1.0.0 2.0.0 3.0.0\na/s 3.0.0: range <3.0.0", waitsForA2, "")
	if deletion, ok := p.Steps[0].Action.(runbook.DeletePlan); !ok || deletion.Name != "p" || deletion.Namespace != "shop" {
		t.Errorf("the first action is %#v", p.Steps[0].Action)
	}
}

func TestMarksSayWhatTheyRestOn(t *testing.T) {
	const specs = "a/s: 1.0.0 2.0.0 3.0.0\na 1.0.0: " + until417 + "\na 2.0.0: property olm.maxOpenShiftVersion \"4.15\"\na 3.0.0: kube 1.29.0"
	p := worldtest.Must(plan.Make(t.Context(), input(t, specs, "a/s +a.v1.0.0 4.16..4.17")))
	got := fmt.Sprint(p.Operators[0].Stays[0].Marks, p.Operators[0].Stays[0].Status, p.Operators[0].Stays[1].Marks, p.Operators[0].Stays[1].Status)
	if want := "[within-limits passed-through within-limits]declared[above-minimum]undeclared"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// A countdown is a context that ends once it has been asked some number of times.
type countdown struct {
	context.Context
	cancel context.CancelCauseFunc
	left   int
}

var errEnough = errors.New("enough")

func (c *countdown) Err() error {
	if c.left--; c.left == 0 {
		c.cancel(errEnough)
	}
	return c.Context.Err()
}

func TestTheSearchStopsWithItsContext(t *testing.T) {
	ctx := &countdown{left: 100}
	ctx.Context, ctx.cancel = context.WithCancelCause(t.Context())
	p, err := plan.Make(ctx, shapeInput(t, 0, 2, "4.18"))
	if p != nil || !errors.Is(err, errEnough) || ctx.left < -1 {
		t.Errorf("got the error %v, after %d more resolutions", err, -ctx.left)
	}
}
