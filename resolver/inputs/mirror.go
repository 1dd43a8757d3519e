package inputs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/load/image"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/resolver/mirror"
	"github.com/olmsim/olmsim/resolver/plan"
)

// sourceImage returns the image that oc-mirror must read for a catalog that a cluster knows by some
// image. If the cluster has it from a mirror, that is the original, or "" where it cannot be told.
// An image that was given by a flag may be the user's own, on the mirror's host.
func sourceImage(reference string, given bool, object source.Served, on source.Cluster) (_ string, onMirror bool) {
	switch originals := on.Originals(reference); len(originals) {
	case 0:
	case 1:
		return originals[0], true
	default:
		return "", true
	}
	host, _, _ := strings.Cut(reference, "/")
	isMirrorHost := slices.ContainsFunc(on.Mirrors, func(rule image.Mirror) bool {
		return slices.ContainsFunc(rule.Mirrors, func(location string) bool { return strings.HasPrefix(location+"/", host+"/") })
	})
	repository, _ := imageset.SplitImage(reference)
	own, _ := imageset.SplitImage(object.Image)
	writtenByOcMirror := strings.HasPrefix(object.Name, "cs-") || strings.HasPrefix(object.Name, "cc-")
	if !given && reference != "" && repository == own && (isMirrorHost || writtenByOcMirror) {
		return "", true
	}
	return reference, false
}

// noteMirrored says which catalogs are read from the cluster's mirror, for a question that needs them whole.
func (r *Reader) noteMirrored(all []source.Source, on source.Cluster) {
	for _, src := range all {
		reference, isImage := load.Reference(source.Expand(src.Path, on.Minor))
		if originals := on.Originals(reference); isImage && len(originals) > 0 {
			r.note(fmt.Sprintf("catalog %s is read from the cluster's mirror, which may lack much of what oc-mirror will read; give %[1]s=%s for the whole",
				src.Name, originals[0]))
		}
	}
}

// Mirrored returns a cluster with the images that its catalogs are mirrored from.
func (r *Reader) Mirrored(name string, in plan.Input, p *plan.Plan) *mirror.Cluster {
	m := &mirror.Cluster{Name: name, Input: in, Plan: p}
	on := ClusterOf(in.Stages[0].Profile, r.OLM)
	for stage := range in.Stages {
		images := make([]string, len(in.Sources))
		for i, src := range in.Sources {
			given := slices.ContainsFunc(r.Catalogs.Images, func(text string) bool { return strings.HasPrefix(text, src.Name+"=") })
			// The plan does not switch a catalog that stays the same, so the cluster needs no later image of it.
			if stays := stage > 0 && in.Stages[stage].Catalogs[i] == in.Stages[stage-1].Catalogs[i]; stays && !given {
				images[i] = m.Images[stage-1][i]
				continue
			}
			if stage >= len(src.Images) {
				continue
			}
			var onMirror bool
			images[i], onMirror = sourceImage(src.Images[stage], given, source.Served{Name: src.Object.Name, Image: src.Object.Image}, on)
			if original, _ := imageset.SplitImage(images[i]); onMirror && original != "" {
				r.note(fmt.Sprintf("the cluster has catalog %s from a mirror, whose source is %s by its mirror rules; --catalog-image names another", src.Name, original))
			}
		}
		m.Images = append(m.Images, images)
	}
	return m
}
