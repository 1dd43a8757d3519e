package load

import (
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

func (o *object) readBundle(doc document.Value) {
	b := &catalog.Bundle{Name: o.name, Package: o.pkg, Image: field[string](o, doc, "image"), Position: o.position}
	o.bundle = b
	if b.Name == "" {
		o.faultf(doc, "a bundle has no name")
	}
	count := map[string]int{}
	properties := o.items(doc, "properties")
	b.Properties = slices.Grow(b.Properties, len(properties))
	for _, item := range properties {
		if !item.IsObject() {
			o.faultf(item, "a property of %s is not an object with a type and a value", b.Name)
			continue
		}
		o.warnOfRepeat(item, `is a "-" missing before it?`)
		typ := field[string](o, item, "type")
		count[typ]++
		o.readProperty(typ, item)
	}
	if n := count[property.TypePackage]; n != 1 {
		o.faultf(doc, "%s has %d olm.package properties, and needs exactly one", b.Name, n)
	}
	if n := count[property.TypeCSVMetadata]; n > 1 {
		o.faultf(doc, "%s has %d olm.csv.metadata properties, and may have only one", b.Name, n)
	}
	if b.Image == "" && count[property.TypeBundleObject] == 0 {
		o.faultf(doc, "%s has neither an image nor embedded manifests", b.Name)
	}
	o.checkImage(doc.Field("image"), b.Image)
	for _, item := range o.items(doc, "relatedImages") {
		related, err := document.Decode[declcfg.RelatedImage](item)
		o.check(err)
		o.checkImage(item, related.Image)
		o.addRelatedImage(item, related.Image)
	}
	o.warnOfRequirements()
}

func (o *object) warnOfRequirements() {
	for _, r := range o.bundle.Requirements {
		if r.Invalid != nil {
			o.warnings = append(o.warnings, *r.Invalid)
		}
	}
}

func (o *object) readProperty(typ string, item document.Value) {
	value := item.Field("value")
	value.Key = typ
	switch typ {
	case property.TypeCSVMetadata:
		o.readCSVMetadata(value)
		return
	case property.TypeBundleObject:
		o.readManifest(value)
		return
	case property.TypePackage:
		o.readVersion(value)
	}
	o.check(o.bundle.AddProperty(catalog.Property{Type: typ, Value: value.JSON(), Position: positionOf(item)}))
}

func (o *object) readVersion(value document.Value) {
	b := o.bundle
	p, err := document.Decode[property.Package](value)
	if !o.check(err) {
		return
	}
	if p.PackageName != b.Package {
		o.faultf(value.Field("packageName"), "%s is in package %q, but its olm.package property says %q", b.Name, b.Package, p.PackageName)
	}
	if b.Version, err = semver.Parse(p.Version); err != nil {
		advice := "MAJOR.MINOR.PATCH"
		if meant, err := semver.ParseTolerant(p.Version); err == nil {
			advice, b.Version = meant.String(), meant
		}
		o.faultf(value.Field("version"), "version %q of %s is not a semantic version: write %s", p.Version, b.Name, advice)
		return
	}
	o.versioned = true
	if b.Release = p.Release; b.Release == "" {
		return
	}
	at := value.Field("release")
	if _, err := declcfg.NewRelease(b.Release); err != nil {
		o.faultf(at, "%s: %v", b.Name, err)
	} else if len(b.Version.Build) > 0 {
		o.faultf(at, "%s has both a release and build metadata in its version", b.Name)
	} else if want := fmt.Sprintf("%s-v%s", b.Package, b.VersionString()); b.Name != want {
		o.faultf(at, "%s has a release, so it must be named %s", b.Name, want)
	}
}

func (o *object) checkImage(at document.Value, image string) {
	if image == "" {
		return
	}
	if err := o.validated.checkImage(image); err != nil {
		o.faultf(at, "image %q of %s: %v", image, o.name, err)
	}
}
