package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// A repository is what has been found under a root.
type repository struct {
	root  load.Path
	items []item
	// drafts has the paths of the draftItems, which are not among items.
	drafts []string
	// minors are those that have items of their own, oldest first.
	minors []string
	// decided is set if Dockerfiles say what is served. Unshipped then has the catalogs that are not among items.
	decided   bool
	unshipped []string
	// closed has why some directories could not be listed.
	closed []error
}

// Repository describes what has been found under the roots of a spec.
type Repository struct {
	// Minors are the OpenShift minors that have catalogs of their own, oldest first.
	Minors []string
	// Standalone has the values for Spec.Group. Each is something outside the series of catalogs for
	// those minors, such as a bundle.
	Standalone []string
	// BuiltFor has, by Spec.Group, the minors that Dockerfiles name for what is in no series.
	BuiltFor map[string][]string
	// BuiltApart has the groups whose catalogs are not all built for the same minors.
	BuiltApart []string
	// Unread has what looks like a catalog or a template and is not taken for one, and what could not be searched.
	Unread unread.List
	// Summary says in one line what was found. It is empty if there is no root.
	Summary string
}

// ErrNothingFound is the error for a spec without sources, where the current directory has none either.
var ErrNothingFound = errors.New("no catalog, template or bundle is under the current directory")

// FindRoots marks the sources that are roots of repositories, and tells what lies under them.
// With no sources, it takes the current directory for one.
func (s *Set) FindRoots(spec *Spec) (Repository, error) {
	implied := len(spec.Sources) == 0
	if implied {
		spec.Sources = []Source{{Name: defaultName("."), Location: Location{Path: "."}}}
	}
	all := Repository{BuiltFor: map[string][]string{}}
	var summaries []string
	for i, source := range spec.Sources {
		root := load.Path{FS: source.files, Name: source.Path}
		surely := implied || (load.Path{Name: source.Path}).Join(".git").Exists()
		if source.Varies() || source.Text != "" || !surely && !mayBeRoot(root) {
			continue
		}
		r := s.repository(source)
		if implied && len(r.items) == 0 {
			return all, ErrNothingFound
		}
		if len(r.items) == 0 || !surely && r.isOneSource() {
			continue
		}
		spec.Sources[i].Root = true
		all.Minors = append(all.Minors, r.minors...)
		for _, f := range r.items {
			if f.group != "" {
				all.Standalone = append(all.Standalone, f.group)
			}
			all.BuiltFor[f.group] = sortMinors(append(all.BuiltFor[f.group], f.builtFor...))
		}
		catalogs := group.Filter(r.items, func(f item) bool { return f.kind == catalogItem })
		for _, alike := range group.By(catalogs, func(f item) string { return f.group }) {
			if slices.ContainsFunc(alike, func(f item) bool { return !slices.Equal(f.builtFor, alike[0].builtFor) }) {
				all.BuiltApart = append(all.BuiltApart, alike[0].group)
			}
		}
		all.Unread = append(all.Unread, r.unread()...)
		summaries = append(summaries, r.summary())
	}
	all.Minors, all.Standalone = sortMinors(all.Minors), group.Distinct(all.Standalone)
	if len(summaries) > 0 {
		all.Summary = "found " + strings.Join(summaries, "; ")
	}
	return all, s.ctx.Err()
}

// mayBeRoot goes by the names in a directory, so that a large catalog is not searched for nothing.
func mayBeRoot(dir load.Path) bool {
	rootNames := slices.Concat(catalogNames, []string{"operators", "bundle", "bundles"})
	isSign := func(e fs.DirEntry) bool {
		if e.IsDir() {
			return minorOf(e.Name()) != "" || slices.Contains(rootNames, e.Name())
		}
		return isDockerfile(e.Name()) || load.IsDataFile(e.Name()) && strings.Contains(e.Name(), "template")
	}
	if !dir.IsDir() || load.IsImage(dir.Name) {
		return false
	}
	const fewEntries = 32
	entries := dir.Entries()
	holdsVersions := func(e fs.DirEntry) bool {
		return slices.ContainsFunc(dir.Join(e.Name()).Entries(), func(sub fs.DirEntry) bool { return sub.IsDir() && minorOf(sub.Name()) != "" })
	}
	return slices.ContainsFunc(entries, isSign) || len(entries) <= fewEntries && slices.ContainsFunc(entries, holdsVersions)
}

// isOneSource reports whether the root, loaded as it is, gives all that has been found.
func (r *repository) isOneSource() bool {
	f := r.items[0]
	return len(r.items) == 1 && (f.path == "." && (!f.served || f.parts == nil) || f.kind == bundleItem && f.path == "bundle")
}

func compareMinors(a, b string) int {
	return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

func sortMinors(minors []string) []string {
	slices.SortFunc(minors, compareMinors)
	return slices.Compact(minors)
}

func builtFor(items []item) []string {
	return sortMinors(slices.Concat(group.Map(items, func(f item) []string { return f.builtFor })...))
}

func (s *Set) repository(source Source) *repository {
	root := load.Path{FS: source.files, Name: source.Path}
	return s.repositories.Get(root, func() *repository {
		walk := search{ctx: s.ctx, root: root, seen: &seen{}}
		if !(load.Path{Name: root.Name}).Join(".git").Exists() {
			walk.minor = minorOf(root.Base())
		}
		items, decided := walk.ship(walk.directory(".", walk.minor))
		r := newRepository(root, items)
		r.closed = walk.seen.closed
		if r.decided = decided; decided || len(walk.seen.dockerfiles) > 0 {
			r.unshipped = unshipped(walk.seen.catalogFiles, r.items)
		}
		return r
	})
}

func (r *repository) unread() unread.List {
	all := group.Map(r.closed, func(err error) unread.Part { return unread.Because(unread.Minor, err) })
	leaveOut := func(paths []string, cause string) {
		for _, path := range paths {
			all = append(all, unread.InFile(unread.Minor, r.root.Join(path).String(), cause))
		}
	}
	leaveOut(r.unshipped, "no Dockerfile serves this, so it is taken for no catalog; give its path to have it read")
	leaveOut(r.drafts, "opm would not render this template as it is, so --fix and publish leave it to be changed by hand")
	return all
}

// leavesOut reports whether a catalog of another revision is one that is still there, and is not served.
func (r *repository) leavesOut(old located) bool {
	isServed := func(f item) bool { return f.overlaps(*old.found) }
	return old.found.kind == catalogItem && slices.ContainsFunc(r.unshipped, old.found.touches) && !slices.ContainsFunc(r.items, isServed)
}

func newRepository(root load.Path, items []item) *repository {
	isDraft := func(f item) bool { return f.kind == draftItem }
	drafts := group.Map(group.Filter(items, isDraft), func(f item) string { return f.path })
	items = slices.DeleteFunc(items, isDraft)
	r := &repository{root: root, items: items, drafts: drafts}
	for i, f := range items {
		if f.kind == packageItem {
			items[i].kind = packagesItem
		}
		if f.minor != "" {
			r.minors = append(r.minors, f.minor)
		}
	}
	r.minors = sortMinors(r.minors)
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(a.path, b.path)) })

	taken := map[[2]string]bool{}
	for i := range items {
		f := &items[i]
		for f.name = withoutMinor(f.path); taken[[2]string{f.name, f.minor}]; {
			f.name += "'"
		}
		taken[[2]string{f.name, f.minor}] = true
		switch {
		case f.kind == bundleItem:
			f.group = f.path
		case f.kind != packagesItem && f.minor == "" && len(r.minors) > 0:
			f.group = "."
		}
	}
	return r
}

// withoutMinor returns a path less its minors: catalog for v4.18/catalog, and for catalog-4-18.
func withoutMinor(path string) string {
	var elements []string
	for element := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if load.IsDataFile(element) {
			element = strings.TrimSuffix(element, filepath.Ext(element))
		}
		element = strings.Trim(minorInName.ReplaceAllString(element, "$5"), "-_.")
		if element != "" {
			elements = append(elements, element)
		}
	}
	return strings.Join(elements, "-")
}

func (r *repository) newestMinor() string {
	if len(r.minors) == 0 {
		return ""
	}
	return r.minors[len(r.minors)-1]
}

// locate returns one element for each catalog of a group, the same on every cluster. A cluster
// whose version is not known gets the newest.
func (r *repository) locate(root Source, spec Spec, on Cluster) []located {
	items := r.selected(spec)
	minor := on.openShiftMinor()
	if !on.OpenShift {
		minor = r.newestMinor()
	}
	var all []located
	for _, versions := range group.By(items, func(f item) string { return f.name }) {
		i := slices.IndexFunc(versions, func(f item) bool { return f.minor == minor })
		if i < 0 {
			i = slices.IndexFunc(versions, func(f item) bool { return f.minor == "" })
		}
		l := r.located(root, versions[max(i, 0)])
		l.absent = i < 0
		all = append(all, l)
	}
	return all
}

// selected returns the items of a spec's group.
func (r *repository) selected(spec Spec) []item {
	items := slices.DeleteFunc(slices.Clone(r.items), func(f item) bool { return f.group != spec.Group })
	if spec.Templates {
		return items
	}
	if len(items) == 0 {
		return r.items
	}
	if items[0].kind == catalogItem {
		return slices.DeleteFunc(items, func(f item) bool { return f.kind == templateItem })
	}
	return items
}

func (r *repository) located(root Source, f item) located {
	l := located{Source: root, found: &f, at: load.Location{Path: r.root.Join(f.path), Parts: f.parts}}
	l.Root, l.Name, l.Path = false, cmp.Or(f.name, root.Name), l.at.Name
	if f.minor != "" {
		l.Path = r.root.Join(withPlaceholders(f)).Name
	}
	for _, other := range r.items {
		if f.kind == catalogItem && other.kind == bundleItem {
			l.bundles = append(l.bundles, r.root.Join(other.path))
		}
	}
	return l
}

// withPlaceholders returns the path of an item as it would be given for any minor.
func withPlaceholders(f item) string {
	var spellings []string
	for _, separator := range []string{"-", "_"} {
		spellings = append(spellings, strings.ReplaceAll(f.minor, ".", separator), "{major}"+separator+"{minor}")
	}
	return strings.NewReplacer(append(spellings, f.minor, Placeholder)...).Replace(f.path)
}

// summary gives, for example, "4 catalogs and 4 templates in fbc, for OpenShift 4.17, 4.18, 4.19 and 4.20".
func (r *repository) summary() string {
	nouns := []string{catalogItem: "catalog", packagesItem: "package directory", templateItem: "template", bundleItem: "bundle"}
	plurals := []string{catalogItem: "catalogs", packagesItem: "package directories", templateItem: "templates", bundleItem: "bundles"}
	var counts []string
	for _, alike := range group.By(r.items, func(f item) itemKind { return f.kind }) {
		alike = group.Map(group.By(alike, func(f item) string { return fmt.Sprint(f.paths()) }), func(same []item) item { return same[0] })
		kind, n := alike[0].kind, len(alike)
		if kind == packagesItem {
			n = 0
			for _, f := range alike {
				n += max(len(f.parts), 1)
			}
		}
		count := fmt.Sprintf("%d %s", n, phrase.Agree(n, nouns[kind], plurals[kind]))
		if path := alike[0].path; len(alike) == 1 && path != "." {
			count += " (" + path + ")"
		}
		counts = append(counts, count)
	}
	text := phrase.And(counts)
	switch n := len(r.minors); {
	case n > 5:
		text += fmt.Sprintf(" for %d versions of OpenShift, %s to %s", n, r.minors[0], r.newestMinor())
	case n > 0:
		text += " for OpenShift " + phrase.And(r.minors)
	}
	if minors := builtFor(r.items); len(minors) > 0 {
		text += ", with " + phrase.Agree(len(minors), "a Dockerfile", "Dockerfiles") + " for OpenShift " + phrase.And(minors)
	}
	return text
}
