package plan

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver"
)

// terms are what a search may resort to.
type terms struct {
	target int
	// holds allows leaving a sound round untaken, and pinning an older bundle.
	holds bool
	// tolerateFrom is the first stage that may end with a resolution that fails.
	tolerateFrom int
	// partial allows an end with something not installed.
	partial bool
}

// best returns the path to a stage that keeps the unit resolvable for longest; among those, one that
// holds nothing back if there is one; and among those, one with the fewest changes of channel.
func (u *unit) best(target int) (found path, proved bool) {
	proved = true
	try := func(t terms) bool {
		s := u.newSearch(t)
		end := s.run()
		if proved = proved && s.budget > 0; end != nil {
			found = end.path()
		}
		return end != nil
	}
	if !try(terms{target: target, holds: true}) {
		return nil, proved
	}
	for from := target + 1; target > 0 && from > found.failsFrom(); from-- {
		try(terms{target: target, holds: true, tolerateFrom: from})
	}
	if target > 0 && found[len(found)-1].held {
		try(terms{target: target, tolerateFrom: found.failsFrom()})
	}
	return found, proved
}

// settle returns the path of rounds alone, wherever it ends.
func (u *unit) settle() path { return u.newSearch(terms{holds: true, partial: true}).run().path() }

// A search is A* on the number of changes of channel. Among equals it goes depth first, in the order
// in which a person would try things.
//
// Most operators are in nobody's way, and trying their channels would only multiply the states. So
// a change is tried only where the member's own estimate calls for it, or its group is a suspect:
// one that has been seen to stop a round or a cluster upgrade.
type search struct {
	*unit
	terms
	estimates map[spot]int
	suspects  map[string]bool
	// budget is how many more states may be left by other means than the round on offer.
	budget int
}

// searchBudget is shared out among the members, since each makes every resolution slower.
const searchBudget = 60_000

func (u *unit) newSearch(t terms) *search {
	return &search{u, t, map[spot]int{}, map[string]bool{}, searchBudget / max(len(u.start.members), 1)}
}

func (s *search) run() *node {
	for stage := range s.target {
		if slices.ContainsFunc(s.base.Orphans, func(b *catalog.Bundle) bool { return s.bar(stage, b) != "" }) {
			return nil
		}
	}
	var best *node
	for {
		known := len(s.suspects)
		if end := s.explore(); end != nil {
			best = end
		}
		if len(s.suspects) == known || s.budget <= 0 || best != nil && best.changes == s.remaining(s.start) {
			return best
		}
	}
}

func (s *search) explore() *node {
	var stacks [][]*node // by the number of changes that a plan through the node has at least
	push := func(n *node, least int) {
		if left := s.remaining(n.state); left != never {
			total := max(n.changes+left, least)
			stacks = append(stacks, make([][]*node, max(total+1-len(stacks), 0))...)
			stacks[total] = append(stacks[total], n)
		}
	}
	push(&node{state: s.start, unit: s.unit}, 0)
	fewest := map[string]int{}
	for level := 0; level < len(stacks); level++ {
		for previous := (*node)(nil); len(stacks[level]) > 0 && s.budget > 0; {
			n := stacks[level][len(stacks[level])-1]
			stacks[level] = stacks[level][:len(stacks[level])-1]
			key := s.key(n.state)
			if changes, seen := fewest[key]; seen && changes <= n.changes {
				continue
			}
			// The first run of rounds is as long as the channels are, and costs nothing.
			if fewest[key] = n.changes; n.parent != previous || level > 0 && s.remaining(s.start) < level {
				s.budget--
			}
			next, done := s.expand(n)
			if done {
				return n
			}
			for _, each := range slices.Backward(next) {
				push(each, level)
			}
			previous = n
		}
	}
	return nil
}

// expand returns the nodes that follow one, the most natural first, or that the plan ends there.
func (s *search) expand(n *node) (next []*node, done bool) {
	o := s.offer(n.state)
	s.suspect(n, o)
	looping := o.open() && n.loops(o)
	takeable := o.open() && !looping
	canLeave := (o.Satisfiable || n.stage >= s.tolerateFrom) && (s.holds || !o.open())
	if n.stage == s.target && canLeave && !takeable && (s.partial || !slices.ContainsFunc(n.members, func(m member) bool { return m.installed == nil })) {
		return nil, true
	}
	var upgrade []*node
	if n.stage < s.target && canLeave && !slices.ContainsFunc(n.members, func(m member) bool { return s.bar(n.stage, m.installed) != "" }) {
		upgrade = append(upgrade, n.then(ClusterUpgrade, state{n.stage + 1, n.members}))
		upgrade[0].held = n.held || o.open()
	}
	switch {
	case s.partial:
		return []*node{n.then(Round, o.to)}, false
	case !takeable:
		return slices.Concat(upgrade, s.retune(n), s.repin(n, o)), false
	case slices.ContainsFunc(o.changes, func(p resolver.Pick) bool { return p.From == nil }):
		return slices.Concat([]*node{n.then(Round, o.to)}, s.retune(n), s.repin(n, o), upgrade), false
	}
	return slices.Concat([]*node{n.then(Round, o.to)}, s.retune(n), upgrade, s.repin(n, o)), false
}

func (s *search) suspect(n *node, o *offer) {
	for _, r := range o.refusals {
		s.suspects[s.related.group(r.Bundle.Package)] = true
	}
	for _, dependency := range o.to.members[len(n.members):] {
		if s.estimate(spot{n.stage, dependency}) > 0 {
			s.suspects[s.related.group(dependency.pkg)] = true
		}
	}
	for i, m := range n.members {
		switch {
		case !o.Satisfiable && (s.related.bound[m.pkg] || !s.offerAlone(n.stage, m).Satisfiable),
			n.stage < s.target && s.bar(n.stage, m.installed) != "",
			s.worsens(n, o, i):
			s.suspects[s.related.group(m.pkg)] = true
		}
	}
}

// worsens reports whether the round on offer takes a member further from the target.
func (s *search) worsens(n *node, o *offer, i int) bool {
	return s.estimate(spot{n.stage, o.to.members[i]}) > s.estimate(spot{n.stage, n.members[i]})
}

func (s *search) retune(n *node) []*node {
	var next []*node
	for i, m := range n.members {
		own, suspect := s.estimate(spot{n.stage, m}), s.suspects[s.related.group(m.pkg)]
		if s.target == 0 || own == 0 && !suspect {
			continue
		}
		for _, r := range s.retunings(n.stage, m) {
			if (s.holds || !r.parks) && (suspect || s.estimate(spot{n.stage, r.member}) < own) {
				changed := n.then(ChannelChange, n.with(i, r.member))
				changed.changed, changed.changes, changed.held = i, n.changes+1, n.held || r.parks
				next = append(next, changed)
			}
		}
	}
	return next
}

func (s *search) repin(n *node, o *offer) []*node {
	var next []*node
	for i, m := range n.members {
		if !s.holds || len(o.changes) == 0 || !s.suspects[s.related.group(m.pkg)] {
			continue
		}
		for _, pinned := range s.pinnings(n.stage, m) {
			changed := n.then(Setting, n.with(i, pinned))
			changed.changed, changed.held = i, true
			next = append(next, changed)
		}
	}
	return next
}
