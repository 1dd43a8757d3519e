package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/fit"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check/internal/rbac"
)

var rbacFinalizers = &Rule{
	ID:       "rbac-finalizers",
	Severity: Warning,
	Doc:      "An operator that may create objects, but not update the finalizers of its own resource. It fails where owner references are enforced, as on OpenShift.",
	run: func(p *pass) {
		for c := range p.releases() {
			grantees := c.grantees()
			for _, g := range grantees {
				if g.open {
					continue
				}
				own := c.reconciledBy(g, len(grantees) == 1)
				lacking := slices.DeleteFunc(slices.Clone(own), func(r rbac.Resource) bool { return g.rules.Allows(r.Sub("finalizers"), "update") })
				if len(lacking) == 0 || !createsChildren(g, own) {
					continue
				}
				var rules []string
				for _, ofGroup := range group.By(lacking, func(r rbac.Resource) string { return r.Group }) {
					names := group.Map(ofGroup, func(r rbac.Resource) string { return r.Sub("finalizers").Name })
					rules = append(rules, fmt.Sprintf("{apiGroups: [%s], resources: [%s], verbs: [update]}", ofGroup[0].Group, strings.Join(names, ", ")))
				}
				p.report(observation{pkg: c.Package, bundle: c.Bundle, position: g.position, cause: phrase.And(rules), say: func(all folded) string {
					return fmt.Sprintf("The operator of %s may create objects, but not update the finalizers of its own resources. If it makes one of those their owner, "+
						"it fails on OpenShift with \"cannot set blockOwnerDeletion\". Add the %s %s.", all.bundles(), phrase.Agree(len(rules), "rule", "rules"), phrase.And(rules))
				}})
			}
		}
	},
}

// platformGroup matches the API groups that an operator uses and does not define.
var platformGroup = regexp.MustCompile(`^[^.]*$|(^|\.)(k8s\.io|openshift\.io|coreos\.com)$`)

// reconciledBy returns the resources whose controller a grantee seems to run. Only an operator's
// code could tell for sure.
func (c *release) reconciledBy(g grantee, alone bool) []rbac.Resource {
	var own []rbac.Resource
	for _, d := range c.objects.CRDs {
		if alone || g.rules.Allows(resourceOf(d), "watch") {
			own = append(own, resourceOf(d))
		}
	}
	if len(c.objects.CRDCopies) == 0 && fit.WithoutOLM(c.Bundle) {
		for r := range g.rules.All() {
			if r.Name, _, _ = strings.Cut(r.Name, "/"); r.Name != "*" && !platformGroup.MatchString(r.Group) {
				own = append(own, r)
			}
		}
		own = group.Distinct(own)
	}
	// A controller writes the status of its resource. Where rules tell any apart, the others are data.
	tended := slices.DeleteFunc(slices.Clone(own), func(r rbac.Resource) bool {
		return !g.rules.Allows(r.Sub("status"), "update", "patch") && !g.rules.Allows(r.Sub("finalizers"), "update")
	})
	if len(tended) > 0 {
		return tended
	}
	return own
}

// neverOwned are what an operator creates for its own ends, not for a custom resource.
var neverOwned = []string{"events", "leases", "tokenreviews", "subjectaccessreviews", "selfsubjectaccessreviews", "localsubjectaccessreviews"}

func createsChildren(g grantee, own []rbac.Resource) bool {
	for r, verb := range g.rules.All() {
		if (verb == "create" || verb == "*") && !strings.Contains(r.Name, "/") && !slices.Contains(neverOwned, r.Name) && !slices.Contains(own, r) {
			return true
		}
	}
	return false
}
