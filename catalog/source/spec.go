package source

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/load/image"
)

// Stdin is the path of the source that is read from Options.Stdin.
const Stdin = "-"

// Spec says what to load.
type Spec struct {
	Sources []Source
	// With only provide dependencies: they have no base, and nothing is added to them.
	With []Source
	// Add is a bundle directory to publish in Sources, at Placement.
	Add       string
	Placement load.Placement
	// Base is what Sources were before a change: a git revision, or else a path or an image that
	// stands for the first of them. It may hold placeholders.
	Base string
	// ImageSet, if it is set, leaves of each catalog what oc-mirror would keep.
	ImageSet *imageset.Set

	// Group picks what to load from a repository: its series of catalogs if it is empty, or else
	// one of Repository.Standalone.
	Group string
	// AsBuilt loads from a repository, for a cluster whose minor is known, only what Dockerfiles build for that.
	AsBuilt bool
	// Templates also loads those of a repository that has catalogs.
	Templates bool
	// Change, if it is set, leaves out what it does not bear on.
	Change *Change
}

// Source is one catalog, for all versions of a cluster.
type Source struct {
	Name string
	Location
	// ByMinor has the locations that count instead on some cluster minors.
	ByMinor map[string]Location
	// Priority and Namespace, where set, override those of the cluster's catalog of the same name.
	Priority  *int
	Namespace *string
	// Image is the image that the catalog is published as, if that was given. It may hold placeholders.
	Image string
	// Root is set for the root of a repository, which stands for all that is found under it.
	Root bool

	// files is nil for what is on disk.
	files load.FileSystem
}

// Location is where a catalog is.
type Location struct {
	// Path is a file, a directory, an image or Stdin. It may hold placeholders.
	Path string
	// Text, unless it is empty, is the catalog itself. Path then only names its file.
	Text string
}

// Varies reports whether the source cannot be loaded without knowing the cluster's minor.
func (s Source) Varies() bool { return len(s.ByMinor) > 0 || s.Text == "" && HasPlaceholder(s.Path) }

// Parse reads [NAME=]SOURCE.
func Parse(arg string) (Source, error) {
	name, source := split(arg)
	if source == arg {
		name = defaultName(arg)
	}
	if name == "" || source == "" {
		return Source{}, fmt.Errorf("%q is not a catalog: write SOURCE or NAME=SOURCE", arg)
	}
	return Source{Name: name, Location: Location{Path: source}}, nil
}

// split takes a text for a source alone if a file has that name.
func split(arg string) (name, source string) {
	name, source, named := strings.Cut(arg, "=")
	if _, err := os.Stat(arg); err == nil || !named || strings.ContainsAny(name, `/\`) {
		return "", arg
	}
	return name, source
}

// ParseAll reads several, which must have different names.
func ParseAll(args []string) ([]Source, error) {
	var all []Source
	for _, arg := range args {
		s, err := Parse(arg)
		switch {
		case err != nil:
			return nil, err
		case s.Path == Stdin && slices.ContainsFunc(all, func(other Source) bool { return other.Path == Stdin }):
			return nil, errors.New("only one catalog can come from stdin")
		case slices.ContainsFunc(all, func(other Source) bool { return other.Name == s.Name }):
			return nil, fmt.Errorf("two catalogs are named %q: name them with NAME=SOURCE", s.Name)
		}
		all = append(all, s)
	}
	return all, nil
}

func defaultName(source string) string {
	if source == Stdin {
		return "stdin"
	}
	if !load.IsImage(source) {
		source = Stem(source)
	}
	return load.DefaultName(source)
}

// Beside returns a path or an image that a file names, as it is to be named from the current directory.
func Beside(file, source string) string {
	if _, inRegistry := load.Reference(source); source == "" || filepath.IsAbs(source) || inRegistry {
		return source
	}
	for _, prefix := range []string{load.LayoutPrefix, load.ArchivePrefix} {
		if local, ok := strings.CutPrefix(source, prefix); ok {
			return prefix + Beside(file, local)
		}
	}
	return filepath.Join(filepath.Dir(file), source)
}

// NamedBeside is Beside for [NAME=]SOURCE.
func NamedBeside(file, arg string) string {
	name, source := split(arg)
	if _, err := os.Stat(Beside(file, arg)); err == nil || source == arg {
		return Beside(file, arg)
	}
	return name + "=" + Beside(file, source)
}

// Cluster is what loading depends on of a cluster. The zero Cluster is none.
type Cluster struct {
	// Minor is empty if the version is not known.
	Minor     string
	OpenShift bool
	// Catalogs are its CatalogSources or ClusterCatalogs.
	Catalogs []Served
	Mirrors  []image.Mirror
	// Retired names the sources that have a catalog for the cluster's earlier minors, and none for this one.
	Retired []string
}

// Served is a catalog as a cluster has it.
type Served struct {
	Name, Image string
	// Namespace is the only one that sees it, or empty for a global one.
	Namespace string
	Priority  int
}

// openShiftMinor is empty for any other cluster.
func (c Cluster) openShiftMinor() string {
	if c.OpenShift {
		return c.Minor
	}
	return ""
}

// Catalog returns the cluster's catalog of some name.
func (c Cluster) Catalog(name string) (Served, bool) {
	for _, each := range c.Catalogs {
		if each.Name == name {
			return each, true
		}
	}
	return Served{}, false
}

// Visible returns the catalogs that a namespace sees. The empty namespace sees them all.
func (c Cluster) Visible(namespace string) []Served {
	return slices.DeleteFunc(slices.Clone(c.Catalogs), func(each Served) bool {
		return namespace != "" && each.Namespace != "" && each.Namespace != namespace
	})
}

// Images returns a source for each catalog that a namespace sees and that has an image. One whose
// tag is the cluster's minor is taken to have a tag for each minor.
func (c Cluster) Images(namespace string) []Source {
	var images []Source
	for _, each := range c.Visible(namespace) {
		if each.Image != "" {
			reference := load.RegistryPrefix + ImageForEachMinor(each.Image, c.Minor)
			images = append(images, Source{Name: each.Name, Location: Location{Path: reference}})
		}
	}
	return images
}
