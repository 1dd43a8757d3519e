package index

import (
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
)

var versionInName = regexp.MustCompile(`(^v|[-_.]v?)?\d+(\.\d+|\.[xyz]\b)*`)

// ChannelKind returns a channel's name without its version: "stable" for stable, stable-3.9, stable-v4 and 3.x-stable.
func ChannelKind(name string) string {
	return strings.Trim(versionInName.ReplaceAllString(name, ""), "-_.")
}

// SameKind reports whether the names of two channels differ only in their versions.
func SameKind(a, b string) bool { return ChannelKind(a) == ChannelKind(b) }

// Oddness says how badly a channel suits someone who leaves another. It is 0 at best.
// Someone on stable-4.16 has chosen to stay on a minor, so stable-4.17 suits them better than
// stable does, and that better than a channel which is deprecated or of another kind.
func Oddness(from string, to *catalog.Channel) int {
	oddness := 0
	switch {
	case !SameKind(from, to.Name):
		oddness = 2
	case versionInName.MatchString(from) != versionInName.MatchString(to.Name):
		oddness = 1
	}
	if to.Deprecation != "" {
		oddness += 2
	}
	return oddness
}

// Strands reports whether an installed bundle is not the channel's head, and has no edge that leads on.
// A channel that OLM cannot rank strands nothing: it has a worse fault.
func (o *Order) Strands(installed *catalog.Bundle) bool {
	return o.Head() != nil && o.Head().Name != installed.Name && o.WayOut(installed) == nil
}

// Strands reports whether an installed bundle is not the Head of a selection, and has no edge in any of its channels.
func (x *Index) Strands(s Selection, installed *catalog.Bundle) bool {
	head := x.Head(s, installed)
	leadsOn := func(o *Order) bool { return o.WayOut(installed) != nil }
	return head != nil && head.Name != installed.Name && !slices.ContainsFunc(x.Orders(s), leadsOn)
}

// CompareHeads orders two channels that have heads, the older first.
func CompareHeads(a, b *Order) int { return catalog.CompareBundles(a.Head().Bundle, b.Head().Bundle) }

// IsAhead reports whether a channel has a newer head than another.
func (o *Order) IsAhead(other *Order) bool {
	return o.Head() != nil && other.Head() != nil && o.Head().Bundle.NewerThan(other.Head().Bundle)
}

// DeadEnd tells whether the users of a channel, whose upgrades end at a bundle, can go no further
// although other channels are ahead: none of those has an edge from it. If so it returns those
// channels, in the order in which they are worth an edge: of the same kind first, and then the nearest.
func (x *Index) DeadEnd(pkg *catalog.Package, own *Order, end *catalog.Bundle) []*Order {
	ahead := slices.DeleteFunc(x.Ranked(pkg, own.generation), func(o *Order) bool { return !o.IsAhead(own) })
	if slices.ContainsFunc(ahead, func(o *Order) bool { return o.Next(end) != nil }) {
		return nil
	}
	slices.SortStableFunc(ahead, CompareHeads)
	kind := ChannelKind(own.Channel.Name)
	var akin, others []*Order
	for _, o := range ahead {
		if ChannelKind(o.Channel.Name) == kind {
			akin = append(akin, o)
		} else {
			others = append(others, o)
		}
	}
	return append(akin, others...)
}
