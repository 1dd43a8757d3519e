package scenarios

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/perminor"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// A library loads each source once for all scenarios.
type library struct {
	ctx     context.Context
	options load.Options

	lock   sync.Mutex
	loaded map[string]func() (*catalog.Catalog, error)
}

func (l *library) source(source string) (*catalog.Catalog, error) {
	key := source
	if abs, err := filepath.Abs(source); err == nil {
		key = abs
	}
	l.lock.Lock()
	if l.loaded == nil {
		l.loaded = map[string]func() (*catalog.Catalog, error){}
	}
	if l.loaded[key] == nil {
		l.loaded[key] = sync.OnceValues(func() (*catalog.Catalog, error) { return load.Source(l.ctx, source, l.options) })
	}
	get := l.loaded[key]
	l.lock.Unlock()
	return get()
}

func (s *Scenario) beside(path string) string {
	if _, remote := load.Reference(path); filepath.IsAbs(path) || remote {
		return path
	}
	return filepath.Join(filepath.Dir(s.Position.File), path)
}

// varies reports whether a catalog is another one on some other cluster version.
func varies(c format.Catalog) bool {
	return len(c.At) > 0 || perminor.In(c.Path)
}

// catalog returns a scenario's catalog as a cluster has it.
func (t *trial) catalog(spec format.Catalog, on *cluster.Profile) (*catalog.Catalog, error) {
	minor, at := on.Cluster("").Minor(), catalog.Position{File: t.Position.File, Line: spec.Line}
	var loaded *catalog.Catalog
	var err error
	switch channels, own := spec.At[minor]; {
	case minor == "" && varies(spec):
		return nil, fmt.Errorf("%s: the catalog depends on the cluster's version, and the scenario gives none", at)
	case own:
		loaded, err = t.inline(channels)
	case spec.Path == "":
		loaded, err = t.inline(spec.Channels)
	default:
		if loaded, err = t.library.source(t.beside(perminor.Expand(spec.Path, minor))); err == nil && len(loaded.Packages) == 0 {
			err = fmt.Errorf("%s has no packages", spec.Path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	named := *loaded
	named.Name, named.Priority, named.Namespace = spec.Name, spec.Priority, spec.Namespace
	for _, c := range slices.Concat(on.Catalogs, on.ClusterCatalogs) {
		if c.Name == spec.Name && spec.Priority == 0 && spec.Namespace == "" {
			named.Priority, named.Namespace = c.Priority, c.Namespace
		}
	}
	return &named, nil
}

func (t *trial) inline(channels format.Channels) (*catalog.Catalog, error) {
	return load.Options{Manifests: true}.Reader(t.library.ctx, t.Position.File, bytes.NewReader(channels.FBC()))
}

// catalogsOn returns the catalogs as they are after a cluster upgrade.
func (t *trial) catalogsOn(p *cluster.Profile) ([]*catalog.Catalog, error) {
	catalogs := slices.Clone(t.catalogs)
	for i, spec := range t.specs {
		var err error
		if catalogs[i] == nil || varies(spec) {
			if catalogs[i], err = t.catalog(spec, p); err != nil {
				return nil, err
			}
		}
	}
	return catalogs, nil
}

// publish adds entries to each package in the first catalog that has it, or else the first.
func (t *trial) publish(added format.Channels) error {
	for _, channels := range group.By(added, func(c format.Channel) string { return c.Package }) {
		name := channels[0].Package
		index := max(slices.IndexFunc(t.catalogs, func(c *catalog.Catalog) bool { return c.Package(name) != nil }), 0)
		var whole format.Channels
		if was := t.catalogs[index].Package(name); was != nil {
			whole = format.Describe(was, true)
		}
		for _, c := range channels {
			if i := slices.IndexFunc(whole, func(old format.Channel) bool { return old.Name == c.Name }); i >= 0 {
				whole[i].Entries, whole[i].Line = slices.Concat(whole[i].Entries, c.Entries), c.Line
			} else {
				whole = append(whole, c)
			}
		}
		made, err := t.inline(whole)
		if err != nil {
			return err
		}
		changed := *t.catalogs[index]
		changed.Packages = append(slices.DeleteFunc(slices.Clone(changed.Packages), func(p *catalog.Package) bool { return p.Name == name }), made.Packages...)
		slices.SortFunc(changed.Packages, func(a, b *catalog.Package) int { return strings.Compare(a.Name, b.Name) })
		t.catalogs[index] = &changed
	}
	return nil
}
