package format

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Catalog has either a path or channels.
type Catalog struct {
	// Name defaults to the base name of the path, or else to main.
	Name     string `json:"name,omitzero"`
	Priority int    `json:"priority,omitzero"`
	// Namespace is the only one that sees the catalog, if it is not global.
	Namespace string `json:"namespace,omitzero"`
	// Path is any source, relative to the scenario's file. In it, {version} stands for the cluster's minor.
	Path     string   `json:"path,omitzero"`
	Channels Channels `json:"channels,omitzero"`
	// At has the channels that count instead on some cluster minors.
	At map[string]Channels `json:"at,omitempty"`

	Line int `json:"-"`
}

// Channels maps PKG/CHANNEL to its entries, oldest first. A package's first channel is its default.
type Channels []Channel

// Channel is one member of Channels.
type Channel struct {
	Package, Name string
	Entries       []Entry
	Line          int
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (c *Channels) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if token, err := in.ReadToken(); err != nil || token.Kind() != '{' {
		return errors.Join(err, errors.New("expected an object whose keys are PKG/CHANNEL"))
	}
	for *c = (Channels{}); in.PeekKind() != '}'; {
		token, err := in.ReadToken()
		if err != nil {
			return err
		}
		var channel Channel
		channel.Package, channel.Name, _ = strings.Cut(token.String(), "/")
		if err := json.UnmarshalDecode(in, &channel.Entries); err != nil {
			return err
		}
		*c = append(*c, channel)
	}
	_, err := in.ReadToken()
	return err
}

// MarshalJSONTo implements json.MarshalerTo.
func (c Channels) MarshalJSONTo(out *jsontext.Encoder) error {
	errs := []error{out.WriteToken(jsontext.BeginObject)}
	for _, each := range c {
		errs = append(errs, out.WriteToken(jsontext.String(each.Package+"/"+each.Name)), json.MarshalEncode(out, each.Entries))
	}
	return errors.Join(append(errs, out.WriteToken(jsontext.EndObject))...)
}

// Entry is a bundle's place in a channel. It may be written as its version alone.
type Entry struct {
	Version string `json:"version"`
	// Name defaults to PKG.vVERSION.
	Name string `json:"name,omitzero"`
	// Replaces is a version or a bundle's name, or empty for none. The default is the nearest entry
	// above that this one does not skip.
	Replaces *string `json:"replaces,omitzero"`
	// Skips has versions or names.
	Skips     []string `json:"skips,omitempty"`
	SkipRange string   `json:"skipRange,omitzero"`
	Facts

	Line int `json:"-"`
}

// Facts are a bundle's own. One that is in several channels needs them in only one.
type Facts struct {
	Release             string        `json:"release,omitzero"`
	MinKubeVersion      string        `json:"minKubeVersion,omitzero"`
	MaxOpenShiftVersion string        `json:"maxOpenShiftVersion,omitzero"`
	NativeAPIs          []catalog.API `json:"nativeAPIs,omitempty"`
	InstallModes        []string      `json:"installModes,omitzero"`
	Architectures       []string      `json:"architectures,omitempty"`
	OwnsAPIService      bool          `json:"ownsAPIService,omitzero"`
	Provides            []catalog.API `json:"provides,omitempty"`
	// Requires has APIs, and packages written "PKG RANGE".
	Requires []string `json:"requires,omitempty"`
	// Properties are any others, as in a catalog.
	Properties []cluster.Property `json:"properties,omitempty"`
	// Deprecation is the message of olm.deprecations.
	Deprecation string `json:"deprecation,omitzero"`
	// Install is the CSV's spec.install.spec: deployments, permissions and clusterPermissions.
	Install jsontext.Value `json:"install,omitzero"`
	// Manifests are the bundle's other objects.
	Manifests []jsontext.Value `json:"manifests,omitempty"`
}

type plainEntry Entry

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (e *Entry) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '{' {
		return json.UnmarshalDecode(in, (*plainEntry)(e))
	}
	return json.UnmarshalDecode(in, &e.Version)
}

// MarshalJSONTo implements json.MarshalerTo.
func (e Entry) MarshalJSONTo(out *jsontext.Encoder) error {
	if e.Name == "" && e.Replaces == nil && len(e.Skips) == 0 && e.SkipRange == "" && e.text() == noFacts {
		return json.MarshalEncode(out, e.Version)
	}
	return json.MarshalEncode(out, plainEntry(e))
}

const noFacts = "{}"

func (f Facts) text() string { return string(encode(f)) }

// encode is for plain values, which always can be.
func encode[T any](value T) []byte {
	text, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return text
}

// JSON returns a part of a scenario in a form that is equal for equal values.
func JSON[T any](value T) string { return string(encode(value)) }

// BundleName returns the name of an entry's bundle.
func (c Channel) BundleName(e Entry) string {
	if e.Name != "" {
		return e.Name
	}
	return c.Package + ".v" + strings.TrimPrefix(e.Version, "v")
}
