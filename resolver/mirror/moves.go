package mirror

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/plan"
)

// A move is a part of a plan that a mirror must not change: a bundle is installed, or a channel changed.
// Approval is not one, since a mirror that lacks a forbidden release has no need to hold it back.
type move struct {
	stage          int
	namespace, pkg string
	kind           plan.Kind
	to             string
}

// movesOf returns a plan's moves in each namespace, in order.
func movesOf(p *plan.Plan) map[string][]move {
	moves := map[string][]move{}
	for _, step := range p.Steps {
		if step.Kind == plan.ChannelChange {
			moves[step.Namespace] = append(moves[step.Namespace], move{step.Stage, step.Namespace, step.Name, step.Kind, step.To})
		}
		if step.Kind != plan.Round {
			continue
		}
		round := group.Map(step.Hops, func(hop plan.Hop) move {
			return move{step.Stage, step.Namespace, hop.Bundle.Package, step.Kind, hop.Bundle.Name}
		})
		slices.SortFunc(round, func(a, b move) int { return cmp.Compare(a.pkg, b.pkg) })
		moves[step.Namespace] = append(moves[step.Namespace], round...)
	}
	return moves
}

// compare reports whether the plan on a mirror is the plan. If it is not, it returns the packages
// at which the two first part in each namespace, of which there may be none.
func compare(whole, mirrored *plan.Plan) (same bool, packages []string) {
	want, got := movesOf(whole), movesOf(mirrored)
	for namespace := range got {
		want[namespace] = slices.Clip(want[namespace])
	}
	for namespace, a := range want {
		b := got[namespace]
		for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
			a, b = a[1:], b[1:]
		}
		for _, rest := range [][]move{a, b} {
			if len(rest) > 0 {
				packages = append(packages, rest[0].pkg)
			}
		}
	}
	slices.Sort(packages)
	asFar := whole.Furthest == mirrored.Furthest && (mirrored.Feasible || !whole.Feasible)
	return len(packages) == 0 && asFar, slices.Compact(packages)
}
