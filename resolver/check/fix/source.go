package fix

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/edit/splice"
	"github.com/olmsim/olmsim/internal/group"
)

// A source is the text in which an entry's edges are written. A CSV or a release-config.yaml is the
// source of a bundle's entry in each of its channels, and a template may serve several catalogs.
type source struct {
	origin catalog.Origin
	// path is the same however the file is named.
	path string
	line int
	// channel is empty unless the origin is in one.
	channel, bundle string
}

// A place is an entry in one catalog of one target.
type place struct {
	listing
	channel *catalog.Channel
	entry   *catalog.Entry
}

func (m *Mender) sourceOf(p place) source {
	s := source{origin: p.entry.Origin, path: p.entry.Position.File, line: p.entry.Position.Line, bundle: p.entry.Name}
	if path, err := m.files.Resolve(s.path); err == nil {
		s.path = path
	}
	if s.origin == catalog.OriginChannel {
		s.channel = p.channel.Name
	}
	return s
}

func isInCSV(origin catalog.Origin) bool {
	return origin == catalog.OriginCSV || origin == catalog.OriginSemverMode
}

// checkEditable returns why an entry's edges cannot be changed where they are written, or nil.
func (m *Mender) checkEditable(p place) error {
	switch origin := p.entry.Origin; {
	case origin == catalog.OriginSemverTemplate || origin == catalog.OriginSemverMode && p.pkg.Template != "":
		return fmt.Errorf("the edges come from %s, and a semver template has none to edit. "+
			"Change which bundles its lists have, or make it a basic template", cmp.Or(p.pkg.Template, "the order of the versions"))
	case origin == catalog.OriginSubstitution:
		return fmt.Errorf("the substitutions in %s move its edges, so those must be changed by hand", p.pkg.Template)
	case origin == catalog.OriginPlacement:
		return fmt.Errorf("the edges of %s are those of the flags that place it", p.entry.Name)
	case isInCSV(origin) && m.input.Targets[p.target].Base == nil:
		return fmt.Errorf("the edge belongs in the CSV of %s, which must not change once it is published. "+
			"--base tells which bundles are new", p.entry.Name)
	case isInCSV(origin) && !m.isNew(p):
		return fmt.Errorf("the edge belongs in the CSV of %s, which is published and must not change. Give it to a new release", p.entry.Name)
	}
	_, err := m.files.Resolve(p.entry.Position.File)
	return err
}

// isNew reports whether the base lacks the entry's bundle, for every cluster version.
func (m *Mender) isNew(p place) bool {
	isIt := func(b *catalog.Bundle) bool { return b.Name == p.entry.Name }
	for _, t := range m.input.Targets {
		for _, c := range t.Base {
			if pkg := c.Package(p.pkg.Name); pkg != nil && (pkg.Unreadable() || slices.ContainsFunc(slices.Concat(pkg.Bundles, pkg.Filtered), isIt)) {
				return false
			}
		}
	}
	return true
}

// textEdits returns what makes some changes in the text of their sources.
func (m *Mender) textEdits(changes []change) ([]patch.Edit, error) {
	var edits []patch.Edit
	for _, alike := range group.By(changes, change.documentAt) {
		at := alike[0].documentAt()
		file, err := m.split.Get(at.File, func() (*splice.File, error) {
			text, err := m.files.Read(at.File)
			if err != nil {
				return nil, err
			}
			return splice.NewFile(at.File, text)
		})
		if err != nil {
			return nil, err
		}
		documents, err := file.At(at.Line)
		if err != nil {
			return nil, err
		}
		for _, c := range alike {
			if !slices.ContainsFunc(documents, c.writeIn) {
				return nil, fmt.Errorf("the edges of %s are not written out at %s, so they must be changed by hand", c.source.bundle, c.at.entry.Position)
			}
		}
		for _, d := range documents {
			more, err := d.Edits()
			if err != nil {
				return nil, err
			}
			edits = append(edits, more...)
		}
	}
	return edits, nil
}

// documentAt returns a place in the document that has a change's source.
func (c change) documentAt() catalog.Position {
	if c.source.origin == catalog.OriginChannel {
		return c.at.channel.Position
	}
	return c.at.entry.Position
}

// writeIn makes a change, and reports whether the document has its source, with the edges that were loaded.
func (c change) writeIn(d *splice.Document) bool {
	edges, rangeIn, rangeKey := c.mappingIn(d), (*yaml.Node)(nil), "skipRange"
	if rangeIn = edges; isInCSV(c.source.origin) {
		rangeIn, rangeKey = splice.Member(splice.Member(d.Root, "metadata"), "annotations"), v1alpha1.SkipRangeAnnotationKey
	}
	if edges == nil || rangeIn == nil && c.now.SkipRange != c.was.SkipRange {
		return false
	}
	written := load.Edges{
		Replaces:  splice.Text(splice.Member(edges, "replaces")),
		Skips:     group.Map(splice.Items(splice.Member(edges, "skips")), splice.Text),
		SkipRange: splice.Text(splice.Member(rangeIn, rangeKey)),
	}
	if c.source.origin == catalog.OriginSemverMode {
		written.Replaces, written.Skips = c.was.Replaces, c.was.Skips
	}
	if !written.Equal(c.was) {
		return false
	}

	// New fields go where opm would write them, so that rendering again changes nothing.
	before := []string{"name", "template_name", "version", "replaces"}
	setRange := func() {
		if c.now.SkipRange != c.was.SkipRange {
			d.SetText(rangeIn, rangeKey, c.now.SkipRange, before...)
		}
		before = append(before, "skipRange")
	}
	addSkips := func() {
		if added := c.addedSkips(); len(added) > 0 {
			d.Append(edges, "skips", added, before...)
		}
		before = append(before, "skips")
	}
	if c.now.Replaces != c.was.Replaces {
		d.SetText(edges, "replaces", c.now.Replaces, before...)
	}
	if splice.InJSON(edges) {
		addSkips()
		setRange()
	} else {
		setRange()
		addSkips()
	}
	return true
}

// mappingIn returns the mapping that has, or would have, the replaces and skips of a change's source.
func (c change) mappingIn(d *splice.Document) *yaml.Node {
	has := func(n *yaml.Node, key, text string) bool { return splice.Text(splice.Member(n, key)) == text }
	switch c.source.origin {
	case catalog.OriginCSV, catalog.OriginSemverMode:
		if has(splice.Member(d.Root, "metadata"), "name", c.source.bundle) {
			return splice.Member(d.Root, "spec")
		}
	case catalog.OriginReleaseConfig:
		items := splice.Items(splice.Member(d.Root, "catalog_templates"))
		if items = group.Filter(items, func(item *yaml.Node) bool { return d.Line(item) == c.source.line }); len(items) == 1 {
			return items[0]
		}
	default:
		for _, object := range append([]*yaml.Node{d.Root}, splice.Items(splice.Member(d.Root, "entries"))...) {
			if !has(object, "schema", "olm.channel") || !has(object, "package", c.at.pkg.Name) || !has(object, "name", c.source.channel) {
				continue
			}
			entries := splice.Items(splice.Member(object, "entries"))
			if i := slices.IndexFunc(entries, func(e *yaml.Node) bool { return has(e, "name", c.source.bundle) }); i >= 0 {
				return entries[i]
			}
		}
	}
	return nil
}
