package load

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

const (
	basicSchema  = "olm.template.basic"
	semverSchema = "olm.semver"
	templatesDir = "catalog-templates"
)

// loneTemplate renders a template that was given as a file. If it lies in a package directory,
// the bundles beside it are at hand.
func (l *loader) loneTemplate(file string, doc document.Value) (*catalog.Catalog, error) {
	var beside []*bundleDir
	var err error
	if dir := filepath.Dir(file); filepath.Base(absolute(dir)) == templatesDir {
		parent := filepath.Join(dir, "..")
		if beside, err = parallel(l.ctx, bundlesIn(place{parent, parent}), l.readBundleDir); err != nil {
			return nil, err
		}
	}
	g := &graphDraft{}
	if err := l.render(doc, beside, g); err != nil {
		return nil, err
	}
	return g.assemble(), nil
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return cmp.Or(abs, path)
}

// fromTemplates renders the template that a package directory has for the version of OpenShift.
func (l *loader) fromTemplates(dir place, ci ciFile, bundles []*bundleDir, g *graphDraft) error {
	var name string
	var newest semver.Version
	served := false
	for _, m := range ci.FBC.Mapping {
		for _, each := range m.Catalogs {
			v, _ := semver.ParseTolerant(string(each))
			if wanted := strings.TrimPrefix(string(each), "v") == l.OpenShift; wanted || !served && v.GTE(newest) {
				name, newest, served = m.Template, v, wanted
			}
		}
	}
	if name == "" {
		files, _ := filepath.Glob(filepath.Join(dir.join(templatesDir).path, "*.y*ml"))
		if len(files) != 1 {
			return fmt.Errorf("%s: fbc.catalog_mapping does not say which template to use", dir.join("ci.yaml").label)
		}
		name = filepath.Base(files[0])
	} else if !served && (l.OpenShift != "" || VariesByOpenShift(dir.path)) {
		g.notef("%s is rendered with %s, its template for OpenShift %d.%d%s", dir.label, name, newest.Major, newest.Minor,
			phrase.Agree(min(len(l.OpenShift), 1), ", since it has none for "+l.OpenShift, "; --openshift picks another"))
	}
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%s: the template %q is not in %s", dir.join("ci.yaml").label, name, templatesDir)
	}
	file := dir.join(templatesDir).join(name)
	text, err := file.read()
	if err != nil {
		return err
	}
	objects, err := readObjects(document.Piece{File: file.label, Line: 1, Text: text}, false)
	if err != nil {
		return err
	}
	if objects.template == nil {
		return fmt.Errorf("%s: not a template: expected the schema %s or %s", file.label, basicSchema, semverSchema)
	}
	return l.render(*objects.template, bundles, g)
}

// A rendering is one template on its way to a package.
type rendering struct {
	*loader
	*graphDraft
	doc document.Value
	// own are the bundles of the template's package directory, which may hold unpublished ones.
	own, atHand []*bundleDir
	used        map[*object]bool
	unmatched   []string
	guessed     []string
}

func (l *loader) render(doc document.Value, own []*bundleDir, g *graphDraft) error {
	supplied, err := l.suppliedBundles()
	if err != nil {
		return err
	}
	r := &rendering{loader: l, graphDraft: &graphDraft{}, doc: doc, own: own, atHand: slices.Concat(own, supplied), used: map[*object]bool{}}
	if textOf(doc.Field("schema")) == basicSchema {
		err = r.basic()
	} else {
		err = r.semver()
	}
	if err != nil {
		return err
	}
	r.keepUnlisted()
	if len(r.unmatched) > 0 {
		r.notef("%s: nothing at hand tells which bundle is in %s; a catalog that lists %s, or --pull, would",
			doc.File, phrase.And(group.Distinct(r.unmatched)), phrase.Agree(len(r.unmatched), "it", "them"))
	}
	if len(r.guessed) > 0 {
		r.notef("%s: only the version is known of %s; --bundles or --pull gives the rest", doc.File, phrase.And(phrase.Few(r.guessed, 4)))
	}
	g.objects, g.notes = append(g.objects, r.objects...), append(g.notes, r.notes...)
	return nil
}

func (r *rendering) use(o *object) {
	if !r.used[o] {
		r.used[o], r.objects = true, append(r.objects, o)
	}
}

// keepUnlisted keeps, for the rules on single bundles, the directories that may be in an unmatched
// image, and those that are newer than any in the template.
func (r *rendering) keepUnlisted() {
	for _, d := range r.own {
		overtaken := slices.ContainsFunc(r.objects, func(o *object) bool { return o.bundle != nil && !o.unlisted && o.bundle.Version.GTE(d.bundle.Version) })
		if !r.used[d.object] && (!overtaken || len(r.unmatched) > 0) {
			d.unlisted = true
			r.use(d.object)
		}
	}
}

func (r *rendering) basic() error {
	entries, err := r.doc.Field("entries").Items()
	if err != nil {
		return err
	}
	var images []document.Value
	for _, entry := range entries {
		if textOf(entry.Field("schema")) == declcfg.SchemaBundle {
			images = append(images, entry)
		} else if o := readObject(entry, false, nil); o.pkg != "" || len(o.faults) > 0 {
			r.objects = append(r.objects, o)
		}
	}
	i := slices.IndexFunc(r.objects, func(o *object) bool { return o.schema == declcfg.SchemaPackage })
	if i < 0 {
		return r.doc.Errorf("the template has no olm.package entry")
	}
	pkg := r.objects[i].pkg
	for _, entry := range images {
		o, err := r.match(pkg, textOf(entry.Field("image")), textOf(entry.Field("name")))
		if err != nil {
			return entry.Errorf("%v", err)
		}
		if o != nil {
			r.use(o)
		}
	}
	r.bundlesOfEntries(pkg)
	for _, d := range slices.SortedFunc(slices.Values(r.own), func(a, b *bundleDir) int { return catalog.CompareBundles(a.bundle, b.bundle) }) {
		placed, err := releasePlacement(d, filepath.Base(r.doc.File))
		if err != nil {
			return err
		}
		if placed != nil && !r.used[d.object] && r.isNew(d, *placed) {
			r.use(d.object)
			r.place(d, *placed)
		}
	}
	return nil
}

// bundlesOfEntries finds a bundle for each channel entry that no image was matched to, as long as
// some image is left that it could be in.
func (r *rendering) bundlesOfEntries(pkg string) {
	have := map[string]bool{}
	for o := range r.used {
		have[o.name] = true
	}
	for _, o := range slices.Clone(r.objects) {
		if o.channel == nil || len(r.unmatched) == 0 {
			continue
		}
		for _, e := range o.channel.Entries {
			if have[e.Name] {
				continue
			}
			have[e.Name] = true
			if found := r.named(pkg, e.Name); found != nil {
				r.use(found)
			} else if _, version := catalog.SplitName(e.Name); version != "" {
				r.use(r.guess(pkg, e.Name, version, e.Position))
			}
		}
	}
}

// isNew tells a release that is on its way into the template from one that has been taken out of it.
func (r *rendering) isNew(d *bundleDir, p Placement) bool {
	for o := range r.used {
		if o.bundle.Version.GT(d.bundle.Version) && slices.ContainsFunc(r.objects, func(c *object) bool {
			return c.channel != nil && slices.Contains(p.Channels, c.name) && c.channel.Entry(o.name) != nil
		}) {
			return false
		}
	}
	return true
}
