package plan_test

import (
	"strings"
	"testing"

	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

const (
	until416 = `property olm.maxOpenShiftVersion "4.16"`
	until417 = `property olm.maxOpenShiftVersion "4.17"`
	until418 = `property olm.maxOpenShiftVersion "4.18"`
)

func TestPlans(t *testing.T) {
	for _, c := range []struct{ name, catalogs, ask, steps, says string }{
		{"to the head", "a/s: 1.0.0 2.0.0 3.0.0", "a/s +a.v1.0.0", "a.v2 a.v3", ""},
		{"one Manual subscription", "a/s: 1.0.0\nb/s: 1.0.0 2.0.0", "a/s manual b/s +a.v1.0.0 +b.v1.0.0", "b.v2!", ""},
		{"a dependency upgrades later", "a/s: 1.0.0 2.0.0\na 1.0.0: needs b <2.0.0\nb/s: 1.0.0 2.0.0", "a/s +a.v1.0.0", "a.v2", ""},
		{"a dependency is pulled in", "a/s: 1.0.0 2.0.0\na 2.0.0: needs b <2.0.0\nb/s: 1.0.0 2.0.0", "a/s +a.v1.0.0", "a.v2+b.v1", "b: OLM passes over 2.0.0"},
		{"stops before what cannot run", "a/s: 1.0.0 2.0.0 3.0.0\na 3.0.0: kube 1.30.0", "a/s +a.v1.0.0 1.29", "Switch a.v2!", "Manual approval first"},
		{"does not go round what OLM offers", "a/s: 1.0.0 2.0.0 3.0.0\na/s 3.0.0: range <3.0.0\na 3.0.0: kube 1.30.0", "a/s +a.v1.0.0 1.29", "Switch", "next is 3.0.0"},
		{"a round is all or nothing", "a/s: 1.0.0 2.0.0\nb/s: 1.0.0 2.0.0\nb 2.0.0: kube 1.30.0", "a/s b/s +a.v1.0.0 +b.v1.0.0 1.29", "Switch", "a: 2.0.0 comes in one InstallPlan with b.v2.0.0"},
		{"startingCSV", "a/s: 1.0.0 2.0.0\na 2.0.0: kube 1.30.0", "a/s 1.29", "Subscribe @a.v1!", ""},
		{"startingCSV for a dependency", "a/s: 1.0.0 2.0.0\na 2.0.0: needs b >=1.0.0\nb/s: 1.0.0 2.0.0\nb 2.0.0: kube 1.30.0", "a/s +a.v1.0.0 1.29", "Switch Subscribe Delete a.v2+@b.v1!", ""},
		{"a loop", "a/s: 1.0.0 2.0.0\na/s 1.0.0: range >1.0.0", "a/s +a.v1.0.0", "Switch a.v2! NO", "loop"},
		{"unsatisfiable", "a/s: 1.0.0\na 1.0.0: needs b >=1.0.0", "a/s", "NO", "a cannot be installed"},
		{"stock is stuck", "a/s: 1.0.0 2.0.0 3.0.0\na 2.0.0: kube 1.30.0", "a/s +a.v1.0.0 1.29 stock", "a.v2 NO", "stuck"},
		{"stock goes past a limit", "a/s: 1.0.0 2.0.0\na 2.0.0: " + until416, "a/s +a.v1.0.0 4.16..4.17 stock", "a.v2 NO", "a blocks the upgrade"},
		{"stock follows a loop once", "a/s: 1.0.0 2.0.0\na/s 1.0.0: range >1.0.0", "a/s +a.v1.0.0 stock", "a.v2 NO", "loop"},

		{"operator first", "a/s: 1.0.0 2.0.0\na 1.0.0: " + until416, "a/s +a.v1.0.0 4.16..4.18", "a.v2 4.17 4.18", ""},
		{"cluster first", "a/s: 1.0.0 2.0.0\na 2.0.0: kube 1.30.0", "a/s +a.v1.0.0 1.29..1.30", "Switch 1.30 a.v2! Switch", ""},
		{"by turns", "a/s: 1.0.0 2.0.0 3.0.0\na 1.0.0: " + until416 + "\na 2.0.0: " + until417 + "\na 3.0.0: kube 1.30.0",
			"a/s +a.v1.0.0 4.16..4.18", "Switch a.v2! 4.17 a.v3! 4.18 Switch", ""},
		{"a removed API", "a/s: 1.0.0\na 1.0.0: manifest policy/v1beta1/PodDisruptionBudget", "a/s +a.v1.0.0 1.23..1.26", "1.24 NO", "a blocks the upgrade from Kubernetes 1.24 to 1.25"},
		{"an unreadable limit", "a/s: 1.0.0\na 1.0.0: property olm.maxOpenShiftVersion \"4.20.1\"", "a/s +a.v1.0.0 4.16..4.17", "NO", "blocks every minor upgrade"},
		{"an orphan", "a/s: 1.0.0 2.0.0\na 1.0.0: " + until417, "+a.v1.0.0 4.16..4.18", "4.17 NO", "No subscription refers to it"},
		{"every blocker is named", "a/s: 1.0.0\na 1.0.0: " + until416 + "\nb/s: 1.0.0\nb 1.0.0: " + until417, "a/s b/s +a.v1.0.0 +b.v1.0.0 4.16..4.18", "NO", "Further on, b blocks"},
		{"held back", "a/s: 1.0.0 2.0.0 3.0.0\na 3.0.0: " + until416, "a/s +a.v1.0.0 4.16..4.17", "Switch a.v2! 4.17", "holds back a.v3.0.0"},
		{"a fresh install is held back", "a/s: 1.0.0 2.0.0\na 2.0.0: " + until416, "a/s 4.16..4.17", "Subscribe @a.v1! 4.17", ""},
		{"a change of channel comes before holding back", "a/s: 1.0.0 2.0.0\na/t: 2.0.0 3.0.0\na 2.0.0: " + until416, "a/s +a.v1.0.0 4.16..4.17", "a.v2 a/t a.v3 4.17", ""},
		{"the fewest changes", "a/s: 1.0.0\na/t: 1.0.0 2.0.0\na/u: 2.0.0 3.0.0\na/v: 1.0.0 3.0.0\na 1.0.0 2.0.0: " + until416, "a/s +a.v1.0.0 4.16..4.17", "a/v a.v3 4.17", ""},
		{"a channel of the same kind", "a/fast: 1.0.0 3.0.0\na/stable-1: 1.0.0\na/stable-2: 1.0.0 2.0.0\na 1.0.0: " + until416, "a/stable-1 +a.v1.0.0 4.16..4.17", "a/stable-2 a.v2 4.17", ""},
		{"leaves before the dead end", "a/s: 1.0.0 2.0.0\na/t: 1.0.0 3.0.0\na 1.0.0 2.0.0: " + until416, "a/s +a.v1.0.0 4.16..4.17", "Switch a/t Delete a.v3! 4.17 Switch", ""},
		{"a dependent must move too", "a/s: 1.0.0\na/t: 1.0.0 2.0.0\na 1.0.0: needs b <2.0.0\nb/s: 1.0.0 2.0.0\nb 1.0.0: " + until416,
			"a/s b/s +a.v1.0.0 +b.v1.0.0 4.16..4.17", "a/t a.v2+b.v2 4.17", ""},
		{"another is in the way", "a/s: 1.0.0 2.0.0\na 1.0.0: " + until416 + "\nb/s: 1.0.0 2.0.0\nb 2.0.0: kube 1.30.0",
			"a/s b/s +a.v1.0.0 +b.v1.0.0 4.16..4.17", "Switch NO", "comes in one InstallPlan with b.v2.0.0"},

		{"from a numbered channel to another", "a/s: 1.0.0 1.1.0\na/s-1: 1.0.0\na/s-2: 1.0.0 1.1.0\na 1.0.0: " + until416, "a/s-1 +a.v1.0.0 4.16..4.17", "a/s-2 a.v1.1.0 4.17", ""},
		{"the smallest jumps", "a/s-1: 1.0.0\na/s-2: 1.0.0 1.1.0\na/s-3: 1.0.0 1.2.0\na 1.0.0: " + until416, "a/s-1 +a.v1.0.0 4.16..4.17", "a/s-2 a.v1.1.0 4.17", ""},
		{"a minor at a time", "a/s-1: 1.0.0\na/s-2: 1.0.0 1.1.0\na/s-3: 1.1.0 1.2.0\na/s-3 1.2.0: range <1.2.0\na 1.0.0 1.1.0: " + until416,
			"a/s-1 +a.v1.0.0 4.16..4.17", "a/s-2 a.v1.1.0 a/s-3 a.v1.2.0 4.17", ""},
		{"passes through a release above its limit", "a/s: 1.0.0 2.0.0 3.0.0\na 2.0.0: " + until416, "a/s +a.v1.0.0 4.18", "a.v2 a.v3", ""},
		{"does not end above a limit", "a/s: 1.0.0 2.0.0\na 2.0.0: " + until416, "a/s +a.v1.0.0 4.18", "Switch", "stops before a.v2.0.0"},
		{"a pinned group changes channels as one", "a/s: 1.0.0\na/t: 1.0.0 2.0.0\na 1.0.0: needs b 1.0.0; " + until416 + "\na 2.0.0: needs b 2.0.0\nb/s: 1.0.0\nb/t: 1.0.0 2.0.0",
			"a/s b/s +a.v1.0.0 +b.v1.0.0 4.16..4.17", "b/t a/t a.v2+b.v2 4.17", ""},
		{"a follower takes a patch alone", "a/s: 1.0.0\na 1.0.0: needs b <1.1.0\nb/s: 1.0.0\nb/t: 1.0.0 1.0.1\nb 1.0.0: " + until416,
			"a/s b/s +a.v1.0.0 +b.v1.0.0 4.16..4.17", "b/t b.v1.0.1 4.17", ""},
		{"a hold", "a/s: 1.0.0 2.0.0", "a/s +a.v1.0.0 =a", "Switch", "a: it is held"},
		{"a hold blocks the cluster", "a/s: 1.0.0 2.0.0\na 1.0.0: " + until416, "a/s +a.v1.0.0 =a 4.16..4.17", "Switch NO", "It is to be held"},
		{"a named channel", "a/s: 1.0.0\na/t: 1.0.0 2.0.0\na/u: 1.0.0 3.0.0\na 1.0.0: " + until416, "a/s +a.v1.0.0 =a/u 4.16..4.17", "a/u a.v3 4.17", ""},
		{"a named channel that comes later", "a/s: 1.0.0==a/s: 1.0.0\na/t: 1.0.0 2.0.0", "a/s +a.v1.0.0 =a/t 4.16..4.17", "4.17 a/t a.v2", ""},
		{"a named channel that never comes", "a/s: 1.0.0", "a/s +a.v1.0.0 =a/t", "NO", "does not get onto the channel t"},

		{"leaves a channel before the catalog drops it", "a/s: 1.0.0\na/t: 1.0.0 2.0.0==a/t: 1.0.0 2.0.0", "a/s +a.v1.0.0 4.16..4.17", "a/t a.v2 4.17", ""},
		{"the next catalog moves it at once", "a/s: 1.0.0==a/s: 1.0.0 2.0.0", "a/s +a.v1.0.0 4.16..4.17", "4.17 a.v2", ""},
		{"Manual before the catalog changes", "a/s: 1.0.0==a/s: 1.0.0 2.0.0\na 2.0.0: kube 1.33.0", "a/s +a.v1.0.0 4.16..4.17", "Switch 4.17", ""},
		{"a package is missing", "a/s: 1.0.0==b/s: 1.0.0", "a/s +a.v1.0.0 4.16..4.17", "4.17", "the package a is missing"},
		{"a channel is missing", "a/s: 1.0.0==a/t: 1.0.0 2.0.0", "a/s +a.v1.0.0 4.16..4.17", "4.17 a/t a.v2", "a has no channel s, only t"},
		{"no edge", "a/s: 1.0.0==a/s: 3.0.0", "a/s +a.v1.0.0 4.16..4.17", "4.17", "no edge leads out of a.v1.0.0 in s"},
		{"a missing package stops the rest", "a/s: 1.0.0\nb/s: 1.0.0\nb 1.0.0: " + until417 + "==b/s: 1.0.0 2.0.0",
			"a/s b/s +a.v1.0.0 +b.v1.0.0 4.16..4.18", "4.17 NO", "the namespace does not resolve"},

		{"v1 extensions stand alone", "a/s: 1.0.0 2.0.0 3.0.0\nb/s: 1.0.0 2.0.0\nb 2.0.0: kube 1.30.0", "a/s b/s +a.v1.0.0 +b.v1.0.0 1.29 v1", "Pin a.v2 a.v3", ""},
		{"v1 takes its rounds together", "a/s: 1.0.0 2.0.0\nb/s: 1.0.0 2.0.0", "a/s b/s +a.v1.0.0 +b.v1.0.0 v1", "a.v2+b.v2", ""},
		{"v1 can be pinned to a way through", "a/s: 1.0.0 2.0.0 3.0.0\na/s 3.0.0: range <3.0.0\na 1.0.0: " + until418 + "\na 3.0.0: kube 1.32.0",
			"a/s +a.v1.0.0 4.18..4.19 v1", "Pin @a.v2! 4.19 a.v3! Lift", ""},
		{"v1 cannot install what is there", "a/s: 1.0.0\na 1.0.0: mode OwnNamespace", "a/s +a.v1.0.0 4.18..4.19 v1", "4.19 NO", "OLM v1 cannot install a.v1.0.0"},
		{"v1 wants MAJOR.MINOR", "a/s: 1.0.0\na 1.0.0: property olm.maxOpenShiftVersion \"v4.20\"", "a/s +a.v1.0.0 4.18..4.19 v1", "NO", "must be MAJOR.MINOR"},
	} {
		t.Run(c.name, func(t *testing.T) {
			in := input(t, c.catalogs, c.ask)
			p := worldtest.Must(plan.Make(t.Context(), in))
			if got := told(p); got != c.steps || !strings.Contains(said(p), c.says) {
				t.Errorf("steps %q, want %q, and %q in:\n%s", got, c.steps, c.says, said(p))
			}
			for _, s := range p.Steps {
				if s.Action == nil {
					t.Errorf("%q has no action", s.Text)
				}
			}
			if !p.Stock && !p.OLM.UsesExtensions() {
				replay(t, in, p)
			}
		})
	}
}
