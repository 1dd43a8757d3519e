package fix

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/rewrite"
	"github.com/olmsim/olmsim/internal/edit/patch"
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
	if path, err := m.sources.Files.Resolve(s.path); err == nil {
		s.path = path
	}
	if s.origin == catalog.OriginChannel {
		s.channel = p.channel.Name
	}
	return s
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
	case rewrite.InCSV(origin) && m.input.Targets[p.target].Base == nil:
		return fmt.Errorf("the edge belongs in the CSV of %s, which must not change once it is published. "+
			"--base tells which bundles are new", p.entry.Name)
	case rewrite.InCSV(origin) && !m.isNew(p):
		return fmt.Errorf("the edge belongs in the CSV of %s, which is published and must not change. Give it to a new release", p.entry.Name)
	}
	_, err := m.sources.Files.Resolve(p.entry.Position.File)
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
	editor := m.sources.Edit()
	for _, c := range changes {
		if err := editor.SetEdges(c.at.written(), c.was, c.now); err != nil {
			return nil, err
		}
	}
	return editor.Edits()
}

func (p place) written() rewrite.Entry {
	return rewrite.Entry{Package: p.pkg.Name, Channel: p.channel, Entry: p.entry}
}
