package solve

import (
	"iter"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

type constraintKind int

const (
	demanded      constraintKind = iota // a subscription or an orphan must be met
	needed                              // a picked bundle's requirement must be met
	unfit                               // the cluster bars a bundle
	deprecated                          // olm.deprecated bars a bundle
	onePerPackage                       // at most one bundle of a package
	oneOwner                            // at most one owner of an API
)

// A constraint is one thing that every solution obeys.
type constraint struct {
	kind constraintKind
	// choice is set for demanded and needed.
	choice *choice
	// node is set for needed, unfit and deprecated.
	node *node
	// claim and claimants are set for onePerPackage and oneOwner.
	claim     Claim
	claimants []*node
}

// constraints yields all that a solution must obey. It is the only statement of that: gini's
// formula and the retracing of OLM's search are both made from it.
func (p *problem) constraints(yield func(constraint) bool) {
	for _, c := range p.demands {
		if !yield(constraint{kind: demanded, choice: c}) {
			return
		}
	}
	for _, n := range p.nodes {
		if n.deprecated() && !yield(constraint{kind: deprecated, node: n}) {
			return
		}
		if len(p.unfit(n)) > 0 && !yield(constraint{kind: unfit, node: n}) {
			return
		}
		for _, c := range n.needs {
			if !yield(constraint{kind: needed, node: n, choice: c}) {
				return
			}
		}
	}
	for claim, claimants := range p.contestedClaims() {
		kind := onePerPackage
		if claim.Package == "" {
			kind = oneOwner
		}
		if !yield(constraint{kind: kind, claim: claim, claimants: claimants}) {
			return
		}
	}
}

// options returns the nodes that can meet a choice. A subscription to a package or channel that
// its catalog lacks has none, even where its installed bundle could stay.
func (p *problem) options(c *choice) []*node {
	if c.Subscription != nil && p.lacksChannel(c.Subscription) {
		return nil
	}
	return c.nodes
}

func (p *problem) lacksChannel(sub *Subscription) bool {
	pkg := p.Package(sub.Catalog, sub.Package)
	return pkg == nil || sub.Channel != "" && pkg.Channel(sub.Channel) == nil
}

// needsBundle reports whether it takes a bundle to meet a requirement.
func (p *problem) needsBundle(r *catalog.Requirement) bool {
	granted := p.Granted != nil && p.Granted(r)
	return !granted && !p.metByCluster(r)
}

// metByCluster reports whether a required API is served, and no installed operator owns it.
// Stock OLM does not count that.
func (p *problem) metByCluster(r *catalog.Requirement) bool {
	if p.Stock || r.Kind != catalog.RequiresAPI || !p.Cluster.Serves(r.API) {
		return false
	}
	return len(p.installedProviders(r)) == 0
}

// unfit returns the reasons for which the cluster bars a node. It bars nothing that is installed.
func (p *problem) unfit(n *node) []cluster.Reason {
	if p.Stock || n.Installed() || n.ignoreOwnFit {
		return nil
	}
	return p.Fit(p.Cluster, n.Bundle).Reasons
}

func (n *node) deprecated() bool { return n.Bundle.Prohibited && !n.ignoreOwnFit }

// barred reports whether a constraint rules a node out, whatever else is picked.
func (p *problem) barred(n *node) bool { return n.deprecated() || len(p.unfit(n)) > 0 }

// Claim is something that only one picked bundle may have: a package or an API.
type Claim struct {
	Package string
	API     catalog.API
}

// claims lists an API as often as the bundle does. OLM counts each time, so a bundle that lists
// one twice conflicts with itself.
func (n *node) claims(yield func(Claim) bool) {
	if n.Bundle.Package != "" && !yield(Claim{Package: n.Bundle.Package}) {
		return
	}
	for _, api := range n.Bundle.APIs {
		if !yield(Claim{API: api}) {
			return
		}
	}
}

// contestedClaims yields each claim that is made more than once, with the nodes that make it.
func (p *problem) contestedClaims() iter.Seq2[Claim, []*node] {
	var order []Claim
	claimants := map[Claim][]*node{}
	for _, n := range p.nodes {
		for c := range n.claims {
			if claimants[c] == nil {
				order = append(order, c)
			}
			claimants[c] = append(claimants[c], n)
		}
	}
	return func(yield func(Claim, []*node) bool) {
		for _, c := range order {
			if len(claimants[c]) > 1 && !yield(c, claimants[c]) {
				return
			}
		}
	}
}

// numberedClaims returns a node's claims as numbers, which are quicker to compare.
func (p *problem) numberedClaims(n *node) *bundleFacts {
	facts := p.factsOf(n.Bundle)
	if facts.claims != nil {
		return facts
	}
	for c := range n.claims {
		number, known := p.claimNumbers[c]
		if !known {
			number = len(p.claimNumbers)
			p.claimNumbers[c] = number
		}
		facts.claimsTwice = facts.claimsTwice || slices.Contains(facts.claims, number)
		facts.claims = append(facts.claims, number)
	}
	return facts
}
