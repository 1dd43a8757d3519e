package fit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/fit/decode"
	"github.com/olmsim/olmsim/resolver/fit/workload"
)

// CSV is the part of a ClusterServiceVersion on which an install depends.
// Each part is read by itself, so that a fault in one hides no other.
type CSV struct {
	Name     Located[string]
	Strategy Located[string]
	// Deployments is nil where the CSV has no list of them, and empty where that list is empty.
	Deployments  []Located[string]
	InstallModes Located[[]v1alpha1.InstallMode]
	// DeploymentLabels has the label field of each Deployment.
	DeploymentLabels []Located[map[string]string]

	// Metadata and Permissions are empty unless the whole CSV can be decoded.
	Metadata metav1.ObjectMeta
	// Permissions has the items of both permissions and clusterPermissions.
	Permissions []Located[v1alpha1.StrategyDeploymentPermissions]

	OwnedCRDs        []Located[CRDReference]
	OwnedAPIServices []Located[APIService]
	Webhooks         []Located[v1alpha1.WebhookDescription]

	// Err says why OLM cannot decode the CSV.
	Err error
}

// Located is a value with its path in a manifest, and its place in a file.
// An absent value has the place of the object that lacks it.
type Located[T any] struct {
	Value    T
	Field    string
	Position catalog.Position
}

// CRDReference is an item of a CSV's owned or required CRDs.
type CRDReference struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

// APIService is an item of a CSV's owned APIServices.
type APIService struct {
	DeploymentName string `json:"deploymentName"`
}

// A node is a part of a manifest.
type node struct {
	value document.Value
	path  string
}

func (n node) field(name string) node {
	path := name
	if n.path != "" {
		path = n.path + "." + name
	}
	return node{n.value.Field(name), path}
}

// items returns nothing for a value that is not a list.
func (n node) items() []node {
	values, _ := n.value.Items()
	items := make([]node, len(values))
	for i, value := range values {
		items[i] = node{value, fmt.Sprintf("%s[%d]", n.path, i)}
	}
	return items
}

func (n node) position() catalog.Position {
	return catalog.Position{File: n.value.File, Line: n.value.Line}
}

// locate reads as much of a value as can be read. CSV.Err tells of the rest.
func locate[T any](n node) Located[T] {
	value, _ := document.Decode[T](n.value)
	return Located[T]{value, n.path, n.position()}
}

func locateEach[T any](list node) []Located[T] {
	var all []Located[T]
	for _, item := range list.items() {
		all = append(all, locate[T](item))
	}
	return all
}

func (m *Manifests) readCSV(manifest catalog.Manifest) {
	root := node{value: documentOf(manifest).Indexed()}
	spec := root.field("spec")
	install := spec.field("install")
	crds := spec.field("customresourcedefinitions")
	m.Sketch = spec.field("displayName").value.IsNull()
	m.CSV = &CSV{
		Name:             locate[string](root.field("metadata").field("name")),
		Strategy:         locate[string](install.field("strategy")),
		InstallModes:     locate[[]v1alpha1.InstallMode](spec.field("installModes")),
		OwnedCRDs:        locateEach[CRDReference](crds.field("owned")),
		OwnedAPIServices: locateEach[APIService](spec.field("apiservicedefinitions").field("owned")),
		Webhooks:         locateEach[v1alpha1.WebhookDescription](spec.field("webhookdefinitions")),
	}
	for _, required := range locateEach[CRDReference](crds.field("required")) {
		m.RequiredCRDs = append(m.RequiredCRDs, RequiredCRD{required.Value, required.Position})
	}
	details := install.field("spec")
	m.readPermissions(details.field("clusterPermissions"), "ClusterRole")
	m.readPermissions(details.field("permissions"), "Role")
	if readable := m.readDeployments(details.field("deployments")); !readable {
		return
	}
	decoded, err := DecodeCSV(root.value.Lined())
	if m.CSV.Err = err; err != nil {
		return
	}
	m.CSV.Metadata = decoded.ObjectMeta
	for _, list := range []string{"clusterPermissions", "permissions"} {
		m.CSV.Permissions = append(m.CSV.Permissions, locateEach[v1alpha1.StrategyDeploymentPermissions](details.field(list))...)
	}
}

// DecodeCSV reads a ClusterServiceVersion as OLM does.
func DecodeCSV(content []byte) (*v1alpha1.ClusterServiceVersion, error) {
	if csv, err := document.Decode[v1alpha1.ClusterServiceVersion](document.Of("", 0, content)); err == nil {
		return &csv, nil
	}
	// OLM's own decoder, which is slower, has the last word.
	var csv v1alpha1.ClusterServiceVersion
	err := json.Unmarshal(content, &csv)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, decode.WrongType(wrong)
	}
	if err != nil {
		return nil, err
	}
	return &csv, nil
}

func (m *Manifests) readPermissions(list node, kind string) {
	for _, item := range list.items() {
		account := locate[string](item.field("serviceAccountName")).Value
		rules := locate[[]rbacv1.PolicyRule](item.field("rules"))
		m.Accounts = append(m.Accounts, account)
		m.Roles = append(m.Roles, Role{Kind: kind, Account: account, Rules: rules.Value, Field: rules.Field, Position: item.position()})
	}
}

// readDeployments reports whether all of them could be read. One that cannot says why itself.
func (m *Manifests) readDeployments(list node) (readable bool) {
	if !list.value.IsNull() {
		m.CSV.Deployments = []Located[string]{}
	}
	readable = true
	for _, item := range list.items() {
		name := locate[string](item.field("name"))
		spec := cmp.Or(string(item.field("spec").value.JSON()), "{}")
		w := workload.Parse("apps/v1", "Deployment", name.Value, []byte(`{"spec":`+spec+`}`))
		w.Within = item.path + "."
		if slices.Contains(m.CSV.Serving(), name.Value) {
			w.SupplyCertificates()
		}
		m.CSV.Deployments = append(m.CSV.Deployments, name)
		m.CSV.DeploymentLabels = append(m.CSV.DeploymentLabels, locate[map[string]string](item.field("label")))
		m.Workloads = append(m.Workloads, Workload{w, item.position()})
		readable = readable && w.Pod != nil
	}
	return readable
}

// Serving returns the Deployments that serve a webhook or an APIService. OLM gives each a Service and certificates.
func (c *CSV) Serving() []string {
	var deployments []string
	for _, webhook := range c.Webhooks {
		deployments = append(deployments, webhook.Value.DeploymentName)
	}
	for _, service := range c.OwnedAPIServices {
		deployments = append(deployments, service.Value.DeploymentName)
	}
	return deployments
}

func (c *CSV) hasDeployment(name string) bool {
	for _, deployment := range c.Deployments {
		if deployment.Value == name {
			return true
		}
	}
	return false
}
