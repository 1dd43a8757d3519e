package mirror

import (
	"cmp"
	"context"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/imageset"
	"github.com/olmsim/olmsim/resolver/plan"
)

// Set is a mirror set that was made for some plans.
type Set struct {
	Operators []*imageset.Operator
	// AdditionalImages are those of installed bundles that the catalogs' entries leave out.
	AdditionalImages []string
	// Held is what oc-mirror copies under it, beside the catalogs themselves.
	Held Images
	// Forbidden is what the plans must not install.
	Forbidden []Forbidden
	// Unproved has the clusters whose plans do not come out the same on it.
	Unproved []*Cluster
}

// Forbidden is a release that OLM offers to a cluster which has to stay on the bundle From.
type Forbidden struct {
	Cluster       *Cluster
	From, Release *catalog.Bundle
	// KeptOut is set if the mirror has nothing to offer in its place either.
	KeptOut bool
}

// NoImageError says that a plan uses a catalog whose image is not known.
type NoImageError struct {
	Cluster *Cluster
	Catalog string
}

func (e *NoImageError) Error() string { return "oc-mirror needs the image of catalog " + e.Catalog }

// A width is how much of a package a set keeps. Each is tried only if the one before changes a plan.
type width int

const (
	// arrivals leaves out the bundle that a cluster already has, where that would bring others with it.
	arrivals width = iota
	paths
	channels
	everything
)

// Smallest returns the smallest set that it finds on which each cluster's plan comes out again.
func Smallest(ctx context.Context, clusters []*Cluster) (*Set, error) {
	demands, err := demandsOf(clusters)
	if err != nil {
		return nil, err
	}
	widths := map[string]width{}
	for {
		set := &Set{}
		entries := map[string]*imageset.Operator{}
		for _, ofImage := range group.By(demands, func(d demand) string { return d.image }) {
			entry := entryFor(ofImage, widths)
			entries[entry.Catalog], set.Operators = entry, append(set.Operators, entry)
		}
		attempts, err := planOnMirror(ctx, clusters, func(i int, s slot) *imageset.Operator { return entries[clusters[i].Images[s.stage][s.catalog]] })
		if err != nil {
			return nil, err
		}
		var kept []*catalog.Catalog
		var suspects []string
		for i, c := range clusters {
			if same, packages := compare(c.Plan, attempts[i].outcome); !same {
				set.Unproved, suspects = append(set.Unproved, c), append(suspects, packages...)
			}
			for _, stage := range attempts[i].mirrored.Stages {
				kept = append(kept, stage.Catalogs...)
			}
			set.Forbidden = append(set.Forbidden, c.forbidden(attempts[i].mirrored)...)
		}
		all := group.Map(demands, func(d demand) string { return d.pkg.Name })
		if len(set.Unproved) == 0 || !widen(widths, suspects) && !widen(widths, all) {
			set.count(bundlesIn(group.Distinct(kept)), demands)
			return set, nil
		}
	}
}

// widen reports whether any of the packages could be widened.
func widen(widths map[string]width, packages []string) bool {
	narrow := group.Filter(group.Distinct(packages), func(name string) bool { return widths[name] < everything })
	for _, name := range narrow {
		widths[name]++
	}
	return len(narrow) > 0
}

// count sets the images, given the bundles that the entries keep.
func (s *Set) count(kept []*catalog.Bundle, demands []demand) {
	inEntries := imagesOf(kept).All
	for _, d := range demands {
		kept = append(kept, d.bundles...)
	}
	s.Held = imagesOf(kept)
	s.AdditionalImages = group.Filter(s.Held.All, func(image string) bool {
		_, found := slices.BinarySearch(inEntries, image)
		return !found
	})
}

func bundlesIn(catalogs []*catalog.Catalog) []*catalog.Bundle {
	var bundles []*catalog.Bundle
	for _, c := range catalogs {
		for _, pkg := range c.Packages {
			bundles = append(bundles, pkg.Bundles...)
		}
	}
	return bundles
}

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

// forbidden returns what follows the places where the cluster's plan has to stop.
func (c *Cluster) forbidden(mirrored plan.Input) []Forbidden {
	var all []Forbidden
	for _, s := range c.slots() {
		for _, held := range c.held(s) {
			for _, channel := range group.Filter(held.Channels, func(channel plan.HeldChannel) bool { return channel.Capped }) {
				from := channel.Bundles[len(channel.Bundles)-1]
				inWhole := c.wayOut(c.catalogAt(s), channel.Name, from)
				onMirror := c.wayOut(mirrored.Stages[s.stage].Catalogs[s.catalog], channel.Name, from)
				if inWhole != nil {
					all = append(all, Forbidden{c, from, cmp.Or(onMirror, inWhole).Bundle, onMirror == nil})
				}
			}
		}
	}
	return all
}
