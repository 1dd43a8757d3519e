package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// groupSize is a leader and the eight operators whose versions it pins.
const groupSize = 9

// productSpec is a package of ten minors, each with a channel, that runs on six minors of OpenShift.
func productSpec(name string, patches int, pins []string) string {
	var spec strings.Builder
	versions := func(first, last int) (all []string) {
		for minor := max(first, 0); minor <= last; minor++ {
			for patch := range patches {
				all = append(all, fmt.Sprintf("4.%d.%d", minor, patch))
			}
		}
		return all
	}
	channel := func(channel string, entries []string) {
		fmt.Fprintf(&spec, "%s/%s: %s\n", name, channel, strings.Join(entries, " "))
		for _, v := range entries {
			fmt.Fprintf(&spec, "%s/%s %s: range <%[3]s\n", name, channel, v)
		}
	}
	channel("stable", versions(0, 9))
	for minor := range 10 {
		channel(fmt.Sprintf("stable-4.%d", minor), versions(minor-1, minor))
		for _, v := range versions(minor, minor) {
			fmt.Fprintf(&spec, `%s %s: kube 1.%d.0; property olm.maxOpenShiftVersion "4.%d"`, name, v, minor+22, minor+11)
			for _, pinned := range pins {
				fmt.Fprintf(&spec, "; needs %s %s", pinned, v)
			}
			spec.WriteString("\n")
		}
	}
	return spec.String()
}

// shapeInput is one namespace on OpenShift 4.14, with some independent operators and some pinned groups.
// No release runs on 4.21.
func shapeInput(t testing.TB, independent, groups int, to string) plan.Input {
	t.Helper()
	var specs, words strings.Builder
	add := func(name string, patches int, pins []string) {
		specs.WriteString(productSpec(name, patches, pins))
		fmt.Fprintf(&words, "%s/stable-4.5 +%[1]s.v4.5.0 ", name)
	}
	for i := range independent {
		add(fmt.Sprintf("op%d", i), 3, nil)
	}
	for g := range groups {
		var followers []string
		for i := range groupSize - 1 {
			followers = append(followers, fmt.Sprintf("follower%d-%d", g, i))
			add(followers[i], 1, nil)
		}
		add(fmt.Sprintf("leader%d", g), 1, followers)
	}
	return input(t, specs.String(), words.String()+"4.14.."+to)
}

// Allocations stand in for time and memory, since they do not depend on the machine.
func TestHardShapesCostLittleMoreThanEasyOnes(t *testing.T) {
	cost := func(in plan.Input, furthest string) float64 {
		return testing.AllocsPerRun(1, func() {
			if p := worldtest.Must(plan.Make(t.Context(), in)); !p.Proved || p.Clusters[p.Furthest].Minor() != furthest {
				t.Errorf("proved is %t, and the plan ends on %s", p.Proved, p.Clusters[p.Furthest])
			}
		})
	}
	if easy, hard := cost(shapeInput(t, 10, 0, "4.18"), "4.18"), cost(shapeInput(t, 10, 0, "4.22"), "4.20"); hard > 3*easy {
		t.Errorf("a target out of reach takes %.0f allocations, and one within reach %.0f", hard, easy)
	}
	if one, two := cost(shapeInput(t, 0, 1, "4.18"), "4.18"), cost(shapeInput(t, 0, 2, "4.18"), "4.18"); two > 3*one {
		t.Errorf("two pinned groups take %.0f allocations, and one %.0f", two, one)
	}
}

func BenchmarkShapes(b *testing.B) {
	for _, c := range []struct {
		name                string
		independent, groups int
		to                  string
	}{
		{"independent/within-reach", 30, 0, "4.18"},
		{"independent/out-of-reach", 30, 0, "4.22"},
		{"pinned/one-group", 0, 1, "4.18"},
		{"pinned/two-groups", 0, 2, "4.18"},
	} {
		b.Run(c.name, func(b *testing.B) {
			in := shapeInput(b, c.independent, c.groups, c.to)
			b.ReportAllocs()
			for b.Loop() {
				if !worldtest.Must(plan.Make(b.Context(), in)).Proved {
					b.Fatal("the search was cut short")
				}
			}
		})
	}
}

// Each cluster has ten of the thirty independent operators, and every fourth a pinned group too.
func Benchmark100Clusters(b *testing.B) {
	whole := shapeInput(b, 30, 1, "4.18")
	all := whole.Stages[0].Profile
	var inputs []plan.Input
	for i := range 100 {
		p := &cluster.Profile{OpenShiftVersion: all.OpenShiftVersion}
		for j := range all.Subscriptions {
			if j < 30 && (i+j)%30 < 10 || j >= 30 && i%4 == 0 {
				p.Subscriptions, p.Installed = append(p.Subscriptions, all.Subscriptions[j]), append(p.Installed, all.Installed[j])
			}
		}
		in, err := plan.InputOf(resolver.Input{Profile: p, Catalogs: whole.Stages[0].Catalogs}, "4.18")
		must(b, err)
		inputs = append(inputs, in)
	}
	b.ReportAllocs()
	for b.Loop() {
		plans, err := plan.MakeAll(b.Context(), inputs)
		if must(b, err); !plans[0].Feasible {
			b.Fatal(said(plans[0]))
		}
	}
}
