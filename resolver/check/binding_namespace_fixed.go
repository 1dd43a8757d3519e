package check

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var bindingNamespaceFixed = &Rule{
	ID:       "binding-namespace-fixed",
	Severity: finding.Warning,
	Doc: "A binding in a bundle that names a namespace for one of the bundle's own service accounts. OLM does not rewrite it. " +
		"A note where that is the namespace that the CSV suggests, or else the default one.",
	needs:      []*need{needsManifests},
	perRelease: true,
	run: func(p *pass) {
		for r := range p.wholeBundles() {
			p.checkBindingNamespaces(r)
		}
	},
}

// defaultNamespaces are where OLM and OpenShift put an operator for all namespaces, unless users choose another.
var defaultNamespaces = []string{"operators", "openshift-operators"}

func (p *pass) checkBindingNamespaces(r release) {
	suggested := r.objects.CSV.Metadata.Annotations["operatorframework.io/suggested-namespace"]
	isUsual := func(namespace string) bool {
		return namespace == suggested || suggested == "" && slices.Contains(defaultNamespaces, namespace)
	}
	for _, binding := range r.objects.Bindings {
		own := group.Filter(binding.Subjects, func(s rbacv1.Subject) bool {
			return s.Kind == rbacv1.ServiceAccountKind && slices.Contains(r.objects.Accounts, s.Name)
		})
		namespaces := group.Distinct(group.Map(own, func(s rbacv1.Subject) string { return s.Namespace }))
		if len(namespaces) == 0 || slices.Contains(namespaces, "") {
			continue
		}
		where := phrase.Or(namespaces)
		o := observation{bundle: r.Bundle, position: binding.Position, cause: where, detail: binding.Kind + " " + binding.Name}
		o.message = func(all summary) string {
			return fmt.Sprintf("Unless it is installed in the namespace %s, the service account of %s gets nothing from the %s. "+
				"Move the rules to the CSV's permissions or clusterPermissions.", where, all.bundles(), all.details(3))
		}
		if slices.ContainsFunc(namespaces, isUsual) {
			o.severity = finding.Note
		}
		p.report(o)
	}
}
