package load

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// Edges is what leads to a channel entry, as it is written.
type Edges struct {
	Replaces  string
	Skips     []string
	SkipRange string
}

// EdgesOf returns those of an entry.
func EdgesOf(e *catalog.Entry) Edges { return Edges{e.Replaces, e.Skips, e.SkipRange.String()} }

// Equal reports whether two are written alike.
func (e Edges) Equal(other Edges) bool {
	return e.Replaces == other.Replaces && slices.Equal(e.Skips, other.Skips) && e.SkipRange == other.SkipRange
}

// SkipsBeyond returns the skips that the other edges lack.
func (e Edges) SkipsBeyond(other Edges) []string {
	return slices.DeleteFunc(slices.Clone(e.Skips), func(name string) bool { return slices.Contains(other.Skips, name) })
}

// On returns a copy of an entry that has these edges.
func (e Edges) On(entry *catalog.Entry) *catalog.Entry {
	changed := *entry
	changed.Replaces, changed.Skips = e.Replaces, e.Skips
	changed.SkipRange, _ = catalog.ParseRange(e.SkipRange) // A bad one keeps its text.
	return &changed
}

// Rewire returns a catalog as it would load if the entries of one package had the edges that edgesOf gives them.
func Rewire(c *catalog.Catalog, name string, edgesOf func(*catalog.Channel, *catalog.Entry) Edges) *catalog.Catalog {
	was := c.Package(name)
	changed := editPackage(c, &catalog.Package{Name: name}, func(b *builder) {
		for _, channel := range was.Channels {
			o := b.channel(name, channel.Name, channel.Position)
			rewired := func(e *catalog.Entry) *catalog.Entry { return edgesOf(channel, e).On(e) }
			if followsCSVs(channel) {
				o.relink(was, rewired)
				continue
			}
			for i, e := range o.channel.Entries {
				o.channel.Entries[i] = rewired(e)
			}
		}
	})
	changed.Form = c.Form

	// A bad range is a fault of the text, which validating does not look at again.
	pkg := changed.Package(name)
	pkg.Faults = slices.DeleteFunc(pkg.Faults, func(f catalog.Fault) bool { return f.Kind == catalog.FaultRange })
	for _, channel := range pkg.Channels {
		for _, e := range channel.Entries {
			if _, err := catalog.ParseRange(e.SkipRange.String()); err != nil && e.SkipRange.String() != "" {
				pkg.Faults = append(pkg.Faults, rangeFault(e, err))
			}
		}
	}
	return changed
}

// followsCSVs reports whether a channel has the bundle directories that the edges of their CSVs lead back to.
func followsCSVs(c *catalog.Channel) bool {
	return !slices.ContainsFunc(c.Entries, func(e *catalog.Entry) bool { return e.Origin != catalog.OriginCSV }) && len(c.Heads()) == 1
}

// relink makes the object's channel again from the CSVs, since other edges take in other bundles.
func (o *object) relink(pkg *catalog.Package, rewired func(*catalog.Entry) *catalog.Entry) {
	c := o.channel
	head := c.Heads()[0]
	var members, all []*bundleDir
	var last *bundleDir
	for _, b := range pkg.Bundles {
		e, isMember := c.Entry(b.Name), true
		if e == nil {
			e, isMember = entryOfCSV(b), slices.Contains(c.LeftOut, b)
		}
		d := &bundleDir{object: bundleObject(b), entry: *rewired(e)}
		if all = append(all, d); e == head {
			last = d
		} else if isMember {
			members = append(members, d)
		}
	}
	c.Entries, c.LeftOut = nil, nil
	o.linkByReplaces(append(members, last), all)
}

func entryOfCSV(b *catalog.Bundle) *catalog.Entry {
	e := &catalog.Entry{Name: b.Name, Position: b.Position, Origin: catalog.OriginCSV}
	if b.CSV == nil {
		return e
	}
	return Edges{b.CSV.Replaces, b.CSV.Skips, b.CSV.SkipRange}.On(e)
}
