package resolver

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/internal/group"
)

// exhaustiveDemands is the number of demands up to which every order of them is tried.
const exhaustiveDemands = 5

// varies reports whether chance can give OLM another answer to a problem that has one.
func (p *problem) varies() bool {
	best := p.solve(p.demands)
	if best.backtracked {
		answer := p.step().key()
		for s := range p.replays {
			if p.stepOf(s).key() != answer {
				return true
			}
		}
	}
	if len(p.demands) < 2 || !p.contested(best) {
		return false
	}
	return slices.ContainsFunc(p.independentGroups(), func(demands []*choice) bool { return len(demands) > 1 && p.only(demands...).orderMatters() })
}

// independentGroups splits the demands into groups that have no bearing on each other.
func (p *problem) independentGroups() [][]*choice {
	parent := map[*node]*node{}
	root := func(n *node) *node {
		top := n
		for parent[top] != nil {
			top = parent[top]
		}
		if top != n {
			parent[n] = top
		}
		return top
	}
	join := func(a, b *node) {
		if a, b = root(a), root(b); a != b {
			parent[b] = a
		}
	}
	claimant, joined := map[claim]*node{}, map[*pool]bool{}
	joinPool := func(n *node, c *choice) {
		for _, other := range c.nodes {
			if join(n, other); joined[c.pool] {
				break
			}
		}
		joined[c.pool] = true
	}
	for _, n := range p.nodes {
		for c := range n.claims {
			claimant[c] = cmp.Or(claimant[c], n)
			join(claimant[c], n)
		}
		for _, c := range n.needs {
			joinPool(n, c)
		}
	}
	for _, c := range p.demands {
		joinPool(c.nodes[0], c)
	}
	return group.By(p.demands, func(c *choice) *node { return root(c.nodes[0]) })
}

// orderMatters tries every order of up to exhaustiveDemands demands. Of more, it tries each one
// first and each one last.
func (p *problem) orderMatters() bool {
	first := p.solve(p.demands)
	if !p.contested(first) {
		return false
	}
	answer := p.stepOf(first).key()
	differs := func(order []*choice) bool { return p.stepOf(p.solve(order)).key() != answer }
	if len(p.demands) <= exhaustiveDemands {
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

// contested reports whether order could matter: it cannot where every choice has got its best
// candidate, and no other pick would have met it.
func (p *problem) contested(s *solution) bool {
	return slices.ContainsFunc(s.decisions, func(d decision) bool {
		i := slices.Index(d.nodes, d.node)
		return slices.ContainsFunc(d.nodes[:i], func(n *node) bool { return !p.barred(n) }) ||
			slices.ContainsFunc(d.nodes[i+1:], s.has)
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
