package imageset

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

// Everything is the bounds that leave no version out.
var Everything = Bounds{Min: "0.0.0-0"}

// Kept returns the entries of a channel that some bounds keep, or none if there is any problem with that.
func (b Bounds) Kept(pkg *catalog.Package, c *catalog.Channel) []*catalog.Entry {
	f := &filtering{selection: &Package{Bounds: b}, pkg: pkg}
	if part := f.channel(c, true); part != nil && len(f.problems) == 0 {
		return part.Entries
	}
	return nil
}

// Cover returns the bounds that keep the fewest entries of a channel, among those that keep all the
// wanted bundles, leave a valid catalog, and leave nothing to chance. Failing those, it is Everything.
func Cover(pkg *catalog.Package, c *catalog.Channel, wanted []*catalog.Bundle) Bounds {
	return Bounds{}.cover(pkg, c, wanted)
}

// cover is Cover for a channel that has the bounds b now. Among equals it prefers those that have
// a maxVersion if b has one, and otherwise those that go on to take new releases.
func (b Bounds) cover(pkg *catalog.Package, c *catalog.Channel, wanted []*catalog.Bundle) Bounds {
	if len(wanted) == 0 {
		return Bounds{}
	}
	best, fewest := Everything, len(c.Entries)+1
	all := candidates(wanted)
	alike := group.Filter(all, func(each Bounds) bool { return (each.Max == "") == (b.Max == "") })
	for _, bounds := range group.Distinct(append(alike, all...)) {
		kept := group.Map(bounds.Kept(pkg, c), func(e *catalog.Entry) string { return e.Name })
		lacks := slices.ContainsFunc(wanted, func(each *catalog.Bundle) bool { return !slices.Contains(kept, each.Name) })
		if !lacks && len(kept) < fewest {
			best, fewest = bounds, len(kept)
		}
	}
	return best
}

// candidates returns the bounds worth trying, the plainest first.
func candidates(wanted []*catalog.Bundle) []Bounds {
	lowest := versionOf(slices.MinFunc(wanted, catalog.CompareBundles))
	highest := versionOf(slices.MaxFunc(wanted, catalog.CompareBundles))
	// A bound that ends in -0 lets pre-releases in, and is lower than any other of its version.
	withPrereleases := fmt.Sprintf("%d.%d.%d-0", lowest.Major(), lowest.Minor(), lowest.Patch())
	justAbove := fmt.Sprintf("%d.%d.%d-0", highest.Major(), highest.Minor(), highest.Patch()+1)

	var all []Bounds
	for _, upper := range []string{"", highest.String(), justAbove} {
		for _, lower := range []string{lowest.String(), withPrereleases} {
			all = append(all, Bounds{lower, upper})
		}
	}
	// Where the lowest shares its version with another bundle, these still keep both and no pre-release.
	return append(all, Bounds{lowest.String(), highest.IncPatch().String()}, Bounds{Max: highest.String()})
}
