// Package explain names bundles, with runs of versions folded into ranges, and words a conflict as a
// short chain of sentences.
//
// Nothing in it is promised.
package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Name gives a bundle as people say it: "app 1.2.0".
func Name(b *catalog.Bundle) string {
	if b.Package == "" {
		return b.Name
	}
	return b.Package + " " + b.VersionString()
}

// Names gives bundles by package, with runs of versions folded: "app 1.0.0 to 1.4.0 and db 2.0.0".
// The catalogs tell which versions lie between two others.
func Names(catalogs []*catalog.Catalog, bundles []*catalog.Bundle, join func([]string) string) string {
	var parts []string
	for _, alike := range group.By(bundles, func(b *catalog.Bundle) string { return cmp.Or(b.Package, b.Name) }) {
		if alike[0].Package == "" {
			parts = append(parts, alike[0].Name)
		} else {
			parts = append(parts, alike[0].Package+" "+versions(catalogs, alike, join))
		}
	}
	return join(phrase.Few(parts, 6))
}

// maxRuns is how many stretches of versions are named before they are only counted.
const maxRuns = 4

// versions folds the versions of bundles of one package. "A to B" always means every version
// between them that any catalog has.
func versions(catalogs []*catalog.Catalog, bundles []*catalog.Bundle, join func([]string) string) string {
	if len(bundles) == 1 {
		return join([]string{bundles[0].VersionString()})
	}
	wanted := map[string]bool{}
	for _, b := range bundles {
		wanted[b.VersionString()] = true
	}
	all := slices.Clone(bundles)
	for _, c := range catalogs {
		if pkg := c.Package(bundles[0].Package); pkg != nil {
			all = append(all, pkg.Bundles...)
		}
	}
	slices.SortFunc(all, catalog.CompareBundles)
	var ordered []string
	for _, b := range all {
		ordered = append(ordered, b.VersionString())
	}
	var runs, run, named []string
	for _, v := range append(slices.Compact(ordered), "") {
		switch {
		case wanted[v]:
			run, named = append(run, v), append(named, v)
		case len(run) > 2:
			runs, run = append(runs, run[0]+" to "+run[len(run)-1]), nil
		default:
			runs, run = append(runs, run...), nil
		}
	}
	if len(runs) > maxRuns {
		return fmt.Sprintf("(%d versions from %s to %s)", len(named), named[0], named[len(named)-1])
	}
	return join(runs)
}

// A namer names the offers of one conflict. It says where an offer comes from only if a namesake
// from elsewhere plays another part.
type namer struct {
	catalogs   []*catalog.Catalog
	namesakes  map[string][]index.Offer
	perPackage map[string]int
}

func newNamer(catalogs []*catalog.Catalog, offers []index.Offer) namer {
	n := namer{catalogs, map[string][]index.Offer{}, map[string]int{}}
	for _, o := range offers {
		if name := Name(o.Bundle); !slices.Contains(n.namesakes[name], o) {
			n.namesakes[name] = append(n.namesakes[name], o)
			n.perPackage[o.Bundle.Package]++
		}
	}
	return n
}

func (n namer) mentions(o index.Offer) bool { return slices.Contains(n.namesakes[Name(o.Bundle)], o) }

// list names offers, and returns how many things it has named.
func (n namer) list(offers []index.Offer, join func([]string) string) (string, int) {
	listed := map[index.Offer]bool{}
	onlyInstalled := true
	for _, o := range offers {
		listed[o], onlyInstalled = true, onlyInstalled && o.Installed()
	}
	format := func(o index.Offer) string {
		namesakes := n.namesakes[Name(o.Bundle)]
		all := !slices.ContainsFunc(namesakes, func(other index.Offer) bool { return !listed[other] })
		allInCatalogs := !slices.ContainsFunc(namesakes, func(other index.Offer) bool { return !listed[other] && !other.Installed() })
		switch {
		case o.Installed() && (!all || onlyInstalled):
			return "installed"
		case all || allInCatalogs && len(n.catalogs) == 1:
			return ""
		}
		return " from " + o.Catalog.Name
	}
	var parts []string
	distinct := map[string]bool{}
	for _, alike := range group.By(offers, format) {
		origin := format(alike[0])
		var bundles []*catalog.Bundle
		for _, o := range alike {
			bundles, distinct[origin+Name(o.Bundle)] = append(bundles, o.Bundle), true
		}
		if names := Names(n.catalogs, bundles, join); origin == "installed" {
			parts = append(parts, "the installed "+names)
		} else {
			parts = append(parts, names+origin)
		}
	}
	return join(parts), len(distinct)
}
