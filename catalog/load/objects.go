package load

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// fileObjects is what one file holds, before its objects are tied to each other.
type fileObjects struct {
	objects  []*object
	warnings []catalog.Fault
	// template is set where the file is a catalog template.
	template *document.Value
	// unreadable is set where some of the file does not parse.
	unreadable bool
}

// An object is one document of a known schema, or one that has none.
// Assembling a package does not change its objects, so they can be used for several catalogs.
type object struct {
	schema, pkg, name string
	position          catalog.Position
	faults            []catalog.Fault
	warnings          []catalog.Fault
	// repeats has those of the warnings that are about repeated keys.
	repeats []catalog.Fault
	// limitErr is set where the object is past a limit, so that there is no answer at all.
	limitErr error

	options   *Options
	validated *validated
	// plain has the manifests of a document that is a Kubernetes object or a list of them.
	plain []catalog.Manifest
	// unlisted lets a bundle be in no channel.
	unlisted bool

	// These three are a package's.
	defaultChannel string
	template       string
	filtered       []*catalog.Bundle

	channel      *catalog.Channel
	bundle       *catalog.Bundle
	versioned    bool // whether the bundle's version could be read
	deprecations []deprecation
	support      []catalog.Support
}

type deprecation struct {
	declcfg.DeprecationEntry
	position catalog.Position
}

func positionOf(v document.Value) catalog.Position {
	return catalog.Position{File: v.File, Line: v.Line}
}

// An objectReader collects the objects of some documents.
type objectReader struct {
	fileObjects
	options   *Options
	validated *validated
	// repeats has the warnings about repeated keys, which are among the others too.
	repeats []catalog.Fault
}

func newObjectReader(options *Options) *objectReader {
	return &objectReader{options: options, validated: newValidated()}
}

func (r *objectReader) visit(doc document.Value) error {
	o := readObject(doc, r.options, r.validated)
	o.validated = nil
	if isTemplateSchema(o.schema) {
		r.template = new(doc.Detached())
	}
	r.repeats = append(r.repeats, o.repeats...)
	r.warnings = append(r.warnings, o.warnings...)
	if o.pkg != "" || len(o.faults) > 0 {
		r.objects = append(r.objects, o)
	}
	return o.limitErr
}

func readObject(doc document.Value, options *Options, known *validated) *object {
	o := &object{position: positionOf(doc), options: options, validated: known}
	o.warnOfRepeat(doc, `is a "---" missing above it?`)
	o.schema = field[string](o, doc, "schema")
	o.name = o.readName(doc, "name")
	o.pkg = o.readName(doc, "package")
	switch o.schema {
	case declcfg.SchemaPackage:
		o.pkg = o.name
		o.defaultChannel = o.readName(doc, "defaultChannel")
		field[*declcfg.Icon](o, doc, "icon")
		field[string](o, doc, "description")
		field[[]property.Property](o, doc, "properties")
	case declcfg.SchemaChannel:
		field[[]property.Property](o, doc, "properties")
		o.readChannel(doc)
	case declcfg.SchemaBundle:
		o.readBundle(doc)
	case declcfg.SchemaDeprecation:
		for _, item := range o.items(doc, "entries") {
			entry, err := document.Decode[declcfg.DeprecationEntry](item)
			if o.check(err) {
				o.deprecations = append(o.deprecations, deprecation{entry, positionOf(item)})
			}
		}
	case lifecycleSchema:
		o.readSupport(doc)
		return o
	case "":
		if options.Manifests {
			o.plain = o.plainManifests(doc)
		}
		o.faultf(doc, "a document has no schema field (list a file that is not part of the catalog in %s)", ignoreFile)
		return o
	default:
		o.pkg = ""
		return o
	}
	o.warnOfDeepRepeat(doc)
	if o.pkg == "" {
		o.faultf(doc, "%s %q names no package", o.schema, o.name)
	}
	return o
}

func (o *object) readChannel(doc document.Value) {
	o.channel = &catalog.Channel{Name: o.name, Position: o.position}
	if o.name == "" {
		o.faultf(doc, "a channel has no name")
	}
	seen := map[string]bool{}
	for _, item := range o.items(doc, "entries") {
		o.warnOfRepeat(item, `is a "-" missing before it?`)
		e, err := document.Decode[declcfg.ChannelEntry](item)
		switch {
		case !o.check(err) && e.Name == "":
			continue
		case e.Name == "":
			o.faultf(item, "channel %s has an entry with no name", o.name)
			continue
		case seen[e.Name]:
			o.faultf(item, "channel %s has a duplicate entry for %s", o.name, e.Name)
			continue
		}
		seen[e.Name] = true
		entry := &catalog.Entry{Name: e.Name, Replaces: e.Replaces, Skips: e.Skips, Position: positionOf(item), Lines: edgeLines(item)}
		for _, skip := range e.Skips {
			if skip == "" {
				o.faultf(item.Field("skips"), "%s has an empty name in its skips", e.Name)
			}
		}
		if e.SkipRange != "" {
			if entry.SkipRange, err = catalog.ParseRange(e.SkipRange); err != nil {
				o.faults = append(o.faults, rangeFault(entry, err))
			}
		}
		o.channel.Entries = append(o.channel.Entries, entry)
	}
}

// lineOf returns 0 for a value that is absent.
func lineOf(v document.Value) int {
	if v.IsNull() {
		return 0
	}
	return v.Line
}

func edgeLines(entry document.Value) catalog.EdgeLines {
	return catalog.EdgeLines{
		Replaces:  lineOf(entry.Field("replaces")),
		Skips:     lineOf(entry.Field("skips")),
		SkipRange: lineOf(entry.Field("skipRange")),
	}
}

func rangeFault(e *catalog.Entry, err error) catalog.Fault {
	at := catalog.Position{File: e.Position.File, Line: cmp.Or(e.Lines.SkipRange, e.Position.Line)}
	return catalog.Fault{Kind: catalog.FaultRange, Position: at, Bundle: e.Name, Message: fmt.Sprintf("skipRange of %s: %v", e.Name, err)}
}

// field decodes one field, and records a fault if it has the wrong type.
func field[T any](o *object, parent document.Value, name string) T {
	value, err := document.Decode[T](parent.Field(name))
	o.check(err)
	return value
}

// readName reads a name. An unquoted 3.10 is a fault, and still names its object, so that
// no further faults follow from it.
func (o *object) readName(doc document.Value, key string) string {
	name, err := document.Decode[string](doc.Field(key))
	if o.check(err) {
		return name
	}
	text, _ := document.Decode[document.Text](doc.Field(key))
	return string(text)
}

func (o *object) items(parent document.Value, name string) []document.Value {
	items, err := parent.Field(name).Items()
	o.check(err)
	return items
}

// check records err as a fault, and reports whether there was none.
func (o *object) check(err error) bool {
	if placed, ok := errors.AsType[*document.Error](err); ok && placed.Limit {
		o.limitErr = cmp.Or(o.limitErr, err)
	}
	if err != nil {
		o.faults = append(o.faults, o.faultOf(err))
	}
	return err == nil
}

func (o *object) faultOf(err error) catalog.Fault {
	fault := catalog.Fault{Position: o.position, Message: err.Error()}
	if placed, ok := errors.AsType[*document.Error](err); ok {
		fault.Position, fault.Message = catalog.Position{File: placed.File, Line: placed.Line}, placed.Message
	}
	if o.schema == declcfg.SchemaBundle {
		fault.Bundle = o.name
	}
	return fault
}

func (o *object) faultf(at document.Value, format string, args ...any) {
	o.check(at.Errorf(format, args...))
}

// warnOfRepeat warns of the first key that is repeated in an object. The question suggests why.
func (o *object) warnOfRepeat(v document.Value, question string) {
	if again, ok := v.RepeatedMember(); ok {
		o.warnOfKey(again, " ("+question+")")
	}
}

// warnOfDeepRepeat is for a whole document, in case no repeated key has been found nearer its top.
func (o *object) warnOfDeepRepeat(doc document.Value) {
	warned := slices.ContainsFunc(o.repeats, func(f catalog.Fault) bool { return f.Position.File == doc.File })
	if again, ok := doc.Repeated(); ok && !warned {
		o.warnOfKey(again, "")
	}
}

func (o *object) warnOfKey(again document.Value, more string) {
	o.warnf(again, "%q appears twice in one object, and only one counts%s", again.Key, more)
	o.repeats = append(o.repeats, o.warnings[len(o.warnings)-1])
}

func (o *object) warnf(at document.Value, format string, args ...any) {
	warning := o.faultOf(at.Errorf(format, args...))
	warning.Kind = catalog.FaultDubious
	o.warnings = append(o.warnings, warning)
}
