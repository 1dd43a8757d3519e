package load

import (
	"path/filepath"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// plainManifests returns the Kubernetes object that doc is, or those that it lists.
func (o *object) plainManifests(doc document.Value) []catalog.Manifest {
	m := manifestOf(doc)
	if m.API.Version == "" || m.API.Kind == "" {
		return nil
	}
	items, _ := doc.Field("items").Items()
	if !strings.HasSuffix(m.API.Kind, "List") || items == nil {
		m.Direct = true
		return []catalog.Manifest{o.options.keep(m, doc.Lined)}
	}
	var all []catalog.Manifest
	for _, item := range items {
		all = append(all, o.plainManifests(item)...)
	}
	return all
}

// assembleFiles makes a catalog of files or, if they hold Kubernetes objects and nothing of a
// catalog, one release of plain manifests.
func assembleFiles(source string, files []*fileObjects) *catalog.Catalog {
	c := assemble(files)
	if len(c.Packages) > 0 {
		return c
	}
	release := &catalog.Bundle{Name: filepath.Base(source)}
	var others, unreadable []catalog.Fault
	for _, f := range files {
		for _, o := range f.objects {
			release.Manifests = append(release.Manifests, o.plain...)
			if o.unreadable() {
				unreadable = append(unreadable, o.faults...)
			} else if o.plain == nil {
				const message = "a document has no apiVersion and kind, and is passed over"
				others = append(others, catalog.Fault{Kind: catalog.FaultDubious, Position: o.position, Message: message})
			}
		}
	}
	if len(release.Manifests) == 0 {
		return c
	}
	release.Position = release.Manifests[0].Position
	return &catalog.Catalog{
		Form: catalog.FormManifests, Faults: unreadable, Warnings: append(c.Warnings, others...),
		Packages: []*catalog.Package{{Bundles: []*catalog.Bundle{release}, Position: release.Position}},
	}
}
