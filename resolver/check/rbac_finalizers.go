package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check/internal/rbac"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
)

var rbacFinalizers = &Rule{
	ID:       "rbac-finalizers",
	Severity: finding.Warning,
	Doc: "An operator that may create objects, but not update the finalizers of its own resource. " +
		"It fails where owner references are enforced, as on OpenShift.",
	needs:      []*need{needsManifests},
	perRelease: true,
	run: func(p *pass) {
		for r := range p.releases() {
			accounts := r.accounts()
			for _, a := range accounts {
				if !a.hasOtherRoles {
					p.checkFinalizers(r, a, r.reconciledBy(a, len(accounts) == 1))
				}
			}
		}
	},
}

func (p *pass) checkFinalizers(r release, a account, own []rbac.Resource) {
	if !createsChildren(a, own) {
		return
	}
	for _, resource := range own {
		finalizers := resource.Sub("finalizers")
		if a.rules.Allows(finalizers, "update") {
			continue
		}
		p.report(observation{
			bundle: r.Bundle, position: a.position, lasting: true,
			detail: fmt.Sprintf("{apiGroups: [%s], resources: [%s], verbs: [update]}", finalizers.Group, finalizers.Name),
			message: func(all summary) string {
				return fmt.Sprintf("The operator of %s may create objects, but not update the finalizers of its own resources. "+
					`If it makes one of those their owner, it fails on OpenShift with "cannot set blockOwnerDeletion". Add the %s %s.`,
					all.bundles(), phrase.Agree(len(all.detailList()), "rule", "rules"), all.details(4))
			},
		})
	}
}

// platformGroup matches the API groups that an operator uses and does not define.
var platformGroup = regexp.MustCompile(`^[^.]*$|(^|\.)(k8s\.io|openshift\.io|coreos\.com)$`)

// reconciledBy returns the resources whose controller an account seems to run. Only an operator's code could tell for sure.
func (r release) reconciledBy(a account, isOnlyAccount bool) []rbac.Resource {
	var own []rbac.Resource
	for _, d := range r.objects.CRDs {
		if isOnlyAccount || a.rules.Allows(resourceOf(d), "watch") {
			own = append(own, resourceOf(d))
		}
	}
	if len(r.objects.CRDCopies) == 0 && fit.WithoutOLM(r.Bundle) {
		for resource := range a.rules.All() {
			resource.Name, _, _ = strings.Cut(resource.Name, "/")
			if resource.Name != "*" && !platformGroup.MatchString(resource.Group) {
				own = append(own, resource)
			}
		}
		own = group.Distinct(own)
	}

	// A controller writes the status of its resource. If it may do so for some, the others are only data.
	written := slices.DeleteFunc(slices.Clone(own), func(resource rbac.Resource) bool {
		return !a.rules.Allows(resource.Sub("status"), "update", "patch") && !a.rules.Allows(resource.Sub("finalizers"), "update")
	})
	if len(written) > 0 {
		return written
	}
	return own
}

// neverOwned are what an operator creates for its own ends, not for a custom resource.
var neverOwned = []string{"events", "leases", "tokenreviews", "subjectaccessreviews", "selfsubjectaccessreviews", "localsubjectaccessreviews"}

func createsChildren(a account, own []rbac.Resource) bool {
	for resource, verb := range a.rules.All() {
		creates := verb == "create" || verb == "*"
		isSubresource := strings.Contains(resource.Name, "/")
		if creates && !isSubresource && !slices.Contains(neverOwned, resource.Name) && !slices.Contains(own, resource) {
			return true
		}
	}
	return false
}
