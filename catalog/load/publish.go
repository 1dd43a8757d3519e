package load

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Destination returns the index of the catalog that a package is published in: the first that has
// it, or else the first.
func Destination(catalogs []*catalog.Catalog, pkg string) int {
	return max(slices.IndexFunc(catalogs, func(c *catalog.Catalog) bool { return c.Package(pkg) != nil }), 0)
}

// Publish returns a catalog with the bundles and channel entries of added in it, each in place of
// any of its name. All else stays as it is. The default channel of added counts if the package is new.
func Publish(c *catalog.Catalog, added *catalog.Package) *catalog.Catalog {
	return editPackage(c, added, func(b *builder) {
		for _, channel := range added.Channels {
			o := b.channel(added.Name, channel.Name, channel.Position)
			for _, e := range channel.Entries {
				o.addEntry(*e)
			}
		}
	})
}

// editPackage is the one way in which a loaded package changes. It takes the package apart, puts in
// the bundles of added, has editChannels place them, and validates the whole again.
func editPackage(c *catalog.Catalog, added *catalog.Package, editChannels func(*builder)) *catalog.Catalog {
	was := c.Package(added.Name)
	if was == nil {
		was = &catalog.Package{Name: added.Name, DefaultChannel: added.DefaultChannel, Position: added.Position}
	}
	b := disassemble(was)
	b.objects = slices.DeleteFunc(b.objects, func(o *object) bool { return o.bundle != nil && added.Bundle(o.name) != nil })
	for _, bundle := range added.Bundles {
		b.add(bundleObject(bundle))
	}
	editChannels(b)
	made := b.catalog()

	pkg := made.Packages[0]
	pkg.Deprecation, pkg.Filtered, pkg.Template = was.Deprecation, was.Filtered, was.Template
	pkg.Support = was.Support
	pkg.Faults = group.Distinct(slices.Concat(faultsOfFiles(was), faultsOfFiles(added), pkg.Faults))

	changed := *c
	changed.Form = catalog.FormCatalog
	changed.Warnings = group.Distinct(slices.Concat(c.Warnings, made.Warnings))
	changed.Packages = append(slices.DeleteFunc(slices.Clone(c.Packages), func(p *catalog.Package) bool { return p == was }), pkg)
	slices.SortFunc(changed.Packages, func(a, b *catalog.Package) int { return strings.Compare(a.Name, b.Name) })
	return &changed
}

// disassemble turns a package back into objects, whose channels can be changed.
func disassemble(pkg *catalog.Package) *builder {
	b := &builder{}
	b.addPackage(pkg.Name, pkg.DefaultChannel, pkg.Position)
	listed := map[string]bool{}
	for _, c := range pkg.Channels {
		b.channel(pkg.Name, c.Name, c.Position).channel = copyChannel(c)
		for _, e := range c.Entries {
			listed[e.Name] = true
		}
	}
	for _, bundle := range pkg.Bundles {
		o := bundleObject(bundle)
		o.unlisted = !listed[bundle.Name]
		b.add(o)
	}
	return b
}

// faultsOfFiles returns the faults of a package that validating it again would not find, since they
// are in the text that it was read from. The others may be mended by a change.
func faultsOfFiles(pkg *catalog.Package) []catalog.Fault {
	if !pkg.Broken() {
		return nil
	}
	foundAgain := disassemble(pkg).catalog().Packages[0].Faults
	return slices.DeleteFunc(slices.Clone(pkg.Faults), func(f catalog.Fault) bool { return slices.Contains(foundAgain, f) })
}

// asPackage returns a package that has only the bundle.
func (d *bundleDir) asPackage() *catalog.Package {
	return &catalog.Package{Name: d.pkg, Bundles: []*catalog.Bundle{d.bundle}, Faults: d.faults, Position: d.position}
}

// Add returns the catalogs as they would be with a bundle directory published. Its channels, and its
// edges, are the given ones if there are any, else those of its release-config.yaml, else its own.
// The note says which.
func (l *Loader) Add(catalogs []*catalog.Catalog, dir string, given Placement) (_ []*catalog.Catalog, note string, _ error) {
	d, err := l.bundleToAdd(dir)
	if err != nil {
		return nil, "", err
	}
	i := Destination(catalogs, d.pkg)
	made, err := l.added.Get(addKey{catalogs[i], d, fmt.Sprintf("%q", given)}, func() (addition, error) { return add(catalogs[i], d, given) })
	if err != nil {
		return nil, "", err
	}
	catalogs = slices.Clone(catalogs)
	catalogs[i] = made.catalog
	return catalogs, made.note, nil
}

func (l *Loader) bundleToAdd(dir string) (*bundleDir, error) {
	at, ok := BundleAt(Path{Name: dir})
	if !ok {
		return nil, fmt.Errorf("%s is not a bundle directory, with manifests and metadata in it", dir)
	}
	return l.readBundleDir(at)
}

type addKey struct {
	catalog   *catalog.Catalog
	bundle    *bundleDir
	placement string
}

type addition struct {
	catalog *catalog.Catalog
	note    string
}

func add(c *catalog.Catalog, d *bundleDir, given Placement) (addition, error) {
	if c.Form == catalog.FormManifests {
		return addition{}, errors.New("a bundle cannot be added to plain manifests")
	}
	was := c.Package(d.pkg)
	r, err := chooseRelease(d, was, given, "")
	if err != nil {
		return addition{}, err
	}

	added := d.asPackage()
	added.DefaultChannel = r.firstDefaultChannel(d)
	if was != nil && was.Bundle(d.name) != nil {
		added.Bundles[0] = new(*d.bundle)
		added.Bundles[0].Image = was.Bundle(d.name).Image
	}
	var entry catalog.Entry
	changed := editPackage(c, added, func(b *builder) {
		b.warnings = append(b.warnings, d.warnings...)
		entry = b.place(d.bundle, r.release)
	})
	return addition{changed, r.describe(d.name, entry)}, nil
}

// firstDefaultChannel returns the default channel of a package that starts with this release.
func (r release) firstDefaultChannel(d *bundleDir) string {
	for _, name := range []string{r.defaultChannel, d.namedDefault} {
		if slices.Contains(r.Channels, name) {
			return name
		}
	}
	return cmp.Or(r.Channels...)
}

// A chosenRelease says where its channels and its edges were taken from.
type chosenRelease struct {
	release
	channelsFrom, edgesFrom string
}

// describe says where a bundle has been put, and why there.
func (r chosenRelease) describe(name string, e catalog.Entry) string {
	return fmt.Sprintf("%s is added to %s (from %s), with %s (from %s)", name, phrase.And(r.Channels), r.channelsFrom, describeEdges(e), r.edgesFrom)
}

// chooseRelease takes nil for a package that is new. Of a release-config.yaml it takes the item for a template, or else the last.
func chooseRelease(d *bundleDir, was *catalog.Package, given Placement, template string) (chosenRelease, error) {
	const flags, itself = "the flags", "the bundle"
	configured, err := readReleaseConfig(d.path)
	if err != nil {
		return chosenRelease{}, err
	}
	own := Placement{d.channels, d.entry.Replaces, d.entry.Skips, d.entry.SkipRange.String()}
	r := chosenRelease{release{Placement: own, position: d.position, lines: d.entry.Lines, origin: catalog.OriginCSV}, itself, itself}
	if forIt := group.Filter(configured, func(r release) bool { return r.template == template }); len(forIt) > 0 {
		configured = forIt
	}
	if len(configured) > 0 {
		r = chosenRelease{configured[len(configured)-1], releaseConfig, releaseConfig}
		for i, name := range r.Channels {
			if generated := generatedChannel(was, name, d.bundle); generated != "" && !r.hasEdges() {
				r.Channels[i], r.bySemver, r.origin = generated, true, catalog.OriginSemverTemplate
				r.edgesFrom = releaseConfig + ", as near as can be told without its semver template"
			}
		}
	} else if ci, _ := readCI(versionDir(d.path).Join("..")); ci.UpdateGraph == semverMode {
		r.Replaces, r.Skips, r.bySemver, r.origin = "", nil, true, catalog.OriginSemverMode
		r.edgesFrom = "the bundle, in semver-mode"
	}
	if len(given.Channels) > 0 {
		r.Channels, r.channelsFrom = given.Channels, flags
	}
	if given.hasEdges() {
		r.Replaces, r.Skips, r.SkipRange = given.Replaces, given.Skips, given.SkipRange
		r.bySemver, r.position, r.lines = false, d.position, catalog.EdgeLines{}
		r.edgesFrom, r.origin = flags, catalog.OriginPlacement
	}
	if len(r.Channels) == 0 {
		return r, fmt.Errorf("%s names no channel", d.path)
	}
	return r, nil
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
		version, generated := strings.CutPrefix(c.Name, archetype+"-v")
		switch {
		case !generated:
		case pkg.Channel(major) != nil || !strings.Contains(version, "."):
			return major
		default:
			return fmt.Sprintf("%s.%d", major, b.Version.Minor)
		}
	}
	return ""
}

func describeEdges(e catalog.Entry) string {
	return cmp.Or(phrase.Edges(e.Replaces, e.Skips, e.SkipRange.String()), "no edges")
}

// FillEntries gives the channel entries that lack their bundle the one of that name in some bundle
// directories. A project that builds its catalog from its own bundle keeps it so.
func (l *Loader) FillEntries(c *catalog.Catalog, dirs []Path) *catalog.Catalog {
	if !slices.ContainsFunc(c.Packages, (*catalog.Package).Broken) {
		return c
	}
	var unreadable error
	for _, dir := range dirs {
		d, err := l.readBundleDir(dir)
		if l.tolerates(err) {
			unreadable = cmp.Or(unreadable, err)
		}
		if err != nil { // That is reported where the directory is loaded for its own sake.
			continue
		}
		pkg := c.Package(d.pkg)
		lists := func(c *catalog.Channel) bool { return c.Entry(d.name) != nil }
		if pkg != nil && pkg.Bundle(d.name) == nil && slices.ContainsFunc(pkg.Channels, lists) {
			c = editPackage(c, d.asPackage(), func(*builder) {})
			c.Notes = append(slices.Clip(c.Notes), fmt.Sprintf("the catalog lists %s without its bundle, which is taken from %s", d.name, dir))
		}
	}
	for _, pkg := range c.Packages {
		if unreadable != nil && lacksBundle(pkg) { // It may be the one that does not parse.
			c = editPackage(c, &catalog.Package{Name: pkg.Name}, func(b *builder) { b.add(unreadableObject(pkg.Name, unreadable)) })
		}
	}
	return c
}

func lacksBundle(pkg *catalog.Package) bool {
	return slices.ContainsFunc(pkg.Channels, func(c *catalog.Channel) bool {
		return slices.ContainsFunc(c.Entries, func(e *catalog.Entry) bool { return e.Bundle == nil })
	})
}
