package solve

// Nothing in this file changes an answer. Solver.NoShortcuts turns it all off, and the tests compare the two.

import (
	"slices"
	"sort"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// bestByGreed takes each choice's best candidate that is compatible with the picks so far.
// Whenever that gets through, it is the best solution. Where it does not, gini finds the first
// pick that was wrong and the right one in its place, and the search starts again from there.
func (p *problem) bestByGreed(demands []*choice) *solution {
	var settled []*node
	admits := func(s *solution, n *node) bool {
		if len(s.nodes) < len(settled) {
			return n == settled[len(s.nodes)]
		}
		return p.compatible(s, n)
	}
	for {
		s, complete := p.search(demands, admits)
		if complete {
			s.backtracked = settled != nil
			return s
		}
		if settled == nil && (slices.ContainsFunc(demands, p.hopeless) || !p.solvable()) {
			return nil
		}
		settled = p.correct(s, len(settled))
	}
}

// correct returns the picks of a search that got stuck, up to the first wrong one, and the right
// one in its place. The first settled picks are known to be right.
func (p *problem) correct(stuck *solution, settled int) []*node {
	wrong := settled + sort.Search(len(stuck.nodes)-settled, func(i int) bool {
		return !p.solvable(stuck.nodes[:settled+i+1]...)
	})
	before := slices.Clip(stuck.nodes[:wrong])
	at := slices.IndexFunc(stuck.decisions, func(d decision) bool { return d.node == stuck.nodes[wrong] })
	options := stuck.decisions[at].nodes
	right := slices.IndexFunc(options, func(n *node) bool { return !p.barred(n) && p.solvable(append(before, n)...) })
	return append(before, options[right])
}

// hopeless spares gini the usual way to fail: each candidate is barred, or needs what only barred nodes provide.
func (p *problem) hopeless(demand *choice) bool {
	allowed := func(n *node) bool { return !p.barred(n) }
	unprovided := func(need *choice) bool { return !slices.ContainsFunc(need.nodes, allowed) }
	possible := func(n *node) bool { return allowed(n) && !slices.ContainsFunc(n.needs, unprovided) }
	return !slices.ContainsFunc(p.options(demand), possible)
}

// fastPath solves a problem that has only its demands so far, by loading only each dependency's
// preferred provider. It returns nil if those do not make a solution. The problem is then spent.
func (p *problem) fastPath() *solution {
	if p.NoShortcuts || len(p.faults) > 0 {
		return nil
	}
	for _, n := range p.nodes {
		if slices.ContainsFunc(n.Bundle.Requirements, p.LeadsToFault) {
			return nil
		}
	}
	p.partial = true
	if s, complete := p.search(p.demands, p.compatible); complete {
		return s
	}
	return nil
}

// poseFirstChoice is pose for the fast path of one subscription's upgrade. Of the successors, of which
// skipRanges can make very many, it takes only the best and the best that is not barred. It returns
// nil for any other request.
func (s *Solver) poseFirstChoice(req Request) *problem {
	if s.NoShortcuts || len(req.Subscriptions) != 1 || len(req.Orphans) > 0 {
		return nil
	}
	sub := &req.Subscriptions[0]
	pkg := s.Package(sub.Catalog, sub.Package)
	if sub.Installed == nil || sub.Channel == "" || pkg == nil || pkg.Broken() || pkg.Channel(sub.Channel) == nil {
		return nil
	}
	order := s.Order(pkg, pkg.Channel(sub.Channel), olm.V0)
	if s.mayLeadToFault(order) {
		return nil
	}

	p := &problem{Solver: s, Request: req, lastNode: map[*catalog.Bundle]*node{}}
	offer := index.Offer{Catalog: s.Catalog(sub.Catalog), Package: pkg, Channel: order.Channel}
	var candidates []*node
	mustMove := false
	for e := range order.EachSuccessor(sub.Installed) {
		offer.Bundle, offer.Entry = e.Bundle, e
		mustMove = !p.barred(&node{Offer: offer})
		if mustMove || len(candidates) == 0 {
			candidates = append(candidates, p.node(offer, true))
		}
		if mustMove {
			break
		}
	}
	// If that successor will not do, it is for the whole problem to say what comes next.
	if installed := p.installedNode(sub.Installed); !mustMove {
		candidates = append(candidates, installed)
	}
	p.demands = []*choice{{pool: &pool{nodes: candidates}, Subscription: &p.Subscriptions[0]}}
	return p
}

// mayLeadToFault reports whether OLM runs into a fault if it considers all of a channel.
func (s *Solver) mayLeadToFault(order *index.Order) bool {
	faulty, known := s.faultyOrders[order]
	if !known {
		faulty = order.Fault != nil || slices.ContainsFunc(order.Entries, func(e *catalog.Entry) bool {
			return slices.ContainsFunc(e.Bundle.Requirements, s.LeadsToFault)
		})
		s.faultyOrders[order] = faulty
	}
	return faulty
}

// needsOf returns the choices that come with a node. On the fast path they have no pool yet.
func (p *problem) needsOf(n *node) []*choice {
	if p.partial {
		for _, r := range n.Bundle.Requirements {
			if p.needsBundle(r) {
				n.needs = append(n.needs, &choice{dependent: n, requirement: r})
			}
		}
	}
	return n.needs
}

// preferredProviders stands in for the pool of a need. It has what is installed, and then either
// a pick that meets the need or the first provider that is not barred.
func (p *problem) preferredProviders(c *choice, s *solution) []*node {
	options := p.installedProviders(c.requirement)
	catalogs := p.SearchOrder(c.dependent.Catalog, p.Namespace)
	for _, n := range s.nodes {
		if n.ranked && c.requirement.Passes(n.Bundle) && slices.Contains(catalogs, n.Catalog) {
			return append(options, n)
		}
	}
	for _, source := range catalogs {
		if first := p.firstUnbarred(p.Providers(source, c.requirement)); first != nil {
			return append(options, p.node(*first, true))
		}
	}
	return options
}

type preferredKey struct {
	providers *index.Providers
	// cluster is nil for stock OLM.
	cluster *cluster.Cluster
}

func (p *problem) firstUnbarred(providers *index.Providers) *index.Offer {
	key := preferredKey{providers: providers}
	if !p.Stock {
		key.cluster = p.Cluster
	}
	first, known := p.preferred[key]
	if !known {
		if i := slices.IndexFunc(providers.Offers, func(o index.Offer) bool { return !p.barred(&node{Offer: o}) }); i >= 0 {
			first = &providers.Offers[i]
		}
		p.preferred[key] = first
	}
	return first
}

// solvesFast reports whether the fast path finds a solution that starts with a bundle, whatever bars that bundle itself.
func (s *Solver) solvesFast(req Request, start *catalog.Bundle) bool {
	p := s.pose(req)
	for _, n := range p.nodes {
		n.ignoreOwnFit = n.Bundle == start
	}
	return p.fastPath() != nil
}
