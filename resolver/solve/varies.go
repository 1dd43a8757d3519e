package solve

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
)

// maxPermutedDemands is the number of demands up to which every order of them is tried.
const maxPermutedDemands = 5

// Varies reports whether chance can give OLM another answer than step, which is that of the request.
// OLM takes the subscriptions in a random order.
func (s *Solver) Varies(req Request, step Step) bool {
	several := len(req.Subscriptions)+len(req.Orphans) > 1
	if !req.OLM.ResolvesTogether() || !step.Satisfiable || !several && !step.Backtracked {
		return false
	}
	p := s.newProblem(req)
	best := p.best(p.demands)
	if best.backtracked {
		differs := false
		p.retrace(varyingOrders, func(other *solution) bool {
			differs = !p.stepOf(other).Equal(step)
			return !differs
		})
		if differs {
			return true
		}
	}
	if !several || !p.contested(best) {
		return false
	}
	return slices.ContainsFunc(p.independentDemands(), func(demands []*choice) bool {
		return len(demands) > 1 && p.only(demands...).orderMatters()
	})
}

// independentDemands splits the demands into groups that have no bearing on each other.
func (p *problem) independentDemands() [][]*choice {
	var related group.Partition[*node]
	joined := map[*pool]bool{}
	joinPool := func(n *node, c *choice) {
		for _, other := range c.nodes {
			related.Join(n, other)
			if joined[c.pool] {
				break // Its nodes are in one group already.
			}
		}
		joined[c.pool] = true
	}
	for c := range p.constraints {
		switch c.kind {
		case demanded:
			joinPool(c.choice.nodes[0], c.choice)
		case needed:
			joinPool(c.node, c.choice)
		case onePerPackage, oneOwner:
			for _, n := range c.claimants {
				related.Join(c.claimants[0], n)
			}
		}
	}
	return group.By(p.demands, func(c *choice) *node { return related.Root(c.nodes[0]) })
}

// orderMatters tries every order of up to maxPermutedDemands demands. Of more, it tries each one
// first and each one last.
func (p *problem) orderMatters() bool {
	first := p.best(p.demands)
	if !p.contested(first) {
		return false
	}
	answer := p.stepOf(first)
	differs := func(order []*choice) bool {
		interrupt.Check(p.ctx)
		return !p.stepOf(p.best(order)).Equal(answer)
	}
	if len(p.demands) <= maxPermutedDemands {
		return anyPermutation(slices.Clone(p.demands), 0, differs)
	}
	for i := range p.demands {
		one, rest := p.demands[i:i+1], slices.Concat(p.demands[:i], p.demands[i+1:])
		if differs(slices.Concat(one, rest)) || differs(slices.Concat(rest, one)) {
			return true
		}
	}
	return false
}

// contested reports whether order could matter. It cannot where every choice has got its best
// candidate, and no other pick would have met it.
func (p *problem) contested(s *solution) bool {
	allowed := func(n *node) bool { return !p.barred(n) }
	return slices.ContainsFunc(s.decisions, func(d decision) bool {
		i := slices.Index(d.nodes, d.node)
		better, worse := d.nodes[:i], d.nodes[i+1:]
		return cmp.Or(slices.ContainsFunc(better, allowed), slices.ContainsFunc(worse, s.has))
	})
}

func anyPermutation(order []*choice, from int, test func([]*choice) bool) bool {
	if from == len(order) {
		return test(order)
	}
	for i := from; i < len(order); i++ {
		order[from], order[i] = order[i], order[from]
		found := anyPermutation(order, from+1, test)
		order[from], order[i] = order[i], order[from]
		if found {
			return true
		}
	}
	return false
}
