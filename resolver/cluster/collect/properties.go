package collect

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

type apiDescriptions struct {
	Owned    []apiDescription `json:"owned"`
	Required []apiDescription `json:"required"`
}

// An apiDescription names its group outright for an APIService, and within its name for a CRD.
type apiDescription struct {
	Name    string `json:"name"`
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

func (d apiDescription) api() catalog.API {
	_, inName, _ := strings.Cut(d.Name, ".")
	return catalog.API{Group: cmp.Or(d.Group, inName), Version: d.Version, Kind: d.Kind}
}

// setProperties sorts a CSV's properties into the fields of its entry.
func setProperties(entry *cluster.Installed, properties []cluster.Property) {
	for _, p := range properties {
		if p.Type == property.TypeBundleObject || p.Type == property.TypeCSVMetadata {
			continue
		}
		if pkg, ok := asPackage(p); ok {
			entry.Package = pkg.PackageName
			entry.Version = cmp.Or(entry.Version, pkg.Version)
			continue
		}
		if api, ok := asProvidedAPI(p); ok {
			entry.Provides = append(entry.Provides, api)
			continue
		}
		// OLM writes each requirement twice: as the catalog has it, and from the older list of dependencies.
		repeated := slices.ContainsFunc(entry.Properties, func(seen cluster.Property) bool { return sameProperty(seen, p) })
		if !repeated {
			entry.Properties = append(entry.Properties, p)
		}
	}
	if entry.Provides == nil && entry.Properties == nil {
		entry.Provides = []catalog.API{} // An empty list says that the properties are known.
	}
}

func asPackage(p cluster.Property) (pkg property.Package, ok bool) {
	ok = p.Type == property.TypePackage && json.Unmarshal(p.Value, &pkg) == nil
	return pkg, ok
}

func asProvidedAPI(p cluster.Property) (catalog.API, bool) {
	var gvk property.GVK
	if p.Type != property.TypeGVK || json.Unmarshal(p.Value, &gvk) != nil {
		return catalog.API{}, false
	}
	complete := gvk.Group != "" && gvk.Version != "" && gvk.Kind != ""
	return catalog.API{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind}, complete
}

func sameProperty(a, b cluster.Property) bool {
	x, y := jsontext.Value(slices.Clone(a.Value)), jsontext.Value(slices.Clone(b.Value))
	return a.Type == b.Type && x.Canonicalize() == nil && y.Canonicalize() == nil && slices.Equal(x, y)
}

// properties returns those that OLM recorded on the CSV or, for one made by hand, infers from it.
func (c csv) properties() ([]cluster.Property, error) {
	var recorded struct {
		Properties []cluster.Property `json:"properties"`
	}
	if text := c.Metadata.Annotations.Properties; text != "" {
		err := json.Unmarshal([]byte(text), &recorded)
		return recorded.Properties, err
	}
	owned := slices.Concat(c.Spec.CRDs.Owned, c.Spec.APIServices.Owned)
	required := slices.Concat(c.Spec.CRDs.Required, c.Spec.APIServices.Required)
	var inferred []cluster.Property
	for _, api := range group.Distinct(group.Map(owned, apiDescription.api)) {
		inferred = append(inferred, cluster.Property(property.MustBuildGVK(api.Group, api.Version, api.Kind)))
	}
	for _, api := range group.Map(required, apiDescription.api) {
		inferred = append(inferred, cluster.Property(property.MustBuildGVKRequired(api.Group, api.Version, api.Kind)))
	}
	return inferred, nil
}
