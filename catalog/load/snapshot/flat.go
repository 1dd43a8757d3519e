package snapshot

import (
	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

// The flat types are the model's without its pointers, and without what is parsed from the rest.

type flatPackage struct {
	_                                 struct{} `cbor:",toarray"`
	Name, DefaultChannel, Deprecation string
	Channels                          []flatChannel
	Bundles                           []flatBundle
	Support                           []catalog.Support
	Faults                            []catalog.Fault
	Position                          catalog.Position
}

type flatChannel struct {
	_                 struct{} `cbor:",toarray"`
	Name, Deprecation string
	Entries           []flatEntry
	Position          catalog.Position
}

// What lies within a channel or a bundle is in the same file, and so has only a line.
type flatEntry struct {
	_                         struct{} `cbor:",toarray"`
	Name, Replaces, SkipRange string
	Skips                     []string
	Line                      int
	EdgeLines                 [3]int
}

type flatBundle struct {
	_                                 struct{} `cbor:",toarray"`
	Name, Release, Image, Deprecation string
	Version                           semver.Version
	RelatedImages                     []string
	Properties                        []flatProperty
	CSV                               *catalog.CSV
	Manifests                         []catalog.Manifest
	Position                          catalog.Position
}

type flatProperty struct {
	_     struct{} `cbor:",toarray"`
	Type  string
	Value []byte
	Line  int
}

func flatten(pkg *catalog.Package) flatPackage {
	flat := flatPackage{Name: pkg.Name, DefaultChannel: pkg.DefaultChannel, Deprecation: pkg.Deprecation, Faults: pkg.Faults, Position: pkg.Position}
	flat.Support = pkg.Support
	for _, c := range pkg.Channels {
		entries := group.Map(c.Entries, func(e *catalog.Entry) flatEntry {
			return flatEntry{
				Name: e.Name, Replaces: e.Replaces, SkipRange: e.SkipRange.String(), Skips: e.Skips,
				Line: e.Position.Line, EdgeLines: [3]int{e.Lines.Replaces, e.Lines.Skips, e.Lines.SkipRange},
			}
		})
		flat.Channels = append(flat.Channels, flatChannel{Name: c.Name, Deprecation: c.Deprecation, Entries: entries, Position: c.Position})
	}
	flat.Bundles = group.Map(pkg.Bundles, func(b *catalog.Bundle) flatBundle {
		properties := group.Map(b.Properties, func(p catalog.Property) flatProperty {
			return flatProperty{Type: p.Type, Value: p.Value, Line: p.Position.Line}
		})
		return flatBundle{Name: b.Name, Release: b.Release, Image: b.Image, Deprecation: b.Deprecation, Version: b.Version,
			RelatedImages: b.RelatedImages, Properties: properties, CSV: b.CSV, Manifests: b.Manifests, Position: b.Position}
	})
	return flat
}

// restore passes over what does not parse, which is among the package's faults already.
func (flat flatPackage) restore() *catalog.Package {
	pkg := &catalog.Package{Name: flat.Name, DefaultChannel: flat.DefaultChannel, Deprecation: flat.Deprecation, Faults: flat.Faults, Position: flat.Position}
	pkg.Support = flat.Support
	byName := make(map[string]*catalog.Bundle, len(flat.Bundles))
	for _, f := range flat.Bundles {
		b := &catalog.Bundle{Name: f.Name, Package: pkg.Name, Release: f.Release, Image: f.Image, Deprecation: f.Deprecation, Version: f.Version,
			RelatedImages: f.RelatedImages, CSV: f.CSV, Manifests: f.Manifests, Position: f.Position}
		for _, p := range f.Properties {
			_ = b.AddProperty(catalog.Property{Type: p.Type, Value: p.Value, Position: catalog.Position{File: b.Position.File, Line: p.Line}})
		}
		pkg.Bundles, byName[b.Name] = append(pkg.Bundles, b), b
	}
	for _, f := range flat.Channels {
		c := &catalog.Channel{Name: f.Name, Deprecation: f.Deprecation, Position: f.Position}
		for _, e := range f.Entries {
			entry := &catalog.Entry{Name: e.Name, Replaces: e.Replaces, Skips: e.Skips, Bundle: byName[e.Name]}
			entry.Position = catalog.Position{File: c.Position.File, Line: e.Line}
			entry.Lines = catalog.EdgeLines{Replaces: e.EdgeLines[0], Skips: e.EdgeLines[1], SkipRange: e.EdgeLines[2]}
			if e.SkipRange != "" {
				entry.SkipRange, _ = catalog.ParseRange(e.SkipRange)
			}
			c.Entries = append(c.Entries, entry)
		}
		pkg.Channels = append(pkg.Channels, c)
	}
	return pkg
}
