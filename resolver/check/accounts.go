package check

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/check/internal/rbac"
	"github.com/olmsim/olmsim/resolver/fit"
)

// An account is a service account that one of a release's workloads runs as, and all that it may do.
type account struct {
	// name is empty where the release has only roles.
	name     string
	rules    rbac.Rules
	position catalog.Position
	// hasOtherRoles is set where it is also bound to a role that is not in the release, and may allow anything.
	hasOtherRoles bool
}

func (a *account) grant(role fit.Role) {
	a.rules = append(a.rules, role.Rules...)
	a.position = cmp.Or(a.position, role.Position)
}

// may reports whether the account is, or could be, allowed something.
func (a account) may(resource rbac.Resource, verb string) bool {
	return a.hasOtherRoles || a.rules.Allows(resource, verb)
}

// pods returns the workloads that could be read.
func (r release) pods() []fit.Workload {
	return slices.DeleteFunc(slices.Clone(r.objects.Workloads), func(w fit.Workload) bool { return w.Pod == nil })
}

// narrowRoles are roles of every cluster that give nothing on custom resources.
var narrowRoles = []string{"system:auth-delegator", "extension-apiserver-authentication-reader", "cluster-monitoring-view"}

func accountOf(w fit.Workload) string {
	return cmp.Or(w.Pod.Spec.ServiceAccountName, w.Pod.Spec.DeprecatedServiceAccount, "default")
}

// roleOf returns the role that a binding refers to, or nil if the release does not have it.
func (r release) roleOf(binding fit.Binding) *fit.Role {
	for i, role := range r.objects.Roles {
		if role.Name != "" && role.Name == binding.RoleRef.Name && role.Kind == binding.RoleRef.Kind {
			return &r.objects.Roles[i]
		}
	}
	return nil
}

// accounts returns those that the release's workloads run as.
// Plain manifests may be only a part of a release: if they bind no role to a workload, all their roles count as one account.
func (r release) accounts() []account {
	var all []account
	for _, w := range r.objects.Workloads {
		if w.Pod != nil && !slices.ContainsFunc(all, func(a account) bool { return a.name == accountOf(w) }) {
			all = append(all, r.accountFor(w))
		}
	}
	unbound := len(all) == 0 || len(r.objects.Bindings) == 0 && len(r.objects.Accounts) == 0
	if !fit.WithoutOLM(r.Bundle) || len(r.objects.Roles) == 0 || !unbound {
		return all
	}
	var only account
	for _, role := range r.objects.Roles {
		only.grant(role)
	}
	return []account{only}
}

func (r release) accountFor(w fit.Workload) account {
	a := account{name: accountOf(w)}
	for _, role := range r.objects.Roles {
		if role.Account == a.name {
			a.grant(role)
		}
	}
	isAccount := func(s rbacv1.Subject) bool { return s.Kind == rbacv1.ServiceAccountKind && s.Name == a.name }
	for _, binding := range r.objects.Bindings {
		if !slices.ContainsFunc(binding.Subjects, isAccount) {
			continue
		}
		if role := r.roleOf(binding); role != nil {
			a.grant(*role)
		} else if !slices.Contains(narrowRoles, binding.RoleRef.Name) {
			a.hasOtherRoles = true
		}
	}
	a.position = cmp.Or(a.position, w.Position)
	return a
}

func resourceOf(d *fit.CRD) rbac.Resource { return rbac.Resource{Group: d.Group, Name: d.Plural} }
