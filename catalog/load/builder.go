package load

import (
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/unread"
)

// A builder collects the objects of a catalog that is being made from bundles or a template.
type builder struct {
	objects  []*object
	channels map[channelKey]*object
	warnings []catalog.Fault
	notes    []string
	unread   unread.List
}

type channelKey struct{ pkg, name string }

func (b *builder) notef(format string, args ...any) {
	b.notes = append(b.notes, fmt.Sprintf(format, args...))
}

func (b *builder) add(o *object) {
	b.objects = append(b.objects, o)
	b.warnings = append(b.warnings, o.warnings...)
	if o.channel == nil {
		return
	}
	if b.channels == nil {
		b.channels = map[channelKey]*object{}
	}
	b.channels[channelKey{o.pkg, o.name}] = o
}

// addUnlisted adds a bundle that need not be in any channel.
func (b *builder) addUnlisted(bundle *object) {
	unlisted := *bundle
	unlisted.unlisted = true
	b.add(&unlisted)
}

func (b *builder) addPackage(name, defaultChannel string, at catalog.Position) *object {
	o := &object{schema: declcfg.SchemaPackage, pkg: name, name: name, defaultChannel: defaultChannel, position: at}
	b.add(o)
	return o
}

// addFault adds something that opm would refuse in a package.
func (b *builder) addFault(pkg string, at catalog.Position, format string, args ...any) {
	fault := catalog.Fault{Position: at, Message: fmt.Sprintf(format, args...)}
	b.add(&object{pkg: pkg, position: at, faults: []catalog.Fault{fault}})
}

// merge adds all that another builder has.
func (b *builder) merge(other *builder) {
	b.objects = append(b.objects, other.objects...)
	b.warnings = append(b.warnings, other.warnings...)
	b.notes = append(b.notes, other.notes...)
	b.unread = append(b.unread, other.unread...)
}

// channel returns a channel's object, which it adds if there is none.
func (b *builder) channel(pkg, name string, at catalog.Position) *object {
	if o := b.channels[channelKey{pkg, name}]; o != nil {
		return o
	}
	o := &object{schema: declcfg.SchemaChannel, pkg: pkg, name: name, position: at}
	o.channel = &catalog.Channel{Name: name, Position: at}
	b.add(o)
	return o
}

func (b *builder) catalog() *catalog.Catalog {
	c := assemble([]*fileObjects{{objects: b.objects, warnings: b.warnings}})
	c.Notes, c.Unread = b.notes, b.unread
	return c
}

// addEntry puts an entry in the object's channel, in place of any of that name.
func (o *object) addEntry(e catalog.Entry) {
	if text := e.SkipRange.String(); text != "" {
		if _, err := catalog.ParseRange(text); err != nil {
			o.faults = append(o.faults, rangeFault(&e, err))
		}
	}
	if i := slices.IndexFunc(o.channel.Entries, func(old *catalog.Entry) bool { return old.Name == e.Name }); i >= 0 {
		o.channel.Entries[i] = &e
	} else {
		o.channel.Entries = append(o.channel.Entries, &e)
	}
}

// bundleObject wraps a bundle that has been loaded before.
func bundleObject(b *catalog.Bundle) *object {
	return &object{schema: declcfg.SchemaBundle, pkg: b.Package, name: b.Name, position: b.Position, bundle: b, versioned: true}
}
