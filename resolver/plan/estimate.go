package plan

import (
	"math"
	"slices"

	"github.com/olmsim/olmsim/internal/solve"
)

// never is the estimate where there is no way.
const never = math.MaxInt32

// A spot is one member at one stage.
type spot struct {
	stage int
	member
}

// estimate returns the fewest changes of channel that a member needs if the others are never in its
// way. That is exact for one that stands alone, and never too high.
func (s *search) estimate(start spot) int {
	if known, ok := s.estimates[start]; ok {
		return known
	}
	seen := map[spot]bool{}
	for changes, open := 0, []spot{start}; len(open) > 0; changes++ {
		var layer []spot
		for len(open) > 0 {
			at := open[len(open)-1]
			if open = open[:len(open)-1]; seen[at] || s.estimates[at] == never {
				continue
			}
			onward, canLeave := s.onward(at)
			if canLeave && at.stage == s.target && (at.installed != nil || s.partial) {
				s.estimates[start] = changes
				return changes
			}
			seen[at], layer, open = true, append(layer, at), append(open, onward...)
			if canLeave && at.stage < s.target && s.bar(at.stage, at.installed) == "" {
				open = append(open, spot{at.stage + 1, at.member})
			}
		}
		for _, at := range layer {
			for _, r := range s.retunings(at.stage, at.member) {
				if s.holds || !r.parks {
					open = append(open, spot{at.stage, r.member})
				}
			}
		}
	}
	for at := range seen {
		s.estimates[at] = never
	}
	return never
}

// onward returns where a member can get to on its channel without a cluster upgrade, and whether
// the stage may end with it where it is.
func (s *search) onward(at spot) (next []spot, canLeave bool) {
	if s.related.bound[at.pkg] {
		return s.anyEdge(at), len(s.channelsOf(at.stage, at.member)) > 0 || at.stage >= s.tolerateFrom
	}
	if s.holds {
		for _, m := range s.pinnings(at.stage, at.member) {
			next = append(next, spot{at.stage, m})
		}
	}
	o := s.offerAlone(at.stage, at.member)
	if o.open() {
		next = append(next, spot{at.stage, o.to.members[0]})
	}
	return next, (o.Satisfiable || at.stage >= s.tolerateFrom) && (s.holds || !o.open())
}

// anyEdge returns every move that dependencies might lead OLM to make.
func (s *search) anyEdge(at spot) []spot {
	var next []spot
	for _, c := range s.channelsOf(at.stage, at.member) {
		entries := c.Entries
		if at.installed != nil {
			entries = s.targets(c)
		}
		for _, e := range slices.Backward(entries) {
			if at.installed != nil && e.EdgeFrom(at.installed) == "" {
				continue
			}
			if fit := s.clusters[at.stage].Fit(e.Bundle); len(fit.Reasons) == 0 || solve.OnlyAboveLimit(fit) {
				moved := at
				moved.installed, moved.pin = e.Bundle, ""
				next = append(next, moved)
			}
		}
	}
	return next
}

// remaining adds up the estimates of a state's members.
func (s *search) remaining(at state) int {
	sum := 0
	for _, m := range at.members {
		sum = min(sum+s.estimate(spot{at.stage, m}), never)
	}
	return sum
}
