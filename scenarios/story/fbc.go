package story

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
)

// FBC returns the catalog as a file-based catalog in JSON, with the manifests of each bundle inline.
func (c Catalog) FBC() []byte {
	var config declcfg.DeclarativeConfig
	for _, r := range c {
		if !slices.ContainsFunc(config.Packages, func(p declcfg.Package) bool { return p.Name == r.Package }) {
			config.Packages = append(config.Packages, declcfg.Package{Schema: declcfg.SchemaPackage, Name: r.Package, DefaultChannel: r.Channels[0]})
		}
		for _, name := range r.Channels {
			i := slices.IndexFunc(config.Channels, func(c declcfg.Channel) bool { return c.Package == r.Package && c.Name == name })
			if i < 0 {
				i = len(config.Channels)
				config.Channels = append(config.Channels, declcfg.Channel{Schema: declcfg.SchemaChannel, Package: r.Package, Name: name})
			}
			config.Channels[i].Entries = append(config.Channels[i].Entries, r.entry())
		}
		config.Bundles = append(config.Bundles, declcfg.Bundle{Schema: declcfg.SchemaBundle, Name: r.Name(), Package: r.Package, Image: r.BundleImage, Properties: r.properties()})
	}
	var out bytes.Buffer
	if err := declcfg.WriteJSON(config, &out); err != nil {
		panic(err)
	}
	return out.Bytes()
}

func (r Release) entry() declcfg.ChannelEntry {
	entry := declcfg.ChannelEntry{Name: r.Name(), SkipRange: r.SkipRange}
	if r.Replaces != "" {
		entry.Replaces = CSVName(r.Package, r.Replaces)
	}
	for _, version := range r.Skips {
		entry.Skips = append(entry.Skips, CSVName(r.Package, version))
	}
	return entry
}

func (r Release) properties() []property.Property {
	properties := []property.Property{property.MustBuildPackage(r.Package, r.Version)}
	if r.Owns != nil {
		for _, version := range r.Owns.Versions {
			properties = append(properties, property.MustBuildGVK(r.Owns.Group, version, r.Owns.Kind))
		}
	}
	if r.NeedsPackage != "" {
		properties = append(properties, property.MustBuildPackageRequired(r.NeedsPackage, ">="+r.MinVersion))
	}
	if api := r.NeedsAPI; api != (API{}) {
		properties = append(properties, property.MustBuildGVKRequired(api.Group, api.Version, api.Kind))
	}
	for _, manifest := range r.Manifests() {
		data, err := json.Marshal(manifest)
		if err != nil {
			panic(err)
		}
		properties = append(properties, property.MustBuildBundleObject(data))
	}
	return properties
}
