package load

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load/snapshot"
)

// A savedBundle is a bundleDir in the cache.
type savedBundle struct {
	Digest           snapshot.Digest
	Bundle           *catalog.Bundle
	Versioned        bool
	Faults, Warnings []catalog.Fault
	Channels         []string
	DefaultChannel   string
	AnnotationsAt    catalog.Position
	Entry            catalog.Entry
}

// parseCached is parseBundleDir, from the cache if that has seen the same files there.
func (l *Loader) parseCached(dir Path, files bundleFiles) (*bundleDir, error) {
	var size int64
	for _, f := range slices.Concat(files.metadata, files.manifests) {
		size += int64(len(f.text))
	}
	if !l.caches(size) {
		return l.parseBundleDir(dir, files)
	}
	hasher := sha256.New()
	for _, f := range slices.Concat(files.metadata, files.manifests) {
		_, _ = fmt.Fprintf(hasher, "%q %d\n", f.path, len(f.text)) // A hash does not fail.
		_, _ = hasher.Write(f.text)
	}
	digest := snapshot.Digest(hasher.Sum(nil))
	if saved, ok := cached[savedBundle](l, dir); ok && saved.Digest == digest {
		return saved.restore(dir), nil
	}
	d, err := l.parseBundleDir(dir, files)
	if err == nil {
		store(l, dir, d.save(digest))
	}
	return d, err
}

func (d *bundleDir) save(digest snapshot.Digest) savedBundle {
	return savedBundle{
		Digest:         digest,
		Bundle:         d.bundle,
		Versioned:      d.versioned,
		Faults:         d.faults,
		Warnings:       d.warnings,
		Channels:       d.channels,
		DefaultChannel: d.namedDefault,
		AnnotationsAt:  d.annotationsAt,
		Entry:          d.entry,
	}
}

func (s savedBundle) restore(dir Path) *bundleDir {
	b := s.Bundle
	snapshot.Revive(b)
	o := &object{schema: declcfg.SchemaBundle, pkg: b.Package, name: b.Name, position: b.Position, bundle: b}
	o.versioned, o.faults, o.warnings = s.Versioned, s.Faults, s.Warnings
	return &bundleDir{object: o, annotations: annotations{s.Channels, s.DefaultChannel, s.AnnotationsAt}, path: dir, entry: s.Entry}
}
