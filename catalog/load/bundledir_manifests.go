package load

import (
	"crypto/sha256"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// A manifestFile is what a sound file in manifests/ holds, other than a CSV.
type manifestFile struct {
	manifest catalog.Manifest
	// apis has the olm.gvk of each version of a CRD.
	apis []catalog.Property
}

// readManifestFile parses a text once, since most releases repeat most files of the one before.
func (l *Loader) readManifestFile(o *object, f fileText, docs *bundleDocuments) error {
	digest := sha256.Sum256(f.text)
	if known, ok := l.manifestFiles.Lookup(digest); ok {
		known.manifest.Position.File = f.path.String()
		o.bundle.Manifests = append(o.bundle.Manifests, known.manifest)
		for _, api := range known.apis {
			api.Position.File = f.path.String()
			docs.apis = append(docs.apis, api)
		}
		return nil
	}
	var read *manifestFile
	complaints := len(o.faults) + len(o.warnings)
	err := o.eachFirstDocument([]fileText{f}, func(doc document.Value) { read = o.readManifestDocument(doc, docs) })
	if isSound := len(o.faults)+len(o.warnings) == complaints; read != nil && isSound && err == nil && IsDataFile(f.path.Name) {
		l.manifestFiles.Store(digest, *read)
	}
	return err
}

// readManifestDocument adds a document to the bundle. It returns nil for a CSV, and for one that is passed over.
func (o *object) readManifestDocument(doc document.Value, docs *bundleDocuments) *manifestFile {
	m := manifestOf(doc)
	isCSV := m.API.Kind == v1alpha1.ClusterServiceVersionKind
	switch {
	case m.API.Kind == "":
		o.warnf(doc, "a manifest has no kind, and is passed over")
		return nil
	case isCSV && !docs.csv.IsNull():
		fault := repeatFault("a second ClusterServiceVersion in one bundle", positionOf(doc), positionOf(docs.csv))
		o.faults = append(o.faults, fault)
		return nil
	case isCSV:
		docs.csv, o.name = doc.Detached().Indexed(), m.Name
	}
	read := &manifestFile{manifest: o.options.keep(m, doc.Lined)}
	o.addManifest(read.manifest, doc, doc.Field("spec").Field("minKubeVersion"))
	if isCSV {
		return nil
	}
	if m.API.Kind == "CustomResourceDefinition" {
		read.apis = o.apisOf(doc.Field("spec"))
		docs.apis = append(docs.apis, read.apis...)
	}
	return read
}

// apisOf takes the spec of a CRD.
func (o *object) apisOf(spec document.Value) []catalog.Property {
	versions := []document.Value{spec.Field("version")}
	for _, v := range o.items(spec, "versions") {
		versions = append(versions, v.Field("name"))
	}
	var apis []catalog.Property
	for _, v := range slices.DeleteFunc(versions, document.Value.IsNull) {
		p := property.MustBuildGVK(textOf(spec.Field("group")), textOf(v), textOf(spec.Field("names").Field("kind")))
		apis = append(apis, catalog.Property{Type: p.Type, Value: p.Value, Position: positionOf(v)})
	}
	return apis
}
