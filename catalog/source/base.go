package source

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source/gitfs"
	"github.com/olmsim/olmsim/internal/group"
)

// locateBase takes the base for a path or an image if there is one of that name, and else for a git revision.
func (s *Set) locateBase(spec Spec, on Cluster) (base []located, notes []string, err error) {
	if HasPlaceholder(spec.Base) && on.Minor == "" {
		return nil, nil, ErrNeedsVersion
	}
	name := Expand(spec.Base, on.Minor)
	base = []located{}
	sources := spec.Sources
	if isLocation(name) {
		sources = sources[:1]
	}
	for _, now := range sources {
		before, err := s.inBase(now, name, on.Minor)
		if err != nil {
			return nil, nil, err
		}
		found, err := s.locateAll(spec, []Source{before}, on)
		if err != nil {
			return nil, nil, err
		}
		if now.Root && before.Root && !s.repository(before).decided { // The change may bring the first Dockerfile.
			found = slices.DeleteFunc(found, s.repository(now).leavesOut)
		}
		if before.files != nil && !now.Root && len(found) > 0 && !found[0].at.Exists() {
			path := found[0].at.Name
			if old, renamed := s.renamedFrom(now.locate(on.Minor), found[0]); renamed {
				found[0] = old
				notes = append(notes, fmt.Sprintf("%s has no %s, so it is compared with %s, which is gone", name, path, old.at.Name))
			} else {
				found[0].absent = true
				notes = append(notes, fmt.Sprintf("%s has no %s, so all of it is new", name, path))
			}
		}
		base = append(base, found...)
	}
	return base, notes, nil
}

// inBase returns a source as a base has it. The base has no placeholders.
func (s *Set) inBase(source Source, base, minor string) (_ Source, err error) {
	if isLocation(base) {
		source.Location, source.ByMinor = Location{Path: base}, nil
		source.Root = source.Root && (load.Path{Name: base}).IsDir() && !load.IsImage(base)
		return source, nil
	}
	source.files, err = s.revision(base, source.locate(minor).at.Path)
	return source, err
}

// locateBaseWith returns the providers as a git revision has them. One that it lacks, such as an image or
// a download, is no part of the change.
func (s *Set) locateBaseWith(spec Spec, on Cluster, with []located) ([]located, error) {
	name := Expand(spec.Base, on.Minor)
	if isLocation(name) || len(with) == 0 {
		return with, nil
	}
	first, err := s.inBase(spec.Sources[0], name, on.Minor)
	if err != nil {
		return nil, err
	}
	return group.Map(with, func(l located) located {
		old := load.Path{FS: first.files, Name: l.at.Name}
		isFile := old.Exists() && !old.IsDir()
		inRepository := l.text == "" && !load.IsImage(l.at.Name) && gitFiles(old).Holds(old.Name)
		if inRepository && old.Canonical() == old && (isFile || len(old.Entries()) > 0) {
			l.at.Path, l.wasProvider = old, true
		}
		return l
	}), nil
}

// gitFiles returns the revision that a path is in, or nil.
func gitFiles(path load.Path) *gitfs.FS {
	files, _ := path.FS.(*gitfs.FS)
	return files
}

// FileInBase returns a file as it was before the change. That is the file itself if the base does not cover it.
func (s *Set) FileInBase(spec Spec, file string) (load.Path, error) {
	first := spec.Sources[0]
	switch {
	case HasPlaceholder(spec.Base) || first.Path == Stdin:
	case !isLocation(spec.Base):
		files, err := s.revision(spec.Base, load.Path{Name: beforePlaceholders(first.Path)})
		return load.Path{FS: files, Name: file}, err
	case first.Root && filepath.Dir(file) == filepath.Clean(first.Path):
		return load.Path{Name: spec.Base}.Join(filepath.Base(file)), nil
	}
	return load.Path{Name: file}, nil
}

// InTree returns a spec whose files are read from where a path is, which may be a git revision.
func (spec Spec) InTree(of load.Path) Spec {
	move := func(source Source) Source {
		source.files = of.FS
		return source
	}
	spec.Sources, spec.With = group.Map(spec.Sources, move), group.Map(spec.With, move)
	return spec
}

// Dropped is a catalog for one OpenShift minor that the base of a repository has, and that is gone.
type Dropped struct {
	Minor string
	// Path is its place in the base.
	Path string
	// Stream names it if others are left for that minor.
	Stream string
	// Before and After are the nearest minors that still have one. Either may be empty.
	Before, After string
}

// BaseOfRoots tells what the base of a spec's roots has that is gone, and whether its Dockerfiles
// named other versions for the catalogs that are in no series.
func (s *Set) BaseOfRoots(spec Spec) (dropped []Dropped, builtForOthers bool, err error) {
	for _, root := range spec.Sources {
		if !root.Root || spec.Base == "" || HasPlaceholder(spec.Base) {
			continue
		}
		old, err := s.inBase(root, spec.Base, "")
		if err != nil {
			return nil, false, err
		}
		now, before := s.repository(root), s.repository(old)
		dropped = append(dropped, now.droppedSince(before)...)
		builtForOthers = builtForOthers || len(before.items) > 0 && !slices.Equal(builtFor(now.items), builtFor(before.items))
	}
	return dropped, builtForOthers, nil
}

func (r *repository) droppedSince(before *repository) []Dropped {
	var dropped []Dropped
	for _, minor := range before.minors {
		isCatalog := func(f item) bool { return f.minor == minor && f.kind == catalogItem }
		were, are := group.Filter(before.items, isCatalog), group.Filter(r.items, isCatalog)
		if !slices.Contains(r.minors, minor) {
			f := before.items[slices.IndexFunc(before.items, func(f item) bool { return f.minor == minor })]
			dropped = append(dropped, newDropped(before, f, "", r.minors))
			continue
		}
		namesakeIn := func(items []item) func(item) bool {
			return func(f item) bool {
				return slices.ContainsFunc(items, func(other item) bool { return other.name == f.name })
			}
		}
		if len(are) == 0 || len(group.Filter(are, namesakeIn(were))) < len(are) {
			continue // A template stands in for it, or it may have been renamed.
		}
		for _, f := range slices.DeleteFunc(were, namesakeIn(are)) {
			stream := group.Filter(r.items, func(other item) bool { return other.name == f.name })
			dropped = append(dropped, newDropped(before, f, f.name, knownMinors(group.Map(stream, func(f item) string { return f.minor }))))
		}
	}
	return dropped
}

func newDropped(before *repository, f item, stream string, left []string) Dropped {
	d := Dropped{Minor: f.minor, Path: before.root.Join(f.path).String(), Stream: stream}
	i, _ := slices.BinarySearchFunc(left, f.minor, compareMinors)
	if i > 0 {
		d.Before = left[i-1]
	}
	if i < len(left) {
		d.After = left[i]
	}
	return d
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
	files, err := s.openRevision(revision, dir)
	if errors.Is(err, gitfs.ErrNoRevision) {
		return nil, fmt.Errorf("--base %s: no such file or directory, and %w", revision, err)
	}
	return files, err
}

func (s *Set) openRevision(revision, dir string) (*gitfs.FS, error) {
	return s.revisions.Get(revisionKey{revision, dir}, func() (*gitfs.FS, error) { return s.git.Open(s.ctx, revision, dir) })
}
