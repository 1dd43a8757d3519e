package resolver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/internal/sat"
)

// A problem is one namespace for OLM v0: every candidate that the request can reach, and the
// choices among them.
type problem struct {
	*Resolver
	Request
	// demands has a choice for each subscription and then one for each orphan.
	demands   []*choice
	nodes     []*node
	installed []*node
	// faults make OLM give up before it solves anything.
	faults []catalog.Fault
	// partial is set for a shortcut.
	partial bool

	nodeOf   map[*candidate]*node
	pools    map[poolKey]*pool
	encoding *encoding
}

// A node is a candidate within one problem.
type node struct {
	*candidate
	index int // in the problem's nodes
	// needs is in the order of the bundle's properties.
	needs []*choice
	lit   sat.Lit
	// pardoned lifts what bars the bundle itself, to see what else is in its way.
	pardoned bool
}

// A choice must be met by one node of its pool. It stems from a subscription, from a requirement
// of its owner, or, with neither, from an orphan, which is then all of its pool.
type choice struct {
	*pool
	subscription *Subscription
	owner        *node
	requirement  *catalog.Requirement
}

// A pool is a list of nodes, best first. Equal requirements share one.
type pool struct {
	nodes     []*node
	unoffered []*catalog.Bundle
}

type poolKey struct {
	own         *source
	requirement string
}

func (r *Resolver) newProblem(req Request) *problem {
	p := r.pose(req)
	p.reach()
	return p
}

// pose returns a problem with its demands, whose nodes have no needs yet.
func (r *Resolver) pose(req Request) *problem {
	p := &problem{Resolver: r, Request: req.clone(), nodes: make([]*node, 0, 8), nodeOf: map[*candidate]*node{}}
	// OLM's order is random. Ours depends on the state alone, not on how it was written down.
	slices.SortStableFunc(p.Subscriptions, func(a, b Subscription) int {
		return cmp.Or(strings.Compare(a.Package, b.Package), strings.Compare(a.Catalog, b.Catalog), strings.Compare(a.Channel, b.Channel))
	})
	slices.SortStableFunc(p.Orphans, func(a, b *catalog.Bundle) int { return strings.Compare(a.Name, b.Name) })

	for i := range p.Subscriptions {
		sub := &p.Subscriptions[i]
		c := &choice{pool: &pool{}, subscription: sub}
		for _, each := range p.offeredTo(sub) {
			c.nodes = append(c.nodes, p.node(each))
		}
		if sub.Installed != nil {
			c.nodes = append(c.nodes, p.install(sub.Installed))
		}
		p.demands = append(p.demands, c)
	}
	for _, orphan := range p.Orphans {
		p.demands = append(p.demands, &choice{pool: &pool{nodes: []*node{p.install(orphan)}}})
	}
	slices.SortStableFunc(p.installed, func(a, b *node) int { return strings.Compare(a.bundle.Package, b.bundle.Package) })
	return p
}

// only returns the problem of some demands by themselves.
func (p *problem) only(demands ...*choice) *problem {
	req := p.Request
	req.Subscriptions, req.Orphans = nil, nil
	for _, c := range demands {
		if c.subscription != nil {
			req.Subscriptions = append(req.Subscriptions, *c.subscription)
		} else {
			req.Orphans = append(req.Orphans, c.nodes[0].bundle)
		}
	}
	return p.newProblem(req)
}

func (p *problem) node(c *candidate) *node {
	n := p.nodeOf[c]
	if n == nil {
		n = &node{candidate: c, index: len(p.nodes)}
		p.nodeOf[c], p.nodes = n, append(p.nodes, n)
	}
	return n
}

func (p *problem) install(b *catalog.Bundle) *node {
	if i := slices.IndexFunc(p.installed, func(n *node) bool { return n.bundle == b }); i >= 0 {
		return p.installed[i]
	}
	n := p.node(&candidate{bundle: b})
	p.installed = append(p.installed, n)
	return n
}

// offeredTo returns what a subscription's catalog offers it, best first.
func (p *problem) offeredTo(sub *Subscription) []*candidate {
	pkg := p.pkg(sub.Catalog, sub.Package)
	if pkg == nil {
		return nil
	}
	if pkg.Broken() {
		p.faults = append(p.faults, pkg.Faults...)
		return nil
	}
	var offered []*candidate
	for _, c := range pkg.Channels {
		if sub.Channel != "" && sub.Channel != c.Name {
			continue
		}
		switch ch := p.source(sub.Catalog).channel(pkg, c); {
		case sub.Installed == nil && sub.StartingCSV != "":
			if start := ch.byName[sub.StartingCSV]; start != nil {
				if e := start.entry; e.Replaces == e.Name || slices.Contains(e.Skips, e.Name) { // OLM orders this one entry as a channel.
					p.faults = append(p.faults, catalog.Fault{Position: e.Position, Bundle: e.Name,
						Message: e.Name + " replaces or skips itself, so OLM cannot take it as a startingCSV"})
				}
				offered = append(offered, start)
			}
		case ch.fault != nil:
			p.faults = append(p.faults, *ch.fault)
		case sub.Installed == nil:
			offered = append(offered, ch.chain...)
		default:
			offered = append(offered, ch.successorsOf(sub.Installed)...)
		}
	}
	return offered
}

// unsubscribable reports whether a subscription names a package or channel that its catalog lacks.
// That has no solution even where its installed bundle could stay.
func (p *problem) unsubscribable(sub *Subscription) bool {
	pkg := p.pkg(sub.Catalog, sub.Package)
	return pkg == nil || sub.Channel != "" && pkg.Channel(sub.Channel) == nil
}

// options returns the nodes that can meet a choice.
func (p *problem) options(c *choice) []*node {
	if c.subscription != nil && p.unsubscribable(c.subscription) {
		return nil
	}
	return c.nodes
}

// reach gives every node its needs, which adds more nodes.
func (p *problem) reach() {
	p.pools = map[poolKey]*pool{}
	for i := 0; i < len(p.nodes); i++ {
		n := p.nodes[i]
		for _, r := range n.bundle.Requirements {
			if r.Invalid != nil {
				p.faults = append(p.faults, *r.Invalid)
			} else if p.counts(r) {
				n.needs = append(n.needs, &choice{pool: p.poolFor(n.source, r), owner: n, requirement: r})
			}
		}
	}
}

// counts reports whether a requirement takes a bundle to meet it.
func (p *problem) counts(r *catalog.Requirement) bool {
	return !p.metByCluster(r) && (p.granted == nil || !p.granted(r))
}

func (p *problem) metByCluster(r *catalog.Requirement) bool {
	return !p.Stock && r.Kind == catalog.RequiresAPI && p.Cluster.Serves(r.API) &&
		!slices.ContainsFunc(p.installed, func(n *node) bool { return r.Passes(n.bundle) })
}

func (p *problem) poolFor(own *source, r *catalog.Requirement) *pool {
	key := poolKey{own, r.String()}
	if known := p.pools[key]; known != nil {
		return known
	}
	found := &pool{}
	for _, n := range p.installed {
		if r.Passes(n.bundle) {
			found.nodes = append(found.nodes, n)
		}
	}
	for _, s := range p.ranked(own, p.Namespace) {
		providers := s.providersOf(r)
		for _, c := range providers.candidates {
			found.nodes = append(found.nodes, p.node(c))
		}
		found.unoffered = append(found.unoffered, providers.unoffered...)
		p.faults = append(p.faults, providers.faults...)
	}
	p.pools[key] = found
	return found
}

func (p *problem) fit(n *node) cluster.Fit { return n.fitFor(p.Cluster) }

// unfit returns the reasons for which the cluster bars a node. It bars nothing that is installed.
func (p *problem) unfit(n *node) []cluster.Reason {
	if p.Stock || n.installed() || n.pardoned {
		return nil
	}
	return p.fit(n).Reasons
}

func (n *node) prohibited() bool { return n.bundle.Prohibited && !n.pardoned }

func (p *problem) barred(n *node) bool { return n.prohibited() || len(p.unfit(n)) > 0 }

// A claim is something that only one chosen node may have: a package or an API.
type claim struct {
	pkg string
	api catalog.API
}

// claims lists an API as often as the bundle does. OLM counts each time, so a bundle that lists
// one twice conflicts with itself.
func (n *node) claims(yield func(claim) bool) {
	if n.bundle.Package != "" && !yield(claim{pkg: n.bundle.Package}) {
		return
	}
	for _, api := range n.bundle.APIs {
		if !yield(claim{api: api}) {
			return
		}
	}
}
