package cluster

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
)

// Profile is a cluster as a file that users keep.
type Profile struct {
	KubeVersion      KubeVersion      `json:"kubeVersion,omitzero"`
	OpenShiftVersion OpenShiftVersion `json:"openshiftVersion,omitzero"`
	// ClusterVersion and OperatorHub hold what OpenShift's objects of those kinds say about an upgrade.
	ClusterVersion UpgradeState `json:"clusterVersion,omitzero"`
	OperatorHub    OperatorHub  `json:"operatorHub,omitzero"`
	Architectures  []string     `json:"architectures,omitempty"`
	// APIs are served in addition to the built-in ones of the version.
	APIs []catalog.API `json:"apis,omitempty"`
	// APIVersions are served groups and versions whose kinds are not known. Any kind counts as served.
	APIVersions []string `json:"apiVersions,omitempty"`
	CRDs        []CRD    `json:"crds,omitempty"`
	// Catalogs are the CatalogSources of OLM v0, and ClusterCatalogs those of OLM v1.
	Catalogs        []Catalog       `json:"catalogs,omitempty"`
	ClusterCatalogs []Catalog       `json:"clusterCatalogs,omitempty"`
	OperatorGroups  []OperatorGroup `json:"operatorGroups,omitempty"`
	Installed       []Installed     `json:"installed,omitempty"`
	Subscriptions   []Subscription  `json:"subscriptions,omitempty"`
	Extensions      []Extension     `json:"extensions,omitempty"`
	// InvalidExtensions are the manifests of ClusterExtensions that the API server would refuse.
	InvalidExtensions []InvalidExtension `json:"invalidExtensions,omitempty"`
	// InstallPlans leaves out those that are Complete.
	InstallPlans []InstallPlan `json:"installPlans,omitempty"`
	// CopiedCSVs has a copy only if a Subscription names it, or if its namespace has an
	// OperatorGroup and the original is not in the profile.
	CopiedCSVs []CopiedCSV `json:"copiedCSVs,omitempty"`
	// DisableCopiedCSVs is set where the OLMConfig keeps OLM from copying the CSV of an operator that watches all namespaces.
	DisableCopiedCSVs bool `json:"disableCopiedCSVs,omitzero"`
	// ImageMirrors are the rules of all ImageDigestMirrorSets, ImageTagMirrorSets and ImageContentSourcePolicies.
	ImageMirrors []ImageMirror `json:"imageMirrors,omitempty"`
	// Listings says which kinds were read in full, and where. Elsewhere, objects may be missing from the profile.
	Listings []Listing `json:"listed,omitempty"`
	// Gaps says what could not be read from the cluster. Every answer repeats it.
	Gaps []string `json:"gaps,omitempty"`
	// Unread has the gaps that could hide a fault. While it has any, no answer is good: remove an entry to accept it.
	Unread unread.List `json:"unread,omitempty"`

	// Resources is set only in a profile that was just made from dumps or a cluster, on request.
	Resources *Resources `json:"-"`
}

// CRD is a CustomResourceDefinition on the cluster.
type CRD struct {
	// Name is PLURAL.GROUP.
	Name   string   `json:"name"`
	Kind   string   `json:"kind"`
	Served []string `json:"served,omitempty"`
	// Stored has every version that was ever the storage version, until someone migrates.
	Stored []string `json:"stored,omitempty"`
	// Storage is the storage version, where that is not the last stored one, or else the only served one.
	Storage string `json:"storage,omitempty"`
	// Scope is Namespaced, Cluster, or empty if unknown. A file in which CRDs are listed leaves Namespaced out.
	Scope string `json:"scope,omitempty"`
	// Conversion is present where a webhook converts between the versions.
	Conversion *Conversion `json:"conversion,omitzero"`

	// Release is the Helm release that it belongs to. It and the fields below are kept only for a cluster with extensions.
	Release *HelmRelease `json:"release,omitzero"`
	// UnderV0 has the packages for which OLM v0 has installed it.
	UnderV0 []string `json:"underV0,omitempty"`
	// Keep is set where helm.sh/resource-policy lets it outlast a release that lacks it.
	Keep bool `json:"keep,omitzero"`
	// Schema is a digest of its schemas, which tells whose release has written it last.
	Schema string `json:"schema,omitempty"`
}

// Conversion is the Service that a CRD's conversion webhook is called at. It is empty where that is a URL.
type Conversion struct {
	Namespace string `json:"namespace,omitempty"`
	Service   string `json:"service,omitempty"`
}

// APIs returns what the CRD serves.
func (c CRD) APIs() []catalog.API {
	_, apiGroup, _ := strings.Cut(c.Name, ".")
	return group.Map(c.Served, func(version string) catalog.API { return catalog.API{Group: apiGroup, Version: version, Kind: c.Kind} })
}

// Catalog is a catalog on the cluster.
type Catalog struct {
	Name string `json:"name"`
	// Namespace is the only namespace that sees the catalog, or empty for a global one.
	Namespace string `json:"namespace,omitempty"`
	Image     string `json:"image,omitempty"`
	Priority  int    `json:"priority,omitzero"`
	// GlobalNamespace is the namespace that holds a global CatalogSource.
	GlobalNamespace string `json:"globalNamespace,omitempty"`
	// ObjectName is the name of the CatalogSource, where that is not the name above.
	ObjectName string `json:"objectName,omitempty"`
	// State is the state of OLM's connection, such as TRANSIENT_FAILURE. It is empty if READY or unknown.
	// That of a ClusterCatalog is NotServing or ServingOld.
	State string `json:"state,omitempty"`
	// Message says why OLM could not start the catalog's server, or refuses its spec.
	Message   string  `json:"message,omitempty"`
	ManagedBy Manager `json:"managedBy,omitzero"`
}

// OperatorGroup says which namespaces the operators of one namespace watch.
type OperatorGroup struct {
	// Name is needed where a namespace has several.
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Targets is empty for all namespaces, unless SelectsNothing is set.
	Targets []string `json:"targets,omitempty"`
	// SelectsNothing is set where the group has a selector, and its status names no namespace yet.
	SelectsNothing bool `json:"selectsNothing,omitzero"`
	// UnsafeFailForward is set where spec.upgradeStrategy is TechPreviewUnsafeFailForward.
	UnsafeFailForward bool `json:"unsafeFailForward,omitzero"`
	// MissingServiceAccount is spec.serviceAccountName, where the group's status says that there is no such account.
	MissingServiceAccount string  `json:"missingServiceAccount,omitempty"`
	ManagedBy             Manager `json:"managedBy,omitzero"`
}

// Installed is a ClusterServiceVersion on the cluster.
type Installed struct {
	Bundle    string `json:"bundle"`
	Namespace string `json:"namespace,omitempty"`
	// Catalog names the catalog in which to look for the bundle's properties.
	Catalog string `json:"catalog,omitempty"`
	// Package and Version identify a bundle that no catalog has any more.
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`
	// Orphan is set where no subscription refers to the bundle although one names its package.
	Orphan bool `json:"orphan,omitzero"`
	Status

	// Provides and Properties are what the CSV was installed with, beyond its package and version.
	// If either is present, even empty, these four fields are used in place of the catalog's bundle.
	Provides       []catalog.API `json:"provides,omitzero"`
	Properties     []Property    `json:"properties,omitzero"`
	MinKubeVersion string        `json:"minKubeVersion,omitempty"`
	NativeAPIs     []catalog.API `json:"nativeAPIs,omitempty"`

	// Converts names the CRDs for which the CSV defines a conversion webhook.
	Converts []string `json:"converts,omitempty"`
	// Owns has the objects of its bundle that are deleted with the CSV. It is absent where its InstallPlan was not read.
	Owns []Object `json:"owns,omitzero"`

	// NotUpgradeable is present where the CSV's OperatorCondition holds back its upgrade.
	NotUpgradeable *NotUpgradeable `json:"notUpgradeable,omitzero"`

	// Message is OLM's explanation of the phase. It and the fields below are kept only for a CSV that is not Succeeded.
	Message string `json:"message,omitempty"`
	// Replaces is the CSV's spec.replaces. It is kept for a Succeeded CSV too, if it names a copy.
	Replaces string             `json:"replaces,omitempty"`
	Unmet    []UnmetRequirement `json:"unmet,omitempty"`
	// LastFailure is the last Failed condition since the CSV last succeeded. OLM retries some
	// failures for ever, so the phase may be Pending or InstallReady meanwhile.
	LastFailure *Condition `json:"lastFailure,omitzero"`
	// Deployments are the names of the CSV's Deployments.
	Deployments []string `json:"deployments,omitempty"`
	// ReplicaFailure is present where one of them says why it cannot create a pod.
	ReplicaFailure *ReplicaFailure `json:"replicaFailure,omitzero"`

	// InstallModes are those that the CSV supports.
	InstallModes []string `json:"installModes,omitempty"`

	// Position is where the entry was read from, if that is known.
	Position catalog.Position `json:"-"`
	// Typed is set for an entry that a person has typed as a question, and that does not describe
	// the cluster. A name in it that no catalog has is then a mistake.
	Typed bool `json:"-"`
}

// Object is an object in the namespace of a CSV.
type Object struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// ownedKinds are those of a bundle's objects that have the CSV as their owner. Roles and bindings
// are left out: nobody keeps anything of their own in those.
var ownedKinds = []string{
	"ConfigMap", "Secret", "Service", "ServiceAccount",
	"PodDisruptionBudget", "NetworkPolicy", "VerticalPodAutoscaler", "PrometheusRule", "ServiceMonitor",
}

// GoesWithCSV reports whether a bundle's object is deleted with its CSV, and may hold something of a user's.
func (o Object) GoesWithCSV() bool { return slices.Contains(ownedKinds, o.Kind) }

// Property is a property of an installed bundle, as in a catalog.
type Property struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

// Status is the state of a ClusterServiceVersion. An empty phase is unknown.
type Status struct {
	Phase v1alpha1.ClusterServiceVersionPhase `json:"phase,omitempty"`
	// Reason is OLM's code for why it is in that phase.
	Reason string `json:"reason,omitempty"`
}

// Failing reports whether the CSV is Pending or Failed.
func (s Status) Failing() bool {
	return s.Phase == v1alpha1.CSVPhasePending || s.Phase == v1alpha1.CSVPhaseFailed
}

func (s Status) String() string {
	if s.Reason == "" {
		return string(s.Phase)
	}
	return fmt.Sprintf("%s (%s)", s.Phase, s.Reason)
}

// Subscription asks OLM v0 for a package.
type Subscription struct {
	Package string `json:"package"`
	// Channel may be empty, which to OLM means any channel, the default one first.
	Channel     string   `json:"channel,omitempty"`
	Namespace   string   `json:"namespace,omitempty"`
	Catalog     string   `json:"catalog,omitempty"`
	Approval    Approval `json:"approval,omitempty"`
	StartingCSV string   `json:"startingCSV,omitempty"`
	// Name is the name of the Subscription object, where that is not the package's.
	Name string `json:"name,omitempty"`
	// SourceNamespace is spec.sourceNamespace, where the profile does not have that CatalogSource.
	SourceNamespace string `json:"sourceNamespace,omitempty"`
	// Config has the keys of spec.config, such as env and resources. Their values are never kept.
	Config []string `json:"config,omitempty"`
	// Status is absent where all is well (AtLatestKnown on a Succeeded CSV of the profile, with no
	// failure), and for a Subscription that was not read from a cluster.
	Status    *SubscriptionStatus `json:"status,omitzero"`
	ManagedBy Manager             `json:"managedBy,omitzero"`

	// Position is where the entry was read from, if that is known.
	Position catalog.Position `json:"-"`
	// Typed is set for an entry that a person has typed as a question, and that does not describe
	// the cluster. A name in it that no catalog has is then a mistake.
	Typed bool `json:"-"`
}

// Extension asks OLM v1 for a package.
type Extension struct {
	Package string `json:"package"`
	// Channels may be empty, which means any channel.
	Channels []string `json:"channels,omitempty"`
	// Version is a range in the syntax of OLM v1, or empty.
	Version string `json:"version,omitempty"`
	// SelfCertified lets an upgrade ignore the catalog's edges.
	SelfCertified bool   `json:"selfCertified,omitzero"`
	Namespace     string `json:"namespace,omitempty"`
	// Catalogs are the catalogs that the extension selects. Empty means all.
	Catalogs []string `json:"catalogs,omitempty"`
	// NoCatalog is set where the cluster has no ClusterCatalog that it selects, not even an Unavailable one.
	NoCatalog bool `json:"noCatalog,omitzero"`
	// Installed is the extension's bundle. It may be given in the profile's list of installed bundles instead.
	Installed *InstalledBundle `json:"installed,omitzero"`
	// SkipPreflight is set where spec.install.preflight.crdUpgradeSafety.enforcement is None.
	SkipPreflight bool `json:"skipPreflight,omitzero"`
	// Status is absent where OLM v1 has succeeded, and for an extension that was not read from a cluster.
	Status *ExtensionStatus `json:"status,omitzero"`
	// Name is the name of the ClusterExtension object, where that is not the package's.
	Name      string  `json:"name,omitempty"`
	ManagedBy Manager `json:"managedBy,omitzero"`

	// Position is where the entry was read from, if that is known.
	Position catalog.Position `json:"-"`
	// Typed is set for an entry that a person has typed as a question, and that does not describe
	// the cluster. A name in it that no catalog has is then a mistake.
	Typed bool `json:"-"`
}

// InstalledBundle is what an extension has installed.
type InstalledBundle struct {
	Bundle  string `json:"bundle"`
	Version string `json:"version,omitempty"`
}

// Manager is a tool that keeps an object as its own source has it, and so undoes a patch.
// The zero Manager means that none is known.
type Manager struct {
	Tool ManagerTool `json:"tool"`
	// Kind, Namespace and Name identify the tool's own object, as far as they are known. The kind is
	// Application, Kustomization, HelmRelease, Policy, ConfigurationPolicy or OperatorPolicy.
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	// Unsure is set where the only sign is a label that other tools set too.
	Unsure bool `json:"unsure,omitzero"`
}

// Verb says how sure it is that the tool manages the object.
func (m Manager) Verb() string {
	if m.Unsure {
		return "may manage"
	}
	return "manages"
}

// ManagerTool is the name of a tool that manages objects, as people write it.
type ManagerTool string

// The tools that olmsim recognises.
const (
	ArgoCD ManagerTool = "Argo CD"
	Flux   ManagerTool = "Flux"
	ACM    ManagerTool = "ACM"
)

// Approval is a subscription's installPlanApproval. Empty means Automatic.
type Approval string

// The approval modes.
const (
	Automatic Approval = "Automatic"
	Manual    Approval = "Manual"
)
