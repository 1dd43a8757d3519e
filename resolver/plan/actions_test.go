package plan_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/runbook"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// A performance is a plan's actions done to a simulated cluster of one namespace, whose OLM waits for nobody.
type performance struct {
	*lifecycle.Engine
	t     *testing.T
	in    plan.Input
	state *lifecycle.State
	stage int
	// installed has, by package, the bundles that OLM has installed.
	installed map[string][]string
}

func perform(t *testing.T, in plan.Input, p *plan.Plan) map[string][]string {
	t.Helper()
	c := &performance{t: t, in: in, installed: map[string][]string{}}
	c.Engine = lifecycle.New(t.Context(), index.New(in.Stages[0].Catalogs...))
	c.state = bind.State(c.Engine, in.Requests[0])
	ns := c.state.Edit("")
	ns.Subscriptions = slices.DeleteFunc(ns.Subscriptions, func(s lifecycle.Subscription) bool { return s.Installed == "" })
	ns.Extensions = slices.DeleteFunc(ns.Extensions, func(e lifecycle.Extension) bool { return e.Installed == nil })
	// The cluster is met with rounds due, so the first settings get in ahead of OLM.
	started := false
	for _, s := range p.Steps {
		if started = started || s.Kind != plan.Setting; started {
			c.settle()
		}
		c.do(s.Action)
	}
	c.settle()
	return c.installed
}

func (c *performance) settle() {
	for _, taken := range c.Settle(c.state, "", lifecycle.Options{Stock: true, Unattended: true}).Rounds {
		c.took(taken.Installs)
	}
}

func (c *performance) took(picks []solve.Pick) {
	for _, p := range picks {
		c.installed[p.Bundle.Package] = append(c.installed[p.Bundle.Package], p.Bundle.Name)
	}
}

func (c *performance) waiting(bundles []string) (plans []*lifecycle.Plan) {
	for _, p := range c.state.Namespace("").Plans {
		if p.Waiting() && (bundles == nil || slices.Equal(slices.Sorted(slices.Values(p.Bundles)), slices.Sorted(slices.Values(bundles)))) {
			plans = append(plans, p)
		}
	}
	return plans
}

func (c *performance) do(action runbook.Action) {
	ns := c.state.Edit("")
	switch a := action.(type) {
	case runbook.Subscribe:
		spec := cluster.Subscription{Package: a.Subscription.Package, Catalog: a.Source, Channel: a.Channel, StartingCSV: a.StartingCSV, Approval: a.Approval}
		ns.Subscriptions = append(ns.Subscriptions, lifecycle.Subscription{Subscription: spec})
	case runbook.SetApproval:
		ns.Subscription(a.Subscription.Package).Approval = a.Approval
	case runbook.Pin:
		ns.Subscription(a.Subscription.Package).StartingCSV = a.StartingCSV
	case runbook.ChangeChannel:
		ns.Subscription(a.Subscription.Package).Channel = a.To
	case runbook.DeletePlan:
		for _, p := range c.waiting(a.Bundles) {
			c.state.DeletePlan("", p)
		}
	case runbook.Round:
		if a.NeedsApproval {
			c.approve(a)
		}
	case runbook.UpgradeCluster:
		if blockers := c.state.Blockers(); len(blockers) > 0 {
			c.t.Errorf("%s blocks the upgrade to %s", blockers[0].Bundle.Name, a.To)
		}
		c.stage++
		c.Engine = lifecycle.New(c.t.Context(), index.New(c.in.Stages[c.stage].Catalogs...))
		c.UpgradeCluster(c.state, c.in.Stages[c.stage].Profile.Cluster(""))
	case runbook.CreateExtension:
		spec := cluster.Extension{Package: a.Extension.Package, Channels: a.Channels, Version: a.Version}
		ns.Extensions = append(ns.Extensions, lifecycle.Extension{Extension: solve.Extension{Extension: spec}})
	case runbook.SetExtensionVersion:
		ns.Extension(a.Extension.Package).Version = a.Version
	case runbook.SetExtensionChannels:
		ns.Extension(a.Extension.Package).Channels = a.To
	case runbook.ExtensionRound:
		for _, b := range a.Bundles {
			if b.Pinned {
				ns.Extension(b.Extension.Package).Version = b.Version
			}
		}
	case runbook.SwitchCatalog: // The next catalog has come with the cluster's upgrade.
	default:
		c.t.Errorf("unexpected action %#v", action)
	}
}

func (c *performance) approve(round runbook.Round) {
	var bundles []string
	for _, b := range round.Bundles {
		bundles = append(bundles, b.CSV)
	}
	plans := c.waiting(bundles)
	if len(plans) == 0 || len(c.waiting(nil)) > len(plans) {
		c.t.Errorf("%d InstallPlans wait, and %d of them for %v", len(c.waiting(nil)), len(plans), bundles)
		return
	}
	c.Approve(c.state, "", plans[0])
	c.took(plans[0].Picks)
}

// The actions alone must be enough: the gates close in time, and no stale InstallPlan is in the way.
func TestActionsLeadWhereThePlanSays(t *testing.T) {
	forV1 := strings.NewReplacer("4.16", "4.18", "4.17", "4.19", "4.18", "4.20", "1.30.0", "1.32.0", "1.31.0", "1.33.0")
	for seed := range seeds() {
		specs, ask := generate(rand.New(rand.NewPCG(seed, 3)), seed%3 == 0)
		if seed%2 == 0 {
			specs, ask = forV1.Replace(specs), forV1.Replace(ask)+" v1"
		}
		in := input(t, specs, ask)
		p := worldtest.Must(plan.Make(t.Context(), in))
		got := perform(t, in, p)
		for _, op := range p.Operators {
			var want []string
			for _, s := range p.Steps {
				for _, hop := range s.Hops {
					if hop.Bundle.Package == op.Package {
						want = append(want, hop.Bundle.Name)
					}
				}
			}
			if !slices.Equal(got[op.Package], want) {
				t.Errorf("OLM installs %v, and the plan has %v", got[op.Package], want)
			}
		}
		if t.Failed() {
			t.Fatalf("seed %d:\n%s\n%s\n%s\n%s", seed, specs, ask, told(p), said(p))
		}
	}
}
