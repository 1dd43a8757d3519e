package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/phrase"
)

// assemble ties objects together into packages.
func assemble(files []*fileObjects) *catalog.Catalog {
	c := &catalog.Catalog{}
	byPackage := map[string][]*object{}
	for _, f := range files {
		c.Warnings = append(c.Warnings, f.warnings...)
		for _, o := range f.objects {
			if o.pkg == "" {
				c.Faults = append(c.Faults, o.faults...)
			} else {
				byPackage[o.pkg] = append(byPackage[o.pkg], o)
			}
		}
	}
	maps.DeleteFunc(byPackage, func(_ string, objects []*object) bool { return !makesPackage(objects) })
	for _, name := range slices.Sorted(maps.Keys(byPackage)) {
		a := assemblePackage(name, byPackage[name])
		c.Packages = append(c.Packages, a.Package)
		c.Warnings = append(c.Warnings, a.warnings...)
	}
	return c
}

// An assembly is a package under construction.
type assembly struct {
	*catalog.Package
	bundles map[string]*catalog.Bundle
	// listed has the bundles that are in a channel, or need not be.
	listed   map[string]bool
	warnings []catalog.Fault
	// incomplete is set if a file does not parse. That the rest does not add up is then no news.
	incomplete bool
}

func (a *assembly) faultf(at catalog.Position, bundle, format string, args ...any) {
	a.addFault(catalog.Fault{Position: at, Bundle: bundle, Message: fmt.Sprintf(format, args...)})
}

func (a *assembly) addFault(fault catalog.Fault) {
	if !a.incomplete {
		a.Faults = append(a.Faults, fault)
	}
}

// repeatFault is the fault of something that may be there only once.
func repeatFault(detail string, at, first catalog.Position) catalog.Fault {
	return catalog.Fault{Position: at, Message: fmt.Sprintf("%s: the first is at %s", detail, first), Detail: detail}
}

func assemblePackage(name string, objects []*object) *assembly {
	a := &assembly{
		Package:    &catalog.Package{Name: name, Position: objects[0].position},
		bundles:    map[string]*catalog.Bundle{},
		listed:     map[string]bool{},
		incomplete: slices.ContainsFunc(objects, (*object).unreadable),
	}
	type identity struct{ schema, name string }
	first := map[identity]*object{}
	versions := map[string]*catalog.Bundle{}
	// secondCopy is a file that declares the package again. That it repeats all else too is no news.
	secondCopy := ""
	for _, o := range objects {
		a.Faults = append(a.Faults, o.faults...)
		a.Support = append(a.Support, o.support...)
		if o.schema == "" || o.schema == lifecycleSchema {
			continue
		}
		id := identity{o.schema, o.name}
		if o.schema == declcfg.SchemaDeprecation {
			id.name = name
		}
		if earlier := first[id]; earlier != nil {
			detail := fmt.Sprintf("duplicate %s %q", strings.TrimPrefix(id.schema, "olm."), id.name)
			fault := repeatFault(detail, o.position, earlier.position)
			if o.schema == declcfg.SchemaBundle {
				fault.Bundle, fault.Detail = o.name, "duplicate bundle"
			}
			if secondCopy == "" || o.position.File != secondCopy {
				a.Faults = append(a.Faults, fault)
			}
			if o.schema == declcfg.SchemaPackage {
				secondCopy = o.position.File
			}
			continue
		}
		first[id] = o
		if o.channel != nil {
			a.Channels = append(a.Channels, copyChannel(o.channel))
		}
		if b := o.bundle; b != nil {
			a.Bundles = append(a.Bundles, b)
			a.bundles[b.Name], a.listed[b.Name] = b, o.unlisted
		}
		if b := o.bundle; o.versioned && !o.unlisted {
			if twin := versions[b.VersionString()]; twin != nil {
				a.faultf(o.position, b.Name, "%s has the same version as %s, %s", b.Name, twin.Name, b.VersionString())
			}
			versions[b.VersionString()] = b
		}
	}
	a.declare(first[identity{declcfg.SchemaPackage, name}])
	if o := first[identity{declcfg.SchemaDeprecation, name}]; o != nil {
		a.deprecate(o.deprecations)
	}
	a.link(func(b *catalog.Bundle) catalog.Position {
		return first[identity{declcfg.SchemaBundle, b.Name}].position
	})
	return a
}

// declare applies the olm.package object, which is nil if there is none.
func (a *assembly) declare(o *object) {
	slices.SortFunc(a.Channels, func(x, y *catalog.Channel) int { return strings.Compare(x.Name, y.Name) })
	if o == nil {
		a.faultf(a.Position, "", "no olm.package object declares package %q", a.Name)
		return
	}
	a.Position, a.DefaultChannel = o.position, o.defaultChannel
	a.Template, a.Filtered = o.template, o.filtered
	if len(validation.IsDNS1123Label(a.Name)) > 0 {
		a.faultf(a.Position, "", "package name %q must be at most 63 lower-case letters, digits and inner hyphens", a.Name)
	}
	names := index.ChannelNames(a.Package)
	switch i := slices.Index(names, a.DefaultChannel); {
	case a.DefaultChannel == "":
		a.faultf(a.Position, "", "package %s has no defaultChannel", a.Name)
	case i < 0:
		a.faultf(a.Position, "", "the default channel of %s, %q, does not exist%s", a.Name, a.DefaultChannel, phrase.DidYouMean(a.DefaultChannel, names))
	default:
		a.Channels = slices.Concat(a.Channels[i:i+1], a.Channels[:i], a.Channels[i+1:])
	}
}

// link gives each entry its bundle, and checks that entries and bundles account for each other.
func (a *assembly) link(placeOf func(*catalog.Bundle) catalog.Position) {
	for _, c := range a.Channels {
		for _, e := range c.Entries {
			a.listed[e.Name] = true
			if e.Bundle = a.bundles[e.Name]; e.Bundle == nil {
				message := fmt.Sprintf("channel %s lists %s, but package %s has no such bundle", c.Name, e.Name, a.Name)
				a.addFault(catalog.Fault{Position: e.Position, Bundle: e.Name, Message: message, Detail: "no such bundle"})
			}
		}
		if !a.incomplete {
			faults, warnings := index.Validate(c)
			a.Faults, a.warnings = append(a.Faults, faults...), append(a.warnings, warnings...)
		}
	}
	for _, b := range a.Bundles {
		if !a.listed[b.Name] {
			a.addFault(catalog.Fault{Position: placeOf(b), Bundle: b.Name, Message: b.Name + " is in no channel", Detail: "in no channel"})
		}
	}
}

// copyBundle gives the package a bundle of its own, which can be changed.
func (a *assembly) copyBundle(name string) *catalog.Bundle {
	i := slices.Index(a.Bundles, a.bundles[name])
	a.Bundles[i] = new(*a.Bundles[i])
	a.bundles[name] = a.Bundles[i]
	return a.Bundles[i]
}

func (a *assembly) deprecate(entries []deprecation) {
	seen := map[declcfg.PackageScopedReference]bool{}
	for _, d := range entries {
		ref := d.Reference
		var target *string
		switch {
		case ref.Schema == declcfg.SchemaPackage && ref.Name == "":
			target = &a.Deprecation
		case ref.Schema == declcfg.SchemaChannel && a.Channel(ref.Name) != nil:
			target = &a.Channel(ref.Name).Deprecation
		case ref.Schema == declcfg.SchemaBundle && a.bundles[ref.Name] != nil:
			target = &a.copyBundle(ref.Name).Deprecation
		}
		subject := fmt.Sprintf("%s %q", cmp.Or(ref.Schema, "(no schema)"), cmp.Or(ref.Name, a.Name))
		switch {
		case target == nil && ref.Schema == declcfg.SchemaPackage:
			a.faultf(d.position, "", "the deprecation of a package must not have a name in its reference")
		case target == nil:
			a.faultf(d.position, "", "a deprecation refers to %s, which package %s does not have", subject, a.Name)
		case seen[ref]:
			a.faultf(d.position, "", "%s is deprecated twice", subject)
		case d.Message == "":
			a.faultf(d.position, "", "the deprecation of %s has no message", subject)
		default:
			*target = d.Message
		}
		seen[ref] = true
	}
}
