package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// Bundle is one release of an operator.
type Bundle struct {
	Name    string
	Package string
	Version semver.Version
	// Release is the release field of the olm.package property.
	Release string
	Image   string
	// RelatedImages are those that the operator runs. They are kept only along with manifests.
	RelatedImages []string
	// Deprecation is the message from olm.deprecations, which only informs.
	Deprecation string
	Position    Position

	// Properties holds what OLM sees of the bundle: all but olm.bundle.object and
	// olm.csv.metadata. AddProperty keeps it and the five fields below it in step,
	// so the cache leaves those out.
	Properties []Property
	// APIs has one element for each olm.gvk property, repeats included.
	APIs         []API          `cbor:"-"`
	Labels       []string       `cbor:"-"`
	Requirements []*Requirement `cbor:"-"`
	// Prohibited is set by the olm.deprecated property, which bars a bundle from every solution.
	Prohibited bool
	// MaxOpenShiftVersion has the olm.maxOpenShiftVersion properties, of which one is allowed.
	MaxOpenShiftVersion []Property `cbor:"-"`

	// CSV is nil where the catalog holds neither the CSV nor its metadata.
	CSV *CSV
	// Manifests is empty where the catalog does not embed them.
	Manifests []Manifest
	// OpenShiftVersions is the com.redhat.openshift.versions of a bundle directory's annotations, or empty.
	OpenShiftVersions string
	// ConfigMapSize is the size of a bundle directory's files as OLM unpacks them, each gzipped and
	// base64-encoded. It is 0 where that is sure to fit in a ConfigMap, or is not known.
	ConfigMapSize int

	// Guessed is set for a bundle of a template of which only the name and the version are known,
	// and perhaps the image.
	Guessed bool

	// celInput is made by AddProperty, and shared by copies of the bundle.
	celInput *celInput
}

// CSV holds the facts of a ClusterServiceVersion that decide where it can run.
type CSV struct {
	MinKubeVersion string
	NativeAPIs     []API
	// InstallModes has the supported modes. It is nil where the CSV lists none at all, and empty
	// where it lists only unsupported ones.
	InstallModes []string
	// Architectures has those that the CSV's labels mark as supported, or amd64 if they mark
	// none. It is empty where the labels are not known.
	Architectures  []string
	OwnsAPIService bool
	// Webhooks has the type of each webhook. It is nil where the catalog holds only the CSV's
	// metadata, which leaves them out.
	Webhooks []string
	// SkipRange is the olm.skipRange annotation. OLM follows only the channel entry's.
	SkipRange string
	// Replaces and Skips are those of its spec. They are empty where only its metadata is known.
	Replaces string
	Skips    []string
	Position Position
}

// CompareBundles orders bundles by version, oldest first. Build metadata, release and name break ties.
func CompareBundles(a, b *Bundle) int {
	if c := compareVersions(a, b); c != 0 {
		return c
	}
	return strings.Compare(a.Name, b.Name)
}

// NewerThan reports whether a bundle comes after another by more than its name.
func (b *Bundle) NewerThan(other *Bundle) bool { return compareVersions(b, other) > 0 }

func compareVersions(a, b *Bundle) int {
	if c := a.Version.Compare(b.Version); c != 0 {
		return c
	}
	return cmp.Or(slices.CompareFunc(a.Version.Build, b.Version.Build, compareNumerals), compareNumerals(a.Release, b.Release))
}

func compareNumerals(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// VersionString is the version with its release, which tells the bundle from its siblings.
func (b *Bundle) VersionString() string {
	if b.Release != "" {
		return b.Version.String() + "-" + b.Release
	}
	return b.Version.String()
}

// EmbedsManifests reports whether the bundle has olm.bundle.object properties.
func (b *Bundle) EmbedsManifests() bool { return len(b.Manifests) > 0 && b.Manifests[0].Embedded }

// IsPublished tells a bundle that a catalog can serve from one that is known only as a directory, or by name.
func (b *Bundle) IsPublished() bool { return b.Image != "" || b.EmbedsManifests() }

// NameOf returns a bundle's name, or "" for nil.
func NameOf(b *Bundle) string {
	if b == nil {
		return ""
	}
	return b.Name
}

var versionedName = regexp.MustCompile(`^(.+?)[.-]v?(\d+\.\d+\.\d+.*)$`)

// SplitName guesses a bundle's version from its name, and returns what comes before it too.
// Both are empty if the name holds no version.
func SplitName(name string) (stem, version string) {
	if m := versionedName.FindStringSubmatch(name); m != nil {
		return m[1], m[2]
	}
	return "", ""
}
