// Package extensions describes what people do to a cluster that runs OLM v1, and where that ends.
//
// It is to OLM v1 what package story is to OLM v0, and has that package's releases. The conformance
// module plays these stories on the real reconciler and keeps the transcripts in testdata.
// This package's tests play the same stories on the lifecycle.
//
// Nothing in it is promised.
package extensions

import (
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/scenarios/story"
)

// Story is what happens to a few ClusterExtensions.
// Whatever it makes has its name in front, or as the API group, so stories can be played side by side.
type Story struct {
	Name    string
	Actions []Action
}

// Action is one change that a person makes. An action on something that is not there does nothing.
type Action fmt.Stringer

// CreateNamespace creates a namespace.
type CreateNamespace struct{ Name string }

func (a CreateNamespace) String() string { return "create the namespace " + a.Name }

// SetCatalog creates a ClusterCatalog, or changes it.
type SetCatalog struct {
	Name string
	// Releases is empty for a catalog whose image cannot be pulled, and which is therefore not served.
	Releases    story.Catalog
	Priority    int
	Unavailable bool
}

func (a SetCatalog) String() string {
	facts := []string{"set the catalog " + a.Name}
	if len(a.Releases) == 0 {
		facts = append(facts, "not served")
	}
	if a.Priority != 0 {
		facts = append(facts, fmt.Sprint("priority ", a.Priority))
	}
	if a.Unavailable {
		facts = append(facts, "Unavailable")
	}
	return strings.Join(facts, ", ")
}

// DeleteCatalog deletes a ClusterCatalog.
type DeleteCatalog struct{ Name string }

func (a DeleteCatalog) String() string { return "delete the catalog " + a.Name }

// SetExtension creates a ClusterExtension, or changes its spec.
type SetExtension struct {
	Name, Namespace, Package string
	// Channel and Version may be empty.
	Channel, Version string
	// Catalog is the one catalog that it selects, or empty for all those of the story.
	Catalog                    string
	SelfCertified, NoPreflight bool
}

func (a SetExtension) String() string {
	facts := []string{fmt.Sprintf("set the extension %s to %s in %s", a.Name, a.Package, a.Namespace)}
	if a.Channel != "" {
		facts = append(facts, "channel "+a.Channel)
	}
	if a.Version != "" {
		facts = append(facts, "version "+a.Version)
	}
	if a.Catalog != "" {
		facts = append(facts, "only from "+a.Catalog)
	}
	if a.SelfCertified {
		facts = append(facts, "SelfCertified")
	}
	if a.NoPreflight {
		facts = append(facts, "no CRD preflight")
	}
	return strings.Join(facts, ", ")
}

// CreateCRD creates a CRD by hand, unless there is one of that name.
type CreateCRD struct{ CRD story.CRD }

func (a CreateCRD) String() string { return "create the CRD " + a.CRD.String() }

// AdoptCRD gives a CRD the label and the annotations by which Helm knows an extension's objects.
type AdoptCRD struct {
	API story.API
	By  SetExtension
}

func (a AdoptCRD) String() string { return "let " + a.By.Name + " adopt the CRD " + a.API.Kind }

// KeepCRD annotates a CRD so that Helm does not delete it.
type KeepCRD struct{ API story.API }

func (a KeepCRD) String() string { return "annotate the CRD " + a.API.Kind + " to be kept" }

// Migrate leaves only the storage version among a CRD's stored versions.
type Migrate struct{ API story.API }

func (a Migrate) String() string { return "migrate each " + a.API.Kind + " to the storage version" }

// CreateResource creates a custom resource in a namespace, if its API is served and takes it.
type CreateResource struct {
	Namespace string
	API       story.API
}

func (a CreateResource) String() string { return "create a " + a.API.String() }

// CreateAccount creates by hand the ServiceAccount that an extension's bundles have.
type CreateAccount struct{ For SetExtension }

func (a CreateAccount) String() string { return "create the ServiceAccount " + a.For.Package }

// AdoptAccount is AdoptCRD for that ServiceAccount.
type AdoptAccount struct{ By SetExtension }

func (a AdoptAccount) String() string { return "let " + a.By.Name + " adopt the ServiceAccount" }

// DeleteDeployment deletes an extension's Deployment.
type DeleteDeployment struct{ Of SetExtension }

func (a DeleteDeployment) String() string { return "delete the Deployment of " + a.Of.Name }
