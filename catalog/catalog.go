// Package catalog is the model of a file-based catalog: packages, channels, bundles and
// requirements, each with its place in a file. It does no I/O; package load fills it.
//
// A loaded catalog is not changed again, and may be read from several goroutines.
package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
)

// Position is a place in a file. Line is 0 where it is not known.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Catalog is the content of one CatalogSource or ClusterCatalog.
type Catalog struct {
	Name string
	// Priority and Namespace belong to the cluster's object, so whoever loads the files sets them.
	Priority int
	// Namespace is the only namespace that sees the catalog, or empty for a global one.
	Namespace string

	Form Form
	// FromTemplate is set if it is what one template renders.
	FromTemplate bool
	// Notes says what was assumed in making a graph of bundle directories or a template.
	Notes []string
	// Unread is what was passed over in making it. NotRead adds its faults.
	Unread unread.List

	// Unfiltered is the whole catalog, where this one is what a mirror set keeps of it.
	Unfiltered *Catalog

	// Packages is sorted by name.
	Packages []*Package
	// Faults is what operator-registry refuses in objects that name no package.
	Faults []Fault
	// Warnings is what operator-registry accepts although it is most likely a mistake.
	Warnings []Fault
}

// Form tells what a catalog was made from.
type Form int

// The forms.
const (
	// FormCatalog is anything that has an upgrade graph.
	FormCatalog Form = iota
	// FormBundle is one bundle by itself.
	FormBundle
	// FormManifests is plain manifests. They make one bundle with no version, in a package with
	// no name and no channels.
	FormManifests
)

// Package returns the package with the given name, or nil.
func (c *Catalog) Package(name string) *Package {
	i, found := slices.BinarySearchFunc(c.Packages, name, func(p *Package, name string) int { return strings.Compare(p.Name, name) })
	if !found {
		return nil
	}
	return c.Packages[i]
}

// Package is one operator in all of its versions.
type Package struct {
	Name           string
	DefaultChannel string
	// Channels is in OLM's order of preference: the default channel, then the others by name.
	Channels []*Channel
	// Bundles is in the order of the files.
	Bundles []*Bundle
	// Filtered has the bundle directories whose com.redhat.openshift.versions keeps them out of
	// the catalog for this version of OpenShift. They are not among Bundles.
	Filtered []*Bundle
	// Template is the file that the package was rendered from, or empty.
	Template string
	// Deprecation is the message from olm.deprecations, or empty.
	Deprecation string
	// Support is kept for the releases whose lifecycle names OpenShift versions.
	Support []Support
	// Faults is what operator-registry refuses. Only in a package with faults can an entry
	// lack its bundle.
	Faults   []Fault
	Position Position
}

// Broken reports whether operator-registry refuses the package, and so its whole catalog.
func (p *Package) Broken() bool { return len(p.Faults) > 0 }

// Unreadable reports whether a file of the package does not parse, so that any part of it may be missing.
func (p *Package) Unreadable() bool {
	return slices.ContainsFunc(p.Faults, func(f Fault) bool { return f.Kind == FaultUnreadable })
}

// Channel returns the channel with the given name, or nil.
func (p *Package) Channel(name string) *Channel {
	if i := slices.IndexFunc(p.Channels, func(c *Channel) bool { return c.Name == name }); i >= 0 {
		return p.Channels[i]
	}
	return nil
}

// Bundle returns the bundle with the given name, or nil.
func (p *Package) Bundle(name string) *Bundle {
	if i := slices.IndexFunc(p.Bundles, func(b *Bundle) bool { return b.Name == name }); i >= 0 {
		return p.Bundles[i]
	}
	return nil
}

// FaultKind sorts faults by what has to be mended.
type FaultKind int

// The kinds of fault.
const (
	FaultInvalid    FaultKind = iota // any that has no kind of its own
	FaultHeads                       // a channel with no head or several
	FaultCycle                       // a replaces chain that meets itself
	FaultDubious                     // a warning about the text of a file, such as a repeated key
	FaultRange                       // a version range that does not parse
	FaultUnreadable                  // a file that does not parse, so that what it holds is not known
	FaultImages                      // a warning that a template has more or fewer images than its channels have bundles
	FaultEmptyFile                   // a warning that the only file of a package is empty
	FaultEmptyImage                  // a warning that one of a bundle's related images is empty
	FaultNoContent                   // a warning that a YAML or JSON file holds nothing of a package
	FaultPipeline                    // a warning that the release pipeline fails on a ci.yaml or a release-config.yaml
)

// Fault is something wrong at one place in a catalog.
type Fault struct {
	Kind     FaultKind
	Position Position
	// Bundle names the bundle concerned, if there is one.
	Bundle  string
	Message string
	// Detail is the cause alone. It names no place in a file, and is the same for the faults that one
	// mistake brings to several bundles or channels. It is empty where the message will do for that.
	Detail string
}

func (f Fault) Error() string { return fmt.Sprintf("%s: %s", f.Position, f.Message) }

// PackageNames returns the names of the packages of some catalogs, each once.
func PackageNames(catalogs ...*Catalog) []string {
	var names []string
	for _, c := range catalogs {
		names = append(names, group.Map(c.Packages, func(pkg *Package) string { return pkg.Name })...)
	}
	return group.Distinct(names)
}
