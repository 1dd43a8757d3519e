package load

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/memo"
)

// A bundleDir is a bundle that was read from manifests/ and metadata/, with what it says of its
// place in a graph. It is shared between catalogs, and so never changed.
type bundleDir struct {
	*object
	annotations
	path Path
	// unread is what lies among its manifests, and is not installed.
	unread unread.List
	// entry has the edges that its CSV declares.
	entry catalog.Entry
	// byImage has the results of inImage.
	byImage memo.Map[string, *object]
}

// annotations has the channels that a bundle's metadata names.
type annotations struct {
	channels      []string
	namedDefault  string
	annotationsAt catalog.Position
}

// inImage returns the bundle as a template has it. The image may be empty.
func (d *bundleDir) inImage(image string) *object {
	return d.byImage.Get(image, func() *object {
		o := *d.object
		o.bundle = new(*d.bundle)
		o.bundle.Image = image
		o.bundle.OpenShiftVersions = "" // The template decides which catalogs list the bundle.
		return &o
	})
}

// BundleAt returns the bundle directory that p is or, as VERSION/bundle, holds.
func BundleAt(p Path) (Path, bool) {
	for _, each := range []Path{p, p.Join("bundle")} {
		if each.Join("manifests").IsDir() && each.Join("metadata").IsDir() {
			return each, true
		}
	}
	return p, false
}

func isBundle(at Location) bool {
	_, ok := BundleAt(at.Path)
	return ok && at.Parts == nil
}

func (l *Loader) openBundle(at Location) (Input, error) {
	dir, _ := BundleAt(at.Path)
	b := &builder{}
	switch d, err := l.readBundleDir(dir); {
	case err == nil:
		// A bundle by itself may name a default channel that only its siblings are in.
		bundles := []*bundleDir{d}
		b.unread = d.unread
		b.mendDefaultChannel(b.addByAnnotations(bundles, replacesMode), bundles)
	case l.tolerates(err):
		b.add(unreadableObject("", err))
	default:
		return nil, err
	}
	c := b.catalog()
	c.Form = catalog.FormBundle
	return fixedCatalog{c}, nil
}

// bundleFiles are those that operator-registry reads of a bundle directory.
type bundleFiles struct{ metadata, manifests []fileText }

type fileText struct {
	path Path
	text []byte
}

// readFiles reads what lies directly in a directory, less what is hidden.
func readFiles(dir Path) ([]fileText, error) {
	if _, err := dir.files().ReadDir(dir.Name); err != nil {
		return nil, document.FileError(dir.String(), err)
	}
	var files []fileText
	for _, entry := range dir.Entries() {
		path := dir.Join(entry.Name())
		if info, err := path.Stat(); err == nil && !info.Mode().IsRegular() {
			continue
		}
		text, err := path.read()
		if err != nil {
			return nil, err
		}
		files = append(files, fileText{path, text})
	}
	return files, nil
}

// eachFirstDocument visits the first document of each file, as operator-registry does.
func (o *object) eachFirstDocument(files []fileText, visit func(document.Value)) error {
	for _, f := range files {
		count := 0
		err := document.Each(f.path.String(), f.text, func(doc document.Value) error {
			switch count++; count {
			case 1:
				o.warnOfDeepRepeat(doc)
				visit(firstAsOPMReads(f.text, doc))
			case 2:
				o.warnf(doc, "only the first document of a file in a bundle is read, so this one and those after it are not installed")
			}
			return nil
		})
		if err != nil && IsDataFile(f.path.Name) {
			return err
		}
	}
	return nil
}

func (l *Loader) readBundleDir(dir Path) (*bundleDir, error) {
	dir = dir.Canonical()
	return l.bundleDirs.Get(dir, func() (*bundleDir, error) {
		metadata, metadataErr := readFiles(dir.Join("metadata"))
		manifests, manifestsErr := readFiles(dir.Join("manifests"))
		if err := cmp.Or(metadataErr, manifestsErr); err != nil {
			return nil, err
		}
		d, err := l.parseCached(dir, bundleFiles{metadata, manifests})
		if err == nil {
			d.unread = slices.Concat(strayIn(dir.Join("metadata"), metadata), strayIn(dir.Join("manifests"), manifests))
		}
		return d, err
	})
}

// hasKey matches a colon outside a comment.
var hasKey = regexp.MustCompile(`(?m)^[^#\n]*:`)

// strayIn names what seems to be meant as part of a bundle's directory, and is none for operator-registry.
func strayIn(dir Path, read []fileText) unread.List {
	var stray unread.List
	entries, _ := dir.files().ReadDir(dir.Name) // It has just been read.
	for _, entry := range entries {
		path := dir.Join(entry.Name())
		isHidden := strings.HasPrefix(entry.Name(), ".")
		if isHidden && IsDataFile(entry.Name()) || !entry.Type().IsRegular() && path.IsDir() {
			stray = append(stray, unread.InFile(unread.Minor, path.String(), "a subdirectory or a hidden file is no part of a bundle"))
		}
	}
	for _, f := range read {
		if IsDataFile(f.path.Name) && !hasKey.Match(f.text) {
			stray = append(stray, unread.InFile(unread.Minor, f.path.String(), "it holds no object"))
		}
	}
	return stray
}

// bundleDocuments are those of a bundle directory that its properties come from.
type bundleDocuments struct {
	annotations, csv document.Value
	// lists have dependencies or properties.
	lists []document.Value
	// apis has the olm.gvk of each version of each CRD.
	apis []catalog.Property
}

func (l *Loader) parseBundleDir(dir Path, files bundleFiles) (*bundleDir, error) {
	o := &object{schema: declcfg.SchemaBundle, position: catalog.Position{File: dir.String()}, bundle: &catalog.Bundle{}, options: &l.Options}
	var docs bundleDocuments
	err := o.eachFirstDocument(files.metadata, docs.addMetadata)
	for _, f := range files.manifests {
		err = cmp.Or(err, l.readManifestFile(o, f, &docs))
	}
	for i := range o.faults { // The name was not known before the CSV was read.
		o.faults[i].Bundle = o.name
	}
	switch {
	case err != nil:
		return nil, err
	case docs.annotations.IsNull():
		return nil, errorIn(dir.Join("metadata"), "no file has the annotation %s", packageAnnotation)
	case docs.csv.IsNull() || o.name == "":
		return nil, errorIn(dir.Join("manifests"), "no file starts with a ClusterServiceVersion that has a name")
	}
	d := &bundleDir{object: o, path: dir}
	d.readAnnotations(docs.annotations)
	o.position = positionOf(docs.csv)
	o.bundle.Name, o.bundle.Package, o.bundle.Position = o.name, o.pkg, o.position
	if l.Manifests {
		o.bundle.ConfigMapSize = configMapSize(slices.Concat(files.manifests, files.metadata))
	}
	d.readEdges(docs.csv)
	d.readImages(docs.csv)
	d.readProperties(docs)
	return d, o.limitErr
}

// addMetadata knows the files of metadata by their content, not by their names.
func (docs *bundleDocuments) addMetadata(doc document.Value) {
	if annotations := doc.Field("annotations"); docs.annotations.IsNull() && !annotations.Field(packageAnnotation).IsNull() {
		docs.annotations = annotations.Detached()
	}
	if !doc.Field("dependencies").IsNull() || !doc.Field("properties").IsNull() {
		docs.lists = append(docs.lists, doc.Detached())
	}
}

const (
	annotationPrefix  = "operators.operatorframework.io.bundle."
	packageAnnotation = annotationPrefix + "package.v1"
)

func (d *bundleDir) readAnnotations(annotations document.Value) {
	defaultChannel := annotations.Field(annotationPrefix + "channel.default.v1")
	channels := textOf(annotations.Field(annotationPrefix + "channels.v1"))
	d.pkg = textOf(annotations.Field(packageAnnotation))
	d.namedDefault, d.annotationsAt = strings.TrimSpace(textOf(defaultChannel)), positionOf(defaultChannel)
	d.channels = strings.FieldsFunc(channels, func(r rune) bool { return r == ',' || r == ' ' })
	d.bundle.OpenShiftVersions = textOf(annotations.Field("com.redhat.openshift.versions"))
}

func (d *bundleDir) readEdges(csv document.Value) {
	spec := csv.Field("spec")
	skipRange := csv.Field("metadata").Field("annotations").Field(v1alpha1.SkipRangeAnnotationKey)
	d.entry = catalog.Entry{Name: d.name, Replaces: textOf(spec.Field("replaces")), Position: d.position, Lines: edgeLines(spec)}
	for _, skip := range d.items(spec, "skips") {
		if name := textOf(skip); name != "" {
			d.entry.Skips = append(d.entry.Skips, name)
		}
	}
	// A range that does not parse is a fault only once it is put in a channel.
	d.entry.SkipRange, _ = catalog.ParseRange(textOf(skipRange))
	d.entry.Lines.SkipRange = lineOf(skipRange)
}
