package plan

import (
	"slices"
)

// A node is a state, and how it was reached.
type node struct {
	state
	unit   *unit
	parent *node
	// move is Round, ChannelChange, ClusterUpgrade, or Setting for a pin. The last two that change
	// a member have its index.
	move    Kind
	changed int
	// changes counts the changes of channel so far, and held is whether anything was held back.
	changes int
	held    bool
	// stuck is set where the round that led here has failed.
	stuck bool
}

// A path is a unit's nodes from its start on.
type path []*node

func (n *node) path() path {
	var p path
	for ; n != nil; n = n.parent {
		p = append(p, n)
	}
	slices.Reverse(p)
	return p
}

func (n *node) then(move Kind, to state) *node {
	return &node{state: to, unit: n.unit, parent: n, move: move, changes: n.changes, held: n.held}
}

// loops reports whether a round leads back to where the unit has been at this stage.
func (n *node) loops(o *offer) bool {
	alike := func(a, b member) bool {
		return a.channel == b.channel && a.installed != nil && b.installed != nil && a.installed.Name == b.installed.Name
	}
	for at := n; at != nil && at.stage == n.stage; at = at.parent {
		if slices.EqualFunc(at.members, o.to.members, alike) {
			return true
		}
	}
	return false
}

// failsFrom returns the first stage that ends with a resolution that fails, or one past the last.
func (p path) failsFrom() int {
	for _, n := range p.stageEnds() {
		if !n.unit.offer(n.state).Satisfiable {
			return n.stage
		}
	}
	return p[len(p)-1].stage + 1
}

func (p path) stageEnds() []*node {
	var ends []*node
	for i, n := range p {
		if i+1 == len(p) || p[i+1].move == ClusterUpgrade {
			ends = append(ends, n)
		}
	}
	return ends
}
