package scenarios

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/graph"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/wording"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// channels returns one package whose channels overlap, with gaps in their edges, and CRDs that not every upgrade survives.
func (d dice) channels() string {
	versions := []string{"1.0.0", "2.0.0", "3.0.0+1", "3.0.0+2", "4.0.0", "5.0.0", "6.0.0"}
	var spec strings.Builder
	var listed []string
	for _, name := range []string{"stable-1", "stable-2", "fast", "stable-3"} {
		first := d.IntN(len(versions))
		own := versions[first:min(first+1+d.IntN(4), len(versions))]
		listed = append(listed, own...)
		fmt.Fprintf(&spec, "a/%s: %s\n", name, strings.Join(own, " "))
		if len(own) >= 3 && d.oneIn(2) { // The only edge from the first release leads to one that is skipped.
			fmt.Fprintf(&spec, "a/%s %s: skips %s\na/%[1]s %[3]s: skips %s\n", name, own[2], own[1], own[0])
		}
		if first > 0 && d.oneIn(2) {
			fmt.Fprintf(&spec, "a/%s %s: replaces %s\n", name, own[0], versions[first-1])
		}
	}
	for _, v := range group.Distinct(listed) {
		fmt.Fprintf(&spec, "a %s: crd %s\n", v, d.pick("Namespaced v1", "Namespaced v1", "Namespaced v1 v2", "Namespaced v1 v2", "Namespaced v2", "Cluster v1"))
	}
	return spec.String()
}

// A channelsWorld counts what it has compared, by kind.
type channelsWorld struct {
	*testing.T
	catalogs []*catalog.Catalog
	seen     map[string]int
}

func TestCommandsAgreeOnChannels(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(80) {
		spec := dice{rand.New(rand.NewPCG(seed, 2))}.channels()
		w := channelsWorld{t, worldtest.Catalogs(t, spec), seen}
		if faults := w.catalogs[0].Packages[0].Faults; len(faults) > 0 {
			t.Fatalf("%v:\n%s", faults[0], spec)
		}
		rules := worldtest.Must(check.Select([]string{"stranded", "channel-dead-end"}, nil, nil))
		report := worldtest.Must(check.Run(t.Context(), check.Input{Targets: []check.Target{{Catalogs: w.catalogs}}, Rules: rules}))
		for _, c := range worldtest.Must(graph.Build(t.Context(), w.catalogs, graph.Options{})).Packages[0].Channels {
			w.agree("dead end", c.Source.Name, c.DeadEnd, reports(report, "channel-dead-end", c, c.Head.To))
			for _, n := range c.Nodes {
				w.checkStranded(report, c, n)
				w.checkRoute(c, n)
			}
		}
		if t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, spec)
		}
	}
	for _, kind := range []string{"dead end", "stranded for check", "stranded for diagnose", "change of channel", "channel between", "refused"} {
		if seen[kind] < 10 {
			t.Errorf("only %d of %q: the generator is lopsided", seen[kind], kind)
		}
	}
}

func (w channelsWorld) agree(kind, subject string, inGraph, elsewhere bool) {
	if inGraph != elsewhere {
		w.Errorf("%s, %s: the graph says %t", kind, subject, inGraph)
	}
	w.count(kind, inGraph)
}

func (w channelsWorld) count(kind string, met bool) {
	if met {
		w.seen[kind]++
	}
}

func reports(report *check.Report, rule string, c *graph.Channel, n *graph.Node) bool {
	isThere := func(o finding.Occurrence) bool { return o.Channel == c.Source.Name && o.Bundle == n.Entry.Bundle }
	return slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Rule == rule && slices.ContainsFunc(f.Occurrences, isThere) })
}

// running returns a cluster that has a node's bundle from its channel.
func (w channelsWorld) running(c *graph.Channel, n *graph.Node) resolver.Input {
	profile, _, _ := worldtest.Profile(fmt.Sprintf("main:a/%s +%s:Succeeded", c.Source.Name, n.Entry.Name))
	return resolver.Input{Catalogs: w.catalogs, Profile: profile}
}

// Diagnose names the stranded releases, and check also those whose upgrades lead to one.
func (w channelsWorld) checkStranded(report *check.Report, c *graph.Channel, n *graph.Node) {
	subject, end := n.Entry.Name+" in "+c.Source.Name, n
	for end.Next.To != nil {
		end = end.Next.To
	}
	w.agree("stranded for check", subject, end.Stranded, reports(report, "stranded", c, n))
	problems := worldtest.Must(resolver.Diagnose(w.Context(), w.running(c, n))).Problems
	w.agree("stranded for diagnose", subject, n.Stranded, slices.ContainsFunc(problems, func(p wording.Problem) bool { return p.Code == problem.Stranded }))
}

// A plan for the channel in which a route ends gets exactly as far as the route.
func (w channelsWorld) checkRoute(c *graph.Channel, n *graph.Node) {
	in := worldtest.Must(plan.InputOf(w.running(c, n), ""))
	last := n.Route.LastChannel(c.Source)
	if len(n.Route.Changes) > 0 && last == c.Source {
		return // No plan leaves the channel that it is asked for.
	}
	in.Wishes = []plan.Wish{{Namespace: in.Requests[0].Namespace, Package: "a", Channel: last.Name}}
	if op := worldtest.Must(plan.Make(w.Context(), in)).Operators[0]; op.Bundle.Name != n.Route.To.Name {
		w.Errorf("from %s in %s, the route ends at %s in %s, and the plan at %s: %s", n.Entry.Name, c.Source.Name, n.Route.To.Name, last.Name, op.Bundle.Name, op.Stop)
	}
	w.count("change of channel", len(n.Route.Changes) > 0)
	w.count("channel between", len(n.Route.Changes) > 1)
	w.count("refused", n.Refused != nil)
}
