package load

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// A bundleDir is a bundle that was read from manifests/ and metadata/, with what it says of its
// place in a graph.
type bundleDir struct {
	*object
	place          place
	channels       []string
	defaultChannel string
	// entry has the edges that its CSV declares.
	entry catalog.Entry
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// bundleAt returns the bundle directory that p is or, as VERSION/bundle, holds.
func bundleAt(p place) (place, bool) {
	for _, each := range []place{p, p.join("bundle")} {
		if isDir(each.join("manifests").path) && isDir(each.join("metadata").path) {
			return each, true
		}
	}
	return p, false
}

// eachFirstDocument visits the first document of each file in a directory, as operator-registry does.
func (o *object) eachFirstDocument(dir place, visit func(document.Value)) error {
	entries, err := os.ReadDir(dir.path)
	if err != nil {
		return document.FileError(dir.label, err)
	}
	for _, entry := range entries {
		file := dir.join(entry.Name())
		if info, err := os.Stat(file.path); strings.HasPrefix(entry.Name(), ".") || err == nil && !info.Mode().IsRegular() {
			continue
		}
		text, err := file.read()
		if err != nil {
			return err
		}
		count := 0
		err = document.Each(file.label, text, func(doc document.Value) error {
			if count++; count == 1 {
				visit(doc)
			} else if count == 2 {
				o.warnf(doc, "only the first document of a file in a bundle is read, so this one and those after it are not installed")
			}
			return nil
		})
		if err != nil && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(file.path)) {
			return err
		}
	}
	return nil
}

func (l *loader) readBundleDir(dir place) (*bundleDir, error) {
	o := &object{schema: declcfg.SchemaBundle, position: catalog.Position{File: dir.label}, bundle: &catalog.Bundle{}}
	d := &bundleDir{object: o, place: dir}
	var annotations, csv document.Value
	var lists, crds []document.Value
	detach := func(v document.Value) document.Value { return document.Of(v.File, v.Line, v.Lined()) }

	// The files of metadata are known by their content, not by their names.
	metadataErr := o.eachFirstDocument(dir.join("metadata"), func(doc document.Value) {
		if a := doc.Field("annotations"); annotations.IsNull() && !a.Field(packageAnnotation).IsNull() {
			annotations = detach(a)
		}
		if !doc.Field("dependencies").IsNull() || !doc.Field("properties").IsNull() {
			lists = append(lists, detach(doc))
		}
	})
	manifestsErr := o.eachFirstDocument(dir.join("manifests"), func(doc document.Value) {
		m := manifestOf(doc)
		if l.Manifests {
			m.Content = doc.Lined()
		}
		switch m.API.Kind {
		case "":
			o.warnf(doc, "a manifest has no kind, and is passed over")
			return
		case v1alpha1.ClusterServiceVersionKind:
			if !csv.IsNull() {
				o.faultf(doc, "a second ClusterServiceVersion in one bundle: the first is at %s", positionOf(csv))
				return
			}
			csv, o.name = detach(doc), m.Name
		case "CustomResourceDefinition":
			crds = append(crds, detach(doc.Field("spec")))
		}
		o.addManifest(m, doc, doc.Field("spec").Field("minKubeVersion"))
	})
	switch err := cmp.Or(metadataErr, manifestsErr); {
	case err != nil:
		return nil, err
	case annotations.IsNull():
		return nil, fmt.Errorf("%s: no file has the annotation %s", dir.join("metadata").label, packageAnnotation)
	case csv.IsNull() || o.name == "":
		return nil, fmt.Errorf("%s: no file starts with a ClusterServiceVersion that has a name", dir.join("manifests").label)
	}
	d.readAnnotations(annotations)
	o.position = positionOf(csv)
	o.bundle.Name, o.bundle.Package, o.bundle.Position = o.name, o.pkg, o.position
	d.readEdges(csv)
	d.readProperties(csv, crds, lists)
	return d, o.refusal
}

const (
	annotationPrefix  = "operators.operatorframework.io.bundle."
	packageAnnotation = annotationPrefix + "package.v1"
)

func (d *bundleDir) readAnnotations(annotations document.Value) {
	d.pkg = textOf(annotations.Field(packageAnnotation))
	d.defaultChannel = strings.TrimSpace(textOf(annotations.Field(annotationPrefix + "channel.default.v1")))
	d.channels = strings.FieldsFunc(textOf(annotations.Field(annotationPrefix+"channels.v1")), func(r rune) bool { return r == ',' || r == ' ' })
	d.bundle.OpenShiftVersions = textOf(annotations.Field("com.redhat.openshift.versions"))
}

func (d *bundleDir) readEdges(csv document.Value) {
	spec := csv.Field("spec")
	d.entry = catalog.Entry{Name: d.name, Replaces: textOf(spec.Field("replaces")), Position: d.position}
	for _, skip := range d.items(spec, "skips") {
		if name := textOf(skip); name != "" {
			d.entry.Skips = append(d.entry.Skips, name)
		}
	}
	// A range that does not parse is a fault only once it is put in a channel.
	d.entry.SkipRange, _ = catalog.ParseRange(textOf(csv.Field("metadata").Field("annotations").Field(v1alpha1.SkipRangeAnnotationKey)))
}
