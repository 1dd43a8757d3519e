package load

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	semvertemplate "github.com/operator-framework/operator-registry/alpha/template/semver"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// ErrUnmatched is the error for a semver template of which no image could be matched to a bundle.
var ErrUnmatched = errors.New("nothing tells which bundles are in the template's images")

// archetypes are the lists of a semver template.
var archetypes = []string{"candidate", "fast", "stable"}

// A semverItem is an image in one list of a semver template. Bundle is nil if it is not known.
type semverItem struct {
	archetype, image string
	position         catalog.Position
	bundle           *object
}

// encode is for plain values, which always can be.
func encode[T any](value T) []byte {
	text, _ := json.Marshal(value)
	return text
}

// outline returns what operator-registry needs of a bundle to place it, with its name for its image.
func outline(b *catalog.Bundle) declcfg.Bundle {
	own := property.MustBuildPackageRelease(b.Package, b.Version.String(), b.Release)
	return declcfg.Bundle{Schema: declcfg.SchemaBundle, Name: b.Name, Package: b.Package, Image: "example.com/bundle", Properties: []property.Property{own}}
}

// renderIncluded stands in for pulling an image. It takes the name of an included bundle.
func (r *rendering) renderIncluded(_ context.Context, name string) (*declcfg.DeclarativeConfig, error) {
	b := outline(r.included[name])
	b.Image = name
	return &declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{b}}, nil
}

// renderSemver has operator-registry make the channels, from the template with each image replaced
// by the name of its bundle.
func (r *rendering) renderSemver() error {
	items, err := r.semverItems()
	if err != nil {
		return err
	}
	if len(items) == 0 && len(r.unmatched) > 0 {
		return r.renderSemverByAnnotations()
	}
	type image struct{ Image string }
	lists := map[string][]image{}
	positions := map[string]catalog.Position{}
	for _, item := range items {
		if first := items[0].bundle; item.bundle.pkg != first.pkg {
			return &document.Error{File: item.position.File, Line: item.position.Line, Message: fmt.Sprintf(
				"%s is of package %s and %s of %s: a semver template holds one package", item.bundle.name, item.bundle.pkg, first.name, first.pkg)}
		}
		r.include(item.bundle)
		lists[item.archetype] = append(lists[item.archetype], image{item.bundle.name})
		positions[item.archetype+"/"+item.bundle.name] = item.position
	}
	fields := map[string]json.RawMessage{}
	for _, field := range r.doc.Fields() {
		fields[strings.ToLower(field.Key)] = field.JSON()
	}
	for _, archetype := range archetypes {
		fields[archetype] = encode(struct{ Bundles []image }{lists[archetype]})
	}
	rendered, err := new(semvertemplate.Factory).CreateTemplate(r.renderIncluded).Render(r.loader.ctx, bytes.NewReader(encode(fields)))
	if err != nil {
		return r.doc.Errorf("%v", err)
	}

	at := positionOf(r.doc)
	r.addPackage(rendered.Packages[0].Name, rendered.Packages[0].DefaultChannel, at)
	for _, c := range rendered.Channels {
		archetype, _, _ := strings.Cut(c.Name, "-")
		o := r.channel(c.Package, c.Name, at)
		for _, e := range c.Entries {
			position := cmp.Or(positions[archetype+"/"+e.Name], at)
			o.addEntry(catalog.Entry{Name: e.Name, Replaces: e.Replaces, Skips: e.Skips, Position: position, Origin: catalog.OriginSemverTemplate})
		}
	}
	return nil
}

// renderSemverByAnnotations is the best that can be done for a template with no image matched.
func (r *rendering) renderSemverByAnnotations() error {
	if len(r.dir.bundles) == 0 {
		return fmt.Errorf("%s: %w, such as %s: give a catalog that lists them, or --pull", r.doc.File, ErrUnmatched, r.unmatched[0])
	}
	var bundles []*bundleDir
	for _, d := range r.dir.bundles {
		r.included[d.name] = d.bundle
		bundles = append(bundles, &bundleDir{object: d.inImage(""), annotations: d.annotations, entry: d.entry})
	}
	r.mendDefaultChannel(r.addByAnnotations(bundles, semverMode), bundles)
	r.notef("%s: with no image matched, the channels are those that the bundles name, not the template's", r.doc.File)
	return nil
}

// semverItems returns the items whose bundles are known, with those that a release-config.yaml adds.
func (r *rendering) semverItems() ([]semverItem, error) {
	var items []semverItem
	byImage := map[string]*object{}
	pkg := ""
	for _, archetype := range archetypes {
		list, err := r.doc.Field(archetype).Field("bundles").Items()
		if err != nil {
			return nil, err
		}
		for _, value := range list {
			image := textOf(value.Field("image"))
			items = append(items, semverItem{archetype: archetype, image: image, position: positionOf(value)})
			if _, seen := byImage[image]; seen {
				continue
			}
			if byImage[image], err = r.match(pkg, image, ""); err != nil {
				return nil, err
			}
			if o := byImage[image]; o != nil {
				pkg = cmp.Or(pkg, o.pkg)
			}
		}
	}
	// Tags come last, since the package is best known once all that can be has been matched.
	for i, item := range items {
		if byImage[item.image] == nil {
			byImage[item.image] = r.guessFromTag(pkg, item)
		}
		if items[i].bundle = byImage[item.image]; items[i].bundle != nil {
			pkg = cmp.Or(pkg, items[i].bundle.pkg)
		} else {
			r.unmatched = append(r.unmatched, item.image)
		}
	}
	items = slices.DeleteFunc(items, func(item semverItem) bool { return item.bundle == nil })

	for _, d := range r.dir.bundles {
		release, _ := r.releaseOf(d)
		for _, name := range release.Channels {
			archetype := strings.ToLower(name)
			listed := func(item semverItem) bool { return item.archetype == archetype && item.bundle.name == d.name }
			if !r.spent[d] && slices.Contains(archetypes, archetype) && !slices.ContainsFunc(items, listed) {
				items = append(items, semverItem{archetype: archetype, position: release.position, bundle: d.inImage("")})
			}
		}
	}
	return items, nil
}

// guessFromTag returns nil if the tag is not a version.
func (r *rendering) guessFromTag(pkg string, item semverItem) *object {
	repository, version := splitImage(item.image)
	if _, err := semver.Parse(version); err != nil {
		return nil
	}
	pkg = cmp.Or(pkg, repository)
	return r.guess(&catalog.Bundle{Name: pkg + ".v" + version, Package: pkg, Image: item.image, Position: item.position}, version)
}
