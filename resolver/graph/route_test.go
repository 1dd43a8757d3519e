package graph

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/shared"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// planner asks plan about one installation at a time.
type planner struct {
	stage plan.Stage
	paths map[subscription][]*catalog.Bundle
}

// path returns the installed bundle, and those of its package that a plan then upgrades to.
func (p planner) path(s subscription) []*catalog.Bundle {
	if known := p.paths[s]; known != nil {
		return known
	}
	sub := cluster.Subscription{Catalog: p.stage.Catalogs[0].Name, Package: s.installed.Package, Channel: s.channel.Name}
	req := solve.Request{Cluster: p.stage.Profile.Cluster(""), Subscriptions: []solve.Subscription{{Subscription: sub, Installed: s.installed}}}
	path := []*catalog.Bundle{s.installed}
	for _, step := range worldtest.Must(plan.Make(context.Background(), plan.Input{Stages: []plan.Stage{p.stage}, Requests: []bind.Request{{Request: req}}})).Steps {
		for _, hop := range step.Hops {
			if hop.Bundle.Package == s.installed.Package {
				path = append(path, hop.Bundle)
			}
		}
	}
	p.paths[s] = path
	return path
}

func (p planner) end(s subscription) *catalog.Bundle {
	path := p.path(s)
	return path[len(path)-1]
}

// disagreement says where plans part from a route, or lead further than it.
func (p planner) disagreement(pkg *catalog.Package, start subscription, r Route) string {
	at := start
	for _, change := range r.Changes {
		if !slices.Contains(p.path(at), change.At) {
			return fmt.Sprintf("the plan in %s does not come to %s", at.channel.Name, change.At.Name)
		}
		at = subscription{change.Channel, change.At}
		if path := p.path(at); len(path) < 2 || path[1] != change.To {
			return fmt.Sprintf("the plan in %s does not move %s to %s", at.channel.Name, change.At.Name, change.To.Name)
		}
	}
	if end := p.end(at); end != r.To {
		return fmt.Sprintf("the plan ends at %s", end.Name)
	}
	for _, other := range pkg.Channels {
		if !slices.ContainsFunc(other.Entries, func(e *catalog.Entry) bool { return e.EdgeFrom(start.installed) != "" }) {
			continue
		}
		end := p.end(subscription{other, start.installed})
		if end != start.installed && catalog.CompareBundles(end, r.To) > 0 {
			return fmt.Sprintf("the plan in %s reaches %s", other.Name, end.Name)
		}
	}
	return ""
}

// staying returns the bundles that a node passes in its own channel, as far as nothing hinders it.
func staying(n *Node) []*catalog.Bundle {
	path := []*catalog.Bundle{n.Entry.Bundle}
	for next := n.Next; next.To != nil && next.Hindrance == 0; next = next.To.Next {
		path = append(path, next.To.Entry.Bundle)
		if next.Blocker != nil {
			break
		}
	}
	return path
}

// compareWithPlan returns how many routes it has compared, and how many of them change channel.
// The version is one of Kubernetes or of OpenShift.
func compareWithPlan(t *testing.T, catalogs []*catalog.Catalog, version string) (routes, changing int) {
	kube, openShift := version, ""
	if strings.HasPrefix(version, "4.") {
		kube, openShift = "", version
	}
	profiles, err := new(cluster.Profile).Range(kube, openShift)
	if err != nil {
		t.Fatal(err)
	}
	p := planner{plan.Stage{Profile: profiles[0], Catalogs: catalogs}, map[subscription][]*catalog.Bundle{}}
	for _, pkg := range worldtest.Must(Build(t.Context(), catalogs, Options{Cluster: profiles[0].Cluster("")})).Packages {
		for _, c := range pkg.Channels {
			for _, n := range c.Nodes {
				if n.Route.To == nil {
					t.Errorf("%s in %s has no route", n.Entry.Name, c.Source.Name)
				} else if text := p.disagreement(pkg.Source, subscription{c.Source, n.Entry.Bundle}, n.Route); text != "" {
					t.Errorf("on %s, %s in %s has a route to %s, but %s", version, n.Entry.Name, c.Source.Name, n.Route.To.Name, text)
				}
				if !slices.Equal(staying(n), p.path(subscription{c.Source, n.Entry.Bundle})) {
					t.Errorf("on %s, the plan takes %s another way in %s", version, n.Entry.Name, c.Source.Name)
				}
				routes++
				changing += min(len(n.Route.Changes), 1)
			}
		}
	}
	return routes, changing
}

func TestRoutesAgreeWithPlan(t *testing.T) {
	catalogs := mustLoad(t, `a/old: 1.0.0 1.1.0 1.2.0
a/mid: 2.0.0 2.1.0 2.2.0
a/new: 3.0.0 3.1.0 3.2.0
a/mid 2.0.0: replaces 1.1.0
a/new 3.0.0: replaces 2.2.0
a/new 3.2.0: range >=3.0.0 <3.2.0
a 3.2.0: kube 1.30.0
b/s: 1.0.0 2.0.0 3.0.0
b 3.0.0: needs c 1.0.0
c/s: 1.0.0
c 1.0.0: kube 1.30.0
d/s: 1.0.0 2.0.0 3.0.0 4.0.0
d 3.0.0: needs e >=1.0.0
d 4.0.0: needs e >=1.0.0
e/s: 1.0.0 2.0.0
e 2.0.0: kube 1.30.0`)
	for _, version := range []string{"1.29", "1.30"} {
		if _, changing := compareWithPlan(t, catalogs, version); changing != 5 {
			t.Errorf("on %s, %d routes change channel", version, changing)
		}
	}
}

func TestCorpusRoutesAgreeWithPlan(t *testing.T) {
	names := []string{
		"vendor/gatekeeper/v4.19", "vendor/gatekeeper/v4.14", "vendor/kueue/v4.18", "vendor/kueue/v4.21",
		"community/v4.16", "community/v4.17", "community/v4.18",
	}
	for minor := 17; minor <= 20; minor++ {
		for _, layout := range []string{"mtv-fbc/v4.%d/catalog", "trustee-fbc/v4.%d/catalog", "submariner-operator-fbc/catalog-4-%d"} {
			names = append(names, "repos/"+fmt.Sprintf(layout, minor))
		}
	}
	if testing.Short() {
		names = names[:1]
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, err := load.Source(t.Context(), shared.Path(t, "corpus/"+name), load.Options{})
			if err != nil {
				t.Fatal(err)
			}
			c.Name = "main"
			for _, version := range []string{"1.24", "1.34", "4.20"} {
				routes, changing := compareWithPlan(t, []*catalog.Catalog{c}, version)
				if routes == 0 {
					t.Errorf("on %s there is no route to compare", version)
				}
				t.Logf("on %s: %d routes, of which %d change channel", version, routes, changing)
			}
		})
	}
}
