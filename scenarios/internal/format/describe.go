package format

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Describe returns a package in the inline form, with each channel's head last. Manifests are
// given in full if their content was kept and whole is set, and otherwise only by their APIs.
func Describe(pkg *catalog.Package, whole bool) Channels {
	var channels Channels
	described := map[*catalog.Bundle]bool{}
	for _, c := range pkg.Channels {
		entries := slices.DeleteFunc(slices.Clone(c.Entries), func(e *catalog.Entry) bool { return e.Bundle == nil })
		slices.SortStableFunc(entries, func(a, b *catalog.Entry) int { return catalog.CompareBundles(a.Bundle, b.Bundle) })
		if heads := c.Heads(); len(heads) == 1 && heads[0].Bundle != nil {
			entries = append(slices.DeleteFunc(entries, func(e *catalog.Entry) bool { return e == heads[0] }), heads[0])
		}
		channel := Channel{Package: pkg.Name, Name: c.Name}
		var above []declcfg.ChannelEntry
		for _, e := range entries {
			entry := Entry{Version: e.Bundle.Version.String(), Skips: e.Skips, SkipRange: e.SkipRange.String()}
			if channel.BundleName(entry) != e.Name {
				entry.Name = e.Name
			}
			if implied(above, e.Skips) != e.Replaces {
				entry.Replaces = &e.Replaces
			}
			if !described[e.Bundle] {
				entry.Facts, described[e.Bundle] = factsOf(e.Bundle, whole), true
			}
			channel.Entries, above = append(channel.Entries, entry), append(above, declcfg.ChannelEntry{Name: e.Name})
		}
		channels = append(channels, channel)
	}
	return channels
}

func factsOf(b *catalog.Bundle, whole bool) Facts {
	f := Facts{Release: b.Release, Deprecation: b.Deprecation}
	if csv := b.CSV; csv != nil {
		f.MinKubeVersion, f.NativeAPIs, f.InstallModes, f.OwnsAPIService = csv.MinKubeVersion, csv.NativeAPIs, csv.InstallModes, csv.OwnsAPIService
		if !slices.Equal(csv.Architectures, []string{"amd64"}) {
			f.Architectures = csv.Architectures
		}
	}
	readable := func(api catalog.API) bool {
		parsed, err := catalog.ParseAPI(api.String())
		return err == nil && parsed == api
	}
	// Requirements count in their order, so they are all short or all in full.
	short := !slices.ContainsFunc(b.Requirements, func(r *catalog.Requirement) bool {
		return r.Invalid != nil || r.Kind != catalog.RequiresPackage && (r.Kind != catalog.RequiresAPI || !readable(r.API))
	})
	for _, r := range b.Requirements {
		if short && r.Kind == catalog.RequiresAPI {
			f.Requires = append(f.Requires, r.API.String())
		} else if short {
			f.Requires = append(f.Requires, r.String())
		}
	}
	if !slices.ContainsFunc(b.APIs, func(api catalog.API) bool { return !readable(api) }) {
		f.Provides = b.APIs
	}
	if len(b.MaxOpenShiftVersion) == 1 {
		_ = json.Unmarshal(b.MaxOpenShiftVersion[0].Value, &f.MaxOpenShiftVersion) // What is not text stays a property.
	}
	for _, p := range b.Properties {
		switch {
		case p.Type == property.TypePackage, p.Type == property.TypeGVK && f.Provides != nil:
		case short && (p.Type == property.TypeGVKRequired || p.Type == property.TypePackageRequired):
		case f.MaxOpenShiftVersion != "" && p.Type == b.MaxOpenShiftVersion[0].Type:
		default:
			f.Properties = append(f.Properties, cluster.Property{Type: p.Type, Value: p.Value})
		}
	}
	if whole && len(b.Manifests) > 0 && b.Manifests[0].HasContent() {
		for _, m := range b.Manifests {
			f.Manifests = append(f.Manifests, m.JSON())
		}
		return f
	}
	for _, api := range group.Distinct(group.Map(b.Manifests, func(m catalog.Manifest) catalog.API { return m.API })) {
		if api.Group != "" && api.Kind != "ClusterServiceVersion" {
			f.Manifests = append(f.Manifests, fmt.Appendf(nil, `{"apiVersion":%s,"kind":%s}`, encode(api.GroupVersion()), encode(api.Kind)))
		}
	}
	return f
}
