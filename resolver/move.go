package resolver

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Move is what it takes to move one operator from OLM v0 to OLM v1, at the release that it has.
type Move struct {
	// Unfinished names the InstallPlans to wait for.
	Unfinished []string
	// Channel and Version are those to give the extension.
	Channel, Version string
	// Adopt has the objects that outlast the CSV. Where a CRD's name is not known, it has KIND.GROUP.
	Adopt []lifecycle.Object
	// Partial is set where the bundle's manifests are not at hand, so that Adopt has only its CRDs.
	Partial bool

	// Config has the keys of the Subscription's spec.config, which is lost.
	Config []string
	// Deleted has the objects that go with the CSV. It is nil where those are not known.
	Deleted []cluster.Object
	// Converted names the CRDs that have no conversion in between.
	Converted []string
}

// moveOf returns the move of an operator whose installed release is in a catalog.
func moveOf(e *lifecycle.Engine, s *lifecycle.State, namespace string, release *catalog.Bundle) *Move {
	ns := s.Namespace(namespace)
	m := &Move{Version: solve.VersionPin(release), Partial: !fit.ListsManifests(release)}
	var followed string
	if sub := ns.Subscription(release.Package); sub != nil {
		followed, m.Config = sub.Channel, sub.Config
	}
	m.Channel = channelWith(e.Index, release, followed)
	m.Unfinished = ns.PlansInstalling(release.Name)
	if csv := ns.CSV(release.Name); csv != nil {
		m.Deleted, m.Converted = csv.Owns, csv.Converts
	}

	for _, kind := range group.Distinct(e.Library.CustomKinds(release)) {
		if crd := s.CRDOf(catalog.API{Group: kind.Group, Kind: kind.Kind}); crd != nil {
			kind.CRD = cmp.Or(kind.CRD, crd.Name)
		}
		m.Adopt = append(m.Adopt, lifecycle.Object{Kind: fit.CRDKind, Name: kind.String()})
	}
	for _, o := range e.Library.ObjectsV1(release) {
		if o.Kind != fit.CRDKind && fit.OutlivesCSV(o.Kind) {
			m.Adopt = append(m.Adopt, lifecycle.ObjectIn(namespace, o))
		}
	}
	return m
}

// channelWith returns a channel that lists a release: the one that is followed now if it can, or else the default one if it can.
func channelWith(x *index.Index, release *catalog.Bundle, followed string) string {
	var names []string
	for _, listing := range x.Listings(index.Selection{Package: release.Package}) {
		for _, channel := range x.ChannelsByHead(listing.Package) {
			if channel.Entry(release.Name) != nil {
				names = append(names, channel.Name)
			}
		}
	}
	if slices.Contains(names, followed) {
		return followed
	}
	return cmp.Or(names...)
}
