package source

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source/gitfs"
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
		key.parts = "/" + strings.Join(l.at.Parts, "/")
	}
	return key
}

// A layout is where all of a spec is for one cluster.
type layout struct {
	sources, with []located
	// base is nil if there is none. Each of its elements has the name of the source that it was, if any.
	base []located
	// notes says what was made of the base.
	notes []string
}

// isNewMinor reports whether there are catalogs of the cluster's own minor, and the base has none.
func (where layout) isNewMinor() bool {
	now, before := present(where.sources), present(where.base)
	own := group.Filter(now, located.Varies)
	standsForOwn := func(old located) bool {
		return old.Varies() || slices.ContainsFunc(own, func(l located) bool { return l.Name == old.Name })
	}
	return where.base != nil && len(own) > 0 && !slices.ContainsFunc(before, standsForOwn)
}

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
		where.base, where.notes, err = s.locateBase(spec, on)
	}
	return where, err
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

// locateBase takes the base for a path or an image if there is one of that name, and else for a git revision.
func (s *Set) locateBase(spec Spec, on Cluster) (base []located, notes []string, err error) {
	if HasPlaceholder(spec.Base) && on.Minor == "" {
		return nil, nil, ErrNeedsVersion
	}
	name := Expand(spec.Base, on.Minor)
	base = []located{}
	if isLocation(name) {
		first := spec.Sources[0]
		first.Location, first.ByMinor = Location{Path: name}, nil
		first.Root = first.Root && (load.Path{Name: name}).IsDir() && !load.IsImage(name)
		found, err := s.locateAll(spec, []Source{first}, on)
		return append(base, found...), nil, err
	}
	for _, source := range spec.Sources {
		now := source.locate(on.Minor).at.Path
		if source.files, err = s.revision(name, now); err != nil {
			return nil, nil, err
		}
		found, err := s.locateAll(spec, []Source{source}, on)
		if err != nil {
			return nil, nil, err
		}
		if !source.Root && len(found) > 0 && !found[0].at.Exists() {
			found[0].absent = true
			notes = append(notes, fmt.Sprintf("%s has no %s, so all of it is new", name, now))
		}
		base = append(base, found...)
	}
	return base, notes, nil
}

// isLocation tells a base that is a path or an image from one that can only be a git revision.
func isLocation(base string) bool {
	return (load.Path{Name: base}).Exists() || base == Stdin || load.IsImage(base)
}

type revisionKey struct{ revision, dir string }

// revision returns a revision of the repository that a path is in.
func (s *Set) revision(revision string, path load.Path) (load.FileSystem, error) {
	if !path.Exists() {
		return nil, fmt.Errorf("--base %s is not a path or an image, and %s cannot have a git ref as its base", revision, path)
	}
	dir := path.Name
	if !path.IsDir() {
		dir = filepath.Dir(dir)
	}
	files, err := s.revisions.Get(revisionKey{revision, dir}, func() (*gitfs.FS, error) { return s.git.Open(s.ctx, revision, dir) })
	if errors.Is(err, gitfs.ErrNoRevision) {
		return nil, fmt.Errorf("--base %s: no such file or directory, and %w", revision, err)
	}
	return files, err
}

// present leaves out the sources that have nothing.
func present(all []located) []located {
	return slices.DeleteFunc(slices.Clone(all), func(l located) bool { return l.absent })
}
