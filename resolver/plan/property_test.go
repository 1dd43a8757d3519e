package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/worldtest"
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

// An exhaustive search tries every channel of every subscription in every state, of the namespace as a whole.
type exhaustive struct {
	plan.Input
	engines []*lifecycle.Engine
	target  int
	// These ask that the namespace resolves as it leaves each stage, and as it arrives on each.
	onLeaving, onArriving bool
	// holds allows any state to be left. Otherwise only one in which no bundle on offer can run may
	// be, or with shared set, one in which any does not fit.
	holds, shared bool
}

type position struct {
	stage int
	bind.Request
}

// fewest returns the fewest changes of channel, or -1.
func (e exhaustive) fewest() int {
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
			seen[key] = true
			req, step := e.offer(at)
			unfit, failing := flaws(at, step)
			if len(step.Changes()) > 0 && failing == 0 {
				open = append(open, position{at.stage, after(e.engines[at.stage], req, step)})
			}
			sound := len(step.Changes()) > 0 && unfit == 0
			settled := len(step.Changes()) == failing && !e.strands(at) || e.shared && !sound
			if (step.Satisfiable || !e.onLeaving) && (e.holds || settled) {
				if at.stage == e.target && !sound && e.allFit(at, at.stage) {
					return changes
				}
				if at.stage < e.target && e.allFit(at, at.stage+1) {
					next := position{at.stage + 1, at.Request}
					next.Cluster = e.Stages[next.stage].Profile.Cluster("")
					if !e.onArriving || e.engines[next.stage].Step(next.Request.Request).Satisfiable {
						open = append(open, next)
					}
				}
			}
			changed = append(changed, e.channelChanges(at)...)
		}
		open = changed
	}
	return -1
}

// offer returns the next round, with the pins that keep a new dependency off a bundle that does not fit.
func (e exhaustive) offer(at position) (bind.Request, solve.Step) {
	r := e.engines[at.stage]
	step := r.Step(at.Request.Request)
	if unfit := step.Unfit(); len(unfit) > 0 && !slices.ContainsFunc(unfit, func(p solve.Pick) bool { return p.From != nil }) {
		if pinned, ok := pinned(r, at.Request); ok {
			if stillUnfit, _ := flaws(at, r.Step(pinned.Request)); stillUnfit == 0 {
				return pinned, r.Step(pinned.Request)
			}
		}
	}
	return at.Request, step
}

// pinned returns the request with the startingCSV settings under which stock OLM installs only bundles that can run.
func pinned(e *lifecycle.Engine, req bind.Request) (bind.Request, bool) {
	state, ok := advice.Pinned(problem.Look(e, bind.State(e, req), req.Namespace, false))
	if ok {
		req.Subscriptions = state.Request(req.Namespace, true).Subscriptions
	}
	return req, ok
}

// flaws counts the changes that do not fit, and those of them that do not even run.
func flaws(at position, step solve.Step) (unfit, failing int) {
	for _, p := range step.Changes() {
		if len(at.Cluster.Fit(p.Bundle).Reasons) > 0 {
			if unfit++; !aboveLimit(at.Cluster, p.Bundle) {
				failing++
			}
		}
	}
	return unfit, failing
}

func (e exhaustive) allFit(at position, stage int) bool {
	return !slices.ContainsFunc(at.Installed(), func(b *catalog.Bundle) bool { return len(e.Stages[stage].Profile.Cluster("").Fit(b).Reasons) > 0 })
}

// strands reports whether a change of channel has left an operator on one that does not list its bundle or lead on from it.
func (e exhaustive) strands(at position) bool {
	return slices.ContainsFunc(at.Subscriptions, func(s solve.Subscription) bool {
		pkg := e.Stages[at.stage].Catalogs[0].Package(s.Package)
		return s.Channel != "s" && pkg != nil && pkg.Channel(s.Channel) != nil && !knows(pkg.Channel(s.Channel), s.Installed)
	})
}

func knows(c *catalog.Channel, b *catalog.Bundle) bool {
	return slices.ContainsFunc(c.Entries, func(e *catalog.Entry) bool { return e.Name == b.Name || e.EdgeFrom(b) != "" })
}

func (e exhaustive) channelChanges(at position) (changed []position) {
	for i, s := range at.Subscriptions {
		pkg := e.Stages[at.stage].Catalogs[0].Package(s.Package)
		if pkg == nil {
			continue
		}
		for _, c := range pkg.Channels {
			if knows(c, s.Installed) || e.holds && len(e.Requests[0].Subscriptions) > 1 {
				next := at
				next.Subscriptions = slices.Clone(at.Subscriptions)
				next.Subscriptions[i].Channel = c.Name
				changed = append(changed, next)
			}
		}
	}
	return changed
}

func seeds() uint64 {
	if testing.Short() {
		return 100
	}
	return 400
}

func TestAgainstExhaustiveSearch(t *testing.T) {
	kinds := map[string]int{}
	for seed := range seeds() {
		specs, ask := generate(rand.New(rand.NewPCG(seed, 1)), false)
		in := input(t, specs, ask)
		p := worldtest.Must(plan.Make(t.Context(), in))
		onLeaving, onArriving := replay(t, in, p)

		e := exhaustive{Input: in, target: len(in.Stages) - 1, holds: true}
		for _, s := range in.Stages {
			e.engines = append(e.engines, engineOf(t, s))
		}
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
		e.onLeaving = true
		if possible := e.fewest() >= 0; possible != onLeaving {
			fail("that every stage can end with the namespace resolving is %t", possible)
		}
		e.onArriving = true
		least := e.fewest()
		if least >= 0 != (onLeaving && onArriving) {
			fail("that the namespace can resolve throughout is %t", least >= 0)
		}
		if least < 0 {
			continue
		}
		e.holds = false
		unheld := e.fewest()
		e.shared = true
		// More changes than the fewest are right only as the price of holding less back.
		if changes < least || unheld >= 0 && (held || changes > unheld) || changes > least && !held && changes < e.fewest() {
			fail("%d changes are enough, and %d with nothing held back", least, unheld)
		}
	}
	t.Log(kinds)
	if len(kinds) < 6 {
		t.Errorf("the cases are too much alike: %v", kinds)
	}
}

func TestFreshInstallsReplay(t *testing.T) {
	pinned := 0
	for seed := range seeds() {
		specs, ask := generate(rand.New(rand.NewPCG(seed, 2)), true)
		in := input(t, specs, ask)
		p := worldtest.Must(plan.Make(t.Context(), in))
		replay(t, in, p)
		if pinned += strings.Count(told(p), "@"); !p.Feasible && len(p.Explanation) == 0 {
			t.Fatalf("seed %d: no plan, and no reason", seed)
		}
		for _, other := range []string{" stock", " v1", " v1 stock"} {
			if p := worldtest.Must(plan.Make(t.Context(), input(t, specs, ask+other))); !p.Feasible && len(p.Explanation) == 0 {
				t.Fatalf("seed %d,%s: no plan, and no reason", seed, other)
			}
		}
	}
	if pinned < int(seeds())/20 {
		t.Errorf("only %d installs were pinned", pinned)
	}
}
