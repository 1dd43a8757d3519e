// Package solve answers what OLM picks in one namespace, and which constraints conflict if it can
// pick nothing.
//
// For OLM v0 that is a SAT problem:
//
//   - problem.go gathers the candidates that a request can reach;
//   - constraints.go states what a solution must obey, and formula.go hands that to gini;
//   - search.go picks among the solutions in OLM's order of preference;
//   - conflict.go finds a minimal conflict where there is no solution.
//
// Those files are the definition. The greedy search and the fast path (fast.go) only save time.
// In a few problems OLM's own search misses the best solution (retrace.go), or depends on chance
// (varies.go). OLM v1 needs no solver (v1.go).
//
// Nothing in it is promised.
package solve

import (
	"context"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Solver answers requests over a set of catalogs. It belongs to one goroutine, but many Solvers
// can share an Index.
type Solver struct {
	*index.Index
	// Granted, if set, names the requirements that count as met by a catalog that was not given.
	Granted func(*catalog.Requirement) bool
	// NoShortcuts turns off all that only saves time, so that gini makes every decision.
	NoShortcuts bool

	ctx          context.Context
	bundles      map[*catalog.Bundle]*bundleFacts
	claimNumbers map[Claim]int
	preferred    map[preferredKey]*index.Offer
	faultyOrders map[*index.Order]bool
	passages     map[passageKey]*passage
}

// New returns a Solver. Once ctx ends, its methods leave the enclosing interrupt.Run.
func New(ctx context.Context, x *index.Index) *Solver {
	return &Solver{
		Index:        x,
		ctx:          ctx,
		bundles:      map[*catalog.Bundle]*bundleFacts{},
		claimNumbers: map[Claim]int{},
		preferred:    map[preferredKey]*index.Offer{},
		faultyOrders: map[*index.Order]bool{},
		passages:     map[passageKey]*passage{},
	}
}

// Step returns what is present after one resolution.
func (s *Solver) Step(req Request) Step {
	interrupt.Check(s.ctx)
	if req.OLM.UsesExtensions() {
		return s.stepV1(req)
	}
	p := s.poseFirstChoice(req)
	if p == nil {
		p = s.pose(req)
	}
	if found := p.fastPath(); found != nil {
		return p.stepOf(found)
	}
	p = s.newProblem(req)
	return p.stepOf(p.answer())
}

// bundleFacts is what the solver has worked out about a bundle.
type bundleFacts struct {
	// claims has the number of each of the bundle's claims. It is nil until that is needed.
	claims []int
	// claimsTwice is set if the bundle repeats a claim, and so conflicts with itself.
	claimsTwice bool

	// fit is the verdict of fitOn, the cluster that was last asked about.
	fit   cluster.Fit
	fitOn *cluster.Cluster
}

func (s *Solver) factsOf(b *catalog.Bundle) *bundleFacts {
	facts := s.bundles[b]
	if facts == nil {
		facts = &bundleFacts{}
		s.bundles[b] = facts
	}
	return facts
}

// Fit is Cluster.Fit with a memory, and with the rule for releases that are only passed through (see judge).
func (s *Solver) Fit(c *cluster.Cluster, b *catalog.Bundle) cluster.Fit {
	if c == nil {
		return cluster.Fit{}
	}
	facts := s.factsOf(b)
	if facts.fitOn != c {
		facts.fit, facts.fitOn = s.judge(c, b), c
	}
	return facts.fit
}
