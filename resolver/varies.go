package resolver

import "slices"

// exhaustiveDemands is the number of demands up to which every order of them is tried.
const exhaustiveDemands = 5

// varies reports whether another order of the demands gives another answer. With more than
// exhaustiveDemands of them, it tries each one first and each one last.
func (p *problem) varies() bool {
	first := p.solve(p.demands)
	if len(p.demands) < 2 || !p.contested(first) {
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
			slices.ContainsFunc(d.nodes[i+1:], func(n *node) bool { return s.chosen[n] })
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
