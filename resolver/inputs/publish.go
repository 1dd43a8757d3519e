package inputs

import (
	"errors"
	"slices"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/publish"
)

// Publish loads a bundle directory, and the catalogs and templates that a check with the same arguments would.
func (r *Reader) Publish(dir, image string, at load.Placement, a CheckArgs) (in publish.Input, err error) {
	if image == "" {
		return in, errors.New("give --image, with the reference under which the bundle's image is published")
	}
	if slices.ContainsFunc(a.Paths, IsMirrorSet) {
		return in, errors.New("a mirror set takes no release: give the PATH of a catalog, a template or a repository")
	}
	set := r.newSet(load.Options{Manifests: true, Compress: true}, new(cluster.Profile))
	if in.Release, err = set.Release(dir, image, at); err != nil {
		return in, err
	}
	if in.Check, err = r.Check(a); err != nil {
		return in, err
	}
	in.FailOn = a.Config.FailOn
	in.Around, err = r.TargetsAround(in.Check, []string{in.Release.Bundle.Package})
	return in, err
}
