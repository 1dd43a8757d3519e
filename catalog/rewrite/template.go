package rewrite

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/edit/splice"
	"github.com/olmsim/olmsim/internal/group"
)

// An imageEntry is a bundle in a basic template.
type imageEntry struct {
	Image   string `json:"image"`
	Name    string `json:"name,omitempty"`
	Package string `json:"package,omitempty"`
	Schema  string `json:"schema"`
}

// template returns the document of one that has been rendered.
func (e *Editor) template(t load.Template) (*splice.Document, error) {
	file, err := e.sources.file(t.File)
	if err != nil {
		return nil, err
	}
	documents, err := e.documentsAt(catalog.Position{File: t.File, Line: file.FirstLine()})
	if err != nil {
		return nil, err
	}
	if len(documents) == 0 {
		return nil, fmt.Errorf("%s must be changed by hand", t.File)
	}
	return documents[0], nil
}

func isBundleEntry(n *yaml.Node) bool { return has(n, "schema", declcfg.SchemaBundle) }

func imageOf(n *yaml.Node) string { return splice.Text(splice.Member(n, "image")) }

func holds(items []*yaml.Node, image string) bool {
	return slices.ContainsFunc(items, func(n *yaml.Node) bool { return catalog.ImageIdentity(imageOf(n)) == catalog.ImageIdentity(image) })
}

// Images returns those that a basic template lists.
func (e *Editor) Images(t load.Template) ([]string, error) {
	d, err := e.template(t)
	if err != nil {
		return nil, err
	}
	return group.Map(group.Filter(splice.Items(splice.Member(d.Root, "entries")), isBundleEntry), imageOf), nil
}

// AddImage adds a bundle's image to a basic template that lacks it. It goes beside that of the next
// lower bundle of the rendered package, if that can be told, and else after the last.
func (e *Editor) AddImage(t load.Template, pkg *catalog.Package, b *catalog.Bundle) error {
	d, err := e.template(t)
	if err != nil {
		return err
	}
	list := splice.Member(d.Root, "entries")
	images := group.Filter(list.Content, isBundleEntry)
	if holds(images, b.Image) {
		return nil
	}
	entry := imageEntry{Schema: declcfg.SchemaBundle, Image: b.Image}
	if len(images) == 0 {
		isWritten := func(n *yaml.Node) bool { return n.Line > 0 }
		others := group.Filter(list.Content, isWritten)
		d.InsertAfter(list, others[len(others)-1], encode(entry))
		return nil
	}
	neighbour, after := besideImage(images, pkg, b)
	if splice.Member(neighbour, "name") != nil {
		entry.Name = b.Name
	}
	if splice.Member(neighbour, "package") != nil {
		entry.Package = b.Package
	}
	insert(written{d, neighbour, list}, encode(entry), after)
	return nil
}

// besideImage returns the item that a bundle goes beside, and on which side.
func besideImage(items []*yaml.Node, pkg *catalog.Package, b *catalog.Bundle) (neighbour *yaml.Node, after bool) {
	byImage := map[string]*catalog.Bundle{}
	for _, each := range pkg.Bundles {
		byImage[catalog.ImageIdentity(each.Image)] = each
	}
	bundles := group.Map(items, func(n *yaml.Node) *catalog.Bundle { return byImage[catalog.ImageIdentity(imageOf(n))] })
	if slices.Contains(bundles, nil) {
		return items[len(items)-1], true
	}
	i, after := besideVersion(bundles, b)
	return items[i], after
}

// A semverList is one of Candidate, Fast and Stable.
type semverList struct{ Bundles []semverImage }

type semverImage struct{ Image string }

// AddToLists adds a bundle's image to those of some lists of a semver template that lack it.
func (e *Editor) AddToLists(t load.Template, pkg *catalog.Package, b *catalog.Bundle, lists []string) error {
	d, err := e.template(t)
	if err != nil {
		return err
	}
	for _, name := range lists {
		list := splice.Find(d.Root, name, "bundles")
		switch items := splice.Items(list); {
		case holds(items, b.Image):
		case len(items) == 0:
			d.SetObject(d.Root, name, encode(semverList{[]semverImage{{b.Image}}}))
		default:
			neighbour, after := besideImage(items, pkg, b)
			key := splice.Text(splice.Key(neighbour, "image"))
			insert(written{d, neighbour, list}, encode(map[string]string{key: b.Image}), after)
		}
	}
	return nil
}

// CreateBasic makes a package's first basic template. The icon may be nil.
func (e *Editor) CreateBasic(t load.Template, pkg *catalog.Package, icon *declcfg.Icon) error {
	objects := append(graphObjects(pkg, icon), encode(imageEntry{Schema: declcfg.SchemaBundle, Image: pkg.Bundles[0].Image}))
	return e.createTemplate(t, encode(struct {
		Schema  string            `json:"schema"`
		Entries []json.RawMessage `json:"entries"`
	}{t.Schema, group.Map(objects, func(object []byte) json.RawMessage { return object })}))
}

// CreateSemver makes a package's first semver template, which has major channels as well as minor ones.
func (e *Editor) CreateSemver(t load.Template, image string, lists []string) error {
	members := map[string]json.RawMessage{"Schema": encode(t.Schema), "GenerateMajorChannels": encode(true), "GenerateMinorChannels": encode(true)}
	for _, name := range lists {
		members[name] = encode(semverList{[]semverImage{{image}}})
	}
	return e.createTemplate(t, encode(members))
}

func (e *Editor) createTemplate(t load.Template, object []byte) (err error) {
	var text []byte
	if filepath.Ext(t.File) == ".json" {
		text, err = json.MarshalIndent(json.RawMessage(object), "", "    ")
		text = append(text, '\n')
	} else {
		text, err = kubeyaml.JSONToYAML(object)
	}
	e.whole = append(e.whole, patch.Edit{File: t.File, Text: string(text), Creates: true})
	return err
}
