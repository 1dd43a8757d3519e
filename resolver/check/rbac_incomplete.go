package check

import (
	"fmt"
	"regexp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmsim/olmsim/resolver/check/internal/rbac"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
)

var rbacIncomplete = &Rule{
	ID:       "rbac-incomplete",
	Severity: finding.Error,
	Doc: "A release that, installed by itself, lacks permission to list and watch one of its CRDs, " +
		"or a service account or role that it refers to. An error only where OLM cannot start it.",
	needs:      []*need{needsManifests},
	perRelease: true,
	run: func(p *pass) {
		for r := range p.releases() {
			p.checkAccounts(r)
			p.checkRoles(r)
			p.checkOwnResources(r)
		}
	},
}

// listingMessage words a finding by a format that takes its bundles and its details.
func listingMessage(format string) func(summary) string {
	return func(all summary) string { return fmt.Sprintf(format, all.bundles(), all.details(4)) }
}

func (p *pass) checkAccounts(r release) {
	const format = "A fresh install of %s gets no pods: it runs as the service account %s, and does not create that. Add it, with its permissions."
	severity := finding.Error
	if fit.WithoutOLM(r.Bundle) { // Its users may have made the account themselves.
		severity = finding.Warning
	}
	for _, w := range r.objects.Workloads {
		if w.Pod == nil {
			continue
		}
		if name := accountOf(w); name != "default" && !slices.Contains(r.objects.Accounts, name) {
			p.report(observation{severity: severity, bundle: r.Bundle, position: w.Position, cause: "account", detail: name, message: listingMessage(format)})
		}
	}
}

// providedRole matches the roles that come with Kubernetes or OpenShift.
var providedRole = regexp.MustCompile(`^(system:.*|cluster-admin|admin|edit|view|cluster-reader|cluster-monitoring-view|` +
	`extension-apiserver-authentication-reader|monitoring-(rules-)?(view|edit))$`)

func (p *pass) checkRoles(r release) {
	const format = "A fresh install of %s binds the %s, and does not create that, so the binding grants nothing. Add the role, or remove the binding."
	for _, binding := range r.objects.Bindings {
		if name := binding.RoleRef.Name; name == "" || r.roleOf(binding) != nil || providedRole.MatchString(name) {
			continue
		}
		p.report(observation{
			severity: finding.Warning, bundle: r.Bundle, position: binding.Position,
			lasting: true, cause: "role", detail: binding.Role(), message: listingMessage(format),
		})
	}
}

func (p *pass) checkOwnResources(r release) {
	const format = "The operator of %s may not list and watch its own %s. " +
		"If it has a controller for that, a fresh install fails to start. Grant get, list and watch."
	accounts := r.accounts()
	hasOtherRoles := slices.ContainsFunc(accounts, func(a account) bool { return a.hasOtherRoles })
	if len(r.objects.Workloads) == 0 || len(accounts) == 0 || hasOtherRoles {
		return
	}
	may := func(resource rbac.Resource, verb string) bool {
		return slices.ContainsFunc(accounts, func(a account) bool { return a.rules.Allows(resource, verb) })
	}
	watches := func(d *fit.CRD) bool { return may(resourceOf(d), "list") && may(resourceOf(d), "watch") }
	watchesSome := slices.ContainsFunc(r.objects.CRDs, watches)
	installsRoles := may(rbac.Resource{Group: rbacv1.GroupName, Name: "clusterroles"}, "escalate")
	for _, d := range r.objects.CRDs {
		// Beside a resource that it does watch, another may be one that it only looks up,
		// or one for a program that it installs with roles of its own.
		needsNoWatch := watchesSome && (installsRoles || may(resourceOf(d), "get"))
		if watches(d) || needsNoWatch {
			continue
		}
		p.report(observation{
			severity: finding.Warning, bundle: r.Bundle, position: accounts[0].position,
			lasting: true, cause: "own resource", detail: d.Name, message: listingMessage(format),
		})
	}
}
