package search

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Move is some edits, then a round, or either alone.
type Move struct {
	Edits []Edit
	Round bool
	// Packages has those that the round changes. Under OLM v1 the other extensions stay as they are.
	Packages []string
}

// A node is a situation, and how it was reached.
type node struct {
	// at is nil for an edit whose outcome has not been needed yet.
	at     *situation
	parent *node
	// move is zero for a cluster upgrade.
	move Move
	cost cost

	// rounds counts those of this stage. Rested is set once the part has been quiet in this stage.
	rounds int
	rested bool
	// descended is set once a round of this stage has led to no higher version, so that there may be a loop.
	descended bool
}

// A task is something to do with a node, once nothing cheaper is left.
type task struct {
	*node
	do action
}

type action int

const (
	visit action = iota
	// branch adds the ways on that most paths never need.
	branch
	finish
)

// A pathSearch is Dijkstra's algorithm over the situations of one part.
type pathSearch struct {
	*part
	target int
	limits []roundLimit
	// loosely lets every dependency follow its dependent, as only a pinned one must.
	loosely bool

	queue   queue[task]
	visited map[visitKey]bool
	// budget is how many more edits may be tried.
	budget int
}

type visitKey struct {
	at     *situation
	rounds int
	rested bool
}

// editBudget returns how many edits one search may try. Each operator makes every resolution
// slower, and it less likely that more tries would bring the search to its end.
func editBudget(operators int) int { return max(100_000/max(operators*operators, 1), 1000) }

// shortest returns the end of the best path to a stage, or nil if there is none.
func (p *part) shortest(target int, limits []roundLimit) *node {
	var best *node
	for _, loosely := range []bool{false, true} {
		s := &pathSearch{part: p, target: target, limits: limits, loosely: loosely, visited: map[visitKey]bool{}}
		s.budget = editBudget(len(p.start.operators))
		if end := s.run(); end != nil && (best == nil || end.cost.compare(best.cost) < 0) {
			best = end
		}
		if s.budget >= 0 {
			break
		}
		p.Incomplete = true
	}
	return best
}

func (s *pathSearch) run() *node {
	s.add(&node{at: s.start})
	for !s.queue.empty() {
		switch t := s.queue.take(); t.do {
		case visit:
			s.visit(t.node)
		case branch:
			s.branch(t.node)
		case finish:
			return t.node
		}
	}
	return nil
}

func (s *pathSearch) add(n *node) { s.queue.add(task{n, visit}, n.cost) }

func (s *pathSearch) visit(n *node) {
	if n.at == nil {
		if s.budget--; s.budget < 0 {
			return
		}
		n.at = s.situation(n.parent.at.stage, Edited(n.parent.at.state, s.name, n.move.Edits...))
	}
	o := s.offerAt(n.at)
	n.rested = n.rested || o.quiet()
	key := visitKey{at: n.at}
	if s.limits[n.at.stage] != noLimit {
		key.rounds, key.rested = n.rounds, n.rested
	}
	if s.visited[key] {
		return
	}
	s.visited[key] = true

	s.queue.add(task{n, branch}, n.cost.plus(cost{edits: 1}))
	if s.mayTakeRound(n) {
		s.takeRound(n)
	}
	if !s.mustTakeRound(n) {
		s.leaveStage(n)
	}
}

func (s *pathSearch) branch(n *node) {
	if s.mustTakeRound(n) && n.at.stage < s.target {
		s.leaveStage(n)
	}
	if o := s.offerAt(n.at); o.frozen || o.unstoppable {
		return
	}
	for _, option := range slices.Backward(slices.Concat(s.channelMoves(n), s.pinMoves(n.at))) {
		next := *n
		next.at, next.parent, next.move, next.cost = nil, n, Move{Edits: option.edits}, n.cost.plus(option.cost)
		s.add(&next)
	}
}

func (s *pathSearch) mayTakeRound(n *node) bool {
	return s.offerAt(n.at).next != nil && n.rounds < s.limits[n.at.stage].most && !s.loops(n)
}

// mustTakeRound reports whether to leave the stage would be to hold a round back.
func (s *pathSearch) mustTakeRound(n *node) bool { return s.mayTakeRound(n) && s.due(n.at) }

// loops reports whether the round on offer leads back to where the path has been in this stage.
func (s *pathSearch) loops(n *node) bool {
	o := s.offerAt(n.at)
	if !n.descended && !slices.ContainsFunc(o.picks, descends) {
		return false
	}
	standing := Standing(o.next.operators)
	for earlier := n; earlier != nil && earlier.at.stage == n.at.stage; earlier = earlier.parent {
		if Standing(earlier.at.operators) == standing {
			return true
		}
	}
	return false
}

func descends(p solve.Pick) bool {
	return p.From != nil && catalog.CompareBundles(p.Bundle, p.From) <= 0
}

func (s *pathSearch) takeRound(n *node) {
	o := s.offerAt(n.at)
	next := *n
	next.at, next.parent, next.cost = o.next, n, n.cost.plus(cost{rounds: 1, late: int32(n.at.stage)})
	next.move = Move{Edits: o.pins, Round: true, Packages: []string{o.picks[0].Bundle.Package}}
	next.rounds++
	next.descended = n.descended || slices.ContainsFunc(o.picks, descends)
	s.add(&next)
}

// leaveStage upgrades the cluster, or on the last stage ends the path.
func (s *pathSearch) leaveStage(n *node) {
	at, o := n.at, s.offerAt(n.at)
	tooFewRounds := !n.rested && n.rounds < s.limits[at.stage].least
	if tooFewRounds || o.unstoppable && at != s.start {
		return
	}
	total := n.cost.plus(cost{unresolved: s.failure(at), heldBack: oneIf(s.mustTakeRound(n)) + s.idle(at), unsupported: s.unsupported(at)})
	if at.stage == s.target {
		end := *n
		end.cost = total.plus(cost{unmet: s.unmet(at)})
		if s.allFit(at) {
			s.queue.add(task{&end, finish}, end.cost)
		}
		return
	}
	if next := s.afterUpgrade(at); next != nil {
		s.add(&node{at: next, parent: n, cost: total.plus(cost{interrupted: s.failure(next), unsupported: s.unsupported(next)})})
	}
}

// failure is 1 if the part does not resolve. Where every path fails, that would only make the search try them all.
func (s *pathSearch) failure(at *situation) int32 {
	if o := s.offerAt(at); o.resolves || o.frozen {
		return 0
	}
	packageGone := func(o Operator) bool { return len(s.Stages[at.stage].Listings(o.Selection)) == 0 }
	return oneIf(!slices.ContainsFunc(s.start.operators, packageGone))
}

// idle counts the operators that wait to be installed, or that a change of channel has left with no edge to follow.
func (s *pathSearch) idle(at *situation) (count int32) {
	e := s.Stages[at.stage]
	for _, o := range at.operators {
		if o.Installed == nil {
			count += 2 // That is worse than a pin, and holding back the round after it.
		} else if first := Find(s.start.operators, o.Package); first != nil && first.Channel() != o.Channel() {
			count += oneIf(e.Strands(o.Selection, o.Installed))
		}
	}
	return count
}

func (s *pathSearch) unsupported(at *situation) (count int32) {
	for _, o := range at.operators {
		count += oneIf(o.Installed != nil && s.Support.Of(o.Installed, s.Stages[at.stage].Version).Unsupported())
	}
	return count
}

func (s *pathSearch) unmet(at *situation) (count int32) {
	for _, o := range at.operators {
		wanted := s.Wishes[Subject{s.name, o.Package}].Channel
		reasons, requirements := s.RefusedByV1(s.name, at.stage, o)
		count += oneIf(o.Installed == nil) + oneIf(wanted != "" && wanted != o.Channel()) + oneIf(len(reasons)+len(requirements) > 0)
	}
	return count
}
