package resolver

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/internal/sat"
)

// An encoding is a problem as a formula. Each rule holds only while its switch is assumed, so that
// a conflict can be found by switching rules off.
type encoding struct {
	sat.Formula
	rules []*rule
}

type ruleKind int

const (
	ruleDemand     ruleKind = iota // a subscription or an orphan must be met
	ruleNeed                       // a bundle's requirement must be met
	ruleUnfit                      // the cluster bars a bundle
	ruleDeprecated                 // olm.deprecated bars a bundle
	rulePackage                    // at most one bundle of a package
	ruleAPI                        // at most one owner of an API
)

// A rule is one statement of a problem. One about a bundle covers it in all of its channels.
type rule struct {
	kind   ruleKind
	on     sat.Lit
	choice *choice // of a demand or a need
	nodes  []*node // that it is about
	claim  claim
}

func (e *encoding) add(r *rule) *rule {
	r.on = e.Var()
	e.rules = append(e.rules, r)
	return r
}

func (p *problem) encode() *encoding {
	e := &encoding{Formula: sat.New()}
	for _, n := range p.nodes {
		n.lit = e.Var()
	}
	for _, c := range p.demands {
		e.Clause(append(lits(p.options(c)), e.add(&rule{kind: ruleDemand, choice: c}).on.Not())...)
	}
	p.encodeBundles(e)
	p.encodeClaims(e)
	return e
}

func (p *problem) encodeBundles(e *encoding) {
	type subject struct {
		kind        ruleKind
		bundle      *catalog.Bundle
		source      *source
		requirement *catalog.Requirement
	}
	rules := map[subject]*rule{}
	about := func(n *node, kind ruleKind, c *choice) sat.Lit {
		key := subject{kind: kind, bundle: n.bundle, source: n.source}
		if c != nil {
			key.requirement = c.requirement
		}
		if rules[key] == nil {
			rules[key] = e.add(&rule{kind: kind, choice: c})
		}
		rules[key].nodes = append(rules[key].nodes, n)
		return rules[key].on
	}
	// One variable for "a node of this pool is chosen" keeps n versions that need one of m others
	// at n+m literals.
	met := map[*pool]sat.Lit{}
	for _, n := range p.nodes {
		if n.prohibited() {
			e.Clause(about(n, ruleDeprecated, nil).Not(), n.lit.Not())
		}
		if len(p.unfit(n)) > 0 {
			e.Clause(about(n, ruleUnfit, nil).Not(), n.lit.Not())
		}
		for _, c := range n.needs {
			if _, ok := met[c.pool]; !ok {
				met[c.pool] = e.Var()
				e.Clause(append(lits(c.nodes), met[c.pool].Not())...)
			}
			e.Clause(about(n, ruleNeed, c).Not(), n.lit.Not(), met[c.pool])
		}
	}
}

func (p *problem) claimants() (order []claim, claimants map[claim][]*node) {
	claimants = map[claim][]*node{}
	for _, n := range p.nodes {
		for c := range n.claims {
			if claimants[c] == nil {
				order = append(order, c)
			}
			claimants[c] = append(claimants[c], n)
		}
	}
	return order, claimants
}

func (p *problem) encodeClaims(e *encoding) {
	order, claimants := p.claimants()
	for _, c := range order {
		nodes, kind := claimants[c], rulePackage
		if c.pkg == "" {
			kind = ruleAPI
		}
		if len(nodes) > 1 && (kind == rulePackage || !withinOnePackage(nodes)) {
			e.AtMostOne(e.add(&rule{kind: kind, nodes: nodes, claim: c}).on, lits(nodes))
		}
	}
}

// withinOnePackage reports whether the rule for their package already keeps nodes apart.
func withinOnePackage(nodes []*node) bool {
	pkg := nodes[0].bundle.Package
	return pkg != "" && !slices.ContainsFunc(nodes, func(n *node) bool { return n.bundle.Package != pkg }) &&
		len(slices.Compact(slices.Clone(nodes))) == len(nodes)
}

func lits(nodes []*node) []sat.Lit {
	out := make([]sat.Lit, len(nodes), len(nodes)+1)
	for i, n := range nodes {
		out[i] = n.lit
	}
	return out
}

// solvable reports whether the problem has a solution that holds all of nodes.
func (p *problem) solvable(nodes ...*node) bool {
	if p.encoding == nil {
		p.encoding = p.encode()
		for _, r := range p.encoding.rules {
			p.encoding.Clause(r.on)
		}
	}
	return p.encoding.Satisfiable(lits(nodes)...)
}
