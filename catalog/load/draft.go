package load

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// A graphDraft is the objects of a catalog that is being made from bundles.
type graphDraft struct {
	objects []*object
	notes   []string
}

func (g *graphDraft) notef(format string, args ...any) {
	g.notes = append(g.notes, fmt.Sprintf(format, args...))
}

func (g *graphDraft) assemble() *catalog.Catalog {
	all := &fileObjects{objects: g.objects}
	for _, o := range g.objects {
		all.warnings = append(all.warnings, o.warnings...)
	}
	c := assemble([]*fileObjects{all})
	c.Notes = g.notes
	return c
}

func (g *graphDraft) addPackage(name, defaultChannel string, at catalog.Position) {
	g.objects = append(g.objects, &object{schema: declcfg.SchemaPackage, pkg: name, name: name, defaultChannel: defaultChannel, position: at})
}

// channel returns a channel's object, which it adds if there is none.
func (g *graphDraft) channel(pkg, name string, at catalog.Position) *object {
	if i := slices.IndexFunc(g.objects, func(o *object) bool { return o.channel != nil && o.pkg == pkg && o.name == name }); i >= 0 {
		return g.objects[i]
	}
	o := &object{schema: declcfg.SchemaChannel, pkg: pkg, name: name, position: at, channel: &catalog.Channel{Name: name, Position: at}}
	g.objects = append(g.objects, o)
	return o
}

// addEntry puts an entry in the object's channel, in place of any of that name.
func (o *object) addEntry(e catalog.Entry) {
	if text := e.SkipRange.String(); text != "" {
		if _, err := catalog.ParseRange(text); err != nil {
			fault := catalog.Fault{Kind: catalog.FaultRange, Position: e.Position, Bundle: e.Name, Message: fmt.Sprintf("skipRange of %s: %v", e.Name, err)}
			o.faults = append(o.faults, fault)
		}
	}
	o.channel.Entries = append(slices.DeleteFunc(o.channel.Entries, func(old *catalog.Entry) bool { return old.Name == e.Name }), &e)
}

// byAnnotations makes a package of bundle directories, in the channels that they name.
func (g *graphDraft) byAnnotations(bundles []*bundleDir, mode updateMode) {
	slices.SortStableFunc(bundles, func(a, b *bundleDir) int { return catalog.CompareBundles(a.bundle, b.bundle) })
	newest := bundles[len(bundles)-1]
	var names []string
	defaultChannel := ""
	for _, d := range bundles {
		names, defaultChannel = append(names, d.channels...), cmp.Or(d.defaultChannel, defaultChannel)
		d.unlisted, g.objects = len(d.channels) > 0, append(g.objects, d.object)
	}
	// A bundle by itself may name a default channel that only its siblings are in.
	if len(newest.channels) > 0 && (defaultChannel == "" || len(bundles) == 1 && !slices.Contains(names, defaultChannel)) {
		defaultChannel = newest.channels[0]
	}
	g.addPackage(newest.pkg, defaultChannel, newest.position)
	for _, name := range group.Distinct(names) {
		members := slices.DeleteFunc(slices.Clone(bundles), func(d *bundleDir) bool { return !slices.Contains(d.channels, name) })
		o := g.channel(newest.pkg, name, members[len(members)-1].position)
		if mode == semverMode {
			o.bySemver(members)
			continue
		}
		if o.byReplaces(members, bundles); len(o.channel.LeftOut) > 0 {
			leftOut := group.Map(o.channel.LeftOut, func(b *catalog.Bundle) string { return b.Name })
			g.notef("channel %s leaves out %s, which no replaces or skips of its head leads back to", name, phrase.And(phrase.Few(leftOut, 4)))
		}
	}
}

// bySemver has each member replace the one before it. Of a CSV's own edges only the range counts.
func (o *object) bySemver(members []*bundleDir) {
	previous := ""
	for _, d := range members {
		o.addEntry(catalog.Entry{Name: d.name, Replaces: previous, SkipRange: d.entry.SkipRange, Position: d.position})
		previous = d.name
	}
}

// byReplaces starts at the highest member and takes in what its edges lead back to, whichever
// channels those bundles name.
func (o *object) byReplaces(members, all []*bundleDir) {
	byName := map[string]*bundleDir{}
	for _, d := range all {
		byName[d.name] = d
	}
	taken, skipped := map[*bundleDir]bool{}, map[string]bool{}
	var take func(d *bundleDir)
	take = func(d *bundleDir) {
		if d == nil || taken[d] {
			return
		}
		taken[d] = true
		o.addEntry(d.entry)
		for _, name := range d.entry.Skips {
			skipped[name] = true
			take(byName[name])
		}
	}
	// The chain ends at a skipped entry, as operator-registry demands of a channel.
	for d := members[len(members)-1]; d != nil && !taken[d] && !skipped[d.name]; d = byName[d.entry.Replaces] {
		take(d)
	}
	for _, d := range members {
		if !taken[d] {
			o.channel.LeftOut = append(o.channel.LeftOut, d.bundle)
		}
	}
}
