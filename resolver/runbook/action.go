// Package runbook writes every command that olmsim prints.
//
// A step of a plan carries an Action, which holds facts and no commands. A remedy is a list of
// actions too (procedure.go). Each action can be written as commands that stand alone (commands.go),
// or as a task of a script, which can be run again and explains its waits (book.go).
//
// Nothing in it is promised.
package runbook

import (
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// Action is one thing to do to a cluster. Those of a plan are in this file.
type Action interface{ isAction() }

// Subscription names a Subscription.
type Subscription struct {
	Namespace, Package string
	// Name is empty where it is not known, so that the object must be found by its package.
	Name      string
	ManagedBy cluster.Manager
}

// Round is one InstallPlan.
type Round struct {
	Namespace string
	// Bundles is exactly what the plan holds.
	Bundles       []Bundle
	NeedsApproval bool
	// Passing is set where OLM goes on to another round by itself, so that these CSVs may be
	// replaced before anyone sees them succeed.
	Passing bool
}

// Bundle is one CSV of a round.
type Bundle struct {
	CSV string
	// Replaces names the installed CSV, or is empty for a first install.
	Replaces string
	// Subscription is the one that the CSV belongs to. If Generated is set, OLM creates that with this plan.
	Subscription Subscription
	Generated    bool

	// Narrows names the CRDs whose new schema the existing resources may not fit.
	Narrows []string
	// Deployments has those whose selector changes. They must be deleted once the old CSV is Replacing.
	Deployments []string
	// DeleteReplaced is set where the old CSV is not running. It must be deleted once the new one exists.
	DeleteReplaced bool
	// FailsForward is set where the old CSV has failed, and UnsafeFailForward lets OLM go on from it.
	FailsForward bool
}

// NeedsRepair reports whether the CSV succeeds only once a person has deleted something.
func (b Bundle) NeedsRepair() bool { return len(b.Deployments) > 0 || b.DeleteReplaced }

// Repair is the work that a bundle of the round before needs. That round holds the same facts.
type Repair struct {
	Namespace string
	Bundle    Bundle
}

// ChangeChannel sets a Subscription's channel. From is empty if it has named none.
type ChangeChannel struct {
	Subscription Subscription
	From, To     string
}

// Subscribe creates a Subscription.
type Subscribe struct {
	Subscription            Subscription
	Channel, StartingCSV    string
	Source, SourceNamespace string
	Approval                cluster.Approval
}

// Pin sets the startingCSV of a Subscription that has installed nothing yet.
type Pin struct {
	Subscription Subscription
	StartingCSV  string
}

// SetApproval sets a Subscription's installPlanApproval.
type SetApproval struct {
	Subscription Subscription
	Approval     cluster.Approval
}

// DeletePlan deletes an InstallPlan that waits for approval, and that must not get it.
type DeletePlan struct {
	Namespace string
	// Name is empty for a plan that OLM has yet to make, or that was not read.
	Name string
	// Bundles names its CSVs, as far as they are known.
	Bundles []string
}

// MigrateCRD removes versions from a CRD's storedVersions, before a bundle that drops them.
type MigrateCRD struct {
	lifecycle.Migration
	// saved is set where an earlier action saves the resources.
	saved bool
}

// SwitchCatalog gives a CatalogSource, or a ClusterCatalog, the image for another minor.
type SwitchCatalog struct {
	// Namespace is empty for a ClusterCatalog.
	Namespace, Name string
	OLM             olm.Generation
	ManagedBy       cluster.Manager
	Minor           string
	// Image is empty if it is not known.
	Image string
}

// UpgradeCluster takes the cluster to its next minor.
type UpgradeCluster struct {
	OpenShift bool
	// From and To are minors. First and Last are those on which the whole plan starts and ends.
	From, To, First, Last string
	// ClusterVersion is what the profile says of the update channel and of Upgradeable, on First.
	ClusterVersion cluster.UpgradeState
	// Catalogs has those that the cluster itself moves to the image for To.
	Catalogs []SwitchCatalog
}

// Extension names a ClusterExtension.
type Extension struct {
	Package string
	// Name is empty where it is not known, so that the object must be found by its package.
	Name string
	// Namespace is spec.namespace.
	Namespace string
	ManagedBy cluster.Manager
}

// ExtensionRound is what OLM v1 installs next, for extensions that do not bear on each other.
type ExtensionRound struct{ Bundles []ExtensionBundle }

// ExtensionBundle is the next bundle of one extension.
type ExtensionBundle struct {
	Extension     Extension
	Name, Version string
	// Replaces names the installed bundle, or is empty for a first install.
	Replaces string
	// Pinned is set where the extension must be given this version. Otherwise OLM takes the bundle by itself.
	Pinned bool
	// Passing is as for a Round, and Deployments as for a Bundle.
	Passing     bool
	Deployments []string
}

// ExtensionRepair is the work that a bundle of the ExtensionRound before needs.
type ExtensionRepair struct{ Bundle ExtensionBundle }

// CreateExtension creates a ClusterExtension.
type CreateExtension struct {
	Extension          Extension
	Channels, Catalogs []string
	// Version is a range, or empty.
	Version       string
	SelfCertified bool
}

// SetExtensionVersion sets an extension's version range, or with an empty one removes it.
type SetExtensionVersion struct {
	Extension Extension
	Version   string
}

// SetExtensionChannels sets an extension's channels.
type SetExtensionChannels struct {
	Extension Extension
	From, To  []string
}

func (Round) isAction()                {}
func (Repair) isAction()               {}
func (ChangeChannel) isAction()        {}
func (Subscribe) isAction()            {}
func (Pin) isAction()                  {}
func (SetApproval) isAction()          {}
func (DeletePlan) isAction()           {}
func (MigrateCRD) isAction()           {}
func (SwitchCatalog) isAction()        {}
func (UpgradeCluster) isAction()       {}
func (ExtensionRound) isAction()       {}
func (ExtensionRepair) isAction()      {}
func (CreateExtension) isAction()      {}
func (SetExtensionVersion) isAction()  {}
func (SetExtensionChannels) isAction() {}
