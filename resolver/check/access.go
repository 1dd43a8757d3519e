package check

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/fit"
	"github.com/olmsim/olmsim/resolver/check/internal/rbac"
)

// access is the service accounts, roles and bindings of a release.
type access struct {
	accounts []string
	roles    []role
	bindings []binding
}

// A role with no name is one that OLM makes for a CSV's permissions.
type role struct {
	kind, name, account string
	rules               rbac.Rules
	position            catalog.Position
}

type binding struct {
	rbacv1.RoleBinding
	position catalog.Position
}

func readAccess(b *catalog.Bundle) access {
	var a access
	for _, m := range b.Manifests {
		doc := document.Of(m.Position.File, m.Position.Line, m.JSON())
		switch m.API.Kind {
		case "ClusterServiceVersion":
			a.readPermissions(doc.Field("spec").Field("install").Field("spec"))
		case "ServiceAccount":
			a.accounts = append(a.accounts, m.Name)
		case "Role", "ClusterRole":
			rules, _ := document.Decode[rbac.Rules](doc.Field("rules"))
			a.roles = append(a.roles, role{kind: m.API.Kind, name: m.Name, rules: rules, position: m.Position})
		case "RoleBinding", "ClusterRoleBinding":
			decoded, _ := document.Decode[rbacv1.RoleBinding](doc)
			a.bindings = append(a.bindings, binding{decoded, m.Position})
		}
	}
	return a
}

func (a *access) readPermissions(install document.Value) {
	for _, list := range []string{"clusterPermissions", "permissions"} {
		items, _ := install.Field(list).Items()
		for _, item := range items {
			account, _ := document.Decode[string](item.Field("serviceAccountName"))
			rules, _ := document.Decode[rbac.Rules](item.Field("rules"))
			a.accounts = append(a.accounts, account)
			a.roles = append(a.roles, role{account: account, rules: rules, position: catalog.Position{File: item.File, Line: item.Line}})
		}
	}
}

// named returns the role that a binding refers to, or nil.
func (a *access) named(ref rbacv1.RoleRef) *role {
	if i := slices.IndexFunc(a.roles, func(r role) bool { return r.name == ref.Name && r.kind == ref.Kind }); i >= 0 {
		return &a.roles[i]
	}
	return nil
}

// A grantee is something that runs, and all that it may do.
type grantee struct {
	// account is empty where the release has only roles.
	account  string
	rules    rbac.Rules
	position catalog.Position
	// open is set where it is also bound to a role that is not in the release, and may allow anything.
	open bool
}

func (g *grantee) grant(r role) {
	g.rules, g.position = append(g.rules, r.rules...), cmp.Or(g.position, r.position)
}

// narrowRoles are roles of every cluster that give nothing on custom resources.
var narrowRoles = []string{"system:auth-delegator", "extension-apiserver-authentication-reader", "cluster-monitoring-view"}

func accountOf(w fit.Workload) string {
	return cmp.Or(w.Pod.Spec.ServiceAccountName, w.Pod.Spec.DeprecatedServiceAccount, "default")
}

// grantees returns the service accounts that the release's workloads run as. Lacking workloads, or
// any grant to one, it takes all of the roles as one.
func (c *release) grantees() []grantee {
	var all []grantee
	for _, w := range c.objects.Workloads {
		if w.Pod == nil || slices.ContainsFunc(all, func(g grantee) bool { return g.account == accountOf(w) }) {
			continue
		}
		g := grantee{account: accountOf(w)}
		for _, r := range c.access.roles {
			if r.account == g.account {
				g.grant(r)
			}
		}
		for _, b := range c.access.bindings {
			if !slices.ContainsFunc(b.Subjects, func(s rbacv1.Subject) bool { return s.Kind == rbacv1.ServiceAccountKind && s.Name == g.account }) {
				continue
			}
			if r := c.access.named(b.RoleRef); r != nil {
				g.grant(*r)
			} else if !slices.Contains(narrowRoles, b.RoleRef.Name) {
				g.open = true
			}
		}
		g.position = cmp.Or(g.position, w.Position)
		all = append(all, g)
	}
	if fit.WithoutOLM(c.Bundle) && len(c.access.roles) > 0 && (len(all) == 0 || len(c.access.bindings) == 0 && len(c.access.accounts) == 0) {
		var g grantee
		for _, r := range c.access.roles {
			g.grant(r)
		}
		return []grantee{g}
	}
	return all
}

func resourceOf(d *fit.CRD) rbac.Resource {
	return rbac.Resource{Group: d.Group, Name: d.Plural}
}
