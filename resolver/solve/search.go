package solve

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// A solution is the nodes that OLM picks, and how it came to them.
type solution struct {
	nodes []*node
	// decisions has every choice that was open, in the order in which they were settled.
	decisions []decision
	// picked is by a node's number, and claimed by a claim's.
	picked, claimed map[int]bool

	// backtracked is set where OLM has to take a pick back.
	backtracked bool
	// suboptimal is set where that has led its search past the best solution. It may then leave choices unmet.
	suboptimal  bool
	unmet       []*choice
	notRetraced bool
}

type decision struct {
	*choice
	node *node
	// earlier is set where the node had been picked for another choice already.
	earlier bool
}

// best returns the best solution when the demands are taken in the given order, or nil.
// OLM picks, for each choice, the best candidate with which a solution still exists.
func (p *problem) best(demands []*choice) *solution {
	if len(p.faults) > 0 {
		return nil
	}
	if !p.NoShortcuts {
		return p.bestByGreed(demands)
	}
	if !p.solvable() {
		return nil
	}
	found, _ := p.search(demands, func(s *solution, n *node) bool {
		if p.solvable(append(slices.Clip(s.nodes), n)...) {
			return true
		}
		// OLM tries a candidate that clashes with nothing so far, and learns only later that it will not do.
		s.backtracked = s.backtracked || p.compatible(s, n)
		return false
	})
	return found
}

// search works through OLM's queue of open choices, and picks for each the first candidate that
// admits accepts. It stops, incomplete, at a choice for which there is none.
func (p *problem) search(demands []*choice, admits func(*solution, *node) bool) (s *solution, complete bool) {
	s = newSolution()
	// Orphans are in from the start, and their needs queue beside the subscriptions.
	var queue []*choice
	for _, c := range demands {
		if c.Subscription != nil {
			queue = append(queue, c)
			continue
		}
		orphan := c.nodes[0]
		if !admits(s, orphan) {
			return s, false
		}
		p.pick(s, c, orphan)
		queue = append(queue, p.needsOf(orphan)...)
	}

	for ; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		if c.pool == nil {
			c.pool = &pool{nodes: p.preferredProviders(c, s)}
		}
		options := p.options(c)
		if i := slices.IndexFunc(options, s.has); i >= 0 {
			s.decisions = append(s.decisions, decision{choice: c, node: options[i], earlier: true})
			continue
		}
		i := slices.IndexFunc(options, func(n *node) bool { return admits(s, n) })
		if i < 0 {
			return s, false
		}
		p.pick(s, c, options[i])
		queue = append(queue, p.needsOf(options[i])...)
	}
	return s, true
}

func newSolution() *solution {
	const usual = 6
	return &solution{
		nodes:     make([]*node, 0, usual),
		decisions: make([]decision, 0, usual),
		picked:    map[int]bool{},
		claimed:   map[int]bool{},
	}
}

func (s *solution) has(n *node) bool { return s.picked[n.number] }

func (p *problem) pick(s *solution, c *choice, n *node) {
	s.nodes = append(s.nodes, n)
	s.decisions = append(s.decisions, decision{choice: c, node: n})
	s.picked[n.number] = true
	for _, claim := range p.numberedClaims(n).claims {
		s.claimed[claim] = true
	}
}

// compatible reports whether a node is not barred, and claims nothing that a pick has claimed.
func (p *problem) compatible(s *solution, n *node) bool {
	if p.barred(n) {
		return false
	}
	facts := p.numberedClaims(n)
	return !facts.claimsTwice && !slices.ContainsFunc(facts.claims, func(claim int) bool { return s.claimed[claim] })
}

// brokenPicks returns the faults of the broken packages that the solution, which may be nil, takes something from.
func (s *solution) brokenPicks() []catalog.Fault {
	if s == nil {
		return nil
	}
	var faults []catalog.Fault
	for _, n := range s.nodes {
		if n.Broken() {
			faults = append(faults, n.Package.Faults...)
		}
	}
	return faults
}
