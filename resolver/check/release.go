package check

import (
	"iter"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/fit"
	"github.com/olmsim/olmsim/internal/manifest/crd"
	"github.com/olmsim/olmsim/resolver/check/internal/crdvalidation"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// A release is a bundle with what its manifests hold.
type release struct {
	*catalog.Bundle
	objects *fit.Manifests
	access  access
}

const manifestsAtHand = "manifests (see --bundles and --pull)"

// A library remembers what a check has read from manifests, for all its targets and their bases.
type library struct {
	fit.Library
	releases map[*catalog.Bundle]*release
	refusals map[*crd.CRD][]crdvalidation.Refusal
}

func newLibrary() *library {
	return &library{releases: map[*catalog.Bundle]*release{}, refusals: map[*crd.CRD][]crdvalidation.Refusal{}}
}

func (l *library) release(b *catalog.Bundle) *release {
	if l.releases[b] == nil {
		l.releases[b] = &release{Bundle: b, objects: l.Manifests(b), access: readAccess(b)}
	}
	return l.releases[b]
}

// releases yields the bundles whose manifests were loaded, and notes how many were not.
func (p *pass) releases() iter.Seq[*release] {
	return func(yield func(*release) bool) {
		for _, b := range p.bundlesWith(manifestsAtHand, fit.HasManifests) {
			if !yield(p.library.release(b)) {
				return
			}
		}
	}
}

// servers returns the clusters to judge a bundle's manifests by: those given, less the ones whose
// catalogs would not list it, or else the newest that it is meant for.
func (p *pass) servers(b *catalog.Bundle) []*cluster.Cluster {
	if len(p.Clusters) == 0 || p.Clusters[0].Minor() == "" {
		return []*cluster.Cluster{cluster.Newest(b)}
	}
	return slices.DeleteFunc(slices.Clone(p.Clusters), func(on *cluster.Cluster) bool { return unlisted(on.Fit(b)) })
}

func unlisted(f cluster.Fit) bool {
	return slices.ContainsFunc(f.Reasons, func(r cluster.Reason) bool { return r.Unlisted })
}
