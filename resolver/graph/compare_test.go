package graph

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// randomChannel has some of eight versions, some of which have a skipRange.
func randomChannel(t *testing.T, random *rand.Rand) []*catalog.Catalog {
	var versions, ranges strings.Builder
	for v := range 8 {
		if v > 0 && random.IntN(6) == 0 {
			continue
		}
		fmt.Fprintf(&versions, " 1.%d.0", v)
		if random.IntN(4) > 0 {
			fmt.Fprintf(&ranges, "\na/s 1.%d.0: range >=1.%d.0 <1.%[1]d.0", v, random.IntN(6)/5)
		}
	}
	return mustLoad(t, "a/s:"+versions.String()+ranges.String())
}

func changedEdges(g *Graph) string {
	var text strings.Builder
	for _, p := range g.Packages {
		change := p.Channels[0].Change
		for _, edges := range [][]catalog.Edge{change.Added, change.Removed} {
			for _, e := range edges {
				fmt.Fprintln(&text, e.From.Name, e.To.Name, e.Kind)
			}
			text.WriteString("--\n")
		}
	}
	return text.String()
}

func TestComparisonNeedsOnlyTheEdgesAroundAChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	withRanges := 0
	for range 200 {
		base, now := randomChannel(t, random), randomChannel(t, random)
		want := changedEdges(worldtest.Must(Compare(t.Context(), base, now, Options{})))
		got := changedEdges(worldtest.Must(Compare(t.Context(), base, now, Options{OnlyFollowedRanges: true, OnlyChangedEdges: true})))
		if got != want {
			t.Fatalf("the edges that differ are\n%swant\n%s", got, want)
		}
		withRanges += strings.Count(want, string(catalog.EdgeSkipRange))
	}
	if withRanges == 0 {
		t.Fatal("no skipRange has changed")
	}
}
