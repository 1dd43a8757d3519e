package report

import (
	"bytes"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/plan"
)

// PlanImages lists, sorted, the image of each bundle on a plan's path and those that it runs.
// It returns what the list lacks.
func PlanImages(out *bytes.Buffer, p *plan.Plan) (notes []string) {
	var bundles []*catalog.Bundle
	for _, op := range p.Operators {
		for _, stay := range op.Stays {
			bundles = append(bundles, stay.Bundles...)
		}
	}
	for _, h := range p.Mirror { // An installed bundle from a profile has its images only there.
		for _, pkg := range h.Packages {
			for _, c := range pkg.Channels {
				bundles = append(bundles, c.Bundles...)
			}
		}
	}
	var images, lacking []string
	for _, copies := range group.By(bundles, bundleName) {
		before := len(images)
		for _, b := range copies {
			if images = append(images, b.RelatedImages...); b.Image != "" {
				images = append(images, b.Image)
			}
		}
		if len(images) == before {
			lacking = append(lacking, copies[0].Name)
		}
	}
	slices.Sort(images)
	for _, image := range slices.Compact(images) {
		out.WriteString(Plain(image) + "\n")
	}
	if len(lacking) > 0 {
		notes = append(notes, "no image is known for "+phrase.And(phrase.Few(lacking, 4)))
	}
	return notes
}

type imageSet struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Mirror     struct {
		Operators []imageSetCatalog `yaml:"operators"`
	} `yaml:"mirror"`
}

type imageSetCatalog struct {
	Catalog  string            `yaml:"catalog"`
	Packages []imageSetPackage `yaml:"packages"`
}

type imageSetPackage struct {
	Name           string            `yaml:"name"`
	DefaultChannel string            `yaml:"defaultChannel,omitempty"`
	Channels       []imageSetChannel `yaml:"channels"`
}

type imageSetChannel struct {
	Name       string `yaml:"name"`
	MinVersion string `yaml:"minVersion,omitempty"`
	MaxVersion string `yaml:"maxVersion,omitempty"`
}

// PlanImageSet writes an ImageSetConfiguration for oc-mirror v2. Every catalog's image must be known.
func PlanImageSet(out *bytes.Buffer, p *plan.Plan) error {
	set := imageSet{APIVersion: "mirror.openshift.io/v2alpha1", Kind: "ImageSetConfiguration"}
	for _, h := range p.Mirror {
		entry := imageSetCatalog{Catalog: h.Image}
		for _, pkg := range h.Packages {
			entry.Packages = append(entry.Packages, imageSetPackage{pkg.Name, pkg.DefaultChannel, group.Map(pkg.Channels, stretch)})
		}
		set.Mirror.Operators = append(set.Mirror.Operators, entry)
	}
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(set), encoder.Close())
}

func stretch(c plan.HeldChannel) imageSetChannel {
	s := imageSetChannel{Name: c.Name}
	if len(c.Bundles) > 0 {
		s.MinVersion = c.Bundles[0].Version.String()
	}
	if c.Capped {
		s.MaxVersion = c.Bundles[len(c.Bundles)-1].Version.String()
	}
	return s
}
