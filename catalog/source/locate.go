package source

import (
	"errors"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
)

// ErrNeedsVersion is the error for a source that varies, where the cluster's version is not known.
var ErrNeedsVersion = errors.New(Placeholder + " needs --kube or --openshift")

// A located source is a source for one cluster.
type located struct {
	// Source has been given, or found under a root. Its placeholders are not filled in.
	Source
	at load.Location
	// text is that of a catalog that is not in a file of its own.
	text string
	// absent is set where the source has nothing: for this minor, or in the base.
	absent bool
	// wasProvider is set for one as the base has it, which may hold nothing yet.
	wasProvider bool
	// found is set for what lies under a root.
	found *item
	// bundles may be those that the catalog lists and lacks.
	bundles []load.Path
}

// A locationKey tells locations apart.
type locationKey struct {
	path        load.Path
	parts, text string
}

func (l located) key() locationKey {
	key := locationKey{path: l.at.Path, text: l.text}
	if l.at.Parts != nil {
		key.parts = "\n" + strings.Join(l.at.Parts, "\n")
	}
	return key
}

// A layout is where all of a spec is for one cluster.
type layout struct {
	sources, with []located
	// base is nil if there is none. Each of its elements has the name of the source that it was, if any.
	base []located
	// baseWith has what each of with was. It is nil if there is no base.
	baseWith []located
	// notes says what was made of the base.
	notes []string
}

// isNewMinor reports whether there are catalogs of the cluster's own minor, and the base has none.
func (where layout) isNewMinor() bool {
	now, before := present(where.sources), present(where.base)
	own := group.Filter(now, located.isOfOneMinor)
	standsForOwn := func(old located) bool {
		return old.isOfOneMinor() || slices.ContainsFunc(own, func(l located) bool { return l.Name == old.Name })
	}
	return where.base != nil && len(own) > 0 && !slices.ContainsFunc(before, standsForOwn)
}

func (l located) isOfOneMinor() bool { return l.Varies() || l.found != nil && l.found.minor != "" }

func (s *Set) locate(spec Spec, on Cluster) (where layout, err error) {
	if where.sources, err = s.locateAll(spec, spec.Sources, on); err != nil {
		return where, err
	}
	if where.with, err = s.locateAll(Spec{}, spec.With, on); err != nil {
		return where, err
	}
	if spec.Group != "" {
		where.with = append(where.with, s.locateNeighbours(spec)...)
	}
	if spec.Base != "" {
		if where.base, where.notes, err = s.locateBase(spec, on); err != nil {
			return where, err
		}
		where.baseWith, err = s.locateBaseWith(spec, on, where.with)
	}
	if spec.AsBuilt && on.Minor != "" {
		where.leaveOutOthersThan(on.Minor)
	}
	return where, err
}

// leaveOutOthersThan makes absent, in the base too, what has been found and is not built for a minor.
func (where layout) leaveOutOthersThan(minor string) {
	isForOthers := func(l located) bool { return l.found != nil && !slices.Contains(l.found.builtFor, minor) }
	for i, l := range where.sources {
		where.sources[i].absent = l.absent || isForOthers(l)
	}
	for i, old := range where.base {
		leftOut := isForOthers(old)
		if j := slices.IndexFunc(where.sources, func(l located) bool { return l.Name == old.Name }); j >= 0 {
			leftOut = isForOthers(where.sources[j])
		}
		where.base[i].absent = old.absent || leftOut
	}
}

func (s *Set) locateAll(spec Spec, sources []Source, on Cluster) ([]located, error) {
	var all []located
	for _, source := range sources {
		switch {
		case source.Root:
			all = append(all, s.repository(source).locate(source, spec, on)...)
		case spec.Group != "":
		case source.Varies() && on.Minor == "":
			return nil, &Error{source.Name, ErrNeedsVersion}
		default:
			found := source.locate(on.Minor)
			found.absent = source.Varies() && slices.Contains(on.Retired, source.Name)
			all = append(all, found)
		}
	}
	return all, nil
}

func (s Source) locate(minor string) located {
	at, own := s.ByMinor[minor]
	if !own {
		at = s.Location
	}
	if at.Text == "" {
		at.Path = Expand(at.Path, minor)
	}
	return located{Source: s, at: load.Location{Path: load.Path{FS: s.files, Name: at.Path}}, text: at.Text}
}

// locateNeighbours returns what else lies in the repository of a standalone group, which may
// provide its dependencies: the other bundles, and the catalogs for the newest minor.
func (s *Set) locateNeighbours(spec Spec) []located {
	var all []located
	for _, root := range spec.Sources {
		if !root.Root {
			continue
		}
		r := s.repository(root)
		for _, f := range r.items {
			isNewest := f.minor == "" || f.minor == r.newestMinor()
			if f.group != spec.Group && f.kind != templateItem && isNewest {
				all = append(all, r.located(root, f))
			}
		}
	}
	return all
}

// present leaves out the sources that have nothing.
func present(all []located) []located {
	return slices.DeleteFunc(slices.Clone(all), func(l located) bool { return l.absent })
}
