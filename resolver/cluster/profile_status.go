package cluster

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
)

// SubscriptionStatus is what OLM reports on a Subscription. It is empty where OLM has not resolved
// the Subscription and has not said why, as in a namespace without exactly one OperatorGroup.
type SubscriptionStatus struct {
	State v1alpha1.SubscriptionState `json:"state,omitempty"`
	// CurrentCSV is the CSV that OLM last chose. InstalledCSV follows once that CSV exists.
	// If the two are the same and the state is UpgradePending, the CSV has been deleted.
	CurrentCSV   string `json:"currentCSV,omitempty"`
	InstalledCSV string `json:"installedCSV,omitempty"`
	// InstallPlan is the name of the plan that the Subscription refers to, which may be Complete.
	InstallPlan string `json:"installPlan,omitempty"`
	// Unpacking is set while OLM unpacks a bundle, which it does before it makes a plan.
	Unpacking bool `json:"unpacking,omitzero"`
	// Failures are those of the conditions CatalogSourcesUnhealthy, ResolutionFailed,
	// BundleUnpackFailed, InstallPlanMissing and InstallPlanFailed that are True.
	Failures []Condition `json:"failures,omitempty"`
	// Offer is absent where the package's PackageManifest was not read.
	Offer *Offer `json:"offer,omitzero"`
}

// Offer is what the cluster's package server says of a Subscription's channel.
type Offer struct {
	// Bundles names all its entries.
	Bundles []string `json:"bundles"`
	Head    Head     `json:"head"`
}

// Head is what the CSV of a channel's head says. The packages that it requires are not among that.
type Head struct {
	Bundle   string        `json:"bundle"`
	Version  string        `json:"version,omitempty"`
	Provides []catalog.API `json:"provides,omitempty"`
	// Properties has the APIs that it requires.
	Properties     []Property    `json:"properties,omitempty"`
	MinKubeVersion string        `json:"minKubeVersion,omitempty"`
	NativeAPIs     []catalog.API `json:"nativeAPIs,omitempty"`
	InstallModes   []string      `json:"installModes,omitempty"`
}

// Condition is an entry of an object's status.conditions. Those of a CSV have no type.
type Condition struct {
	Type    string `json:"type,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// UnmetRequirement is an entry of a CSV's status.requirementStatus that is not Present.
// An unmet minKubeVersion has the kind ClusterServiceVersion.
type UnmetRequirement struct {
	Group   string                `json:"group,omitempty"`
	Version string                `json:"version,omitempty"`
	Kind    string                `json:"kind"`
	Name    string                `json:"name,omitempty"`
	Status  v1alpha1.StatusReason `json:"status,omitempty"`
	Message string                `json:"message,omitempty"`
	// JustCreated is set where an InstallPlan has written the object only seconds ago, so that the CSV's status may be behind.
	JustCreated bool `json:"justCreated,omitzero"`
}

// ReplicaFailure is a Deployment's condition of that type.
type ReplicaFailure struct {
	Deployment string `json:"deployment"`
	Message    string `json:"message,omitempty"`
}

// NotUpgradeable is an OperatorCondition that keeps OLM from replacing the CSV of the same name.
type NotUpgradeable struct {
	Message string `json:"message,omitempty"`
	// Override is set where an administrator said so in spec.overrides, and not the operator.
	Override bool `json:"override,omitzero"`
}

// InstallPlan is an InstallPlan that is not Complete.
type InstallPlan struct {
	Name      string                    `json:"name"`
	Namespace string                    `json:"namespace,omitempty"`
	Phase     v1alpha1.InstallPlanPhase `json:"phase,omitempty"`
	// Bundles are the names of the CSVs that the plan installs.
	Bundles []string `json:"bundles,omitempty"`
	// Message says why the plan failed, or why its last attempt did.
	Message string `json:"message,omitempty"`
	// FailedOn is the bundle at whose manifest a plan of several has failed.
	FailedOn string `json:"failedOn,omitempty"`
	// InstallingSeconds is how long the plan had been Installing, going by the newest timestamp that was read.
	InstallingSeconds int `json:"installingSeconds,omitzero"`
	// UnpackFailed is set where OLM could not unpack one of the bundles.
	UnpackFailed bool `json:"unpackFailed,omitzero"`
}

// CopiedCSV is the copy that OLM makes of a CSV in each namespace that its operator watches.
type CopiedCSV struct {
	Bundle    string `json:"bundle"`
	Namespace string `json:"namespace,omitempty"`
	// From is the namespace of the original.
	From string `json:"from,omitempty"`
}

// Listing says that every object of some kinds was read.
type Listing struct {
	Kinds []string `json:"kinds"`
	// Namespaces is empty for the whole cluster.
	Namespaces []string `json:"namespaces,omitempty"`
}
