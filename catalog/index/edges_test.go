package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
)

func TestSuccessorsAgreeWithTestingEveryEntry(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	version := func() string { return pick("0.", "1.", "2.") + pick("0.", "1.") + pick("0", "1", "0-rc.1", "0+b") }
	name := func() string { return fmt.Sprint(random.IntN(20)) }
	found := 0
	for range 500 {
		pkg, channel := &catalog.Package{}, &catalog.Channel{}
		for i := range 1 + random.IntN(12) {
			b := &catalog.Bundle{Name: fmt.Sprint(i), Version: semver.MustParse(version())}
			r, _ := catalog.ParseRange(pick("", "<"+version(), ">="+version()+" <="+version(), "!"+version(), version()+" || >"+version()))
			pkg.Bundles = append(pkg.Bundles, b)
			channel.Entries = append(channel.Entries, &catalog.Entry{Name: b.Name, Bundle: b, Replaces: name(), Skips: []string{name(), name()}, SkipRange: r})
		}
		order := New().Order(pkg, channel, olm.V1)
		stranger := &catalog.Bundle{Name: name(), Version: semver.MustParse(version())}
		for _, installed := range append(pkg.Bundles, stranger) {
			want := group.Filter(order.Entries, func(e *catalog.Entry) bool { return e.EdgeFrom(installed) != "" })
			if got := order.Successors(installed); !slices.Equal(got, want) {
				t.Fatalf("%s %s has %d successors, want %d", installed.Name, installed.Version, len(got), len(want))
			}
			found += len(want)

			every := func(b *catalog.Bundle) []*catalog.Bundle {
				return group.Map(order.Successors(b), func(e *catalog.Entry) *catalog.Bundle { return e.Bundle })
			}
			start := []*catalog.Bundle{installed}
			if got, want := Closure(start, order.NewSuccessors()), Closure(start, every); !slices.Equal(got, want) {
				t.Fatalf("%s %s reaches %d bundles, want %d", installed.Name, installed.Version, len(got), len(want))
			}
		}
	}
	if found == 0 {
		t.Fatal("no edges were generated")
	}
}
