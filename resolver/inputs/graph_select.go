package inputs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/graph"
)

// nothingSelected says which of the package, the channel and the bundle is unknown.
func nothingSelected(catalogs []*catalog.Catalog, options graph.Options) error {
	var packages, channels []string
	for _, c := range catalogs {
		for _, pkg := range c.Packages {
			packages = append(packages, pkg.Name)
			for _, channel := range pkg.Channels {
				if options.Package == "" || options.Package == pkg.Name {
					channels = append(channels, channel.Name)
				}
			}
		}
	}
	packageExists := options.Package == "" || slices.Contains(packages, options.Package)
	channelExists := options.Channel == "" || slices.Contains(channels, options.Channel)
	switch nearest := phrase.DidYouMean(options.Channel, channels); {
	case options.From != "" && packageExists && channelExists:
		if known := bundleNames(catalogs); !slices.Contains(known, options.From) {
			if _, err := semver.ParseTolerant(options.From); err == nil && options.Package == "" && len(group.Distinct(packages)) > 1 {
				return fmt.Errorf("--from %s: there are several packages, so give --package too, or the bundle's name", options.From)
			}
			return fmt.Errorf("--from: unknown bundle %q%s", options.From, phrase.DidYouMean(options.From, known))
		}
		return fmt.Errorf("no channel that is asked for lists %s, or has an edge out of it", options.From)
	case leftOut(catalogs, options):
		return fmt.Errorf("the mirror set keeps nothing of %s", strings.Trim(options.Package+"/"+options.Channel, "/"))
	case options.Package == "":
		return fmt.Errorf("no package has a channel %q%s", options.Channel, nearest)
	case slices.Contains(packages, options.Package):
		return fmt.Errorf("package %s has no channel %q%s", options.Package, options.Channel, nearest)
	}
	return fmt.Errorf("unknown package %q%s", options.Package, phrase.DidYouMean(options.Package, packages))
}

// leftOut reports whether the package and the channel that are asked for exist outside the mirror.
func leftOut(catalogs []*catalog.Catalog, options graph.Options) bool {
	isAskedFor := func(pkg *catalog.Package) bool {
		return (options.Package == "" || options.Package == pkg.Name) && (options.Channel == "" || pkg.Channel(options.Channel) != nil)
	}
	return slices.ContainsFunc(catalogs, func(c *catalog.Catalog) bool {
		return c.Unfiltered != nil && slices.ContainsFunc(c.Unfiltered.Packages, isAskedFor)
	})
}

// bundleNames has those that a mirror set leaves out too, since a cluster may have them.
func bundleNames(catalogs []*catalog.Catalog) []string {
	var names []string
	for _, c := range catalogs {
		for _, pkg := range cmp.Or(c.Unfiltered, c).Packages {
			names = append(names, group.Map(pkg.Bundles, func(b *catalog.Bundle) string { return b.Name })...)
		}
	}
	return names
}

// markInstalled adds what the profile has installed to what the options name.
func (r *Reader) markInstalled(options *graph.Options, p *cluster.Profile, catalogs []*catalog.Catalog) error {
	for _, name := range options.Installed {
		if known := bundleNames(catalogs); !slices.Contains(known, name) {
			return fmt.Errorf("--installed: unknown bundle %q%s", name, phrase.DidYouMean(name, known))
		}
	}
	for _, installed := range p.Installed {
		if r.Namespace == "" || r.Namespace == installed.Namespace {
			options.Installed = append(options.Installed, installed.Bundle)
		}
	}
	for _, e := range p.Extensions {
		if e.Installed != nil && (r.Namespace == "" || r.Namespace == e.Namespace) {
			options.Installed = append(options.Installed, e.Installed.Bundle)
		}
	}
	return nil
}
