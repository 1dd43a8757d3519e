package fit

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmsim/olmsim/catalog/olm"
)

// installedKinds are those that OLM v0 installs from a bundle.
var installedKinds = []string{
	"ClusterServiceVersion", "CustomResourceDefinition", "Subscription",
	"Secret", "ConfigMap", "Service", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding",
	"PodDisruptionBudget", "PriorityClass", "NetworkPolicy", "VerticalPodAutoscaler", "PrometheusRule", "ServiceMonitor",
	"ConsoleYAMLSample", "ConsoleQuickStart", "ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin",
}

// Installs reports whether a generation of OLM installs a bundle's manifests of some kind.
func Installs(kind string, generation olm.Generation) bool {
	return slices.Contains(installedKinds, kind) || generation.AlsoInstalls(kind)
}

func (in *installation) checkKinds() {
	for _, m := range in.bundle.Manifests {
		if !m.Direct && !Installs(m.API.Kind, in.generation) {
			in.found = append(in.found, Obstacle{Kind: in.kind, Fails: true, Name: m.Name, ObjectKind: m.API.Kind, Position: m.Position})
		}
	}
	if !in.generation.InstallsCRDsFirst() {
		in.checkOwnResources()
	}
}

func (in *installation) checkWorkloads() {
	for _, w := range in.Workloads {
		for _, problem := range w.AlwaysRefused() {
			in.refuse(CSVFails, place{objectKind: w.Kind, name: w.Name, position: w.Position}, "%s", problem)
			in.markOmission(w.Omits(problem))
		}
	}
}

// nameRules has the API server's rule for the names of each kind.
var nameRules = map[string]func(string) []string{
	"Service":            validation.IsDNS1123Label,
	"ConfigMap":          validation.IsDNS1123Subdomain,
	"Secret":             validation.IsDNS1123Subdomain,
	"ServiceAccount":     validation.IsDNS1123Subdomain,
	"NetworkPolicy":      validation.IsDNS1123Subdomain,
	"PriorityClass":      validation.IsDNS1123Subdomain,
	"PrometheusRule":     validation.IsDNS1123Subdomain,
	"ServiceMonitor":     validation.IsDNS1123Subdomain,
	"Role":               content.IsPathSegmentName,
	"RoleBinding":        content.IsPathSegmentName,
	"ClusterRole":        content.IsPathSegmentName,
	"ClusterRoleBinding": content.IsPathSegmentName,
}

func (in *installation) checkObjects() {
	for _, m := range in.bundle.Manifests {
		rule := nameRules[m.API.Kind]
		if rule == nil {
			continue
		}
		at := place{m.API.Kind, m.Name, "metadata.name", m.Position}
		if m.Name != "" {
			in.refuseName(PlanFails, at, m.Name, rule(m.Name))
		} else if documentOf(m).Field("metadata").Field("generateName").IsNull() {
			in.refuseOmission(PlanFails, at, "is required")
		}
		in.checkContent(m)
	}
	for _, role := range in.Roles {
		in.checkRole(role)
	}
	for _, binding := range in.Bindings {
		in.checkBinding(binding)
	}
}

func (in *installation) checkRole(role Role) {
	for i, rule := range role.Rules {
		at := place{role.Kind, role.Name, fmt.Sprintf("%s[%d]", role.Field, i), role.Position}
		if role.Name == "" {
			at.objectKind = "ClusterServiceVersion"
		}
		// OLM v1 installs for all namespaces, and so turns a CSV's permissions into a ClusterRole.
		namespaced := role.Kind == "Role" && (role.Name != "" || in.generation.IsNamespaced())
		forURLs := len(rule.NonResourceURLs) > 0
		switch {
		case len(rule.Verbs) == 0:
			in.refuse(PlanFails, at.child("verbs"), "is required")
		case forURLs && namespaced:
			in.refuse(PlanFails, at.child("nonResourceURLs"), "is allowed only in a ClusterRole")
		case forURLs && len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0:
			in.refuse(PlanFails, at.child("nonResourceURLs"), "may not be in one rule with resources")
		case !forURLs && len(rule.APIGroups) == 0:
			in.refuse(PlanFails, at.child("apiGroups"), `is required; the core group is ""`)
		case !forURLs && len(rule.Resources) == 0:
			in.refuse(PlanFails, at.child("resources"), "is required")
		}
	}
}

func (in *installation) checkBinding(binding Binding) {
	at := func(field string) place { return place{binding.Kind, binding.Name, field, binding.Position} }
	clusterWide := binding.Kind == "ClusterRoleBinding"
	switch ref := binding.RoleRef; {
	case ref.Name == "":
		in.refuseOmission(PlanFails, at("roleRef.name"), "is required")
	case ref.Kind != "ClusterRole" && (clusterWide || ref.Kind != "Role"):
		in.refuse(PlanFails, at("roleRef.kind"), "a %s cannot refer to the kind %q", binding.Kind, ref.Kind)
	case ref.APIGroup != "":
		refuseOther(in, PlanFails, at("roleRef.apiGroup"), &ref.APIGroup, rbacv1.GroupName)
	}
	// Tools that apply plain manifests often fill in the namespace.
	needsNamespace := clusterWide && !WithoutOLM(in.bundle)
	for i, subject := range binding.Subjects {
		at := at(fmt.Sprintf("subjects[%d]", i))
		refuseOther(in, PlanFails, at.child("kind"), &subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)
		if subject.Name == "" {
			in.refuseOmission(PlanFails, at.child("name"), "is required")
		}
		if needsNamespace && subject.Kind == rbacv1.ServiceAccountKind && subject.Namespace == "" {
			in.refuse(PlanFails, at.child("namespace"), "is required, and OLM does not fill it in")
		}
	}
}
