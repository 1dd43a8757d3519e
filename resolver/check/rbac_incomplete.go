package check

import (
	"fmt"
	"regexp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/fit"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check/internal/rbac"
)

var rbacIncomplete = &Rule{
	ID:       "rbac-incomplete",
	Severity: Error,
	Doc:      "A release that, installed by itself, lacks permission to list and watch one of its CRDs, or a service account or role that it refers to. An error only where OLM cannot start it.",
	run: func(p *pass) {
		for c := range p.releases() {
			p.checkAccounts(c)
			p.checkRoles(c)
			p.checkOwnResources(c)
		}
	},
}

func (p *pass) reportIncomplete(c *release, severity Severity, at catalog.Position, cause, detail, format string) {
	p.report(observation{severity: severity, pkg: c.Package, bundle: c.Bundle, position: at, cause: cause, detail: detail, say: func(all folded) string {
		return fmt.Sprintf(format, all.bundles(), phrase.And(phrase.Few(all.details(), 4)))
	}})
}

func (p *pass) checkAccounts(c *release) {
	severity := Error
	if fit.WithoutOLM(c.Bundle) { // Its users may have made the account themselves.
		severity = Warning
	}
	for _, w := range c.objects.Workloads {
		if w.Pod != nil && accountOf(w) != "default" && !slices.Contains(c.access.accounts, accountOf(w)) {
			p.reportIncomplete(c, severity, w.Position, "account "+accountOf(w), accountOf(w),
				"A fresh install of %s gets no pods: it runs as the service account %s, and does not create that. Add it, with its permissions.")
		}
	}
}

// providedRole matches the roles that come with Kubernetes or OpenShift.
var providedRole = regexp.MustCompile(`^(system:.*|cluster-admin|admin|edit|view|cluster-reader|cluster-monitoring-view|extension-apiserver-authentication-reader|monitoring-(rules-)?(view|edit))$`)

func (p *pass) checkRoles(c *release) {
	for _, b := range c.access.bindings {
		if ref := b.RoleRef; ref.Name != "" && c.access.named(ref) == nil && !providedRole.MatchString(ref.Name) {
			p.reportIncomplete(c, Warning, b.position, "role "+ref.Name, ref.Kind+" "+ref.Name,
				"A fresh install of %s binds the %s, and does not create that, so the binding grants nothing. Add the role, or remove the binding.")
		}
	}
}

func (p *pass) checkOwnResources(c *release) {
	grantees := c.grantees()
	if len(c.objects.Workloads) == 0 || len(grantees) == 0 || slices.ContainsFunc(grantees, func(g grantee) bool { return g.open }) {
		return
	}
	may := func(r rbac.Resource, verb string) bool {
		return slices.ContainsFunc(grantees, func(g grantee) bool { return g.rules.Allows(r, verb) })
	}
	watches := func(d *fit.CRD) bool { return may(resourceOf(d), "list") && may(resourceOf(d), "watch") }
	definitions := c.objects.CRDs
	// Beside a resource that it does watch, another may be one that it only looks up, or that is for
	// a program which it installs with roles of its own.
	installsRoles := may(rbac.Resource{Group: rbacv1.GroupName, Name: "clusterroles"}, "escalate")
	working := slices.ContainsFunc(definitions, watches)
	for _, d := range definitions {
		if !watches(d) && (!working || !installsRoles && !may(resourceOf(d), "get")) {
			p.reportIncomplete(c, Warning, grantees[0].position, "own", d.Name,
				"The operator of %s may not list and watch its own %s. If it has a controller for that, a fresh install fails to start. Grant get, list and watch.")
		}
	}
}
