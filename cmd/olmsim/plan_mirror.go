package main

import (
	"errors"
	"fmt"

	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver/mirror"
)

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
