package load

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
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

// semver has operator-registry make the channels, from the template with each image replaced by
// the name of its bundle.
func (r *rendering) semver() error {
	lists, err := r.semverLists()
	if err != nil {
		return err
	}
	type listed struct{ Image string }
	named := map[string]json.RawMessage{}
	for _, field := range r.doc.Fields() {
		named[strings.ToLower(field.Key)] = field.JSON()
	}
	bundles := map[string]*object{}
	for _, archetype := range archetypes {
		var list struct{ Bundles []listed }
		for _, o := range lists[archetype] {
			r.use(o)
			bundles[o.name], list.Bundles = o, append(list.Bundles, listed{o.name})
		}
		named[archetype], _ = json.Marshal(list)
	}
	if len(bundles) == 0 && len(r.unmatched) > 0 && len(r.own) > 0 {
		r.byAnnotations(r.own, semverMode)
		for _, d := range r.own {
			r.used[d.object] = true
		}
		r.notef("%s: with no image matched, the channels are those that the bundles name, not the template's", r.doc.File)
		return nil
	}
	if len(bundles) == 0 && len(r.unmatched) > 0 {
		return fmt.Errorf("%s: %w, such as %s: give a catalog that lists them, or --pull", r.doc.File, ErrUnmatched, r.unmatched[0])
	}
	text, _ := json.Marshal(named)
	rendered, err := new(semvertemplate.Factory).CreateTemplate(func(_ context.Context, name string) (*declcfg.DeclarativeConfig, error) {
		b := bundles[name].bundle
		return &declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{{Schema: declcfg.SchemaBundle, Name: name, Package: b.Package, Image: name,
			Properties: []property.Property{property.MustBuildPackageRelease(b.Package, b.Version.String(), b.Release)}}}}, nil
	}).Render(r.ctx, bytes.NewReader(text))
	if err != nil {
		return r.doc.Errorf("%v", err)
	}
	at := positionOf(r.doc)
	r.addPackage(rendered.Packages[0].Name, rendered.Packages[0].DefaultChannel, at)
	for _, c := range rendered.Channels {
		o := r.channel(c.Package, c.Name, at)
		for _, e := range c.Entries {
			o.addEntry(catalog.Entry{Name: e.Name, Replaces: e.Replaces, Skips: e.Skips, Position: at})
		}
	}
	return nil
}

// semverLists returns the bundles of each archetype, with those that a release-config.yaml adds.
func (r *rendering) semverLists() (map[string][]*object, error) {
	lists, byImage := map[string][]*object{}, map[string]*object{}
	pkg := ""
	var tagOnly []func()
	for _, archetype := range archetypes {
		items, err := r.doc.Field(archetype).Field("bundles").Items()
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			image := textOf(item.Field("image"))
			o, seen := byImage[image]
			if !seen {
				if o, err = r.match(pkg, image, ""); err != nil {
					return nil, item.Errorf("%v", err)
				}
				byImage[image] = o
			}
			if o != nil {
				pkg, lists[archetype] = o.pkg, append(lists[archetype], o)
				continue
			}
			tagOnly = append(tagOnly, func() { // The package is best known once all have been matched.
				if o := r.guessFromTag(pkg, image, item, byImage); o != nil {
					lists[archetype] = append(lists[archetype], o)
				}
			})
		}
	}
	for _, guess := range tagOnly {
		guess()
	}
	for _, d := range r.own {
		placed, err := releasePlacement(d, filepath.Base(r.doc.File))
		if err != nil {
			return nil, err
		}
		for _, name := range cmp.Or(placed, &Placement{}).Channels {
			if archetype := strings.ToLower(name); !slices.ContainsFunc(lists[archetype], func(o *object) bool { return o.name == d.name }) {
				lists[archetype] = append(lists[archetype], d.object)
			}
		}
	}
	return lists, nil
}

func (r *rendering) guessFromTag(pkg, image string, at document.Value, byImage map[string]*object) *object {
	repository, version := splitImage(image)
	if _, err := semver.Parse(version); err == nil && byImage[image] == nil {
		pkg = cmp.Or(pkg, repository)
		byImage[image] = r.guess(pkg, pkg+".v"+version, version, positionOf(at))
		r.unmatched = slices.DeleteFunc(r.unmatched, func(each string) bool { return each == image })
	}
	return byImage[image]
}
