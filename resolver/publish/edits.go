package publish

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/rewrite"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
)

// Conflict is the error for a release whose name is taken by another image.
type Conflict struct {
	File string
	// Image is empty if it is not known.
	Bundle, Image string
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("%s has %s already, in %s. OLM never installs a version again, so a published bundle must not change: "+
		"publish it as a new version", c.File, c.Bundle, cmp.Or(c.Image, "another image"))
}

// prepare works out a destination's package with the release in it, and the edits that write that.
// A catalog's template must have been prepared.
func (p *publication) prepare(d *destination) error {
	editor := p.sources.Edit()
	prepare := p.prepareCatalog
	if d.template != nil {
		prepare = p.prepareTemplate
	}
	if err := prepare(d, editor); err != nil {
		return err
	}
	var err error
	if d.edits, err = editor.Edits(); err != nil || d.template == nil {
		return err
	}

	// What a template means is what it renders.
	changes, err := p.sources.Files.Apply(d.edits)
	if d.after = d.before; len(changes) > 0 {
		d.after, err = p.render(d, changes[0].After())
	}
	return err
}

// checkNoConflict returns an error if the package has the release's name in another image.
func (p *publication) checkNoConflict(d *destination) error {
	b := p.Release.Bundle
	if old := p.Release.WrittenIn(d.before); old != nil && catalog.ImageIdentity(old.Image) != catalog.ImageIdentity(b.Image) {
		return &Conflict{d.file, b.Name, old.Image}
	}
	for _, other := range cmp.Or(d.before, &catalog.Package{}).Bundles {
		if other.Name != b.Name && catalog.ImageIdentity(other.Image) == catalog.ImageIdentity(b.Image) {
			return fmt.Errorf("%s has the image %s already, for %s: give that of %s", d.file, b.Image, other.Name, b.Name)
		}
	}
	return nil
}

func (p *publication) prepareCatalog(d *destination, editor *rewrite.Editor) (err error) {
	r := p.Release
	d.before = d.loaded
	if err := p.checkNoConflict(d); err != nil {
		return err
	}
	if old := r.WrittenIn(d.before); old != nil {
		if changed := check.Differences(old, r.Bundle); len(changed) > 0 {
			p.notes = append(p.notes, fmt.Sprintf("%s stays as it is published, although the directory differs in %s: publish that as a new version",
				old.Name, phrase.And(changed)))
		}
	}
	if t := d.renderedFrom; t != nil {
		d.after = p.following(t, d.before)
	} else if d.after, d.how, err = r.In(d.before, ""); err != nil {
		return err
	}
	object, err := r.Object(p.formFor(d))
	if err != nil {
		return err
	}
	if d.before == nil {
		return editor.AddPackage(d.neighbour, d.after, p.iconFor(d), object)
	}
	if err := editor.SetGraph(d.before, d.after); err != nil || r.WrittenIn(d.before) != nil {
		return err
	}
	return editor.AddBundle(d.before, r.Bundle, object)
}

// iconFor returns nil where rendering the template would give none.
func (p *publication) iconFor(d *destination) *declcfg.Icon {
	if d.renderedFrom != nil && d.renderedFrom.template.IsSemver() {
		return nil
	}
	return p.Release.Icon()
}

// following returns a catalog's package, which may be nil, with all that the release has changed in its template.
func (p *publication) following(template *destination, pkg *catalog.Package) *catalog.Package {
	name := p.Release.Bundle.Name
	was := cmp.Or(template.before, &catalog.Package{})
	var channels []*catalog.Channel
	for _, c := range template.after.Channels {
		entries := group.Filter(c.Entries, func(e *catalog.Entry) bool {
			old := cmp.Or(was.Channel(c.Name), &catalog.Channel{}).Entry(e.Name)
			isChanged := old == nil || !load.EdgesOf(old).Equal(load.EdgesOf(e)) || e.Replaces == name || slices.Contains(e.Skips, name)
			return e.Name == name || isChanged && pkg != nil && pkg.Bundle(e.Name) != nil
		})
		if old, own := was.Channel(c.Name), cmp.Or(pkg, &catalog.Package{}).Channel(c.Name); old != nil && own != nil {
			entries = group.Map(entries, newDrift(template, old, pkg).keptIn)
		}
		if len(entries) > 0 {
			channels = append(channels, &catalog.Channel{Name: c.Name, Entries: entries, Position: c.Position})
		}
	}
	if template.after.DefaultChannel == was.DefaultChannel {
		return p.Release.Like(pkg, channels, "")
	}
	return p.Release.Like(pkg, channels, template.after.DefaultChannel)
}

// firstWithMetadata is the first OpenShift whose catalogs have olm.csv.metadata.
var firstWithMetadata = semver.Version{Major: 4, Minor: 17}

// formFor goes by the package's other releases, then by the catalog's other packages, and last by its cluster versions.
func (p *publication) formFor(d *destination) load.BundleForm {
	l := d.listings[0]
	for _, pkg := range slices.Concat([]*catalog.Package{d.before}, p.targets[l.target].Catalogs[l.catalog].Packages) {
		if form := load.FormOf(cmp.Or(pkg, &catalog.Package{}).Bundles); form != "" {
			return form
		}
	}
	isEarlier := func(minor string) bool {
		version, _ := semver.ParseTolerant(minor)
		return version.LT(firstWithMetadata)
	}
	if minors := d.minors(); len(minors) == 0 || slices.ContainsFunc(minors, isEarlier) {
		return load.BundleObjects
	}
	return load.CSVMetadata
}

// render returns the package of a template with some text.
func (p *publication) render(d *destination, text string) (*catalog.Package, error) {
	var known []*catalog.Package
	for _, other := range p.destinations {
		if other.renderedFrom == d && other.loaded != nil {
			known = append(known, other.loaded)
		}
	}
	return p.Release.Render(*d.template, text, append(known, d.loaded))
}

func (p *publication) prepareTemplate(d *destination, editor *rewrite.Editor) error {
	t := *d.template
	if !t.IsFirst {
		text, err := p.sources.Files.Read(d.file)
		if err != nil {
			return err
		}
		if d.before, err = p.render(d, text); err != nil {
			return err
		}
		if err := p.checkNoConflict(d); err != nil {
			return err
		}
	}
	if t.IsSemver() {
		return p.prepareSemver(d, editor)
	}
	placed, how, err := p.Release.In(d.before, filepath.Base(d.file))
	if d.how = how; err != nil {
		return err
	}
	if t.IsFirst {
		return editor.CreateBasic(t, placed, p.Release.Icon())
	}
	if err := p.checkAwaitsImage(d, editor); err != nil {
		return err
	}
	if err := editor.SetGraph(d.before, placed); err != nil || p.Release.WrittenIn(d.before) != nil {
		return err
	}
	if t.IsBasic() {
		return editor.AddImage(t, d.before, p.Release.Bundle)
	}
	object, err := p.Release.Object(p.formFor(d))
	if err != nil {
		return err
	}
	return editor.AddBundle(d.before, p.Release.Bundle, object)
}

// checkAwaitsImage returns an error if a basic template has the release's entry, and an image for each of its bundles.
// One of those must then be the release's, although nothing at hand tells which.
func (p *publication) checkAwaitsImage(d *destination, editor *rewrite.Editor) error {
	b := p.Release.Bundle
	var names []string
	for _, c := range d.before.Channels {
		names = append(names, group.Map(c.Entries, func(e *catalog.Entry) string { return e.Name })...)
	}
	if !d.template.IsBasic() || p.Release.WrittenIn(d.before) != nil || !slices.Contains(names, b.Name) {
		return nil
	}
	images, err := editor.Images(*d.template)
	if err == nil && len(images) >= len(group.Distinct(names)) {
		return &Conflict{File: d.file, Bundle: b.Name}
	}
	return err
}

func (p *publication) prepareSemver(d *destination, editor *rewrite.Editor) error {
	b := p.Release.Bundle
	lists, err := p.Release.Lists(filepath.Base(d.file))
	if err != nil {
		return err
	}
	d.how = fmt.Sprintf("%s is added to the %s of a semver template, which makes its edges", b.Name, phrase.And(lists))
	if d.template.IsFirst {
		return editor.CreateSemver(*d.template, b.Image, lists)
	}
	for _, c := range d.before.Channels {
		if c.Entries[0].Origin != catalog.OriginSemverTemplate {
			return fmt.Errorf("%s: %w: give a catalog that lists them, or --pull", d.file, load.ErrUnmatched)
		}
	}
	return editor.AddToLists(*d.template, d.before, b, lists)
}
