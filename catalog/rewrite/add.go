package rewrite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/edit/splice"
	"github.com/olmsim/olmsim/internal/group"
)

// encode writes JSON as opm does, which leaves the "<" of a range as it is.
func encode[T any](value T) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // These are plain values, or have been read from JSON.
	return bytes.TrimSpace(text.Bytes())
}

func entryObject(e *catalog.Entry) declcfg.ChannelEntry {
	return declcfg.ChannelEntry{Name: e.Name, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange.String()}
}

func channelObject(pkg string, c *catalog.Channel) []byte {
	return encode(declcfg.Channel{Schema: declcfg.SchemaChannel, Name: c.Name, Package: pkg, Entries: group.Map(c.Entries, entryObject)})
}

func channelsByName(pkg *catalog.Package) []*catalog.Channel {
	return slices.SortedFunc(slices.Values(pkg.Channels), func(a, b *catalog.Channel) int { return strings.Compare(a.Name, b.Name) })
}

// SetGraph writes what a later form of a package has in its channels, and its default channel. Nothing is taken out.
func (e *Editor) SetGraph(was, now *catalog.Package) error {
	if now.DefaultChannel != was.DefaultChannel {
		object, err := e.find(was.Position, declcfg.SchemaPackage, was.Name, was.Name)
		if err != nil {
			return err
		}
		object.doc.SetText(object.node, "defaultChannel", now.DefaultChannel)
	}
	var added []*catalog.Channel
	for _, c := range channelsByName(now) {
		if old := was.Channel(c.Name); old == nil {
			added = append(added, c)
		} else if err := e.setEntries(was.Name, old, c); err != nil {
			return err
		}
	}
	for _, c := range added {
		siblings := group.Map(was.Channels, func(c *catalog.Channel) sibling { return sibling{c.Name, c.Name, c.Position} })
		if err := e.addObject(was, declcfg.SchemaChannel, siblings, sibling{name: c.Name, mark: c.Name}, channelObject(was.Name, c)); err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) setEntries(pkg string, was, now *catalog.Channel) error {
	var added []*catalog.Entry
	for _, entry := range now.Entries {
		old := was.Entry(entry.Name)
		if old == nil {
			added = append(added, entry)
		} else if !load.EdgesOf(old).Equal(load.EdgesOf(entry)) {
			if err := e.SetEdges(Entry{pkg, was, old}, load.EdgesOf(old), load.EdgesOf(entry)); err != nil {
				return err
			}
		}
	}
	for _, entry := range added {
		if err := e.addEntry(pkg, was, entry); err != nil {
			return err
		}
	}
	return nil
}

// addEntry puts an entry beside the next lower one, so that a list stays in its order, up or down.
func (e *Editor) addEntry(pkg string, c *catalog.Channel, entry *catalog.Entry) error {
	channel, err := e.find(c.Position, declcfg.SchemaChannel, pkg, c.Name)
	if err != nil {
		return err
	}
	listed := group.Filter(c.Entries, func(old *catalog.Entry) bool { return old.Bundle != nil && entryNamed(channel.node, old.Name) != nil })
	if len(listed) == 0 {
		return fmt.Errorf("channel %s has no entry at %s to write beside, so it must be changed by hand", c.Name, c.Position)
	}
	i, after := besideVersion(group.Map(listed, func(old *catalog.Entry) *catalog.Bundle { return old.Bundle }), entry.Bundle)
	insert(written{channel.doc, entryNamed(channel.node, listed[i].Name), splice.Member(channel.node, "entries")}, encode(entryObject(entry)), after)
	return nil
}

// besideVersion returns which of some bundles a new one goes beside, and on which side.
func besideVersion(bundles []*catalog.Bundle, b *catalog.Bundle) (i int, after bool) {
	ascends := catalog.CompareBundles(bundles[0], bundles[len(bundles)-1]) <= 0
	lower := group.Filter(bundles, func(other *catalog.Bundle) bool { return catalog.CompareBundles(other, b) < 0 })
	if len(lower) == 0 {
		return slices.Index(bundles, slices.MinFunc(bundles, catalog.CompareBundles)), !ascends
	}
	return slices.Index(bundles, slices.MaxFunc(lower, catalog.CompareBundles)), ascends
}

func insert(beside written, object []byte, after bool) {
	if after {
		beside.doc.InsertAfter(beside.list, beside.node, object)
	} else {
		beside.doc.InsertBefore(beside.list, beside.node, object)
	}
}

// A sibling is an object of the same schema as a new one.
type sibling struct {
	name string
	// mark is what tells its file from the others', if each has its own: a channel's name, or a bundle's version.
	mark     string
	position catalog.Position
}

// AddBundle writes a bundle among those of a package, which is in a catalog or a substitutes template.
func (e *Editor) AddBundle(pkg *catalog.Package, b *catalog.Bundle, object declcfg.Bundle) error {
	bundles := group.Filter(pkg.Bundles, func(other *catalog.Bundle) bool {
		return other.Name != b.Name && other.IsPublished() && (pkg.Template == "" || other.Position.File == pkg.Template)
	})
	asSibling := func(b *catalog.Bundle) sibling { return sibling{b.Name, b.VersionString(), b.Position} }
	siblings := group.Map(bundles, asSibling)
	if len(bundles) == 0 || isSorted(siblings) {
		return e.addObject(pkg, declcfg.SchemaBundle, siblings, asSibling(b), encode(object))
	}
	i, after := besideVersion(bundles, b)
	return e.addBeside(pkg.Name, declcfg.SchemaBundle, siblings[i], after, asSibling(b), encode(object))
}

func compareNames(a, b sibling) int { return strings.Compare(a.name, b.name) }

// isSorted reports whether some objects are in one file, and in opm's order.
func isSorted(siblings []sibling) bool {
	elsewhere := func(s sibling) bool { return s.position.File != siblings[0].position.File }
	return !slices.ContainsFunc(siblings, elsewhere) && slices.IsSortedFunc(siblings, compareNames)
}

// addObject goes by name if the siblings are in opm's order, and else writes after the last of them, or after the package.
func (e *Editor) addObject(pkg *catalog.Package, schema string, siblings []sibling, added sibling, object []byte) error {
	if len(siblings) == 0 {
		return e.addBeside(pkg.Name, declcfg.SchemaPackage, sibling{name: pkg.Name, position: pkg.Position}, true, added, object)
	}
	siblings = slices.Clone(siblings)
	slices.SortStableFunc(siblings, func(a, b sibling) int {
		if a.position.File != b.position.File {
			return strings.Compare(a.position.File, b.position.File)
		}
		return a.position.Line - b.position.Line
	})
	i := len(siblings)
	if isSorted(siblings) {
		i, _ = slices.BinarySearchFunc(siblings, added, compareNames)
	}
	return e.addBeside(pkg.Name, schema, siblings[max(i-1, 0)], i > 0, added, object)
}

// addBeside gives an object a file of its own if its neighbour has one.
func (e *Editor) addBeside(pkg, schema string, neighbour sibling, after bool, added sibling, object []byte) error {
	beside, err := e.find(neighbour.position, schema, pkg, neighbour.name)
	if err != nil {
		return err
	}
	if beside.list != nil {
		insert(beside, object, after)
		return nil
	}
	file, _ := e.sources.file(neighbour.position.File) // It has just been read.
	if name := renamed(neighbour.position.File, neighbour.mark, added.mark); name != "" && file.HasOneDocument() {
		return e.create(name, beside.doc, object)
	}
	edit, err := beside.doc.Beside(object, after)
	e.whole = append(e.whole, edit)
	return err
}

// renamed returns the name of a new file beside another, with one mark in place of another, or "" if there is none.
func renamed(file, oldMark, mark string) string {
	dir, base := filepath.Split(file)
	stem := strings.TrimSuffix(base, filepath.Ext(base))
	i := strings.LastIndex(stem, oldMark)
	if oldMark == "" || i < 0 || !isFileName(mark) {
		return ""
	}
	name := dir + base[:i] + mark + base[i+len(oldMark):]
	if _, err := os.Lstat(name); err == nil {
		return ""
	}
	return name
}

// isFileName reports whether a name from a bundle can be that of a file, in any directory.
func isFileName(name string) bool {
	return filepath.IsLocal(name) && !strings.ContainsAny(name, `/\`) && !strings.HasPrefix(name, ".")
}

func (e *Editor) create(name string, like *splice.Document, objects ...[]byte) error {
	text, err := like.Apart(objects...)
	e.whole = append(e.whole, patch.Edit{File: name, Text: text, Creates: true})
	return err
}

// FileFor returns where a new package goes, in a catalog that has another. It gets a directory or a file
// of its own if the other has one, and else shares the other's file.
func FileFor(name string, other *catalog.Package) string {
	file := other.Position.File
	dir := filepath.Dir(file)
	if filepath.Base(dir) == other.Name && isFileName(name) {
		return filepath.Join(dir, "..", name, "catalog"+filepath.Ext(file))
	}
	if own := renamed(file, other.Name, name); own != "" {
		return own
	}
	return file
}

// AddPackage writes a package of one bundle to its FileFor, in the style of the other. The icon may be nil.
func (e *Editor) AddPackage(other, pkg *catalog.Package, icon *declcfg.Icon, bundle declcfg.Bundle) error {
	beside, err := e.find(other.Position, declcfg.SchemaPackage, other.Name, other.Name)
	if err != nil {
		return err
	}
	objects := append(graphObjects(pkg, icon), encode(bundle))
	if name := FileFor(pkg.Name, other); name != other.Position.File {
		return e.create(name, beside.doc, objects...)
	}
	for _, object := range objects {
		edit, err := beside.doc.Beside(object, false)
		if err != nil {
			return err
		}
		e.whole = append(e.whole, edit)
	}
	return nil
}

// graphObjects returns those of a package and its channels.
func graphObjects(pkg *catalog.Package, icon *declcfg.Icon) [][]byte {
	objects := [][]byte{encode(declcfg.Package{Schema: declcfg.SchemaPackage, Name: pkg.Name, DefaultChannel: pkg.DefaultChannel, Icon: icon})}
	for _, c := range channelsByName(pkg) {
		objects = append(objects, channelObject(pkg.Name, c))
	}
	return objects
}
