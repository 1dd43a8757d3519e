package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// The states of a ClusterCatalog. One that is well has none.
const (
	NotServing = "NotServing"
	// ServingOld means that it cannot take up its image, and serves what it had before.
	ServingOld = "ServingOld"
)

// ExtensionStatus is the condition Progressing of a ClusterExtension. It is empty where OLM v1 has yet to look at that.
type ExtensionStatus struct {
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Outdated is set where the spec has changed since.
	Outdated bool `json:"outdated,omitzero"`
}

// InvalidExtension is the manifest of a ClusterExtension that the API server would refuse.
type InvalidExtension struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	// Faults are written "FIELD: what is wrong".
	Faults []string `json:"faults"`
}

// HelmRelease is the release that an object's annotations name. OLM v1 makes one for each
// extension, with its name and its spec.namespace.
type HelmRelease struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	// Unlabelled is set where the object lacks app.kubernetes.io/managed-by=Helm, so that the release does not take it.
	Unlabelled bool `json:"unlabelled,omitzero"`
}

// ObjectName returns the name of the ClusterExtension object.
func (e Extension) ObjectName() string { return cmp.Or(e.Name, e.Package) }

// Release returns what marks the extension's objects as its own.
func (e Extension) Release() HelmRelease {
	return HelmRelease{Name: e.ObjectName(), Namespace: e.Namespace}
}

// SchemaDigest is the same for the CRD of a bundle and for what the API server has made of it.
func SchemaDigest(versions []apiextensionsv1.CustomResourceDefinitionVersion) string {
	schemas := map[string]*apiextensionsv1.CustomResourceValidation{}
	for _, v := range versions {
		schemas[v.Name] = v.Schema
	}
	text, _ := json.Marshal(schemas) // They were decoded from JSON.
	canonical := jsontext.Value(text)
	_ = canonical.Canonicalize() // What it cannot order, it leaves as it is.
	return fmt.Sprintf("%016x", xxh3.Hash(canonical))
}
