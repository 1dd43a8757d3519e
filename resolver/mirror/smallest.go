package mirror

import (
	"cmp"
	"context"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/internal/group"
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
	Stage         int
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
// Failing that, it is the smallest of those that give the most plans.
func Smallest(ctx context.Context, clusters []*Cluster) (*Set, error) {
	demands, err := demandsOf(clusters)
	if err != nil {
		return nil, err
	}
	s := &search{clusters: clusters, demands: demands, widths: map[string]width{}, provided: map[string]bool{}}
	var best *Set
	for {
		set, suspects, err := s.try(ctx)
		if err != nil {
			return nil, err
		}
		if best == nil || len(set.Unproved) < len(best.Unproved) {
			best = set
		}
		if len(set.Unproved) == 0 || !s.grow(suspects) && !s.grow(packagesOf(set.Unproved)) {
			return best, nil
		}
	}
}

// A search is the state of Smallest.
type search struct {
	clusters []*Cluster
	demands  []demand
	widths   map[string]width
	// provided has the packages of which every release has its dependencies among the demands.
	provided map[string]bool
}

// try returns the set as it is now, and the packages at which plans on it go astray.
func (s *search) try(ctx context.Context) (set *Set, suspects []string, err error) {
	set = &Set{}
	entries := map[string]*imageset.Operator{}
	for _, ofImage := range group.By(s.demands, func(d demand) string { return d.image }) {
		entry := entryFor(ofImage, s.widths)
		entries[entry.Catalog], set.Operators = entry, append(set.Operators, entry)
	}
	attempts, err := planOnMirror(ctx, s.clusters, func(i int, at slot) *imageset.Operator { return entries[s.clusters[i].Images[at.stage][at.catalog]] })
	if err != nil {
		return nil, nil, err
	}
	var kept []*catalog.Catalog
	for i, c := range s.clusters {
		if same, packages := compare(c.Plan, attempts[i].outcome); !same {
			set.Unproved, suspects = append(set.Unproved, c), append(suspects, packages...)
		}
		for _, stage := range attempts[i].mirrored.Stages {
			kept = append(kept, stage.Catalogs...)
		}
		set.Forbidden = append(set.Forbidden, c.forbidden(attempts[i].mirrored)...)
	}
	set.count(bundlesIn(group.Distinct(kept)), s.demands)
	return set, suspects, nil
}

// grow widens some packages, and reports whether it could. Past the widest it starts again with
// their dependencies, since a release that no plan installs can still decide what OLM offers.
func (s *search) grow(packages []string) bool {
	packages = group.Distinct(packages)
	narrow := group.Filter(packages, func(name string) bool { return s.widths[name] < everything })
	for _, name := range narrow {
		s.widths[name]++
	}
	if len(narrow) > 0 {
		return true
	}
	lacking := group.Filter(packages, func(name string) bool { return !s.provided[name] })
	for _, name := range lacking {
		s.widths[name], s.provided[name] = arrivals, true
		s.demands = append(s.demands, providersOf(s.clusters, name)...)
	}
	return len(lacking) > 0
}

func packagesOf(clusters []*Cluster) []string {
	var names []string
	for _, c := range clusters {
		names = append(names, group.Map(c.Plan.Operators, func(op *plan.Operator) string { return op.Package })...)
	}
	return names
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
					all = append(all, Forbidden{c, s.stage, from, cmp.Or(onMirror, inWhole).Bundle, onMirror == nil})
				}
			}
		}
	}
	return all
}
