package wording

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording/explain"
)

// The codes of the reasons that lie in the catalogs, and not in the cluster alone.
const (
	RequiredAPI     cluster.Code = "required-api"
	RequiredPackage cluster.Code = "required-package"
	Constraint      cluster.Code = "constraint"
	Deprecated      cluster.Code = "deprecated"
	InvalidCatalog  cluster.Code = "invalid-catalog"
)

// reasonFor returns a reason that lies in a requirement.
func reasonFor(r *catalog.Requirement, message string) cluster.Reason {
	return cluster.Reason{Code: codeOf(r), Message: message, Detail: reason.Detail{Wants: r.String()}}
}

func codeOf(r *catalog.Requirement) cluster.Code {
	switch r.Kind {
	case catalog.RequiresAPI:
		return RequiredAPI
	case catalog.RequiresPackage:
		return RequiredPackage
	}
	return Constraint
}

// Obstacles words each of a bundle's obstacles as a reason. The catalogs are those that were searched.
func Obstacles(o solve.Obstacles, catalogs []*catalog.Catalog) []cluster.Reason {
	reasons := slices.Clip(o.Unfit)
	add := func(code cluster.Code, message string) {
		reasons = append(reasons, cluster.Reason{Code: code, Message: message})
	}
	if o.Deprecated {
		add(Deprecated, explain.Deprecated)
	}
	if o.Fault != nil {
		add(InvalidCatalog, "runs into a fault: "+o.Fault.Error())
	}
	if o.RepeatsAPI {
		add(InvalidCatalog, "lists one API twice, which OLM counts as two owners")
	}
	for _, need := range o.Unmet {
		if r := need.Requirement; r.Kind == catalog.RequiresAPI && len(need.Providers)+len(need.Unoffered) == 0 {
			detail := reason.Detail{Kind: reason.NoProvider, API: r.API}
			reasons = append(reasons, cluster.Reason{Code: RequiredAPI, Message: detail.String(), Detail: detail})
		} else {
			reasons = append(reasons, reasonFor(r, unmet(need, catalogs)))
		}
	}
	if len(o.Clashing) > 0 {
		all := phrase.And(group.Map(o.Clashing, (*catalog.Requirement).String))
		reasons = append(reasons, reasonFor(o.Clashing[0], fmt.Sprintf("needs %s, which cannot all be met at once", all)))
	}
	return group.Distinct(reasons)
}

func unmet(need solve.UnmetNeed, catalogs []*catalog.Catalog) string {
	r := need.Requirement
	text := "needs " + r.String()
	if r.FailureMessage != "" {
		text += ` (it says: "` + phrase.OneLine(r.FailureMessage) + `")`
	}
	if len(need.Providers) == 0 {
		return text + ", " + explain.Unmet(catalogs, need.Need)
	}
	cause := "cannot be installed with it"
	if bar := need.BestIsBarred; bar != nil && len(bar.Reasons) > 0 {
		cause = bar.Reasons[0].Message
	} else if bar != nil {
		cause = explain.Deprecated
	}
	lead := phrase.If(len(need.Providers) > 1, "no provider can be installed: ")
	return fmt.Sprintf("%s, and %s%s %s", text, lead, explain.Name(need.Providers[0].Bundle), cause)
}

// WebhooksUnknown continues a sentence that starts with a bundle of which fit.MayRefuseV1 holds.
const WebhooksUnknown = "may have webhooks, which OLM v1 refuses before OpenShift 4.21; the catalog does not say, and --bundles or --pull would"

// ObstaclesV1 words every reason why OLM v1 cannot put a bundle to work on a cluster, which may be nil.
func ObstaclesV1(b *catalog.Bundle, c *cluster.Cluster) []cluster.Reason {
	reasons := c.Fit(b).Reasons
	for _, r := range solve.RefusedRequirements(b) {
		reasons = append(reasons, reasonFor(r, fmt.Sprintf("needs %s, and OLM v1 installs no dependencies", r)))
	}
	return append(reasons, fit.RefusalsV1(b, c)...)
}
