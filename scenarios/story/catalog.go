package story

import (
	"fmt"
	"slices"
	"strings"
)

// Catalog is the content of a CatalogSource. A package's first channel is its default.
type Catalog []Release

// Release is a bundle, and its entries in the channels of its package.
type Release struct {
	Package, Version string
	Channels         []string
	// Replaces and Skips are versions of the same package.
	Replaces string
	Skips    []string

	// Owns is the release's CRD, if it has one.
	Owns *CRD
	// NeedsPackage is a package that the release needs, at MinVersion or above.
	NeedsPackage, MinVersion string
	// NeedsAPI is required both in the CSV and as a property.
	NeedsAPI API
	// Selector is the value of a label in the Deployment's selector, which the API server lets nobody change.
	Selector string

	Flaw Flaw
	// Absent is the API that the flaws NativeAPI and RequiredCRD are about.
	Absent API
}

// Flaw is what keeps a release from running, apart from a change to its selector or its CRD.
type Flaw string

// The flaws. A sound release has none.
const (
	MinKubeVersion    Flaw = "needs a newer Kubernetes"
	NativeAPI         Flaw = "needs an absent native API"
	RequiredCRD       Flaw = "requires an absent CRD in its CSV alone"
	ConversionWebhook Flaw = "has a conversion webhook and every install mode"
	NoOwnNamespace    Flaw = "supports only SingleNamespace"
	UnservedManifest  Flaw = "has a manifest of an API that is not served"
	UnsupportedKind   Flaw = "has a Job among its manifests"
	Crashes           Flaw = "never becomes available"
)

// API is a kind in one version of a group.
type API struct{ Group, Version, Kind string }

// Plural returns the name of the API's resource.
func (a API) Plural() string { return strings.ToLower(a.Kind) + "s" }

// CRDName returns the name of the CRD that would serve the API.
func (a API) CRDName() string { return a.Plural() + "." + a.Group }

func (a API) String() string { return a.Version + " " + a.Kind }

// CRD is a CustomResourceDefinition.
type CRD struct {
	Group, Kind string
	// Versions are all served, and Storage is one of them.
	Versions      []string
	Storage       string
	ClusterScoped bool
	// Narrowed is set if the schema refuses the resource that CreateResource makes.
	Narrowed bool
}

// API returns one version of the CRD.
func (c CRD) API(version string) API { return API{c.Group, version, c.Kind} }

func (c CRD) String() string {
	text := c.Kind + " " + strings.Join(c.Versions, "+")
	if len(c.Versions) > 1 {
		text += " stored as " + c.Storage
	}
	if c.ClusterScoped {
		text += " cluster-scoped"
	}
	if c.Narrowed {
		text += " narrowed"
	}
	return text
}

// CSVName returns the name of the CSV of a release.
func CSVName(pkg, version string) string { return pkg + ".v" + version }

// Name returns the name of the release's CSV.
func (r Release) Name() string { return CSVName(r.Package, r.Version) }

func (r Release) String() string {
	facts := []string{fmt.Sprintf("%s in %s", r.Name(), strings.Join(r.Channels, "+"))}
	if r.Replaces != "" {
		facts = append(facts, "replaces "+r.Replaces)
	}
	if len(r.Skips) > 0 {
		facts = append(facts, "skips "+strings.Join(r.Skips, "+"))
	}
	if r.Owns != nil {
		facts = append(facts, "owns "+r.Owns.String())
	}
	if r.NeedsPackage != "" {
		facts = append(facts, fmt.Sprintf("needs %s >=%s", r.NeedsPackage, r.MinVersion))
	}
	if r.NeedsAPI != (API{}) {
		facts = append(facts, "needs "+r.NeedsAPI.String())
	}
	if r.Selector != "" {
		facts = append(facts, "selector "+r.Selector)
	}
	if r.Flaw != "" {
		facts = append(facts, string(r.Flaw))
	}
	return strings.Join(facts, ", ")
}

// Find returns the release whose CSV has that name.
func (c Catalog) Find(name string) (Release, bool) {
	i := slices.IndexFunc(c, func(r Release) bool { return r.Name() == name })
	if i < 0 {
		return Release{}, false
	}
	return c[i], true
}
