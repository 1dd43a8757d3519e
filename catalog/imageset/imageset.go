// Package imageset reads oc-mirror's ImageSetConfiguration, and works out what oc-mirror v2 keeps
// of a catalog under it. docs/mirror.md states the rules.
//
// Nothing in it is promised.
package imageset

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// The header of the file.
const (
	APIVersion = "mirror.openshift.io/v2alpha1"
	Kind       = "ImageSetConfiguration"
)

// Set is the part of an ImageSetConfiguration that is about operators.
type Set struct {
	Operators []*Operator
	// Unread names the other parts of the file that select or block images, such as mirror.platform.
	Unread []string
	// Problems are those that show without a catalog.
	Problems []Flaw
	Place    Place
}

// Operator is an element of mirror.operators: what to keep of one catalog.
type Operator struct {
	// Catalog is the image to read from.
	Catalog       string `yaml:"catalog"`
	TargetCatalog string `yaml:"targetCatalog,omitempty"`
	TargetTag     string `yaml:"targetTag,omitempty"`
	Full          bool   `yaml:"full,omitempty"`
	// Packages is empty to select them all.
	Packages []*Package `yaml:"packages,omitempty"`
	Place    Place      `yaml:"-"`
}

// Package selects from one package.
type Package struct {
	Name           string `yaml:"name"`
	DefaultChannel string `yaml:"defaultChannel,omitempty"`
	Bounds         `yaml:",inline"`
	// Channels is empty to select them all.
	Channels []*Channel `yaml:"channels,omitempty"`
	Place    Place      `yaml:"-"`
}

// Channel selects from one channel.
type Channel struct {
	Name   string `yaml:"name"`
	Bounds `yaml:",inline"`
	Place  Place `yaml:"-"`
}

// Place is where something is written. It is zero for what was not read from a file.
type Place struct {
	catalog.Position
	// Path leads there from the top of the document, by keys and by the indexes of lists.
	Path []string
}

func (p Place) below(step string) []string { return append(slices.Clip(p.Path), step) }

// Package returns the element with the given name, or nil.
func (o *Operator) Package(name string) *Package {
	if i := slices.IndexFunc(o.Packages, func(p *Package) bool { return p.Name == name }); i >= 0 {
		return o.Packages[i]
	}
	return nil
}

// Selection returns what applies to a package, or nil if the package is left out.
func (o *Operator) Selection(name string) *Package {
	if len(o.Packages) == 0 {
		return &Package{Name: name, Place: o.Place}
	}
	return o.Package(name)
}

// Channel returns the element with the given name, or nil.
func (p *Package) Channel(name string) *Channel {
	if i := slices.IndexFunc(p.Channels, func(c *Channel) bool { return c.Name == name }); i >= 0 {
		return p.Channels[i]
	}
	return nil
}

// Selection returns what applies to a channel, with the package's bounds if it has none of its own.
// It returns nil if the channel is left out.
func (p *Package) Selection(name string) *Channel {
	own := p.Channel(name)
	switch {
	case len(p.Channels) == 0, own != nil && own.IsZero() && !p.IsZero():
		return &Channel{Name: name, Bounds: p.Bounds, Place: p.Place}
	default:
		return own
	}
}

// ProblemKind sorts problems by what oc-mirror does.
type ProblemKind int

// The kinds of problem.
const (
	Refused     ProblemKind = iota // oc-mirror stops with an error
	Invalid                        // it writes a catalog that opm will not serve
	Chance                         // what it keeps differs from run to run
	ByRelease                      // what it keeps differs between its releases
	UnknownName                    // it passes over a name that the catalog lacks
	Dropped                        // it drops a listed channel of which it keeps nothing
	Dubious                        // the text may not mean what it seems to
)

// Fatal reports whether there is then no mirror to answer for.
func (k ProblemKind) Fatal() bool { return k == Refused || k == Invalid }

// Refused reports whether oc-mirror stops at the file itself, whatever the catalogs.
func (s *Set) Refused() bool { return FirstFatal(s.Problems) != nil }

// Flaw is something wrong at one place in a set.
type Flaw struct {
	Kind     ProblemKind
	Position catalog.Position
	// Package and Channel are empty where they do not apply.
	Package, Channel string
	Message          string
	// Edits mend one of Set.Problems, if there is a clear way to.
	Edits []Edit
}

func (p Flaw) Error() string { return fmt.Sprintf("%s: %s", p.Position, p.Message) }

// FirstFatal returns the first problem that leaves no mirror to answer for, or nil.
func FirstFatal(problems []Flaw) error {
	if i := slices.IndexFunc(problems, func(p Flaw) bool { return p.Kind.Fatal() }); i >= 0 {
		return problems[i]
	}
	return nil
}
