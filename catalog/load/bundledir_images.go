package load

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// readImages takes what opm render takes from a CSV: its related images, and those of its Deployments.
func (o *object) readImages(csv document.Value) {
	spec := csv.Field("spec")
	related, _ := spec.Field("relatedImages").Items()
	for _, item := range related {
		o.addRelatedImage(item, textOf(item.Field("image")))
	}
	deployments, _ := spec.Field("install").Field("spec").Field("deployments").Items()
	for _, deployment := range deployments {
		pod := deployment.Field("spec").Field("template").Field("spec")
		containers, _ := pod.Field("containers").Items()
		initContainers, _ := pod.Field("initContainers").Items()
		for _, container := range slices.Concat(containers, initContainers) {
			if image := textOf(container.Field("image")); image != "" {
				o.addRelatedImage(container, image)
			}
		}
	}
}

func (o *object) addRelatedImage(at document.Value, image string) {
	switch {
	case image == "":
		message := o.name + " has an empty related image, on which oc-mirror fails"
		o.warnings = append(o.warnings, catalog.Fault{Kind: catalog.FaultEmptyImage, Position: positionOf(at), Bundle: o.name, Message: message})
	case o.options.Manifests:
		o.bundle.RelatedImages = append(o.bundle.RelatedImages, image)
	}
}
