package resolver

import (
	"slices"
	"sort"

	"github.com/olmsim/olmsim/catalog"
)

// A solution is the nodes that OLM picks, and how it came to them.
type solution struct {
	nodes []*node
	// decisions has every choice that was open, in the order in which they were settled.
	decisions     []decision
	chosen, taken map[int]bool // by a node's index, and by a claim's number
	// backtracked is set where a first pick had to be taken back, and strayed where that has led
	// OLM's search past the best solution.
	backtracked, strayed bool
	unmet                []*choice
}

type decision struct {
	*choice
	node *node
	// earlier is set where the node had been picked for another choice already.
	earlier bool
}

// solve returns the best solution when the demands are taken in the given order, or nil.
//
// OLM picks, for each choice, the best candidate with which a solution still exists. Taking the
// best one that clashes with no earlier pick gives the same answer whenever it gets through, and
// for most requests it does. Where it gets stuck, the solver finds the first pick that was wrong
// and the right one in its place, and the search starts again from the picks that are settled.
func (p *problem) solve(demands []*choice) *solution {
	if len(p.faults) > 0 {
		return nil
	}
	var settled []*node
	for {
		s, complete := p.search(demands, settled)
		if s.backtracked = settled != nil; complete {
			return s
		}
		if settled == nil && (slices.ContainsFunc(demands, p.hopeless) || !p.solvable()) {
			return nil
		}
		wrong := len(settled) + sort.Search(len(s.nodes)-len(settled), func(i int) bool { return !p.solvable(s.nodes[:len(settled)+i+1]...) })
		before := slices.Clip(s.nodes[:wrong])
		options := s.decisions[slices.IndexFunc(s.decisions, func(d decision) bool { return d.node == s.nodes[wrong] })].nodes
		right := slices.IndexFunc(options, func(n *node) bool { return !p.barred(n) && p.solvable(append(before, n)...) })
		settled = append(before, options[right])
	}
}

// hopeless spares the solver the usual way to fail: each candidate is barred, or needs what nothing gives.
func (p *problem) hopeless(demand *choice) bool {
	return !slices.ContainsFunc(p.options(demand), func(n *node) bool {
		return !p.barred(n) && !slices.ContainsFunc(n.needs, func(need *choice) bool { return len(need.nodes) == 0 })
	})
}

// search works through OLM's queue of open choices. Its first picks are the settled ones.
func (p *problem) search(demands []*choice, settled []*node) (s *solution, complete bool) {
	s = newSolution()
	// Orphans are in from the start, and their needs queue beside the subscriptions.
	var queue []*choice
	for _, c := range demands {
		if c.subscription != nil {
			queue = append(queue, c)
			continue
		}
		orphan := c.nodes[0]
		if p.barred(orphan) || p.clashes(s, orphan) {
			return s, false
		}
		s.pick(c, orphan)
		queue = append(queue, p.needsOf(orphan)...)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		if c.pool == nil {
			c.pool = &pool{nodes: p.firstOptions(c, s)}
		}
		options := p.options(c)
		if i := slices.IndexFunc(options, s.has); i >= 0 {
			s.decisions = append(s.decisions, decision{c, options[i], true})
			continue
		}
		if len(s.nodes) < len(settled) {
			options = settled[len(s.nodes):]
		}
		i := slices.IndexFunc(options, func(n *node) bool { return !p.barred(n) && !p.clashes(s, n) })
		if i < 0 {
			return s, false
		}
		s.pick(c, options[i])
		queue = append(queue, p.needsOf(options[i])...)
	}
	return s, true
}

func newSolution() *solution {
	const usual = 6
	return &solution{chosen: map[int]bool{}, taken: map[int]bool{}, nodes: make([]*node, 0, usual), decisions: make([]decision, 0, usual)}
}

func (s *solution) has(n *node) bool { return s.chosen[n.index] }

func (p *problem) clashes(s *solution, n *node) bool {
	if n.claimed == nil {
		for c := range n.claims {
			if p.claimNumbers[c] == 0 {
				p.claimNumbers[c] = len(p.claimNumbers) + 1
			}
			n.twice = n.twice || slices.Contains(n.claimed, p.claimNumbers[c])
			n.claimed = append(n.claimed, p.claimNumbers[c])
		}
	}
	return n.twice || slices.ContainsFunc(n.claimed, func(number int) bool { return s.taken[number] })
}

func (s *solution) pick(c *choice, n *node) {
	s.nodes, s.decisions = append(s.nodes, n), append(s.decisions, decision{choice: c, node: n})
	s.chosen[n.index] = true
	for _, number := range n.claimed {
		s.taken[number] = true
	}
}

// brokenPicks returns the faults of the broken packages that the solution takes something from.
func (s *solution) brokenPicks() []catalog.Fault {
	if s == nil {
		return nil
	}
	var faults []catalog.Fault
	for _, n := range s.nodes {
		if n.broken() {
			faults = append(faults, n.pkg.Faults...)
		}
	}
	return faults
}

func (p *problem) step() Step { return p.stepOf(p.answer()) }

func (p *problem) stepOf(s *solution) Step {
	if s == nil || len(s.brokenPicks()) > 0 {
		return Step{}
	}
	subscribed := map[*node]*choice{}
	for _, d := range s.decisions {
		if d.subscription != nil && subscribed[d.node] == nil {
			subscribed[d.node] = d.choice
		}
	}
	picks := make([]Pick, 0, len(s.nodes))
	for _, d := range s.decisions {
		if !d.earlier {
			picks = append(picks, p.pickOf(d, subscribed[d.node]))
		}
	}
	step := solved(picks)
	step.backtracked, step.lapse = s.backtracked, s.lapse()
	return step
}

// pickOf describes a decision. Subscribed is the choice of the subscription that its node meets, or nil.
func (p *problem) pickOf(d decision, subscribed *choice) Pick {
	n := d.node
	pick := Pick{Bundle: n.bundle, Action: Keep, Fit: p.fit(n), home: n.pkg}
	if !n.installed() {
		pick.Action, pick.Catalog, pick.Channel = Install, n.source.Name, n.channel.Name
	}
	if subscribed == nil {
		if pick.Action == Install {
			pick.RequiredBy = d.owner.bundle
		}
		return pick
	}
	sub := subscribed.subscription
	pick.home = p.pkg(sub.Catalog, sub.Package)
	if pick.replacing(sub.Installed); pick.Action == Keep {
		pick.Channel = sub.Channel
	}
	if first := subscribed.nodes[0].bundle; first.Name != n.bundle.Name {
		pick.PassedOver = first
	}
	return pick
}
