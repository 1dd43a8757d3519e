package fix

import (
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

// slips are the mistakes in a range that have one reading, and how each is put right.
var slips = []struct {
	pattern *regexp.Regexp
	meant   string
}{
	{regexp.MustCompile(`^\s*["'](.*)["']\s*$`), "$1"},                 // quotes within the quotes
	{regexp.MustCompile(`=([<>])`), "$1="},                             // =>1.0.0
	{regexp.MustCompile(`(^|[\s<>=|,])[vV](\d)`), "$1$2"},              // <v1.2.0
	{regexp.MustCompile(`(>=?\s*[\w.+-]+)\s*(?:,|&&)?\s*<`), "$1 <"},   // >=1.0.0, <2.0.0 and >=1.0.0<2.0.0
	{regexp.MustCompile(`((?:>=|<)\s*\d+)($|[\s|])`), "${1}.0$2"},      // <2, and so on to the next
	{regexp.MustCompile(`((?:>=|<)\s*\d+\.\d+)($|[\s|])`), "${1}.0$2"}, // <1.2, but not <=1.2, which may take in 1.2.1
}

// onlyReading returns the range that a text must have meant. One that parses stays as it is.
func onlyReading(text string) (string, bool) {
	if _, err := catalog.ParseRange(text); err == nil {
		return text, true
	}
	for _, slip := range slips {
		text = slip.pattern.ReplaceAllString(text, slip.meant)
	}
	_, err := catalog.ParseRange(text)
	return text, err == nil
}

// union returns a range with the versions of two. The first may be empty.
func union(old, more string) string {
	switch {
	case old == "" || covers(more, old):
		return more
	case covers(old, more):
		return old
	}
	return old + " || " + more
}

var boundInRange = regexp.MustCompile(`\d[\w.+-]*`)

// covers reports whether a range is sure to hold all that another does. Two ranges can start to
// differ only at one of their bounds, or just above it.
func covers(wide, narrow string) bool {
	if wide == narrow || strings.HasSuffix(wide, " || "+narrow) {
		return true
	}
	lowest := []semver.PRVersion{{IsNum: true}}
	probes := []semver.Version{{Pre: lowest}}
	for _, text := range boundInRange.FindAllString(wide+" "+narrow, -1) {
		bound, err := semver.Parse(text)
		if err != nil {
			return false // It has a wildcard.
		}
		above := bound
		if above.Pre = slices.Concat(bound.Pre, lowest); len(bound.Pre) == 0 {
			above.Patch++
		}
		probes = append(probes, bound, above)
	}
	a, _ := catalog.ParseRange(wide) // A bad one holds nothing.
	b, _ := catalog.ParseRange(narrow)
	return !slices.ContainsFunc(probes, func(v semver.Version) bool { return b.Contains(v) && !a.Contains(v) })
}

// rangeOf returns a range that holds some bundles, and no other version among all.
func rangeOf(bundles, all []*catalog.Bundle) string {
	bound := func(b *catalog.Bundle) string {
		text, _, _ := strings.Cut(b.Version.String(), "+")
		return text
	}
	wanted := map[string]bool{}
	for _, b := range bundles {
		wanted[bound(b)] = true
	}
	versions := slices.Compact(group.Map(slices.SortedFunc(slices.Values(slices.Concat(bundles, all)), catalog.CompareBundles), bound))
	var stretches []string
	for start := 0; start < len(versions); start++ {
		end := start
		for end < len(versions) && wanted[versions[end]] {
			end++
		}
		if end-start == 1 {
			stretches = append(stretches, "="+versions[start])
		} else if end > start {
			stretches = append(stretches, ">="+versions[start]+" <="+versions[end-1])
		}
		start = end
	}
	return strings.Join(stretches, " || ")
}
