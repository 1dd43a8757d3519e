package load

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// readProperties gives a bundle directory the properties that opm would render for it: from its
// CSV, from the specs of its CRDs, and from its lists of dependencies and properties.
func (d *bundleDir) readProperties(docs bundleDocuments) {
	csv := docs.csv
	var all []catalog.Property
	add := func(p property.Property, at document.Value) {
		all = append(all, catalog.Property{Type: p.Type, Value: p.Value, Position: positionOf(at)})
	}
	spec := csv.Field("spec")
	// Unlike a catalog's, a CSV's version may start with a "v".
	version := spec.Field("version")
	own := property.MustBuildPackageRelease(d.pkg, strings.TrimPrefix(textOf(version), "v"), textOf(spec.Field("release")))
	d.readVersion(document.Of(version.File, version.Line, own.Value))
	add(own, version)

	all = append(all, docs.apis...)
	described := func(definitions, list string, build func(group, version, kind string) property.Property) {
		for _, item := range d.items(spec.Field(definitions), list) {
			_, group, _ := strings.Cut(textOf(item.Field("name")), ".")
			add(build(cmp.Or(textOf(item.Field("group")), group), textOf(item.Field("version")), textOf(item.Field("kind"))), item)
		}
	}
	described("apiservicedefinitions", "owned", property.MustBuildGVK)
	described("apiservicedefinitions", "required", property.MustBuildGVKRequired)
	described("customresourcedefinitions", "required", property.MustBuildGVKRequired)

	if annotation := csv.Field("metadata").Field("annotations").Field("olm.properties"); !annotation.IsNull() {
		var listed []property.Property
		if json.Unmarshal([]byte(textOf(annotation)), &listed) != nil {
			d.warnf(annotation, "the olm.properties annotation of %s is not a JSON list of properties, so opm passes over it", d.name)
			listed = nil
		}
		for _, p := range listed {
			add(p, annotation)
		}
	}
	for _, list := range docs.lists {
		for _, item := range d.items(list, "properties") {
			add(property.Property{Type: textOf(item.Field("type")), Value: item.Field("value").JSON()}, item)
		}
		for _, item := range d.items(list, "dependencies") {
			add(dependency(textOf(item.Field("type")), item.Field("value")), item)
		}
	}

	order := func(a, b catalog.Property) int {
		return cmp.Or(strings.Compare(a.Type, b.Type), bytes.Compare(a.Value, b.Value))
	}
	all = slices.DeleteFunc(all, func(p catalog.Property) bool {
		return p.Type == property.TypePackage && !bytes.Equal(p.Value, own.Value)
	})
	for i, p := range all {
		if gvk, err := document.Decode[property.GVK](document.Of("", 0, p.Value)); p.Type == property.TypeGVK && err == nil {
			all[i].Value = property.MustBuildGVK(gvk.Group, gvk.Version, gvk.Kind).Value
		}
	}
	slices.SortStableFunc(all, order)
	for _, p := range slices.CompactFunc(all, func(a, b catalog.Property) bool { return order(a, b) == 0 }) {
		d.check(d.bundle.AddProperty(p))
	}
	d.warnOfRequirements()
}

// dependency turns an entry of dependencies.yaml into a property.
func dependency(typ string, value document.Value) property.Property {
	text := func(name string) string { return textOf(value.Field(name)) }
	switch typ {
	case property.TypeGVK:
		return property.MustBuildGVKRequired(text("group"), text("version"), text("kind"))
	case property.TypePackage:
		return property.MustBuildPackageRequired(text("packageName"), text("version"))
	}
	return property.Property{Type: typ, Value: value.JSON()}
}
