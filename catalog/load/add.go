package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Placement is where a bundle goes in a package's graph.
type Placement struct {
	Channels  []string
	Replaces  string
	Skips     []string
	SkipRange string

	// followsLower makes the bundle replace the next lower version of each channel.
	followsLower bool
}

func (p Placement) hasEdges() bool { return p.Replaces != "" || len(p.Skips) > 0 || p.SkipRange != "" }

const releaseConfig = "release-config.yaml"

// releasePlacement returns what a bundle's release-config.yaml says for a template, or for the last
// one that it names if that is empty. It returns nil if it says nothing.
func releasePlacement(d *bundleDir, template string) (*Placement, error) {
	type entry struct {
		Template  string          `json:"template_name"`
		Channels  []document.Text `json:"channels"`
		Replaces  string          `json:"replaces"`
		Skips     []string        `json:"skips"`
		SkipRange string          `json:"skipRange"`
	}
	config, err := readOptional[struct {
		Templates []entry `json:"catalog_templates"`
	}](d.versionDir().join(releaseConfig))
	for _, e := range slices.Backward(config.Templates) {
		if template == "" || e.Template == template {
			channels := group.Map(e.Channels, func(t document.Text) string { return string(t) })
			return &Placement{Channels: channels, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange}, err
		}
	}
	return nil, err
}

// versionDir is the bundle's directory or, for VERSION/bundle, the one above.
func (d *bundleDir) versionDir() place {
	if strings.HasSuffix(absolute(d.place.path), "bundle") && !exists(d.place.join(releaseConfig).path) && exists(d.place.join("../"+releaseConfig).path) {
		return d.place.join("..")
	}
	return d.place
}

// place puts a bundle in channels, and returns its entry in the last of them.
func (g *graphDraft) place(d *bundleDir, p Placement) catalog.Entry {
	var e catalog.Entry
	for _, name := range p.Channels {
		o := g.channel(d.pkg, name, d.position)
		e = catalog.Entry{Name: d.name, Replaces: p.Replaces, Skips: p.Skips, Position: d.position}
		e.SkipRange, _ = catalog.ParseRange(p.SkipRange) // addEntry reports a bad one.
		if p.followsLower {
			e.Replaces = o.insertBySemver(d.bundle)
		}
		o.addEntry(e)
	}
	return e
}

// insertBySemver returns the next lower entry of the object's channel, and has the next higher replace b.
func (o *object) insertBySemver(b *catalog.Bundle) (lower string) {
	entries := slices.DeleteFunc(slices.Clone(o.channel.Entries), func(e *catalog.Entry) bool { return e.Bundle == nil || e.Name == b.Name })
	slices.SortFunc(entries, func(x, y *catalog.Entry) int { return catalog.CompareBundles(x.Bundle, y.Bundle) })
	for _, e := range entries {
		if catalog.CompareBundles(e.Bundle, b) > 0 {
			e.Replaces = b.Name
			break
		}
		lower = e.Name
	}
	return lower
}

// Add returns the catalogs as they would be with a bundle directory published: in the first that has
// its package, or else the first. Its channels, and its edges, are the given ones if there are any,
// else those of its release-config.yaml, else its own. The note says which.
func (options Options) Add(ctx context.Context, catalogs []*catalog.Catalog, dir string, given Placement) (_ []*catalog.Catalog, note string, _ error) {
	at, ok := bundleAt(place{dir, dir})
	if !ok {
		return nil, "", fmt.Errorf("%s is not a bundle directory, with manifests and metadata in it", dir)
	}
	d, err := (&loader{ctx: ctx, Options: options}).readBundleDir(at)
	if err != nil {
		return nil, "", err
	}
	i := max(slices.IndexFunc(catalogs, func(c *catalog.Catalog) bool { return c.Package(d.pkg) != nil }), 0)
	if catalogs[i].Form == catalog.FormManifests {
		return nil, "", errors.New("a bundle cannot be added to plain manifests")
	}
	was := catalogs[i].Package(d.pkg)
	p, channelsFrom, edgesFrom, err := placementOf(d, was, given)
	if err != nil {
		return nil, "", err
	}
	if len(p.Channels) == 0 {
		return nil, "", fmt.Errorf("%s names no channel", dir)
	}

	g := redraft(was, d, p.Channels[0])
	edges := describeEdges(g.place(d, p))
	made := g.assemble()
	c, pkg := *catalogs[i], made.Packages[0]
	if was != nil {
		pkg.Deprecation, pkg.Faults = was.Deprecation, group.Distinct(slices.Concat(was.Faults, pkg.Faults))
	}
	c.Packages = append(slices.DeleteFunc(slices.Clone(c.Packages), func(p *catalog.Package) bool { return p == was }), pkg)
	slices.SortFunc(c.Packages, func(a, b *catalog.Package) int { return strings.Compare(a.Name, b.Name) })
	c.Warnings = group.Distinct(slices.Concat(c.Warnings, made.Warnings))
	catalogs = slices.Clone(catalogs)
	catalogs[i], c.Form = &c, catalog.FormCatalog
	return catalogs, fmt.Sprintf("%s is added to %s (from %s), with %s (from %s)", d.name, phrase.And(p.Channels), channelsFrom, edges, edgesFrom), nil
}

func placementOf(d *bundleDir, was *catalog.Package, given Placement) (p Placement, channelsFrom, edgesFrom string, err error) {
	const flags, itself = "the flags", "the bundle"
	p = Placement{Channels: d.channels, Replaces: d.entry.Replaces, Skips: d.entry.Skips, SkipRange: d.entry.SkipRange.String()}
	channelsFrom, edgesFrom = itself, itself
	configured, err := releasePlacement(d, "")
	if ci, _ := readCI(d.versionDir().join("..")); configured == nil && ci.UpdateGraph == semverMode {
		p.Replaces, p.Skips, p.followsLower, edgesFrom = "", nil, true, "the bundle, in semver-mode"
	}
	if configured != nil {
		p, channelsFrom, edgesFrom = *configured, releaseConfig, releaseConfig
		for i, name := range p.Channels {
			if generated := generatedChannel(was, name, d.bundle); generated != "" && !p.hasEdges() {
				p.Channels[i], p.followsLower, edgesFrom = generated, true, releaseConfig+", as near as can be told without its semver template"
			}
		}
	}
	if len(given.Channels) > 0 {
		p.Channels, channelsFrom = given.Channels, flags
	}
	if given.hasEdges() {
		given.Channels = p.Channels
		p, edgesFrom = given, flags
	}
	return p, channelsFrom, edgesFrom, err
}

// generatedChannel returns the channel that a semver template makes for a bundle in one of its
// lists, or "" if name is not such a list.
func generatedChannel(pkg *catalog.Package, name string, b *catalog.Bundle) string {
	archetype := strings.ToLower(name)
	if pkg == nil || pkg.Channel(name) != nil || !slices.Contains(archetypes, archetype) {
		return ""
	}
	major := fmt.Sprintf("%s-v%d", archetype, b.Version.Major)
	for _, c := range pkg.Channels {
		if rest, ok := strings.CutPrefix(c.Name, archetype+"-v"); ok && (pkg.Channel(major) != nil || !strings.Contains(rest, ".")) {
			return major
		} else if ok {
			return fmt.Sprintf("%s.%d", major, b.Version.Minor)
		}
	}
	return ""
}

// redraft takes a package, which may be nil, apart again, with d in place of any bundle of its name.
func redraft(pkg *catalog.Package, d *bundleDir, firstChannel string) *graphDraft {
	g := &graphDraft{}
	if pkg == nil {
		pkg = &catalog.Package{DefaultChannel: firstChannel, Position: d.position}
	}
	g.addPackage(d.pkg, pkg.DefaultChannel, pkg.Position)
	listed := map[string]bool{}
	for _, c := range pkg.Channels {
		copied := g.channel(d.pkg, c.Name, c.Position).channel
		*copied = *c
		copied.Entries = group.Map(c.Entries, func(e *catalog.Entry) *catalog.Entry {
			listed[e.Name] = true
			return new(*e)
		})
	}
	for _, b := range pkg.Bundles {
		if b.Name == d.name {
			d.bundle.Image = cmp.Or(d.bundle.Image, b.Image)
			continue
		}
		g.objects = append(g.objects, &object{schema: declcfg.SchemaBundle, pkg: d.pkg, name: b.Name, position: b.Position, bundle: b, versioned: true, unlisted: !listed[b.Name]})
	}
	g.objects = append(g.objects, d.object)
	return g
}

func describeEdges(e catalog.Entry) string {
	var parts []string
	for _, part := range [][2]string{{"replaces", e.Replaces}, {"skips", strings.Join(e.Skips, ", ")}, {"skipRange", e.SkipRange.String()}} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	return cmp.Or(strings.Join(parts, "; "), "no edges")
}
