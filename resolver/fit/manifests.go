package fit

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/fit/crd"
	"github.com/olmsim/olmsim/resolver/fit/workload"
)

// Manifests is what a bundle's manifests hold.
type Manifests struct {
	// CRDs has one readable CRD for each name: of several copies, the last.
	CRDs []*CRD
	// CRDCopies has every CRD manifest, repeated and unreadable ones included.
	CRDCopies []*CRD
	// Workloads has the CSV's Deployments, and every other object with a pod template.
	Workloads []Workload
	// Accounts, Roles and Bindings include those that OLM makes for the CSV's permissions.
	Accounts []string
	Roles    []Role
	Bindings []Binding

	// RequiredCRDs has the CSV's spec.customresourcedefinitions.required.
	RequiredCRDs []RequiredCRD

	// CSV is nil if there is none among the manifests.
	CSV *CSV
	// Sketch is set if there is no CSV, or it has no displayName, which every CSV must have.
	// Scenarios and catalogs for tests hold such sketches, with only the fields that they are about.
	Sketch bool

	// immutableConfigMaps names the only ones that an upgrade cannot change. Others can be large, and need no comparing.
	immutableConfigMaps []string
}

// CRD is one CustomResourceDefinition of a bundle.
type CRD struct {
	Name     string
	Position catalog.Position
	// Err says why the manifest cannot be read. If it is set, the fields below are empty.
	Err error

	Group, Kind, Plural string
	// Scope is Namespaced or Cluster.
	Scope string
	// Versions has every version, and Served those that are served.
	Versions, Served []string
	// Storage is the version in which objects are stored, or empty if none is marked.
	Storage string
	// Definition is shared by all the bundles whose manifest has the same text.
	Definition *crd.CRD
}

// Workload is an object with a pod template, and where it is written.
type Workload struct {
	*workload.Workload
	Position catalog.Position
}

// RequiredCRD is a CRD that must be on the cluster before a CSV leaves Pending.
type RequiredCRD struct {
	CRDReference
	Position catalog.Position
}

// Role is a Role, a ClusterRole, or an item of a CSV's permissions or clusterPermissions.
type Role struct {
	// Name is empty for an item of a CSV, and Account is set only for one.
	Kind, Name, Account string
	Rules               []rbacv1.PolicyRule
	// Field is the path of the rules in their manifest.
	Field    string
	Position catalog.Position
}

// Binding is a RoleBinding or a ClusterRoleBinding.
type Binding struct {
	Kind, Name string
	RoleRef    rbacv1.RoleRef
	Subjects   []rbacv1.Subject
	Position   catalog.Position
}

// Role names what the binding refers to: "ClusterRole view".
func (b Binding) Role() string { return b.RoleRef.Kind + " " + b.RoleRef.Name }

// CRD returns the readable CRD with the given name, or nil.
func (m *Manifests) CRD(name string) *CRD {
	for _, c := range slices.Backward(m.CRDCopies) {
		if c.Name == name && c.Err == nil {
			return c
		}
	}
	return nil
}

func (l *Library) read(b *catalog.Bundle) *Manifests {
	all := &Manifests{Sketch: true}
	for _, m := range b.Manifests {
		switch kind := m.API.Kind; kind {
		case "CustomResourceDefinition":
			all.CRDCopies = append(all.CRDCopies, l.readCRD(m))
		case "ClusterServiceVersion":
			all.readCSV(m)
		case "ServiceAccount":
			all.Accounts = append(all.Accounts, m.Name)
		case "ConfigMap":
			if immutable, _ := document.Decode[bool](documentOf(m).Field("immutable")); immutable {
				all.immutableConfigMaps = append(all.immutableConfigMaps, m.Name)
			}
		case "Role", "ClusterRole":
			rules, _ := document.Decode[[]rbacv1.PolicyRule](documentOf(m).Field("rules"))
			all.Roles = append(all.Roles, Role{Kind: kind, Name: m.Name, Rules: rules, Field: "rules", Position: m.Position})
		case "RoleBinding", "ClusterRoleBinding":
			binding, _ := document.Decode[rbacv1.RoleBinding](documentOf(m))
			all.Bindings = append(all.Bindings, Binding{kind, m.Name, binding.RoleRef, binding.Subjects, m.Position})
		default:
			if w := workload.Parse(m.API.GroupVersion(), kind, m.Name, m.JSON()); w != nil {
				all.Workloads = append(all.Workloads, Workload{w, m.Position})
			}
		}
	}
	for _, c := range all.CRDCopies {
		if all.CRD(c.Name) == c {
			all.CRDs = append(all.CRDs, c)
		}
	}
	return all
}

func (l *Library) readCRD(m catalog.Manifest) *CRD {
	c := &CRD{Name: m.Name, Position: m.Position}
	c.Definition, c.Err = l.parser.Parse(m.API.Version, m.JSON())
	if c.Err != nil {
		return c
	}
	spec := &c.Definition.Spec
	c.Group = spec.Group
	c.Kind = spec.Names.Kind
	c.Plural = spec.Names.Plural
	c.Scope = string(spec.Scope)
	for _, v := range spec.Versions {
		c.Versions = append(c.Versions, v.Name)
		if v.Served {
			c.Served = append(c.Served, v.Name)
		}
		if v.Storage && c.Storage == "" {
			c.Storage = v.Name
		}
	}
	return c
}

func documentOf(m catalog.Manifest) document.Value {
	return document.Of(m.Position.File, m.Position.Line, m.JSON())
}
