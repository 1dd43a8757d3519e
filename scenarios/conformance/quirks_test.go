package conformance

import (
	"os"
	"slices"
	"testing"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

func TestOLMGivesTheAnswersOfItsQuirks(t *testing.T) {
	const file = "../cookbook/olm-quirks.yaml"
	for _, s := range must(format.Parse(file, must(os.ReadFile(file)))) {
		sub := must(cluster.ParseSubscription(s.Subscriptions[0]))
		sub.Catalog = s.Catalogs[len(s.Catalogs)-1].Name
		olm := must(startOLM(t.Context(), s.Catalogs))
		for range 10 {
			picks := olm.resolve(cluster.Profile{Subscriptions: []cluster.Subscription{sub}}).picks
			if got := slices.Sorted(slices.Values(group.Map(picks, func(p pick) string { return p.bundle }))); !slices.Equal(got, s.Steps[0].Expect.Bundles) {
				t.Errorf("%s: OLM gives %s", s.Name, got)
			}
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
