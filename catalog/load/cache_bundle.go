package load

import (
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load/cachedir"
)

// A savedBundle is a bundleDir in the cache. Bundle lacks all that AddProperty fills in.
type savedBundle struct {
	Digest                    cachedir.Digest
	Bundle                    catalog.Bundle
	Properties                []catalog.Property
	Versioned                 bool
	Faults, Warnings          []catalog.Fault
	Channels                  []string
	DefaultChannel, SkipRange string
	AnnotationsAt             catalog.Position
	Entry                     catalog.Entry
}

// parseCached is parseBundleDir, from the cache if that has seen the same files there.
func (l *Loader) parseCached(dir Path, files bundleFiles) (*bundleDir, error) {
	var size int64
	for _, f := range slices.Concat(files.metadata, files.manifests) {
		size += int64(len(f.text))
	}
	key, ok := l.cacheKey(size)
	if !ok {
		return l.parseBundleDir(dir, files)
	}
	hasher := key.NewHasher()
	for _, f := range slices.Concat(files.metadata, files.manifests) {
		_, _ = fmt.Fprintf(hasher, "%q %d\n", f.path, len(f.text)) // A Hasher does not fail.
		_, _ = hasher.Write(f.text)
	}
	digest := hasher.Digest()
	if saved, ok := cached[savedBundle](l, dir); ok && saved.Digest == digest {
		return saved.restore(dir), nil
	}
	d, err := l.parseBundleDir(dir, files)
	if err == nil {
		store(l, dir, d.save(digest))
	}
	return d, err
}

func (d *bundleDir) save(digest cachedir.Digest) savedBundle {
	b := *d.bundle
	b.Properties, b.APIs, b.Labels, b.Requirements, b.MaxOpenShiftVersion = nil, nil, nil, nil, nil
	return savedBundle{
		Digest:         digest,
		Bundle:         b,
		Properties:     d.bundle.Properties,
		Versioned:      d.versioned,
		Faults:         d.faults,
		Warnings:       d.warnings,
		Channels:       d.channels,
		DefaultChannel: d.namedDefault,
		SkipRange:      d.entry.SkipRange.String(),
		AnnotationsAt:  d.annotationsAt,
		Entry:          d.entry,
	}
}

// restore passes over what does not parse, which is among the faults already.
func (s savedBundle) restore(dir Path) *bundleDir {
	b := &s.Bundle
	for _, p := range s.Properties {
		_ = b.AddProperty(p)
	}
	s.Entry.SkipRange, _ = catalog.ParseRange(s.SkipRange)
	o := &object{schema: declcfg.SchemaBundle, pkg: b.Package, name: b.Name, position: b.Position, bundle: b}
	o.versioned, o.faults, o.warnings = s.Versioned, s.Faults, s.Warnings
	return &bundleDir{object: o, annotations: annotations{s.Channels, s.DefaultChannel, s.AnnotationsAt}, path: dir, entry: s.Entry}
}
