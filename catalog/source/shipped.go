package source

import (
	"cmp"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source/dockerfile"
	"github.com/olmsim/olmsim/internal/group"
)

var dockerfileName = regexp.MustCompile(`(?i)dockerfile|containerfile`)

func isDockerfile(name string) bool {
	return dockerfileName.MatchString(name) && !load.IsDataFile(name) && !strings.HasSuffix(name, "ignore")
}

// A build is a Dockerfile that makes a catalog image.
type build struct {
	dockerfile.Build
	path string
	// named is the OpenShift minor in its name, and tagged that in its base image's tag. Either may be empty.
	named, tagged string
	// pipelines may give it another base image.
	pipelines []pipeline
}

// A shipment is a catalog or a template, and the build that takes it.
type shipment struct {
	item
	by build
}

// ship lets the Dockerfiles say which of the items are served, and for which minors.
// It reports whether any of them names a catalog of the repository. If none does, all items stay.
func (s search) ship(found []item) (items []item, decided bool) {
	var shipments []shipment
	builds := s.builds()
	for _, b := range builds {
		taken, exact := s.takenBy(b, found)
		decided = decided || exact
		shipments = append(shipments, group.Map(taken, func(f item) shipment { return shipment{f, b} })...)
	}
	// The release pipeline of package directories builds its catalogs with no Dockerfile.
	hasPipeline := slices.ContainsFunc(found, func(f item) bool { return f.kind == packagesItem })
	items = assignMinors(shipments, slices.ContainsFunc(found, func(f item) bool { return f.minor != "" }))
	for _, f := range found {
		isFragment := len(builds) > 0 && f.isFragment(found)
		stays := f.kind != catalogItem || !decided && !isFragment || hasPipeline && isUnder(f.path, "catalogs")
		if stays && !slices.ContainsFunc(items, f.overlaps) {
			items = append(items, f)
		}
	}
	return followCatalogs(items), decided
}

// builds passes over a Dockerfile that does not parse, since it builds nothing.
func (s search) builds() []build {
	const longest = 1 << 20
	var builds []build
	pipelines := sync.OnceValue(s.pipelines)
	for _, path := range slices.Concat(s.seen.dockerfiles, group.Filter(s.filesUnder(".konflux"), isDockerfile)) {
		if info, err := s.root.Join(path).Stat(); err != nil || !info.Mode().IsRegular() {
			continue
		}
		file, err := s.root.Join(path).Open()
		if err != nil {
			continue
		}
		b, err := dockerfile.Read(io.LimitReader(file, longest))
		_ = file.Close()
		if err != nil || !b.Generated && len(b.Served) == 0 {
			continue
		}
		made := build{Build: b, path: path, named: minorOfDockerfile(filepath.Base(path)), tagged: minorOfImages(b.Images)}
		if b.ImageVaries {
			made.pipelines = pipelinesOf(made, pipelines())
		}
		builds = append(builds, made)
	}
	return builds
}

func (s search) filesUnder(dir string) []string {
	var files []string
	for _, e := range s.root.Join(dir).Entries() {
		if path := filepath.Join(dir, e.Name()); e.IsDir() {
			files = append(files, s.filesUnder(path)...)
		} else {
			files = append(files, path)
		}
	}
	return files
}

// takenBy returns the items that a build may take, and whether it is sure to serve just those.
func (s search) takenBy(b build, found []item) (taken []item, exact bool) {
	// The context is not written in a Dockerfile. It is the nearest directory that has the sources.
	for context := filepath.Dir(b.path); ; context = filepath.Dir(context) {
		if taken, exact = s.takenFrom(context, b, found); len(taken) > 0 {
			return s.withoutIgnored(taken, b, context), exact
		}
		if context == "." {
			break
		}
	}
	// It serves what a script makes before the build, from whatever lies near.
	isNear := func(f item) bool { return f.kind <= templateItem && isUnder(f.path, filepath.Dir(b.path)) }
	return group.Filter(found, func(f item) bool { return b.Declared && f.kind != packagesItem && isNear(f) && !f.isFragment(found) }), false
}

// withoutIgnored leaves out of some items what a build's ignore file keeps from it.
func (s search) withoutIgnored(taken []item, b build, context string) []item {
	candidates := dockerfile.IgnoreFiles(filepath.ToSlash(b.path), filepath.ToSlash(context))
	i := slices.IndexFunc(candidates, func(path string) bool { return s.root.Join(path).Exists() })
	if i < 0 {
		return taken
	}
	text := string(readEnds(s.root.Join(candidates[i])))
	isKept := func(file string) bool {
		inContext, _ := filepath.Rel(context, file)
		return !dockerfile.Ignores(text, filepath.ToSlash(inContext))
	}
	var left []item
	for _, f := range taken {
		kept := s.keptOf(f.paths(), isKept)
		if len(kept) == 0 {
			continue
		}
		if !slices.Equal(kept, f.paths()) {
			f.parts = group.Map(kept, func(path string) string { return strings.TrimPrefix(path, f.path+string(filepath.Separator)) })
		}
		left = append(left, f)
	}
	if len(left) == 0 { // The file is meant for another build.
		return taken
	}
	return left
}

// keptOf returns the files under some paths that are kept. A directory stands for its files if all of them are.
func (s search) keptOf(paths []string, isKept func(file string) bool) []string {
	var kept []string
	for _, path := range paths {
		files := s.filesUnder(path)
		switch {
		case len(files) == 0:
			kept = append(kept, group.Filter([]string{path}, isKept)...)
		case len(group.Filter(files, isKept)) == len(files):
			kept = append(kept, path)
		default:
			entries := group.Map(s.root.Join(path).Entries(), func(e fs.DirEntry) string { return filepath.Join(path, e.Name()) })
			kept = append(kept, s.keptOf(entries, isKept)...)
		}
	}
	return kept
}

func (s search) takenFrom(context string, b build, found []item) (taken []item, exact bool) {
	copies := b.Served
	if b.Generated {
		copies = slices.Concat(b.Served, b.Inputs)
	}
	var sources []string
	exact = !b.Generated
	for _, c := range copies {
		pattern := filepath.Join(context, filepath.FromSlash(c.Source))
		if strings.Contains(pattern, dockerfile.Any) {
			sources, exact = append(sources, s.catalogFilesLike(pattern)...), false
			continue
		}
		matches := s.glob(pattern)
		sources, exact = append(sources, matches...), exact && len(matches) > 0
	}
	isTaken := func(f item) bool {
		return (f.kind == catalogItem || f.kind == templateItem && b.Generated) && slices.ContainsFunc(sources, f.touches)
	}
	taken = group.Filter(found, isTaken)
	if !exact {
		// A build argument chooses among them, and so also has the say on their versions.
		taken = slices.DeleteFunc(taken, func(f item) bool { return f.isFragment(found) })
		return taken, !b.Generated && len(taken) > 0
	}
	// These are served only in part, as an ignore file or a script has it.
	holdsMore := slices.Contains(sources, context) || len(group.By(taken, func(f item) string { return f.minor })) > 1
	if holdsMore {
		return taken, len(taken) > 0
	}
	holdsData := func(source string) bool {
		return load.IsDataFile(source) || slices.ContainsFunc(s.filesUnder(source), load.IsDataFile)
	}
	isOther := func(f item) bool { return f.kind != catalogItem && slices.ContainsFunc(sources, f.touches) }
	if len(taken) == 0 && (!b.Declared || !slices.ContainsFunc(sources, holdsData) || slices.ContainsFunc(found, isOther)) {
		return nil, false
	}
	return []item{s.servedItem(group.Distinct(sources), b.Served[0].Below)}, true
}

// isFragment holds for objects of no package that lie beside a template, as a script leaves them.
// They are a catalog only if a Dockerfile is sure to serve them.
func (f item) isFragment(found []item) bool {
	isBeside := func(other item) bool { return other.kind == templateItem && filepath.Dir(other.path) == f.path }
	return f.kind == catalogItem && !f.declaresPackage && !f.hasCatalogName() && slices.ContainsFunc(found, isBeside)
}

func (f item) hasCatalogName() bool {
	return slices.ContainsFunc(f.paths(), func(path string) bool { return slices.Contains(catalogNames, stem(path)) })
}

// servedItem returns the one catalog that some files and directories make.
func (s search) servedItem(sources []string, below bool) item {
	f := item{kind: catalogItem, path: sources[0], served: true}
	if len(sources) > 1 || below && s.root.Join(f.path).IsDir() {
		for f.path = filepath.Dir(f.path); slices.ContainsFunc(sources, func(source string) bool { return !isUnder(source, f.path) }); {
			f.path = filepath.Dir(f.path)
		}
		if !slices.Contains(sources, f.path) {
			f.parts = group.Map(sources, func(source string) string { return strings.TrimPrefix(source, f.path+string(filepath.Separator)) })
		}
	}
	for _, source := range sources {
		f.minor = cmp.Or(f.minor, MinorOfPath(source))
	}
	f.minor = cmp.Or(f.minor, s.minor)
	return f
}

// glob returns what there is of a path with wildcards.
func (s search) glob(pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		return group.Filter([]string{pattern}, func(path string) bool { return s.root.Join(path).Exists() })
	}
	var matches []string
	for _, dir := range s.glob(filepath.Dir(pattern)) {
		for _, e := range s.root.Join(dir).Entries() {
			if ok, _ := filepath.Match(filepath.Base(pattern), e.Name()); ok {
				matches = append(matches, filepath.Join(dir, e.Name()))
			}
		}
	}
	return matches
}

// catalogFilesLike returns those that a source can stand for, with some values of its build arguments.
func (s search) catalogFilesLike(source string) []string {
	expression := strings.NewReplacer(dockerfile.Any, ".*", `\*`, "[^/]*").Replace(regexp.QuoteMeta(filepath.ToSlash(source)))
	like, err := regexp.Compile("^" + expression + "(/|$)")
	return group.Filter(s.seen.catalogFiles, func(file string) bool { return err != nil || like.MatchString(filepath.ToSlash(file)) })
}

// isUnder holds for a directory itself too.
func isUnder(path, dir string) bool {
	return dir == "." || path == dir || strings.HasPrefix(path, dir+string(filepath.Separator))
}

// paths returns the files and directories of an item.
func (f item) paths() []string {
	if f.parts == nil {
		return []string{f.path}
	}
	return group.Map(f.parts, func(part string) string { return filepath.Join(f.path, part) })
}

// touches reports whether an item has a path, or something under it.
func (f item) touches(path string) bool {
	return slices.ContainsFunc(f.paths(), func(own string) bool { return isUnder(own, path) || isUnder(path, own) })
}

func (f item) overlaps(other item) bool {
	return f.kind == other.kind && slices.ContainsFunc(other.paths(), f.touches)
}

// unshipped returns the files of catalogs that are in no item. A directory stands for its files if it has no item.
func unshipped(files []string, items []item) []string {
	isInItem := func(path string) bool {
		return slices.ContainsFunc(items, func(f item) bool { return f.kind == catalogItem && f.touches(path) })
	}
	var left []string
	for _, path := range slices.DeleteFunc(slices.Clone(files), isInItem) {
		for filepath.Dir(path) != "." && !slices.ContainsFunc(items, func(f item) bool { return f.touches(filepath.Dir(path)) }) {
			path = filepath.Dir(path)
		}
		left = append(left, path)
	}
	return group.Distinct(left)
}
