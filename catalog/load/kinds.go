package load

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
)

// Location says what to read.
type Location struct {
	// Path is a file, a directory or an image. With Stream it is only a name for positions.
	Path
	Stream io.Reader
	// Parts, unless it is nil, names the only files and directories under it that are read.
	Parts []string
}

// includes reports whether a path from the location is read.
func (at Location) includes(path string) bool {
	return at.Parts == nil || slices.ContainsFunc(at.Parts, func(part string) bool { return liesIn(path, part) })
}

func liesIn(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// Only returns what the location has in some entries of its directory.
func (at Location) Only(entries []string) Location {
	if at.Parts != nil {
		entries = slices.DeleteFunc(slices.Clone(at.Parts), func(part string) bool { return !Location{Parts: entries}.includes(part) })
	}
	at.Parts = entries
	return at
}

// Input is what has been read from a location.
type Input interface {
	// variant tells which catalog a minor of OpenShift gets. The minor may be empty.
	variant(openShift string) Variant
	// render makes that catalog. The images of templates are looked up in the known catalogs.
	render(openShift string, known []*catalog.Catalog) (*catalog.Catalog, error)
	// packages returns every package and bundle that any variant may have.
	packages() []*catalog.Package
}

// Variant describes the catalog that an Input has for one minor of OpenShift.
type Variant struct {
	// Key is equal for the minors that get the same catalog.
	Key string
	// HasTemplates is set if the catalog depends on the known catalogs.
	HasTemplates bool
	// MayBeEmpty is set if it is no mistake that the catalog has no package.
	MayBeEmpty bool
	// Notes says what was chosen or left out for this minor.
	Notes []string
}

// A kind is one form that input comes in.
type kind struct {
	matches func(Location) bool
	open    func(*Loader, Location) (Input, error)
	// parts splits a location into what can be read separately. It is nil if that cannot be told.
	parts func(*Loader, Location) ([]Part, error)
}

// kindOf returns the first kind that matches. The last takes anything, and says what is wrong with it.
func kindOf(at Location) kind {
	kinds := []kind{
		{isStream, (*Loader).openStream, nil},
		{isImage, (*Loader).openImage, nil},
		{isBundle, (*Loader).openBundle, (*Loader).partsOfBundle},
		{isPackageDir, (*Loader).openPackageDir, (*Loader).partsOfPackageDir},
		{holdsPackageDirs, (*Loader).openPackageDirs, (*Loader).partsOfPackageDirs},
		{Location.IsDir, (*Loader).openCatalogDir, (*Loader).partsOfCatalogDir},
		{func(Location) bool { return true }, (*Loader).openFile, (*Loader).partsOfFile},
	}
	return kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.matches(at) })]
}

// Open reads a location.
func (l *Loader) Open(at Location) (Input, error) { return kindOf(at).open(l, at) }

// VariantOf tells which catalog an input has for a minor of OpenShift, which may be empty.
func VariantOf(in Input, openShift string) Variant { return in.variant(openShift) }

// PackagesOf returns all that an input may have for any minor. A package may come more than once.
func PackagesOf(in Input) []*catalog.Package { return in.packages() }

// Catalog returns what an input has for a minor of OpenShift, which may be empty.
// The images of its templates are looked up in the known catalogs.
func (l *Loader) Catalog(in Input, openShift string, known []*catalog.Catalog) (*catalog.Catalog, error) {
	c, err := in.render(openShift, known)
	if err != nil {
		return nil, err
	}
	return l.addManifests(c)
}

// Nothing is the Input of an empty catalog.
var Nothing Input = fixedCatalog{&catalog.Catalog{}}

// A fixedCatalog is an Input that is the same for every cluster.
type fixedCatalog struct{ *catalog.Catalog }

func (fixedCatalog) variant(string) Variant         { return Variant{} }
func (c fixedCatalog) packages() []*catalog.Package { return c.Packages }

func (c fixedCatalog) render(string, []*catalog.Catalog) (*catalog.Catalog, error) {
	return c.Catalog, nil
}
