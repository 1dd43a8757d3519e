package solve

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/interrupt"
)

// A problem is one namespace for OLM v0: every candidate that the request can reach, and the
// choices among them.
type problem struct {
	*Solver
	Request
	// demands has a choice for each subscription, and then one for each orphan.
	demands   []*choice
	nodes     []*node
	installed []*node
	// faults make OLM give up before it solves anything.
	faults []catalog.Fault
	// partial is set on the fast path, which gathers a node's needs only once it is picked.
	partial bool

	// lastNode has the newest node of each bundle.
	lastNode map[*catalog.Bundle]*node
	pools    map[poolKey]*pool
	formula  *formula
}

// A node is one of OLM's variables: a bundle in one channel of one catalog, or an installed one.
type node struct {
	index.Offer
	// number is its place in the problem's nodes.
	number int
	// sibling is the node before it that has the same bundle, or nil.
	sibling *node
	// needs is in the order of the bundle's properties.
	needs []*choice
	// ranked is false for an installed bundle, and for a startingCSV that is off its channel's chain.
	ranked bool
	// ignoreOwnFit lifts what bars the bundle itself, to see what else is in its way.
	ignoreOwnFit bool
}

// A choice must be met by one node of its pool.
type choice struct {
	*pool
	Subscription *Subscription
	dependent    *node
	requirement  *catalog.Requirement
}

func (c *choice) public() Choice {
	if c.dependent == nil {
		return Choice{Subscription: c.Subscription}
	}
	return Choice{Dependent: c.dependent.Offer, Requirement: c.requirement}
}

// A pool is a list of nodes, best first. Equal requirements share one.
type pool struct {
	nodes []*node
	// unoffered would do too, but are skipped or off the replaces chain.
	unoffered []*catalog.Bundle
}

type poolKey struct {
	own         *catalog.Catalog
	requirement string
}

func (s *Solver) newProblem(req Request) *problem {
	p := s.pose(req)
	p.gatherNeeds()
	return p
}

// pose returns a problem with its demands, whose nodes have no needs yet.
func (s *Solver) pose(req Request) *problem {
	p := &problem{Solver: s, Request: req.sorted(), lastNode: map[*catalog.Bundle]*node{}}
	for i := range p.Subscriptions {
		sub := &p.Subscriptions[i]
		candidates := p.candidatesOf(sub)
		if sub.Installed != nil {
			candidates = append(candidates, p.installedNode(sub.Installed))
		}
		p.demands = append(p.demands, &choice{pool: &pool{nodes: candidates}, Subscription: sub})
	}
	for _, orphan := range p.Orphans {
		p.demands = append(p.demands, &choice{pool: &pool{nodes: []*node{p.installedNode(orphan)}}})
	}
	slices.SortStableFunc(p.installed, func(a, b *node) int { return strings.Compare(a.Bundle.Package, b.Bundle.Package) })
	return p
}

// only returns the problem of some demands by themselves.
func (p *problem) only(demands ...*choice) *problem {
	req := p.Request
	req.Subscriptions, req.Orphans = split(demands)
	return p.newProblem(req)
}

// split returns what some demands stem from.
func split(demands []*choice) (subscriptions []Subscription, orphans []*catalog.Bundle) {
	for _, c := range demands {
		if c.Subscription != nil {
			subscriptions = append(subscriptions, *c.Subscription)
		} else {
			orphans = append(orphans, c.nodes[0].Bundle)
		}
	}
	return subscriptions, orphans
}

// nodeOf returns the node of an offer, or nil.
func (p *problem) nodeOf(o index.Offer) *node {
	n := p.lastNode[o.Bundle]
	for n != nil && n.Offer != o {
		n = n.sibling
	}
	return n
}

// node returns the node of an offer, and adds it if there is none.
func (p *problem) node(o index.Offer, ranked bool) *node {
	n := p.nodeOf(o)
	if n == nil {
		n = &node{Offer: o, number: len(p.nodes), sibling: p.lastNode[o.Bundle], ranked: ranked}
		p.lastNode[o.Bundle] = n
		p.nodes = append(p.nodes, n)
	}
	return n
}

func (p *problem) installedNode(b *catalog.Bundle) *node {
	n := p.node(index.Offer{Bundle: b}, false)
	if !slices.Contains(p.installed, n) {
		p.installed = append(p.installed, n)
	}
	return n
}

// candidatesOf returns what a subscription's catalog offers it, best first.
func (p *problem) candidatesOf(sub *Subscription) []*node {
	pkg := p.Package(sub.Catalog, sub.Package)
	if pkg == nil {
		return nil
	}
	if pkg.Broken() {
		p.faults = append(p.faults, pkg.Faults...)
		return nil
	}
	source := p.Catalog(sub.Catalog)
	var candidates []*node
	for _, channel := range pkg.Channels {
		if sub.Channel != "" && sub.Channel != channel.Name {
			continue
		}
		order := p.Order(pkg, channel, olm.V0)
		entries := p.entriesFor(sub, order)
		candidates = slices.Grow(candidates, len(entries))
		for _, e := range entries {
			offer := index.Offer{Bundle: e.Bundle, Catalog: source, Package: pkg, Channel: channel, Entry: e}
			candidates = append(candidates, p.node(offer, order.Ranks(e)))
		}
	}
	return candidates
}

// entriesFor returns the entries of one channel that a subscription can take, best first.
func (p *problem) entriesFor(sub *Subscription, order *index.Order) []*catalog.Entry {
	switch {
	case sub.Installed == nil && sub.StartingCSV != "":
		start := order.Entry(sub.StartingCSV)
		if start == nil {
			return nil
		}
		if fault := start.FaultAsStartingCSV(); fault != nil {
			p.faults = append(p.faults, *fault)
		}
		return []*catalog.Entry{start}
	case order.Fault != nil:
		p.faults = append(p.faults, *order.Fault)
		return nil
	case sub.Installed == nil:
		return order.Entries
	}
	return order.Successors(sub.Installed)
}

// gatherNeeds gives every node its needs, which adds more nodes.
func (p *problem) gatherNeeds() {
	p.pools = map[poolKey]*pool{}
	for i := 0; i < len(p.nodes); i++ {
		n := p.nodes[i]
		for _, r := range n.Bundle.Requirements {
			if r.Invalid != nil {
				p.faults = append(p.faults, *r.Invalid)
			} else if p.needsBundle(r) {
				n.needs = append(n.needs, &choice{pool: p.providers(n.Catalog, r), dependent: n, requirement: r})
			}
		}
	}
}

// providers returns the pool for a requirement of a bundle from the catalog own, which is nil
// for an installed bundle.
func (p *problem) providers(own *catalog.Catalog, r *catalog.Requirement) *pool {
	key := poolKey{own, r.String()}
	if known := p.pools[key]; known != nil {
		return known
	}
	interrupt.Check(p.ctx)
	found := &pool{nodes: p.installedProviders(r)}
	for _, c := range p.SearchOrder(own, p.Namespace) {
		providers := p.Providers(c, r)
		found.nodes = slices.Grow(found.nodes, len(providers.Offers))
		for _, o := range providers.Offers {
			found.nodes = append(found.nodes, p.node(o, !o.Broken()))
		}
		found.unoffered = append(found.unoffered, providers.Unoffered...)
		p.faults = append(p.faults, providers.Faults...)
	}
	p.pools[key] = found
	return found
}

func (p *problem) installedProviders(r *catalog.Requirement) []*node {
	var providers []*node
	for _, n := range p.installed {
		if r.Passes(n.Bundle) {
			providers = append(providers, n)
		}
	}
	return providers
}
