package load

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/action/migrations"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"github.com/operator-framework/operator-registry/pkg/image"
	"github.com/operator-framework/operator-registry/pkg/registry"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

// BundleForm is the property in which a catalog keeps what its bundles' manifests say.
type BundleForm string

// The forms.
const (
	BundleObjects BundleForm = property.TypeBundleObject
	CSVMetadata   BundleForm = property.TypeCSVMetadata
)

// FormOf returns that of the newest of some bundles that has one, or "".
func FormOf(bundles []*catalog.Bundle) BundleForm {
	for _, b := range slices.Backward(slices.SortedFunc(slices.Values(bundles), catalog.CompareBundles)) {
		switch {
		case b.EmbedsManifests():
			return BundleObjects
		case b.CSV != nil && b.Image != "":
			return CSVMetadata
		}
	}
	return ""
}

// A renderedBundle is what opm render makes of a bundle, with no migration.
type renderedBundle struct {
	declcfg.Bundle
	// icon is nil if the CSV has none that can be read.
	icon *declcfg.Icon
}

// renderBundle has operator-registry read a bundle directory. Its own function for the whole of
// this comes with a container runtime and SQLite.
func renderBundle(dir Path, reference string) (renderedBundle, error) {
	refused := func(err error) (renderedBundle, error) {
		return renderedBundle{}, errorIn(dir, "opm would not render this bundle: %v", err)
	}
	input, err := registry.NewImageInput(image.SimpleReference(reference), dir.Name)
	if err != nil {
		return refused(err)
	}
	read := input.Bundle
	objects, properties, propertiesErr := registry.ObjectsAndPropertiesFromBundle(read)
	related, imagesErr := relatedImagesOf(read)
	if err := cmp.Or(propertiesErr, imagesErr); err != nil {
		return refused(err)
	}
	isObject := func(p property.Property) bool {
		return p.Type == property.TypeBundleObject || p.Type == property.TypeCSVMetadata
	}
	b := renderedBundle{Bundle: declcfg.Bundle{
		Schema: declcfg.SchemaBundle, Name: read.Name, Package: read.Package, Image: reference, RelatedImages: related,
		Properties: append(slices.DeleteFunc(slices.Clone(properties), isObject), group.Filter(properties, isObject)...),
	}}
	for i, object := range read.Objects {
		if object.GetKind() == v1alpha1.ClusterServiceVersionKind {
			b.CsvJSON = objects[i]
		}
	}
	if icons, _ := read.Icons(); len(icons) > 0 && len(icons[0].Base64data) > 0 {
		b.icon = &declcfg.Icon{Data: icons[0].Base64data, MediaType: icons[0].MediaType}
	}
	return b, nil
}

// relatedImagesOf returns those that a CSV lists, and with no name those of the bundle and its Deployments that it does not.
func relatedImagesOf(b *registry.Bundle) ([]declcfg.RelatedImage, error) {
	csv, err := b.ClusterServiceVersion()
	if err != nil {
		return nil, err
	}
	var spec struct{ RelatedImages []declcfg.RelatedImage }
	running, err := csv.GetOperatorImages()
	if err := cmp.Or(err, json.Unmarshal(csv.Spec, &spec)); err != nil {
		return nil, err
	}
	related := spec.RelatedImages
	add := func(reference string) {
		if !slices.ContainsFunc(spec.RelatedImages, func(listed declcfg.RelatedImage) bool { return listed.Image == reference }) {
			related = append(related, declcfg.RelatedImage{Image: reference})
		}
	}
	add(b.BundleImage)
	for reference := range running {
		add(reference)
	}
	// Not a stable sort, but the one that opm has, so that two names for one image come as they do there.
	slices.SortFunc(related, func(a, b declcfg.RelatedImage) int { return strings.Compare(a.Image, b.Image) })
	return related, nil
}

// Object returns the release as opm renders it.
func (r *Release) Object(form BundleForm) (declcfg.Bundle, error) {
	config := declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{r.rendered.Bundle}}
	if form != CSVMetadata {
		return config.Bundles[0], nil
	}
	config.Bundles[0].Properties = slices.Clone(r.rendered.Properties) // A migration writes over them.
	migration, err := migrations.NewMigrations("bundle-object-to-csv-metadata")
	if err == nil {
		err = migration.Migrate(&config)
	}
	if err != nil {
		return declcfg.Bundle{}, errorIn(r.dir.path, "opm would not render this bundle with %s: %v", form, err)
	}
	return config.Bundles[0], nil
}

// Icon returns that of the CSV, or nil.
func (r *Release) Icon() *declcfg.Icon { return r.rendered.icon }
