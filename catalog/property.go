package catalog

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/internal/document"
)

// Property is a typed fact about a bundle, as it stands in the catalog.
type Property struct {
	Type     string
	Value    json.RawMessage
	Position Position
}

// Property types that OLM reads and operator-registry does not name.
const (
	typeLabel               = "olm.label"
	typeLabelRequired       = "olm.label.required"
	typeDeprecated          = "olm.deprecated"
	typeMaxOpenShiftVersion = "olm.maxOpenShiftVersion"
)

type label struct {
	Label string `json:"label"`
}

func decodeProperty[T any](p Property) (T, error) {
	value := document.Of(p.Position.File, p.Position.Line, p.Value)
	value.Key = p.Type
	return document.Decode[T](value)
}

// AddProperty records a property and what it means to the resolver. It returns an error for a
// value that operator-registry refuses. One that only OLM refuses becomes a Requirement with
// Invalid set, because it does no harm until a resolution reaches the bundle.
func (b *Bundle) AddProperty(p Property) error {
	if len(p.Value) == 0 {
		return &document.Error{File: p.Position.File, Line: p.Position.Line, Message: fmt.Sprintf("property %q has no value", p.Type)}
	}
	b.Properties = append(b.Properties, p)
	if b.celInput == nil {
		b.celInput = &celInput{}
	}
	switch p.Type {
	case property.TypeGVK:
		gvk, err := decodeProperty[property.GVK](p)
		if err != nil {
			return err
		}
		b.APIs = append(b.APIs, API{gvk.Group, gvk.Version, gvk.Kind})
	case property.TypeGVKRequired:
		gvk, err := decodeProperty[property.GVKRequired](p)
		if err != nil {
			return err
		}
		b.require(p, RequiresAPI, apiTest{gvk.Group, gvk.Version, gvk.Kind}, nil)
	case property.TypePackageRequired:
		required, err := decodeProperty[property.PackageRequired](p)
		if err != nil {
			return err
		}
		t, invalid := newPackageTest(required.PackageName, required.VersionRange)
		b.require(p, RequiresPackage, t, invalid)
	case property.TypeChannel:
		_, err := decodeProperty[property.Channel](p)
		return err
	case property.TypeConstraint:
		t, message, invalid := parseConstraint(p.Value)
		if over, ok := errors.AsType[limitError](invalid); ok {
			return &document.Error{File: p.Position.File, Line: p.Position.Line, Message: fmt.Sprintf("an olm.constraint of %s %s", b.Name, over), Limit: true}
		}
		b.require(p, RequiresConstraint, t, invalid).FailureMessage = message
	case typeLabelRequired:
		var l label
		invalid := json.Unmarshal(p.Value, &l)
		b.require(p, RequiresLabel, labelTest(l.Label), invalid)
	case typeLabel:
		if l, err := decodeProperty[label](p); err == nil { // OLM passes over one that it cannot read.
			b.Labels = append(b.Labels, l.Label)
		}
	case typeDeprecated:
		b.Prohibited = true
	case typeMaxOpenShiftVersion:
		b.MaxOpenShiftVersion = append(b.MaxOpenShiftVersion, p)
	}
	return nil
}
