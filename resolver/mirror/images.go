package mirror

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

// Images are those of some bundles: each one's own, and those that it runs.
type Images struct {
	// All is sorted.
	All []string
	// Bundles counts the bundles, and Lacking names those for which no image is known.
	Bundles int
	Lacking []string
}

// ByTag returns the images that are not pinned to a digest.
func (i Images) ByTag() []string {
	return group.Filter(i.All, func(image string) bool { return !strings.Contains(image, "@") })
}

// Needed returns the images of the bundles that the clusters run in the course of their plans.
func Needed(clusters []*Cluster) Images {
	var bundles []*catalog.Bundle
	for _, c := range clusters {
		for _, op := range c.Plan.Operators {
			for _, stay := range op.Stays {
				bundles = append(bundles, stay.Bundles...)
			}
		}
		for _, h := range c.Plan.Mirror { // An installed bundle from a profile has its images only there.
			for _, pkg := range h.Packages {
				for _, channel := range pkg.Channels {
					bundles = append(bundles, channel.Bundles...)
				}
			}
		}
	}
	return imagesOf(bundles)
}

// imagesOf takes the bundles of one name for copies of one bundle.
func imagesOf(bundles []*catalog.Bundle) Images {
	var images Images
	for _, copies := range group.By(bundles, func(b *catalog.Bundle) string { return b.Name }) {
		images.Bundles++
		before := len(images.All)
		for _, b := range copies {
			images.All = append(images.All, b.RelatedImages...)
			if b.Image != "" {
				images.All = append(images.All, b.Image)
			}
		}
		if len(images.All) == before {
			images.Lacking = append(images.Lacking, copies[0].Name)
		}
	}
	slices.Sort(images.All)
	images.All = slices.Compact(images.All)
	return images
}
