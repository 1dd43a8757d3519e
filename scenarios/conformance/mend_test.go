package conformance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/check/fix/fixtest"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

func TestOLMTakesEveryVersionToTheHeadOnceMended(t *testing.T) {
	stranded := 0
	for seed := range uint64(150) {
		dir := t.TempDir()
		text, bundles := fixtest.Broken(seed)
		if err := os.WriteFile(filepath.Join(dir, "catalog"), text, 0o600); err != nil {
			t.Fatal(err)
		}
		in := fixtest.Input(t, dir)
		for _, f := range must(check.Run(t.Context(), in)).Findings {
			if f.Rule == "stranded" {
				stranded += len(f.Bundles)
			}
		}
		plan := fixtest.Fix(t, in)

		olm := newOLM()
		if err := olm.add(t.Context(), format.Catalog{Name: "main"}, os.DirFS(dir)); err != nil {
			t.Fatalf("seed %d, after %v: %v", seed, plan.Summaries, err)
		}
		for _, start := range bundles {
			at := start
			for range bundles {
				next := olm.resolve(cluster.Profile{
					Subscriptions: []cluster.Subscription{{Catalog: "main", Package: fixtest.Package, Channel: fixtest.Channel}},
					Installed:     []cluster.Installed{{Catalog: "main", Bundle: at}},
				})
				if len(next.picks) == 0 {
					break
				}
				at = next.picks[0].bundle
			}
			if head := bundles[len(bundles)-1]; at != head {
				t.Errorf("seed %d, after %v: OLM takes %s to %s, not %s", seed, plan.Summaries, start, at, head)
			}
		}
	}
	if t.Logf("%d versions were stranded", stranded); stranded < 10 {
		t.Error("that is too few to tell")
	}
}
