package resolver

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Most requests get the first candidate of every choice. A shortcut is the search on a problem that
// gathers only those, which costs as much as the answer and not as much as all that could be reached.

// shortcut returns the solution of a problem that has only its demands so far, or nil if that takes more.
func (p *problem) shortcut() *solution {
	if len(p.faults) > 0 || slices.ContainsFunc(p.nodes, func(n *node) bool { return slices.ContainsFunc(n.bundle.Requirements, p.leadsToFault) }) {
		return nil
	}
	p.partial = true
	if s, complete := p.search(p.demands, nil); complete {
		return s
	}
	return nil
}

// leadsToFault reports whether a fault can be reached from a requirement, in any of the catalogs.
// OLM fails on one even if it would not choose that bundle.
func (r *Resolver) leadsToFault(need *catalog.Requirement) bool {
	if known, ok := r.faulty[need.String()]; ok || need.Invalid != nil {
		return known || need.Invalid != nil
	}
	seen := map[string]bool{need.String(): true}
	for queue := []*catalog.Requirement{need}; len(queue) > 0; queue = queue[1:] {
		for _, s := range r.sources {
			found := s.providersOf(queue[0])
			faulty := len(found.faults) > 0
			for _, c := range found.candidates {
				faulty = faulty || c.broken()
				for _, next := range c.bundle.Requirements {
					known, ok := r.faulty[next.String()]
					if faulty = faulty || known || next.Invalid != nil; !ok && !seen[next.String()] {
						seen[next.String()], queue = true, append(queue, next)
					}
				}
			}
			if faulty {
				r.faulty[need.String()] = true
				return true
			}
		}
	}
	for text := range seen {
		r.faulty[text] = false
	}
	return false
}

// needsOf returns the choices that come with a node. In a partial problem they have no pool yet.
func (p *problem) needsOf(n *node) []*choice {
	if p.partial {
		for _, r := range n.bundle.Requirements {
			if p.counts(r) {
				n.needs = append(n.needs, &choice{owner: n, requirement: r})
			}
		}
	}
	return n.needs
}

// firstOptions stands in for the pool of a need: what is installed, and then either a pick that
// meets it or the first provider that is not barred.
func (p *problem) firstOptions(c *choice, s *solution) []*node {
	var options []*node
	for _, n := range p.installed {
		if c.requirement.Passes(n.bundle) {
			options = append(options, n)
		}
	}
	ranked := p.ranked(c.owner.source, p.Namespace)
	for _, n := range s.nodes {
		if n.offered && c.requirement.Passes(n.bundle) && slices.Contains(ranked, n.source) {
			return append(options, n)
		}
	}
	judge := p.Cluster
	if p.Stock {
		judge = nil
	}
	for _, source := range ranked {
		if first := source.providersOf(c.requirement).firstFor(judge); first != nil {
			return append(options, p.node(first))
		}
	}
	return options
}

// firstFor returns the best candidate that a cluster, which may be nil, does not bar.
func (found *providers) firstFor(on *cluster.Cluster) *candidate {
	first, known := found.first[on]
	if !known {
		if i := slices.IndexFunc(found.candidates, func(c *candidate) bool {
			return !c.bundle.Prohibited && (on == nil || len(c.fitFor(on).Reasons) == 0)
		}); i >= 0 {
			first = found.candidates[i]
		}
		found.first[on] = first
	}
	return first
}
