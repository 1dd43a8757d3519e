package solve

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Obstacles is all that keeps one bundle out of an empty namespace.
type Obstacles struct {
	// Unfit is the cluster's verdict on the bundle itself.
	Unfit      []cluster.Reason
	Deprecated bool

	// At most one of the remaining fields is set.

	// Fault is one that resolution runs into.
	Fault *catalog.Fault
	// RepeatsAPI is set for a bundle that lists an API twice.
	RepeatsAPI bool
	// Unmet has the needs that cannot be met even one at a time.
	Unmet []UnmetNeed
	// Clashing has all the requirements, where each can be met but not all at once.
	Clashing []*catalog.Requirement
}

// UnmetNeed is a need of which no provider can be installed.
type UnmetNeed struct {
	Need
	// BestIsBarred says what rules out the first provider by itself. It is nil if nothing does.
	BestIsBarred *Bar
}

// Obstacles judges a subscription that starts with a bundle of a channel, on a cluster that may be
// nil. The package must not be broken.
func (s *Solver) Obstacles(catalogName, channel string, b *catalog.Bundle, c *cluster.Cluster) Obstacles {
	found := Obstacles{Unfit: s.Fit(c, b).Reasons, Deprecated: b.Prohibited}
	sub := cluster.Subscription{Catalog: catalogName, Package: b.Package, Channel: channel, StartingCSV: b.Name}
	req := Request{Cluster: c, Subscriptions: []Subscription{{Subscription: sub}}}
	if s.solvesFast(req, b) {
		return found
	}

	p := s.newProblem(req)
	n := p.demands[0].nodes[0]
	n.ignoreOwnFit = true
	solution := p.best(p.demands)
	if faults := slices.Concat(p.faults, solution.brokenPicks()); len(faults) > 0 {
		found.Fault = &faults[0]
	} else if solution == nil {
		p.blameNeeds(n, &found)
	}
	return found
}

// blameNeeds tries the needs of the one node that the problem demands, one at a time.
func (p *problem) blameNeeds(n *node, found *Obstacles) {
	needs := n.needs
	solvableWith := func(some ...*choice) bool {
		n.needs, p.formula = some, nil
		return p.best(p.demands) != nil
	}
	if !solvableWith() {
		found.RepeatsAPI = true
		return
	}
	for _, need := range needs {
		if solvableWith(need) {
			continue
		}
		unmet := UnmetNeed{Need: p.describeNeed(need)}
		if len(need.nodes) > 0 && p.barred(need.nodes[0]) {
			unmet.BestIsBarred = &Bar{Offer: need.nodes[0].anyChannel(), Reasons: p.unfit(need.nodes[0])}
		}
		found.Unmet = append(found.Unmet, unmet)
	}
	if len(found.Unmet) == 0 {
		for _, need := range needs {
			found.Clashing = append(found.Clashing, need.requirement)
		}
	}
}
