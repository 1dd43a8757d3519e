package solve

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/solve/replay"
)

const (
	// replayOrders is how many of OLM's random orders are tried.
	replayOrders = 24
	// varyingOrders is how many are tried for another answer, which one order in ten may give.
	varyingOrders = 96
	// maxReplayedNodes is the size past which OLM's search is not retraced.
	maxReplayedNodes = 1000
)

// answer returns the best solution, unless OLM's search misses it whatever order it takes.
// Only stock OLM's answer can leave a choice unmet, and only if every order does.
func (p *problem) answer() *solution {
	best := p.best(p.demands)
	if best == nil || !best.backtracked {
		return best
	}
	var whole, withUnmet *solution
	capped := p.retrace(replayOrders, func(s *solution) bool {
		switch {
		case slices.Equal(s.sortedNodes(), best.sortedNodes()):
			whole = best
			return false
		case len(s.unmet) == 0:
			whole = cmp.Or(whole, s)
		case p.Stock:
			withUnmet = cmp.Or(withUnmet, s)
		}
		return true
	})
	answer := cmp.Or(whole, withUnmet, best)
	answer.notRetraced = capped
	return answer
}

func (s *solution) sortedNodes() []*node {
	return slices.SortedFunc(slices.Values(s.nodes), func(a, b *node) int { return a.number - b.number })
}

// retrace yields the solutions that OLM's own search comes to, in several orders.
// It reports whether a limit on size or effort has ended that early.
func (p *problem) retrace(orders uint64, yield func(*solution) bool) (capped bool) {
	if len(p.nodes) > maxReplayedNodes {
		return true
	}
	flat, numbers := p.flatten()
	for seed := range orders {
		answer, end := replay.Run(p.ctx, flat, seed)
		if end != replay.Answered {
			return end == replay.Capped
		}
		if !yield(p.solutionOf(answer, numbers)) {
			break
		}
	}
	return false
}

func numbersOf(nodes []*node) []int { return group.Map(nodes, func(n *node) int { return n.number }) }

// flatten gives the constraints the form in which OLM's search gets them, and returns each choice's number there.
func (p *problem) flatten() (*replay.Instance, map[*choice]int) {
	flat := &replay.Instance{Needs: make([][]int, len(p.nodes))}
	numbers := map[*choice]int{}
	add := func(c *choice) int {
		numbers[c] = len(flat.Choices)
		flat.Choices = append(flat.Choices, numbersOf(p.options(c)))
		return numbers[c]
	}
	// OLM is told of required packages and APIs twice, and starts afresh the second time.
	repeated := make([][]int, len(p.nodes))

	for c := range p.constraints {
		switch c.kind {
		case demanded:
			if c.choice.Subscription != nil {
				flat.Demands = append(flat.Demands, add(c.choice))
			} else {
				flat.Fixed = append(flat.Fixed, c.choice.nodes[0].number)
			}
		case needed:
			n := c.node.number
			flat.Needs[n] = append(flat.Needs[n], add(c.choice))
			if kind := c.choice.requirement.Kind; kind == catalog.RequiresAPI || kind == catalog.RequiresPackage {
				repeated[n] = append(repeated[n], numbers[c.choice])
			}
		case unfit, deprecated:
			flat.Barred = append(flat.Barred, c.node.number)
		case onePerPackage, oneOwner:
			byIdentifier := slices.SortedStableFunc(slices.Values(c.claimants), compareIdentifiers)
			flat.Exclusive = append(flat.Exclusive, numbersOf(byIdentifier))
		}
	}
	flat.Barred = slices.Compact(flat.Barred)
	for n := range flat.Needs {
		flat.Needs[n] = append(flat.Needs[n], repeated[n]...)
	}
	return flat, numbers
}

// compareIdentifiers orders nodes as OLM's names for them do.
func compareIdentifiers(a, b *node) int {
	identifier := func(n *node) string {
		switch {
		case n.Installed():
			return "@existing/" + n.Bundle.Name
		case n.Broken():
			return n.Catalog.Name + "//" + n.Bundle.Name
		}
		return n.Catalog.Name + "/" + n.Channel.Name + "/" + n.Bundle.Name
	}
	return cmp.Compare(identifier(a), identifier(b))
}

// solutionOf gives each node that OLM's search has picked the choice that it meets.
func (p *problem) solutionOf(answer replay.Answer, numbers map[*choice]int) *solution {
	s := newSolution()
	s.backtracked, s.suboptimal = true, true
	for queue := slices.Clone(p.demands); len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		i := slices.IndexFunc(c.nodes, func(n *node) bool { return answer.Chosen[n.number] })
		if i < 0 {
			s.unmet = append(s.unmet, c)
			continue
		}
		n := c.nodes[i]
		if number, known := numbers[c]; known {
			if picked, ok := answer.For[number]; ok {
				n = p.nodes[picked]
			}
		}
		if s.has(n) {
			s.decisions = append(s.decisions, decision{choice: c, node: n, earlier: true})
			continue
		}
		p.pick(s, c, n)
		queue = append(queue, n.needs...)
	}
	return s
}
