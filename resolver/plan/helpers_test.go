package plan_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/solve"
)

// input makes a question. Specs has a catalog in fbctest's shorthand for each stage, parted by "==",
// of which the last serves the remaining ones. In words, PKG[/CHANNEL] subscribes, +BUNDLE is installed,
// =PKG holds, =PKG/CHANNEL names the channel to end on, FIRST..LAST is the way to go, and there are stock, v1 and manual.
func input(t testing.TB, specs, words string) plan.Input {
	t.Helper()
	var in plan.Input
	p, to, generation := &cluster.Profile{}, "", olm.V0
	for word := range strings.FieldsSeq(words) {
		switch from, target, _ := strings.Cut(word, ".."); {
		case word == "stock":
			in.Stock = true
		case word == "v1":
			generation = olm.V1
		case word == "manual":
			p.Subscriptions[0].Approval = cluster.Manual
		case word[0] == '=':
			pkg, channel, _ := strings.Cut(word[1:], "/")
			in.Wishes = append(in.Wishes, plan.Wish{Package: pkg, Channel: channel, Hold: channel == ""})
		case word[0] == '+':
			p.Installed = append(p.Installed, cluster.Installed{Bundle: word[1:], Typed: true})
		case word[0] == '1':
			p.KubeVersion, _ = cluster.ParseKubeVersion(from)
			to = target
		case word[0] == '4':
			p.OpenShiftVersion, _ = cluster.ParseOpenShiftVersion(from)
			to = target
		default:
			pkg, channel, _ := strings.Cut(word, "/")
			p.Subscriptions = append(p.Subscriptions, cluster.Subscription{Package: pkg, Channel: channel, Typed: true})
		}
	}
	return withStages(t, in, specs, p, to, generation)
}

func withStages(t testing.TB, in plan.Input, specs string, p *cluster.Profile, to string, generation olm.Generation) plan.Input {
	t.Helper()
	profiles := []*cluster.Profile{p}
	var err error
	if to != "" {
		profiles, err = p.Towards(to)
		must(t, err)
	}
	var c *catalog.Catalog
	parts := strings.Split(specs, "==")
	for i, profile := range profiles {
		if i < len(parts) {
			c, err = (load.Options{Manifests: true}).Reader(context.Background(), "c", strings.NewReader(fbctest.JSON(parts[i])))
			must(t, err)
			c.Name = "c"
		}
		in.Stages = append(in.Stages, plan.Stage{Profile: profile, Catalogs: []*catalog.Catalog{c}})
	}
	in.Requests, _, err = bind.Requests(index.New(in.Stages[0].Catalogs...), p, bind.Options{OLM: generation})
	must(t, err)
	return in
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// told gives the steps in short. A round that needs approval ends in "!", and a pinned bundle starts with "@".
func told(p *plan.Plan) string {
	var words []string
	for _, s := range p.Steps {
		switch s.Kind {
		case plan.Round:
			var hops []string
			for _, h := range s.Hops {
				hops = append(hops, map[bool]string{true: "@"}[h.Pinned]+strings.TrimSuffix(h.Bundle.Name, ".0.0"))
			}
			words = append(words, strings.Join(hops, "+")+map[bool]string{true: "!"}[s.NeedsApproval])
		case plan.ChannelChange:
			words = append(words, s.Name+"/"+s.To)
		case plan.ClusterUpgrade:
			words = append(words, s.To)
		case plan.Setting:
			words = append(words, strings.Fields(s.Text)[0])
		}
	}
	if !p.Feasible {
		words = append(words, "NO")
	}
	return strings.Join(words, " ")
}

func said(p *plan.Plan) string {
	var text strings.Builder
	for _, n := range p.Explanation {
		fmt.Fprintln(&text, n.Headline, strings.Join(n.Sentences(), " "))
	}
	for _, op := range p.Operators {
		fmt.Fprintln(&text, op.Package+":", op.Stop)
	}
	return text.String() + strings.Join(p.Warnings, "\n")
}

// replay carries out a plan for one namespace of OLM v0, with nothing but the resolver.
// It reports whether the namespace resolves as it leaves each stage, and as it arrives on each.
func replay(t testing.TB, in plan.Input, p *plan.Plan) (onLeaving, onArriving bool) {
	t.Helper()
	req, stage := in.Requests[0], 0
	req.Stock, req.Subscriptions = true, slices.Clone(req.Subscriptions)
	offered := func() solve.Step { return engineOf(t, in.Stages[stage]).Step(req.Request) }
	subscription := func(pkg string) *solve.Subscription {
		i := slices.IndexFunc(req.Subscriptions, func(s solve.Subscription) bool { return s.Package == pkg })
		if i < 0 {
			i, req.Subscriptions = len(req.Subscriptions), append(req.Subscriptions, solve.Subscription{Subscription: cluster.Subscription{Package: pkg, Catalog: "c"}})
		}
		return &req.Subscriptions[i]
	}
	manual := slices.ContainsFunc(req.Subscriptions, func(s solve.Subscription) bool { return s.Approval == cluster.Manual })
	onLeaving, onArriving = true, true
	leave := func() {
		if changes := offered().Changes(); len(changes) > 0 && !manual && !slices.ContainsFunc(p.Operators, func(o *plan.Operator) bool { return o.Bundle == nil }) {
			t.Fatalf("%s: OLM would install %s by itself", told(p), changes[0].Bundle.Name)
		}
	}
	for _, s := range p.Steps {
		switch s.Kind {
		case plan.Setting:
			manual = manual && !strings.Contains(s.Text, "back to Automatic") || strings.Contains(s.Text, "Manual approval")
		case plan.ChannelChange:
			leave()
			subscription(s.Name).Channel = s.To
		case plan.ClusterUpgrade:
			leave()
			onLeaving = onLeaving && offered().Satisfiable
			stage++
			req.Cluster = in.Stages[stage].Profile.Cluster("")
			onArriving = onArriving && offered().Satisfiable
		case plan.Round:
			for _, h := range s.Hops {
				if h.Pinned {
					sub := subscription(h.Bundle.Package)
					sub.StartingCSV, sub.Channel = h.Bundle.Name, map[bool]string{true: h.Channel, false: sub.Channel}[sub.Channel == ""]
				}
			}
			step := offered()
			if !slices.EqualFunc(step.Changes(), s.Hops, func(a solve.Pick, b plan.Hop) bool { return a.Bundle == b.Bundle }) || s.NeedsApproval != manual {
				t.Fatalf("%s: round %d is not what OLM offers: %v", told(p), s.Round, step.Changes())
			}
			req = after(engineOf(t, in.Stages[stage]), req, step)
		}
		for _, b := range req.Installed() {
			if aboveLimit(req.Cluster, b) && s.Kind != plan.ClusterUpgrade {
				continue // It may be passed through, but no cluster moves past its limit.
			}
			if reasons := req.Cluster.Fit(b).Reasons; len(reasons) > 0 && !slices.Contains(in.Requests[0].Installed(), b) || len(reasons) > 0 && stage > 0 {
				t.Fatalf("%s: %s %s", told(p), b.Name, reasons[0].Message)
			}
		}
	}
	leave()
	if stage != p.Furthest || p.Feasible && stage != len(in.Stages)-1 {
		t.Fatalf("%s ends at stage %d", told(p), stage)
	}
	for _, b := range req.Installed() {
		if aboveLimit(req.Cluster, b) && !slices.Contains(in.Requests[0].Installed(), b) {
			t.Fatalf("%s ends on %s, which is above its limit", told(p), b.Name)
		}
	}
	return onLeaving && offered().Satisfiable, onArriving
}

func aboveLimit(on *cluster.Cluster, b *catalog.Bundle) bool {
	reasons := on.Fit(b).Reasons
	return len(reasons) == 1 && reasons[0].Code == cluster.OpenShiftRelease
}

func engineOf(t testing.TB, s plan.Stage) *lifecycle.Engine {
	return lifecycle.New(t.Context(), index.New(s.Catalogs...))
}

// after returns a request once a step is installed, and all of it has succeeded.
func after(e *lifecycle.Engine, req bind.Request, step solve.Step) bind.Request {
	s := bind.State(e, bind.Request{Request: req.Request})
	s.Suppose(req.Namespace, step.Changes())
	req.Request = s.Request(req.Namespace, req.Stock)
	return req
}
