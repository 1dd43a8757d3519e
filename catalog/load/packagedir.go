package load

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/document"
)

const (
	ciFileName   = "ci.yaml"
	templatesDir = "catalog-templates"
)

// A packageDir is a directory with one bundle directory for each release, as it was read.
type packageDir struct {
	path    Path
	ci      ciFile
	bundles []*bundleDir
	// releases has what each bundle's release-config.yaml says.
	releases map[*bundleDir][]release
	// releaseErrors has why one cannot be used. That matters only until its release is published.
	releaseErrors map[*bundleDir]error
	// templates has those that ci.yaml names, by that name.
	templates map[string]templateFile
	// errors are those of the files that do not parse, under Options.KeepGoing.
	errors []error
	// unread has the releases that are no bundles, and what strays in those that are. Under Options.KeepGoing, half a bundle is among errors.
	unread unread.List
	// hasCI is set if there is a ci.yaml, which is for one package.
	hasCI bool
}

// A templateFile has a template, or why it could not be read. That matters only once it is used.
type templateFile struct {
	doc document.Value
	err error
}

// A ciFile is the ci.yaml of a package directory.
type ciFile struct {
	UpdateGraph updateMode `json:"updateGraph"`
	FBC         struct {
		Enabled bool              `json:"enabled"`
		Mapping []templateMapping `json:"catalog_mapping"`
	} `json:"fbc"`
}

type templateMapping struct {
	Template string          `json:"template_name"`
	Schema   string          `json:"type"`
	Catalogs []document.Text `json:"catalog_names"`
}

// bundlesIn returns the bundle directories directly under dir.
func bundlesIn(dir Path) []Path {
	var found []Path
	for _, sub := range dir.subdirectories() {
		if bundle, ok := BundleAt(sub); ok {
			found = append(found, bundle)
		}
	}
	return found
}

var releaseName = regexp.MustCompile(`\d+\.\d+`)

// NamesRelease reports whether a directory's name has a version in it.
func NamesRelease(name string) bool { return releaseName.MatchString(name) }

// missingHalf returns "manifests" or "metadata" for the directory of a release that has only the other, and else "".
func missingHalf(dir Path) string {
	if !NamesRelease(dir.Base()) {
		return ""
	}
	switch manifests, metadata := dir.Join("manifests").IsDir(), dir.Join("metadata").IsDir(); {
	case manifests == metadata:
		return ""
	case manifests:
		return "metadata"
	}
	return "manifests"
}

func holdsBundles(dir Path) bool {
	return slices.ContainsFunc(dir.subdirectories(), func(sub Path) bool { return isBundle(Location{Path: sub}) })
}

// isPackageDir holds for a directory of bundles, and for one that is ready for its first.
func isPackageDir(at Location) bool {
	return at.Parts == nil && (holdsBundles(at.Path) || AwaitsBundles(at.Path))
}

// AwaitsBundles reports whether a directory has a ci.yaml, and nothing that could be part of a catalog.
func AwaitsBundles(dir Path) bool {
	mayBeCatalog := func(e fs.DirEntry) bool {
		if e.IsDir() {
			return e.Name() != templatesDir && missingHalf(dir.Join(e.Name())) == ""
		}
		return e.Name() != ciFileName && IsDataFile(e.Name())
	}
	return dir.Join(ciFileName).Exists() && !slices.ContainsFunc(dir.Entries(), mayBeCatalog)
}

func (at Location) includedDirs() []Path {
	return slices.DeleteFunc(at.subdirectories(), func(dir Path) bool { return !at.includes(filepath.Base(dir.Name)) })
}

func packageDirsIn(at Location) []Path {
	return slices.DeleteFunc(at.includedDirs(), func(dir Path) bool { return !isPackageDir(Location{Path: dir}) })
}

// holdsPackageDirs wants one with bundles, or nothing but those that are ready for their first.
func holdsPackageDirs(at Location) bool {
	dirs := at.includedDirs()
	isOther := func(dir Path) bool { return !AwaitsBundles(dir) }
	return slices.ContainsFunc(dirs, holdsBundles) || len(dirs) > 0 && !slices.ContainsFunc(dirs, isOther)
}

func (l *Loader) openPackageDir(at Location) (Input, error) {
	dir, err := l.readPackageDir(at.Path)
	return &packageDirs{loader: l, dirs: []*packageDir{dir}, alone: true}, err
}

func (l *Loader) openPackageDirs(at Location) (Input, error) {
	dirs, err := parallel(l.ctx, packageDirsIn(at), l.readPackageDir)
	all := &packageDirs{loader: l, dirs: dirs}
	isRelease := func(sub Path) bool { return NamesRelease(sub.Base()) }
	for _, other := range at.includedDirs() {
		if !isPackageDir(Location{Path: other}) && slices.ContainsFunc(other.subdirectories(), isRelease) {
			all.unread = append(all.unread, unread.InFile(unread.Minor, other.String(), "none of its releases is a bundle, with manifests and metadata"))
		}
	}
	return all, err
}

func (l *Loader) readPackageDir(path Path) (*packageDir, error) {
	dir, err := l.readBundlesIn(path)
	if err != nil {
		return nil, err
	}
	dir.hasCI = path.Join(ciFileName).Exists()
	if dir.ci, err = readCI(path); err != nil {
		return dir, l.record(dir, err)
	}
	if !dir.ci.FBC.Enabled {
		return dir, nil
	}
	if len(dir.ci.FBC.Mapping) == 0 {
		dir.ci.FBC.Mapping = onlyTemplate(path)
	}
	dir.templates = map[string]templateFile{}
	for _, m := range dir.ci.FBC.Mapping {
		doc, err := readTemplate(path, m.Template)
		dir.templates[m.Template] = templateFile{doc, err}
	}
	dir.readReleases()
	return dir, nil
}

// record keeps an error that is to be a fault of the package, and returns any other.
func (l *Loader) record(dir *packageDir, err error) error {
	if !l.tolerates(err) {
		return err
	}
	dir.errors = append(dir.errors, err)
	return nil
}

func (l *Loader) readBundlesIn(path Path) (*packageDir, error) {
	type outcome struct {
		bundle *bundleDir
		err    error
	}
	outcomes, err := parallel(l.ctx, bundlesIn(path), func(bundle Path) (outcome, error) {
		d, err := l.readBundleDir(bundle)
		return outcome{d, err}, nil
	})
	if err != nil {
		return nil, err
	}
	dir := &packageDir{path: path}
	for _, each := range outcomes {
		if each.err == nil {
			dir.bundles = append(dir.bundles, each.bundle)
			dir.unread = append(dir.unread, each.bundle.unread...)
		} else if err := l.record(dir, each.err); err != nil {
			return nil, err
		}
	}
	for _, sub := range path.subdirectories() {
		half := missingHalf(sub)
		err := errorIn(sub, "this release has no directory %s, so it is no bundle", half)
		switch {
		case half != "" && l.KeepGoing:
			dir.errors = append(dir.errors, err)
		case half != "":
			dir.unread = append(dir.unread, unread.Because(unread.Decisive, err))
		case NamesRelease(sub.Base()) && !isBundle(Location{Path: sub}):
			dir.unread = append(dir.unread, unread.InFile(unread.Minor, sub.String(), "it has no manifests and metadata, so it is no bundle"))
		}
	}
	return dir, nil
}

func (dir *packageDir) readReleases() {
	dir.releases, dir.releaseErrors = map[*bundleDir][]release{}, map[*bundleDir]error{}
	for _, d := range dir.bundles {
		releases, err := readReleaseConfig(Path{dir.path.FS, d.path.Name})
		dir.releases[d], dir.releaseErrors[d] = releases, err
	}
}

// releaseOf returns what a bundle's release-config.yaml says for a template.
func (dir *packageDir) releaseOf(d *bundleDir, template string) (release, bool) {
	for _, r := range slices.Backward(dir.releases[d]) {
		if r.template == template {
			return r, true
		}
	}
	return release{}, false
}

// packageName is that of the bundles, or else of the directory.
func (dir *packageDir) packageName() string {
	if len(dir.bundles) > 0 {
		return dir.bundles[0].pkg
	}
	return dir.path.Base()
}

// onlyTemplate stands in for a catalog_mapping that is missing, if there is just one template.
func onlyTemplate(dir Path) []templateMapping {
	files := slices.DeleteFunc(dir.Join(templatesDir).Entries(), func(e fs.DirEntry) bool { return !IsDataFile(e.Name()) })
	if len(files) != 1 {
		return nil
	}
	return []templateMapping{{Template: files[0].Name()}}
}

func readTemplate(dir Path, name string) (document.Value, error) {
	if !filepath.IsLocal(name) {
		return document.Value{}, errorIn(dir.Join(ciFileName), "the template %q is not in %s", name, templatesDir)
	}
	file := dir.Join(templatesDir).Join(name)
	doc, err := readFirstDocument(file)
	if err == nil && !isTemplateSchema(textOf(doc.Field("schema"))) {
		err = errorIn(file, "not a template: expected the schema %s", strings.Join(templateSchemas, ", "))
	}
	return doc, err
}

// errorIn returns an error about what a file or directory holds.
func errorIn(path Path, format string, args ...any) error {
	return &document.Error{File: path.String(), Message: fmt.Sprintf(format, args...)}
}

func readFirstDocument(file Path) (first document.Value, err error) {
	text, err := file.read()
	if err != nil {
		return first, err
	}
	return firstDocumentOf(file, text)
}

func firstDocumentOf(file Path, text []byte) (first document.Value, err error) {
	err = document.Each(file.String(), text, func(doc document.Value) error {
		if first.IsNull() {
			first = firstAsOPMReads(text, doc).Detached()
		}
		return nil
	})
	return first, err
}

// readOptional gives an absent value if there is no such file.
func readOptional(file Path) (document.Value, error) {
	doc, err := readFirstDocument(file)
	if errors.Is(err, fs.ErrNotExist) {
		return doc, nil
	}
	return doc, err
}

func readCI(dir Path) (ciFile, error) {
	doc, readErr := readOptional(dir.Join(ciFileName))
	ci, err := document.Decode[ciFile](doc)
	if err = cmp.Or(readErr, err); err != nil {
		return ciFile{}, err
	}
	if !ci.FBC.Enabled && !slices.Contains([]updateMode{"", replacesMode, semverMode}, ci.UpdateGraph) {
		return ciFile{}, errorIn(dir.Join(ciFileName), "updateGraph is %q, expected %s or %s", ci.UpdateGraph, replacesMode, semverMode)
	}
	return ci, nil
}
