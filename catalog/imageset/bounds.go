package imageset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/olmsim/olmsim/catalog"
)

// Bounds limits the versions of a channel. Either may be empty.
type Bounds struct {
	Min string `yaml:"minVersion,omitempty"`
	Max string `yaml:"maxVersion,omitempty"`
}

// IsZero reports whether there is neither bound.
func (b Bounds) IsZero() bool { return b.Min == "" && b.Max == "" }

func (b Bounds) String() string {
	var parts []string
	if b.Min != "" {
		parts = append(parts, "minVersion "+b.Min)
	}
	if b.Max != "" {
		parts = append(parts, "maxVersion "+b.Max)
	}
	return strings.Join(parts, " and ")
}

// exact reports whether the bounds ask for one bundle, and not for a range.
func (b Bounds) exact() bool { return b.Min != "" && b.Min == b.Max }

// A span is Bounds as versions. One that is absent is nil.
type span struct {
	min, max *semver.Version
	// maxNumbers is how many numbers the maxVersion has. Any value will do for those that it leaves out.
	maxNumbers int
}

func (b Bounds) span() span {
	// Reading has refused the bounds that do not parse.
	lowest, _ := semver.NewVersion(b.Min)
	highest, _ := semver.NewVersion(b.Max)
	numbers, _, _ := strings.Cut(strings.ReplaceAll(b.Max, "+", "-"), "-")
	return span{lowest, highest, strings.Count(numbers, ".") + 1}
}

func versionOf(b *catalog.Bundle) *semver.Version {
	var pre []string
	for _, part := range b.Version.Pre {
		pre = append(pre, part.String())
	}
	return semver.New(b.Version.Major, b.Version.Minor, b.Version.Patch, strings.Join(pre, "."), "")
}

func isPrerelease(v *semver.Version) bool { return v != nil && v.Prerelease() != "" }

// contains takes a pre-release only if one of the bounds is one too.
func (s span) contains(b *catalog.Bundle) bool {
	return s.between(b) && (len(b.Version.Pre) == 0 || isPrerelease(s.min) || isPrerelease(s.max))
}

// lastStrictMinor is the last release of oc-mirror for which containsStrictly holds.
var lastStrictMinor = semver.MustParse("4.19")

// containsStrictly takes a pre-release only if each of the bounds is one too.
func (s span) containsStrictly(b *catalog.Bundle) bool {
	isRelease := func(v *semver.Version) bool { return v != nil && !isPrerelease(v) }
	return s.between(b) && (len(b.Version.Pre) == 0 || !isRelease(s.min) && !isRelease(s.max))
}

func (s span) between(b *catalog.Bundle) bool {
	v := versionOf(b)
	return (s.min == nil || !v.LessThan(s.min)) && !s.isAbove(v)
}

func (s span) isAbove(v *semver.Version) bool {
	switch {
	case s.max == nil:
		return false
	case s.maxNumbers == 1:
		return v.Major() > s.max.Major()
	case s.maxNumbers == 2:
		return cmp.Or(cmp.Compare(v.Major(), s.max.Major()), cmp.Compare(v.Minor(), s.max.Minor())) > 0
	}
	return v.GreaterThan(s.max)
}

// AtMost reports whether a bundle is not above the maxVersion.
func (b Bounds) AtMost(bundle *catalog.Bundle) bool { return !b.span().isAbove(versionOf(bundle)) }

// equals returns the bundles of a package that exact bounds may pick. Build metadata plays no part.
func (b Bounds) equals(pkg *catalog.Package) []*catalog.Bundle {
	wanted := b.span().min
	return slices.DeleteFunc(slices.Clone(pkg.Bundles), func(each *catalog.Bundle) bool {
		return wanted == nil || !versionOf(each).Equal(wanted)
	})
}

// stretch returns the entries of a channel that a range keeps, in the channel's order.
//
// Walking the replaces chain from its oldest end, an entry contributes if it, or an entry that it
// skips, is in range and was not counted before. All from the first to the last that contributes
// stay, in range or not, with those of their skips that are in range.
func stretch(c *catalog.Channel, contains func(*catalog.Bundle) bool) []*catalog.Entry {
	inRange := map[string]bool{}
	for _, e := range c.Entries {
		inRange[e.Name] = contains(e.Bundle)
	}
	chain, _ := c.Walk()
	slices.Reverse(chain)
	first, last := len(chain), -1
	counted := map[string]bool{}
	for i, e := range chain {
		for _, name := range append([]string{e.Name}, e.Skips...) {
			if inRange[name] && !counted[name] {
				counted[name] = true
				first, last = min(first, i), i
			}
		}
	}
	kept := map[string]bool{}
	for i := first; i <= last; i++ {
		kept[chain[i].Name] = true
		for _, name := range chain[i].Skips {
			kept[name] = kept[name] || inRange[name]
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e *catalog.Entry) bool { return !kept[e.Name] })
}
