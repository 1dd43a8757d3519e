package catalog

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
)

// Edges finds the versions in a range by bisection. Testing each one must give the same.
func TestEdgesAgreeWithTestingEveryPair(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	version := func() string { return pick("0.", "1.", "2.") + pick("0.", "1.") + pick("0", "1", "0-rc.1", "0+b") }
	total := 0
	for range 500 {
		c := &Channel{}
		for i := range 8 {
			var terms []string
			for range 1 + random.IntN(3) {
				terms = append(terms, pick(">", ">=", "<", "<=", "", "!", ">= ", "< ", "1.0.0 || <")+pick(version(), version(), "1.x", "1.1.x"))
			}
			r, err := ParseRange(strings.Join(terms, " "))
			if err != nil {
				t.Fatal(err)
			}
			name := fmt.Sprint(i)
			c.Entries = append(c.Entries, &Entry{Name: name, SkipRange: r, Bundle: &Bundle{Name: name, Version: semver.MustParse(version())}})
		}
		found := map[Edge]bool{}
		for _, e := range c.Edges() {
			found[e] = true
			total++
		}
		for _, to := range c.Entries {
			for _, from := range c.Entries {
				if found[Edge{from, to, EdgeSkipRange}] != (to.EdgeFrom(from.Bundle) == EdgeSkipRange) {
					t.Fatalf("%s in %q", from.Bundle.Version, to.SkipRange)
				}
			}
		}
	}
	if total == 0 {
		t.Fatal("no edges were generated")
	}
}

func TestRangeWithEmptyAlternativeIsRefused(t *testing.T) {
	for _, text := range []string{"", "1.0.0 || || 2.0.0", "1.0.0 || 1 || 2.0.0", "*", "~1.2"} {
		if r, err := ParseRange(text); err == nil || r.Contains(semver.MustParse("3.0.0")) {
			t.Errorf("%q was accepted", text)
		}
	}
}
