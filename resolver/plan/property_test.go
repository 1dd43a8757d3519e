package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/plan"
)

// generate returns up to three packages of five versions in three channels, over two or three
// minors whose catalogs differ. With fresh set, one package is not installed yet.
func generate(r *rand.Rand, fresh bool) (specs, ask string) {
	names := []string{"a", "b", "c"}[:1+r.IntN(3)]
	facts, channels := map[string]string{}, map[string][]int{}
	for i, name := range names {
		for v := 1; v <= 5; v++ {
			var own []string
			if r.IntN(3) == 0 {
				own = append(own, fmt.Sprintf(`property olm.maxOpenShiftVersion "4.%d"`, 16+r.IntN(2)))
			}
			if v > 1 && r.IntN(5) == 0 {
				own = append(own, fmt.Sprintf("kube 1.%d.0", 30+r.IntN(2)))
			}
			if v > 1 && i+1 < len(names) && r.IntN(6) == 0 {
				own = append(own, fmt.Sprintf("needs %s %s%d.0.0", names[i+1], []string{">=", "<"}[r.IntN(2)], 2+r.IntN(3)))
			}
			facts[fmt.Sprintf("%s %d.0.0", name, v)] = strings.Join(own, "; ")
		}
		for _, channel := range []string{"s", "t", "u"} {
			for v := 1; v <= 5; v++ {
				if r.IntN(2) == 0 || v == 1 && channel == "s" {
					channels[name+"/"+channel] = append(channels[name+"/"+channel], v)
				}
			}
		}
		if i == 0 || r.IntN(5) > 0 {
			if ask += " " + name + "/s"; !fresh || i > 0 {
				ask += " +" + name + ".v1.0.0"
			}
		}
	}
	var stages []string
	for stage := range 2 + r.IntN(2) {
		var spec strings.Builder
		for _, name := range names {
			for _, channel := range []string{"s", "t", "u"} {
				subject := name + "/" + channel
				versions := channels[subject]
				if stage > 0 && len(versions) > 0 && r.IntN(6) == 0 {
					versions = versions[1:]
				}
				if len(versions) == 0 {
					continue
				}
				fmt.Fprintf(&spec, "%s:%s\n", subject, strings.NewReplacer("[", " ", "]", ".0.0", " ", ".0.0 ").Replace(fmt.Sprint(versions)))
				if head := versions[len(versions)-1]; r.IntN(4) == 0 {
					fmt.Fprintf(&spec, "%s %d.0.0: range <%[2]d.0.0\n", subject, head)
				}
				for _, v := range versions {
					if line := fmt.Sprintf("%s %d.0.0", name, v); facts[line] != "" && !strings.Contains(spec.String(), "\n"+line+":") {
						fmt.Fprintf(&spec, "%s: %s\n", line, facts[line])
					}
				}
			}
		}
		stages = append(stages, "z/s: 1.0.0\n"+spec.String())
	}
	return strings.Join(stages, "=="), fmt.Sprintf("%s 4.16..4.%d", ask, 15+len(stages))
}

// An exhaustive search tries every channel of every subscription in every state.
type exhaustive struct {
	plan.Input
	target, tolerateFrom int
	// holds allows any state to be left. Otherwise only one in which each bundle on offer is unfit may
	// be, or with shared set, one in which any is.
	holds, shared bool
}

type position struct {
	stage int
	resolver.Request
}

// fewest returns the fewest changes of channel, or -1.
func (e exhaustive) fewest() int {
	var resolvers []*resolver.Resolver
	for _, s := range e.Stages {
		resolvers = append(resolvers, resolver.New(s.Catalogs...))
	}
	start := position{0, e.Requests[0]}
	start.Stock = true
	seen := map[string]bool{}
	for changes, open := 0, []position{start}; len(open) > 0; changes++ {
		var changed []position
		for ; len(open) > 0; open = open[1:] {
			at, key := open[0], fmt.Sprint(open[0].stage)
			for _, s := range at.Subscriptions {
				key += fmt.Sprintf(" %s/%s=%p", s.Package, s.Channel, s.Installed)
			}
			if seen[key] {
				continue
			}
			seen[key], at.Cluster = true, e.Stages[at.stage].Profile.Cluster("")
			req, step := at.Request, resolvers[at.stage].Step(at.Request)
			if unfit := step.Unfit(); len(unfit) > 0 && !slices.ContainsFunc(unfit, func(p resolver.Pick) bool { return p.From != nil }) {
				if pinned, ok := resolvers[at.stage].Pinned(req); ok && len(resolvers[at.stage].Step(pinned).Unfit()) == 0 {
					req, step = pinned, resolvers[at.stage].Step(pinned)
				}
			}
			sound := len(step.Changes()) > 0 && len(step.Unfit()) == 0
			if sound {
				open = append(open, position{at.stage, req.After(step)})
			}
			settled := len(step.Changes()) == len(step.Unfit()) || e.shared && !sound
			if (step.Satisfiable || at.stage >= e.tolerateFrom) && (e.holds || settled) {
				if at.stage == e.target && !sound {
					return changes
				}
				if at.stage < e.target && e.canUpgrade(at) {
					open = append(open, position{at.stage + 1, at.Request})
				}
			}
			changed = append(changed, e.channelChanges(at)...)
		}
		open = changed
	}
	return -1
}

func (e exhaustive) canUpgrade(at position) bool {
	for _, b := range at.Installed() {
		if len(e.Stages[at.stage+1].Profile.Cluster("").Fit(b).Reasons) > 0 {
			return false
		}
	}
	return true
}

func (e exhaustive) channelChanges(at position) (changed []position) {
	for i, s := range at.Subscriptions {
		pkg := e.Stages[at.stage].Catalogs[0].Package(s.Package)
		if pkg == nil {
			continue
		}
		for _, c := range pkg.Channels {
			known := c.Entry(s.Installed.Name) != nil
			for _, entry := range c.Entries {
				known = known || entry.EdgeFrom(s.Installed) != ""
			}
			if known || e.holds && len(e.Requests[0].Subscriptions) > 1 {
				next := at
				next.Subscriptions = slices.Clone(at.Subscriptions)
				next.Subscriptions[i].Channel = c.Name
				changed = append(changed, next)
			}
		}
	}
	return changed
}

func TestAgainstExhaustiveSearch(t *testing.T) {
	kinds := map[string]int{}
	for seed := range uint64(400) {
		specs, ask := generate(rand.New(rand.NewPCG(seed, 1)), false)
		in := input(t, specs, ask)
		p := plan.Make(in)
		replay(t, in, p)

		e := exhaustive{Input: in, target: len(in.Stages) - 1, holds: true}
		for e.fewest() < 0 {
			e.target--
		}
		changes, held := strings.Count(told(p), "/"), strings.Contains(said(p), "holds back")
		fail := func(format string, args ...any) {
			t.Fatalf("seed %d: %s\n%s\n%s\n%s\n%s", seed, fmt.Sprintf(format, args...), specs, ask, told(p), said(p))
		}
		if p.Furthest != e.target || p.Feasible != (e.target == len(in.Stages)-1) || !p.Proved {
			fail("stage %d can be reached", e.target)
		}
		kinds[fmt.Sprintf("feasible=%t held=%t changes=%d", p.Feasible, held, min(changes, 2))]++
		if e.target == 0 {
			continue
		}
		for e.tolerateFrom = e.target + 1; e.fewest() < 0; {
			e.tolerateFrom--
		}
		least := e.fewest()
		e.holds = false
		unheld := e.fewest()
		e.shared = true
		// More changes than the fewest are right only as the price of holding nothing back.
		if changes < least || changes > least && (held || changes < e.fewest() || unheld >= 0 && changes > unheld) || held && unheld >= 0 {
			fail("%d changes are enough, and %d with nothing held back", least, unheld)
		}
	}
	t.Log(kinds)
	if len(kinds) < 8 {
		t.Errorf("the cases are too much alike: %v", kinds)
	}
}

func TestFreshInstallsReplay(t *testing.T) {
	pinned := 0
	for seed := range uint64(400) {
		specs, ask := generate(rand.New(rand.NewPCG(seed, 2)), true)
		in := input(t, specs, ask)
		p := plan.Make(in)
		replay(t, in, p)
		if pinned += strings.Count(told(p), "@"); !p.Feasible && len(p.Explanation) == 0 {
			t.Fatalf("seed %d: no plan, and no reason", seed)
		}
		for _, other := range []string{" stock", " v1", " v1 stock"} {
			if p := plan.Make(input(t, specs, ask+other)); !p.Feasible && len(p.Explanation) == 0 {
				t.Fatalf("seed %d,%s: no plan, and no reason", seed, other)
			}
		}
	}
	if pinned < 20 {
		t.Errorf("only %d installs were pinned", pinned)
	}
}
