package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/shared"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// compareExitRanges holds the ranges to what the resolver says of each node. It returns how many have several releases.
func compareExitRanges(t *testing.T, catalogs []*catalog.Catalog, options Options) (wide int) {
	t.Helper()
	options.AllExits = true
	solver := solve.New(t.Context(), index.New(catalogs...))
	for _, p := range worldtest.Must(Build(t.Context(), catalogs, options)).Packages {
		if p.Source.Broken() {
			continue
		}
		b := newBuilder(options, solver, p.Catalog, p.Source)
		for _, c := range p.Channels {
			for _, n := range c.Nodes {
				rank := slices.Index(p.Releases, n.Entry.Bundle)
				holds := func(r ExitRange) bool { return r.First <= rank && rank <= r.Last && r.Channel != c.Source.Name }
				got := group.Map(group.Filter(p.Exits, holds), func(r ExitRange) Exit { return r.Exit })
				want := b.exits(c.Source, n.Entry.Bundle)
				for i := range want {
					want[i].Edge = ""
				}
				if !slices.Equal(got, want) {
					t.Errorf("%s in %s has the exits %v, want %v", n.Entry.Name, c.Source.Name, got, want)
				}
			}
		}
		wide += len(group.Filter(p.Exits, func(r ExitRange) bool { return r.First < r.Last }))
	}
	return wide
}

// randomRanges returns a package whose channels overlap, and have skipRanges of every form.
func randomRanges(r *rand.Rand) string {
	version := func() string { return fmt.Sprintf("1.%d.%d", r.IntN(4), r.IntN(3)) }
	spec := []string{"b/s: 1.0.0 2.0.0", "b 2.0.0: kube 1.30.0"}
	for _, channel := range []string{"x", "y", "z"} {
		versions := []string{version(), version(), version(), version(), version()}
		slices.Sort(versions)
		versions = slices.Compact(versions)
		spec = append(spec, fmt.Sprintf("a/%s: %s", channel, strings.Join(versions, " ")))
		for _, v := range versions {
			edges := []string{
				"range <" + v, "range <=" + v, "range >=1.1.x <" + v, "range >" + version() + " <" + v + " !" + version(),
				"range " + version() + " || >=" + version() + " <" + v, "skips 0.9.0",
			}
			spec = append(spec, fmt.Sprintf("a/%s %s: %s", channel, v, edges[r.IntN(len(edges))]))
			if facts := []string{"kube 1.30.0", "needs b >=1.0.0", "crd Cluster v1", "crd Namespaced v1"}; r.IntN(3) == 0 {
				spec = append(spec, fmt.Sprintf("a %s: %s", v, facts[r.IntN(len(facts))]))
			}
		}
	}
	return strings.Join(spec, "\n")
}

func TestExitRangesAgreeWithEachNode(t *testing.T) {
	wide := 0
	for seed := range uint64(60) {
		spec := randomRanges(rand.New(rand.NewPCG(seed, 0)))
		for _, options := range []Options{{}, {Stock: true}, {OLM: olm.V1}} {
			options.Cluster = on("1.29")
			wide += compareExitRanges(t, mustLoad(t, spec), options)
		}
		if t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, spec)
		}
	}
	if wide < 100 {
		t.Errorf("only %d ranges have several releases", wide)
	}
}

func TestCorpusExitRangesAgreeWithEachNode(t *testing.T) {
	c, err := load.Source(t.Context(), shared.Path(t, "corpus/community/v4.18"), load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if compareExitRanges(t, []*catalog.Catalog{c}, Options{Cluster: on("1.24")}) == 0 {
		t.Error("no range has several releases")
	}
}
