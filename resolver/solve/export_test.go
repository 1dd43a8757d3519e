package solve

import (
	"errors"
	"fmt"
	"slices"
)

// CheckConflict makes sure, without gini, that the conflict of a request is one and is minimal.
func (s *Solver) CheckConflict(req Request) error {
	p := s.newProblem(req)
	if len(p.allFaults()) > 0 {
		return nil
	}
	rules := p.conflict()
	if p.obeyable(rules, nil) {
		return errors.New("the conflict is none")
	}
	for i := range rules {
		if !p.obeyable(slices.Concat(rules[:i], rules[i+1:]), nil) {
			return fmt.Errorf("the conflict does without its part %d", i)
		}
	}
	return nil
}

// obeyable searches for nodes to add to picked so that all the rules hold.
func (p *problem) obeyable(rules []*rule, picked []*node) bool {
	count := func(nodes []*node) int {
		return len(slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !slices.Contains(picked, n) }))
	}
	var open *choice
	for _, r := range rules {
		switch r.kind {
		case unfit, deprecated:
			if count(r.nodes) > 0 {
				return false
			}
		case onePerPackage, oneOwner:
			if count(r.nodes) > 1 {
				return false
			}
		case demanded, needed:
			if (r.kind == demanded || count(r.nodes) > 0) && count(p.options(r.choice)) == 0 {
				open = r.choice
			}
		}
	}
	return open == nil || slices.ContainsFunc(p.options(open), func(n *node) bool { return p.obeyable(rules, append(picked, n)) })
}
