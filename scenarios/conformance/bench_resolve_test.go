package conformance

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// BenchmarkResolve gives both resolvers a catalog that is loaded, and then the same subscriptions.
// Ours starts without any index each time, and does all that the resolve command does with --stock.
func BenchmarkResolve(b *testing.B) {
	for _, c := range []struct {
		name string
		dir  func(*testing.B) string
		pick func(i int) bool
	}{
		{"ten", func(b *testing.B) string { return copies(b, "PKG/catalog.json") }, func(i int) bool { return i%11 == 3 }},
		{"generated", func(b *testing.B) string { return generated(b, 500, 40) }, func(int) bool { return true }},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir := c.dir(b)
			loaded, olm := must(load.Source(b.Context(), dir, load.Options{})), newOLM()
			loaded.Name = "main"
			must(0, olm.add(b.Context(), format.Catalog{Name: loaded.Name}, os.DirFS(dir)))
			olm.resolve(cluster.Profile{}) // This fills its cache.
			var subscriptions []cluster.Subscription
			for i, pkg := range loaded.Packages {
				sub := cluster.Subscription{Package: pkg.Name, Channel: pkg.DefaultChannel, Catalog: loaded.Name, Namespace: namespace}
				if c.pick(i) && solve.New(b.Context(), index.New(loaded)).Step(solve.Request{Subscriptions: []solve.Subscription{{Subscription: sub}}}).Satisfiable {
					subscriptions = append(subscriptions, sub)
				}
			}
			for _, n := range []int{1, 30} {
				b.Run(fmt.Sprint(n), func(b *testing.B) {
					state := cluster.Profile{Subscriptions: slices.Clone(subscriptions[:n])}
					start := time.Now()
					want := olm.resolve(state) // Once, since it can take minutes.
					theirs := time.Since(start).Seconds()
					var ours []float64
					for b.Loop() {
						start = time.Now()
						in := resolver.Input{Catalogs: []*catalog.Catalog{loaded}, Profile: &state, Stock: true}
						got := must(resolver.Resolve(b.Context(), in)).Namespaces[0]
						ours = append(ours, time.Since(start).Seconds())
						if !want.satisfiable || len(got.Picks) != len(want.picks) {
							b.Fatalf("OLM gives %s %s, and olmsim %d bundles", want, want.why, len(got.Picks))
						}
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(theirs*1000, "OLM-ms")
					b.ReportMetric(median(ours)*1000, "olmsim-ms")
				})
			}
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
