package check

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmsim/olmsim/resolver/finding"
)

var bindingNamespaceFixed = &Rule{
	ID:       "binding-namespace-fixed",
	Severity: finding.Warning,
	Doc: "A binding in a bundle that names a namespace for one of the bundle's own service accounts. OLM does not rewrite it. " +
		"A note where that is the namespace that the CSV suggests.",
	needs:      []*need{needsManifests},
	perRelease: true,
	run: func(p *pass) {
		for r := range p.wholeBundles() {
			p.checkBindingNamespaces(r)
		}
	},
}

func (p *pass) checkBindingNamespaces(r release) {
	suggested := r.objects.CSV.Metadata.Annotations["operatorframework.io/suggested-namespace"]
	for _, binding := range r.objects.Bindings {
		for _, s := range binding.Subjects {
			if s.Kind != rbacv1.ServiceAccountKind || s.Namespace == "" || !slices.Contains(r.objects.Accounts, s.Name) {
				continue
			}
			o := observation{bundle: r.Bundle, position: binding.Position, cause: s.Namespace, detail: binding.Kind + " " + binding.Name}
			o.message = func(all summary) string {
				return fmt.Sprintf("In %s, the %s names the namespace %s for the bundle's own service account. Installed anywhere else, "+
					"that account gets nothing from it. Move the rules to the CSV's permissions or clusterPermissions.", all.bundles(), all.details(3), s.Namespace)
			}
			if s.Namespace == suggested {
				o.severity, o.quiet = finding.Note, true
			}
			p.report(o)
		}
	}
}
