package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// RequirementKind tells which property a requirement came from.
type RequirementKind int

// The kinds of requirement.
const (
	RequiresPackage    RequirementKind = iota // olm.package.required
	RequiresAPI                               // olm.gvk.required
	RequiresLabel                             // olm.label.required
	RequiresConstraint                        // olm.constraint
)

// Requirement is a test that at least one bundle in the namespace must pass.
type Requirement struct {
	Kind RequirementKind
	// Package is set where only bundles of that package can pass.
	Package string
	// API is set where only bundles that own it can pass.
	API API
	// FailureMessage is what the author of a constraint wants users to be told.
	FailureMessage string
	// Invalid is why OLM cannot read the requirement. Such a one fails every resolution that
	// reaches its bundle, chosen or not.
	Invalid  *Fault
	Position Position

	test test
	text string
}

// Passes reports whether b meets the requirement.
func (r *Requirement) Passes(b *Bundle) bool { return r.Invalid == nil && r.test.passes(b) }

// String says what is required, as the object of "needs". Requirements that read the same are
// passed by the same bundles.
func (r *Requirement) String() string { return r.text }

func (b *Bundle) require(p Property, kind RequirementKind, t test, invalid error) *Requirement {
	r := &Requirement{Kind: kind, Position: p.Position, test: t}
	b.Requirements = append(b.Requirements, r)
	if invalid != nil {
		r.text = "an unreadable " + p.Type
		r.Invalid = &Fault{Position: p.Position, Bundle: b.Name, Detail: invalid.Error()}
		r.Invalid.Message = fmt.Sprintf("OLM cannot read the %s of %s: %v", p.Type, b.Name, invalid)
		if _, ok := errors.AsType[*rangeError](invalid); ok {
			r.Invalid.Kind = FaultRange
		}
		return r
	}
	r.text = t.String()
	if kind == RequiresConstraint && strings.HasPrefix(r.text, "(") {
		r.text = r.text[1 : len(r.text)-1]
	}
	r.narrow(t)
	return r
}

// narrow records what every passing bundle has in common, which spares testing all the others.
func (r *Requirement) narrow(t test) {
	switch t := t.(type) {
	case packageTest:
		r.Package = t.name
	case apiTest:
		r.API = API(t)
	case allTest:
		for _, part := range t {
			r.narrow(part)
		}
	}
}

// A test judges one bundle.
type test interface {
	passes(*Bundle) bool
	fmt.Stringer
}

type packageTest struct {
	name     string
	versions Range
}

func newPackageTest(name, versions string) (test, error) {
	r, err := ParseRange(versions)
	return packageTest{name, r}, err
}

func (t packageTest) passes(b *Bundle) bool {
	return b.Package == t.name && t.versions.Contains(b.Version)
}
func (t packageTest) String() string { return t.name + " " + t.versions.String() }

type apiTest API

func (t apiTest) passes(b *Bundle) bool { return slices.Contains(b.APIs, API(t)) }
func (t apiTest) String() string        { return "the API " + API(t).String() }

type labelTest string

func (t labelTest) passes(b *Bundle) bool { return slices.Contains(b.Labels, string(t)) }
func (t labelTest) String() string        { return fmt.Sprintf("an operator labelled %q", string(t)) }
