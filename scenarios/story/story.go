// Package story describes what people do to a cluster that runs OLM v0, and where that ends.
//
// A story is a list of actions. After each one OLM comes to rest, and the state of the story's
// namespaces is noted. The conformance module plays stories on a running OLM and keeps the
// transcripts in testdata. This package's tests play the same stories on the lifecycle.
//
// An incident is a short story that ends stuck, with things in it that a remedy could lose.
// Incidents are for the running OLM alone, and have no transcripts.
//
// Nothing in it is promised.
package story

import (
	"fmt"
	"strings"
)

// CatalogName is the name of the CatalogSource that each namespace subscribes to.
const CatalogName = "main"

// Story is what happens in some namespaces of one cluster.
// No two stories share a namespace or an API group, so they can be played side by side.
type Story struct {
	Name string
	// Namespaces exist, and are empty, when the story starts.
	Namespaces []string
	Actions    []Action
}

// Action is one change that a person, or an operator, makes.
// An action on something that is not there does nothing.
type Action interface {
	fmt.Stringer
	// Where returns the namespace of the change.
	Where() string
}

// In is the namespace of an action.
type In string

// Where returns the namespace.
func (in In) Where() string { return string(in) }

// SetGroup creates an OperatorGroup, or changes its spec.
type SetGroup struct {
	In
	Name string
	// Targets is empty for all namespaces.
	Targets           []string
	UnsafeFailForward bool
}

func (a SetGroup) String() string {
	text := fmt.Sprintf("set OperatorGroup %s to watch ", a.Name)
	if len(a.Targets) == 0 {
		text += "all namespaces"
	}
	text += strings.Join(a.Targets, ", ")
	if a.UnsafeFailForward {
		text += ", with UnsafeFailForward"
	}
	return text
}

// DeleteGroup deletes an OperatorGroup.
type DeleteGroup struct {
	In
	Name string
}

func (a DeleteGroup) String() string { return "delete OperatorGroup " + a.Name }

// Publish creates the namespace's CatalogSource, or replaces its content.
type Publish struct {
	In
	Catalog Catalog
}

func (a Publish) String() string { return "publish" }

// AddUnreachableCatalog creates a CatalogSource to which OLM cannot connect.
type AddUnreachableCatalog struct {
	In
	Name string
}

func (a AddUnreachableCatalog) String() string { return "add the unreachable CatalogSource " + a.Name }

// DeleteCatalog deletes a CatalogSource.
type DeleteCatalog struct {
	In
	Name string
}

func (a DeleteCatalog) String() string { return "delete CatalogSource " + a.Name }

// Subscribe creates a Subscription, unless there is one of that name.
type Subscribe struct {
	In
	Name, Package, Channel string
	// StartingCSV may be empty.
	StartingCSV string
	Manual      bool
}

func (a Subscribe) String() string {
	text := fmt.Sprintf("subscribe to %s/%s", a.Package, a.Channel)
	if a.Name != a.Package {
		text += " as " + a.Name
	}
	if a.StartingCSV != "" {
		text += " from " + a.StartingCSV
	}
	if a.Manual {
		text += ", Manual"
	}
	return text
}

// Unsubscribe deletes a Subscription, and leaves its CSV.
type Unsubscribe struct {
	In
	Name string
}

func (a Unsubscribe) String() string { return "delete Subscription " + a.Name }

// ChangeChannel changes the channel of a Subscription.
type ChangeChannel struct {
	In
	Name, Channel string
}

func (a ChangeChannel) String() string {
	return fmt.Sprintf("move Subscription %s to %s", a.Name, a.Channel)
}

// Approve approves the newest InstallPlan that waits, and any other of the same bundles.
type Approve struct{ In }

func (Approve) String() string { return "approve" }

// DeleteWaitingPlans deletes the InstallPlans that wait for approval.
type DeleteWaitingPlans struct{ In }

func (DeleteWaitingPlans) String() string { return "delete the waiting InstallPlans" }

// DeleteCSV deletes the oldest release of a package that is installed in the namespace.
type DeleteCSV struct {
	In
	Package string
}

func (a DeleteCSV) String() string { return "delete the oldest CSV of " + a.Package }

// DeleteDeployment deletes the Deployment of a package, which has the package's name.
type DeleteDeployment struct {
	In
	Package string
}

func (a DeleteDeployment) String() string { return "delete Deployment " + a.Package }

// SetUpgradeable has an operator set the condition Upgradeable.
// A CSV that is Succeeded says False. A CSV that has said False says True.
type SetUpgradeable struct {
	In
	Package     string
	Upgradeable bool
}

func (a SetUpgradeable) String() string {
	return fmt.Sprintf("%s says Upgradeable=%t", a.Package, a.Upgradeable)
}

// CreateCRD creates a CRD that no bundle has.
type CreateCRD struct {
	In
	CRD CRD
}

func (a CreateCRD) String() string { return "create the CRD " + a.CRD.String() }

// CreateResource creates a custom resource that a narrowed schema refuses, if its API is served.
// It has a value in each field of that version.
type CreateResource struct {
	In
	API API
	// Name may be empty.
	Name string
}

func (a CreateResource) String() string { return words("create a", a.API.String(), a.Name) }

// Setting and OwnValue are what people have put in a bundle's ConfigMap, and in a Subscription's spec.config.env.
const (
	Setting  = "LEVEL"
	OwnValue = "ours"
)

// EditSettings edits the ConfigMap that a package's bundle has brought.
type EditSettings struct {
	In
	Package string
}

func (a EditSettings) String() string { return "edit the ConfigMap " + SettingsName(a.Package) }

// Configure sets a variable in the spec.config of a Subscription.
type Configure struct {
	In
	Name string
	// Invalid also requests more memory than its limit, for which the API server refuses the Deployment.
	Invalid bool
}

func (a Configure) String() string {
	if a.Invalid {
		return "give Subscription " + a.Name + " an invalid spec.config"
	}
	return "give Subscription " + a.Name + " a spec.config"
}

// AddPolicy has a ValidatingAdmissionPolicy refuse Deployments in the namespace.
type AddPolicy struct {
	In
	// Image is the one that is refused. If it is empty, every container without a memory limit is.
	Image string
}

func (a AddPolicy) String() string {
	if a.Image == "" {
		return "refuse Deployments without a memory limit"
	}
	return "refuse Deployments of " + a.Image
}
