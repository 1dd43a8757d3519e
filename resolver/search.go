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
	decisions []decision
	chosen    map[*node]bool
	taken     map[claim]*node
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
		if settled == nil && !p.solvable() {
			return nil
		}
		wrong := len(settled) + sort.Search(len(s.nodes)-len(settled), func(i int) bool { return !p.solvable(s.nodes[:len(settled)+i+1]...) })
		before := slices.Clip(s.nodes[:wrong])
		options := s.decisions[slices.IndexFunc(s.decisions, func(d decision) bool { return d.node == s.nodes[wrong] })].nodes
		right := slices.IndexFunc(options, func(n *node) bool { return !p.barred(n) && p.solvable(append(before, n)...) })
		settled = append(before, options[right])
	}
}

// search works through OLM's queue of open choices. Its first picks are the settled ones.
func (p *problem) search(demands []*choice, settled []*node) (s *solution, complete bool) {
	s = &solution{chosen: map[*node]bool{}, taken: map[claim]*node{}}
	// Orphans are in from the start, and their needs queue beside the subscriptions.
	var queue []*choice
	for _, c := range demands {
		if c.subscription != nil {
			queue = append(queue, c)
			continue
		}
		orphan := c.nodes[0]
		if p.barred(orphan) || s.clashes(orphan) {
			return s, false
		}
		s.pick(c, orphan)
		queue = append(queue, orphan.needs...)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		c, options := queue[0], p.options(queue[0])
		if i := slices.IndexFunc(options, func(n *node) bool { return s.chosen[n] }); i >= 0 {
			s.decisions = append(s.decisions, decision{c, options[i], true})
			continue
		}
		if len(s.nodes) < len(settled) {
			options = settled[len(s.nodes):]
		}
		i := slices.IndexFunc(options, func(n *node) bool { return !p.barred(n) && !s.clashes(n) })
		if i < 0 {
			return s, false
		}
		s.pick(c, options[i])
		queue = append(queue, options[i].needs...)
	}
	return s, true
}

func (s *solution) clashes(n *node) bool {
	own := map[claim]bool{}
	for c := range n.claims {
		if s.taken[c] != nil || own[c] {
			return true
		}
		own[c] = true
	}
	return false
}

func (s *solution) pick(c *choice, n *node) {
	s.nodes, s.chosen[n] = append(s.nodes, n), true
	s.decisions = append(s.decisions, decision{choice: c, node: n})
	for each := range n.claims {
		s.taken[each] = n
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
	var picks []Pick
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
