package solve

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
)

// Trace is how OLM v0 comes to its answer. It takes further questions about the same problem.
type Trace struct {
	// Decisions is in the order in which OLM makes them. It is empty if there is no solution.
	Decisions []Decision
	// Missed has the picks of the best solution, where OLM's search ends at another.
	Missed []index.Offer

	problem *problem
}

// Decision is a choice, and how it is met.
type Decision struct {
	Choice
	// Options is best first.
	Options []index.Offer
	Picked  index.Offer
	// Earlier is set where that had been picked for another choice already.
	Earlier bool
}

// Trace solves a request for OLM v0, and keeps the working.
func (s *Solver) Trace(req Request) *Trace {
	p := s.newProblem(req)
	t := &Trace{problem: p}
	answer := p.answer()
	if answer == nil {
		return t
	}
	for _, d := range answer.decisions {
		t.Decisions = append(t.Decisions, Decision{Choice: d.public(), Options: offersOf(d.nodes), Picked: d.node.Offer, Earlier: d.earlier})
	}
	if answer.suboptimal {
		t.Missed = offersOf(p.best(p.demands).nodes)
	}
	return t
}

func offersOf(nodes []*node) []index.Offer {
	return group.Map(nodes, func(n *node) index.Offer { return n.Offer })
}

func (t *Trace) nodesOf(offers []index.Offer) []*node {
	return group.Map(offers, t.problem.nodeOf)
}

// IsCandidate reports whether the request reaches a bundle of a catalog at all.
func (t *Trace) IsCandidate(b *catalog.Bundle) bool {
	return slices.ContainsFunc(t.problem.nodes, func(n *node) bool { return n.Bundle == b && !n.Installed() })
}

// MetByCluster reports whether a requirement needs no bundle, because the cluster serves its API.
func (t *Trace) MetByCluster(r *catalog.Requirement) bool { return t.problem.metByCluster(r) }

// Possible reports whether some solution holds all of these options.
func (t *Trace) Possible(offers ...index.Offer) bool { return t.problem.solvable(t.nodesOf(offers)...) }

// Conflict says why no solution holds all of these options.
func (t *Trace) Conflict(offers ...index.Offer) *Conflict {
	supposed := t.nodesOf(offers)
	conflict := t.problem.describe(t.problem.conflict(supposed...))
	conflict.Supposed = inAnyChannel(supposed)
	return conflict
}
