package mirror

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
)

// A demand is what one cluster needs of one channel of one image.
type demand struct {
	image   string
	pkg     *catalog.Package
	channel *catalog.Channel
	// bundles are all that it runs from there. Arrivals lacks the one that it only upgrades from.
	bundles, arrivals []*catalog.Bundle
}

func demandsOf(clusters []*Cluster) ([]demand, error) {
	var demands []demand
	for _, c := range clusters {
		installed := map[*catalog.Bundle]bool{}
		for _, step := range c.Plan.Steps {
			for _, hop := range step.Hops {
				installed[hop.Bundle] = true
			}
		}
		for _, s := range c.slots() {
			whole, image := c.catalogAt(s), c.Images[s.stage][s.catalog]
			for _, held := range c.held(s) {
				if image == "" {
					return nil, &NoImageError{c, whole.Name}
				}
				pkg := whole.Package(held.Name)
				for _, channel := range held.Channels {
					d := demand{image, pkg, pkg.Channel(channel.Name), channel.Bundles, channel.Bundles}
					if arrivals := group.Filter(d.bundles, func(b *catalog.Bundle) bool { return installed[b] }); len(arrivals) > 0 {
						d.arrivals = arrivals
					}
					demands = append(demands, d)
				}
			}
		}
	}
	return demands, nil
}

// providersOf returns a demand for OLM's first choice for each requirement of a package's releases.
func providersOf(clusters []*Cluster, name string) []demand {
	var demands []demand
	done := map[*catalog.Package]bool{nil: true}
	for _, c := range clusters {
		for _, s := range c.slots() {
			own, catalogs := c.catalogAt(s), c.Input.Stages[s.stage].Catalogs
			pkg := own.Package(name)
			if done[pkg] {
				continue
			}
			done[pkg] = true
			x := index.New(catalogs...)
			for _, b := range pkg.Bundles {
				for _, need := range group.Filter(b.Requirements, func(need *catalog.Requirement) bool { return need.Invalid == nil }) {
					offer := bestOffer(x, own, need)
					if i := slices.Index(catalogs, offer.Catalog); i >= 0 && c.Images[s.stage][i] != "" {
						wanted := []*catalog.Bundle{offer.Bundle}
						demands = append(demands, demand{c.Images[s.stage][i], offer.Package, offer.Channel, wanted, wanted})
					}
				}
			}
		}
	}
	return demands
}

// entryFor returns the entry that meets the demands on one image.
func entryFor(demands []demand, widths map[string]width) *imageset.Operator {
	entry := &imageset.Operator{Catalog: demands[0].image}
	for _, ofPackage := range group.By(demands, func(d demand) string { return d.pkg.Name }) {
		entry.Packages = append(entry.Packages, selectionFor(ofPackage, widths[ofPackage[0].pkg.Name]))
	}
	slices.SortFunc(entry.Packages, func(a, b *imageset.Package) int { return cmp.Compare(a.Name, b.Name) })
	return entry
}

func selectionFor(demands []demand, w width) *imageset.Package {
	pkg := demands[0].pkg
	p := &imageset.Package{Name: pkg.Name}
	if w == everything || pkg.Broken() {
		p.Bounds = imageset.Everything
		return p
	}
	for _, ofChannel := range group.By(demands, func(d demand) string { return d.channel.Name }) {
		p.Channels = append(p.Channels, &imageset.Channel{Name: ofChannel[0].channel.Name, Bounds: boundsFor(ofChannel, w)})
	}
	switch {
	case p.Channel(pkg.DefaultChannel) != nil:
	case w == channels: // A subscription with no channel follows the default, and so does a dependency.
		p.Channels = append(p.Channels, &imageset.Channel{Name: pkg.DefaultChannel})
	default:
		p.DefaultChannel = p.Channels[len(p.Channels)-1].Name
	}
	return p
}

func boundsFor(demands []demand, w width) imageset.Bounds {
	pkg, channel := demands[0].pkg, demands[0].channel
	var all, arriving []*catalog.Bundle
	for _, d := range demands {
		all, arriving = append(all, d.bundles...), append(arriving, d.arrivals...)
	}
	wide := imageset.Cover(pkg, channel, all)
	switch w {
	case arrivals:
		extras := func(bounds imageset.Bounds) int {
			isExtra := func(e *catalog.Entry) bool {
				return !slices.ContainsFunc(all, func(b *catalog.Bundle) bool { return b.Name == e.Name })
			}
			return len(group.Filter(bounds.Kept(pkg, channel), isExtra))
		}
		if narrow := imageset.Cover(pkg, channel, arriving); extras(narrow) < extras(wide) {
			return narrow
		}
		return wide
	case paths:
		return wide
	default:
		return imageset.Everything
	}
}
