package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
)

// rendered is the catalog of one source.
type rendered struct {
	catalog    *catalog.Catalog
	mayBeEmpty bool
	// fromFiles is set if no template has a part in it, so that it can tell what images hold.
	fromFiles bool
	notes     []string
}

func catalogsOf(all []rendered) []*catalog.Catalog {
	return group.Map(all, func(r rendered) *catalog.Catalog { return r.catalog })
}

// A catalogKey has all that a catalog depends on.
type catalogKey struct {
	location locationKey
	absent   bool
	variant  string
	// known has the addresses of the catalogs that its templates' images are looked up in.
	known           string
	name, namespace string
	priority        int
}

func (s *Set) loaderOf(l located) *load.Loader {
	if l.text != "" {
		return s.inline
	}
	return s.loader
}

// open reads a location, unless it has been read before.
func (s *Set) open(l located) (load.Input, error) {
	if err := context.Cause(s.ctx); err != nil {
		return nil, err
	}
	if l.absent {
		return load.Nothing, nil
	}
	return s.inputs.Get(l.key(), func() (load.Input, error) {
		at := l.at
		switch {
		case l.text != "":
			at.Stream = strings.NewReader(l.text)
		case at.Name == Stdin && s.options.Stdin != nil:
			at.Name, at.Stream = "stdin", s.options.Stdin
		}
		return s.loaderOf(l).Open(at)
	})
}

// render returns the catalog of each source. Those with templates come last, since their images are
// looked up in the other catalogs, and then in those of also.
func (s *Set) render(sources []located, on Cluster, also []rendered) ([]rendered, error) {
	all := make([]rendered, len(sources))
	inputs := make([]load.Input, len(sources))
	for i, l := range sources {
		var err error
		if inputs[i], err = s.open(l); err != nil {
			return nil, &Error{l.Name, err}
		}
	}
	var known []*catalog.Catalog
	for _, withTemplates := range []bool{false, true} {
		if withTemplates {
			known = catalogsFromFiles(slices.Concat(all, also))
		}
		for i, l := range sources {
			variant := load.VariantOf(inputs[i], on.openShiftMinor())
			if variant.HasTemplates != withTemplates {
				continue
			}
			c, err := s.catalog(l, inputs[i], variant, on, known)
			if err != nil {
				return nil, &Error{l.Name, err}
			}
			mayBeEmpty := variant.MayBeEmpty || l.absent || l.text != "" || l.at.Parts != nil || l.found != nil || l.wasProvider
			all[i] = rendered{c, mayBeEmpty, !withTemplates, slices.Concat(variant.Notes, c.Notes)}
		}
	}
	return all, nil
}

func catalogsFromFiles(all []rendered) []*catalog.Catalog {
	return catalogsOf(slices.DeleteFunc(all, func(r rendered) bool { return !r.fromFiles }))
}

func (s *Set) catalog(l located, in load.Input, variant load.Variant, on Cluster, known []*catalog.Catalog) (*catalog.Catalog, error) {
	namesake, _ := on.Catalog(l.Name)
	key := catalogKey{
		location:  l.key(),
		absent:    l.absent,
		variant:   variant.Key,
		name:      l.Name,
		namespace: *cmp.Or(l.Namespace, &namesake.Namespace),
		priority:  *cmp.Or(l.Priority, &namesake.Priority),
	}
	for _, c := range known {
		key.known += fmt.Sprintf("%p ", c)
	}
	return s.catalogs.Get(key, func() (*catalog.Catalog, error) {
		c, err := s.loaderOf(l).Catalog(in, on.openShiftMinor(), known)
		if l.found != nil && errors.Is(err, load.ErrUnmatched) { // Nobody has asked for this very file.
			c = &catalog.Catalog{Notes: []string{err.Error()}}
		} else if err != nil {
			return nil, err
		}
		named := *s.loader.FillEntries(c, l.bundles)
		named.Name, named.Namespace, named.Priority = key.name, key.namespace, key.priority
		if l.found != nil && l.found.kind == catalogItem && !l.absent && l.at.Parts == nil && len(c.Packages)+len(c.Faults)+len(c.Warnings) == 0 {
			empty := catalog.Fault{Kind: catalog.FaultDubious, Position: catalog.Position{File: l.at.String()}, Message: "this catalog has no package"}
			named.Warnings = append(slices.Clip(named.Warnings), empty)
		}
		return &named, nil
	})
}
