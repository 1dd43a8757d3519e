package source

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/document"
)

type itemKind int

// The kinds of item, in the order in which they are loaded.
const (
	catalogItem itemKind = iota
	packagesItem
	templateItem
	bundleItem
	// A packageItem becomes part of a packagesItem in the directory above, if there is one.
	packageItem
	// A draftItem is a template that opm does not render as it is. It is counted, and not loaded.
	draftItem
)

// An item is something under a repository's root that can be loaded.
type item struct {
	kind itemKind
	// path is from the root. Parts has the paths under that directory that belong, unless all do.
	path  string
	parts []string
	// minor is the OpenShift minor that the path names, or empty.
	minor string

	// declaresPackage is set for a catalog that has an olm.package, without which it can only be a piece of one.
	declaresPackage bool
	// inOwnDirectory is set if it lies in a directory that is named after that package, or is that directory.
	inOwnDirectory bool
	// closed is set for a catalog that is not a piece of one in the directory above.
	closed bool

	// served is set for a catalog that is just what a Dockerfile copies.
	served bool
	// builtFor has the minors that Dockerfiles name for an item that is in no series.
	builtFor []string

	// name is equal for the items that are one catalog on different minors. Group is as in a Spec.
	name, group string
}

// minorInName matches the ways in which a name spells an OpenShift minor: v4.18, catalog-4-18, ocp4.18.
var minorInName = regexp.MustCompile(`(?i)(?:^|[-_])(?:v|ocp|openshift)?(?:(4)[._-]([6-9]|[1-9]\d)|(5)[._-](\d\d?))($|[-_][a-z])`)

func minorOf(name string) string {
	if load.IsDataFile(name) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	m := minorInName.FindStringSubmatch(name)
	if m == nil {
		return ""
	}
	return m[1] + m[3] + "." + m[2] + m[4]
}

var (
	// catalogNames are the usual ones for the directory that a catalog image is built from.
	catalogNames = []string{"catalog", "catalogs", "configs"}
	// passedOver are directories that hold what a repository uses, and not what it publishes.
	passedOver = []string{"vendor", "node_modules", "testdata", "test", "tests", "e2e", "examples"}
	// audienceName is that of a catalog which has the same packages as its neighbours, for other users.
	audienceName = regexp.MustCompile(`^([xyz]-?stream|stag(e|ing)|prod(uction)?|released|dev|nightly|upstream|downstream)$`)
	buildFile    = regexp.MustCompile(`(?i)dockerfile|containerfile|^makefile$`)
)

// A search walks one repository.
type search struct {
	ctx  context.Context
	root load.Path
	// inLink is set below a link to a directory. No further one is followed, so that none can loop.
	inLink bool
	// minor is the one in the root's own name.
	minor string
	seen  *seen
}

// seen has some of the files that a search has passed.
type seen struct {
	dockerfiles, catalogFiles []string
	// closed has why some directories could not be listed.
	closed []error
}

// An entry is a file or a directory, with what has been found in it.
type entry struct {
	name   string
	isFile bool
	items  []item
}

// directory returns what lies in and under dir, which is a path from the root.
func (s search) directory(dir, minor string) []item {
	at := s.root.Join(dir)
	if s.ctx.Err() != nil {
		return nil
	}
	if bundle, ok := load.BundleAt(at); ok && bundle == at {
		return []item{{kind: bundleItem, path: dir}}
	}
	listing := at.Entries()
	if len(listing) == 0 && at.FS == nil {
		if _, err := os.ReadDir(at.Name); errors.Is(err, fs.ErrPermission) {
			s.seen.closed = append(s.seen.closed, document.FileError(at.Name, err))
		}
	}
	isPackage := isPackageDir(at, listing)
	var found []item
	if isPackage {
		found = append(found, item{kind: packageItem, path: dir, minor: minor})
	}
	var entries []entry
	for _, e := range listing {
		path, ownMinor := filepath.Join(dir, e.Name()), cmp.Or(minorOf(e.Name()), minor)
		_, isBundle := load.BundleAt(s.root.Join(path))
		switch {
		case isPackage && (isBundle || !e.IsDir() || e.Name() == "catalog-templates"):
		case s.followsLink(e, path):
			below := s
			below.inLink = true
			entries = append(entries, entry{e.Name(), false, below.directory(path, ownMinor)})
		case !e.IsDir():
			if isDockerfile(e.Name()) {
				s.seen.dockerfiles = append(s.seen.dockerfiles, path)
			}
			entries = append(entries, entry{e.Name(), true, s.file(path, ownMinor)})
		case !slices.Contains(passedOver, e.Name()) || s.root.Join(path).Join("ci.yaml").Exists():
			entries = append(entries, entry{e.Name(), false, s.directory(path, ownMinor)})
		}
	}
	joined := s.joinCatalog(dir, minor, entries)
	joined = append(joined, joinPackages(dir, minor, entries)...)
	for _, e := range entries {
		found = append(found, e.items...)
	}
	return append(found, joined...)
}

// followsLink holds for a link by which one version shares the catalog of another.
func (s search) followsLink(e fs.DirEntry, path string) bool {
	named := minorOf(e.Name()) != "" || slices.Contains(catalogNames, e.Name())
	return named && !s.inLink && e.Type() == fs.ModeSymlink && s.root.Join(path).IsDir()
}

// isPackageDir tells the releases of one operator from a project's bundle for each of its flavours.
func isPackageDir(dir load.Path, listing []fs.DirEntry) bool {
	hasCI := dir.Join("ci.yaml").Exists()
	isRelease := func(e fs.DirEntry) bool {
		if !hasCI && (!load.NamesRelease(e.Name()) || minorOf(e.Name()) != "") {
			return false
		}
		_, ok := load.BundleAt(dir.Join(e.Name()))
		return ok
	}
	return slices.ContainsFunc(listing, isRelease) || load.AwaitsBundles(dir)
}

// joinPackages takes the package directories out of some entries, and returns them as one item.
func joinPackages(dir, minor string, entries []entry) []item {
	joined := item{kind: packagesItem, path: dir, minor: minor}
	for i, e := range entries {
		if len(e.items) > 0 && e.items[0].kind == packageItem && e.items[0].minor == minor && filepath.Dir(e.items[0].path) == dir {
			joined.parts = append(joined.parts, e.name)
			entries[i].items = e.items[1:]
		}
	}
	if joined.parts == nil {
		return nil
	}
	return []item{joined}
}

// isPiece reports whether an entry holds catalog content that belongs with its directory's.
func (e entry) isPiece(minor string) bool {
	hasContent := false
	for _, f := range e.items {
		standsAlone := f.declaresPackage && (f.closed || f.minor != minor)
		if f.kind != templateItem && f.kind != draftItem && (f.kind != catalogItem || standsAlone) {
			return false
		}
		hasContent = hasContent || f.kind == catalogItem
	}
	return hasContent
}

// joinCatalog takes the pieces of one catalog out of some entries, and returns them as one item.
// Directories that each declare packages stay apart, since they may be the same packages for different
// audiences, unless they are named after their packages or the name of theirs says that it is a catalog.
func (s search) joinCatalog(dir, minor string, entries []entry) []item {
	at := s.root.Join(dir)
	joined := item{kind: catalogItem, path: dir, minor: minor}
	joined.closed = slices.Contains(catalogNames, at.Base()) || minorOf(at.Base()) != "" || audienceName.MatchString(at.Base())
	mustJoin, hasOthers, isProject := joined.closed, false, dir == "."
	for _, e := range entries {
		if !e.isPiece(minor) {
			hasOthers = hasOthers || !e.isFile && len(e.items) > 0
			isProject = isProject || e.isFile && (len(e.items) > 0 || buildFile.MatchString(e.name))
			continue
		}
		declares := slices.ContainsFunc(e.items, func(f item) bool { return f.declaresPackage })
		joined.parts = append(joined.parts, e.name)
		joined.declaresPackage = joined.declaresPackage || declares
		ofOnePackage := slices.ContainsFunc(e.items, func(f item) bool { return f.inOwnDirectory })
		joined.inOwnDirectory = joined.inOwnDirectory || e.isFile && ofOnePackage
		mustJoin = mustJoin || e.isFile || !declares || ofOnePackage
	}
	if joined.parts == nil || !mustJoin {
		return nil
	}
	for i, e := range entries {
		if slices.Contains(joined.parts, e.name) {
			entries[i].items = slices.DeleteFunc(e.items, func(f item) bool { return f.kind == catalogItem })
		}
	}
	// In a directory that is only a catalog, opm reads every file.
	if !hasOthers && (!isProject || at.Join(".indexignore").Exists() && !at.Join(".git").Exists()) {
		joined.parts = nil
	}
	joined.closed = joined.closed || slices.ContainsFunc(entries, func(e entry) bool { return e.isFile && buildFile.MatchString(e.name) })
	return []item{joined}
}
