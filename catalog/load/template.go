package load

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

const (
	basicSchema       = "olm.template.basic"
	semverSchema      = "olm.semver"
	substitutesSchema = "olm.template.substitutes"
)

var templateSchemas = []string{basicSchema, semverSchema, substitutesSchema}

func isTemplateSchema(schema string) bool { return slices.Contains(templateSchemas, schema) }

// A loneTemplate is the Input of a template that was given as a file.
type loneTemplate struct {
	loader *Loader
	doc    document.Value
	// dir has the bundles beside the template, if it lies in a package directory.
	dir *packageDir
}

func packageDirOfTemplate(file Path) (Path, bool) {
	return file.Join("../.."), file.Join("..").Base() == templatesDir
}

func (l *Loader) openTemplate(file Path, doc document.Value) (Input, error) {
	path, ok := packageDirOfTemplate(file)
	if !ok {
		return loneTemplate{l, doc, &packageDir{}}, nil
	}
	dir, err := l.readBundlesIn(path)
	if err != nil {
		return nil, err
	}
	dir.readReleases()
	return loneTemplate{l, doc, dir}, nil
}

func (loneTemplate) variant(string) Variant { return Variant{HasTemplates: true} }

func (t loneTemplate) render(_ string, known []*catalog.Catalog) (*catalog.Catalog, error) {
	b := &builder{}
	if err := t.loader.renderTemplate(b, t.doc, t.dir, known, indexImages(known)); t.loader.tolerates(err) {
		b.add(unreadableObject("", err))
	} else if err != nil {
		return nil, err
	}
	for _, err := range t.dir.errors {
		b.add(unreadableObject(t.dir.packageName(), err))
	}
	c := b.catalog()
	c.FromTemplate = true
	return c, nil
}

func (t loneTemplate) packages() []*catalog.Package {
	c, err := t.render("", nil)
	if err != nil {
		return nil
	}
	return c.Packages
}

// firstTemplate returns the empty template that a package's first release is added to, as the
// release pipeline makes it. It returns false if no bundle is meant for that template.
func (dir *packageDir) firstTemplate(m templateMapping) (document.Value, bool) {
	for _, d := range slices.SortedFunc(slices.Values(dir.bundles), compareBundleDirs) {
		r, ok := dir.releaseOf(d, m.Template)
		if !ok {
			continue
		}
		text := fmt.Appendf(nil, `{"schema":%q,"generateMajorChannels":true,"generateMinorChannels":true}`, semverSchema)
		if m.Schema != semverSchema {
			pkg := declcfg.Package{Schema: declcfg.SchemaPackage, Name: d.pkg, DefaultChannel: r.firstDefaultChannel(d)}
			text = fmt.Appendf(nil, `{"schema":%q,"entries":[%s]}`, basicSchema, encode(pkg))
		}
		doc := document.Of(r.position.File, r.position.Line, text)
		doc.Key = m.Template
		return doc, true
	}
	return document.Value{}, false
}

// A rendering is one template on its way to a package.
type rendering struct {
	builder
	loader *Loader
	doc    document.Value
	// dir is the template's package directory, which may hold bundles that are not published yet.
	dir *packageDir
	// available has the bundles of dir, then those under Options.Bundles.
	available []*bundleDir
	known     imageIndex

	// spent has the bundles of dir whose release-config.yaml has been used.
	spent map[*bundleDir]bool

	// included has the bundles of the package so far, by name.
	included map[string]*catalog.Bundle
	// unmatched has the images whose bundles are not known.
	unmatched []string
	// guessed has the bundles of which only the version is known.
	guessed []string
}

func (l *Loader) renderTemplate(into *builder, doc document.Value, dir *packageDir, known []*catalog.Catalog, images imageIndex) error {
	supplied, err := l.supplied()
	if err != nil {
		return err
	}
	r := &rendering{loader: l, doc: doc, dir: dir, available: slices.Concat(dir.bundles, supplied), known: images}
	r.spent = dir.spentReleases(doc, known)
	for _, err := range dir.pendingErrors(r.spent) {
		if !l.tolerates(err) {
			return err
		}
		into.add(unreadableObject(dir.packageName(), err))
	}
	r.included = map[string]*catalog.Bundle{}
	switch textOf(doc.Field("schema")) {
	case basicSchema:
		err = r.renderBasic()
	case semverSchema:
		err = r.renderSemver()
	default:
		err = r.renderSubstitutes()
	}
	if err != nil {
		return err
	}
	r.keepUnlisted()
	for _, o := range r.objects {
		if o.schema == declcfg.SchemaPackage {
			o.template = doc.File
		}
	}
	if images := group.Distinct(r.unmatched); len(images) > 0 {
		which := images[0]
		if len(images) > 1 {
			which = fmt.Sprintf("%d images, such as %s", len(images), images[0])
		}
		cause := fmt.Sprintf("nothing at hand tells which bundle is in %s; a catalog that lists %s, or --pull, would", which, phrase.Agree(len(images), "it", "them"))
		r.unread = append(r.unread, unread.InFile(unread.Minor, doc.File, cause))
	}
	if len(r.guessed) > 0 {
		r.notef("%s: only the version is known of %s; --bundles or --pull gives the rest", doc.File, phrase.And(phrase.Few(r.guessed, 4)))
	}
	into.merge(&r.builder)
	return nil
}

// releaseOf returns what a bundle's release-config.yaml says for this template.
func (r *rendering) releaseOf(d *bundleDir) (release, bool) {
	if r.doc.Key != "" { // It is a first template, which has no file yet.
		return r.dir.releaseOf(d, r.doc.Key)
	}
	return r.dir.releaseOf(d, filepath.Base(r.doc.File))
}

// include adds a bundle to the package, unless it has one of that name.
func (r *rendering) include(o *object) {
	if r.included[o.name] == nil {
		r.included[o.name] = o.bundle
		r.add(o)
	}
}

// keepUnlisted keeps, for the rules on single bundles, the directories that may be in an unmatched
// image, and those that are newer than any in the template.
func (r *rendering) keepUnlisted() {
	for _, d := range r.dir.bundles {
		overtaken := false
		for _, b := range r.included {
			overtaken = overtaken || b.Version.GTE(d.bundle.Version)
		}
		if r.included[d.name] == nil && (!overtaken || len(r.unmatched) > 0) {
			r.addUnlisted(d.inImage(""))
		}
	}
}

// readEntries adds the entries of a template that are whole objects. It returns the name of the
// package, and the entries for which isImage holds.
func (r *rendering) readEntries(isImage func(document.Value) bool) (pkg string, images []document.Value, err error) {
	entries, err := r.doc.Field("entries").Items()
	if err != nil {
		return "", nil, err
	}
	for _, entry := range entries {
		if isImage(entry) {
			images = append(images, entry)
			continue
		}
		o := readObject(entry, &r.loader.Options, newValidated())
		if o.limitErr != nil {
			return "", nil, o.limitErr
		}
		if o.pkg != "" || len(o.faults) > 0 {
			r.add(o)
		}
		if o.bundle != nil {
			r.included[o.name] = o.bundle
		}
		if o.schema == declcfg.SchemaPackage && pkg == "" {
			pkg = o.pkg
		}
	}
	if pkg == "" {
		return "", nil, r.doc.Errorf("the template has no olm.package entry")
	}
	return pkg, images, nil
}
