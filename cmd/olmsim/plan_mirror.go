package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/mirror"
	"github.com/olmsim/olmsim/resolver/plan"
)

// sourceImage returns the image that oc-mirror must read for a catalog that a cluster knows by some
// image. If the cluster has it from a mirror, that is the original, or "" where it cannot be told.
// An image that was given by a flag may be the user's own, on the mirror's host.
func sourceImage(image string, given bool, object cluster.Catalog, on source.Cluster) (_ string, onMirror bool) {
	switch originals := on.Originals(image); len(originals) {
	case 0:
	case 1:
		return originals[0], true
	default:
		return "", true
	}
	host, _, _ := strings.Cut(image, "/")
	isMirrorHost := slices.ContainsFunc(on.Mirrors, func(rule cluster.ImageMirror) bool {
		return slices.ContainsFunc(rule.Mirrors, func(location string) bool { return strings.HasPrefix(location+"/", host+"/") })
	})
	repository, _ := imageset.SplitImage(image)
	own, _ := imageset.SplitImage(object.Image)
	writtenByOcMirror := strings.HasPrefix(object.Name, "cs-") || strings.HasPrefix(object.Name, "cc-")
	if !given && image != "" && repository == own && (isMirrorHost || writtenByOcMirror) {
		return "", true
	}
	return image, false
}

// noteMirrored says which catalogs are read from the cluster's mirror, for a question that needs them whole.
func noteMirrored(c *console, all []source.Source, on source.Cluster) {
	for _, src := range all {
		image, isImage := load.Reference(source.Expand(src.Path, on.Minor))
		if originals := on.Originals(image); isImage && len(originals) > 0 {
			c.notes([]string{fmt.Sprintf("catalog %s is read from the cluster's mirror, which may lack much of what oc-mirror will read; give %[1]s=%s for the whole",
				src.Name, originals[0])})
		}
	}
}

// mirrorCluster returns a cluster with the images that its catalogs are mirrored from.
func (f *catalogFlags) mirrorCluster(c *console, name string, in plan.Input, p *plan.Plan) *mirror.Cluster {
	m := &mirror.Cluster{Name: name, Input: in, Plan: p}
	on := source.ClusterOf(in.Stages[0].Profile, p.V1)
	for stage := range in.Stages {
		images := make([]string, len(in.Sources))
		for i, src := range in.Sources {
			given := slices.ContainsFunc(f.images, func(text string) bool { return strings.HasPrefix(text, src.Name+"=") })
			// The plan does not switch a catalog that stays the same, so the cluster needs no later image of it.
			if stays := stage > 0 && in.Stages[stage].Catalogs[i] == in.Stages[stage-1].Catalogs[i]; stays && !given {
				images[i] = m.Images[stage-1][i]
				continue
			}
			if stage >= len(src.Images) {
				continue
			}
			var onMirror bool
			images[i], onMirror = sourceImage(src.Images[stage], given, src.Object, on)
			if original, _ := imageset.SplitImage(images[i]); onMirror && original != "" {
				c.notes([]string{fmt.Sprintf("the cluster has catalog %s from a mirror, whose source is %s by its mirror rules; --catalog-image names another", src.Name, original)})
			}
		}
		m.Images = append(m.Images, images)
	}
	return m
}

// writeMirror writes the format images or imageset, for one cluster or merged over several.
func writeMirror(c *console, format string, clusters ...*mirror.Cluster) error {
	for _, each := range clusters {
		if !each.Plan.Feasible {
			c.tell("warning", "%s%s This covers only the steps that can be taken; -o text says why.", each.Prefix(), report.PlanHeadline(each.Plan))
		}
	}
	if format == "imageset" {
		return writeImageSet(c, clusters)
	}
	images := mirror.Needed(clusters)
	for _, image := range images.All {
		c.result.WriteString(report.Plain(image) + "\n")
	}
	c.notes(report.ImageNotes(images))
	return nil
}

func writeImageSet(c *console, clusters []*mirror.Cluster) error {
	set, err := mirror.Smallest(c.ctx, clusters)
	if unknown, ok := errors.AsType[*mirror.NoImageError](err); ok {
		return fmt.Errorf("%s%w where it is published, not on a mirror: give --catalog-image %s=IMAGE, with %s where the minor goes",
			unknown.Cluster.Prefix(), err, unknown.Catalog, source.Placeholder)
	} else if err != nil {
		return err
	}
	text, err := imageset.Write(set.Operators, set.AdditionalImages)
	if err != nil {
		return err
	}
	c.result.Write(text)
	for _, warning := range report.ImageSetWarnings(set) {
		c.tell("warning", "%s", warning)
	}
	c.notes(report.ImageSetNotes(set, mirror.Needed(clusters), len(clusters)))
	return nil
}
