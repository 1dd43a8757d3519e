package load

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/template/substitutes"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

// renderSubstitutes reads a template whose entries are a whole catalog, in which each substitution
// puts the bundle of an image in the place of another.
func (r *rendering) renderSubstitutes() error {
	pkg, _, err := r.readEntries(func(document.Value) bool { return false })
	if err != nil {
		return err
	}
	items, err := r.doc.Field("substitutions").Items()
	if err != nil {
		return err
	}
	// Like opm, substitute nothing in entries that are not valid by themselves.
	if c := r.catalog(); len(c.Faults) > 0 || slices.ContainsFunc(c.Packages, (*catalog.Package).Broken) {
		return nil
	}
	seen := map[string]bool{}
	for _, item := range items {
		image, base := textOf(item.Field("name")), textOf(item.Field("base"))
		switch {
		case image == "" || base == "":
			r.addFault(pkg, positionOf(item), "a substitution needs a name, which is an image, and a base, which is a bundle")
		case seen[base] || seen[image]:
			r.addFault(pkg, positionOf(item), "the substitution for %s has the base or the image of an earlier one", base)
		case r.included[base] == nil:
			r.addFault(pkg, positionOf(item), "the base of a substitution, %s, is not among the template's bundles", base)
		default:
			if err := r.substitute(r.included[base], image, positionOf(item)); err != nil {
				return err
			}
		}
		seen[base], seen[image] = true, true
	}
	return nil
}

// substitute has operator-registry move the edges of a bundle to the one in an image.
func (r *rendering) substitute(base *catalog.Bundle, image string, at catalog.Position) error {
	o, err := r.match(base.Package, image, "")
	if err != nil {
		return err
	}
	if o == nil {
		o = r.guessSubstitute(base, image, at)
	}
	if o == nil {
		r.unmatched = append(r.unmatched, image)
		return nil
	}
	template := struct {
		Schema        string                   `json:"schema"`
		Entries       []json.RawMessage        `json:"entries"`
		Substitutions []substitutes.Substitute `json:"substitutions"`
	}{substitutesSchema, r.outlines(), []substitutes.Substitute{{Name: image, Base: base.Name}}}
	render := func(context.Context, string) (*declcfg.DeclarativeConfig, error) {
		return &declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{outline(o.bundle)}}, nil
	}
	rendered, err := new(substitutes.Factory).CreateTemplate(render).Render(r.loader.ctx, bytes.NewReader(encode(template)))
	if err != nil {
		r.addFault(base.Package, at, "%s", strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "render: ")), " "))
		return nil
	}
	r.include(o)
	for _, c := range rendered.Channels {
		channel := r.channel(c.Package, c.Name, at)
		for _, e := range c.Entries {
			entry := catalog.Entry{Name: e.Name, Position: at}
			if written := channel.channel.Entry(e.Name); written != nil {
				entry = *written
			}
			entry.Replaces, entry.Skips, entry.Origin = e.Replaces, e.Skips, catalog.OriginSubstitution
			entry.SkipRange, _ = catalog.ParseRange(e.SkipRange) // It has been validated.
			channel.addEntry(entry)
		}
	}
	return nil
}

// guessSubstitute goes by the image's tag, which is the base's version with a release, or another version.
func (r *rendering) guessSubstitute(base *catalog.Bundle, image string, at catalog.Position) *object {
	_, tag := splitImage(image)
	b := &catalog.Bundle{Name: base.Package + ".v" + tag, Package: base.Package, Image: image, Position: at}
	if release, ok := strings.CutPrefix(tag, base.Version.String()+"-"); ok {
		b.Name, b.Release = base.Package+"-v"+tag, release
		return r.guess(b, base.Version.String())
	}
	if _, err := semver.Parse(tag); err != nil {
		return nil
	}
	return r.guess(b, tag)
}

// outlines returns the graph so far as the objects of a catalog.
func (r *rendering) outlines() []json.RawMessage {
	var all []json.RawMessage
	for _, o := range r.objects {
		switch {
		case o.schema == declcfg.SchemaPackage:
			all = append(all, encode(declcfg.Package{Schema: o.schema, Name: o.name, DefaultChannel: o.defaultChannel}))
		case o.bundle != nil:
			all = append(all, encode(outline(o.bundle)))
		case o.channel != nil:
			entries := group.Map(o.channel.Entries, func(e *catalog.Entry) declcfg.ChannelEntry {
				return declcfg.ChannelEntry{Name: e.Name, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange.String()}
			})
			all = append(all, encode(declcfg.Channel{Schema: o.schema, Package: o.pkg, Name: o.name, Entries: entries}))
		}
	}
	return all
}
