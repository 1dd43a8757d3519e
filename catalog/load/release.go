package load

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Release is a bundle directory that is about to be published in an image.
type Release struct {
	// Bundle has that image, and the related images that opm would list.
	Bundle *catalog.Bundle
	// Templates has the names of those that its release-config.yaml adds it to.
	Templates []string

	loader   *Loader
	dir      *bundleDir
	given    Placement
	rendered renderedBundle
}

// Release reads a bundle directory. Its channels and edges are chosen as for Add.
func (l *Loader) Release(dir, image string, given Placement) (*Release, error) {
	if err := newValidated().checkImage(image); err != nil {
		return nil, fmt.Errorf("%q is not an image: %w", image, err)
	}
	d, err := l.bundleToAdd(dir)
	if err != nil {
		return nil, err
	}
	configured, err := readReleaseConfig(d.path)
	if err != nil {
		return nil, err
	}
	r := &Release{Bundle: d.inImage(image).bundle, loader: l, dir: d, given: given}
	r.Templates = group.Map(configured, func(each release) string { return each.template })
	r.rendered, err = renderBundle(d.path, image)
	return r, err
}

// OpenShiftVersions returns the bundle's com.redhat.openshift.versions, or "".
func (r *Release) OpenShiftVersions() string { return r.dir.bundle.OpenShiftVersions }

// Admits reports whether those take in a minor of OpenShift. The error is for ones that cannot be read.
func (r *Release) Admits(openShift string) (bool, error) {
	if _, err := r.dir.bundle.OpenShiftRange(); err != nil {
		return false, fmt.Errorf("%s %w", r.Bundle.Name, err)
	}
	admitted, _ := filter([]*bundleDir{r.dir}, openShift)
	return len(admitted) > 0, nil
}

// Placement returns the release's channels and edges. Template is as for In.
func (r *Release) Placement(template string) Placement {
	chosen, _ := chooseRelease(r.dir, nil, r.given, template) // In says what is wrong.
	return chosen.Placement
}

// In returns a package with the release in it, and says how it was placed. The package may be nil.
// Template picks among the items of a release-config.yaml, and may be empty.
// What the package has of the release stays as it is. Under a newer head, it is spliced in as a hotfix.
func (r *Release) In(was *catalog.Package, template string) (_ *catalog.Package, how string, _ error) {
	chosen, err := chooseRelease(r.dir, was, r.given, template)
	if err != nil {
		return nil, "", err
	}
	added := r.asPackage(was)
	added.DefaultChannel = chosen.firstDefaultChannel(r.dir)
	chosen.Channels = group.Filter(group.Distinct(chosen.Channels), func(name string) bool {
		return was == nil || was.Channel(name) == nil || was.Channel(name).Entry(r.Bundle.Name) == nil
	})
	pkg := editPackage(catalogOf(was), added, func(b *builder) {
		if entry := b.place(r.Bundle, chosen.release); len(chosen.Channels) > 0 {
			how = chosen.describe(r.Bundle.Name, entry)
		}
		channels := group.Map(chosen.Channels, func(name string) *catalog.Channel { return b.channel(added.Name, name, chosen.position).channel })
		if edits := linkHotfix(channels, r.Bundle); len(edits) > 0 {
			how += ". As it is a hotfix, " + phrase.And(group.Distinct(edits))
		}
	}).Packages[0]
	if named := r.dir.namedDefault; named != pkg.DefaultChannel && slices.Contains(chosen.Channels, named) {
		how += fmt.Sprintf(". The default channel stays %s, although the bundle names %s", pkg.DefaultChannel, named)
	}
	return pkg, how, nil
}

// Like returns a package with the release in it, and with the entries of some channels in place of its own.
// The package may be nil. An empty default channel leaves that as it is.
func (r *Release) Like(was *catalog.Package, channels []*catalog.Channel, defaultChannel string) *catalog.Package {
	added := r.asPackage(was)
	added.Channels, added.DefaultChannel = channels, defaultChannel
	if was != nil && defaultChannel != "" {
		was = new(*was)
		was.DefaultChannel = defaultChannel
	}
	return Publish(catalogOf(was), added).Packages[0]
}

// asPackage returns what is to be added to a package, which may be nil.
func (r *Release) asPackage(was *catalog.Package) *catalog.Package {
	added := r.dir.asPackage()
	if added.Bundles[0] = r.Bundle; r.WrittenIn(was) != nil {
		added.Bundles, added.Faults = nil, nil
	}
	return added
}

// WrittenIn returns the bundle of the release's name that a package has in its own text, or nil.
// The package may be nil.
func (r *Release) WrittenIn(pkg *catalog.Package) *catalog.Bundle {
	if pkg == nil {
		return nil
	}
	if b := pkg.Bundle(r.Bundle.Name); b != nil && b.IsPublished() {
		return b
	}
	return nil
}

func catalogOf(pkg *catalog.Package) *catalog.Catalog {
	if pkg == nil {
		return &catalog.Catalog{}
	}
	return &catalog.Catalog{Packages: []*catalog.Package{pkg}}
}

// linkHotfix leads on from a new bundle in the channels where it has become a second head, and says how.
func linkHotfix(channels []*catalog.Channel, b *catalog.Bundle) (edits []string) {
	for _, c := range channels {
		c.Entry(b.Name).Bundle = b
		if head := otherHead(c, b); head != nil {
			for _, link := range c.Splice(head, c.Entry(b.Name)) {
				link.Entry.Replaces = link.Replaces
				edits = append(edits, fmt.Sprintf("%s replaces %s", link.Entry.Name, link.Replaces))
			}
		}
	}
	// A channel that passes over its whole line passes over it too, provided that users get it from another.
	isOffered := slices.ContainsFunc(channels, func(c *catalog.Channel) bool { return len(c.Heads()) == 1 })
	for _, c := range channels {
		head := otherHead(c, b)
		if isOffered && head != nil && head.Bundle.NewerThan(b) && slices.Contains(head.Skips, c.Entry(b.Name).Replaces) {
			head.Skips = append(slices.Clip(head.Skips), b.Name)
			edits = append(edits, fmt.Sprintf("%s skips it in %s, like the release before it", head.Name, c.Name))
		}
	}
	return edits
}

// otherHead returns nil unless a bundle is one of two heads, and every entry has its bundle.
func otherHead(c *catalog.Channel, b *catalog.Bundle) *catalog.Entry {
	heads := c.Heads()
	others := group.Filter(heads, func(e *catalog.Entry) bool { return e.Name != b.Name })
	if len(heads) != 2 || len(others) != 1 || slices.ContainsFunc(c.Entries, func(e *catalog.Entry) bool { return e.Bundle == nil }) {
		return nil
	}
	return others[0]
}

// Lists returns those of a semver template that the release goes into, such as Stable.
// A channel that such a template makes, such as stable-v1, stands for its list.
func (r *Release) Lists(template string) ([]string, error) {
	chosen, err := chooseRelease(r.dir, nil, r.given, template)
	if err != nil {
		return nil, err
	}
	if r.given.hasEdges() {
		return nil, fmt.Errorf("%s is a semver template, which makes its own edges and takes none", template)
	}
	var lists []string
	for _, name := range chosen.Channels {
		archetype, _, _ := strings.Cut(strings.ToLower(name), "-v")
		if !slices.Contains(archetypes, archetype) {
			return nil, fmt.Errorf("%s is a semver template, and has no list for channel %s: give --add-channel Candidate, Fast or Stable", template, name)
		}
		lists = append(lists, strings.ToUpper(archetype[:1])+archetype[1:])
	}
	return group.Distinct(lists), nil
}

// Template is one that a release may go into.
type Template struct {
	File   string
	Schema string
	// IsFirst is set for one that has no file yet, and that the release pipeline would make.
	IsFirst bool
}

// IsSemver reports whether it has lists of images, and no channels.
func (t Template) IsSemver() bool { return t.Schema == semverSchema }

// IsBasic reports whether it has channels, and of each bundle only the image.
func (t Template) IsBasic() bool { return t.Schema == basicSchema }

// TemplateOf returns the template that a package was rendered from.
func TemplateOf(pkg *catalog.Package) (Template, error) {
	file := Path{Name: pkg.Template}
	if file.Base() != releaseConfig {
		doc, err := readFirstDocument(file)
		return Template{File: file.Name, Schema: textOf(doc.Field("schema"))}, err
	}
	dir := file.Join("../..")
	releases, err := readReleaseConfig(file.Join(".."))
	if err != nil {
		return Template{}, err
	}
	ci, err := readCI(dir)
	for _, m := range ci.FBC.Mapping {
		if slices.ContainsFunc(releases, func(r release) bool { return r.template == m.Template && r.position == pkg.Position }) {
			first := Template{File: dir.Join(templatesDir).Join(m.Template).Name, Schema: basicSchema, IsFirst: true}
			if m.Schema == semverSchema {
				first.Schema = semverSchema
			}
			return first, nil
		}
	}
	if err == nil {
		err = errorIn(dir.Join(ciFileName), "fbc.catalog_mapping does not say which template to use")
	}
	return Template{}, err
}

// Render returns the package of a template that has some text, without what only a release-config.yaml adds.
// Its images are looked up in the release, and then in the known packages.
func (r *Release) Render(t Template, text string, known []*catalog.Package) (*catalog.Package, error) {
	file := Path{Name: t.File}
	doc, err := firstDocumentOf(file, []byte(text))
	if err != nil {
		return nil, err
	}
	dir := &packageDir{}
	if path, ok := packageDirOfTemplate(file); ok {
		if dir, err = r.loader.readBundlesIn(path); err != nil {
			return nil, err
		}
		dir.bundles = group.Filter(dir.bundles, func(d *bundleDir) bool { return d.name != r.Bundle.Name })
	}
	catalogs := group.Map(append([]*catalog.Package{r.asPackage(nil)}, known...), catalogOf)
	c, err := loneTemplate{r.loader, doc, dir}.render("", catalogs)
	if err != nil {
		return nil, err
	}
	if pkg := c.Package(r.Bundle.Package); pkg != nil && !pkg.Unreadable() {
		return pkg, nil
	}
	if faults := slices.Concat(c.Faults, cmp.Or(c.Package(r.Bundle.Package), &catalog.Package{}).Faults); len(faults) > 0 {
		return nil, faults[0]
	}
	return nil, errorIn(file, "the template renders no package %s", r.Bundle.Package)
}
