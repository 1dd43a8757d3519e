package resolver

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/internal/explain"
	"github.com/olmsim/olmsim/resolver/internal/olmv1"
)

// The reasons that lie in the catalogs, not in the cluster alone.
const (
	RequiredAPI     cluster.Code = "required-api"
	RequiredPackage cluster.Code = "required-package"
	Constraint      cluster.Code = "constraint"
	Deprecated      cluster.Code = "deprecated"
	InvalidCatalog  cluster.Code = "invalid-catalog"
)

func codeOf(r *catalog.Requirement) cluster.Code {
	switch r.Kind {
	case catalog.RequiresAPI:
		return RequiredAPI
	case catalog.RequiresPackage:
		return RequiredPackage
	default:
		return Constraint
	}
}

// ObstaclesV1 returns every reason why OLM v1 cannot put a bundle to work on a cluster, which may be nil.
func ObstaclesV1(b *catalog.Bundle, c *cluster.Cluster) []cluster.Reason {
	reasons := c.Fit(b).Reasons
	for _, r := range b.Requirements {
		if r.Kind != catalog.RequiresLabel {
			reasons = append(reasons, cluster.Reason{Code: codeOf(r), Message: fmt.Sprintf("needs %s, and OLM v1 installs no dependencies", r)})
		}
	}
	return append(reasons, olmv1.Refusals(b)...)
}

// Obstacles returns every reason why a subscription that starts with an entry of a catalog's channel
// has no solution in an empty namespace of a cluster, which may be nil. The package must not be broken.
func (r *Resolver) Obstacles(catalogName, channel string, b *catalog.Bundle, c *cluster.Cluster) []cluster.Reason {
	sub := cluster.Subscription{Catalog: catalogName, Package: b.Package, Channel: channel, StartingCSV: b.Name}
	req := Request{Cluster: c, Subscriptions: []Subscription{{Subscription: sub}}}
	p := r.pose(req)
	reasons := slices.Clip(p.fit(p.demands[0].nodes[0]).Reasons)
	if b.Prohibited {
		reasons = append(reasons, cluster.Reason{Code: Deprecated, Message: explain.Deprecated})
	}
	if p.demands[0].nodes[0].pardoned = true; p.shortcut() != nil {
		return reasons
	}
	p = r.newProblem(req)
	n := p.demands[0].nodes[0]
	n.pardoned = true
	return append(reasons, p.obstaclesOf(n)...)
}

// obstaclesOf judges the needs of the one node that the problem demands, first together and then
// one at a time.
func (p *problem) obstaclesOf(n *node) []cluster.Reason {
	s := p.solve(p.demands)
	if faults := slices.Concat(p.faults, s.brokenPicks()); len(faults) > 0 {
		return []cluster.Reason{{Code: InvalidCatalog, Message: "runs into a fault: " + faults[0].Error()}}
	}
	if s != nil {
		return nil
	}
	var reasons []cluster.Reason
	needs := n.needs
	n.needs, p.encoding = nil, nil
	if p.solve(p.demands) == nil {
		return []cluster.Reason{{Code: InvalidCatalog, Message: "lists one API twice, which OLM counts as two owners"}}
	}
	for _, need := range needs {
		if n.needs, p.encoding = []*choice{need}, nil; p.solve(p.demands) == nil {
			reasons = append(reasons, cluster.Reason{Code: codeOf(need.requirement), Message: p.unmet(need)})
		}
	}
	if len(reasons) > 0 {
		return slices.Compact(reasons)
	}
	var all []string
	for _, need := range needs {
		all = append(all, need.requirement.String())
	}
	return []cluster.Reason{{Code: codeOf(needs[0].requirement), Message: fmt.Sprintf("needs %s, which cannot all be met at once", phrase.And(all))}}
}

// unmet says in one predicate why a need cannot be met.
func (p *problem) unmet(need *choice) string {
	r := need.requirement
	text := "needs " + r.String()
	if r.FailureMessage != "" {
		text += ` (it says: "` + phrase.OneLine(r.FailureMessage) + `")`
	}
	if len(need.nodes) == 0 {
		return text + ", " + explain.Unmet(p.catalogs, explain.Need{Requirement: r, Unoffered: need.unoffered})
	}
	best := need.nodes[0]
	cause := "cannot be installed with it"
	if unfit := p.unfit(best); len(unfit) > 0 {
		cause = unfit[0].Message
	} else if best.bundle.Prohibited {
		cause = explain.Deprecated
	}
	lead := "no provider can be installed: "
	if len(offers(need.nodes)) == 1 {
		lead = ""
	}
	return fmt.Sprintf("%s, and %s%s %s", text, lead, explain.Name(best.bundle), cause)
}
