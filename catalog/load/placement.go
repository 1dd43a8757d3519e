package load

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

// Placement is where a bundle goes in a package's graph.
type Placement struct {
	Channels  []string
	Replaces  string
	Skips     []string
	SkipRange string
}

func (p Placement) hasEdges() bool { return p.Replaces != "" || len(p.Skips) > 0 || p.SkipRange != "" }

// A release is a Placement, with all else that is known of how a bundle is to be published.
type release struct {
	Placement
	// template is the name of the one that the bundle goes into.
	template string
	// defaultChannel counts if the package is new.
	defaultChannel string
	// bySemver makes the bundle replace the next lower version of each channel.
	bySemver bool
	position catalog.Position
	lines    catalog.EdgeLines
	origin   catalog.Origin
}

const releaseConfig = "release-config.yaml"

// versionDir is a bundle's directory or, for VERSION/bundle, the one above.
func versionDir(bundle Path) Path {
	above := bundle.Join("..")
	if bundle.Base() == "bundle" && !bundle.Join(releaseConfig).Exists() && above.Join(releaseConfig).Exists() {
		return above
	}
	return bundle
}

// readReleaseConfig returns what a bundle's release-config.yaml says for each template, if it has one.
func readReleaseConfig(bundle Path) ([]release, error) {
	type entry struct {
		Template       string          `json:"template_name"`
		Channels       []document.Text `json:"channels"`
		DefaultChannel document.Text   `json:"defaultChannel"`
		Replaces       string          `json:"replaces"`
		Skips          []string        `json:"skips"`
		SkipRange      string          `json:"skipRange"`
	}
	doc, err := readOptional(versionDir(bundle).Join(releaseConfig))
	if err != nil {
		return nil, err
	}
	items, err := doc.Field("catalog_templates").Items()
	if err != nil {
		return nil, err
	}
	var releases []release
	for _, item := range items {
		e, err := document.Decode[entry](item)
		if err != nil {
			return nil, err
		}
		channels := group.Map(e.Channels, func(t document.Text) string { return string(t) })
		releases = append(releases, release{
			Placement:      Placement{channels, e.Replaces, e.Skips, e.SkipRange},
			template:       e.Template,
			defaultChannel: string(e.DefaultChannel),
			position:       positionOf(item),
			lines:          edgeLines(item),
			origin:         catalog.OriginReleaseConfig,
		})
	}
	return releases, nil
}

// place puts a bundle in channels, and returns its entry in the last of them.
func (b *builder) place(bundle *catalog.Bundle, r release) catalog.Entry {
	var e catalog.Entry
	for _, name := range r.Channels {
		o := b.channel(bundle.Package, name, r.position)
		e = catalog.Entry{Name: bundle.Name, Replaces: r.Replaces, Skips: r.Skips, Position: r.position, Lines: r.lines, Origin: r.origin}
		e.SkipRange, _ = catalog.ParseRange(r.SkipRange) // addEntry reports a bad one.
		if r.bySemver {
			e.Replaces = o.insertBySemver(bundle)
		}
		o.addEntry(e)
	}
	return e
}

// insertBySemver returns the next lower entry of the object's channel, and has the next higher replace b.
func (o *object) insertBySemver(b *catalog.Bundle) (lower string) {
	others := slices.DeleteFunc(slices.Clone(o.channel.Entries), func(e *catalog.Entry) bool {
		return e.Bundle == nil || e.Name == b.Name
	})
	slices.SortFunc(others, func(x, y *catalog.Entry) int { return catalog.CompareBundles(x.Bundle, y.Bundle) })
	for _, e := range others {
		if catalog.CompareBundles(e.Bundle, b) > 0 {
			e.Replaces = b.Name
			break
		}
		lower = e.Name
	}
	return lower
}
