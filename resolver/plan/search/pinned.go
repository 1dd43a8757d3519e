package search

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
)

// A pinnedGroup is an operator, and those whose minors its releases dictate. By a change of channel
// alone a follower can gain a patch at most, so otherwise the group changes channels as one.
type pinnedGroup struct {
	leader    Operator
	followers []Operator
}

// pinnedGroups puts each operator of a situation in a group, most often of its own.
func (s *pathSearch) pinnedGroups(at *situation) []pinnedGroup {
	// An edit finds its operator by package, so a second Subscription to one is left as it is.
	packages := group.Distinct(group.Map(at.operators, func(o Operator) string { return o.Package }))
	followersOf := func(pkg string) []string {
		leader := Find(at.operators, pkg)
		return group.Filter(packages, func(other string) bool { return other != pkg && s.leads(*leader, *Find(at.operators, other)) })
	}
	var led []string
	for _, pkg := range packages {
		led = append(led, followersOf(pkg)...)
	}

	var groups []pinnedGroup
	var placed []string
	// Where operators pin each other in a circle, the first of them leads.
	leadersFirst := append(group.Filter(packages, func(pkg string) bool { return !slices.Contains(led, pkg) }), packages...)
	for _, pkg := range leadersFirst {
		if slices.Contains(placed, pkg) {
			continue
		}
		all := index.Closure([]string{pkg}, followersOf)
		placed = append(placed, all...)
		operators := group.Map(all, func(name string) Operator { return *Find(at.operators, name) })
		groups = append(groups, pinnedGroup{leader: operators[0], followers: operators[1:]})
	}
	return groups
}

func (s *pathSearch) leads(leader, follower Operator) bool {
	if leader.Installed == nil || follower.Installed == nil {
		return false
	}
	required := slices.ContainsFunc(leader.Installed.Requirements, func(r *catalog.Requirement) bool { return r.Passes(follower.Installed) })
	return required && (s.loosely || s.alwaysPins(leader.Package, follower.Package))
}

// alwaysPins reports whether each release of one package, from the installed one on, requires a single minor of another.
func (p *part) alwaysPins(leader, follower string) bool {
	key := [2]string{leader, follower}
	if known, ok := p.pins[key]; ok {
		return known
	}
	releases, providers := p.All.Bundles(leader), p.All.Bundles(follower)
	if first := Find(p.start.operators, leader); first != nil && first.Installed != nil {
		releases = append(group.Filter(releases, func(b *catalog.Bundle) bool { return b.Version.GTE(first.Installed.Version) }), first.Installed)
	}
	pins := func(r *catalog.Requirement) bool {
		if r.Package != follower {
			return false
		}
		passing := group.Filter(providers, r.Passes)
		return !slices.ContainsFunc(passing, func(b *catalog.Bundle) bool { return !sameMinor(b, passing[0]) })
	}
	p.pins[key] = !slices.ContainsFunc(releases, func(b *catalog.Bundle) bool { return !slices.ContainsFunc(b.Requirements, pins) })
	return p.pins[key]
}

func sameMinor(a, b *catalog.Bundle) bool {
	return a.Version.Major == b.Version.Major && a.Version.Minor == b.Version.Minor
}

// patchMoves returns the changes of channel that give a follower a patch which its own channel lacks.
func (s *pathSearch) patchMoves(n *node, follower Operator) []editOption {
	e := s.Stages[n.at.stage]
	isNewPatch := func(b *catalog.Bundle) bool {
		onOwn := slices.ContainsFunc(e.Orders(follower.Selection), func(own *index.Order) bool { return own.Entry(b.Name) != nil })
		return b != follower.Installed && sameMinor(b, follower.Installed) && !onOwn
	}
	return group.Filter(s.ownMoves(n, follower), func(move editOption) bool {
		return s.firstMeeting(n.at.stage, follower.On(move.edits[0].Channel), isNewPatch) != nil
	})
}

// groupMoves completes a change of the leader's channel, which may be empty, with those that its followers
// then need. There is a move for each bundle that the leader can go to.
func (s *pathSearch) groupMoves(at *situation, g pinnedGroup, own editOption) []editOption {
	if len(g.followers) == 0 {
		return []editOption{own}
	}
	leader := g.leader
	if len(own.edits) > 0 {
		leader = leader.On(own.edits[0].Channel)
	}
	var moves []editOption
	add := func(bundle *catalog.Bundle) {
		move, possible := s.follow(at, g, leader, bundle)
		// The leader changes last, so that OLM offers nothing until the whole group is ready.
		move = editOption{append(move.edits, own.edits...), move.cost.plus(own.cost)}
		known := slices.ContainsFunc(moves, func(other editOption) bool { return slices.Equal(other.edits, move.edits) })
		if possible && len(move.edits) > 0 && !known {
			moves = append(moves, move)
		}
	}
	for _, order := range s.Stages[at.stage].Orders(leader.Selection) {
		for _, entry := range order.Successors(leader.Installed) {
			add(entry.Bundle)
		}
	}
	if len(moves) == 0 || len(own.edits) == 0 {
		add(leader.Installed)
	}
	return moves
}

// follow returns the changes of channel with which each follower can meet the requirements of a leader's bundle.
func (s *pathSearch) follow(at *situation, g pinnedGroup, leader Operator, bundle *catalog.Bundle) (move editOption, possible bool) {
	requirements := slices.Clone(bundle.Requirements)
	for _, follower := range g.followers { // Each comes after the one that pins it.
		own := group.Filter(requirements, func(r *catalog.Requirement) bool { return r.Package == follower.Package })
		meets := func(b *catalog.Bundle) bool {
			return !slices.ContainsFunc(own, func(r *catalog.Requirement) bool { return !r.Passes(b) })
		}
		channel, next := s.channelFor(at.stage, follower, leader.Channel(), meets)
		if next == nil {
			return move, false
		}
		requirements = append(requirements, next.Requirements...)
		if channel != nil {
			change := s.change(at, follower, *channel)
			move = editOption{append(move.edits, change.edits...), move.cost.plus(change.cost)}
		}
	}
	return move, true
}

// channelFor returns the best channel on which a follower has or gets a bundle that it needs, and that bundle.
// The channel is nil if that is its own. The bundle is nil if there is none.
func (s *pathSearch) channelFor(stage int, o Operator, leaderChannel string, meets func(*catalog.Bundle) bool) (best *channelOption, next *catalog.Bundle) {
	bestScore := -1
	consider := func(on Operator, option *channelOption) {
		score := 0
		lasts := stage == s.target || len(s.Stages[stage+1].Orders(on.Selection)) > 0
		matches := on.Channel() == leaderChannel
		// Where the leader does not dictate the version, a channel of the same name is the best guess.
		for _, merit := range []bool{lasts, matches && s.loosely, option == nil, matches, option != nil && !option.parks} {
			score = 2*score + int(oneIf(merit))
		}
		if score <= bestScore {
			return
		}
		if found := s.firstMeeting(stage, on, meets); found != nil {
			best, next, bestScore = option, found, score
		}
	}
	consider(o, nil)
	options := s.channelOptions(stage, o)
	for i := range options {
		if options[i].Name != o.Channel() && s.mayChange(o) {
			consider(o.On(options[i].Name), &options[i])
		}
	}
	return best, next
}

// firstMeeting returns the best bundle that meets a test among those that an operator can have after a round, or nil.
func (s *pathSearch) firstMeeting(stage int, o Operator, meets func(*catalog.Bundle) bool) *catalog.Bundle {
	orders := s.Stages[stage].Orders(o.Selection)
	for _, order := range orders {
		for _, entry := range order.Successors(o.Installed) {
			if meets(entry.Bundle) {
				return entry.Bundle
			}
		}
	}
	if len(orders) > 0 && meets(o.Installed) {
		return o.Installed
	}
	return nil
}
