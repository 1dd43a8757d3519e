package story

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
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
	// SkipRange may be empty.
	SkipRange string
	// BundleImage is empty for OLM v0, which would pull it. OLM v1 cannot do without.
	BundleImage string

	// Owns is the release's CRD, if it has one.
	Owns *CRD
	// NeedsPackage is a package that the release needs, at MinVersion or above.
	NeedsPackage, MinVersion string
	// NeedsAPI is required both in the CSV and as a property.
	NeedsAPI API
	// UsesAPI is required in the CSV alone, so OLM installs nothing for it.
	UsesAPI API
	// Selector is the value of a label in the Deployment's selector, which the API server lets nobody change.
	Selector string
	// OnlyMode is the one install mode that the release supports, or empty for all. A flaw may override it.
	OnlyMode v1alpha1.InstallModeType
	// HasSettings is set if the bundle has the ConfigMap that EditSettings edits.
	HasSettings bool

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
	InvalidPort       Flaw = "has a Deployment that the API server refuses"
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
	Change   Change
	// DeclaresWebhook is set if the manifest names a conversion webhook where it needs one. As in a
	// scaffolded bundle, that is a Service which does not exist, and which OLM replaces with its own.
	DeclaresWebhook bool
}

// Change is how the schema of v2 differs from that of v1.
type Change string

// The changes. With none, the two are alike.
const (
	AddsField Change = "v2 adds a field"
	// RenamesField adds that field too. A release that serves both versions has a conversion webhook.
	RenamesField Change = "v2 renames a field"
)

// Converted reports whether the CRD needs a conversion webhook.
func (c CRD) Converted() bool { return c.Change == RenamesField && len(c.Versions) > 1 }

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
	if c.Change != "" && slices.Contains(c.Versions, "v2") {
		text += " (" + string(c.Change) + ")"
	}
	if c.Converted() && c.DeclaresWebhook {
		text += " with a webhook in its manifest"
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
	if r.SkipRange != "" {
		facts = append(facts, "skipRange "+r.SkipRange)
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
	if r.UsesAPI != (API{}) {
		facts = append(facts, "uses "+r.UsesAPI.String())
	}
	if r.Selector != "" {
		facts = append(facts, "selector "+r.Selector)
	}
	if r.OnlyMode != "" {
		facts = append(facts, "only "+string(r.OnlyMode))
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
