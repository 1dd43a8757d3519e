package rewrite

import (
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/edit/splice"
	"github.com/olmsim/olmsim/internal/group"
)

// Entry is a channel's entry as it was loaded.
type Entry struct {
	Package string
	Channel *catalog.Channel
	*catalog.Entry
}

// InCSV reports whether the edges of some origin are written in a CSV.
func InCSV(origin catalog.Origin) bool {
	return origin == catalog.OriginCSV || origin == catalog.OriginSemverMode
}

// SetEdges gives an entry other edges. Was is what its text must have.
func (e *Editor) SetEdges(at Entry, was, now load.Edges) error {
	d, edges, err := e.edgesOf(at)
	if err != nil {
		return err
	}
	rangeIn, rangeKey := edges, "skipRange"
	if InCSV(at.Origin) {
		rangeIn, rangeKey = splice.Find(d.Root, "metadata", "annotations"), v1alpha1.SkipRangeAnnotationKey
	}
	written := load.Edges{
		Replaces:  splice.Text(splice.Member(edges, "replaces")),
		Skips:     group.Map(splice.Items(splice.Member(edges, "skips")), splice.Text),
		SkipRange: splice.Text(splice.Member(rangeIn, rangeKey)),
	}
	if at.Origin == catalog.OriginSemverMode {
		written.Replaces, written.Skips = was.Replaces, was.Skips
	}
	if !written.Equal(was) || rangeIn == nil && now.SkipRange != was.SkipRange {
		return at.notWritten()
	}

	// New fields go where opm would write them, so that rendering again changes nothing.
	before := []string{"name", "template_name", "version", "replaces"}
	setRange := func() {
		if now.SkipRange != was.SkipRange {
			d.SetText(rangeIn, rangeKey, now.SkipRange, before...)
		}
		before = append(before, "skipRange")
	}
	added, removed := now.SkipsBeyond(was), was.SkipsBeyond(now)
	addSkips := func() {
		for ; len(added) > 0 && len(removed) > 0; added, removed = added[1:], removed[1:] {
			d.SetItem(edges, "skips", slices.Index(was.Skips, removed[0]), added[0])
		}
		if len(added) > 0 {
			d.Append(edges, "skips", added, before...)
		}
		before = append(before, "skips")
	}
	if now.Replaces != was.Replaces && now.Replaces != "" {
		d.SetText(edges, "replaces", now.Replaces, before...)
	}
	if splice.InJSON(edges) {
		addSkips()
		setRange()
	} else {
		setRange()
		addSkips()
	}
	for _, value := range slices.Backward(slices.Clone(edges.Content)) { // One that goes must not hide where the next starts.
		if value == splice.Member(edges, "skips") {
			removeSkips(d, edges, removed)
		} else if value == splice.Member(edges, "replaces") && was.Replaces != "" && now.Replaces == "" {
			d.Remove(edges, value)
		}
	}
	return nil
}

func removeSkips(d *splice.Document, edges *yaml.Node, names []string) {
	list := splice.Member(edges, "skips")
	items := group.Filter(splice.Items(list), func(item *yaml.Node) bool { return slices.Contains(names, splice.Text(item)) })
	if len(items) > 0 && len(items) == len(list.Content) {
		d.Remove(edges, list)
		return
	}
	for _, item := range slices.Backward(items) {
		d.Remove(list, item)
	}
}

// ExplainsSkip reports whether a comment stands by one of an entry's skips.
func (e *Editor) ExplainsSkip(at Entry, name string) bool {
	d, edges, err := e.edgesOf(at)
	if err != nil {
		return false
	}
	list := splice.Member(edges, "skips")
	return slices.ContainsFunc(splice.Items(list), func(item *yaml.Node) bool {
		return splice.Text(item) == name && (d.HasComment(item) || d.HasComment(splice.Key(edges, "skips")))
	})
}

func (at Entry) notWritten() error {
	return fmt.Errorf("the edges of %s are not written out at %s, so they must be changed by hand", at.Name, at.Position)
}

// edgesOf returns the mapping that has, or would have, the replaces and skips of an entry.
func (e *Editor) edgesOf(at Entry) (*splice.Document, *yaml.Node, error) {
	position := at.Position
	if at.Origin == catalog.OriginChannel {
		position = at.Channel.Position
	}
	documents, err := e.documentsAt(position)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range documents {
		var found []*yaml.Node
		switch {
		case InCSV(at.Origin) && has(splice.Member(d.Root, "metadata"), "name", at.Name):
			found = append(found, splice.Member(d.Root, "spec"))
		case at.Origin == catalog.OriginReleaseConfig:
			items := splice.Items(splice.Member(d.Root, "catalog_templates"))
			found = group.Filter(items, func(item *yaml.Node) bool { return d.Line(item) == position.Line })
		case at.Origin == catalog.OriginChannel:
			channel, _ := e.find(position, declcfg.SchemaChannel, at.Package, at.Channel.Name)
			d, found = channel.doc, []*yaml.Node{entryNamed(channel.node, at.Name)}
		}
		if len(found) == 1 && found[0] != nil {
			return d, found[0], nil
		}
	}
	return nil, nil, at.notWritten()
}

// entryNamed returns nil if a channel, which may be nil, has no such entry.
func entryNamed(channel *yaml.Node, name string) *yaml.Node {
	entries := splice.Items(splice.Member(channel, "entries"))
	if i := slices.IndexFunc(entries, func(e *yaml.Node) bool { return has(e, "name", name) }); i >= 0 {
		return entries[i]
	}
	return nil
}
